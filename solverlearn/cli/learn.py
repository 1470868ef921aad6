"""`solverlearn learn`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from solverlearn.cli import flags
from solverlearn.cli.exits import Exit, before_output, command_deadline
from solverlearn.cli.pages import Html, require_report
from solverlearn.cli.reading import reads_data
from solverlearn.cli.terminal import notify
from solverlearn.io.readers.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.core.outcome import Outcome


Format = Literal["text", "sympy", "latex", "python", "sql", "pla"]


@reads_data
def learn(
    data: flags.Data,
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    method: flags.Method = None,
    minimize: Annotated[
        str | None, typer.Option(metavar="GOALS", help="Of size, literals and errors, most important first.")
    ] = None,
    max_errors: flags.MaxErrors = None,
    max_size: flags.MaxSize = None,
    solutions: Annotated[int, typer.Option(metavar="N", help="List up to N concepts of the smallest size.")] = 1,
    explain: Annotated[bool, typer.Option("--explain", help="Show the steps, as a lecture would.")] = False,
    certify: Annotated[bool, typer.Option("--certify", help="Add the proofs that `verify` checks.")] = False,
    max_cuts: flags.MaxCuts = None,
    time_limit: flags.TimeLimit = 60,
    jobs: flags.Jobs = None,
    seed: flags.Seed = 0,
    form: Annotated[
        Format, typer.Option("--format", help="How to print the concept.", rich_help_panel=flags.OUTPUT)
    ] = "text",
    as_json: flags.Json = False,
    output: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="RESULT.json", help="Save the result.", rich_help_panel=flags.OUTPUT),
    ] = None,
    html: Html = None,
    options: ReadOptions = DEFAULTS,
) -> None:
    """Find a concept that fits the examples, or a reason why none does. By default, the DNF with the fewest terms."""
    from solverlearn.classes.normal_forms import OrOfTerms
    from solverlearn.classes.table import class_named
    from solverlearn.cli.answers import Answers
    from solverlearn.cli.label_by_label import LabelByLabel
    from solverlearn.cli.timed_reading import read_in_time, unread
    from solverlearn.core.errors import InputError
    from solverlearn.engine.job import Settings
    from solverlearn.io.saving import require_writable

    concept_class, deadline = class_named(class_name, k), command_deadline(time_limit)
    method = concept_class.route(method).name
    multiplies_out = form == "pla" and concept_class.output_class(method).form is not OrOfTerms
    searching = before_output(deadline, draws_page=html is not None, multiplies_out=multiplies_out)
    if as_json and form != "text":
        raise InputError("--json and --format both say what to print; keep one, and save the result with -o")
    if output is not None:
        require_writable(output, [data])
    require_report(html, [data], [output])

    samples = read_in_time(data, options, searching)
    settings = Settings(method, minimize, max_errors, max_size, max_cuts, solutions, explain, certify, jobs, seed)
    answers = Answers(data, samples, None if form == "text" else form, as_json, output, html, deadline)
    LabelByLabel(answers, concept_class, settings, searching).learn()
    if not samples:
        answers.ready.append(answers.write(0, unread(concept_class, method)))
    answers.deliver()
    outcomes = [answer.outcome for answer in answers.ready]
    if certify:
        _warn_of_missing_proofs(outcomes)
    raise typer.Exit(Exit.INTERRUPTED if answers.interrupted else _exit_code(outcomes))


def _warn_of_missing_proofs(outcomes: Sequence["Outcome"]) -> None:
    from solverlearn.core.outcome import Found, Refuted

    for outcome in outcomes:
        bounds = outcome.objectives if isinstance(outcome, Found) else ()
        if any(bound.certified_bound or (bound.lower_bound and bound.certificate is None) for bound in bounds) or (
            isinstance(outcome, Refuted) and outcome.certificate.kind is None
        ):
            notify(
                "A claim is left without a certificate: its proof needs a longer --time-limit, is too large, "
                "or found no room in the folder for temporary files."
            )


def _exit_code(outcomes: Sequence["Outcome"]) -> Exit:
    from solverlearn.core.outcome import Refuted, Unknown

    kinds = set(map(type, outcomes))
    return Exit.NONE if Refuted in kinds else Exit.UNDECIDED if Unknown in kinds else Exit.DONE
