"""Decision lists: if / else-if over terms of at most k literals."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Self

from solverlearn.classes.base import Capacity, ConceptClass, Quantity, Route, Seedbed, short_terms
from solverlearn.classes.saved import leaf_from, leaf_json, literals_from, literals_json, typed
from solverlearn.core.concept import Concept, Layout, Rule
from solverlearn.core.expression import (
    FALSE,
    TRUE,
    And,
    Cases,
    Expression,
    Literal,
    constant,
    is_leaf,
    parts_of,
    verdict_of,
)
from solverlearn.core.sample import Frame
from solverlearn.encodings.cases import ListEncoding
from solverlearn.encodings.terms import width
from solverlearn.formulas.rewriting import operands
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements, Expand
from solverlearn.search import decision_lists
from solverlearn.search.sat import SatSolver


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
            Rule(condition, condition, verdict_of(result), "else if" if position else "if")
            for position, (condition, result) in enumerate(self.expression.branches)
        ]
        return *steps, Rule(None, TRUE, verdict_of(self.expression.otherwise), "else" if steps else "always")

    def identity(self) -> Hashable:
        runs = groupby(self.expression.branches, key=lambda branch: branch[1])
        return tuple((result, frozenset(run)) for result, run in runs), self.expression.otherwise

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        steps = expression if isinstance(expression, Cases) else Cases((), expression)
        branches = tuple((And(operands(test, And)), result) for test, result in steps.branches)
        tests = (part for test, _ in branches for part in test.parts)
        is_list = all(map(is_leaf, [steps.otherwise, *(result for _, result in branches)]))
        return cls(Cases(branches, steps.otherwise)) if is_list and all(isinstance(x, Literal) for x in tests) else None

    def to_json(self) -> dict[str, Any]:
        rules = [
            {"if": literals_json(parts_of(test)), "then": leaf_json(then)} for test, then in self.expression.branches
        ]
        return {"rules": rules, "else": leaf_json(self.expression.otherwise)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        rules = typed(data["rules"], list)
        branches = tuple((And(literals_from(rule["if"])), leaf_from(rule["then"])) for rule in rules)
        return cls(Cases(branches, leaf_from(data["else"])))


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

    def with_longest_rule(self, conditions: int) -> "DecisionList":
        return DecisionList(min(self.k, conditions))

    def constants(self, frame: Frame) -> Iterable[Concept]:
        return RuleList(Cases((), FALSE)), RuleList(Cases((), TRUE))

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
        solver = SatSolver(ListEncoding, size_per_row=1)
        return Route("direct", terms, solver, decision_lists.LIST_SEARCHES), Route("sat", terms, solver)
