"""Branch and price: is there a cover by so many terms?

Branches say that some term covers a group of positives, or that none does. Near the root the LP sees only the pool,
and merely steers. Where the gap to the target has become narrow, every term that could be in a cover there is listed;
from that node down the pool is complete, and bounds and exclusions hold in integer arithmetic.
"""

from collections.abc import Generator

import numpy as np

from solverlearn.core import bits
from solverlearn.cover.instance import Term
from solverlearn.cover.ledger import Method
from solverlearn.cover.node import MOST_REQUIRED, PERTURBATION, Group, Node, Split
from solverlearn.cover.pool import Pool

Search = Generator[float, None, list[Term] | None]
"""Returns terms that cover the rows in use, or None if there are none within the target."""

_FRESH_STARTS = 50
_LARGEST_MATRIX = 150_000_000
import os
_TRIAL_PIVOTS, _TA, _TB, _CO = map(int, os.environ.get("B", "20,2,10,60").split(","))


class Stuck(Exception):
    """The tree has outgrown its room, or rounding has left a node that can be neither closed nor split."""


class Tree:
    """`narrow` is a gap within which listing is cheap. `listing` would complete the pool for the whole tree."""

    def __init__(self, pool: Pool, rows: list[int], target: int, narrow: float, listing: Method | None) -> None:
        self._pool, self._target, self._narrow, self._listing = pool, target, narrow, listing
        self._rows: list[Group] = [(row,) for row in rows]
        self._cutoff = target * (1 + 1e-4 + 2 * PERTURBATION)
        self.nodes = 0

    def search(self) -> Search:
        return (yield from self._explore(self._afresh(self._rows, ()), complete=False))

    def _explore(self, node: Node, complete: bool) -> Search:
        self.nodes += 1
        for _ in range(_FRESH_STARTS):
            yield from self._solve(node)
            if not complete and (self._listing is None or self._target - node.bound <= self._narrow):
                completed = yield from self._completed(node)
                if completed is None:
                    return None
                node, complete = completed
                continue
            if complete:
                weights = node.whole_duals()
                loads = node.loads(weights)
                node.kill(loads < self._least_load(int(weights.sum()), int(loads.max(initial=0))))
                if not node.alive.any():
                    return None
            if node.bound <= self._cutoff:
                break
            node.restart()  # The floats have drifted, since the integers do not bear them out.
        else:
            raise Stuck
        if len(node.groups) - len(self._rows) >= MOST_REQUIRED:
            raise Stuck
        alive = node.alive
        if alive.sum() + node.size < _CO / 100 * len(alive) - 100:
            node = node.moved_to(node.matrix.holders, node.matrix.terms[alive])
            yield 1e-4 + 1e-9 * node.size * len(node.matrix.terms)
            yield from self._solve(node)
        return (yield from self._branch(node, complete))

    def _branch(self, node: Node, complete: bool) -> Search:
        """Try a few splits for some pivots each, and take the one that raises both sides most."""
        gap = self._cutoff - node.bound
        splits = node.fractional_pairs(_TA + int(_TB * min(gap, 1))) or self._fractional_term(node)
        if not splits:
            return self._pool.terms(node.basic_terms[node.values > 0.5].tolist())
        best_gain, effort = -np.inf, 3e-4
        for split in splits:
            children = node.children(split)
            effort += sum(child.pivot(self._cutoff, _TRIAL_PIVOTS) for child in children)
            up, down = (min(child.bound - node.bound, gap) + 1e-3 for child in children)
            if not up * down <= best_gain:
                best_gain, best = up * down, (split, *children)
            if min(up, down) > gap:
                break
        yield effort
        split, required, forbidden = best
        node.require(split)
        return (yield from self._explore(required, complete)) or (yield from self._explore(forbidden, complete))

    def _fractional_term(self, node: Node) -> list[Split]:
        doubt = np.minimum(node.values, 1 - node.values)
        if not doubt.max(initial=0) > 1e-3:
            return []
        group = tuple(bits.members(bits.from_words(self._pool.covers[node.basic_terms[doubt.argmax()]][None])[0]))
        return [(group, self._pool.holders_of([group])[0, : node.matrix.holders.shape[1]])]

    def _solve(self, node: Node) -> Method:
        for _ in range(100 + len(node.groups)):
            if node.solved:
                return
            yield node.pivot(self._cutoff, 50)
        raise Stuck

    def _least_load(self, total: int, heaviest: int) -> int:
        """A term that carries less leaves more than the other terms can."""
        return total - (self._target - 1) * heaviest

    def _completed(self, node: Node) -> Generator[float, None, tuple[Node, bool] | None]:
        """The node over every term that a cover under it could use, or None if there is no such cover.

        If its duals overload a term that it lacked, it has to start afresh and is not complete yet.
        """
        pool, weights = self._pool, node.whole_duals()
        total, heaviest = int(weights.sum()), int(node.loads(weights).max(initial=0))
        if self._listing is not None:
            allowance = min(self._least_load(total, heaviest), -(-total // self._target)) - 1
            weighted = zip(map(pool.instance.closure, node.tight_groups), weights.tolist(), strict=True)
            credit = 0.0
            for effort in pool.complete_above([pair for pair in weighted if pair[1]], allowance):
                yield effort
                credit += effort
            yield self._list_for(credit)
        fresh = self._afresh(node.groups, node.forbidden)
        loads = fresh.loads_of(node, weights)
        yield 3e-4 + 1e-9 * pool.size * node.size
        if int(loads.max(initial=0)) * self._target < total:
            return None
        if loads.max(initial=0) > heaviest or not node.bound <= self._cutoff:
            return fresh, False
        return node.moved_to(fresh.matrix.holders, fresh.matrix.terms[loads >= self._least_load(total, heaviest)]), True

    def _list_for(self, effort: float) -> float:
        """Spend as much on completing the pool for good as on completing it for one node."""
        spent = 0.0
        while self._listing is not None and spent < effort:
            step = next(self._listing, None)
            if step is None:
                self._listing = None
            spent += step or 0.0
        return spent

    def _afresh(self, groups: list[Group], forbidden: tuple[Group, ...]) -> Node:
        if self._pool.size * len(groups) > _LARGEST_MATRIX:
            raise Stuck
        return Node.over(self._pool, len(self._rows), groups, forbidden)
