"""The tree of the least cost, by dynamic programming over the sets of rows that reach a node.

It follows Demirović et al., "MurTree: optimal decision trees via dynamic programming and search", JMLR 23, 2022, but
is an anytime search: at `breadth` b a node tries only its b most promising tests, and the r-th of them leaves breadth
b / r to its children. An answer for which nothing was passed over is exact.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from solverlearn.core.bits import Bits
from solverlearn.core.problem import ERRORS, LITERALS, SIZE, Constraints
from solverlearn.core.tables import Split, Tree, expression_of, most_splits, require_depth, splits_within
from solverlearn.search.base import Slices, exhausted
from solverlearn.search.deepening import MEMORY_BYTES, Budget
from solverlearn.search.examples import Examples
from solverlearn.search.state import LazyCertificate, SearchState
from solverlearn.search.trees.shallow import (
    add_pairs,
    best_shallow,
    best_stump,
    distinct_tests,
    shallow_roots,
    shallow_tree,
    try_roots,
)
from solverlearn.solvers.kernels import INTERPRETED


class TreeGoal:
    """Ask for it with `state.shared(TreeGoal)`. The class's parameter, if it has one, is the greatest depth."""

    def __init__(self, state: SearchState) -> None:
        self.state = state
        self.examples = examples = Examples(state, two_sided=True)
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
        self.state.offer(expression_of(self.examples.on_table(tree), self.state.table))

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
_DENSE_CELLS = 30_000_000
_PRODUCTS_A_STEP = 30_000
_QUICK_PRODUCTS = 10**9
_SIBLINGS = 12
_HARD = 250_000
"""After so much work, loading the kernels is no longer the greater part."""
_KERNEL_TESTS = 2000
_KERNEL_WEIGHT = 2**29
_SLICE_PRODUCTS = 5 * 10**9
_WIDENING = 4


def widen(state: SearchState) -> Slices:
    """Try to beat the incumbent with ever broader searches, of which the last is exact."""
    goal, cheapest, breadth = state.shared(TreeGoal), state.shared(CheapestTree), 1
    examples, everything = goal.examples, exhausted(range(state.table.count))
    state.context.explain(lambda: "Search all trees, solving each set of rows that reaches a node only once.")

    def attempt() -> bool:
        nonlocal breadth
        best = state.incumbent
        most = min(goal.splits, best.literals - 1) if best and goal.shrinking else goal.splits
        splits, limit = (examples.count, most + 1) if goal.perfect else (most, examples.limit)
        answer = cheapest.solve(goal.depth, splits, limit, breadth, goal.offer)
        if state.closed or (goal.shrinking and state.incumbent is not best):
            return True
        if answer.breadth < EXACT:
            breadth *= _WIDENING
        elif goal.pricing:
            state.prove(examples.cost, examples.floor + min(answer.cost, limit), everything)
            return False  # If the cheapest tree makes more errors than are allowed, the SAT solver takes over.
        else:
            goal.prove_splits(most + 1, everything)
        return True

    return state.shared(Budget).slices(attempt)


def bound_noisy_trees(state: SearchState) -> Slices | None:
    """Where a small tree may make some errors, rule out one number of splits after another."""
    goal, cheapest = state.shared(TreeGoal), state.shared(CheapestTree)

    def attempt() -> bool:
        cheapest.solve(goal.depth, goal.needed, goal.examples.limit, EXACT, goal.offer)
        if not state.closed:
            goal.prove_splits(goal.needed + 1, exhausted(range(state.table.count)))
        return True

    return state.shared(Budget).slices(attempt) if goal.enough else None


class Subtree(NamedTuple):
    """Among the trees within `breadth`: the cheapest; or, without a plan, that none is cheaper than `cost`."""

    cost: int
    plan: Plan | None
    breadth: int = EXACT


class CheapestTree:
    """A tree costs its errors and any penalty. If it must be `perfect`, an error costs more than all its splits."""

    def __init__(self, state: SearchState) -> None:
        goal = state.shared(TreeGoal)
        self._examples, self._budget = goal.examples, state.shared(Budget)
        prices = goal.examples.cost.errors, goal.examples.cost.literals
        self._error_price, self._split_price = (goal.examples.count, 1) if goal.perfect else prices
        self._answers: dict[tuple[Bits, int, int], Subtree] = {}
        self._rankings: dict[Bits, list[int]] = {}
        self._roots: dict[Bits, list[tuple[int, int]]] = {}
        self._bytes = 0
        self._level = 0

    def solve(self, depth: int, splits: int, limit: int, breadth: int, offer: Callable[[Tree], None]) -> Subtree:
        """Look for a tree that costs less than `limit`, and offer each improvement on the way."""
        self._level = 0
        answer = self._best(self._examples.everything, depth, splits, limit, breadth, offer)
        if answer.plan is not None:
            offer(answer.plan())
        return answer

    def _best(
        self, rows: Bits, depth: int, splits: int, limit: int, breadth: int, offer: Callable[[Tree], None] | None = None
    ) -> Subtree:
        """An answer without a plan costs `limit` at least."""
        splits = min(splits, most_splits(rows.bit_count(), depth))
        depth = min(depth, splits)
        known = self._answers.get((rows, depth, splits))
        if known and known.breadth >= breadth and (known.plan or known.cost >= limit):
            return known
        self._budget.spend(5)
        errors, label = self._examples.leaf(rows)
        leaf = Subtree(errors * self._error_price, lambda: label)
        if leaf.cost <= self._split_price or depth <= 0 or rows.bit_count() < 2 * self._examples.support:
            return leaf
        if limit <= self._split_price:
            return Subtree(self._split_price, None)
        if self._split_price and (affordable := (limit - 1) // self._split_price) < min(3, splits):
            few = self._best(rows, depth, affordable, limit, breadth)
            return few if few.cost < limit else Subtree(limit, None, few.breadth)
        if depth == 1:
            self._budget.spend(self._examples.tallying(2))
            errors, stump = best_stump(self._examples, rows)
            answer = min(leaf, Subtree(errors * self._error_price + self._split_price, lambda: stump), key=_cost)
        elif depth == 2 and self._suits_matrices(rows, breadth):
            answer = min(leaf, *self._shallow(rows, splits), key=_cost)
        elif depth == 3 and self._suits_kernels(rows, breadth):
            answer = self._depth_three(rows, splits, limit, leaf)
        else:
            answer = self._branch(rows, depth, splits, limit, breadth, known if known and known.plan else leaf, offer)
        self._make_room(400)
        self._answers[rows, depth, splits] = answer
        return answer

    def _branch(
        self,
        rows: Bits,
        depth: int,
        splits: int,
        limit: int,
        breadth: int,
        best: Subtree,
        offer: Callable[[Tree], None] | None,
    ) -> Subtree:
        self._level += 1
        require_depth(self._level)
        tests = self._ranked(rows)
        exact = len(tests) <= breadth
        limit = min(limit, best.cost)
        solved: dict[int, list[tuple[Bits, int]]] = {}
        for rank, test in enumerate(tests[:breadth], 1):
            passing = rows & self._examples.columns[test]
            sides = passing, rows ^ passing
            for shares in _shares(sides, depth - 1, splits - 1):
                self._budget.spend(10)
                costs = [self._bound(side, solved.get(share, [])) for side, share in zip(sides, shares, strict=True)]
                plans: dict[int, Plan] = {}
                for i in (0, 1) if (shares[0], -sides[0].bit_count()) < (shares[1], -sides[1].bit_count()) else (1, 0):
                    room = limit - self._split_price - costs[1 - i]
                    if costs[i] >= room:
                        break
                    child = self._best(sides[i], depth - 1, shares[i], room, max(1, breadth // rank))
                    exact &= child.breadth == EXACT
                    solved.setdefault(shares[i], []).append((sides[i], child.cost))
                    if child.plan is None or child.cost >= room:
                        break
                    costs[i], plans[i] = child.cost, child.plan
                else:
                    limit = sum(costs) + self._split_price
                    best = Subtree(limit, partial(_joined, test, plans[0], plans[1]))
                    if offer:
                        offer(_joined(test, plans[0], plans[1]))
            if limit <= self._split_price:
                exact = True
                break
        self._level -= 1
        return Subtree(limit, best.plan if best.cost == limit else None, EXACT if exact else breadth)

    def _bound(self, rows: Bits, solved: list[tuple[Bits, int]]) -> int:
        """Taking rows away from a solved set saves at most their price, and adding rows saves nothing."""
        if self._examples.support:  # Added rows may give a split the support that it lacked.
            return 0
        bound, absent = 0, ~rows
        for other, cost in solved[-_SIBLINGS:]:
            if cost - (other & absent).bit_count() * self._error_price > bound:
                bound = max(bound, cost - self._examples.weight(other & absent) * self._error_price)
        return bound

    def _ranked(self, rows: Bits) -> list[int]:
        """One test for each way to split the rows, the most promising first."""
        if rows not in self._rankings:
            columns, gains = self._examples.columns, self._examples.gains(rows)
            self._budget.spend(self._examples.tallying(2) + len(columns) // 3)
            distinct: dict[Bits, int] = {}
            for test in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains >= 0)].tolist():
                passing = rows & columns[test]
                distinct.setdefault(min(passing, rows ^ passing), test)
            self._make_room(200 + 24 * len(distinct))
            self._rankings[rows] = list(distinct.values())
        return self._rankings[rows]

    def _shallow(self, rows: Bits, most: int) -> Iterator[Subtree]:
        if rows not in self._roots:
            self._budget.spend(self._matrix_work(rows))
            self._make_room(500)
            self._roots[rows] = shallow_roots(self._examples, rows)
        for splits, (errors, root) in enumerate(self._roots[rows][:most], 1):
            cost = errors * self._error_price + splits * self._split_price
            yield Subtree(cost, partial(shallow_tree, self._examples, rows, root, splits))

    def _depth_three(self, rows: Bits, splits: int, limit: int, leaf: Subtree) -> Subtree:
        examples, limit = self._examples, min(limit, leaf.cost)
        self._budget.spend(self._kernel_work(rows))
        found = _best_root(examples, rows, limit, splits, self._error_price, self._split_price)
        if found is None:
            return leaf if leaf.cost == limit else Subtree(limit, None)
        cost, test, yes, no = found
        passing = rows & examples.columns[test]
        sides = partial(best_shallow, examples, passing, yes), partial(best_shallow, examples, rows ^ passing, no)
        return Subtree(cost, partial(_joined, test, *sides))

    def _suits_kernels(self, rows: Bits, breadth: int) -> bool:
        """They try every root. That pays once the instance has proved hard, unless the search is much narrower."""
        worthwhile = self._budget.spent >= _HARD and self._kernel_work(rows) <= breadth * self._matrix_work(rows)
        exact = max(self._examples.total, self._error_price) < _KERNEL_WEIGHT and not self._examples.support
        return (
            worthwhile
            and exact
            and len(self._examples.columns) <= _KERNEL_TESTS
            and self._suits_matrices(rows, breadth)
            and not INTERPRETED
        )

    def _kernel_work(self, rows: Bits) -> int:
        return 100 + len(self._examples.columns) * self._products(rows) // (40 * _PRODUCTS_A_STEP)

    def _matrix_work(self, rows: Bits) -> int:
        return 100 + self._products(rows) // _PRODUCTS_A_STEP

    def _suits_matrices(self, rows: Bits, breadth: int) -> bool:
        """On a large table all pairs of tests are too much for a narrow search, or for the memory."""
        fits = rows.bit_count() * len(self._examples.columns) <= _DENSE_CELLS
        return fits and self._products(rows) <= _QUICK_PRODUCTS * breadth

    def _products(self, rows: Bits) -> int:
        return (rows.bit_count() + 100) * len(self._examples.columns) ** 2

    def _make_room(self, size: int) -> None:
        self._bytes += size + self._examples.count // 7
        if self._bytes > MEMORY_BYTES:
            self._answers, self._rankings, self._roots, self._bytes = {}, {}, {}, 0


def _best_root(
    examples: Examples, rows: Bits, limit: int, splits: int, error_price: int, split_price: int
) -> tuple[int, int, int, int] | None:
    """If a tree with a split costs less than `limit`: the least cost, the root's test, and the splits of its sides."""
    indices = examples.indices(rows)
    matrix, signed = examples.matrix(indices), examples.signed[indices].astype(np.int32)
    overlaps = np.zeros((matrix.shape[1],) * 2, np.int32)
    words, tests = np.zeros(len(overlaps), np.uint64), np.zeros(len(overlaps), np.int64)
    add_pairs(matrix, np.abs(signed), overlaps, words)
    tests = tests[: distinct_tests(overlaps, examples.weight(rows), tests)]
    room = words[: len(tests)], np.zeros_like(signed), np.zeros((4, len(tests)), np.int32)
    matrix, overlaps = matrix.take(tests, axis=1), overlaps.take(tests, axis=0).take(tests, axis=1)
    leads = np.zeros((3, *overlaps.shape), np.int32)
    add_pairs(matrix, signed, leads[0], room[0])
    inside, bounds = np.zeros(len(signed), np.uint8), np.zeros((len(tests), 2, 4), np.int64)
    best, prices = np.array([limit, 0, 0, 0]), (splits, error_price, split_price)
    step = max(1, _SLICE_PRODUCTS // ((len(signed) + 200) * overlaps.size))
    for start in range(0, len(tests), step):
        examples.deadline.check()
        roots = start, min(start + step, len(tests))
        try_roots(matrix, signed, overlaps, leads, inside, bounds, best, roots, prices, room)
    cost, root, yes, no = best.tolist()
    return (cost, int(tests[root]), yes, no) if cost < limit else None


def _shares(sides: tuple[Bits, Bits], depth: int, splits: int) -> list[tuple[int, int]]:
    """The ways to divide the splits between two sides."""
    first, second = most_splits(sides[0].bit_count(), depth), most_splits(sides[1].bit_count(), depth)
    if first + second <= splits:
        return [(first, second)]
    return [(share, splits - share) for share in range(max(0, splits - second), min(first, splits) + 1)]


def _joined(test: int, yes: Plan, no: Plan) -> Tree:
    return Split(test, yes(), no())


def _cost(answer: Subtree) -> int:
    return answer.cost
