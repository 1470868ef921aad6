"""`learn`, `fit` and `simplify`: read the input in time, run the jobs, save, print and exit."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Any, Literal, NoReturn

import typer

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import class_given
from solverlearn.cli import flags
from solverlearn.cli.flags import Html, ShowRows, reads_data, reads_function, require_page, require_report
from solverlearn.cli.process import Exit, Stop, command_deadline, excuse_closed_output
from solverlearn.cli.results import print_export, print_steps
from solverlearn.cli.showing import show_each, show_tests, show_warnings, with_test
from solverlearn.cli.terminal import live_status, notify, right_of_way
from solverlearn.core.column import Column
from solverlearn.core.cubes import CUBES, BooleanFunction
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Bounds, Found, Outcome, Refuted, Run, Unknown
from solverlearn.core.sample import Sample, Target, as_one
from solverlearn.data.new_rows import NewRows, read_test_rows
from solverlearn.data.recipe import DEFAULTS, ReadOptions
from solverlearn.data.samples import read_samples
from solverlearn.engine import fit as fitting
from solverlearn.engine import learn as learning
from solverlearn.engine import simplify as simplifying
from solverlearn.engine.options import AnswerOptions, FitOptions, Options, labels_of
from solverlearn.engine.predictions import is_share, set_aside
from solverlearn.engine.simplify import class_of, function_from
from solverlearn.engine.warm_start import earlier_results
from solverlearn.output.exports import Language, require_printable
from solverlearn.output.files import require_writable, would_replace, write_atomically
from solverlearn.output.result_writer import document, json_text
from solverlearn.output.shortest import SHOWN, STORED, Form, with_shortest
from solverlearn.output.summary import bounds_text, label_caption
from solverlearn.solvers.supervise import supervise


def read_in_time(
    data: str, reading: ReadOptions, deadline: Deadline, concept_class: ConceptClass, cubes: bool = False
) -> tuple[Sample, ...]:
    """One for each concept to learn, or none if time ran out."""
    samples: list[Sample] = []
    supervise(lambda: samples.extend(read_samples(data, reading, notify, cubes=cubes)), deadline)
    return as_one(samples) if concept_class.takes_many_labels else tuple(samples)


def split_for_test(
    test: str | None, data: str, samples: Sequence[Sample], seed: int
) -> tuple[Sequence[Sample], NewRows | None]:
    """The samples to learn from, and the test rows, which are read first so that a fault costs no waiting."""
    if test is None or not samples:
        return samples, None
    if test == data == "-":
        raise InputError("DATA and --test cannot both be standard input")
    if not is_share(test):
        return samples, read_test_rows(test, samples, notify)
    parts = [set_aside(sample, test, seed) for sample in samples]
    rows, *others = as_one([tested for _, tested in parts if tested is not None])
    if others:
        raise InputError("a share for --test needs one column of labels; choose it with --target")
    labels = Column.of_categories(rows.target.name, [*map(rows.target.label, rows.target.rulings)], rows.labels * 1)
    return [training for training, _ in parts], NewRows(rows.frame, {labels.name: labels}, None)


def unread(concept_class: ConceptClass, method: str) -> Unknown:
    run = Run(concept_class.name, concept_class.parameter, method, Target(), 0, 0, {}, {})
    return Unknown("time ran out while reading the data", run=run)


_FORMAT_OF_SUFFIX = {".sql": "sql", ".pla": "pla", ".py": "python", ".tex": "latex"}


@dataclass(frozen=True)
class Delivery:
    """What to print, and which files to write."""

    language: Language | Literal["text"]
    as_json: bool
    output: str | None
    html: str | None
    form: Form | None
    score: bool = False
    show_rows: bool = False

    def prepare(self, inputs: Sequence[str], deadline: Deadline) -> None:
        """Refuse before the work what would fail after it."""

        if self.as_json and self.language != "text":
            raise InputError("--json and --format both say what to print; keep one, and save the result with -o")
        require_printable(self.form, self.language, self.score)
        require_page(self.html, self.show_rows)
        if self.output is not None:
            require_writable(self.output, inputs)
            if meant := _FORMAT_OF_SUFFIX.get(Path(self.output).suffix.lower()):
                notify(
                    f"-o saves the result as JSON, whatever the file's name. To save it as {meant}, "
                    f"use --format {meant} > FILE, or `solverlearn export` on the saved result."
                )
        require_report(self.html, inputs, [self.output])


def answer(
    command: str,
    subject: str,
    samples: Sequence[Sample],
    concept_class: ConceptClass,
    search: Callable[..., Outcome],
    options: dict[str, Any],
    deadline: Deadline,
    delivery: Delivery,
    test_rows: NewRows | None = None,
) -> NoReturn:
    """There are no samples if time ran out in reading. `subject` heads the page."""

    language, output, form = delivery.language, delivery.output, delivery.form
    saves = delivery.as_json or output is not None
    if "start" in options:
        options["start"] = earlier_results(options["start"], samples[0].names) if samples else ()
    if any(map(_lacks_proof, options.get("start", ()))):
        notify("A bound of the start has no certificate, and must be proved afresh; --certify saves one.")
    with Stop(deadline) as stop:
        outcomes = _learn_each(samples, concept_class, partial(search, **options), stop)
        outcomes = outcomes or [
            unread(
                concept_class, concept_class.route(options.get("method", CUBES if command == "simplify" else None)).name
            )
        ]
        if form is not None:
            outcomes = with_shortest(outcomes, deadline, None)
        elif saves or delivery.html is not None or language == "text":
            outcomes = with_shortest(outcomes, deadline, STORED if saves else SHOWN)
        if test_rows is not None:
            outcomes = with_test(outcomes, test_rows)
        with right_of_way():
            result = json_text(document(outcomes)) if saves else ""
            try:  # Files come first, since a pipe may close; and the screen gets its part even if a file fails.
                if output is not None and _may_write(output, outcomes):
                    write_atomically(output, result)
                    excuse_closed_output()
                stop.result_is_safe()
                if delivery.html is not None and _may_write(delivery.html, outcomes):
                    from solverlearn.report.pages import write_outcomes_page

                    write_outcomes_page(delivery.html, subject, outcomes, samples, command, delivery.show_rows)
            finally:
                if delivery.as_json:
                    show_warnings(outcomes, samples, stderr=True)
                    sys.stdout.write(result)
                else:
                    show_each(outcomes, samples, verdicts_only=language != "text", form=form)
                    if test_rows is not None:
                        show_tests(outcomes, stderr=language != "text")
                if language == "latex" and options.get("explain"):
                    print_steps(outcomes, form)
                elif language != "text":
                    print_export(outcomes, language, form, delivery.score)
    if options.get("certify") and any(map(_lacks_proof, outcomes)):
        notify(
            "A claim is left without a certificate: its proof needs a longer --time-limit, is too large, "
            "or found no room in the folder for temporary files."
        )
    raise typer.Exit(Exit.INTERRUPTED if stop.interrupted else _exit_code(outcomes))


def _learn_each(
    samples: Sequence[Sample], concept_class: ConceptClass, search: Callable[..., Outcome], stop: Stop
) -> list[Outcome]:

    if len(samples) > 1 and samples[0].target.name != samples[1].target.name and concept_class.name in ("dnf", "cnf"):
        notify("Each output is learned by itself; `solverlearn simplify` lets outputs over bits share terms.")
    outcomes, tell = [], labelled_notices()
    with live_status() as show:
        for sample, share in stop.shares(samples):
            label = f"{label_caption(sample)}: " if len(samples) > 1 else ""

            def progress(bounds: Bounds, label: str = label) -> None:
                show(stop.elapsed, label + bounds_text(bounds, concept_class.form.unit))

            outcome = search(sample, time_limit=share, progress=progress, notify=partial(tell, label))
            if stop.interrupted and isinstance(outcome, Unknown):
                outcome = replace(outcome, reason=outcome.reason.replace("time ran out", "interrupted"))
            outcomes.append(outcome)
    return outcomes


def labelled_notices() -> Callable[[str, str], None]:
    """Prints each notice once, after its label."""
    once = cache(notify)
    return lambda label, notice: once(label + notice)


def _may_write(path: str, outcomes: Sequence[Outcome]) -> bool:
    """A run that has neither a concept nor a proof of anything must not cost an earlier result."""

    def is_empty(each: Outcome) -> bool:
        return isinstance(each, Unknown) and each.closest is None and not (each.gap and each.gap.certificate)

    if spared := all(map(is_empty, outcomes)) and would_replace(path):
        notify(f"Nothing was found, so {path} is left as it was.")
    return not spared


def _lacks_proof(outcome: object) -> bool:

    if not isinstance(outcome, Found | Unknown):
        return isinstance(outcome, Refuted) and outcome.certificate.kind is None
    return any(each.certified_bound or (each.lower_bound and each.certificate is None) for each in outcome.bounds)


def _exit_code(outcomes: Sequence[Outcome]) -> Exit:

    kinds = set(map(type, outcomes))
    return Exit.NONE if Refuted in kinds else Exit.UNDECIDED if Unknown in kinds else Exit.DONE


@reads_data
@flags.with_options(Options)
def learn(
    data: flags.Data,
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    form: flags.Format = "text",
    formula_form: flags.FormulaForm = None,
    score: flags.Score = False,
    as_json: flags.AsJson = False,
    output: flags.ResultOutput = None,
    html: Html = None,
    show_rows: ShowRows = False,
    reading: ReadOptions = DEFAULTS,
    **options: Any,
) -> None:
    """Find a concept that fits the examples, or a reason why none does. By default, the DNF with the fewest terms."""

    concept_class, deadline = class_given(class_name, k), command_deadline(options.pop("time_limit"))
    start, test = options["start"], options.pop("test")
    concept_class.route(options["method"])
    delivery = Delivery(form, as_json, output, html, formula_form, score, show_rows)
    delivery.prepare([each for each in (data, start, test) if each is not None], deadline)
    samples: Sequence[Sample] = read_in_time(data, reading, deadline, concept_class, cubes=True)
    samples, test_rows = split_for_test(test, data, samples, options["seed"])
    options["labels"] = labels_of(samples, options)
    answer(
        "learn",
        data,
        samples,
        concept_class,
        partial(learning.learn, concept_class=concept_class),
        options,
        deadline,
        delivery,
        test_rows,
    )


@reads_data
@flags.with_options(FitOptions)
def fit(
    data: flags.Data,
    class_name: Annotated[
        str | None,
        typer.Option("--class", metavar="CLASS", help="decision-tree, the default; decision-list; or dnf, for rules."),
    ] = None,
    form: flags.Format = "text",
    score: flags.Score = False,
    as_json: flags.AsJson = False,
    output: flags.ResultOutput = None,
    html: Html = None,
    show_rows: ShowRows = False,
    reading: ReadOptions = DEFAULTS,
    **options: Any,
) -> None:
    """Find the short model that predicts new rows best, and say how well it does."""
    concept_class = class_given(class_name) if class_name else fitting.class_for(options)
    deadline, test = command_deadline(options.pop("time_limit")), options.pop("test")
    delivery = Delivery(form, as_json, output, html, None, score, show_rows)
    delivery.prepare([each for each in (data, test) if each is not None], deadline)
    samples, test_rows = split_for_test(
        test, data, read_in_time(data, reading, deadline, concept_class), options["seed"]
    )
    options["labels"], search = labels_of(samples, options), partial(fitting.fit, concept_class=concept_class)
    answer("fit", data, samples, concept_class, search, options, deadline, delivery, test_rows)


_SOURCE = "A formula; or a file with a formula, a PLA, a truth table or a saved result. - is standard input."


@reads_function
@flags.with_options(AnswerOptions)
def simplify(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help=_SOURCE, show_default=False)],
    dont_care: Annotated[
        str | None, typer.Option("--dont-care", metavar="SOURCE", help="The rows on which the value does not matter.")
    ] = None,
    form: Annotated[
        Literal["dnf", "cnf", "factored", "smallest", "smallest-xor"],
        typer.Option(
            metavar="FORM", help="dnf, cnf, factored; or any shape with the fewest leaves: smallest, smallest-xor."
        ),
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

    deadline, functions = command_deadline(options.pop("time_limit")), list[BooleanFunction]()
    delivery = Delivery(language, as_json, output, html, "factored" if form == "factored" else None)
    delivery.prepare([each for each in (source, dont_care, options["start"]) if each is not None], deadline)
    supervise(lambda: functions.append(function_from(source, form != "cnf", dont_care, reading, notify)), deadline)
    answer(
        "simplify",
        source,
        [each for function in functions for each in (function.by_output() if "smallest" in form else [function])],
        class_of(form),
        partial(simplifying.simplify, form=form, primes=primes),
        options,
        deadline,
        delivery,
    )
