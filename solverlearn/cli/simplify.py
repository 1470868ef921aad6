"""`solverlearn simplify`."""

from typing import Annotated, Literal

import typer

from solverlearn.cli import flags
from solverlearn.cli.answering import Delivery, answer
from solverlearn.cli.exits import command_deadline
from solverlearn.cli.pages import Html
from solverlearn.cli.reading import reads_function
from solverlearn.cli.terminal import notify
from solverlearn.data.options import DEFAULTS, ReadOptions

_SOURCE = "A formula; or a file with a formula, a PLA, a truth table or a saved result. - is standard input."


@reads_function
def simplify(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=_SOURCE, show_default=False)],
    dont_care: Annotated[
        str | None, typer.Option("--dont-care", metavar="SOURCE", help="The rows on which the value does not matter.")
    ] = None,
    form: Annotated[
        Literal["dnf", "cnf", "factored"], typer.Option(help="Fewest terms; fewest clauses; or the terms factored.")
    ] = "dnf",
    primes: Annotated[bool, typer.Option("--primes", help="List the prime implicants; mark the essential.")] = False,
    minimize: Annotated[
        str | None, typer.Option(metavar="GOALS", help="size, literals or both, most important first: size,literals.")
    ] = None,
    start: flags.StartFrom = None,
    solutions: flags.Solutions = 1,
    explain: flags.Explain = False,
    certify: flags.Certify = False,
    time_limit: flags.TimeLimit = 60,
    jobs: flags.Jobs = None,
    seed: flags.Seed = 0,
    language: flags.Format = "text",
    as_json: flags.AsJson = False,
    output: flags.ResultOutput = None,
    html: Html = None,
    options: ReadOptions = DEFAULTS,
) -> None:
    """Find the formula with the fewest terms that equals a given function. Several outputs share terms."""
    from solverlearn.core.cubes import CUBES, BooleanFunction
    from solverlearn.engine.options import Settings
    from solverlearn.engine.simplify import class_of, function_from
    from solverlearn.engine.warm_start import earlier_results
    from solverlearn.solvers.supervise import supervise

    deadline, functions = command_deadline(time_limit), list[BooleanFunction]()
    delivery = Delivery(language, as_json, output, html, "factored" if form == "factored" else None)
    delivery.prepare([each for each in (source, dont_care, start) if each is not None], deadline)
    supervise(lambda: functions.append(function_from(source, form != "cnf", dont_care, options, notify)), deadline)
    earlier = earlier_results(start, functions[0].names) if functions else ()
    settings = Settings(
        CUBES,
        minimize,
        solutions=solutions,
        explain=explain,
        certify=certify,
        jobs=jobs,
        seed=seed,
        start=earlier,
        primes=primes,
    )
    answer("simplify", source, tuple(functions), class_of(form), settings, deadline, delivery)
