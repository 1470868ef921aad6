"""The tree of the least cost, by dynamic programming over the sets of rows that reach a node.

A solved side bounds every side that is like it, so most tests at a node are never tried. It is an anytime search: at
`breadth` b a node tries only b tests, and the r-th of them leaves breadth b / r to its children. An answer for which
nothing was passed over is exact. Once an instance has proved hard, kernels solve the last two or three levels.
"""

import math
import random
import sys
from collections.abc import Callable
from functools import cache, partial
from itertools import count
from typing import Any, NamedTuple

from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import ERRORS, LITERALS, SIZE, Constraints
from solverlearn.core.tables import Split, Table, Tree, most_splits, require_depth, splits_within
from solverlearn.search.base import Sliced, Slices, exhausted, finished
from solverlearn.search.deepening import MEMORY_BYTES
from solverlearn.search.examples import Examples
from solverlearn.search.state import LazyCertificate, SearchState
from solverlearn.search.trees import pair_counts, sweeps
from solverlearn.search.trees.sides import SideBounds
from solverlearn.search.trees.sorted_columns import SortedColumns, TreeNode
from solverlearn.solvers.kernels import INTERPRETED, SLICE


class TreeGoal:
    """Ask for it with `state.shared(TreeGoal)`. The class's parameter, if it has one, is the greatest depth."""

    def __init__(self, state: SearchState) -> None:
        self.state, sample = state, state.problem.sample
        self.table = Table(sample, sample.positives)
        self.examples = examples = Examples(state, self.table)
        self.columns = SortedColumns(examples, sample, state.deadline)
        self.depth_cap = depth = state.problem.concept_class.parameter
        self.depth = examples.count if depth is None else depth
        self.splits = splits_within(state.constraints, depth, examples.count)
        self.shrinking = state.cost in (SIZE, LITERALS)
        splits_matter = self.shrinking or self.splits < splits_within(Constraints(), depth, examples.count)
        self.pricing = state.cost == examples.cost
        """Whether the goal is the errors, with or without a penalty."""
        self.perfect = splits_matter and not examples.allowed and not self.pricing
        """Whether the tree must have few splits and no avoidable error."""
        self.enough = 0 if self.pricing else examples.allowed
        """There is no point in making fewer errors than this."""
        self.needed = 0
        """With fewer splits than this, no tree makes few enough errors."""

    def offer(self, tree: Tree) -> None:
        expression = self.columns.expression(tree, self.examples.everything)
        self.state.offer_concept(self.state.problem.concept_class.form(expression), self.state.searching)

    def prove_cost(self, cost: int) -> None:
        if self.pricing:
            self.state.prove(self.examples.cost, self.examples.floor + cost, self.exhausted)

    @property
    def exhausted(self) -> LazyCertificate:
        return exhausted(range(self.table.count))

    def prove_splits(self, needed: int, certificate: LazyCertificate) -> None:
        state, self.needed = self.state, max(self.needed, needed)
        if state.cost != ERRORS:
            state.prove(state.measure, needed if state.cost == LITERALS else 2 * needed + 1, certificate)
            if needed > self.splits:
                state.refute(certificate)
        elif needed > self.splits:
            state.prove(ERRORS, self.examples.unavoidable + 1, certificate)


Plan = Callable[[], Tree]
"""Few of the trees that are priced are ever wanted, so they are built on demand."""

EXACT = sys.maxsize
_WIDENING = 4
_SEEDS = 8
_HARD = 0.25
"""With so much effort spent or in sight, loading the kernels is no longer the greater part."""
_TURN = 0.005
_SECONDS_A_NODE, _SECONDS_AN_ENTRY, _SECONDS_A_STEP = 2e-4, 2e-8, 1.3e-9
_QUICK_STEPS = 2e7
_MOST_PAIRS = 8_000_000
_MOST_COPIES = 10
"""A path that peels off a few rows at a time is given up once its nodes take so many times the room of the root."""


def widen(state: SearchState) -> Slices:
    """Try to beat the incumbent with ever broader searches, of which the last is exact."""
    goal, breadth = state.shared(TreeGoal), 1
    examples, cheapest = goal.examples, CheapestTree(goal)
    state.context.explain(lambda: "Search all trees, solving each set of rows that reaches a node only once.")
    while not state.closed:
        best = state.incumbent
        most = min(goal.splits, best.literals - 1) if best and goal.shrinking else goal.splits
        splits, limit = (examples.count, most + 1) if goal.perfect else (most, examples.limit)
        answer = yield from cheapest.solve(splits, limit, breadth)
        if state.closed or (goal.shrinking and state.incumbent is not best):
            continue
        if answer.breadth < EXACT:
            breadth *= _WIDENING
        elif goal.pricing:
            goal.prove_cost(min(answer.cost, limit))
            return  # If the cheapest tree makes more errors than are allowed, the SAT solver takes over.
        else:
            goal.prove_splits(most + 1, goal.exhausted)


def bound_noisy_trees(state: SearchState) -> Slices:
    """Where a small tree may make some errors, rule out one number of splits after another."""
    goal = state.shared(TreeGoal)
    cheapest = CheapestTree(goal)
    while goal.enough and not state.closed:
        yield from cheapest.solve(needed := goal.needed, goal.examples.limit, EXACT)
        if not state.closed:
            goal.prove_splits(needed + 1, goal.exhausted)


class Subtree(NamedTuple):
    """Among the trees within `breadth`: the cheapest; or, without a plan, that none is cheaper than `cost`."""

    cost: int
    plan: Plan | None
    breadth: int = EXACT


class CheapestTree:
    """A tree costs its errors and any penalty. If it must be `perfect`, an error costs more than all its splits."""

    def __init__(self, goal: TreeGoal) -> None:
        self._goal, self._examples, self._root = goal, goal.examples, goal.columns.root
        prices = goal.examples.cost.errors, goal.examples.cost.literals
        self._error_price, self._split_price = self._prices = (goal.examples.count, 1) if goal.perfect else prices
        self._fits_words = max(self._error_price, self._split_price) * (goal.examples.total + 8) < 2**58
        self._answers: dict[tuple[Bits, int, int], Subtree] = {}
        self._nodes: dict[Bits, TreeNode] = {}
        self._random = random.Random(goal.state.context.seed)
        self._bytes = self._held = self._level = self._lead = 0
        self._spent = self._reported = self._in_sight = 0.0
        if goal.pricing and goal.depth_cap:
            nodes = (2 * len(self._root.tests.ends)) ** min(goal.depth - 1, 3, max(0, goal.splits - 1))
            self._in_sight = nodes * self._effort(self._root) / math.factorial(min(goal.depth, 4))

    def solve(self, splits: int, limit: int, breadth: int) -> Sliced[Subtree]:
        """Look for a tree that costs less than `limit`, and offer each improvement on the way."""
        answer = yield from self._best(self._root, self._goal.depth, splits, limit, breadth)
        if answer.plan is not None:
            self._goal.offer(answer.plan())
        yield self._effort(self._root)
        return answer

    def _best(self, node: TreeNode, depth: int, splits: int, limit: int, breadth: int) -> Sliced[Subtree]:
        """An answer without a plan costs `limit` at least."""
        rows, splits = node.rows, min(splits, most_splits(node.count, depth))
        depth = min(depth, splits)
        known = self._answers.get((rows, depth, splits))
        if known and known.breadth >= breadth and (known.plan or known.cost >= limit):
            return known
        leaf, floor = self._leaf(node, splits)
        if leaf.cost <= floor or depth <= 0 or node.count < 2 * self._examples.support:
            return leaf
        if limit <= floor:
            return Subtree(floor, None)
        if self._split_price and (affordable := (limit - 1) // self._split_price) < min(3, splits):
            few = yield from self._best(node, depth, affordable, limit, breadth)
            return few if few.cost < limit else Subtree(limit, None, few.breadth)
        node = self._nodes.get(rows, node)
        yield from self._spend(self._effort(node))
        if not len(node.tests.ends):
            answer = leaf
        elif depth == 1:
            errors, stump = node.best_stump()
            answer = min(leaf, Subtree(errors * self._error_price + self._split_price, lambda: stump), key=_cost)
        elif (counting := self._suits_pairs(node, depth, breadth)) or self._suits_sweeps(node, depth, breadth):
            answer = yield from self._by_kernel(node, depth, splits, min(limit, leaf.cost), counting)
            answer = leaf if answer.cost == leaf.cost else answer
        elif self._held > max(MEMORY_BYTES, _MOST_COPIES * _size(self._root)):
            return leaf._replace(breadth=0)
        else:
            self._make_room(node)
            self._level, self._held = self._level + 1, self._held + _size(node)
            require_depth(self._level)
            best = known if known and known.plan else leaf
            answer = yield from self._branch(node, depth, splits, limit, breadth, best)
            self._level, self._held = self._level - 1, self._held - _size(node)
        self._bytes += 400 + self._examples.count // 7
        self._answers[rows, depth, splits] = answer
        return answer

    def _leaf(self, node: TreeNode, splits: int) -> tuple[Subtree, int]:
        """Also a bound on any tree with a split, which has at most one label for each of its leaves."""
        weights = [self._examples.weight(node.rows & own) for own in self._examples.by_label]
        label, lighter = weights.index(max(weights)), sorted(weights)[: -1 - splits]
        leaf = Subtree((sum(weights) - weights[label]) * self._error_price, lambda: label)
        return leaf, sum(lighter) * self._error_price + self._split_price

    def _branch(
        self, node: TreeNode, depth: int, splits: int, limit: int, breadth: int, best: Subtree
    ) -> Sliced[Subtree]:
        """At the root it goes past its breadth for as long as all is exact, and trades costs with other processes."""
        state, price, limit, exact = self._goal.state, self._split_price, min(limit, best.cost), True
        at_root, every_share = node is self._root, _shares(node, depth, splits, limit // price if price else math.inf)
        for shares in every_share:
            sides = SideBounds(node, depth, shares, self._error_price, self._fits_words)
            for rank in count(1):
                if at_root:
                    sides.hear(state)
                    limit = min(limit, self._examples.limit) if self._goal.pricing else limit
                if not sides.narrow(limit - price):
                    break
                if rank > breadth and not (at_root and exact):
                    exact = False
                    break
                if at_root and exact and shares == every_share[-1] and not rank % _SEEDS:
                    self._goal.prove_cost(sides.least + price)
                test, slack = sides.choice(self._random, seeded=rank <= max(_SEEDS, breadth // 2))
                own = breadth if breadth == EXACT else max(1, breadth // rank)
                yes, no = yield from self._both(sides, test, limit - price + slack, own)
                exact &= yes.breadth == no.breadth == EXACT
                if yes.plan and no.plan and yes.cost + no.cost + price < limit:
                    limit, plan = yes.cost + no.cost + price, partial(_joined, node.name(test), yes.plan, no.plan)
                    best = self._improved(node, limit, plan)
                sides.record(test, (yes.cost, no.cost), state if at_root and exact else None)
                yield from self._spend(self._effort(node))
        return Subtree(limit, best.plan if best.cost == limit else None, EXACT if exact else breadth)

    def _both(self, sides: SideBounds, test: int, limit: int, breadth: int) -> Sliced[list[Subtree]]:
        """The two sides of a test, solved only as far as it takes to show that together they cost `limit`."""
        node, below = sides.node, sides.node.below(test)
        parts, answers = (below, node.rows ^ below), [Subtree(cost, None) for cost in sides.at(test)]
        for i in sorted((0, 1), key=lambda i: (sides.shares[i], -parts[i].bit_count())):
            if answers[i].cost < (room := limit - answers[1 - i].cost):
                answers[i] = yield from self._best(node.part(parts[i]), sides.depth - 1, sides.shares[i], room, breadth)
        return answers

    def _improved(self, node: TreeNode, cost: int, plan: Plan) -> Subtree:
        if node is self._root:
            self._goal.offer(plan())
        return Subtree(cost, plan)

    def _by_kernel(self, node: TreeNode, depth: int, splits: int, limit: int, counting: bool) -> Sliced[Subtree]:
        best = Subtree(limit, None)
        for shares in [(0, 0)] if counting else _shares(node, depth, splits):
            search: Any = (
                pair_counts.pair_counts_of(node, best.cost, self._prices, depth, splits)
                if counting
                else sweeps.sweeps_of(node, best.cost, self._prices, shares, self._lead)
            )
            while not search.status[sweeps.DONE]:
                work = (pair_counts if counting else sweeps).advance(search, SLICE)
                if (cost := int(search.status[sweeps.LIMIT])) < best.cost:
                    self._lead = node.name(search.status[sweeps.ROOT])
                    plan = cache(partial(self._with_root, node.rows, self._lead, depth, splits))
                    best = self._improved(node, cost, plan)
                yield from self._spend(work * _SECONDS_A_STEP)
        return best

    def _with_root(self, rows: Bits, test: int, depth: int, splits: int) -> Tree:
        """A kernel names only the root of its tree."""
        below, dearest = rows & self._goal.columns.below(test), self._examples.total * self._error_price + 1
        sides = self._root.part(below), self._root.part(rows ^ below)

        def solved(side: TreeNode, share: int) -> Subtree:
            return finished(self._best(side, depth - 1, share, dearest, EXACT), Deadline())

        options = (list(map(solved, sides, shares)) for shares in _shares(self._root.part(rows), depth, splits))
        yes, no = min(options, key=lambda pair: sum(map(_cost, pair)))
        assert yes.plan and no.plan
        return _joined(test, yes.plan, no.plan)

    def _suits_pairs(self, node: TreeNode, depth: int, breadth: int) -> bool:
        tests, labels = len(node.tests.ends), len(self._examples.by_label)
        steps = tests**2 * (labels**2 + node.count // 64) // 8
        is_able = not self._examples.support and self._examples.total < pair_counts.MOST_WEIGHT
        is_small = (
            tests * max(tests * labels, node.count // 4) <= _MOST_PAIRS and steps <= _sweeping_steps(node) + 10**5
        )
        return depth <= 3 and is_able and is_small and self._affords(steps * tests ** (depth - 2), breadth, node)

    def _suits_sweeps(self, node: TreeNode, depth: int, breadth: int) -> bool:
        return depth == 2 and self._examples.total < 2**46 and self._affords(_sweeping_steps(node), breadth, node)

    def _affords(self, steps: int, breadth: int, node: TreeNode) -> bool:
        """A kernel passes nothing over, which is too much for a narrow search of a large node."""
        is_hard = self._spent + self._in_sight >= _HARD and self._fits_words and not INTERPRETED
        return is_hard and (steps <= _QUICK_STEPS * breadth or self._level < 2)

    def _effort(self, node: TreeNode) -> float:
        return _SECONDS_A_NODE + _SECONDS_AN_ENTRY * len(node.entries[0])

    def _spend(self, effort: float) -> Slices:
        self._spent += effort
        if (unreported := self._spent - self._reported) >= _TURN:
            self._reported = self._spent
            yield unreported

    def _make_room(self, node: TreeNode) -> None:
        self._bytes += _size(node) * (node.rows not in self._nodes)
        if self._bytes > MEMORY_BYTES:
            self._answers, self._nodes, self._bytes = {}, {}, 0
        self._nodes[node.rows] = node


def _shares(node: TreeNode, depth: int, splits: int, affordable: float = math.inf) -> list[tuple[int, int]]:
    """The ways to divide the splits below a root between its sides, the most even first.

    There is nothing to divide if no tree could have more, or afford more.
    """
    most = most_splits(node.count, depth - 1)
    if splits >= min(most_splits(node.count, depth), affordable) and splits > 2:
        return [(min(most, splits), min(most, splits))]
    shares = range(max(0, splits - 1 - most), min(most, splits - 1) + 1)
    return sorted(((share, splits - 1 - share) for share in shares), key=max)


def _sweeping_steps(node: TreeNode) -> int:
    return min(len(node.tests.ends), 10 * len(node.tests.firsts)) * len(node.entries[0])


def _size(node: TreeNode) -> int:
    """In bytes, while its tests are tried."""
    return 30 * (len(node.entries[0]) + len(node.tests.ends))


def _joined(test: int, yes: Plan, no: Plan) -> Tree:
    return Split(test, yes(), no())


def _cost(answer: Subtree) -> int:
    return answer.cost
