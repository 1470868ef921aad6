"""The table of `compare` for a paper or a spreadsheet."""

from collections.abc import Sequence

from solverlearn.lab.comparison import COLUMNS, FORMULA, csv_cells, left_aligned, notes, table
from solverlearn.lab.tasks import Row
from solverlearn.output.markup import csv_table, latex_table, markdown_table, markdown_words

_TYPE_SIZES = ((70, "small"), (90, "footnotesize"), (110, "scriptsize"))
"""About how many characters of each fill a line of a paper."""


def comparison_text(rows: Sequence[Row], form: str) -> str:
    """As "csv", "markdown" or "latex"."""
    if form == "csv":
        names = (*COLUMNS, "function")
        return csv_table([names, *([cells[name] for name in names] for cells in map(csv_cells, rows))])
    if form == "markdown":
        lines = table(rows)
        return f"{markdown_table(lines, left_aligned(lines[0]))}\n\n{markdown_words(' '.join(notes(rows)))}\n"
    return _latex(rows)


def _latex(rows: Sequence[Row]) -> str:
    """Without the formulas, for which a page has no room. The notes are comments, from which to write a caption."""
    header, *body = table(rows)
    lines = [cells[: header.index(FORMULA)] for cells in (header, *body)]
    starts = [i for i in range(1, len(lines)) if lines[i][0] != lines[i - 1][0]] if header[0] == "data" else []
    if starts:  # Each sample is named once.
        lines = [cells if i == 0 or i in starts else ("", *cells[1:]) for i, cells in enumerate(lines)]
    width, left = sum(max(map(len, column)) + 1 for column in zip(*lines, strict=True)), left_aligned(header)
    size = next((name for most, name in _TYPE_SIZES if width <= most), "tiny")
    tabular = latex_table(tuple(lines), "".join("l" if i in left else "r" for i in range(len(lines[0]))), starts)
    comments = "".join(f"% {note}\n" for note in notes(rows))
    return f"{comments}{{\\{size}\\setlength{{\\tabcolsep}}{{3pt}}\n{tabular}}}\n"
