"""`solverlearn learn`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module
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


_TIME_FOR_SYMPY = 1.5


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
    start: Annotated[
        str | None, typer.Option(metavar="SOURCE", help="Begin from a saved result or a formula, checked again.")
    ] = None,
    solutions: Annotated[int, typer.Option(metavar="N", help="List up to N concepts of the smallest size.")] = 1,
    explain: Annotated[bool, typer.Option("--explain", help="Show the steps, as a lecture would.")] = False,
    certify: Annotated[bool, typer.Option("--certify", help="Add the proofs that `verify` checks.")] = False,
    max_cuts: flags.MaxCuts = None,
    time_limit: flags.TimeLimit = 60,
    jobs: flags.Jobs = None,
    seed: flags.Seed = 0,
    form: flags.Format = "text",
    formula_form: flags.FormulaForm = None,
    as_json: flags.AsJson = False,
    output: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="RESULT.json", help="Save the result.", rich_help_panel=flags.OUTPUT),
    ] = None,
    html: Html = None,
    options: ReadOptions = DEFAULTS,
) -> None:
    """Find a concept that fits the examples, or a reason why none does. By default, the DNF with the fewest terms."""
    from solverlearn.classes.table import class_named
    from solverlearn.cli.export import print_export, print_steps
    from solverlearn.cli.showing import show_each
    from solverlearn.cli.timed_reading import read_in_time, unread
    from solverlearn.core.errors import InputError
    from solverlearn.engine.settings import Settings
    from solverlearn.engine.starting import earlier_results
    from solverlearn.io.exports import require_printable
    from solverlearn.io.results.writing import document, json_text
    from solverlearn.io.saving import require_writable, write_atomically
    from solverlearn.logic.shortest import SHOWN, STORED, with_shortest

    concept_class, deadline = class_named(class_name, k), command_deadline(time_limit)
    method = concept_class.route(method).name
    if as_json and form != "text":
        raise InputError("--json and --format both say what to print; keep one, and save the result with -o")
    require_printable(formula_form, form)
    inputs = [data] if start is None else [data, start]
    if output is not None:
        require_writable(output, inputs)
    require_report(html, inputs, [output])

    if form in ("sympy", "latex") and deadline.remaining > _TIME_FOR_SYMPY:
        import_module("solverlearn.symbolic.printers")  # Within the time limit, and not after it.
    samples = read_in_time(data, options, deadline)
    earlier = earlier_results(start, samples[0].names) if samples else ()
    settings = Settings(method, minimize, max_errors, max_size, max_cuts, solutions, explain, certify, jobs, seed)
    settings = replace(settings, start=earlier)
    if any(map(_lacks_proof, earlier)):
        notify("A bound of the start has no certificate, and must be proved afresh; --certify saves one.")
    with Stop(deadline) as stop:
        outcomes = _learn_each(samples, concept_class, settings, stop) or [unread(concept_class, method)]
        if formula_form is not None:
            outcomes = with_shortest(outcomes, deadline, None)
        elif as_json or output is not None or html is not None or form == "text":
            outcomes = with_shortest(outcomes, deadline, STORED if as_json or output is not None else SHOWN)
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
                    show_each(outcomes, samples, verdicts_only=form != "text", form=formula_form)
                if form == "latex" and explain:
                    print_steps(outcomes, formula_form)
                elif form != "text":
                    print_export(outcomes, form, formula_form)
    if certify and any(map(_lacks_proof, outcomes)):
        notify(
            "A claim is left without a certificate: its proof needs a longer --time-limit, is too large, "
            "or found no room in the folder for temporary files."
        )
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

            def tell(notice: str, label: str = label) -> None:
                notify(label + notice)

            job = Job(sample, concept_class, settings, share, tell)
            job.run(progress)
            outcomes.append(job.findings.outcome(stop.interrupted))
    return outcomes


def _lacks_proof(outcome: object) -> bool:
    from solverlearn.core.outcome import Found, Refuted, Unknown

    if not isinstance(outcome, Found | Unknown):
        return isinstance(outcome, Refuted) and outcome.certificate.kind is None
    return any(each.certified_bound or (each.lower_bound and each.certificate is None) for each in outcome.bounds)


def _exit_code(outcomes: Sequence["Outcome"]) -> Exit:
    from solverlearn.core.outcome import Refuted, Unknown

    kinds = set(map(type, outcomes))
    return Exit.NONE if Refuted in kinds else Exit.UNDECIDED if Unknown in kinds else Exit.DONE
