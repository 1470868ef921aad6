"""Decision lists: if / else-if over terms of at most k literals."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any, Self

import numpy as np

from solverlearn.classes.base import ConceptClass, Problem, Route
from solverlearn.classes.capacity import Capacity, Quantity, short_terms
from solverlearn.classes.clashes import settle_clashes
from solverlearn.classes.planting import Seedbed
from solverlearn.classes.saved import literals_from, literals_json, typed
from solverlearn.core import bits, limits
from solverlearn.core.board import Board, Caps
from solverlearn.core.concept import Concept, Layout, Rule
from solverlearn.core.expression import TRUE, And, Cases, Expression, constant, parts_of
from solverlearn.core.outcome import Certificate, Step
from solverlearn.core.phrases import phrase
from solverlearn.core.sample import Frame
from solverlearn.core.tables import BitTable
from solverlearn.encoding.cnf import Encoding, Group, Model
from solverlearn.encoding.counting import at_most, at_most_one
from solverlearn.encoding.terms import width
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements, Expand
from solverlearn.trees.list_search import list_of, search_lists


class RuleList(Concept):
    """Its size counts the rules before the final "else"."""

    unit = "rule"
    layout = Layout.STEPS
    expression: Cases

    @property
    def size(self) -> int:
        return len(self.expression.branches)

    def rules(self) -> tuple[Rule, ...]:
        steps = [
            Rule(condition, condition, result == TRUE, "else if" if position else "if")
            for position, (condition, result) in enumerate(self.expression.branches)
        ]
        return *steps, Rule(None, TRUE, self.expression.otherwise == TRUE, "else" if steps else "always")

    def identity(self) -> Hashable:
        runs = groupby(self.expression.branches, key=lambda branch: branch[1])
        return tuple((result, frozenset(run)) for result, run in runs), self.expression.otherwise

    def to_json(self) -> dict[str, Any]:
        rules = [{"if": literals_json(parts_of(test)), "then": then == TRUE} for test, then in self.expression.branches]
        return {"rules": rules, "else": self.expression.otherwise == TRUE}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        rules = typed(data["rules"], list)
        branches = tuple((And(literals_from(rule["if"])), constant(typed(rule["then"], bool))) for rule in rules)
        return cls(Cases(branches, constant(typed(data["else"], bool))))


def peel(table: BitTable, board: Board) -> None:
    """Rivest's learner: take a test whose remaining rows share a label, and repeat. No choice can be wrong.

    Its list is where the search for a shorter or a more accurate one begins.
    """
    remaining = table.everything
    rules: list[tuple[int, bool]] = []
    lines = [("test", "label", "rows taken")]
    while remaining & table.positives and remaining & table.negatives:
        board.deadline.check()
        taken = (column & remaining for column in table.columns)
        sizes = [0 if rows & table.positives and rows & table.negatives else rows.bit_count() for rows in taken]
        if not any(sizes):
            break
        best = sizes.index(max(sizes))
        rules.append((best, bool(table.columns[best] & remaining & table.positives)))
        lines.append((phrase(table.variables[best]), "+" if rules[-1][1] else "-", str(sizes[best])))
        remaining &= ~table.columns[best]
    if rules:
        board.context.explain(lambda: Step("Take a test whose remaining rows share a label, and repeat:", tuple(lines)))
    positive, negative = (table.sample.weights.total(remaining & rows) for rows in (table.positives, table.negatives))
    if positive and negative and board.caps.errors == 0:
        board.context.explain(
            lambda: f"Each test takes both labels, or nothing, of the {remaining.bit_count():,} rows left."
        )
        reason = f"Every {table.noun} that holds on any of these rows holds on both labels, so no rule can come first."
        board.refute(lambda: Certificate(tuple(bits.members(remaining)), reason, "stuck"))
    else:
        board.offer(list_of(table, rules, positive > negative))
    if not board.closed:
        settle_clashes(table, board)
        search_lists(rules, positive > negative, table, board)


def check_stuck(table: BitTable, evidence: Mapping[str, Any], caps: Caps) -> bool:
    tests = [table.everything, *filter(None, table.columns)]
    return caps.errors == 0 and all(rows & table.positives and rows & table.negatives for rows in tests)


class ListEncoding(Encoding):
    """Each position has at most one test and a label; a row passes down the list until a test holds."""

    def __init__(self, table: BitTable, caps: Caps) -> None:
        super().__init__(table)
        new = self.variables.new
        most = min(cap for cap in (table.count, len(table.columns), caps.size, caps.literals) if cap is not None)
        limits.require(most * len(table.columns), limits.ENCODING_LITERALS // 10, "SAT variables")
        self._tests = [[new("rule", j + 1, "tests", variable) for variable in table.variables] for j in range(most)]
        self._labels = [*(new("rule", j + 1, "says positive") for j in range(most)), new("the default is positive")]
        self.choices = [*self._labels, *(test for tests in self._tests for test in tests)]
        in_use = [new() for _ in self._tests]
        for tests, used, label in zip(self._tests, in_use, self._labels, strict=False):
            self.fixed += [[-used, *tests], [used, -label], *([used, -test] for test in tests)]
            self.fixed += at_most_one(tests, self.variables)
        self.fixed += [[earlier, -later] for earlier, later in pairwise(in_use)]
        if caps.literals is not None:
            widths = list(map(width, table.variables))
            costs = (pair for tests in self._tests for pair in zip(tests, widths, strict=True))
            self.fixed += at_most(costs, caps.literals, self.variables)

    def group(self, row: int) -> Group:
        true = np.flatnonzero(self.table.row(row)).tolist()
        sign = 1 if self.table.labels[row] else -1
        reaches = [self.variables.new() for _ in self._labels]
        definitions, demands = [[reaches[0]]], [[-reaches[-1], sign * self._labels[-1]]]
        for j, tests in enumerate(self._tests):
            holds = self.variables.new()
            definitions += [[-holds, *(tests[v] for v in true)], *([holds, -tests[v]] for v in true)]
            definitions.append([-reaches[j], holds, reaches[j + 1]])
            demands.append([-reaches[j], -holds, sign * self._labels[j]])
        return Group(demands, definitions)

    def decode(self, model: Model) -> Expression:
        rules = [
            (variable, label in model)
            for tests, label in zip(self._tests, self._labels, strict=False)
            for variable, test in enumerate(tests)
            if test in model
        ]
        return list_of(self.table, rules, self._labels[-1] in model)


@dataclass(frozen=True)
class DecisionList(ConceptClass):
    """Rules tried in order, each testing a term of at most k literals."""

    k: int = 1

    name = "decision-list"
    summary = "if / else-if over terms of at most k literals (default 1)"
    form = RuleList

    @property
    def title(self) -> str:
        return f"{self.k}-decision list"

    def contains(self, concept: Concept, frame: Frame) -> bool:
        return isinstance(concept, RuleList) and all(width(test) <= self.k for test, _ in concept.expression.branches)

    def capacity(self, n: int) -> Capacity:
        """Each term is absent or has one of two labels; then come their order and the default."""
        terms, formula = short_terms(n, self.k)
        lists = math.log(2) + terms * math.log(3) + math.lgamma(terms + 1)
        return Capacity(Quantity(lists, f"log(2 * 3**{formula} * factorial({formula}))"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        tests = bed.groups(size or 4, self.k)
        branches = tuple((And(test), constant(position % 2 == 0)) for position, test in enumerate(tests))
        return RuleList(Cases(branches, constant(len(tests) % 2 == 0)))

    def routes(self) -> tuple[Route, ...]:
        expansion = Expand(self.k, And, "use a smaller k, or --class dnf, which expands nothing")
        terms = Binarise(every_cut=True).then(AppendComplements()).then(expansion)
        problem = Problem(ListEncoding, {"stuck": check_stuck}, enough_size=lambda rows: rows)
        return Route("direct", terms, problem, (peel,)), Route("sat", terms, problem)
