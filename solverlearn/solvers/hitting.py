"""Cheapest hitting sets as a 0/1 integer programme. It has no big-M: its numbers are the whole costs given."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from solverlearn.core.deadline import Deadline
from solverlearn.solvers.highs import new_highs, status
from solverlearn.solvers.sat import SolverLost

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
