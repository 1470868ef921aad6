"""The fewest terms with a proof, by branch and price on the covering LP, which takes terms in fractions.

Column generation gives the LP's bound, and a local search looks for covers among its terms. Then a tree asks whether
there is a cover by so many terms. A branch says that some term covers a group of positives, or that none does. That is
the rule of Ryan and Foster, "An integer programming approach to scheduling", 1981, except that only maximal terms are
used, so that the second branch merely deletes columns. Terms whose reduced cost is beyond the gap are dropped
(reduced-cost fixing).

Near the root the LP sees only the pool, and merely steers. Where the gap to the target has become narrow, every term
that could be in a cover there is listed; from that node down the scope is complete, and bounds and exclusions hold in
integer arithmetic. Where it is narrower still, a plain search finishes the node.

That search packs terms. Give the rows weights, of which no term carries more than `most`. A term wastes `most` less the
weight that it newly covers, and a cover by k terms wastes k * most less the total weight at most. So each choice rules
out many others.

Processes share a tree through the state's notes: they take the same upper branches in opposite orders, and skip
what another has closed.

The tree leaves its proof behind: each split, and the whole weights at each node whose scope is complete. A note that a
branch is closed carries that branch's part of it. `proofs/branch_and_price.py` says what the steps mean.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags, Words
from solverlearn.core.cubes import Cube
from solverlearn.search.base import Sliced, Slices, for_effort
from solverlearn.search.covering import swaps as swapping
from solverlearn.search.rules import pricing
from solverlearn.search.rules.column_generation import (
    ColumnGeneration,
    bound_by_lp,
    fits_in_memory,
    prove_weaker_bounds,
)
from solverlearn.search.rules.growth import enrol, grower_for
from solverlearn.search.rules.instance import BRANCHING, Covering, DualSolution, Instance
from solverlearn.search.rules.listing import swap_terms
from solverlearn.search.rules.simplex import PERTURBATION, Matrix, NodeLp, matrix_over, weigh, write_row
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import NOTHING, ONE, SECONDS_PER_STEP, SLICE, Ints, TwoD, bit, first, inlined, kernel

NO_COVER, GAVE_UP = -1, -2
_DIGITS = 6


class Packing(NamedTuple):
    """The arrays from `open` on have a line for each depth."""

    covers: TwoD[Words]
    weights: Ints
    counts: TwoD[Words]
    """For each row, the binary digits of its number of open terms; the last digit sticks."""
    scratch: Words
    work: Ints
    open: TwoD[Ints]
    waste: TwoD[Ints]
    length: Ints
    slack: Ints
    uncovered: TwoD[Words]
    row: Ints
    chosen: Ints


def packing_for(terms: int, rows: int, weights: Ints, target: int) -> Packing:
    """Room for a search in which the first rows have these weights."""
    depths, words = target + 1, (rows + 63) // 64
    return Packing(
        np.zeros((terms, words), np.uint64),
        np.concatenate([weights, np.zeros(-len(weights) % 64, np.int64)]),
        np.zeros((_DIGITS, words), np.uint64),
        np.zeros(words, np.uint64),
        np.zeros(1, np.int64),
        np.empty((depths, terms), np.int64),
        np.empty((depths, terms), np.int64),
        np.zeros(depths, np.int64),
        np.zeros(depths, np.int64),
        np.zeros((depths, words), np.uint64),
        np.zeros(depths, np.int64),
        np.zeros(depths, np.int64),
    )


@inlined
def _weight_of(p: Packing, term: int, rows: Words) -> int:
    weight = 0
    for w in range(len(p.weights) // 64):
        word = p.covers[term, w] & rows[w]
        while word:
            weight += p.weights[64 * w + first(word)]
            word &= word - ONE
    return weight


@inlined
def _scarcest_row(p: Packing, depth: int) -> int:
    """The uncovered row that the fewest open terms cover, or -1 if all are covered."""
    counts, words = p.counts, p.counts.shape[1]
    for digit in range(_DIGITS):
        for w in range(words):
            counts[digit, w] = NOTHING
    for i in range(p.length[depth]):
        cover = p.covers[p.open[depth, i]]
        for w in range(words):
            carry = cover[w]
            for digit in range(_DIGITS - 1):
                counts[digit, w], carry = counts[digit, w] ^ carry, counts[digit, w] & carry
            counts[_DIGITS - 1, w] |= carry
    p.work[0] += 30 + (8 + p.length[depth]) * (4 + 2 * words)
    fewest = p.scratch
    for w in range(words):
        fewest[w] = p.uncovered[depth, w]
    for digit in range(_DIGITS - 1, -1, -1):
        without = NOTHING
        for w in range(words):
            without |= fewest[w] & ~counts[digit, w]
        for w in range(words if without else 0):
            fewest[w] &= ~counts[digit, w]
    for w in range(words):
        if fewest[w]:
            return 64 * w + first(fewest[w])
    return -1


@inlined
def _descend(p: Packing, depth: int) -> bool:
    """Choose a term for the node's row, if one is left. It is no longer open, here or below."""
    row, terms, waste, at = p.row[depth], p.open[depth], p.waste[depth], -1
    for i in range(p.length[depth]):
        if p.covers[terms[i], row >> 6] & bit(row) and (at < 0 or waste[i] < waste[at]):
            at = i
    p.work[0] += 10 + 2 * p.length[depth]
    if at < 0:
        return False
    child, last, term, newly = depth + 1, p.length[depth] - 1, terms[at], p.scratch
    p.chosen[depth], p.slack[child] = term, p.slack[depth] - waste[at]
    terms[at], waste[at], p.length[depth] = terms[last], waste[last], last
    for w in range(len(newly)):
        newly[w] = p.uncovered[depth, w] & p.covers[term, w]
        p.uncovered[child, w] = p.uncovered[depth, w] ^ newly[w]
    kept = 0
    for i in range(last):
        if waste[i] <= p.slack[child]:
            p.open[child, kept], p.waste[child, kept] = terms[i], waste[i] + _weight_of(p, terms[i], newly)
            kept += p.waste[child, kept] <= p.slack[child]
    p.length[child] = kept
    p.work[0] += 8 * last
    return True


@kernel
def pack(p: Packing, holders: TwoD[Words], terms: Ints, rows: Ints, patience: int) -> int:
    """Cover these rows of `holders` by some of these terms: their number, with their places in `chosen`."""
    most, target = 1, len(p.length) - 1
    for i in range(len(rows)):
        p.uncovered[0, i >> 6] |= bit(i)
        for j in range(len(terms)):
            held = holders[rows[i], terms[j] >> 6] >> np.uint64(terms[j] & 63) & ONE
            p.covers[j, i >> 6] |= held << np.uint64(i & 63)
    for j in range(len(terms)):
        p.waste[0, j] = _weight_of(p, j, p.uncovered[0])
        most = max(most, p.waste[0, j])
    p.slack[0], p.work[0] = target * most, 2 * len(rows) * len(terms)
    for weight in p.weights:
        p.slack[0] -= weight
    for j in range(len(terms)):
        p.open[0, p.length[0]], p.waste[0, p.length[0]] = j, most - p.waste[0, j]
        p.length[0] += p.waste[0, p.length[0]] <= p.slack[0]
    depth, fresh = 0, True
    while depth >= 0 and p.work[0] < patience:
        if fresh:
            p.row[depth] = _scarcest_row(p, depth)
            if p.row[depth] < 0:
                return depth
        fresh = depth < target and _descend(p, depth)
        depth += 1 if fresh else -1
    return NO_COVER if depth < 0 else GAVE_UP


_MOST_BYTES = 150_000_000
_BATCH = 16


class PoolFull(Exception):
    pass


class Pool:
    def __init__(self, instance: Instance, seed: int) -> None:
        self.instance = instance
        self.size = 0
        self._grower = grower_for(instance, seed)
        self.words = np.zeros((0, instance.positives.row_words.shape[1]), np.uint64)
        self.covers = np.zeros((0, len(instance.positives.everything_words)), np.uint64)
        self._holders = np.zeros((len(instance.positives.rows), 0), np.uint64)

    @property
    def holders(self) -> Words:
        """For each positive, the terms that cover it."""
        return self._holders[:, : (self.size + 63) // 64]

    def holders_of(self, groups: Sequence[Sequence[int]]) -> Words:
        """For each group of positives, the terms that cover it all."""
        holders = self.holders[[group[0] for group in groups]]
        for line, group in enumerate(groups):
            if len(group) > 1:
                holders[line] = np.bitwise_and.reduce(self.holders[list(group)], axis=0)
        return holders

    def avoiding(self, groups: Sequence[Sequence[int]]) -> Ints:
        """The terms that cover none of the groups whole."""
        return np.flatnonzero(~bits.words_to_flags(np.bitwise_or.reduce(self.holders_of(groups), axis=0), self.size))

    def terms(self, indices: Sequence[int]) -> list[Cube]:
        return bits.from_words(self.words[list(indices)])

    def add(self, terms: Words) -> Slices:
        for start in range(0, len(terms), 256):
            batch, work = terms[start : start + 256], self._grower.work[0]
            self._make_room(self.size + len(batch) + 1)
            self.size = enrol(self._grower, batch, self.words, self.covers, self._holders, self.size)
            yield 2e-5 + (self._grower.work[0] - work) * SECONDS_PER_STEP

    def complete_above(self, weighted: Sequence[tuple[Bits, int]], allowance: int) -> Slices:
        """Add every maximal term that covers more than `allowance` of these weighted rows."""
        search = pricing.pricing_for(self.instance, weighted, allowance, 0, pricing.UNHELD, _BATCH)
        finished = False
        while not finished:
            work, search.state[pricing.HELD] = search.state[pricing.WORK], self.size
            finished = pricing.price(search, self._holders, SLICE)
            yield 2e-5 + (search.state[pricing.WORK] - work) * SECONDS_PER_STEP
            yield from self.add(search.found[: search.state[pricing.FOUND]])
            search.state[pricing.FOUND] = 0

    def hardest_rows(self) -> list[int]:
        """Positives such that terms of the pool which cover them cover all: those with a minimal set of terms."""
        holders = bits.from_words(self.holders)
        kept: list[int] = []
        implied = 0
        for row in sorted(range(len(holders)), key=lambda row: holders[row].bit_count()):
            if not implied >> row & 1:
                kept.append(row)
                shared = np.bitwise_and.reduce(self.covers[bits.members(holders[row])], axis=0)
                implied |= bits.from_words(shared[None])[0]
        return kept

    def _make_room(self, size: int) -> None:
        if size <= len(self.words):
            return
        more = -(-(2 * size - len(self.words)) // 256) * 256
        if 16 * size * (self.words.shape[1] + 2 * self.covers.shape[1]) > _MOST_BYTES:
            raise PoolFull
        self.words, self.covers = (np.pad(words, ((0, more), (0, 0))) for words in (self.words, self.covers))
        self._holders = np.pad(self._holders, ((0, 0), (0, more // 64)))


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


_GAP_STEP = 0.12
_CHEAP_LISTING = 0.15


def search_by_lp(state: SearchState) -> Slices:
    covering = state.shared(Covering)
    if not fits_in_memory(covering):
        return
    instance, seed = covering.instance, state.context.seed
    columns, pool = ColumnGeneration(covering), Pool(instance, seed)
    with suppress(PoolFull, Stuck, RecursionError):
        patience = 0.5
        while True:
            solved = yield from bound_by_lp(columns, patience)
            while columns.generated[1:]:
                yield from pool.add(columns.generated.pop())
            yield from pool.add(bits.to_words(covering.terms, instance.literals))
            if solved:
                break
            yield from _swap(pool, covering, seed, patience)
            yield from _slowed(for_effort(prove_weaker_bounds(columns, covering), 2 * patience), 2)
            patience *= 3
        pool.instance = instance.facing(columns.duals.weights)
        narrow = yield from _fill(pool, columns.duals, covering, seed)
        while not state.closed:
            target = state.lower if state.cost else state.constraints.size or 0
            hopeless = (target - columns.value > 1.5) + (covering.upper - 1 - columns.value > 1.5)
            yield from _slowed(_decide(pool, columns.duals, covering, target, narrow), 1 + 2 * hopeless)


def _fill(pool: Pool, duals: DualSolution, covering: Covering, seed: int) -> Sliced[float]:
    """List the terms of ever larger reduced cost while that is cheap, and look for covers among them.

    Returns the largest reduced cost at which listing was cheap.
    """
    gap, effort, narrow = 0.0, 0.0, _GAP_STEP
    while effort < _CHEAP_LISTING and gap < min(1, covering.upper - 1 - duals.total / duals.per_term):
        gap += _GAP_STEP
        effort = 0.0
        for step in for_effort(pool.complete_above(duals.rows(pool.instance), int(duals.per_term * (1 - gap))), 1):
            effort += step
            yield step
        narrow = gap if effort < _CHEAP_LISTING else narrow
        if gap == _GAP_STEP and BRANCHING not in covering.state.notes:
            yield from _swap(pool, covering, seed, 0.03)
    if BRANCHING not in covering.state.notes:
        yield from _swap(pool, covering, seed, 0.004 * covering.upper)
    return narrow


def _swap(pool: Pool, covering: Covering, seed: int, patience: float) -> Slices:
    """Local search within the pool, until it has gone on for so long without a better cover."""
    covers = bits.words_to_flags(pool.holders[pool.hardest_rows()], pool.size)
    swaps = swapping.swaps_for(np.ascontiguousarray(covers.T), seed)
    yield 1e-8 * covers.size + 1e-5 * len(covers)
    yield from swap_terms(covering, pool.words, swaps, patience)


def _decide(pool: Pool, duals: DualSolution, covering: Covering, target: int, narrow: float) -> Slices:
    """Find a cover by `target` terms, or raise the bound past it."""
    instance = pool.instance
    rows, everyone = sorted({*pool.hardest_rows(), *duals.weights}), range(len(instance.positives.rows))
    while True:
        tree = BranchAndPrice(pool, covering.state, rows, target, narrow)
        search = tree.search()
        try:
            while covering.state.lower <= target < covering.upper:
                yield next(search)
            return
        except StopIteration as end:
            terms = end.value
        if isinstance(terms, ClosedTree):
            hardest_first = sorted(everyone, key=lambda row: -duals.weights.get(row, 0))
            covering.prove_by_tree(target + 1, terms.evidence, hardest_first)
            return
        missed = instance.positives.everything
        for term in terms:
            missed &= ~instance.positives.covered(term)
        if len(terms) > target or missed & bits.of(rows):
            raise Stuck
        if not missed:
            covering.offer(terms)
            return
        rows = sorted({*pool.hardest_rows(), *rows, *bits.members(missed)})


def _slowed(slices: Slices, factor: float) -> Slices:
    """A phase with little hope counts its effort so many times, and leaves more turns to the other searches."""
    return (effort * factor for effort in slices)
