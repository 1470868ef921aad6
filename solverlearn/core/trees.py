"""Decision trees over the variables of a table, as searches and encodings hold them."""

from typing import NamedTuple, TypeAlias

from solverlearn.core import limits
from solverlearn.core.bits import Bits
from solverlearn.core.expression import Cases, Expression, constant
from solverlearn.core.problem import Constraints
from solverlearn.core.tables import BitTable


class Split(NamedTuple):
    test: int
    yes: "Tree"
    no: "Tree"


Tree: TypeAlias = bool | Split


def require_depth(levels: int) -> None:
    limits.require(levels, limits.FORMULA_NESTING, "levels in a tree", "bound the depth with -k")


def most_splits(rows: int, depth: int) -> int:
    """A tree of this depth on so many rows has no use for more."""
    return max(0, rows - 1) if depth >= rows.bit_length() else (1 << depth) - 1


def splits_within(constraints: Constraints, depth: int | None, rows: int) -> int:
    """The most splits that a tree on so many rows may have, and has use for; -1 if not even a leaf is allowed."""
    by_size = None if constraints.size is None else (constraints.size - 1) // 2
    useful = most_splits(rows, rows if depth is None else depth)
    return min(cap for cap in (useful, by_size, constraints.literals) if cap is not None)


def branching(test: Expression, yes: Expression, no: Expression) -> Cases:
    """A split under "no" joins its parent as an "else if", so that chains of tests stay flat."""
    if isinstance(no, Cases):
        return Cases(((test, yes), *no.branches), no.otherwise)
    return Cases(((test, yes),), no)


def expression_of(tree: Tree, table: BitTable) -> Expression:
    """The tree without the splits that decide nothing on this table."""

    def build(node: Tree, rows: Bits) -> Expression:
        if isinstance(node, bool):
            return constant(node)
        passing = rows & table.columns[node.test]
        if passing in (0, rows):
            return build(node.yes if passing else node.no, rows)
        yes, no = build(node.yes, passing), build(node.no, rows ^ passing)
        return yes if yes == no else branching(table.variables[node.test], yes, no)

    return build(tree, table.everything)
