"""A covering LP that gains rows and columns between solves. PuLP cannot re-solve, so this talks to HiGHS itself."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import Floats
from solverlearn.solvers.highs import new_highs, status

_DUAL, _PRIMAL = 1, 4

Wholes = NDArray[np.int64]


@dataclass(frozen=True)
class LpSolution:
    cost: float
    values: Floats
    reduced_costs: Floats
    duals: Floats
    price_of_a_column: float
    """The dual of the cap on the sum of the columns."""


class SideCap(NamedTuple):
    """The sizes of a cover's columns should add up to `most`. Each unit beyond that costs a penalty."""

    sizes: Wholes
    most: int
    penalty: int


class CoveringLp:
    """Minimise the cost of columns that cover each row once, and add up to `most_columns` at most."""

    def __init__(self, most_columns: int | None, deadline: Deadline) -> None:
        self._highs = new_highs(deadline)
        self._highs.setOptionValue("presolve", "off")
        self._first_row = int(most_columns is not None)
        self._shown = slice(None)
        if most_columns is not None:
            self._highs.addRow(-np.inf, most_columns, 0, np.zeros(0, np.int32), np.zeros(0))

    @classmethod
    def of(
        cls, rows: int, costs: Floats, starts: Wholes, entries: Wholes, deadline: Deadline, cap: SideCap | None = None
    ) -> "CoveringLp":
        """With all its columns at once: `entries` has the rows of each in turn, from `starts`."""
        lp, values = cls(None if cap is None else cap.most, deadline), np.ones(len(entries))
        lp.add_rows(np.zeros((rows, 0), np.bool_))
        if cap is not None:  # Its row comes first, and a last column pays for whatever passes it.
            entries, values = np.insert(entries + 1, starts, 0), np.insert(values, starts, [*cap.sizes, -1])
            starts = np.append(starts + np.arange(len(starts)), len(entries))
            costs, lp._shown = np.append(costs, cap.penalty), slice(-1)
        matrix = len(entries), starts[:-1].astype(np.int32), entries.astype(np.int32), values
        lp._highs.addCols(len(costs), costs, np.zeros(len(costs)), np.full(len(costs), np.inf), *matrix)
        return lp

    def add_columns(self, costs: Floats, covers: Flags) -> None:
        """`covers` has a line for each new column, over the rows so far."""
        entries = np.column_stack([np.ones((len(costs), self._first_row), np.bool_), covers])
        self._highs.addCols(len(costs), costs, np.zeros(len(costs)), np.full(len(costs), np.inf), *_sparse(entries))
        self._highs.setOptionValue("simplex_strategy", _PRIMAL)

    def add_rows(self, holders: Flags) -> None:
        """`holders` has a line for each new row, over the columns so far."""
        self._highs.addRows(len(holders), np.ones(len(holders)), np.full(len(holders), np.inf), *_sparse(holders))
        self._highs.setOptionValue("simplex_strategy", _DUAL)

    def delete_columns(self, columns: NDArray[np.intp]) -> None:
        self._highs.deleteCols(len(columns), columns.astype(np.int32))

    def restrict(self, taken: Flags, free: Flags) -> None:
        """The taken columns are 1, and the others that are not free are 0."""
        every = np.arange(len(taken), dtype=np.int32)
        self._highs.changeColsBounds(len(taken), every, taken.astype(float), np.where(free, np.inf, taken))

    def basis(self) -> Any:
        return self._highs.getBasis()

    def resume(self, basis: Any) -> None:
        self._highs.setBasis(basis)

    def solve(self) -> tuple[LpSolution | None, float]:
        """The optimum, if it was reached; and the effort in nominal seconds."""
        solution, effort = self.advance(2**31 - 1)
        return solution if status(self._highs) == "kOptimal" else None, effort

    def advance(self, pivots: int) -> tuple[LpSolution, float]:
        """Where the simplex method stands after at most so many more pivots, and the effort."""
        highs = self._highs
        highs.setOptionValue("simplex_iteration_limit", pivots)
        highs.run()
        info, found = highs.getInfo(), highs.getSolution()
        effort = 5e-4 + (info.simplex_iteration_count + 20) * (2e-9 * highs.getNumNz() + 5e-8 * highs.getNumRow())
        duals = np.array(found.row_dual)
        price = max(0.0, -duals[:1].sum()) if self._first_row else 0.0
        values, reduced_costs = np.array(found.col_value)[self._shown], np.array(found.col_dual)[self._shown]
        cost = info.objective_function_value
        return LpSolution(cost, values, reduced_costs, duals[self._first_row :].clip(0), price), effort

    @property
    def unfinished(self) -> bool:
        """Whether the last run used up its pivots."""
        return status(self._highs) == "kIterationLimit"


def _sparse(lines: Flags) -> tuple[int, NDArray[np.int32], NDArray[np.int32], Floats]:
    line, place = np.nonzero(lines)
    starts = line.searchsorted(np.arange(len(lines)))
    return len(place), starts.astype(np.int32), place.astype(np.int32), np.ones(len(place))
