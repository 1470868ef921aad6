"""Branch and price: is there a cover by so many terms?

A branch says that some term covers a group of positives, or that none does. That is the rule of Ryan and Foster, "An
integer programming approach to scheduling", 1981, except that only maximal terms are used, so that the second branch
merely deletes columns. Terms whose reduced cost is beyond the gap are dropped (reduced-cost fixing).

Near the root the LP sees only the pool, and merely steers. Where the gap to the target has become narrow, every term
that could be in a cover there is listed; from that node down the scope is complete, and bounds and exclusions hold in
integer arithmetic. Where it is narrower still, a plain search finishes the node.

Processes share a tree through the state's notes: they take the same upper branches in opposite orders, and skip
what another has closed.

The tree leaves its proof behind: each split, and the whole weights at each node whose scope is complete. A note that a
branch is closed carries that branch's part of it. `proofs/branch_and_price.py` says what the steps mean.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Flags, Words
from solverlearn.core.cubes import Cube
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.rules.covering import BRANCHING
from solverlearn.search.rules.node_lp import PERTURBATION, NodeLp, matrix_over, write_row
from solverlearn.search.rules.packing import GAVE_UP, NO_COVER, pack, packing_for
from solverlearn.search.rules.pool import Pool
from solverlearn.search.rules.simplex import Matrix, weigh
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, Ints

RowSet = tuple[int, ...]
"""Positives. A branch demands one term that covers them all, or forbids any."""
Branches = tuple[tuple[RowSet, bool], ...]

_MOST_REQUIRED = 100
_MOST_ROUNDS = 200
_LARGEST_MATRIX = 150_000_000
_SHARED_GAP = 0.2
_TRIAL_PIVOTS = 25
_PACKING_PATIENCE = 5_000
_LONGEST_PACKING = 300_000_000
_CURIOSITY = 1.2
_TRUST_IN_PROMISE = 0.7
_MOST_WEIGHTS = 1_500_000
"""A proof with more is not kept."""


class _Weighing(NamedTuple):
    """No term in a node's scope carries more than `per_term` of these weights."""

    groups: tuple[RowSet, ...]
    weights: tuple[int, ...]
    per_term: int
    leaf: bool = False


class ClosedTree(NamedTuple):
    """That no cover lies below a node: splits and weighings in preorder, or None if they were too many to keep."""

    steps: tuple[_Weighing | RowSet, ...] | None

    def evidence(self) -> dict[str, Any] | None:
        def saved(step: _Weighing | RowSet) -> dict[str, Any]:
            if not isinstance(step, _Weighing):
                return {"split": list(step)}
            return step._asdict() | {"groups": list(map(list, step.groups)), "weights": list(step.weights)}

        return None if self.steps is None else {"tree": list(map(saved, self.steps))}


Exploration = Sliced[list[Cube] | ClosedTree]
"""Returns terms that cover the rows in use, or why there are none within the target."""


class Stuck(Exception):
    """The tree has outgrown its room, or rounding has left a node that can be neither closed nor split."""


@dataclass
class _Node:
    """The terms still open are those `alive` in `scope`; the LP works on the most promising of them."""

    path: Branches
    groups: list[RowSet]
    scope: Matrix
    alive: Flags
    lp: NodeLp
    pool_size: int
    """How large the pool was when the scope was taken from it."""
    weighings: tuple[_Weighing, ...] = ()
    """Those on the path, from the one at which the scope was listed."""

    @property
    def complete(self) -> bool:
        return bool(self.weighings)


class BranchAndPrice:
    """`narrow` is a gap within which listing is cheap."""

    def __init__(self, pool: Pool, state: SearchState, rows: list[int], target: int, narrow: float) -> None:
        self._pool, self._state, self._target, self._narrow = pool, state, target, narrow
        self._rows: list[RowSet] = [(row,) for row in rows]
        self._cutoff = target * (1 + 1e-4 + 2 * PERTURBATION)
        self._pseudocosts = _Pseudocosts()
        self._reach = narrow
        """The widest gap at which a plain search is likely to end in time."""
        self._room = _MOST_WEIGHTS
        self.nodes = 0

    def search(self) -> Exploration:
        scope = self._whole_pool((), self._rows)
        alive, lp = np.ones(len(scope.terms), np.bool_), NodeLp.cold(scope, len(self._rows))
        root = _Node((), self._rows, scope, alive, lp, self._pool.size)
        return (yield from self._explore(root))

    def _explore(self, node: _Node) -> Exploration:
        self.nodes += 1
        if noted := self._noted(node.path, node.weighings):
            return noted
        loads = yield from self._settle(node)
        if loads is None or (packed := (yield from self._pack(node))) is None:
            return self._joined(node.weighings[-1]._replace(leaf=True))
        if packed:
            return packed
        if len(node.groups) - len(self._rows) >= _MOST_REQUIRED:
            raise Stuck
        terms = self._most_loaded(node, loads)
        node.lp = node.lp.moved_to(node.scope.holders, terms)
        if 2 * node.alive.sum() < len(node.alive):
            node.scope = matrix_over(node.scope.holders, node.scope.terms[node.alive], len(self._rows))
            node.alive = np.ones(len(node.scope.terms), np.bool_)
        yield 4e-4 + 1e-9 * node.lp.size * len(terms)
        yield from self._solve(node.lp, math.inf)
        return (yield from self._branch(node))

    def _settle(self, node: _Node) -> Sliced[Ints | None]:
        """Solve the LP over the node's scope, and return each term's load; None if no cover lies below."""
        target, listed_from = self._target, math.inf
        for _ in range(_MOST_ROUNDS):
            if not node.complete and node.pool_size < self._pool.size:
                node.scope, node.pool_size = self._whole_pool(node.path, node.groups), self._pool.size
                node.alive = np.ones(len(node.scope.terms), np.bool_)
                yield 1e-9 * node.pool_size * node.lp.size
            lp = node.lp
            yield from self._solve(lp, self._cutoff)
            weights, scale = lp.whole_duals()
            loads = np.where(node.alive, weigh(node.scope, lp.tight, weights), np.int64(-1))
            total, heaviest = int(weights.sum()), int(loads.max(initial=0))
            yield 1e-4 + 1e-10 * (lp.size + 40) * len(loads)
            # A term that carries less than this leaves more than the other terms can carry.
            least = total - (target - 1) * heaviest
            needed = min(least, -(-total // target))
            if least <= heaviest and (heaviest > scale * (1 + 1e-4) or not lp.cost <= self._cutoff):
                yield from self._take_in(node, loads)
                listed_from = math.inf
            elif node.complete or listed_from <= needed:
                # Where the listing alone closes the node, terms outside the pool may be the heaviest.
                self._record(node, weights, heaviest if node.complete else max(heaviest, needed - 1))
                node.alive = loads >= max(0, least)
                return loads if node.alive.any() else None
            elif target - lp.cost > self._narrow:
                return loads
            else:
                yield from self._list(node, weights, needed)
                listed_from = needed
        raise Stuck

    def _record(self, node: _Node, weights: Ints, per_term: int) -> None:
        used = np.flatnonzero(weights)
        groups = tuple(node.groups[row] for row in node.lp.tight[used].tolist())
        node.weighings += (_Weighing(groups, tuple(weights[used].tolist()), per_term),)
        self._room -= 1 + len(used)

    def _noted(self, path: Branches, above: tuple[_Weighing, ...]) -> ClosedTree | None:
        """A proof for a branch that has been closed. It may lean on another process's weighings above it."""
        for length in range(len(path) + 1):
            if noted := self._state.notes.get(("closed", self._target, path[:length])):
                weighings, closed = noted
                return self._joined(*(each for each in weighings if each not in above), closed)
        return None

    def _joined(self, *parts: _Weighing | RowSet | ClosedTree) -> ClosedTree:
        steps: list[_Weighing | RowSet] = []
        for part in parts:
            more = part.steps if isinstance(part, ClosedTree) else (part,)
            if more is None or self._room < 0:
                return ClosedTree(None)
            steps += more
        return ClosedTree(tuple(steps))

    def _pack(self, node: _Node) -> Sliced[list[Cube] | None]:
        """Finish a node without the LP. None means that it has no cover, and no terms that this is out of reach."""
        lp, terms, gap = node.lp, node.scope.terms[node.alive], self._cutoff - node.lp.cost
        if not (node.complete and gap <= self._reach):
            return []
        rows = np.concatenate([lp.tight, np.setdiff1d(np.arange(lp.rows), lp.tight)])
        packing = packing_for(len(terms), len(rows), lp.whole_duals()[0], self._target)
        count = pack(packing, node.scope.holders, terms, rows, min(_LONGEST_PACKING, _PACKING_PATIENCE * lp.size**2))
        yield 2e-4 + int(packing.work[0]) * SECONDS_PER_STEP
        if count == GAVE_UP:
            self._reach = 0.9 * gap
            return []
        self._reach *= 1.02
        return None if count == NO_COVER else self._pool.terms(terms[packing.chosen[:count]].tolist())

    def _take_in(self, node: _Node, loads: Ints) -> Slices:
        """Give the LP the terms that its duals overload."""
        lp, terms = node.lp, self._most_loaded(node, loads)
        if lp.cost < math.inf:
            lp.solved = False
            yield from self._solve(lp, math.inf)
        if lp.cost < math.inf and not np.isin(terms, lp.matrix.terms).all():
            node.lp = lp.moved_to(node.scope.holders, terms)
        else:
            node.lp = NodeLp.cold(
                matrix_over(node.scope.holders, node.scope.terms[node.alive], len(self._rows)), lp.rows
            )
        yield 4e-4 + 1e-9 * lp.size * len(terms)

    def _list(self, node: _Node, weights: Ints, least: int) -> Slices:
        """Bring every term that carries at least so much into the pool."""
        pool, groups = self._pool, (node.groups[row] for row in node.lp.tight.tolist())
        weighted = [(pool.instance.closure(g), w) for g, w in zip(groups, weights.tolist(), strict=True) if w]
        yield from pool.complete_above(weighted, least - 1)

    def _branch(self, node: _Node) -> Exploration:
        """Try a few splits for some pivots each, and take the one that raises both sides most."""
        lp, state, split = node.lp, self._state, ("split", self._target, node.path)
        gap = max(0.0, self._cutoff - lp.cost)
        pairs = lp.fractional_pairs()
        promises = {tuple(sorted({*node.groups[a], *node.groups[b]})): promise for a, b, promise in pairs}
        groups = self._pseudocosts.ranked(promises)[: 2 + int(10 * min(gap, 1))] or self._fractional_term(lp)
        if not groups:
            if not (whole := lp.basic_terms[lp.values > 0.5].tolist()):  # The floats have failed.
                raise Stuck
            return self._pool.terms(whole)
        best_gain = -math.inf
        for group in [] if split in state.notes else groups:
            children = self._children(node, group)
            yield 1e-4 + sum(child.pivot(self._cutoff, _TRIAL_PIVOTS) for child in children)
            up, down = (min(child.cost - lp.cost, gap) + 1e-3 for child in children)
            if promises and 0 < min(up, down) <= max(up, down) < gap:
                self._pseudocosts.note(group, promises[group], math.sqrt(up * down))
            if not up * down <= best_gain:
                best_gain, best, best_children = up * down, group, children
            if min(up, down) > gap:
                break
        agreed = state.notes.get(split)
        if agreed is not None:
            best, best_children = agreed, self._children(node, agreed)
        elif gap > _SHARED_GAP:
            state.note(BRANCHING)
            state.note(split, best)  # If two processes split a node at once, each goes on with its own.
        closed = {}
        for required in (False, True) if state.helping else (True, False):
            write_row(node.scope, lp.rows, self._holders(node, best))
            write_row(lp.matrix, lp.rows, self._holders(node, best))
            child = replace(node, path=(*node.path, (best, required)), lp=best_children[not required])
            if required:
                child.groups = [*node.groups, best]
            else:
                child.alive = node.alive & (node.scope.rows[lp.rows] == 0)
            if not isinstance(below := (yield from self._explore(child)), ClosedTree):
                return below
            closed[required] = below
            if gap > _SHARED_GAP:
                state.note(("closed", self._target, child.path), (node.weighings, below))
        above, own = node.weighings[:-1], node.weighings[-1:]
        return self._noted(node.path, above) or self._joined(*own, best, closed[True], closed[False])

    def _children(self, node: _Node, group: RowSet) -> tuple[NodeLp, NodeLp]:
        write_row(node.lp.matrix, node.lp.rows, self._holders(node, group))
        return node.lp.with_next_row(), node.lp.without_next_row_holders()

    def _holders(self, node: _Node, group: RowSet) -> Words:
        holders: Words = np.bitwise_and.reduce(self._pool.holders[list(group), : node.scope.holders.shape[1]], axis=0)
        return holders

    def _fractional_term(self, lp: NodeLp) -> list[RowSet]:
        doubt = np.minimum(lp.values, 1 - lp.values)
        if not doubt.max(initial=0) > 1e-3:
            return []
        return [tuple(bits.members(bits.from_words(self._pool.covers[lp.basic_terms[doubt.argmax()]][None])[0]))]

    def _most_loaded(self, node: _Node, loads: Ints) -> Ints:
        count = 10 * node.lp.size + len(self._rows) // 2
        chosen = node.alive if len(loads) <= count else node.alive & (loads >= np.partition(loads, -count)[-count])
        terms: Ints = node.scope.terms[chosen]
        return terms

    def _solve(self, lp: NodeLp, cutoff: float) -> Slices:
        for _ in range(_MOST_ROUNDS + lp.rows):
            if lp.solved:
                return
            yield lp.pivot(cutoff, 50)
        raise Stuck

    def _whole_pool(self, path: Branches, groups: list[RowSet]) -> Matrix:
        pool = self._pool
        if pool.size * len(groups) > _LARGEST_MATRIX:
            raise Stuck
        holders = np.zeros((len(self._rows) + _MOST_REQUIRED, pool.holders.shape[1]), np.uint64)
        holders[: len(groups)] = pool.holders_of(groups)
        return matrix_over(holders, pool.avoiding([group for group, required in path if not required]), len(self._rows))


class _Pseudocosts:
    """What splits have yielded so far, to pick the few that are worth a trial at the next node.

    A split's yield is its gain for the promise that the LP showed; an untried one is taken to be above average.
    """

    def __init__(self) -> None:
        self._yields: dict[RowSet | None, tuple[float, int]] = {None: (1e-9, 1)}

    def ranked(self, promises: Mapping[RowSet, float]) -> list[RowSet]:
        total, trials = self._yields[None]
        prior = _CURIOSITY * total / trials

        def hope(group: RowSet) -> float:
            total, trials = self._yields.get(group, (0.0, 0))
            return float(promises[group] ** _TRUST_IN_PROMISE * (total + prior) / (trials + 1))

        return sorted(promises, key=hope, reverse=True)

    def note(self, group: RowSet, promise: float, gain: float) -> None:
        for key in (group, None):
            total, trials = self._yields.get(key, (0.0, 0))
            self._yields[key] = total + gain / promise**_TRUST_IN_PROMISE, trials + 1
