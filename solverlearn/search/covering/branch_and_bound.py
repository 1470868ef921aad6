"""Branch and bound on one block of a set cover, which leaves a proof behind.

The LP only steers. Its duals are rounded to whole weights, and the bound and the reduced-cost fixing at each node
follow from those in integers. Columns to branch on are chosen by pseudocosts, which strong branching starts off
(reliability branching: Achterberg, Koch and Martin, 2005).
"""

import heapq
import math
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from solverlearn.core.bits import Flags
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import Floats
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.covering.first_order import FirstOrderLp, Incidence, Wholes
from solverlearn.solvers.highs import CoveringLp, LpSolution, SideCap

SCALE = 1 << 16
"""The weight that stands for a cost of 1."""

_WHOLE = 1e-6
_STRONG_CANDIDATES = 6
_STRONG_PIVOTS = 30
_MOST_FOR_SIMPLEX = 6_000
_ROUGH_ROUNDS = 60
_PIVOTS_A_SLICE = 400
_MOST_WEIGHTS = 20_000_000


Holders = dict[int, set[int]]
"""For each row, the columns that cover it."""


class ProofNode(NamedTuple):
    """Whole weights on the rows. Unless they close the node, two subtrees follow: with a column, and without it."""

    weights: Wholes
    column: int | None = None
    price: int = 0
    """On each unit of size, where that is capped."""


class Block:
    """A part of a set cover that shares no column with the rest: its matrix, its best cover, and its proved bound.

    Its own rows and columns are numbered from 0; `rows` and `columns` give their numbers in the whole problem.
    """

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
        self.matrix = Incidence(len(rows), np.append(starts, len(entries)), np.arange(len(rows)).repeat(sizes)[order])
        flat = self.matrix.entries.tolist()
        self._rows_of = [flat[start:stop] for start, stop in pairwise(self.matrix.starts.tolist())]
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
        covered[self.matrix.only(columns).entries] = True
        return covered

    def bound(self, node: ProofNode, taken: Flags, free: Flags) -> tuple[int, Wholes]:
        """The Lagrangian bound on covers with the taken columns and some free ones, and the reduced costs, to scale.

        It holds for any weights that are not negative, and is worked out in integers.
        """
        reduced = SCALE * self.costs - self.matrix.loads(node.weights)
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
        """Offer the greedy cover of Chvátal (1979), and return the effort.

        It always takes the column with the most appeal times new rows for its cost.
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
        return 1e-4 + 2e-7 * len(self.matrix.entries) + 2e-6 * len(self.columns)


class _Case(NamedTuple):
    taken: Flags
    free: Flags
    origin: tuple[int, bool, LpSolution] | None
    """The column that was branched on last, whether it was taken, and the LP before that."""


class BranchAndBound:
    def __init__(self, block: Block, deadline: Deadline) -> None:
        self._block = block
        costs = block.costs.astype(float)
        self._lp = CoveringLp.of(len(block.rows), costs, block.matrix.starts, block.matrix.entries, deadline, block.cap)
        self._everything = np.ones(len(block.columns), np.bool_)
        self._gains, self._trials = np.zeros((2, 2, len(block.columns)))
        """For leaving and for taking each column: the LP's rises for each unit of change, and their number."""

    def root(self) -> Slices:
        """Bound the block by its LP, and round that to a cover."""
        block = self._block
        if block.uniform and len(block.columns) > _MOST_FOR_SIMPLEX:
            yield from self._bound_roughly()
            return
        solution = yield from self._solve(~self._everything, self._everything)
        self._prove(_rounded(solution))
        yield block.cover_greedily(solution.values + 1e-3)

    def _bound_roughly(self) -> Slices:
        """The simplex method gives no bound until it ends, which among so many columns takes minutes."""
        block = self._block
        lp = FirstOrderLp(block.matrix, block.upper, 0)
        for _ in range(_ROUGH_ROUNDS):
            effort = lp.advance()
            self._prove(ProofNode(np.floor(lp.duals * SCALE).astype(np.int64)))
            yield effort
            if lp.converged:
                return

    def _prove(self, root: ProofNode) -> None:
        self._block.prove(-(-self._block.bound(root, ~self._everything, self._everything)[0] // SCALE), [root])

    def search(self) -> Slices:
        """Close the block, unless the tree outgrows memory. With equal costs, the bound rises by one at a time."""
        block = self._block
        while not block.closed:
            aim = block.lower + 1 if block.uniform else block.ceiling
            tree: list[ProofNode] = []
            waiting = [_Case(~self._everything, self._everything, None)]
            while waiting and not block.closed:
                if len(tree) * len(block.rows) > _MOST_WEIGHTS:
                    return
                node, children = yield from self._visit(waiting.pop(), aim)
                tree.append(node)
                waiting += children
            if not waiting:
                block.prove(min(aim, block.ceiling), tree)

    def _visit(self, case: _Case, aim: int) -> Sliced[tuple[ProofNode, list[_Case]]]:
        """The case's node of the proof that no cover costs less than the aim, and the cases below it."""
        block, (taken, free, origin) = self._block, case
        if not (reachable := block.covered(taken | free)).all():
            return ProofNode(~reachable * np.int64(SCALE * aim)), []
        solution = yield from self._solve(taken, free)
        if origin is not None:
            self._learn(*origin, solution)
        values, node = solution.values, _rounded(solution)
        fractional = np.flatnonzero(free & (values > _WHOLE) & (values < 1 - _WHOLE))
        if not len(fractional) and block.covered(values > 0.5).all():
            block.offer(np.flatnonzero(values > 0.5).tolist())
        bound, reduced = block.bound(node, taken, free)
        slack = SCALE * (min(aim, block.ceiling) - 1) - bound
        if slack < 0:
            return node, []
        free = free & (reduced <= slack)
        column = yield from self._choose(solution, fractional, taken, free)
        return node._replace(column=column), [
            _Case(*_fixed(taken, free, column, take), (column, take, solution)) for take in (False, True)
        ]

    def _choose(self, solution: LpSolution, fractional: Wholes, taken: Flags, free: Flags) -> Sliced[int]:
        if not len(fractional):  # Only rounding has kept the node open.
            return int(np.argmax(free * (1 + solution.values)))
        for probes in range(_STRONG_CANDIDATES + 1):
            means = (self._gains.sum(axis=1, keepdims=True) + 1) / (self._trials.sum(axis=1, keepdims=True) + 1)
            trials, values = self._trials[:, fractional], solution.values[fractional]
            rates = np.where(trials > 0, self._gains[:, fractional] / trials.clip(min=1), means)
            scores = (rates[0] * values + _WHOLE) * (rates[1] * (1 - values) + _WHOLE)
            untried = trials.min(axis=0) == 0
            if probes == _STRONG_CANDIDATES or not untried.any():
                break
            column = int(fractional[np.argmax(scores * untried)])
            basis = self._lp.basis()
            for take in (False, True):
                self._lp.restrict(*_fixed(taken, free, column, take))
                trial, effort = self._lp.advance(_STRONG_PIVOTS)
                self._learn(column, take, solution, trial)
                self._lp.resume(basis)
                yield effort
        return int(fractional[np.argmax(scores * (1 if untried.all() else ~untried))])

    def _learn(self, column: int, take: bool, before: LpSolution, after: LpSolution) -> None:
        change = abs(take - before.values[column])
        self._gains[int(take), column] += max(0.0, after.cost - before.cost) / max(change, 0.01)
        self._trials[int(take), column] += 1

    def _solve(self, taken: Flags, free: Flags) -> Sliced[LpSolution]:
        self._lp.restrict(taken, free)
        while True:
            solution, effort = self._lp.advance(_PIVOTS_A_SLICE)
            yield effort
            if not self._lp.unfinished:
                return solution


def _rounded(solution: LpSolution) -> ProofNode:
    return ProofNode(np.floor(solution.duals * SCALE).astype(np.int64), price=int(solution.price_of_a_column * SCALE))


def _fixed(taken: Flags, free: Flags, column: int, take: bool) -> tuple[Flags, Flags]:
    taken, free = taken.copy(), free.copy()
    taken[column], free[column] = take, False
    return taken, free
