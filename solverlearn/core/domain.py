"""The values that each column can take, and so the rows that could occur, apart from any that did."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TypeAlias

import numpy as np

from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Coordinate, Expression, Literal, Op, atoms, feature_of
from solverlearn.core.numbers import DAY, Moment, exact_sum, number_text, parse_decimal, shortest_between
from solverlearn.core.sample import Frame

_MOST_CATEGORIES = 100


class Unnamed(str):
    """The category that stands for all those which no formula names."""


@dataclass(frozen=True)
class Values:
    kind: Kind
    may_be_missing: bool = False
    categories: tuple[str, ...] | None = None
    """All that there are, where that is known."""

    def union(self, other: "Values") -> "Values":
        both = self.categories and other.categories and tuple(dict.fromkeys(self.categories + other.categories))
        return Values(self.kind, self.may_be_missing or other.may_be_missing, both)


Domain: TypeAlias = Mapping[str, Values]


def domain_of(frame: Frame, names: Iterable[str]) -> Domain:
    """A column that shows one category, or very many, is taken to have others too."""

    def values(column: Column) -> Values:
        is_closed = isinstance(column.levels, tuple) and 1 < len(column.levels) <= _MOST_CATEGORIES
        return Values(column.kind, column.may_be_missing, tuple(column.level_texts()) if is_closed else None)

    return {name: values(frame.column(name)) for name in names}


def widened(domain: Domain, frame: Frame) -> Domain:
    """So that it holds every cell of the frame."""

    def values(column: Column) -> Values:
        return Values(column.kind, column.may_be_missing, column.levels if isinstance(column.levels, tuple) else None)

    return {name: values(frame.column(name)).union(known) for name, known in domain.items()}


def frame_for(expressions: Iterable[Expression], domain: Domain | None = None) -> Frame:
    """A frame without rows, whose columns have a level for every value that the expressions can tell apart.

    Where the domain is silent, a column's kind follows from its tests, and a cell can be missing only if one asks.
    """
    uses: dict[str, list[Coordinate]] = {}
    for atom in dict.fromkeys(atom for expression in expressions for atom in atoms(expression)):
        uses.setdefault(feature_of(atom), []).append(atom)
    known = domain or {}
    return Frame(tuple(_column(name, each, known.get(name) or Values(_kind(each))) for name, each in uses.items()), 0)


def _kind(uses: list[Coordinate]) -> Kind:
    kinds = {type(use.value) if isinstance(use, Literal) else Decimal for use in uses}
    if int in kinds:
        return Kind.BOOLEAN
    return Kind.NUMBER if any(issubclass(kind, Decimal) for kind in kinds) else Kind.CATEGORY


def _column(name: str, uses: list[Coordinate], values: Values) -> Column:
    tests = [use for use in uses if isinstance(use, Literal)]
    missing = values.may_be_missing or any(test.value is None for test in tests)
    tested = [test.value for test in tests if test.value is not None]
    no_rows = np.zeros(0, np.int32)
    if values.kind is Kind.CATEGORY:
        named = dict.fromkeys([*(values.categories or ()), *(value for value in tested if isinstance(value, str))])
        other = "(another value)"
        while other in named:
            other = f"({other})"
        return Column(name, Kind.CATEGORY, (*named, *[Unnamed(other)][: values.categories is None]), no_rows, missing)
    if values.kind is Kind.BOOLEAN:
        if any(test.op in (Op.MISSING, Op.PRESENT) for test in tests):
            raise InputError(f"{name!r} is used as true or false, so it cannot be missing; write {name} == 1")
        return Column.of_bits(name, no_rows)
    numbers = (parse_decimal(value) if isinstance(value, str) else value for value in tested)
    levels = numbers_around(sorted({number for number in numbers if isinstance(number, Decimal)}))
    return Column(name, Kind.NUMBER, Column.of_decimals(name, levels, no_rows).levels, no_rows, missing)


def numbers_around(thresholds: list[Decimal]) -> list[Decimal]:
    """The thresholds, with a number before, between and after them."""
    if not thresholds:
        return [Decimal(0), Decimal(1)]
    kind, step = type(thresholds[0]), DAY if isinstance(thresholds[0], Moment) else 1
    gaps = [exact_sum(thresholds[0], -step), *map(shortest_between, thresholds, thresholds[1:])]
    return list(map(kind, [*thresholds, *gaps, exact_sum(thresholds[-1], step)]))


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


def can_all_be(value: bool, literals: Collection[Literal], frame: Frame) -> bool:
    """Whether on some possible row all the literals are true, or all false."""
    regions = regions_of(frame, literals)
    left = {name: (1 << each.count) - 1 for name, each in regions.items()}
    for literal in literals:
        passing = regions[literal.feature].mask(literal)
        left[literal.feature] &= passing if value else ~passing
    return all(left.values())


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
