"""An exact simplex method for Gordan's alternative, for when floats cannot tell."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from solverlearn.core.deadline import Deadline


class ExactSimplex:
    """Given integer vectors a, either some z has a · z > 0 for all, or a convex combination of them is zero.

    This is phase one on "sum of y a = 0, sum of y = 1, y >= 0". The basis inverse is kept as integers over one common
    denominator, and the lexicographic ratio test rules out cycling. Vectors can be added between solves.
    """

    def __init__(self, length: int, deadline: Deadline) -> None:
        self._deadline = deadline
        self._columns: list[list[int]] = []
        self._inverse = np.identity(length + 1, dtype=object)
        self._denominator = 1
        self._basis: list[int | None] = [None] * (length + 1)

    def add(self, vector: Sequence[int]) -> None:
        self._columns.append([1, *vector])

    def solve(self) -> list[int] | dict[int, Fraction]:
        """Either z, or the positive multipliers by the order in which their vectors were added."""
        size = len(self._basis)
        columns = np.array(self._columns, dtype=object).reshape(-1, size)
        while True:
            self._deadline.check()
            artificial = [line for line, column in enumerate(self._basis) if column is None]
            if not any(self._inverse[artificial, 0]):
                values = zip(self._basis, self._inverse[:, 0], strict=True)
                return {j: Fraction(value, self._denominator) for j, value in values if j is not None and value}
            prices = self._inverse[artificial].sum(axis=0)
            gains = (columns @ prices).tolist()
            if max(gains, default=0) <= 0:
                return [-price for price in prices[1:]]
            entering = gains.index(max(gains))
            self._pivot(entering, (self._inverse @ columns[entering]).tolist())

    def _pivot(self, entering: int, direction: list[int]) -> None:
        inverse = self._inverse
        leaving, *rivals = (line for line, step in enumerate(direction) if step > 0)
        for line in rivals:
            pairs = zip(inverse[line], inverse[leaving], strict=True)
            differences = (mine * direction[leaving] - best * direction[line] for mine, best in pairs)
            if next(filter(None, differences)) < 0:
                leaving = line
        kept = inverse[leaving].copy()
        crossed = np.outer(np.array(direction, dtype=object), kept)
        self._inverse = (inverse * direction[leaving] - crossed) // self._denominator
        self._inverse[leaving] = kept
        self._denominator = direction[leaving]
        self._basis[leaving] = entering
