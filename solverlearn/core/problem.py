"""What is asked: a concept of some class that keeps some constraints on a sample, at the least cost.

Errors are counted here in whole units of weight; `Cost.amount` turns them back into the user's weights.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, ClassVar, Protocol

from solverlearn.core.bits import Bits
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.grammar import Grammar
from solverlearn.core.outcome import Amount
from solverlearn.core.sample import Frame, Sample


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
    """A condition on a concept other than a cap on one measure. `value` is JSON data, which a result stores."""

    value: Any

    name: ClassVar[str]
    for_cases: ClassVar[bool] = False
    """Whether lists and trees can keep it too."""

    def __post_init__(self) -> None:
        self.check()

    def check(self) -> None:
        """Raise InputError if the value, which may come from a file, has no meaning."""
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
    """A constraint on a DNF or CNF that says no more than how it narrows the grammar."""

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
    def grammar(self) -> Grammar | None: ...

    def contains(self, concept: Concept, frame: Frame) -> bool: ...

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
        """What a search must be able to keep: the further constraints, and a cap on a mixed cost."""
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
