"""The board on which searches share their best concept and their best bound."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from solverlearn.core.bits import Bits
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Expression
from solverlearn.core.outcome import Bounds, Certificate, Step
from solverlearn.core.sample import Sample

Grounds = Callable[[], Certificate]
"""Builds a bound's certificate if it is ever wanted. Its rows are positions from 0, ascending."""


class Goal(StrEnum):
    SIZE = "size"
    LITERALS = "literals"
    ERRORS = "errors"


@dataclass(frozen=True)
class Candidate:
    """A hypothesis, lifted to the user's class and measured exactly on the whole sample. Errors are in weight units."""

    hypothesis: Expression
    concept: Concept
    wrong: Bits
    size: int
    literals: int
    errors: int

    @staticmethod
    def measured(hypothesis: Expression, concept: Concept, sample: Sample) -> "Candidate":
        wrong = concept.mistakes(sample)
        return Candidate(hypothesis, concept, wrong, concept.size, concept.literals, sample.weights.total(wrong))

    def __getitem__(self, goal: Goal) -> int:
        value: int = getattr(self, goal)
        return value


@dataclass(frozen=True)
class Caps:
    """The most that a concept may have of each measure; None is no cap."""

    size: int | None = None
    literals: int | None = None
    errors: int | None = 0

    def __getitem__(self, goal: Goal) -> int | None:
        cap: int | None = getattr(self, goal)
        return cap

    @property
    def single_literals(self) -> int | None:
        """The cap where each unit of size is one literal, as a weight is."""
        return min((cap for cap in (self.size, self.literals) if cap is not None), default=None)

    def at(self, goal: Goal, cap: int | None) -> "Caps":
        return replace(self, **{goal.value: cap})

    def admit(self, candidate: Candidate) -> bool:
        return all((cap := self[goal]) is None or candidate[goal] <= cap for goal in Goal)


@dataclass
class Context:
    """What all the searches of one run share: its settings, and the record that they write."""

    deadline: Deadline
    seed: int = 0
    jobs: int = 1
    explaining: bool = False
    steps: list[Step] = field(default_factory=list)
    problem_size: dict[str, int] = field(default_factory=dict)
    history: list[Bounds] = field(default_factory=list)

    def explain(self, step: Callable[[], Step | str]) -> None:
        if self.explaining:
            made = step()
            self.steps.append(Step(made) if isinstance(made, str) else made)

    def aside(self, seconds: float | None = None) -> "Context":
        """A context for a side job, which leaves no trace in this one's record."""
        return Context(self.deadline.within(seconds), self.seed)


class Board:
    """One question: a concept within `caps`, with the least of `goal` if there is one.

    `lower` and `upper` bound `measure` (the goal, or else the size) among concepts within the other caps.
    """

    def __init__(
        self, sample: Sample, lift: Callable[[Expression], Concept], caps: Caps, goal: Goal | None, context: Context
    ) -> None:
        self.sample = sample
        self.caps = caps
        self.goal = goal
        self.context = context
        self.deadline = context.deadline
        self.measure = goal or Goal.SIZE
        self.lower = 0
        self.upper: int | None = None
        self.best: Candidate | None = None
        self.proved: list[tuple[int, Grounds]] = []
        """Each lower bound so far, ascending, with what it rests on."""
        self.refutation: Grounds | None = None
        self._lift = lift

    @property
    def closed(self) -> bool:
        if self.best is None:
            return self.refutation is not None
        return self.goal is None or self.best[self.goal] <= self.lower

    def judge(self, hypothesis: Expression) -> Candidate:
        return Candidate.measured(hypothesis, self._lift(hypothesis), self.sample)

    def offer(self, offered: Expression | Candidate) -> Candidate:
        """Keep a hypothesis if it is within the caps and the best so far. Anything may be offered."""
        candidate = offered if isinstance(offered, Candidate) else self.judge(offered)
        if self.caps.admit(candidate) and (self.best is None or self._rank(candidate) < self._rank(self.best)):
            self.best = candidate
        value = candidate[self.measure]
        if self.caps.at(self.measure, None).admit(candidate) and (self.upper is None or value < self.upper):
            self.upper = value
            self._record()
        return candidate

    def prove(self, lower: int, grounds: Grounds) -> None:
        """No concept within the other caps has less than `lower` of the measure."""
        if lower <= self.lower:
            return
        self.proved.append((lower, grounds))
        self.lower = lower
        self._record()
        cap = self.caps[self.measure]
        if cap is not None and lower > cap:
            self.refute(grounds)

    def refute(self, grounds: Grounds) -> None:
        """No concept is within the caps."""
        if self.best is not None:
            raise AssertionError("a search refuted a question to which a checked concept is known")
        self.refutation = grounds

    def _rank(self, candidate: Candidate) -> tuple[int, ...]:
        return candidate[self.goal or Goal.ERRORS], candidate.errors, candidate.size, candidate.literals

    def _record(self) -> None:
        if self.upper is not None and self.lower > self.upper:
            raise AssertionError(f"a search claimed {self.measure} >= {self.lower} against a checked {self.upper}")
        amount = self.sample.weights.amount if self.measure is Goal.ERRORS else int
        upper = None if self.upper is None else amount(self.upper)
        self.context.history.append(Bounds(self.deadline.elapsed, self.measure.value, amount(self.lower), upper))
