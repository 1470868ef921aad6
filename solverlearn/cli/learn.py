"""`solverlearn learn`."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.exits import Exit, command_deadline
from solverlearn.cli.pages import Html, require_report
from solverlearn.cli.reading import reads_data
from solverlearn.cli.signals import Stop
from solverlearn.cli.terminal import live_status, notify, right_of_way
from solverlearn.io.readers.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.classes.base import ConceptClass
    from solverlearn.core.outcome import Bounds, Outcome
    from solverlearn.core.sample import Sample
    from solverlearn.engine.settings import Settings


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
    form: flags.Format = "text",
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
    from solverlearn.cli.export import print_export
    from solverlearn.cli.showing import show_each
    from solverlearn.cli.timed_reading import read_in_time, unread
    from solverlearn.core.errors import InputError
    from solverlearn.engine.settings import Settings
    from solverlearn.io.results.writing import document, json_text
    from solverlearn.io.saving import require_writable, write_atomically

    concept_class, deadline = class_named(class_name, k), command_deadline(time_limit)
    method = concept_class.route(method).name
    if as_json and form != "text":
        raise InputError("--json and --format both say what to print; keep one, and save the result with -o")
    if output is not None:
        require_writable(output, [data])
    require_report(html, [data], [output])

    samples = read_in_time(data, options, deadline)
    settings = Settings(method, minimize, max_errors, max_size, max_cuts, solutions, explain, certify, jobs, seed)
    with Stop(deadline) as stop:
        outcomes = _learn_each(samples, concept_class, settings, stop) or [unread(concept_class, method)]
        with right_of_way():
            result = json_text(document(outcomes)) if as_json or output is not None else ""
            try:  # Files come first, since a pipe may close; and the screen gets its part even if a file fails.
                if output is not None:
                    write_atomically(output, result)
                stop.result_is_safe()
                if html is not None:
                    from solverlearn.report.pages import write_outcomes_page

                    write_outcomes_page(html, data, outcomes, samples)
            finally:
                if as_json:
                    sys.stdout.write(result)
                else:
                    show_each(outcomes, samples, verdicts_only=form != "text")
                if form != "text":
                    print_export(outcomes, form)
    if certify:
        _warn_of_missing_proofs(outcomes)
    raise typer.Exit(Exit.INTERRUPTED if stop.interrupted else _exit_code(outcomes))


def _learn_each(
    samples: Sequence["Sample"], concept_class: "ConceptClass", settings: "Settings", stop: Stop
) -> list["Outcome"]:
    from solverlearn.engine.job import Job
    from solverlearn.io.summary import bounds_text, label_caption

    outcomes = []
    with live_status() as show:
        for sample, share in stop.shares(samples):
            label = f"{label_caption(sample)}: " if len(samples) > 1 else ""

            def progress(bounds: "Bounds", label: str = label) -> None:
                show(stop.elapsed, label + bounds_text(bounds, concept_class.form.unit))

            job = Job(sample, concept_class, settings, share)
            job.run(progress)
            outcomes.append(job.findings.outcome(stop.interrupted))
    return outcomes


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
