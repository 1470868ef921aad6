"""Covering LPs and hitting sets, by HiGHS under a deadline."""

import math
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import Floats
from solverlearn.solvers.sat import SolverLost

_THIS_THREAD = threading.local()


def new_highs(deadline: Deadline) -> Any:
    import highspy

    highs = highspy.Highs()
    highs.setOptionValue("output_flag", False)
    obey(highs, deadline)
    return highs


def obey(highs: Any, deadline: Deadline) -> None:
    highs.setOptionValue("threads", _threads(type(highs)))
    if highs.version() == "1.14.0":  # Its presolve can call a worse solution optimal.
        highs.setOptionValue("presolve", "off")

    def interrupt(event: Any) -> None:
        if deadline.passed:
            event.interrupt()

    for callback in (highs.cbSimplexInterrupt, highs.cbIpmInterrupt, highs.cbMipInterrupt):
        callback.subscribe(interrupt)


def _threads(make_highs: Any) -> int:
    """One, unless it is too late for that; 0 then takes the pool as it is.

    HiGHS sizes a pool for each calling thread on first use, and leaves a model unsolved if it asks for another size.
    The searches run on a thread of their own, so they neither meet nor disturb a caller's own use of HiGHS.
    """
    if not hasattr(_THIS_THREAD, "threads"):
        probe = make_highs()
        probe.setOptionValue("output_flag", False)
        probe.setOptionValue("threads", 1)
        _THIS_THREAD.threads = int(probe.run().name != "kError")
    return int(_THIS_THREAD.threads)


def status(highs: Any) -> str:
    """The model's status, such as "kOptimal". PuLP's own says "Optimal" even after a time-out."""
    return str(highs.getModelStatus().name)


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


_SOUND_ENDS = ("kOptimal", "kModelEmpty", "kInterrupt", "kSolutionLimit")
"""After any other, the bound means nothing. The last is the limit on nodes."""


@dataclass(frozen=True)
class Hit:
    """The best choice found, if any, and a bound on the cost of every choice; `lower` is None if there is none."""

    chosen: list[int] | None
    lower: int | None


class HittingSet:
    def __init__(self, costs: Sequence[int], deadline: Deadline) -> None:
        count = len(costs)
        self._highs = new_highs(deadline)
        self._highs.setOptionValue("mip_rel_gap", 0.0)
        self._highs.setOptionValue("mip_abs_gap", 0.99)
        everything = np.arange(count, dtype=np.int32)
        self._highs.addVars(count, np.zeros(count), np.ones(count))
        self._highs.changeColsCost(count, everything, np.array(costs, np.float64))
        self._highs.changeColsIntegrality(count, everything, np.ones(count, np.uint8))
        self._impossible = False
        self._tolerance = 1e-6 * max(1, max(costs, default=1))
        """HiGHS cannot tell apart costs that differ by less, so the bound that is claimed stays this far below."""

    def require_one_of(self, elements: Sequence[int]) -> None:
        self._impossible |= not len(elements)
        self._highs.addRow(1, math.inf, len(elements), np.array(elements, np.int32), np.ones(len(elements)))

    def limit(self, weights: Sequence[int], cap: int | None) -> None:
        if cap is not None:
            elements = np.flatnonzero(weights).astype(np.int32)
            self._highs.addRow(-math.inf, cap + 0.25, len(elements), elements, np.array(weights, float)[elements])

    def solve(self, nodes: int | None = None) -> Hit:
        """Stops at the deadline, or after so many nodes, with what it has."""
        if self._impossible:
            return Hit(None, None)
        self._highs.setOptionValue("mip_max_nodes", nodes or 2**31 - 1)
        self._highs.run()
        if (ended := status(self._highs)) == "kInfeasible":
            return Hit(None, None)
        if ended not in _SOUND_ENDS:
            raise SolverLost(f"HiGHS failed with the status {ended}")
        info = self._highs.getInfo()
        feasible = info.primal_solution_status == 2
        chosen = np.flatnonzero(np.array(self._highs.getSolution().col_value) > 0.5).tolist() if feasible else None
        bound = info.mip_dual_bound
        lower = math.ceil(bound - self._tolerance - 1e-9 * abs(bound)) if math.isfinite(bound) else 0
        return Hit(chosen, max(0, lower))
