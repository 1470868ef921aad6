"""`solverlearn simplify`."""

from functools import partial
from typing import Annotated, Any, Literal

import typer

from solverlearn.cli import flags
from solverlearn.cli.answering import Delivery, answer
from solverlearn.cli.exits import command_deadline
from solverlearn.cli.pages import Html
from solverlearn.cli.reading import reads_function
from solverlearn.cli.terminal import notify
from solverlearn.data.options import DEFAULTS, ReadOptions
from solverlearn.engine import simplify as engine
from solverlearn.engine.options import AnswerOptions

_SOURCE = "A formula; or a file with a formula, a PLA, a truth table or a saved result. - is standard input."


@reads_function
@flags.with_options(AnswerOptions)
def simplify(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=_SOURCE, show_default=False)],
    dont_care: Annotated[
        str | None, typer.Option("--dont-care", metavar="SOURCE", help="The rows on which the value does not matter.")
    ] = None,
    form: Annotated[
        Literal["dnf", "cnf", "factored"], typer.Option(help="Fewest terms; fewest clauses; or the terms factored.")
    ] = "dnf",
    primes: Annotated[bool, typer.Option("--primes", help="List the prime implicants; mark the essential.")] = False,
    language: flags.Format = "text",
    as_json: flags.AsJson = False,
    output: flags.ResultOutput = None,
    html: Html = None,
    reading: ReadOptions = DEFAULTS,
    **options: Any,
) -> None:
    """Find the formula with the fewest terms that equals a given function. Several outputs share terms."""
    from solverlearn.core.cubes import BooleanFunction
    from solverlearn.engine.simplify import class_of, function_from
    from solverlearn.solvers.supervise import supervise

    deadline, functions = command_deadline(options.pop("time_limit")), list[BooleanFunction]()
    delivery = Delivery(language, as_json, output, html, "factored" if form == "factored" else None)
    delivery.prepare([each for each in (source, dont_care, options["start"]) if each is not None], deadline)
    supervise(lambda: functions.append(function_from(source, form != "cnf", dont_care, reading, notify)), deadline)
    answer(
        "simplify",
        source,
        tuple(functions),
        class_of(form),
        partial(engine.simplify, form=form, primes=primes),
        options,
        deadline,
        delivery,
    )
