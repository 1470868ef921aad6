"""Tables and sentences as LaTeX, Markdown and CSV, in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.decision import Predictions, score_text, scores
from solverlearn.core.numbers import parse_decimal
from solverlearn.core.outcome import Outcome
from solverlearn.core.phrases import pieces_of, printable
from solverlearn.core.sample import Sample
from solverlearn.data.cells import Cells
from solverlearn.formulas.latex import latex_text, to_latex
from solverlearn.output.files import StrPath, write_atomically
from solverlearn.output.summary import Report, TextTable, verdict, wordy_columns

_PLAIN_WORD = re.compile(r"(?!.*(--|''|,,))[A-Za-z0-9.,:;()'+*/=?%-]*")
"""Text mode sets these as they stand, but for the %."""
_SIGNED = re.compile(r"[-+][\d./]*")


def latex_words(text: str) -> str:
    """For text mode. The formulas in a `Wording` are typeset."""
    return "".join(
        " ".join(map(_latex_word, printable(piece).split(" "))) if isinstance(piece, str) else f"${to_latex(piece)}$"
        for piece in pieces_of(text)
    )


def _latex_word(word: str) -> str:
    if _SIGNED.fullmatch(word):
        return f"${word}$"
    return word.replace("%", r"\%") if _PLAIN_WORD.fullmatch(word) else f"${latex_text(word)}$"


def latex_table(
    table: TextTable, columns: str, rules_before: Collection[int] = (), ragged: Collection[int] = ()
) -> str:
    """A `tabular` with these column types, which needs no package but amsmath. Line 0 is the header.

    The `ragged` columns are paragraphs, which are not justified.
    """
    lines = [rf"\begin{{tabular}}{{{columns}}}"]
    for number, cells in enumerate(table):
        lines += [r"\hline"] * (number < 2 or number in rules_before)
        shown = (r"\raggedright " * (column in ragged) + latex_words(cell) for column, cell in enumerate(cells))
        lines.append(" & ".join(shown) + r" \tabularnewline")
    return "\n".join([*lines, r"\hline", r"\end{tabular}"])


def markdown_words(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$#!]", r"\\\g<0>", printable(text))


def markdown_table(table: TextTable, left: Collection[int]) -> str:
    """Columns are right-aligned unless listed in `left`."""
    header, *body = ([markdown_words(cell.strip()) for cell in cells] for cells in table)
    alignments = ["---" if column in left else "--:" for column in range(len(header))]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, alignments, *body))


def report_text(report: Report) -> str:
    def lines(table: TextTable) -> Iterator[str]:
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return (f"  {'  '.join(map(str.ljust, cells, widths))}".rstrip() for cells in table)

    return "\n".join(line for part in report for line in ([part] if isinstance(part, str) else lines(part)))


def csv_table(lines: Sequence[Sequence[object]]) -> str:
    """Lines of JSON data."""
    return csv_text(map(_csv_cell, cells) for cells in lines)


def _csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.6g}" if isinstance(value, float) else spreadsheet_text(value) if isinstance(value, str) else value


_LINE = 74
"""About how many characters of a small type fill a line of an article."""
_GAP = 3
_NARROW = 14
_LINES_A_BLOCK = 24
"""A page can break between two `tabular`s, but not inside one."""


def latex_steps(outcome: Outcome, formula: str | None, titled: bool) -> str:
    """The verdict, the concept's `formula` if there is one, and the steps. A title tells several labels apart."""
    target = outcome.run.target
    title = rf"\textbf{{{latex_words(printable(f'{target.name} = {target.positive}'))}.}} " if titled else ""
    paragraphs = [rf"\par\bigskip\noindent {title}{latex_words(' '.join(verdict(outcome)))}"]
    if formula is not None:
        paragraphs.append(rf"\begin{{center}} ${formula}$ \end{{center}}")
    for number, step in enumerate(outcome.run.steps, 1):
        paragraphs.append(rf"\medskip\noindent\textbf{{Step {number}.}} {latex_words(step.text)}")
        for position, block in enumerate(_blocks(step.table)):
            keep = r"\nopagebreak" * (position == 0)
            paragraphs.append(f"{keep}\\medskip{{\\centering\\small\n{block}\\par}}")
    return "\n\n".join(paragraphs)


def _blocks(table: TextTable) -> Iterator[str]:
    widths, left = [max(map(len, column)) + _GAP for column in zip(*table, strict=True)], wordy_columns(table)
    for chosen in _side_by_side(widths):
        spare = _LINE - sum(widths[i] for i in chosen if widths[i] <= _NARROW)
        long = sum(widths[i] for i in chosen if widths[i] > _NARROW)
        share = {i: spare * widths[i] / long for i in chosen if widths[i] > _NARROW and long > spare}
        types = "".join(
            rf"p{{{max(0.1, (share[i] - _GAP) / _LINE):.2f}\linewidth}}" if i in share else "l" if i in left else "r"
            for i in chosen
        )
        header, *body = (tuple(cells[i] for i in chosen) for cells in table)
        count = max(1, int(_LINES_A_BLOCK * min(1, spare / long) if share else _LINES_A_BLOCK))
        for start in range(0, max(1, len(body)), count):
            lines = (header, *body[start : start + count])
            yield latex_table(lines, types, ragged=[chosen.index(i) for i in share])


def _side_by_side(widths: list[int]) -> Iterator[list[int]]:
    """Sets of columns that share a line, each led by the first. A few columns stay together, and wrap instead."""
    chosen = [0]
    for column in range(1, len(widths)):
        if len(widths) > 5 and len(chosen) > 1 and sum(widths[i] for i in (*chosen, column)) > _LINE:
            yield chosen
            chosen = [0]
        chosen.append(column)
    if widths:
        yield chosen


_BLOCK_CELLS = 1 << 18
_FORMULA = re.compile(r"\s*[-+=@]+.|[\t\r]", re.DOTALL)


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe. Numbers, `+` and `-` stay as they are."""
    return "'" + text if _FORMULA.match(text) and parse_decimal(text) is None else text


def csv_text(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def csv_pieces(sample: Sample) -> Iterator[str]:
    """A header, then the rows a block at a time, with the label last."""
    columns = sample.frame.columns
    yield csv_text([map(spreadsheet_text, [*sample.names, sample.target.name])])
    spelled = [_spellings(column.level_texts()) for column in columns]
    labels = _spellings(map(sample.target.label, (False, True)))[sample.labels.astype(np.int8)]
    step = max(1, _BLOCK_CELLS // len(columns))
    for start in range(0, len(sample), step):
        block = slice(start, start + step)
        cells = (texts[column.codes[block]] for texts, column in zip(spelled, columns, strict=True))
        yield csv_text(zip(*cells, labels[block], strict=True))


def write_csv(sample: Sample, path: StrPath) -> None:
    write_atomically(path, csv_pieces(sample))


def _spellings(texts: Iterable[str]) -> np.ndarray:
    """Indexed by a cell's code, so that a missing cell gets the last entry."""
    return np.array([*map(spreadsheet_text, texts), "?"], object)


_BLOCK_ROWS = 1000


def predictions_csv(
    made: Mapping[str, Predictions], identifier: tuple[str, Cells] | None = None, score: bool = False
) -> Iterator[str]:
    """For one target, the label and its rule. For a PLA's outputs, their bits in a row, and then each by itself.

    Then comes something to join on: the file's identifier, or else the row's number. Scores come last.
    """

    def cells(texts: Sequence[str], each: Predictions) -> NDArray[np.object_]:
        return np.array(list(map(spreadsheet_text, texts)), object)[each.fired]

    labels = [cells(each.labels, each) for each in made.values()]
    if len(made) == 1:
        titles, columns = ["rule"], [*labels, *(cells(each.rules, each) for each in made.values())]
    else:
        titles, columns = list(map(spreadsheet_text, made)), [np.sum(labels, axis=0), *labels]
    if identifier is None:
        key, keys = "row", np.arange(1, len(labels[0]) + 1).astype(object)
    else:
        key, given = identifier
        keys = np.array(list(map(spreadsheet_text, given.texts)), object)[given.codes]
    scored = {"score" if len(made) == 1 else f"score {name}": each for name, each in made.items() if score}
    while key in ("prediction", *titles, *scored):
        key += "'"
    columns += [keys, *(cells(list(map(score_text, scores(each.decision))), each) for each in scored.values())]
    yield csv_text([["prediction", *titles, spreadsheet_text(key), *scored]])
    for start in range(0, len(labels[0]), _BLOCK_ROWS):
        yield csv_text(zip(*(column[start : start + _BLOCK_ROWS] for column in columns), strict=True))
