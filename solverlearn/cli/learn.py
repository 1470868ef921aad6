"""`solverlearn learn`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from solverlearn.cli import flags
from solverlearn.cli.exits import Exit, command_deadline
from solverlearn.cli.pages import Html, require_report
from solverlearn.cli.reading import reads_data
from solverlearn.cli.terminal import live_status, notify, say, write_data
from solverlearn.formats.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.classes.base import ConceptClass
    from solverlearn.core.deadline import Deadline
    from solverlearn.core.outcome import Outcome
    from solverlearn.core.sample import Sample
    from solverlearn.formats.exports import Language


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
    from solverlearn.cli.timed_reading import read_in_time, unread
    from solverlearn.core.errors import InputError
    from solverlearn.formats.result import document, json_text
    from solverlearn.formats.saving import require_writable, write_atomically

    concept_class, deadline = class_named(class_name, k), command_deadline(time_limit, html is not None)
    method = concept_class.route(method).name
    if as_json and form != "text":
        raise InputError("--json and --format both say what to print; keep one, and save the result with -o")
    if output is not None:
        require_writable(output, [data])
    require_report(html, [data], [output])

    samples = read_in_time(data, options, deadline)
    settings = {
        "method": method,
        "minimize": minimize,
        "max_errors": max_errors,
        "max_size": max_size,
        "max_cuts": max_cuts,
        "solutions": solutions,
        "explain": explain,
        "certify": certify,
        "jobs": jobs,
        "seed": seed,
    }
    outcomes, interrupted = _learn_each(samples, concept_class, deadline, settings)
    outcomes = outcomes or [unread(concept_class, method)]

    result = document(outcomes) if as_json or output is not None else {}
    try:
        if output is not None:
            write_atomically(output, json_text(result))
        if html is not None:
            from solverlearn.report.pages import write_learning_page

            write_learning_page(html, data, outcomes, samples)
    finally:
        if as_json:
            sys.stdout.write(json_text(result))
        else:
            _print(outcomes, samples, form)
    if certify:
        _warn_of_missing_proofs(outcomes)
    raise typer.Exit(Exit.INTERRUPTED if interrupted else _exit_code(outcomes))


def _learn_each(
    samples: Sequence["Sample"], concept_class: "ConceptClass", deadline: "Deadline", settings: dict[str, Any]
) -> tuple[list["Outcome"], bool]:
    """One outcome a label, each with an even share of the time left; and whether Ctrl-C cut the work short."""
    from solverlearn.core.outcome import Interrupted
    from solverlearn.engine.learning import learn
    from solverlearn.formats.summary import bounds_text, label_caption

    outcomes, interrupted = [], False
    with live_status() as show:
        for done, sample in enumerate(samples):
            share = max(deadline.remaining / (len(samples) - done), 1e-3)
            label = f"{label_caption(sample)}: " if len(samples) > 1 else ""
            try:
                outcome = learn(
                    sample,
                    concept_class,
                    time_limit=share,
                    progress=lambda bounds, label=label: show(  # type: ignore[misc]
                        deadline.elapsed, label + bounds_text(bounds, concept_class.form.unit)
                    ),
                    **settings,
                )
            except Interrupted as interruption:
                outcome, interrupted = interruption.outcome, True
                deadline.cancel()
            outcomes.append(outcome)
    return outcomes, interrupted


def _print(outcomes: Sequence["Outcome"], samples: Sequence["Sample"], form: Format) -> None:
    from solverlearn.cli.showing import show, show_verdict
    from solverlearn.formats.summary import label_caption

    for position, outcome in enumerate(outcomes):
        as_text = form == "text"
        if len(samples) > 1:
            say(
                ("\n" * bool(position and as_text) + label_caption(samples[position]), "bold underline"),
                stderr=not as_text,
            )
        if as_text:
            show(outcome, samples[position] if samples else None)
        else:
            show_verdict(outcome, stderr=True)
    if form != "text":
        _export(outcomes, form)


def _export(outcomes: Sequence["Outcome"], form: "Language") -> None:
    from solverlearn.core.outcome import Found
    from solverlearn.core.phrases import printable
    from solverlearn.formats.exports import export

    found, text = [outcome for outcome in outcomes if isinstance(outcome, Found)], None
    try:
        if len(found) == len(outcomes):
            write_data(text := export(found, form) + "\n")
            if form == "sql":
                notify("The query reads a table `data`, with numbers stored as bare numbers and missing cells as NULL.")
    finally:
        if text is None:  # What a long search found is not lost for want of an export.
            for each in found:
                target = each.run.target
                notify(printable(f"Not exported: {target.name} is {target.positive} when {each.concept}"))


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
