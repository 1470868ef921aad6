"""What a reduction is, how two compose, and how `--explain` shows its table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from solverlearn.core.column import MISSING, Kind
from solverlearn.core.expression import And, Expression, Literal
from solverlearn.core.outcome import Certificate, Step
from solverlearn.core.phrases import abridged, bracketed, printable, value_text
from solverlearn.core.problem import Context
from solverlearn.core.tables import BitTable

Original = TypeVar("Original")
Image = TypeVar("Image")
Final = TypeVar("Final")


def _unchanged(expression: Expression) -> Expression:
    return expression


@dataclass(frozen=True)
class Lift:
    """One reduction's way `back` for a hypothesis, with its inverse, and the `text` by which `--explain` names it.

    A variable is an expression over the user's columns, so a reduction that only adds variables has nothing to undo.
    """

    text: str
    back: Callable[[Expression], Expression] = _unchanged
    forth: Callable[[Expression], Expression] = _unchanged


@dataclass(frozen=True)
class Reduced(Generic[Image]):
    """The easier problem's data, and the steps that lead back from its hypotheses."""

    image: Image
    way_back: tuple[Lift, ...] = ()

    def lift(self, hypothesis: Expression) -> Expression:
        for step in self.way_back:
            hypothesis = step.back(hypothesis)
        return hypothesis

    def lowered(self, expression: Expression) -> Expression:
        """A hypothesis that lifts to this expression."""
        for step in reversed(self.way_back):
            expression = step.forth(expression)
        return expression


class Reduction(ABC, Generic[Original, Image]):
    """Maps a learning problem to another, and that one's concepts and refutations back.

    Every reduction keeps the rows in place, so a set of rows that admits no concept there admits none here. Unless
    it is an inclusion it also keeps size and membership, so that smallest concepts carry back too.
    """

    @abstractmethod
    def apply(self, source: Original, context: Context) -> Reduced[Image]: ...

    def lift_refutation(self, certificate: Certificate) -> Certificate:
        return certificate

    def with_every_cut(self) -> "Reduction[Original, Image]":
        """The same reduction, but keeping the thresholds that only lead to further concepts as good as the best."""
        return self

    def then(self, second: "Reduction[Image, Final]") -> "Reduction[Original, Final]":
        return Chain(self, second)


@dataclass(frozen=True)
class Chain(Reduction[Original, Image]):
    first: Reduction[Original, Any]
    second: Reduction[Any, Image]

    def apply(self, source: Original, context: Context) -> Reduced[Image]:
        outer = self.first.apply(source, context)
        inner = self.second.apply(outer.image, context)
        return Reduced(inner.image, inner.way_back + outer.way_back)

    def with_every_cut(self) -> Reduction[Original, Image]:
        return Chain(self.first.with_every_cut(), self.second)

    def lift_refutation(self, certificate: Certificate) -> Certificate:
        return self.first.lift_refutation(self.second.lift_refutation(certificate))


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
        lines.append((str(table.sample.rows[row]), *cells, *more, table.mark(int(table.labels[row]))))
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
