"""Decision trees: each split tests one literal."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

from solverlearn.classes.base import Capacity, ConceptClass, Quantity, Route, Seedbed, all_functions, power_of_two
from solverlearn.classes.saved import leaf_from, leaf_json, literal_from, literal_json, typed
from solverlearn.core import limits
from solverlearn.core.concept import Concept, Layout, Rule
from solverlearn.core.expression import FALSE, TRUE, And, Cases, Expression, Literal, Not, constant, is_leaf, verdict_of
from solverlearn.core.problem import SIZE, Problem
from solverlearn.core.sample import Frame
from solverlearn.core.tables import branching, first_split
from solverlearn.encodings.cases import TreeEncoding
from solverlearn.formulas.rewriting import with_plain_leaves
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements
from solverlearn.search.sat import SatSolver
from solverlearn.search.trees import searches

_SMALL_TABLE, _SECONDS_A_BIT = 50_000, 3e-9
Conditions = tuple[Expression, ...]


class BranchingTree(Concept):
    """Nested `Cases` with constants or labels for leaves. Its size counts splits and leaves."""

    unit = "node"
    layout = Layout.STEPS

    @property
    def size(self) -> int:
        return 2 * self.literals + 1

    def leaves(self) -> Iterator[tuple[Conditions, Expression]]:
        """Each leaf, after the conditions that lead to it."""
        waiting: list[tuple[Conditions, Expression]] = [((), self.expression)]
        while waiting:
            path, node = waiting.pop()
            if isinstance(node, Cases):
                test, yes, no = first_split(node)
                waiting += [((*path, Not(test)), no), ((*path, test), yes)]
            else:
                yield path, node

    def rules(self) -> tuple[Rule, ...]:
        if not isinstance(self.expression, Cases):
            return (Rule(None, TRUE, verdict_of(self.expression), "always"),)
        lines: list[Rule] = []
        _add_lines(self.expression, (), lines)
        return tuple(lines)

    def flattened(self, frame: Frame) -> "BranchingTree":
        """The same function. A chain of "else if" is easier to read than blocks within blocks."""
        return BranchingTree(_flattened(self.expression, frame)[0])

    def identity(self) -> Hashable:
        """Trees that reach the same leaves by asking in another order are the same."""
        return frozenset((frozenset(path), leaf) for path, leaf in self.leaves())

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        return cls(expression) if _is_tree(expression, math.inf) else None

    def to_json(self) -> dict[str, Any]:
        return {"tree": _node_json(self.expression)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(_node_from(data["tree"], 0))


def _add_lines(node: Cases, passed: Conditions, lines: list[Rule]) -> None:
    """A line reaches the rows that pass the tests of the blocks around it, unless an earlier line takes them."""
    for position, (test, result) in enumerate(node.branches):
        verdict = None if isinstance(result, Cases) else verdict_of(result)
        lines.append(Rule(test, And((*passed, test)), verdict, "else if" if position else "if", len(passed)))
        if isinstance(result, Cases):
            _add_lines(result, (*passed, test), lines)
    lines.append(Rule(None, And(passed), verdict_of(node.otherwise), "else", len(passed)))


def _flattened(node: Expression, frame: Frame) -> tuple[Expression, int]:
    """With the smaller side of each split first, where its test has an opposite. Also the number of splits."""
    if not isinstance(node, Cases):
        return node, 0
    test, *sides = first_split(node)
    (yes, first), (no, second) = (_flattened(side, frame) for side in sides)
    if first > second and isinstance(test, Literal):
        opposite = with_plain_leaves(test, frame, negated=True)
        test, yes, no = (opposite, no, yes) if isinstance(opposite, Literal) else (test, yes, no)
    return branching(test, yes, no), first + second + 1


def _is_tree(node: Expression, depth: float) -> bool:
    if not isinstance(node, Cases):
        return depth >= 0 and is_leaf(node)
    for test, result in node.branches:
        depth -= 1
        if not (isinstance(test, Literal) and _is_tree(result, depth)):
            return False
    return _is_tree(node.otherwise, depth)


def _node_json(node: Expression) -> Any:
    if not isinstance(node, Cases):
        return leaf_json(node)
    test, yes, no = first_split(node)
    return {"if": literal_json(test), "then": _node_json(yes), "else": _node_json(no)}


def _node_from(data: Any, level: int) -> Expression:
    if isinstance(data, bool) or "label" in data:
        return leaf_from(data)
    limits.require(level + 1, limits.FORMULA_NESTING, "levels in a tree")
    yes, no = (_node_from(typed(data, dict)[side], level + 1) for side in ("then", "else"))
    return branching(literal_from(data["if"]), yes, no)


def _random_tree(bed: Seedbed, splits: int, depth: int, label: bool) -> Expression:
    """A balanced tree in which no path tests a column twice, and sibling leaves differ."""
    if not (splits and depth and bed.names):
        return constant(label)
    (test,) = bed.variables(1)
    rest, label = replace(bed, names=[name for name in bed.names if name != test.feature]), bed.rng.random() < 0.5
    yes = _random_tree(rest, splits // 2, depth - 1, label)
    return branching(test, yes, _random_tree(rest, (splits - 1) // 2, depth - 1, not label))


@dataclass(frozen=True)
class DecisionTree(ConceptClass):
    """A tree of depth at most k, or of any depth. Unless told otherwise, it is learned with the fewest nodes."""

    k: int | None = None

    name = "decision-tree"
    summary = "tree of single tests, of depth at most k if given"
    form = BranchingTree
    default_objective = (SIZE,)
    size_step = 2
    least_k = 0

    @property
    def title(self) -> str:
        return "decision tree" if self.k is None else f"depth-{self.k} decision tree"

    def contains(self, concept: Concept, frame: Frame) -> bool:
        depth = math.inf if self.k is None else self.k
        return isinstance(concept, BranchingTree) and _is_tree(concept.expression, depth)

    def with_longest_rule(self, conditions: int) -> "DecisionTree":
        return DecisionTree(conditions if self.k is None else min(self.k, conditions))

    def constants(self, frame: Frame) -> Iterable[Concept]:
        return BranchingTree(FALSE), BranchingTree(TRUE)

    def capacity(self, n: int) -> Capacity:
        """Padded to a full tree, each has a variable at every split and a label at every leaf."""
        if self.k is None or self.k >= n:
            return all_functions(n)
        leaves = power_of_two(self.k)
        return Capacity(Quantity(leaves * math.log(2 * n) - math.log(n), "2**k * log(2 * n) - log(n)"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        depth = len(bed.names) if self.k is None else self.k
        splits = (size - 1) // 2 if size else 5 if self.k is None else 2 ** min(self.k, 10) - 1
        return BranchingTree(_random_tree(bed, splits, depth, True))

    def routes(self) -> tuple[Route, ...]:
        tests = Binarise(every_cut=True).then(AppendComplements(only_new=True))
        solver = SatSolver(partial(TreeEncoding, self.k), size_per_row=2)
        by_columns = Route("dp", tests, solver, searches.TREE_SEARCHES, table_effort=_table_effort)
        return by_columns, Route("sat", tests, solver, searches.TEXTBOOK_SEARCHES)


def _table_effort(problem: Problem) -> float:
    """Only SAT needs the table of bits, and can do nothing with a large one."""
    literals = 2 * sum(len(column.levels) + 1 for column in problem.sample.frame.columns)
    cells = literals * len(problem.sample)
    return 0 if cells < _SMALL_TABLE else cells * _SECONDS_A_BIT if cells < limits.ENCODING_LITERALS else math.inf
