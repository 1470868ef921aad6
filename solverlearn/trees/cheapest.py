"""The cheapest tree within a depth and a number of splits: branch and bound over sets of rows, with memory.

It follows MurTree (Demirović et al., JMLR 2022), but is an anytime search: at `breadth` b a node tries only its b most
promising tests, and the r-th of them leaves breadth b / r to its children. An answer for which nothing was passed over
is exact.
"""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from solverlearn.core.bits import Bits
from solverlearn.trees.effort import MEMORY_BYTES, Effort
from solverlearn.trees.examples import Examples
from solverlearn.trees.shallow import best_shallow, best_stump, shallow_roots, shallow_tree
from solverlearn.trees.shape import Split, Tree, most_splits, require_depth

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


class Answer(NamedTuple):
    """Among the trees within `breadth`: the cheapest; or, without a plan, that none is cheaper than `cost`."""

    cost: int
    plan: Plan | None
    breadth: int = EXACT


class CheapestTree:
    """A tree costs its errors; or if it must be `perfect`, its splits, and an error more than any number of those."""

    def __init__(self, examples: Examples, effort: Effort, perfect: bool) -> None:
        self._examples, self._effort = examples, effort
        self._error_price, self._split_price = (examples.count, 1) if perfect else (1, 0)
        self._answers: dict[tuple[Bits, int, int], Answer] = {}
        self._rankings: dict[Bits, list[int]] = {}
        self._roots: dict[Bits, list[tuple[int, int]]] = {}
        self._bytes = 0
        self._level = 0

    def solve(self, depth: int, splits: int, limit: int, breadth: int, offer: Callable[[Tree], None]) -> Answer:
        """Look for a tree that costs less than `limit`, and offer each improvement on the way."""
        self._level = 0
        answer = self._best(self._examples.everything, depth, splits, limit, breadth, offer)
        if answer.plan is not None:
            offer(answer.plan())
        return answer

    def _best(
        self, rows: Bits, depth: int, splits: int, limit: int, breadth: int, offer: Callable[[Tree], None] | None = None
    ) -> Answer:
        """An answer without a plan costs `limit` at least."""
        splits = min(splits, most_splits(rows.bit_count(), depth))
        depth = min(depth, splits)
        known = self._answers.get((rows, depth, splits))
        if known and known.breadth >= breadth and (known.plan or known.cost >= limit):
            return known
        self._effort.spend(5)
        errors, label = self._examples.leaf(rows)
        leaf = Answer(errors * self._error_price, lambda: label)
        if not errors or depth <= 0:
            return leaf
        if limit <= self._split_price:
            return Answer(self._split_price, None)
        if self._split_price and limit <= min(3, splits):
            few = self._best(rows, depth, limit - 1, limit, breadth)
            return few if few.cost < limit else Answer(limit, None, few.breadth)
        if depth == 1:
            self._effort.spend(self._examples.tallying(2))
            errors, stump = best_stump(self._examples, rows)
            answer = min(leaf, Answer(errors * self._error_price + self._split_price, lambda: stump), key=_cost)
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
        best: Answer,
        offer: Callable[[Tree], None] | None,
    ) -> Answer:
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
                self._effort.spend(10)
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
                    best = Answer(limit, partial(_joined, test, plans[0], plans[1]))
                    if offer:
                        offer(_joined(test, plans[0], plans[1]))
            if limit <= self._split_price:
                exact = True
                break
        self._level -= 1
        return Answer(limit, best.plan if best.cost == limit else None, EXACT if exact else breadth)

    def _bound(self, rows: Bits, solved: list[tuple[Bits, int]]) -> int:
        """Taking rows away from a solved set saves at most their price, and adding rows saves nothing."""
        bound, absent = 0, ~rows
        for other, cost in solved[-_SIBLINGS:]:
            if cost - (other & absent).bit_count() * self._error_price > bound:
                bound = max(bound, cost - self._examples.weight(other & absent) * self._error_price)
        return bound

    def _ranked(self, rows: Bits) -> list[int]:
        """One test for each way to split the rows, the most promising first."""
        if rows not in self._rankings:
            columns, gains = self._examples.columns, self._examples.gains(rows)
            self._effort.spend(self._examples.tallying(2) + len(columns) // 3)
            distinct: dict[Bits, int] = {}
            for test in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains >= 0)].tolist():
                passing = rows & columns[test]
                distinct.setdefault(min(passing, rows ^ passing), test)
            self._make_room(200 + 24 * len(distinct))
            self._rankings[rows] = list(distinct.values())
        return self._rankings[rows]

    def _shallow(self, rows: Bits, most: int) -> Iterator[Answer]:
        if rows not in self._roots:
            self._effort.spend(self._matrix_work(rows))
            self._make_room(500)
            self._roots[rows] = shallow_roots(self._examples, rows)
        for splits, (errors, root) in enumerate(self._roots[rows][:most], 1):
            cost = errors * self._error_price + splits * self._split_price
            yield Answer(cost, partial(shallow_tree, self._examples, rows, root, splits))

    def _depth_three(self, rows: Bits, splits: int, limit: int, leaf: Answer) -> Answer:
        from solverlearn.trees.depth_three import best_root

        examples, limit = self._examples, min(limit, leaf.cost)
        self._effort.spend(self._kernel_work(rows))
        found = best_root(examples, rows, limit, splits, self._error_price, self._split_price)
        if found is None:
            return leaf if leaf.cost == limit else Answer(limit, None)
        cost, test, yes, no = found
        passing = rows & examples.columns[test]
        sides = partial(best_shallow, examples, passing, yes), partial(best_shallow, examples, rows ^ passing, no)
        return Answer(cost, partial(_joined, test, *sides))

    def _suits_kernels(self, rows: Bits, breadth: int) -> bool:
        """They try every root. That pays once the instance has proved hard, unless the search is much narrower."""
        worthwhile = self._effort.spent >= _HARD and self._kernel_work(rows) <= breadth * self._matrix_work(rows)
        exact = self._examples.total < _KERNEL_WEIGHT
        return (
            worthwhile
            and exact
            and len(self._examples.columns) <= _KERNEL_TESTS
            and self._suits_matrices(rows, breadth)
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


def _shares(sides: tuple[Bits, Bits], depth: int, splits: int) -> list[tuple[int, int]]:
    """The ways to divide the splits between two sides."""
    first, second = most_splits(sides[0].bit_count(), depth), most_splits(sides[1].bit_count(), depth)
    if first + second <= splits:
        return [(first, second)]
    return [(share, splits - share) for share in range(max(0, splits - second), min(first, splits) + 1)]


def _joined(test: int, yes: Plan, no: Plan) -> Tree:
    return Split(test, yes(), no())


def _cost(answer: Answer) -> int:
    return answer.cost
