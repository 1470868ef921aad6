"""A reduction's table as `--explain` shows it."""

from collections.abc import Sequence

import numpy as np

from solverlearn.core.column import MISSING, Kind
from solverlearn.core.expression import And, Literal
from solverlearn.core.outcome import Step
from solverlearn.core.phrases import abridged, bracketed, printable, value_text
from solverlearn.core.tables import BitTable

_ROWS = 16
_COLUMNS = 20


def cut_short(lines: Sequence[tuple[str, ...]], total: int) -> tuple[tuple[str, ...], ...]:
    """A header and its lines, then a line of dots if they are fewer than `total`."""
    return *lines, *([("...", *[""] * (len(lines[0]) - 1))] if total >= len(lines) else [])


def table_step(text: str, table: BitTable) -> Step:
    more = ("...",) if len(table.columns) > _COLUMNS else ()
    lines = [("row", *map(bracketed, table.variables[:_COLUMNS]), *more, "label")]
    for row in range(min(table.count, _ROWS)):
        cells = (str(column >> row & 1) for column in table.columns[:_COLUMNS])
        lines.append((str(table.sample.rows[row]), *cells, *more, "+" if table.labels[row] else "-"))
    return Step(text, cut_short(lines, table.count))


def box_step(table: BitTable) -> Step:
    """For a table whose variables are the sides of a box."""
    columns = table.sample.frame.columns
    lines: list[tuple[str, ...]] = [("column", "least", "greatest", "sides")]
    for column in columns[:_COLUMNS]:
        levels = np.unique(column.codes[table.labels & (column.codes != MISSING)]).tolist()
        ordered = levels and column.kind is not Kind.CATEGORY
        ends = [value_text(column.levels[levels[end]]) if ordered else "" for end in (0, -1)]
        sides = tuple(
            side
            for side, rows in zip(table.variables, table.columns, strict=True)
            if isinstance(side, Literal) and side.feature == column.name and not table.positives & ~rows
        )
        lines.append((printable(column.name), *ends, abridged(And(sides)) if sides else "none"))
    text = "Take each column's least and greatest positive. Every box round the positives holds this tightest one:"
    return Step(text, cut_short(lines, len(columns)))
