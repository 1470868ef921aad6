"""One block of a covering problem: its matrix, its best cover, and its bound with the tree that proves it."""

import heapq
import math
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.evaluation import Floats
from solverlearn.search.covering.reduction import Holders
from solverlearn.solvers.covering import SideCap

SCALE = 1 << 16
"""The weight that stands for a cost of 1."""

Wholes = NDArray[np.int64]


class ProofNode(NamedTuple):
    """Whole weights on the rows. Unless they close the node, two subtrees follow: with a column, and without it."""

    weights: Wholes
    column: int | None = None
    price: int = 0
    """On each unit of size, where that is capped."""


class Block:
    """Its own rows and columns are numbered from 0; `rows` and `columns` give their numbers in the whole problem."""

    def __init__(self, rows: Holders, costs: Sequence[int], cap: SideCap | None = None) -> None:
        self.rows = list(rows)
        sizes = [len(columns) for columns in rows.values()]
        entries = np.fromiter(chain.from_iterable(rows.values()), np.int64, sum(sizes))
        order = np.argsort(entries, kind="stable")
        columns, starts = np.unique(entries[order], return_index=True)
        self.columns: list[int] = columns.tolist()
        self.costs = np.array([costs[column] for column in self.columns], np.int64)
        self.cap = cap and cap._replace(sizes=cap.sizes[columns])
        self.uniform = cap is None and bool((self.costs == 1).all())
        self.starts = np.append(starts, len(entries))
        self.entries = np.arange(len(rows)).repeat(sizes)[order]
        """The rows of each column in turn, from `starts`."""
        flat = self.entries.tolist()
        self._rows_of = [flat[start:stop] for start, stop in pairwise(self.starts.tolist())]
        self.best = list(range(len(self.columns)))
        self.upper = self._cost(self.best)
        self.enough: float = math.inf
        """A bound beyond which nobody needs to know more."""
        self.lower = 0
        self.tree = [ProofNode(np.zeros(len(rows), np.int64))]
        """In preorder. It shows that no cover costs less than `lower`."""

    @property
    def closed(self) -> bool:
        return self.lower >= self.ceiling

    @property
    def ceiling(self) -> int:
        return int(min(self.upper, self.enough))

    def covered(self, columns: Flags) -> Flags:
        covered = np.zeros(len(self.rows), np.bool_)
        covered[self.entries[columns.repeat(np.diff(self.starts))]] = True
        return covered

    def bound(self, node: ProofNode, taken: Flags, free: Flags) -> tuple[int, Wholes]:
        """The Lagrangian bound on covers with the taken columns and some free ones, and the reduced costs, to scale.

        It holds for any weights that are not negative, and is worked out in integers.
        """
        reduced = SCALE * self.costs - np.add.reduceat(node.weights[self.entries], self.starts[:-1])
        total = node.weights.sum()
        if self.cap is not None:
            reduced, total = reduced + node.price * self.cap.sizes, total - node.price * self.cap.most
        return int(total + reduced[taken].sum() + reduced[free].clip(max=0).sum()), reduced

    def prove(self, lower: int, tree: list[ProofNode]) -> None:
        if lower > self.lower:
            self.lower, self.tree = lower, tree

    def offer(self, columns: Iterable[int]) -> None:
        """Columns that cover every row. The last, and the dearest, are the first to go if they are not needed."""
        columns, counts = list(columns), [0] * len(self.rows)
        for row in chain.from_iterable(map(self._rows_of.__getitem__, columns)):
            counts[row] += 1
        if not all(counts):
            raise AssertionError("a cover misses a row")
        kept = []
        for column in sorted(columns, key=self.costs.__getitem__)[::-1]:
            if any(counts[row] == 1 for row in self._rows_of[column]):
                kept.append(column)
            else:
                for row in self._rows_of[column]:
                    counts[row] -= 1
        if (cost := self._cost(kept)) < self.upper:
            self.best, self.upper = kept, cost

    def _cost(self, columns: list[int]) -> int:
        cap = self.cap
        penalty = 0 if cap is None else cap.penalty * max(0, cap.sizes[columns].sum() - cap.most)
        return int(self.costs[columns].sum() + penalty)

    def cover_greedily(self, appeal: Floats) -> float:
        """Offer the cover that always takes the column with the most appeal times new rows for its cost (Chvátal,
        1979).

        Returns the effort.
        """
        worth, missed, chosen = (-appeal / self.costs.clip(min=0.5)).tolist(), set(range(len(self.rows))), []
        heap = [(worth[column] * len(rows), column) for column, rows in enumerate(self._rows_of)]
        heapq.heapify(heap)
        while missed:
            believed, column = heapq.heappop(heap)
            gain = len(missed.intersection(self._rows_of[column]))
            if worth[column] * gain == believed:
                chosen.append(column)
                missed.difference_update(self._rows_of[column])
            elif gain:
                heapq.heappush(heap, (worth[column] * gain, column))
        self.offer(chosen)
        return 1e-4 + 2e-7 * len(self.entries) + 2e-6 * len(self.columns)
