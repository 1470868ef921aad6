"""Tables and sentences as LaTeX, Markdown and CSV, in which a user's text stays text.

The steps of `--explain` as LaTeX for a document's body, cut to fit its pages.
"""

import re
from collections.abc import Collection, Iterator, Sequence

from solverlearn.core.outcome import Outcome
from solverlearn.core.phrases import pieces_of, printable
from solverlearn.formulas.latex import latex_text, to_latex
from solverlearn.output.spreadsheets import csv_text, spreadsheet_text
from solverlearn.output.summary import TextTable, verdict, wordy_columns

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
