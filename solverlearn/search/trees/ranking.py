"""Further splits that let a tree's scores rank the rows.

Where a label is rare, the tree with the fewest errors has one large leaf for the other label, and so one score for
most rows. A leaf is split again if the rates of its sides differ by more than chance, and by enough to matter.
"""

import math

from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Cases, Expression, constant
from solverlearn.core.problem import Context, Problem
from solverlearn.core.sample import Sample
from solverlearn.core.tables import Table, branching, first_split
from solverlearn.search.examples import Examples
from solverlearn.search.state import NO_TABLE, SearchState
from solverlearn.search.trees.sorted_columns import SortedColumns, TreeNode

_LEAST_AREA = 0.002
"""What a split must add to the area under the ROC curve."""


def with_ranking_splits(tree: Expression, problem: Problem, sample: Sample) -> Expression:
    """For two labels. The rates are those of `sample`, which is the problem's without its class weights."""
    state = SearchState(problem, NO_TABLE, Context(Deadline()))
    examples = Examples(state, Table(sample, sample.positives), merging=False)
    columns, deepest = SortedColumns(examples, sample, state.deadline), problem.concept_class.parameter
    pairs = math.prod(map(examples.weight, examples.by_label))

    def split_of(node: TreeNode) -> int | None:
        negative, positive = (examples.weight(node.rows & own) for own in examples.by_label)
        if not (negative and positive and node.gains.max(initial=0) > 0):
            return None
        test, total = int(node.gains.argmax()), negative + positive
        below = [examples.weight(node.below(test) & own) for own in examples.by_label]
        area = abs(below[0] * positive - below[1] * negative) / (2 * pairs)
        chi_squared = node.gains[test] * node.count * total / (2 * negative * positive)
        return test if area >= _LEAST_AREA and chi_squared > 2 * math.log(2 * len(node.gains)) else None

    def leaf(rows: Bits) -> Expression:
        negative, positive = (problem.sample.weights.total(rows & own) for own in examples.by_label)
        return constant(positive > negative)

    def grown(part: Expression, node: TreeNode, depth: int) -> Expression:
        if isinstance(part, Cases):
            literal, yes, no = first_split(part)
            passing = evaluate(literal, sample.frame)
            sides = (yes, node.part(node.rows & passing)), (no, node.part(node.rows & ~passing))
            return branching(literal, *(grown(*side, depth + 1) for side in sides))
        if depth == deepest or (test := split_of(node)) is None:
            return part
        low, high = (grown(leaf(x), node.part(x), depth + 1) for x in (node.below(test), node.rows ^ node.below(test)))
        return columns.split(node.name(test), node.rows, low, high)

    return grown(tree, columns.root, 0)
