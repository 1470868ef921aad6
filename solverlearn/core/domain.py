"""The rows that could occur: one category a column, and thresholds in order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

import numpy as np

from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.expression import Literal, Op
from solverlearn.core.numbers import exact_sum, number_text, parse_decimal, shortest_between
from solverlearn.core.sample import Frame

TextRow = Mapping[str, str | None]
"""One row as text, by column; None is missing."""


@dataclass(frozen=True)
class Span:
    """The regions from `start` up to but not including `stop`, or if `outside` all the others."""

    start: int
    stop: int
    outside: bool = False


def allows_missing(column: Column) -> bool:
    """Whether a possible row may lack this cell.

    A column that shows only one category can surely hold another. Until one is seen, a missing cell stands for it:
    both fail the column's one test.
    """
    return column.may_be_missing or (column.kind is Kind.CATEGORY and len(column.levels) == 1)


class Regions:
    """A column's possible values, split as finely as some literals can tell them apart. Missing comes last.

    For numbers, the regions are each threshold itself and the stretches before, between and after them.
    """

    def __init__(self, column: Column, literals: Iterable[Literal]) -> None:
        self._column = column
        self._thresholds = sorted({x.value for x in literals if isinstance(x.value, Decimal)})
        self._place: dict[object, int]
        if column.kind is Kind.NUMBER:
            self._place = {threshold: 2 * i + 1 for i, threshold in enumerate(self._thresholds)}
            self._present = 2 * len(self._thresholds) + 1
        else:
            self._place = {column.levels[i]: i for i in range(len(column.levels))}
            self._present = len(column.levels)
        self.count = self._present + allows_missing(column)

    def span(self, literal: Literal) -> Span:
        if literal.value is None:
            return Span(0, self._present, outside=literal.op is Op.MISSING)
        at = self._place[literal.value]
        return {
            Op.EQ: Span(at, at + 1),
            Op.NE: Span(at, at + 1, outside=True),
            Op.LT: Span(0, at),
            Op.LE: Span(0, at + 1),
            Op.GT: Span(at + 1, self._present),
            Op.GE: Span(at, self._present),
        }[literal.op]

    def mask(self, literal: Literal) -> int:
        span = self.span(literal)
        inside = (1 << span.stop) - (1 << span.start)
        return inside ^ ((1 << self.count) - 1) if span.outside else inside

    def example(self, region: int) -> str | None:
        """A cell that lies in the region; one that was seen, if there is one."""
        column = self._column
        if region >= self._present:
            return None
        if column.kind is not Kind.NUMBER:
            level = column.levels[region]
            return level if isinstance(level, str) else number_text(level)
        if region % 2:
            return number_text(self._thresholds[region // 2])
        seen = column.numbers
        kind = seen.moment or Decimal
        fences = [seen[0], seen[len(seen) - 1], *self._thresholds] if len(seen) else [Decimal(0)]
        ends = [exact_sum(min(fences), -2), *self._thresholds, exact_sum(max(fences), 2)]
        low, high = ends[region // 2 : region // 2 + 2]
        above = seen.count_below(low, inclusive=True)
        return number_text(
            seen[above] if above < len(seen) and seen[above] < high else kind(shortest_between(low, high))
        )


def regions_of(frame: Frame, literals: Iterable[Literal]) -> dict[str, Regions]:
    by_feature: dict[str, list[Literal]] = {}
    for literal in literals:
        by_feature.setdefault(literal.feature, []).append(literal)
    return {name: Regions(frame.column(name), tests) for name, tests in by_feature.items()}


def text_row(frame: Frame, index: int) -> TextRow:
    cells = {column.name: column.cell(index) for column in frame.columns}
    return {name: number_text(cell) if isinstance(cell, Decimal) else cell for name, cell in cells.items()}


def possible_row(cells: TextRow, frame: Frame) -> Frame | None:
    """A frame of this one row; None unless it gives each of the frame's columns a cell that could occur there."""
    if cells.keys() != {column.name for column in frame.columns}:
        return None
    columns = tuple(filter(None, (_one_cell(column, cells[column.name]) for column in frame.columns)))
    return Frame(columns, 1) if len(columns) == len(cells) else None


def _one_cell(column: Column, text: str | None) -> Column | None:
    if text is None:
        return replace(column, codes=np.array([MISSING])) if allows_missing(column) else None
    if column.kind is Kind.NUMBER:
        moment = column.numbers.moment
        number = moment.parse(text) if moment else parse_decimal(text)
        return None if number is None else Column.of_decimals(column.name, [number], np.array([0]))
    levels = column.levels if isinstance(column.levels, tuple) else ("0", "1")
    return replace(column, codes=np.array([levels.index(text)])) if text in levels else None
