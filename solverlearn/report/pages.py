"""Self-contained pages: no script, no link, and nothing to fetch."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import TypeVar

import jinja2

from solverlearn.core.outcome import Frontier, Outcome
from solverlearn.core.sample import Sample
from solverlearn.core.version import __version__
from solverlearn.data.source import source_name
from solverlearn.lab import comparison
from solverlearn.lab.experiments import flag_for
from solverlearn.lab.experiments.base import Experiment, caveats
from solverlearn.lab.tasks import Row
from solverlearn.output.files import StrPath, write_atomically
from solverlearn.output.summary import TextTable, are_labels, label_caption, memorising_warnings
from solverlearn.report.charts import chart_picture, shortened
from solverlearn.report.sections import Passage, Section, View, frontier_section, outcome_section, with_figures

_Answer = TypeVar("_Answer", Outcome, Frontier)
_NUMERIC = re.compile(r"[-+<>=\d.,%/() e?*]*(to [\d.%)]+)?|proved|n/a")
_LONGEST_FORMULA = 600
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
        lines = tuple((*cells, shortened(formula, _LONGEST_FORMULA)) for *cells, formula in comparison.table(own))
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
