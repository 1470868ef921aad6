"""What is asked: a concept of some class that keeps some constraints on a sample, at the least cost.

Errors are counted here in whole units of weight; `Cost.amount` turns them back into the user's weights.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any, ClassVar, Protocol

import numpy as np

from solverlearn.core.bits import Bits
from solverlearn.core.column import Column, Kind
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Expression, Literal, Not, Op, Or, parts_of
from solverlearn.core.outcome import Amount, Bounds, Step
from solverlearn.core.sample import Frame, Sample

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
        if column.name not in self.increasing and column.name not in self.decreasing:
            return True
        return not any(column.name in (self.decreasing if up else self.increasing) for up in slopes_of(literal, column))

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


def slopes_of(literal: Literal, column: Column) -> set[bool]:
    """True if raising the cell can make the literal true, and False if it can make it false.

    A missing cell is in no order.
    """
    if literal.value is None or not (column.kind is Kind.NUMBER or column.ranked or len(column.levels) == 2):
        return set()
    if literal.op not in (Op.EQ, Op.NE):
        return {literal.op in (Op.GT, Op.GE)}
    passing = replace(column, codes=np.arange(len(column.levels))).passes(literal).tolist()
    return {high for low, high in pairwise(passing) if low != high}


@dataclass(frozen=True)
class Candidate:
    """A concept, measured exactly on the whole sample. `search` is the name of the one that found it."""

    concept: Concept
    wrong: Bits
    size: int
    literals: int
    errors: int
    search: str | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Cost:
    """A linear cost: the whole price of each unit of size, of each literal and of each error."""

    name: str
    size: int = 0
    literals: int = 0
    errors: int = 0

    def __call__(self, candidate: Candidate) -> int:
        return self.size * candidate.size + self.literals * candidate.literals + self.errors * candidate.errors

    def amount(self, units: int, sample: Sample) -> Amount:
        """A value of this cost as the user knows it."""
        return sample.weights.amount(Fraction(units, self.errors)) if self.errors else units


SIZE = Cost("size", size=1)
LITERALS = Cost("literals", literals=1)
ERRORS = Cost("errors", errors=1)
MEASURES = {cost.name: cost for cost in (SIZE, LITERALS, ERRORS)}
"""The costs that count one thing, by name."""
PENALISED = "cost"
"""The name of the errors plus a penalty for each literal."""


def penalised(penalty: Amount, sample: Sample) -> Cost:
    """Errors plus `penalty` for each literal, scaled to whole numbers."""
    price = penalty / sample.weights.unit
    return Cost(PENALISED, literals=price.numerator, errors=price.denominator)


@dataclass(frozen=True)
class Constraint(ABC):
    """A condition on a concept other than a cap on one measure. `value` is JSON data, which a result stores.

    Its `name` is its keyword and its field in a result. A field of that name in `RowOptions` gives it a flag.
    """

    value: Any

    name: ClassVar[str]
    for_cases: ClassVar[bool] = False
    """Whether lists and trees can keep it too."""

    def __post_init__(self) -> None:
        self.check()

    @classmethod
    def stated(cls, given: Mapping[str, Any], sample: Sample, concept_class: "HypothesisClass") -> Any:
        """The value to store, from all the constraints as the user gave them by name; None if it asks nothing."""
        return given[cls.name]

    def check(self) -> None:
        """Raise InputError if the value, which may come from a file, has the wrong shape."""
        return

    def check_in(self, problem: "Problem") -> None:
        """Raise InputError if it has no meaning on the problem's sample, or beside its other constraints."""
        return

    @abstractmethod
    def admits(self, candidate: Candidate, sample: Sample) -> bool: ...

    def narrowed(self, grammar: Grammar) -> Grammar:
        """The rules that are left of a grammar. A search that reads the problem's grammar keeps to this much."""
        return grammar

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    def __str__(self) -> str:
        return f"{self.name} {self.value}"


class RuleConstraint(Constraint):
    """A constraint on a DNF or CNF that says no more than how it narrows the grammar, and so defines `narrowed`."""

    @abstractmethod
    def narrowed(self, grammar: Grammar) -> Grammar: ...

    def admits(self, candidate: Candidate, sample: Sample) -> bool:
        return self.narrowed(Grammar()).admits(candidate.concept, sample.frame)


@dataclass(frozen=True)
class CostCap(Constraint):
    """A cap of `value` on a cost that mixes several measures."""

    cost: Cost

    name = "cap"
    for_cases = True

    def admits(self, candidate: Candidate, sample: Sample) -> bool:
        return bool(self.cost(candidate) <= self.value)


@dataclass(frozen=True)
class Constraints:
    """The most that a concept may have of each measure, where None is no cap; and any further conditions."""

    size: int | None = None
    literals: int | None = None
    errors: int | None = 0
    further: tuple[Constraint, ...] = ()

    @property
    def single_literals(self) -> int | None:
        """The cap where each unit of size is one literal, as a weight is."""
        return min((cap for cap in (self.size, self.literals) if cap is not None), default=None)

    @property
    def support(self) -> int:
        """The fewest rows that a rule or a leaf may have."""
        return self.narrowed(Grammar()).support

    @property
    def cost_caps(self) -> list[CostCap]:
        return [each for each in self.further if isinstance(each, CostCap)]

    @property
    def affordable(self) -> "Constraints":
        """The same constraints, with the cap on literals that a cap on a mixed cost implies."""
        most = [cap.value // cap.cost.literals for cap in self.cost_caps if cap.cost.literals]
        return replace(self, literals=min((cap for cap in (self.literals, *most) if cap is not None), default=None))

    def cap(self, cost: Cost) -> int | None:
        if cost.name in MEASURES:
            cap: int | None = getattr(self, cost.name)
            return cap
        return next((each.value for each in self.cost_caps if each.cost == cost), None)

    def capped(self, cost: Cost, cap: int | None) -> "Constraints":
        """These constraints with another cap on one cost, or with none."""
        if cost.name in MEASURES:
            changed: dict[str, Any] = {cost.name: cap}
            return replace(self, **changed)
        others = tuple(each for each in self.further if each != CostCap(self.cap(cost), cost))
        return replace(self, further=others if cap is None else (*others, CostCap(cap, cost)))

    def narrowed(self, grammar: Grammar) -> Grammar:
        for constraint in self.further:
            grammar = constraint.narrowed(grammar)
        return grammar

    def admit(self, candidate: Candidate, sample: Sample) -> bool:
        within = all((cap := self.cap(cost)) is None or cost(candidate) <= cap for cost in MEASURES.values())
        return within and all(each.admits(candidate, sample) for each in self.further)


class HypothesisClass(Protocol):
    """As much of a concept class as the layers below `classes` may know."""

    name: ClassVar[str]
    form: ClassVar[type[Concept]]

    @property
    def parameter(self) -> int | None: ...

    @property
    def title(self) -> str: ...

    @property
    def grammar(self) -> Grammar | None: ...

    def contains(self, concept: Concept, frame: Frame) -> bool: ...

    def constants(self, frame: Frame) -> Iterable[Concept]: ...

    def simplify(self, concept: Concept, sample: Sample, deadline: Deadline) -> Concept: ...


@dataclass(frozen=True)
class Problem:
    """The `objective` is lexicographic, most important cost first. If it is empty, any admitted concept will do."""

    sample: Sample
    concept_class: HypothesisClass
    constraints: Constraints = Constraints()
    objective: tuple[Cost, ...] = ()

    @property
    def cost(self) -> Cost | None:
        """What is minimised first."""
        return self.objective[0] if self.objective else None

    @property
    def grammar(self) -> Grammar | None:
        """The rules that are open to a formula of ANDs and ORs; None for any other class."""
        plain = self.concept_class.grammar
        return plain and self.constraints.narrowed(plain)

    @property
    def required(self) -> int:
        """How many rules are required."""
        return 0 if (grammar := self.grammar) is None else len(grammar.required)

    @property
    def demands(self) -> tuple[Constraint, ...]:
        """The constraints that a search must support: the further ones, and a cap on a mixed cost."""
        mixed = (CostCap(0, cost) for cost in self.objective if cost.name not in MEASURES)
        return *self.constraints.further, *mixed

    def cost_named(self, name: str) -> Cost:
        return next((cost for cost in self.objective if cost.name == name), None) or MEASURES[name]

    def measured(self, concept: Concept, search: str | None = None) -> Candidate:
        wrong = concept.mistakes(self.sample)
        return Candidate(concept, wrong, concept.size, concept.literals, self.sample.weights.total(wrong), search)

    def admits(self, candidate: Candidate) -> bool:
        return self.constraints.admit(candidate, self.sample)

    def capped(self, cost: Cost, cap: int | None) -> "Problem":
        return replace(self, constraints=self.constraints.capped(cost, cap))

    def held_at(self, value: int) -> "Problem":
        """The rest of the objective, among the concepts whose first cost is at most `value`."""
        return replace(self.capped(self.objective[0], value), objective=self.objective[1:])


@dataclass
class Context:
    """A run's deadline and settings, and the record that its reductions and searches write."""

    deadline: Deadline
    seed: int = 0
    jobs: int = 1
    explaining: bool = False
    steps: list[Step] = field(default_factory=list)
    problem_size: dict[str, int] = field(default_factory=dict)
    history: list[Bounds] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    """The names of the searches that have run, in the order in which they began."""

    def explain(self, step: Callable[[], Step | str]) -> None:
        if self.explaining:
            made = step()
            self.steps.append(Step(made) if isinstance(made, str) else made)

    def aside(self, seconds: float | None = None) -> "Context":
        """A context for a side job, which leaves no trace in this one's record."""
        return Context(self.deadline.within(seconds), self.seed)
