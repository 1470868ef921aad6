"""Linear encodings, and whole problems for an outside solver."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.expression import Linear
from solverlearn.core.phrases import coordinate_text
from solverlearn.core.tables import PointTable
from solverlearn.encodings.cnf import Encoding
from solverlearn.encodings.variables import SatClause

Legend = Sequence[tuple[int, str]]
"""What some of the variables mean, by their numbers from 1."""
LinearSum = Sequence[tuple[int, int | Fraction]]
"""Pairs of a variable's number and its coefficient."""


@dataclass(frozen=True)
class Programme:
    """Minimise `costs` subject to each row's sum being at least its bound. Variables are 0/1, or free."""

    variables: int
    legend: Legend
    binary: bool
    rows: Sequence[tuple[LinearSum, int]]
    costs: LinearSum = ()


@dataclass(frozen=True)
class CnfProblem:
    """Satisfy the clauses, at the least cost of true variables. The `encoding` decodes a model."""

    encoding: Encoding
    variables: int
    clauses: Sequence[SatClause]
    rows: Sequence[int | None]
    """For each clause, the row of the table that it comes from, if any."""
    costs: LinearSum = ()

    @cached_property
    def legend(self) -> Legend:
        return list(self.encoding.variables.legend())

    def as_programme(self) -> Programme:
        rows = []
        for clause in map(set, self.clauses):
            if not any(-literal in clause for literal in clause):
                summands = [(abs(literal), 1 if literal > 0 else -1) for literal in sorted(clause, key=abs)]
                rows.append((summands, 1 - sum(literal < 0 for literal in clause)))
        return Programme(self.variables, self.legend, True, rows, self.costs)


FIXED = -1
"""The row index of the constraint that keeps the last weight negative."""


@dataclass(frozen=True)
class Conflict:
    """Non-negative multipliers of rows, whose vectors add up to zero except at `coordinates`.

    So one of the rows is misclassified, or one of those coordinates has a weight.
    """

    multipliers: dict[int, Fraction]
    coordinates: tuple[int, ...]

    @property
    def rows(self) -> list[int]:
        return sorted(self.multipliers.keys() - {FIXED})


@dataclass(frozen=True, eq=False)
class LinearEncoding:
    """z is the weights followed by the threshold; a is (x, -1) for a positive and (-x, 1) for a negative."""

    table: PointTable

    @property
    def dimension(self) -> int:
        return len(self.table.coordinates)

    @property
    def fixed(self) -> list[int]:
        return [FIXED] if self.table.last_weight_negative else []

    @property
    def meanings(self) -> list[str]:
        """Of each unknown in z."""
        return [*(f"the weight of {coordinate_text(each)}" for each in self.table.coordinates), "the threshold"]

    @cached_property
    def signs(self) -> NDArray[np.float64]:
        return np.where(self.table.labels, 1.0, -1.0)

    @cached_property
    def _magnitudes(self) -> NDArray[np.float64]:
        return np.abs(self.table.floats)

    def vector(self, row: int) -> list[Fraction]:
        if row == FIXED:
            return [Fraction(-(j == self.dimension - 1)) for j in range(self.dimension + 1)]
        point = [*self.table.exact(row), Fraction(-1)]
        return point if self.table.labels[row] else [-x for x in point]

    def violated(self, z: Sequence[Fraction], rows: Flags) -> Iterator[int]:
        """Those of the rows where a · z > 0 fails, exactly; the worst come first."""
        largest = max(map(abs, z)) or 1
        rounded = np.array([float(value / largest) for value in z])
        with np.errstate(all="ignore"):
            margins = self.signs * (self.table.floats @ rounded[:-1] - rounded[-1])
            sizes = self._magnitudes @ (np.abs(rounded[:-1]) + 1e-290) + abs(rounded[-1]) + 1e-290
            slack = (2 * self.dimension + 16) * 2.0**-52 * sizes
            suspects = np.flatnonzero(rows & ~(margins > slack))
        for row in [*self.fixed, *suspects[np.argsort(margins[suspects], kind="stable")].tolist()]:
            surely = row != FIXED and margins[row] < -slack[row]
            if surely or sum(a * value for a, value in zip(self.vector(row), z, strict=True) if value) <= 0:
                yield row

    def conflict(self, multipliers: dict[int, Fraction]) -> Conflict:
        vectors = [[multiplier * a for a in self.vector(row)] for row, multiplier in multipliers.items()]
        sums = [sum(column) for column in zip(*vectors, strict=True)]
        return Conflict(multipliers, tuple(j for j, total in enumerate(sums) if total))

    def decode(self, z: Sequence[Fraction]) -> Linear:
        return Linear(tuple((c, w) for c, w in zip(self.table.coordinates, z, strict=False) if w), z[-1])


def integers(numbers: Sequence[Fraction]) -> list[int]:
    """The smallest whole positive multiple of a vector."""
    scale = math.lcm(*(number.denominator for number in numbers))
    whole = [number.numerator * (scale // number.denominator) for number in numbers]
    divisor = math.gcd(*whole) or 1
    return [number // divisor for number in whole]
