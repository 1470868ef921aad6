"""The examples as the searches for trees and lists see them: equal rows merged, and equal tests kept once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags
from solverlearn.core.problem import ERRORS, Constraint, Problem
from solverlearn.core.tables import Split, Tree
from solverlearn.search.state import SearchState

Indices = NDArray[np.intp]

_BLOCK_CELLS = 1 << 17
_FEW_WORDS = 16


def for_cases(constraint: Constraint) -> bool:
    return constraint.for_cases


def has_no_cost_cap(problem: Problem) -> bool:
    """These searches minimise a mixed cost, but leave it to the SAT solver to hold one while another goal falls."""
    return not problem.constraints.cost_caps


class Examples:
    """Equal rows merged into one, with the weight by which its label outvotes the other; one test for each split.

    A concept's errors on the table are `unavoidable` plus its errors here. Example i stands for row `origins[i]`.
    If `two_sided`, a test makes its complement needless. Where rules need `support`, rows are not merged.
    """

    def __init__(self, state: SearchState, two_sided: bool) -> None:
        table, cap = state.table, state.constraints.errors
        self._state = state
        self.deadline = deadline = state.deadline
        self.support = state.constraints.support
        if self.support:
            self.origins, self.unavoidable = list(range(table.count)), 0
            net = table.sample.weights.array(table.count) * np.where(table.labels, 1, -1)
        else:
            self.origins, self.unavoidable = table.merged.winners, table.merged.unavoidable
            net = table.merged.margins[table.merged.margins != 0]
        self.total = int(np.abs(net).sum())
        self.cost = state.cost if state.cost and state.cost.errors else ERRORS
        """The prices of an error and of a literal. Under a goal that has no price for errors, a concept costs those."""
        self.floor = self.cost.errors * self.unavoidable
        self.allowed = self.total if cap is None else cap - self.unavoidable
        self.count = len(net)
        self.everything = bits.everything(self.count)
        self.positives = bits.pack(net > 0)
        # The fastest type in which every sum of weights is still exact.
        self.signed = net.astype(np.float32 if self.total < 2**21 else np.float64 if self.total < 2**50 else np.int64)
        extra = np.abs(net) - 1
        planes = (bits.pack(extra >> place & 1) for place in range(int(extra.max(initial=0)).bit_length()))
        self._planes = [(place, plane) for place, plane in enumerate(planes) if plane]
        """The binary digits of each weight less one, so that weighing is counting bits."""

        deadline.check()
        columns = bits.select(table.columns, table.count, self.origins)
        tests = (min(column, column ^ self.everything) if two_sided else column for column in columns)
        self.variables = [variable for variable in bits.firsts(tests) if 0 < columns[variable] < self.everything]
        self.columns = [columns[variable] for variable in self.variables]
        self._words = np.ascontiguousarray(bits.to_words(self.columns, self.count).T)
        self._place_values = np.array([1, *(1 << place for place, _ in self._planes)])

    @property
    def limit(self) -> int:
        """A concept is of interest only if it costs less than this here."""
        best = self._state.incumbent
        if best and self._state.cost == self.cost:
            return self.cost(best) - self.floor
        return 1 + (self.allowed if self.cost == ERRORS else self.cost.errors * self.total)

    @cached_property
    def _octets(self) -> NDArray[np.uint8]:
        return bits.to_words(bits.transpose(self.columns, self.count), len(self.columns)).view(np.uint8)

    def weight(self, rows: Bits) -> int:
        total = rows.bit_count()
        for place, plane in self._planes:
            total += (rows & plane).bit_count() << place
        return total

    def leaf(self, rows: Bits) -> tuple[int, bool]:
        """The errors and the label of the best leaf."""
        positive, negative = self.weight(rows & self.positives), self.weight(rows & ~self.positives)
        return min(positive, negative), positive > negative

    def indices(self, rows: Bits) -> Indices:
        return bits.unpack(rows, self.count).nonzero()[0]

    def matrix(self, indices: Indices) -> NDArray[np.uint8]:
        """Zeros and ones, with a line for each of these examples and a column for each test."""
        return np.unpackbits(self._octets[indices], axis=1, count=len(self.columns), bitorder="little")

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

    def leads(self, sets: Sequence[Bits]) -> NDArray[np.int64]:
        """For each set of rows and each test, the positive minus the negative weight that passes."""
        weights = self.passing([rows & side for side in (self.positives, ~self.positives) for rows in sets])
        return weights[: len(sets)] - weights[len(sets) :]

    def tallies(self, rows: Bits) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The positive and the negative weight: of the rows that pass each test, and of those that fail it."""
        sides = rows & self.positives, rows & ~self.positives
        passing = self.passing(sides)
        return passing, np.array([[self.weight(side)] for side in sides]) - passing

    def gains(self, rows: Bits) -> NDArray[Any]:
        """How far each test lowers the Gini impurity; -1 for one that does not split the rows, or lacks support."""
        (a, b), (c, d) = (side.astype(np.float64) for side in self.tallies(rows))
        spread = (a + b) * (c + d) * (a + b + c + d)
        gains: NDArray[Any] = np.square(a * d - b * c) / np.maximum(spread, 1)
        gains[(spread == 0) | self.unsupported(rows)] = -1
        return gains

    def mistakes(self, tree: Tree, rows: Bits) -> Bits:
        if isinstance(tree, bool):
            return rows & ~self.positives if tree else rows & self.positives
        passing = rows & self.columns[tree.test]
        return self.mistakes(tree.yes, passing) | self.mistakes(tree.no, rows ^ passing)

    def on_table(self, tree: Tree) -> Tree:
        """The same tree, testing the table's variables."""
        if isinstance(tree, bool):
            return tree
        return Split(self.variables[tree.test], self.on_table(tree.yes), self.on_table(tree.no))
