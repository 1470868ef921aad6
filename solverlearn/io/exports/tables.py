"""Tables and sentences as LaTeX, Markdown and CSV, in which a user's text stays text."""

import re
from collections.abc import Collection, Sequence

from solverlearn.core.phrases import printable
from solverlearn.core.wording import pieces_of
from solverlearn.io.exports.csv_writing import csv_text, spreadsheet_text
from solverlearn.io.summary import TextTable
from solverlearn.symbolic.latex_names import latex_text
from solverlearn.symbolic.printing import to_latex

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
