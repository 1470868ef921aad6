"""Which test of a node to try next, and bounds on the costs of both sides of every test, from those tried.

Taking rows away from a solved side saves at most their price, and adding rows saves nothing. That bounds the
neighbouring thresholds, and also those of any column that orders the rows in much the same way.
"""

import random
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.search.state import SearchState
from solverlearn.search.trees.sorted_columns import TreeNode

_SLACK = 4
"""A test is solved past the limit by the weight of its run over this, so that it rules out its neighbours too."""


class SideBounds:
    """For trees of some depth whose two sides have so many splits."""

    def __init__(self, node: TreeNode, depth: int, shares: tuple[int, int], error_price: int, fits_words: bool) -> None:
        self.node, self.depth, self.shares, self._price = node, depth, shares, error_price
        self._bounds: NDArray[Any] = np.zeros((2, len(node.tests.ends)), np.int64 if fits_words else object)
        self._is_open = ~node.unsupported
        self._seeds, self._heard = self._purest(), 0

    def at(self, test: int) -> list[int]:
        return list(map(int, self._bounds[:, test]))

    @property
    def least(self) -> int:
        return int(self._bounds[:, self._is_open].sum(axis=0).min())

    def narrow(self, limit: int) -> bool:
        """Close the tests whose sides cost so much, and say whether any is left."""
        self._is_open &= self._bounds[0] + self._bounds[1] < limit
        return bool(self._is_open.any())

    def choice(self, chance: random.Random, seeded: bool) -> tuple[int, int]:
        """An open test and its slack: the purest of some axis if `seeded`, or the middle of a hopeful run of tests.

        Chance keeps several processes from trying the same ones.
        """
        test, slack = next((each for each in self._seeds if self._is_open[each]), None) if seeded else None, 0
        if test is None:
            tests, masses = self._is_open.nonzero()[0], self.node.masses
            place = min(
                (chance.randrange(len(tests)) for _ in range(3)), key=lambda i: int(self._bounds[:, tests[i]].sum())
            )
            runs = tests - np.arange(len(tests)) + self.node.tests.starts.take(tests)
            first, last = tests[runs.searchsorted(runs[place])], tests[runs.searchsorted(runs[place], "right") - 1]
            test, slack = int(first + last) // 2, int(masses[last] - masses[first]) // _SLACK * self._price
        self._is_open[test] = False
        return test, slack

    def record(self, test: int, costs: tuple[int, int], state: SearchState | None = None) -> None:
        """With a state, the other processes hear of it too."""
        node, self._bounds[:, test] = self.node, costs
        if state is not None:
            state.note((self.depth, self.shares, test), costs)
        if node.examples.support:  # Added rows may give a split the support that it lacked.
            return
        both = node.weights_below(node.below(test)).astype(self._bounds.dtype, copy=False)
        inside, only_other = int(node.masses[test]), node.masses - both
        lacking = (inside - both, both), (node.examples.weight(node.rows) - inside - only_other, only_other)
        for solved, side in ((0, 0), (0, 1), (1, 0), (1, 1)):
            if costs[solved] and self.shares[side] <= self.shares[solved]:
                bounds = self._bounds[side]
                np.maximum(bounds, costs[solved] - self._price * lacking[solved][side], out=bounds)

    def hear(self, state: SearchState) -> None:
        """Record the notes that are new."""
        notes, self._heard = list(state.notes.items())[self._heard :], len(state.notes)
        for key, costs in notes:
            if isinstance(key, tuple) and key[:2] == (self.depth, self.shares) and sum(costs) > sum(self.at(key[2])):
                self.record(key[2], costs)

    def _purest(self) -> Iterator[int]:
        """One test of each axis, the purest first."""
        gains, firsts = self.node.gains, self.node.tests.firsts
        for axis in np.argsort(-np.maximum.reduceat(gains, firsts[:-1]), kind="stable").tolist():
            yield int(firsts[axis] + gains[firsts[axis] : firsts[axis + 1]].argmax())
