"""Self-contained pages about an outcome, a frontier or an experiment: no script, no link, and nothing to fetch."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TypeVar

import jinja2

from solverlearn.classes.table import class_of_run
from solverlearn.core.cubes import CUBES, BooleanFunction
from solverlearn.core.decision import Decision
from solverlearn.core.outcome import Found, Frontier, Outcome, Run, Step, Unknown
from solverlearn.core.phrases import counted, listed, plural, printable, value_text
from solverlearn.core.problem import SIZE
from solverlearn.core.sample import Sample
from solverlearn.core.version import __version__
from solverlearn.data.source import source_name
from solverlearn.engine.predictions import confusion_on, misclassified_by, whole_decisions
from solverlearn.lab import comparison
from solverlearn.lab.experiments import flag_for
from solverlearn.lab.runner import Row
from solverlearn.lab.trials import Axis, Experiment, Plot, Series, caveats
from solverlearn.output import accuracy, summary
from solverlearn.output.accuracy import frontier_advice, frontier_caption, frontier_ending, frontier_table
from solverlearn.output.files import StrPath, write_atomically
from solverlearn.output.result_writer import status_of
from solverlearn.output.summary import (
    RuleLine,
    TextTable,
    are_labels,
    label_caption,
    memorising_warnings,
    primes_caption,
    primes_table,
)
from solverlearn.report.charts import Picture, chart_picture, shortened
from solverlearn.report.pictures import karnaugh_pictures, plane_picture, tree_picture

_MOST_RULES = 2000
_MOST_NUMBERS = 60
_LONGEST_FORMULA = 20_000


@dataclass(frozen=True)
class RuleTable:
    caption: str
    lines: list[RuleLine]
    examples: int
    with_errors: bool
    rate_caption: str


@dataclass(frozen=True)
class Passage:
    """A heading and whichever of the rest it has."""

    heading: str
    text: list[str] = field(default_factory=list)
    rules: RuleTable | None = None
    pictures: list[Picture] = field(default_factory=list)
    table: TextTable = ()
    notes: list[str] = field(default_factory=list)
    side_by_side: dict[str, TextTable] = field(default_factory=dict)
    """Tables by their captions."""
    facts: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Section:
    """`status` colours the verdict, whose first line is the answer."""

    title: str
    blocks: list[Passage]
    verdict: list[str] = field(default_factory=list)
    status: str = "plain"


@dataclass(frozen=True)
class View:
    show_rows: bool
    """Whether the cells of the rows that it names are given."""
    among_labels: bool
    """One label's rules among several predict nothing by themselves, so their errors and their bound are left out."""


def outcome_section(title: str, outcome: Outcome, sample: Sample | None, view: View) -> Section:
    """There is no sample if time ran out before the data was read."""
    blocks = [] if sample is None else _evidence(outcome, sample, view)
    blocks += _progress(outcome.run)
    blocks += [_step(number, step) for number, step in enumerate(outcome.run.steps, 1)]
    blocks.append(Passage("The run", facts=_facts(outcome.run)))
    return Section(title, blocks, summary.verdict(outcome), status_of(outcome))


def with_figures(
    sections: Sequence[Section], outcomes: Sequence[Outcome], samples: Sequence[Sample], view: View
) -> list[Section]:
    """Each outcome's section led by how well it predicts; several labels do so together, in a section ahead."""
    if not samples or any(isinstance(each, BooleanFunction) or not len(each) for each in samples):
        return list(sections)
    made = whole_decisions(outcomes)
    if made and made[0].outcomes[1:]:
        blocks, wrong = [_figures(made[0], samples)], misclassified_by(made[0], samples)
        if wrong:
            blocks.append(_named_rows("Misclassified", f"{counted(len(wrong), 'row')} in all:", wrong, samples, view))
        return [Section("", blocks, summary.joint_verdict(made[0], len(wrong))), *sections]
    leads = {decision.name: [_figures(decision, samples)] for decision in made}
    return [
        replace(section, blocks=[*leads.get(outcome.run.target.name, ()), *section.blocks])
        for section, outcome in zip(sections, outcomes, strict=True)
    ]


def _figures(decision: Decision, samples: Sequence[Sample]) -> Passage:
    test, training = decision.outcomes[0].test, confusion_on(decision, samples)
    confusions = {"training": training} if test is None else {"test": test, "training": training}
    caveat = "These are the rows that it was learned from, which flatter it; --test measures it on others"
    notes = [
        accuracy.figures_key(training),
        f"{caveat if test is None else accuracy.true_error(test, 'the test rows')}.",
    ]
    notes += ["Each row counts once here, whatever its weight."] * (samples[0].weights.units is not None)
    tables = {f"On the {name} rows": accuracy.confusion_table(each) for name, each in confusions.items()}
    return Passage("How well it predicts", table=accuracy.figures_table(confusions), side_by_side=tables, notes=notes)


def frontier_section(title: str, frontier: Frontier, sample: Sample | None, view: View) -> Section:
    best = frontier.recommended
    if not frontier.points or sample is None:
        return Section(title, [], [frontier_caption(frontier)], "unknown")
    points = frontier.points
    series = [Series("errors", [(point.size, float(point.errors)) for point in points])]
    if held_out := [(point.size, float(point.held_out)) for point in points if point.held_out is not None]:
        series.append(Series("held out", held_out))
    if points[0].outcome.run.penalty is None and any(point.lower_bound < point.errors for point in points):
        series.append(Series("lower bound", [(point.size, float(point.lower_bound)) for point in points], "bound"))
    x = Axis(plural(points[0].outcome.concept.unit))
    chart = Plot("Errors against size", x, Axis("errors"), series, marks={"recommended": best.size} if best else {})
    caption = "Errors on the rows themselves can only fall; held-out errors show what that is worth."
    pictures, ending = [chart_picture(chart, caption)], frontier_ending(frontier)
    survey = Passage("The frontier", [frontier_caption(frontier)], None, pictures, frontier_table(frontier), ending)
    blocks = [] if best is None else _evidence(best.outcome, sample, view)
    status = "found" if frontier.complete else "unknown"
    return Section(title, [*blocks[:1], survey, *blocks[1:]], [frontier_advice(frontier)], status)


def _function_blocks(found: Found, function: BooleanFunction) -> list[Passage]:
    equations = [(printable(each.run.target.name), str(each.concept)) for each in found.by_output()]
    table: TextTable = (("output", "formula"), *((name, shortened(text, _LONGEST_FORMULA)) for name, text in equations))
    blocks = [Passage("The formula", table=table)]
    if pictures := karnaugh_pictures(found.concept, function):
        blocks.append(Passage("Karnaugh map" + "s" * (len(pictures) > 1), pictures=pictures))
    if found.primes is not None:
        table, cut = primes_table(found), len(found.primes) - _MOST_RULES
        notes = [f"{cut:,} more are in the saved result."] * (cut > 0)
        blocks.append(Passage("The primes", [primes_caption(found)], table=table[: _MOST_RULES + 1], notes=notes))
    return blocks + _alternative_blocks(found)


def _evidence(outcome: Outcome, sample: Sample, view: View) -> list[Passage]:
    if isinstance(sample, BooleanFunction):
        return _function_blocks(outcome, sample) if isinstance(outcome, Found) else []
    if isinstance(outcome, Unknown):
        if outcome.closest is None:
            return []
        rules, *rest = _concept_blocks(summary.closest_found(outcome, sample), sample, [], view)
        return [replace(rules, heading="The closest", text=[summary.closest_caption(outcome), *rules.text]), *rest]
    tree = tree_picture(outcome, sample) if isinstance(outcome, Found) else None
    pictures = list(filter(None, [tree, plane_picture(outcome, sample)]))
    if isinstance(outcome, Found):
        return _concept_blocks(outcome, sample, pictures, view)
    witness = _named_rows("The witness", summary.witness_caption(outcome), outcome.certificate.rows, [sample], view)
    witness = replace(witness, notes=[*witness.notes, summary.next_step(outcome)])
    return [witness, *([Passage("The rows", pictures=pictures)] if pictures else [])]


def _named_rows(heading: str, caption: str, numbers: tuple[int, ...], samples: Sequence[Sample], view: View) -> Passage:
    """By number alone unless more is asked for, since people forward the page."""
    if view.show_rows:
        return Passage(heading, [caption], table=summary.row_table(samples, numbers))
    text = [caption, f"Row{'s' * (len(numbers) > 1)} {listed(numbers, _MOST_NUMBERS)}."]
    if caption.startswith(("Row ", "Rows ")):  # It names them itself.
        text = [f"{caption.removesuffix(':')}."]
    return Passage(heading, text, notes=["Their cells are left out of this page; --show-rows puts them in."])


def _concept_blocks(found: Found, sample: Sample, pictures: list[Picture], view: View) -> list[Passage]:
    lines = summary.rule_lines(found, sample)
    columns = bool(found.misclassified), summary.rate_caption(found)
    rules = RuleTable(summary.rows_caption(found), lines[:_MOST_RULES], len(sample), *columns)
    cut = [f"{len(lines) - _MOST_RULES:,} more are in the saved result."] if len(lines) > _MOST_RULES else []
    blocks = [Passage("The rules", [summary.heading(found)], rules if lines else None, notes=cut)]
    if shorter := summary.simplified_lines(found):
        blocks.append(Passage("", shorter))
    if pictures:
        blocks.append(Passage("In a picture", pictures=pictures))
    if found.misclassified and found.concept.literals and not view.among_labels:
        text = f"{counted(len(found.misclassified), 'row')} in all{summary.worth_checking(found)}:"
        blocks.append(_named_rows("Misclassified", text, found.misclassified, [sample], view))
    if found.obstacle is not None:
        why, rows = [found.obstacle.certificate.reason], summary.obstacle_table(found, sample)
        blocks.append(Passage("No way back", [summary.obstacle_caption(found)], table=rows, notes=why))
    blocks += _alternative_blocks(found)
    if not view.among_labels and (promise := summary.promise(found)):
        assumed = "A bound assumes that all rows are independent draws from one distribution (i.i.d.), and that the "
        assumed += "class and the columns were chosen before looking at them."
        blocks.append(Passage("New rows", [promise], notes=[assumed]))
    return blocks


def _alternative_blocks(found: Found) -> list[Passage]:
    blocks = []
    if others := found.alternatives:
        blocks.append(Passage("Alternatives", [summary.alternatives_caption(found), *map(str, others.concepts)]))
        if row := others.disagreement:
            table = tuple(map(printable, row)), tuple(map(value_text, row.values()))
            blocks.append(Passage("The row to label next", ["Two of them disagree on this possible row:"], table=table))
    return blocks


def _progress(run: Run) -> list[Passage]:
    """For each goal, the best value found and the bound proved, as they stood over time."""
    pictures = []
    for goal in dict.fromkeys(bounds.goal for bounds in run.history):
        history = [bounds for bounds in run.history if bounds.goal == goal]
        if len(history) < 2:
            continue
        end = run.seconds if goal == run.history[-1].goal else history[-1].seconds
        found = [(bounds.seconds, float(bounds.upper)) for bounds in history if bounds.upper is not None]
        proved = [(bounds.seconds, float(bounds.lower)) for bounds in history]
        series = [
            Series(name, [*_changes(points), (end, points[-1][1])], "steps")
            for name, points in (("best found", found), ("proved needed", proved))
            if points
        ]
        concept_class = class_of_run(run)
        noun = plural(concept_class.output_class(run.method).form.unit) if goal == SIZE.name else goal
        chart = Plot(noun.capitalize(), Axis("seconds", "seconds"), Axis(noun), series)
        pictures.append(chart_picture(chart, f"The fewest {noun} lie between the two lines."))
    return [Passage("Bounds over time", pictures=pictures)] if pictures else []


def _changes(points: list[tuple[float, float]]) -> list[tuple[float, float]]:
    return [point for index, point in enumerate(points) if not index or point[1] != points[index - 1][1]]


def _step(number: int, step: Step) -> Passage:
    return Passage(f"Step {number}", [step.text], table=step.table)


def _facts(run: Run) -> dict[str, str]:
    labels = {"labels": len(run.target.many)} if run.target.many else {"positive": run.positives}
    counts = {"rows": run.examples, **labels, "columns": len(run.columns)}
    return {
        "class": run.concept_class + ("" if run.k is None else f", k = {run.k}"),
        "method": run.method,
        **{name: f"{count:,}" for name, count in (run.problem_size if run.method == CUBES else counts).items()},
        "seconds": f"{run.seconds:.2f}",
    }


_Answer = TypeVar("_Answer", Outcome, Frontier)
_NUMERIC = re.compile(r"[-+<>=\d.,%/() e?*]*(to [\d.%)]+)?|proved|n/a")
_LONGEST_TYPESET = 600
_PAGE = jinja2.Environment(
    loader=jinja2.PackageLoader("solverlearn.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
).get_template("page.html")


def write_outcomes_page(
    path: StrPath,
    data: str,
    outcomes: Sequence[Outcome],
    samples: Sequence[Sample],
    command: str = "learn",
    show_rows: bool = False,
) -> None:
    view = View(show_rows, are_labels(samples))
    sections = [outcome_section(title, x, sample, view) for x, title, sample in _titled(outcomes, samples)]
    _write_about(path, command, data, [*_warnings(outcomes, samples), *with_figures(sections, outcomes, samples, view)])


def write_frontiers_page(
    path: StrPath, data: str, frontiers: Sequence[Frontier], samples: Sequence[Sample], show_rows: bool
) -> None:
    view = View(show_rows, are_labels(samples))
    sections = [frontier_section(title, x, sample, view) for x, title, sample in _titled(frontiers, samples)]
    recommended = [each.recommended.outcome for each in frontiers if each.recommended]
    if len(recommended) == len(frontiers):
        sections = with_figures(sections, recommended, samples, view)
    _write_about(path, "frontier", data, [*_warnings(recommended, samples), *sections])


def _warnings(outcomes: Sequence[Outcome], samples: Sequence[Sample]) -> list[Section]:
    return [Section("", [], [line], "unknown") for line in memorising_warnings(outcomes, samples)]


def _titled(answers: Sequence[_Answer], samples: Sequence[Sample]) -> Iterator[tuple[_Answer, str, Sample | None]]:
    """There are no samples if time ran out in reading."""
    known: Sequence[Sample | None] = list(samples) or [None]
    for answer, sample in zip(answers, known, strict=True):
        yield answer, label_caption(sample) if sample is not None and len(samples) > 1 else "", sample


def _write_about(path: StrPath, command: str, data: str, sections: Sequence[Section]) -> None:
    """The file's folders are left out: a page gets passed around."""
    is_formula = command == "simplify" and not os.path.exists(os.path.expanduser(data))
    _write(path, command, source_name(shortened(data, 120) if is_formula else os.path.basename(data)), sections)


def write_comparison_page(path: StrPath, rows: Sequence[Row]) -> None:
    samples = comparison.by_sample(rows)
    sections = []
    for title, own in samples.items():
        lines = tuple((*cells, shortened(formula, _LONGEST_TYPESET)) for *cells, formula in comparison.table(own))
        block = Passage("", table=lines, notes=comparison.notes(own))
        sections.append(Section(title if len(samples) > 1 else "", [block], [comparison.tally(own)]))
    _write(path, "compare", next(iter(samples)) if len(samples) == 1 else f"{len(samples):,} samples", sections)


def write_experiment_page(path: StrPath, experiment: Experiment, rows: Sequence[Row]) -> None:
    charts = experiment.charts(rows)
    pictures = [chart_picture(chart, f"{chart.y.label.capitalize()}, against {chart.x.label}.") for chart in charts]
    blocks = [Passage("", pictures=pictures, notes=caveats(rows))]
    blocks += [Passage(chart.heading, table=chart.table()) for chart in charts]
    settings = {
        flag_for(name): ", ".join(map(str, value)) if isinstance(value, tuple) else str(value)
        for name, value in asdict(experiment).items()
        if value not in (None, ())
    }
    section = Section("", [Passage("", facts=settings), *blocks], [experiment.question, experiment.description])
    _write(path, "experiment", experiment.name, [section])


def _alignments(table: TextTable) -> list[str]:
    """A CSS class for each column: numbers to the right, and only long text may wrap."""
    columns = list(zip(*table[1:], strict=True)) or [("",)] * len(table[0])
    numeric = (all(len(cell) < 40 and _NUMERIC.fullmatch(cell) for cell in column) for column in columns)
    long = (max(map(len, column)) > 30 for column in columns)
    return ["number" if right else "long" if wraps else "" for right, wraps in zip(numeric, long, strict=True)]


def _write(path: StrPath, command: str, subject: str, sections: Sequence[Section]) -> None:
    names = {"command": command, "subject": subject, "sections": sections, "version": __version__}
    write_atomically(path, _PAGE.render(names, alignments=_alignments))
