"""`solverlearn learn`."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from solverlearn.cli import flags
from solverlearn.cli.exits import Exit, command_deadline
from solverlearn.cli.pages import Html, require_report
from solverlearn.cli.reading import reads_data
from solverlearn.cli.terminal import live_status, notify
from solverlearn.formats.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.classes.base import ConceptClass
    from solverlearn.cli.answers import Answers
    from solverlearn.core.outcome import Bounds, Outcome
    from solverlearn.engine.job import Settings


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
    from solverlearn.classes.table import class_named
    from solverlearn.cli.answers import Answers
    from solverlearn.cli.timed_reading import read_in_time, unread
    from solverlearn.core.errors import InputError
    from solverlearn.engine.job import Settings
    from solverlearn.formats.saving import require_writable

    concept_class, deadline = class_named(class_name, k), command_deadline(time_limit, html is not None)
    method = concept_class.route(method).name
    if as_json and form != "text":
        raise InputError("--json and --format both say what to print; keep one, and save the result with -o")
    if output is not None:
        require_writable(output, [data])
    require_report(html, [data], [output])

    samples = read_in_time(data, options, deadline)
    settings = Settings(method, minimize, max_errors, max_size, max_cuts, solutions, explain, certify, jobs, seed)
    answers = Answers(data, samples, None if form == "text" else form, as_json, output, html, deadline)
    interrupted = _learn_each(answers, concept_class, settings)
    if not samples:
        answers.ready.append(answers.write(0, unread(concept_class, method)))
    answers.deliver()
    outcomes = [answer.outcome for answer in answers.ready]
    if certify:
        _warn_of_missing_proofs(outcomes)
    raise typer.Exit(Exit.INTERRUPTED if interrupted else _exit_code(outcomes))


def _learn_each(answers: "Answers", concept_class: "ConceptClass", settings: "Settings") -> bool:
    """One answer a label, each with an even share of the time left. True if Ctrl-C cut the work short."""
    from solverlearn.cli.drafting import Drafts, writing_seconds
    from solverlearn.core.outcome import Interrupted
    from solverlearn.engine.job import Job
    from solverlearn.formats.summary import bounds_text, label_caption

    samples, deadline, interrupted, exporting = answers.samples, answers.deadline, False, 0.0

    def progress(bounds: "Bounds") -> None:
        drafts.update()
        label = f"{label_caption(sample)}: " if len(samples) > 1 else ""
        show(deadline.elapsed, label + bounds_text(bounds, concept_class.form.unit))

    with live_status() as show:
        for done, sample in enumerate(samples):
            left = len(samples) - done
            job = Job(sample, concept_class, settings, deadline.within(deadline.remaining / left))
            drafts = Drafts(job.findings, partial(answers.write, done), deadline, exporting if left == 1 else 0.0)
            try:
                outcome = job.findings.outcome(interrupted) if deadline.passed else job.run(progress)
            except Interrupted as interruption:
                outcome, interrupted = interruption.outcome, True
                deadline.cancel()
            try:
                answer = drafts.final(outcome, interrupted)
            except KeyboardInterrupt:
                answer, interrupted = drafts.stand_in(outcome, interrupted=True), True
                deadline.cancel()
            answers.ready.append(answer)
            exporting += writing_seconds(job.findings) if answers.language else 0.0
    return interrupted


def _warn_of_missing_proofs(outcomes: Sequence["Outcome"]) -> None:
    from solverlearn.core.outcome import Found, Refuted

    for outcome in outcomes:
        bounds = outcome.objectives if isinstance(outcome, Found) else ()
        if any(bound.certified_bound or (bound.lower_bound and bound.certificate is None) for bound in bounds) or (
            isinstance(outcome, Refuted) and outcome.certificate.kind is None
        ):
            notify("A claim is left without a certificate: its proof needs a longer --time-limit, or is too large.")


def _exit_code(outcomes: Sequence["Outcome"]) -> Exit:
    from solverlearn.core.outcome import Refuted, Unknown

    kinds = set(map(type, outcomes))
    return Exit.NONE if Refuted in kinds else Exit.UNDECIDED if Unknown in kinds else Exit.DONE
