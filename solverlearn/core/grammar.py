"""Which rules a formula of ANDs and ORs may have."""

from dataclasses import dataclass

from solverlearn.core.column import Column, Kind
from solverlearn.core.concept import Concept
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Expression, Literal, Not, Op, Or, parts_of
from solverlearn.core.sample import Frame

Group = tuple[Literal, ...]
"""The literals of one rule: a term, or a clause."""


@dataclass(frozen=True)
class Grammar:
    """A class says what its rules look like, and the user's constraints narrow that.

    A term reaches the rows on which it holds. A clause reaches those that it rules out.
    """

    clauses: bool = False
    """Whether the rules are the clauses of an AND, and not the terms of an OR."""
    single: bool = False
    """Whether there is exactly one rule, whose size is its number of literals."""
    monotone: bool = False
    """Whether only the variables themselves may be used, and not their opposites."""
    closed: bool = False
    """Whether thresholds are written as the sides of a box, with `>=` and `<=`."""
    shortest: int = 0
    longest: int | None = None
    support: int = 0
    """The fewest rows that a rule may reach."""
    increasing: frozenset[str] = frozenset()
    decreasing: frozenset[str] = frozenset()
    required: tuple[Group, ...] = ()

    def allows(self, literal: Literal, column: Column) -> bool:
        """Whether the literal keeps its column's direction."""
        slope = slope_of(literal, column)
        return not slope or column.name not in (self.decreasing if slope > 0 else self.increasing)

    def reach(self, group: Group) -> Expression:
        return Not(Or(group)) if self.clauses else And(group)

    def formula(self, groups: tuple[Group, ...]) -> Expression:
        """The required rules and these."""
        rules = tuple(Or(group) if self.clauses else And(group) for group in (*self.required, *groups))
        return rules[0] if self.single else And(rules) if self.clauses else Or(rules)

    def admits(self, concept: Concept, frame: Frame) -> bool:
        """Whether a DNF or CNF keeps the limits on length, support and direction, and has the required rules."""
        groups = groups_of(concept)
        return (
            all(self.longest is None or len(group) <= self.longest for group in groups)
            and all(self.allows(literal, frame.column(literal.feature)) for group in groups for literal in group)
            and set(map(frozenset, self.required)) <= set(map(frozenset, groups))
            and all(evaluate(r.reach, frame).bit_count() >= self.support for r in concept.rules() if self.support)
        )


def groups_of(concept: Concept) -> list[Group]:
    conditions = (rule.condition for rule in concept.rules() if rule.condition is not None)
    return [tuple(part for part in parts_of(each) if isinstance(part, Literal)) for each in conditions]


def slope_of(literal: Literal, column: Column) -> int:
    """1 if raising the cell can only make the literal true, and -1 if only false. A missing cell is in no order."""
    if literal.value is None or (column.kind is not Kind.NUMBER and len(column.levels) != 2):
        return 0
    if literal.op not in (Op.EQ, Op.NE):
        return -1 if literal.op in (Op.LT, Op.LE) else 1
    return 1 if (literal.value == column.levels[1]) == (literal.op is Op.EQ) else -1
