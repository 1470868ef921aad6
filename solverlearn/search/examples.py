"""The examples as the searches for trees and lists see them: equal rows merged, and equal tests kept once."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags
from solverlearn.core.problem import ERRORS, Constraint, Problem
from solverlearn.core.tables import Table
from solverlearn.search.state import SearchState

_BLOCK_CELLS = 1 << 17
_FEW_WORDS = 16


def for_cases(constraint: Constraint) -> bool:
    return constraint.for_cases


def has_no_cost_cap(problem: Problem) -> bool:
    """These searches minimise a mixed cost, but leave it to the SAT solver to hold one while another goal falls."""
    return not problem.constraints.cost_caps


class Examples:
    """Equal rows merged into one, with the weight by which its label outvotes the other.

    A concept's errors on the sample are `unavoidable` plus its errors here. Example i stands for row `origins[i]`.
    Where rules need `support`, or there are more than two labels, rows are not merged.
    """

    def __init__(self, state: SearchState, table: Table, merging: bool = True) -> None:
        self._state, cap = state, state.constraints.errors
        self.support = state.constraints.support
        if self.support or table.sample.target.many or not merging:
            self.origins, self.unavoidable = np.arange(table.count), 0
            self.weights = table.sample.weights.array(table.count)
        else:
            self.origins, self.unavoidable = np.array(table.merged.winners, np.intp), table.merged.unavoidable
            self.weights = np.abs(table.merged.margins[table.merged.margins != 0])
        self.labels = table.labels[self.origins].astype(np.int64)
        self.total, self.count = int(self.weights.sum()), len(self.origins)
        self.cost = state.cost if state.cost and state.cost.errors else ERRORS
        """The prices of an error and of a literal. Under a goal that has no price for errors, a concept costs those."""
        self.floor = self.cost.errors * self.unavoidable
        self.allowed = self.total if cap is None else cap - self.unavoidable
        self.everything = bits.everything(self.count)
        self.by_label = [bits.pack(self.labels == code) for code in range(len(table.sample.target.rulings))]
        extra = self.weights - 1
        planes = (bits.pack(extra >> place & 1) for place in range(int(extra.max(initial=0)).bit_length()))
        self._planes = [(place, plane) for place, plane in enumerate(planes) if plane]
        """The binary digits of each weight less one, so that weighing is counting bits."""

    @property
    def limit(self) -> int:
        """A concept is of interest only if it costs less than this here."""
        best = self._state.incumbent
        if best and self._state.cost == self.cost:
            return self.cost(best) - self.floor
        return 1 + (self.allowed if self.cost == ERRORS else self.cost.errors * self.total)

    def weight(self, rows: Bits) -> int:
        total = rows.bit_count()
        for place, plane in self._planes:
            total += (rows & plane).bit_count() << place
        return total

    def leaf(self, rows: Bits) -> tuple[int, int]:
        """The errors and the label of the best leaf."""
        weights = [self.weight(rows & own) for own in self.by_label]
        return sum(weights) - max(weights), weights.index(max(weights))


class BitExamples(Examples):
    """The examples on a table of bits, with one test for each way to split them."""

    def __init__(self, state: SearchState) -> None:
        super().__init__(state, state.table)
        self.deadline = state.deadline
        self.deadline.check()
        columns = bits.select(state.table.columns, state.table.count, self.origins.tolist())
        self.variables = [variable for variable in bits.firsts(columns) if 0 < columns[variable] < self.everything]
        self.columns = [columns[variable] for variable in self.variables]
        self._words = np.ascontiguousarray(bits.to_words(self.columns, self.count).T)
        self._place_values = np.array([1, *(1 << place for place, _ in self._planes)])

    def passing(self, sets: Sequence[Bits]) -> NDArray[np.int64]:
        """For each set of rows and each test, the weight that passes."""
        counts = self._counts([*sets, *(rows & plane for _, plane in self._planes for rows in sets)])
        if not self._planes:
            return counts.astype(np.int64)
        weights: NDArray[np.int64] = np.einsum("p,pt->t", self._place_values, counts.reshape(len(self._planes) + 1, -1))
        return weights.reshape(len(sets), -1)

    def unsupported(self, rows: Bits) -> Flags:
        """The tests that too few of the rows pass, or too few fail."""
        if not self.support:
            return np.zeros(len(self.columns), np.bool_)
        (counts,) = self._counts([rows])
        lacking: Flags = np.minimum(counts, rows.bit_count() - counts) < self.support
        return lacking

    def _counts(self, layers: Sequence[Bits]) -> NDArray[np.int32]:
        masks, words = bits.to_words(layers, self.count), self._words
        if len(words) > _FEW_WORDS:
            occupied = np.flatnonzero(masks.any(axis=0))
            masks, words = (masks, words) if 2 * len(occupied) > len(words) else (masks[:, occupied], words[occupied])
        counts = np.zeros((len(layers), len(self.columns)), np.int32)
        step = max(1, _BLOCK_CELLS // max(1, counts.size))
        for start in range(0, len(words), step):
            self.deadline.check()
            both = masks[:, start : start + step, None] & words[start : start + step]
            counts += np.bitwise_count(both).sum(axis=1, dtype=np.int32)
        return counts

    def tallying(self, sets: int) -> int:
        """The work of `passing`."""
        return 30 + sets * (len(self._planes) + 1) * (self._words.size + 200) // 600

    def tallies(self, rows: Bits) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each label's weight: of the rows that pass each test, and of those that fail it."""
        sides = [rows & own for own in self.by_label]
        passing = self.passing(sides)
        return passing, np.array([[self.weight(side)] for side in sides]) - passing
