"""The greedy tree, the smallest tree without an error, and the list of all searches for trees.

The greedy criterion is that of Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees", 1984.

Two rows of one label conflict if a row of another label passes every test on which they agree: no leaf can hold both.
So a tree has at least as many leaves as a set of rows in pairwise conflict has members.

The bounds come from solving a core of the rows exactly, and adding rows that the core's smallest tree gets wrong. That
is the incremental scheme of Avellaneda, "Efficient inference of optimal decision trees", AAAI 2020, with a branch and
bound in place of SAT.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.problem import LITERALS, SIZE, Problem
from solverlearn.core.tables import Split, Tree, require_depth
from solverlearn.search.base import Search, Slices, allows_errors, exhausted
from solverlearn.search.contradictions import CONTRADICTIONS, by_majority
from solverlearn.search.deepening import MEMORY_BYTES, Budget
from solverlearn.search.examples import for_cases, has_no_cost_cap
from solverlearn.search.state import LazyCertificate, SearchState
from solverlearn.search.trees.dynamic_programming import TreeGoal, bound_noisy_trees, widen
from solverlearn.search.trees.sorted_columns import TreeNode

_DEEP = 32
"""Below this level splits are as even as can be: impurity alone may peel off one row at a time."""


def grow_tree(state: SearchState) -> None:
    goal, leafless = state.shared(TreeGoal), Certificate((), "A tree has at least one node.")
    if goal.splits < 0:
        state.refute(lambda: leafless)
    elif state.cost == SIZE:
        state.prove(SIZE, 1, lambda: leafless)
    if not state.closed:
        state.context.explain(lambda: "Grow a first tree, always splitting where impurity falls most.")
        for tree in _growing_trees(goal):
            goal.offer(tree)
            if state.closed:
                return


def _growing_trees(goal: TreeGoal) -> Iterator[Tree]:
    """Ever larger trees, up to the caps or until few enough errors are left."""
    examples, splits = goal.examples, dict[Bits, tuple[int, Bits]]()
    waiting: list[tuple[float, int, Bits, int, TreeNode]] = []

    def consider(node: TreeNode, level: int) -> int:
        goal.state.deadline.check()
        errors, _ = examples.leaf(node.rows)
        if errors * examples.cost.errors > examples.cost.literals and level < goal.depth and len(splits) < goal.splits:
            require_depth(level + 1)
            gains = node.gains
            merits = gains if level < _DEEP else np.minimum(node.masses, examples.weight(node.rows) - node.masses)
            if gains.max(initial=-1) >= 0:  # Or no split leaves both sides their support.
                test = int(np.where(gains < 0, -1, merits).argmax())
                heapq.heappush(waiting, (-gains[test], level, node.rows, test, node))
        return errors

    def tree(rows: Bits) -> Tree:
        if rows not in splits:
            return examples.leaf(rows)[1]
        name, below = splits[rows]
        return Split(name, tree(below), tree(rows ^ below))

    yield tree(examples.everything)
    errors = consider(goal.columns.root, 0)
    while waiting and errors > goal.enough and len(splits) < goal.splits:
        loss, level, rows, test, node = heapq.heappop(waiting)
        if -loss * examples.cost.errors < examples.cost.literals:  # The dynamic programme prunes a larger tree.
            break
        held = len(splits) * examples.count * 4
        limits.require(held, limits.TABLE_BITS, "bits for the rows of a tree's nodes", "use `solverlearn fit`, or -k")
        splits[rows] = node.name(test), (below := node.below(test))
        if len(splits).bit_count() == 1:
            yield tree(examples.everything)
        errors += sum(consider(node.part(side), level + 1) for side in (below, rows ^ below)) - examples.leaf(rows)[0]
    yield tree(examples.everything)


_MOST_WORKERS, _BEFORE_WORKERS = 7, 1.0
_ANY_DEPTH = -1
_SMALL_CORE = 100
_CLIQUE_ROWS, _FEW_TESTS = 400, 5000


def bound_perfect_trees(state: SearchState) -> Slices:
    """It has nothing to say if more errors are allowed than contradictions force."""
    goal, budget = state.shared(TreeGoal), Budget(state)
    if goal.enough:
        return
    examples, root = goal.examples, goal.columns.root
    first = _CLIQUE_ROWS if goal.perfect and len(root.tests.ends) <= _FEW_TESTS else _SMALL_CORE
    core = _Core(root.part(_spread(examples.everything, first)), budget)
    clique = core.clique()
    goal.prove_splits(len(clique) - 1, _certificate(goal, core.members, clique))
    if examples.count > _SMALL_CORE and not state.closed:
        core = _Core(root.part(bits.of(clique)), budget)

    def attempt() -> bool:
        nonlocal core
        if core.is_contradictory:
            goal.prove_splits(goal.splits + 1, _certificate(goal, core.members))
        if goal.needed > goal.splits:
            return False
        tree = core.smallest(goal.depth_cap, goal.needed)
        if tree is None:
            goal.prove_splits(goal.needed + 1, _certificate(goal, core.members))
        else:
            goal.offer(tree)
            added = _spread(goal.columns.mistakes(tree, examples.everything), 2 + len(core.members) // 10)
            core = core if state.closed else _Core(root.part(bits.of(core.members) | added), budget)
        return True

    yield from budget.slices(attempt, 2 if goal.perfect else 1 / 16)


def _certificate(goal: TreeGoal, chosen: Sequence[int], clique: Sequence[int] = ()) -> LazyCertificate:
    """For a bound that rests on some examples, and perhaps on a clique among them."""

    def certificate() -> Certificate:
        origins, ascending = goal.examples.origins, sorted(chosen, key=lambda each: goal.examples.origins[each])
        made = exhausted(range(len(chosen)))()
        if clique:
            reason = f"Among these are {counted(len(clique), 'row')} of which no two can share a leaf."
            made = Certificate(made.rows, reason, "leaves", {"members": sorted(map(ascending.index, clique))})
        rows = origins[ascending].tolist()
        if goal.examples.unavoidable:
            return by_majority(made, goal.table, rows)
        return replace(made, rows=tuple(rows))

    return certificate


def _spread(rows: Bits, most: int) -> Bits:
    """At most so many of the rows, evenly spaced."""
    members = bits.members(rows)
    return rows if len(members) <= most else bits.of(members[i * len(members) // most] for i in range(most))


class _Core:
    """Some of the examples, renumbered so that those with the most conflicts come last."""

    def __init__(self, node: TreeNode, budget: Budget) -> None:
        self._budget = budget
        indices, matrix = node.flags.nonzero()[0], node.matrix().astype(np.float32)
        labels = node.examples.labels[indices]
        conflicts = np.zeros((len(indices), len(indices)), np.bool_)
        for side in (labels == label for label in np.unique(labels)):
            alike, apart = matrix[side], np.zeros((side.sum(), side.sum()), np.bool_)
            for between in matrix[~side]:
                budget.deadline.check()
                differences = np.abs(alike - between)
                apart |= differences @ differences.T == 0
            conflicts[np.ix_(side, side)] = apart
        budget.left -= len(indices) * (20 + len(indices) ** 2 * (matrix.shape[1] + 50) // 200_000)
        order = conflicts.sum(axis=1).argsort(kind="stable")
        self.members: list[int] = indices[order].tolist()
        self.is_contradictory = bool(conflicts.diagonal().any())
        """Whether no test tells some two labels apart."""
        np.fill_diagonal(conflicts, False)
        self._conflicts = _sets(conflicts[np.ix_(order, order)])
        self._columns = _sets(matrix[order].T != 0)
        self._names = list(map(node.name, range(len(self._columns))))
        self._labels = labels[order].tolist()
        self._by_label = [bits.pack(labels[order] == label) for label in np.unique(labels)[::-1]]
        self._everything = bits.everything(len(indices))
        self._bounds: dict[Bits, int] = {}
        self._deeper: dict[tuple[Bits, int], int] = {}
        self._trees: dict[tuple[Bits, int], Tree] = {}
        self._level = 0

    def clique(self) -> list[int]:
        """Examples of which no two can share a leaf."""
        chosen = []
        for open_rows in self._by_label:
            while open_rows:
                links = {row: (self._conflicts[row] & open_rows).bit_count() for row in bits.members(open_rows)}
                chosen.append(max(links, key=links.__getitem__))
                open_rows &= self._conflicts[chosen[-1]]
        return [self.members[row] for row in chosen]

    def smallest(self, depth: int | None, cap: int) -> Tree | None:
        """A smallest tree without errors on the core, if one has at most `cap` splits."""
        self._level = 0
        tests = dict(zip(self._columns[::-1], self._names[::-1], strict=True))
        return self._solve(self._everything, _ANY_DEPTH if depth is None else depth, cap, tests)[1]

    def _solve(self, rows: Bits, depth: int, cap: int, tests: dict[Bits, int]) -> tuple[int, Tree | None]:
        """The fewest splits and their tree, if they are within the cap; or else a bound above the cap."""
        least = self._deeper.get((rows, depth)) or self._bound(rows)
        if least > cap:
            return least, None
        if not least:
            return 0, self._labels[rows.bit_length() - 1] if rows else 0
        if (rows, depth) in self._trees:
            return least, self._trees[rows, depth]
        if depth != _ANY_DEPTH and least >> depth:
            return cap + 1, None
        self._budget.spend(10 + 2 * len(tests))
        self._level += 1
        require_depth(self._level)
        splitting = {}
        for column, test in tests.items():
            passing = rows & column
            if 0 != passing != rows and passing not in splitting and rows ^ passing not in splitting:
                splitting[passing] = test
        bound, below = self._bound, depth if depth == _ANY_DEPTH else depth - 1
        best: Tree | None = None
        for promise, passing in sorted((bound(side) + bound(rows ^ side) + 1, side) for side in splitting):
            if max(promise, least) > cap:
                break
            small, large = sorted((passing, rows ^ passing), key=int.bit_count)
            first, small_tree = self._solve(small, below, cap - 1 - bound(large), splitting)
            if small_tree is None:
                continue
            second, large_tree = self._solve(large, below, cap - 1 - first, splitting)
            if large_tree is not None:
                yes, no = (small_tree, large_tree) if small == passing else (large_tree, small_tree)
                best, cap = Split(splitting[passing], yes, no), first + second
            if depth == _ANY_DEPTH:
                least = max(least, second)
        self._level -= 1
        if (len(self._bounds) + 3 * len(self._deeper)) * (100 + len(self.members) // 7) > MEMORY_BYTES:
            self._bounds, self._deeper, self._trees = {}, {}, {}
        least = self._deeper[rows, depth] = max(least, cap + 1)
        if best is not None:
            self._trees[rows, depth] = best
        return least, best

    def _bound(self, rows: Bits) -> int:
        """One less than the size of a clique, which is picked greedily."""
        splits = self._bounds.get(rows)
        if splits is None:
            splits, conflicts = -1, self._conflicts
            for open_rows in self._by_label:
                open_rows &= rows
                while open_rows:
                    open_rows &= conflicts[open_rows.bit_length() - 1]
                    splits += 1
            self._bounds[rows] = splits
        return splits


def _sets(flags: bits.Flags) -> list[Bits]:
    return bits.from_words(np.packbits(flags, axis=1, bitorder="little"))


def _shrinks_a_noisy_tree(problem: Problem) -> bool:
    return allows_errors(problem) and problem.cost in (SIZE, LITERALS) and has_no_cost_cap(problem)


_on_columns = partial(Search, honours=for_cases, on_columns=True)
TREE_SEARCHES = (
    _on_columns(CONTRADICTIONS.name, CONTRADICTIONS.run),
    _on_columns("greedy tree", grow_tree),
    Search("perfect trees", bound_perfect_trees, on_columns=True),
    _on_columns("dynamic programming", widen, has_no_cost_cap, workers=_MOST_WORKERS, alone=_BEFORE_WORKERS),
    _on_columns("rising sizes", bound_noisy_trees, _shrinks_a_noisy_tree),
)
TEXTBOOK_SEARCHES = (CONTRADICTIONS, Search("greedy tree", grow_tree, lambda p: p.cost is not None, for_cases))
"""For a plain SAT encoding, which should have something to return if time runs out."""
