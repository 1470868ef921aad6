"""The values that each column can take, apart from any rows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import TypeAlias

import numpy as np

from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Coordinate, Expression, Literal, Op, atoms, feature_of
from solverlearn.core.moments import DAY, Moment
from solverlearn.core.numbers import exact_sum, parse_decimal, shortest_between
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
