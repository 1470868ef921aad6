"""A first tree, grown best first: the leaf whose split lowers the Gini impurity most is split next.

The criterion is that of Breiman, Friedman, Olshen and Stone, "Classification and Regression Trees", 1984.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from solverlearn.core.bits import Bits
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import SIZE
from solverlearn.core.tables import Split, Tree, require_depth
from solverlearn.search.examples import Examples
from solverlearn.search.state import SearchState
from solverlearn.search.trees.goal import TreeGoal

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
        for tree in _growing_trees(goal.examples, goal.depth, goal.splits, goal.enough):
            goal.offer(tree)
            if state.closed:
                return


def _growing_trees(examples: Examples, depth: int, splits: int, enough: int) -> Iterator[Tree]:
    """Ever larger trees, up to the caps or until at most `enough` errors are left."""
    tests: dict[Bits, int] = {}
    waiting: list[tuple[float, int, int, Bits]] = []

    def consider(rows: Bits, level: int) -> int:
        errors, _ = examples.leaf(rows)
        if errors and level < depth and len(tests) < splits:
            require_depth(level + 1)
            gains = examples.gains(rows)
            merits = gains if level < _DEEP else np.minimum(*(side.sum(axis=0) for side in examples.tallies(rows)))
            if gains.max(initial=-1) >= 0:  # Or no split leaves both sides their support.
                test = int(np.where(gains < 0, -1, merits).argmax())
                heapq.heappush(waiting, (-gains[test], level, test, rows))
        return errors

    def tree(rows: Bits) -> Tree:
        if rows not in tests:
            return examples.leaf(rows)[1]
        passing = rows & examples.columns[tests[rows]]
        return Split(tests[rows], tree(passing), tree(rows ^ passing))

    yield tree(examples.everything)
    errors = consider(examples.everything, 0)
    while waiting and errors > enough and len(tests) < splits:
        _, level, test, rows = heapq.heappop(waiting)
        tests[rows] = test
        if len(tests).bit_count() == 1:
            yield tree(examples.everything)
        passing = rows & examples.columns[test]
        errors += consider(passing, level + 1) + consider(rows ^ passing, level + 1) - examples.leaf(rows)[0]
    yield tree(examples.everything)
