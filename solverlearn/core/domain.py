"""The rows that could occur: one category a column, and thresholds in order."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from solverlearn.core.column import Column, Kind
from solverlearn.core.expression import Literal, Op
from solverlearn.core.numbers import number_text, shortest_between
from solverlearn.core.sample import Frame


@dataclass(frozen=True)
class Span:
    """The regions from `start` up to but not including `stop`, or if `outside` all the others."""

    start: int
    stop: int
    outside: bool = False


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
        self.count = self._present + column.may_be_missing

    def span(self, literal: Literal) -> Span:
        if literal.value is None:
            return Span(0, self._present, outside=literal.op is Op.MISSING)
        at = self._place[literal.value]
        return {
            Op.EQ: Span(at, at + 1),
            Op.NE: Span(at, at + 1, outside=True),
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
        fences = [seen[0], seen[len(seen) - 1], *self._thresholds] if len(seen) else [Decimal(0)]
        low, high = [min(fences) - 2, *self._thresholds, max(fences) + 2][region // 2 : region // 2 + 2]
        above = seen.count_below(low, inclusive=True)
        return number_text(seen[above] if above < len(seen) and seen[above] < high else shortest_between(low, high))


def regions_of(frame: Frame, literals: Iterable[Literal]) -> dict[str, Regions]:
    by_feature: dict[str, list[Literal]] = {}
    for literal in literals:
        by_feature.setdefault(literal.feature, []).append(literal)
    return {name: Regions(frame.column(name), tests) for name, tests in by_feature.items()}
