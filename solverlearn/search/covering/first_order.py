"""The covering LP with unit costs, by an augmented Lagrangian, which needs no factorisation.

Each row has a pressure: its dual, plus a penalty times its shortfall. A sweep moves each column's value towards the
point at which the pressures on its rows add up to its cost, and the pressures then become the duals. Yen, Zhong, Hsieh,
Ravikumar and Dhillon, "Sparse linear programming via primal and dual augmented coordinate descent", NIPS 2015. Sweeps
go over only the columns in use and those that are loaded most, and all are priced between rounds.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.solvers.kernels import Floats, Ints, kernel


@kernel
def sweep(
    starts: Ints, entries: Ints, columns: Ints, values: Floats, pushes: Floats, pressures: Floats, penalty: float
) -> None:
    """`pushes` is the part of the pressures that comes from the shortfalls."""
    for column in columns:
        load = 0.0
        for at in range(starts[column], starts[column + 1]):
            load += max(0.0, pressures[entries[at]])
        step = max(-values[column], (load - 1) / (penalty * (starts[column + 1] - starts[column])))
        if step:
            values[column] += step
            for at in range(starts[column], starts[column + 1]):
                pressures[entries[at]] -= penalty * step
                pushes[entries[at]] -= penalty * step


Wholes = NDArray[np.int64]

_SWEEPS = 20
_FIRST_SWEEPS = 4
_COLUMNS_A_ROW = 5
_ACCURACY = 0.01


@dataclass(frozen=True, eq=False)
class Incidence:
    """A sparse matrix that says which rows each column covers.

    `entries` has the rows of each column in turn, from `starts`. No column is empty.
    """

    rows: int
    starts: Wholes
    entries: Wholes

    @cached_property
    def sizes(self) -> Wholes:
        return np.diff(self.starts)

    def loads(self, weights: NDArray[Any]) -> NDArray[Any]:
        """The weight of each column's rows."""
        return np.add.reduceat(weights[self.entries], self.starts[:-1])

    def only(self, columns: Flags) -> Self:
        return type(self)(
            self.rows, np.append(0, self.sizes[columns].cumsum()), self.entries[columns.repeat(self.sizes)]
        )

    def transposed(self) -> Self:
        order = np.argsort(self.entries.astype(np.min_scalar_type(self.rows)), kind="stable")
        starts = np.append(0, np.bincount(self.entries, minlength=self.rows).cumsum())
        return type(self)(len(self.sizes), starts, np.arange(len(self.sizes)).repeat(self.sizes)[order])


class FirstOrderLp:
    def __init__(self, matrix: Incidence, upper: int, seed: int) -> None:
        """`upper` is the size of some cover, which sets the scale of the duals."""
        self._matrix, self._rng, self._penalty = matrix, np.random.default_rng(seed), 0.5 * upper / matrix.rows
        self._values, self._multipliers = np.zeros(len(matrix.sizes)), np.zeros(matrix.rows)
        self._pushes = np.full(matrix.rows, self._penalty)
        self._working = np.arange(len(matrix.sizes))
        self.duals: Floats = np.zeros(matrix.rows)
        """The best so far that load no column beyond 1."""

    @property
    def converged(self) -> bool:
        best = self.duals.sum()
        return bool(best and max(abs(each.sum() - best) for each in (self._values, self._multipliers)) < _ACCURACY)

    def advance(self) -> float:
        """One round. Returns its effort."""
        matrix, working = self._matrix, self._rng.permutation(self._working)
        sweeps = _SWEEPS if self.duals.any() else _FIRST_SWEEPS
        for _ in range(sweeps):
            pressures = self._multipliers + self._pushes
            sweep(matrix.starts, matrix.entries, working, self._values, self._pushes, pressures, self._penalty)
            self._multipliers = pressures.clip(0)
        loads = matrix.loads(self._multipliers)
        over, excess = matrix.only(loads > 1), np.ones(matrix.rows)
        np.maximum.at(excess, over.entries, loads[loads > 1].repeat(over.sizes))
        self.duals = max(self.duals, self._multipliers / excess, key=np.sum)
        self._working = np.flatnonzero(heaviest(loads, _COLUMNS_A_ROW * matrix.rows) | (self._values > 0))
        return float(
            4e-4 + 1e-8 * len(matrix.entries) + sweeps * (2e-8 * len(working) + 3e-9 * matrix.sizes[working].sum())
        )


def heaviest(loads: Floats, count: int) -> Flags:
    chosen = np.zeros(len(loads), np.bool_)
    chosen[np.argpartition(-loads, min(count, len(loads)) - 1)[:count]] = True
    return chosen
