"""The search state: the incumbent and the bound that all searches for one problem share."""

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Expression
from solverlearn.core.outcome import Bounds, Certificate
from solverlearn.core.problem import ERRORS, SIZE, Candidate, Constraints, Context, Cost, Problem
from solverlearn.reductions.base import Reduced

Shared = TypeVar("Shared")

LazyCertificate = Callable[[], Certificate]
"""Builds a certificate if it is ever wanted. Its rows are positions in the sample, from 0 and ascending."""

START = "start"
"""What is credited, in place of a search, with a concept or a bound that an earlier result gave."""


class LowerBound(NamedTuple):
    """No concept within the other constraints has less than `value` of the measure; with None, there is no concept."""

    value: int | None
    certificate: LazyCertificate
    search: str | None


class Note(NamedTuple):
    """Something that one search tells its copies in other processes, such as a branch that it has closed."""

    key: Hashable
    value: Any


News = Candidate | LowerBound | Note


class Deferred:
    """A reduction that is applied only once a search needs its table, since building that takes so much `effort`.

    Where the effort is infinite, the table is not worth building, and only the searches on columns run.
    """

    def __init__(self, apply: Callable[[], Reduced[Any]], effort: float) -> None:
        self._apply, self.effort = apply, effort

    @cached_property
    def reduced(self) -> Reduced[Any]:
        reduced, self.effort = self._apply(), 0.0
        return reduced


def _no_table() -> Reduced[Any]:
    raise AssertionError("a search on columns asked for the table")


NO_TABLE = Deferred(_no_table, math.inf)


class SearchState:
    """Where the search for the first cost of a problem stands. It is `closed` once the incumbent meets the bound.

    Anything may be offered, since each offer is measured on the whole sample and held to the constraints here. A bound
    is taken on trust. `lower` and `upper` bound the `measure`: the problem's first cost, or the size if it has none.
    """

    def __init__(self, problem: Problem, reduced: Reduced[Any] | Deferred, context: Context) -> None:
        self.problem = problem
        self.constraints = problem.constraints
        self.cost = problem.cost
        self.measure = problem.cost or SIZE
        self._reduced = reduced
        self.context = context
        self.deadline = context.deadline
        self.incumbent: Candidate | None = None
        """The best concept that keeps every constraint."""
        self.closest: Candidate | None = None
        """The best concept if the cap on the measure is ignored, such as the smallest DNF so far where -k is less."""
        self.lower = 0
        self.bounds: list[LowerBound] = []
        """Each bound so far, ascending. A weaker one may be easier to certify."""
        self.refutation: LowerBound | None = None
        self.notes: dict[Hashable, Any] = {}
        self.listeners: list[Callable[[News], None]] = []
        self.searching: str | None = None
        """The search whose turn it is, which gets the credit for what comes in."""
        self.helping = False
        """Whether a worker is running that search too."""
        self.prerequisite: SearchState | None = None
        """The subproblem that looks for any concept within the constraints, if a search has set one up."""
        self._uncapped = problem.capped(self.measure, None)
        self._shared: dict[Hashable, Any] = {}

    @property
    def reduced(self) -> Reduced[Any]:
        return self._reduced.reduced if isinstance(self._reduced, Deferred) else self._reduced

    @cached_property
    def table(self) -> Any:
        """The sample after the route's reduction. Asking for it builds it."""
        return self.reduced.image

    @property
    def table_effort(self) -> float:
        """What building the table would take; 0 once it is there."""
        return self._reduced.effort if isinstance(self._reduced, Deferred) else 0.0

    @property
    def upper(self) -> int | None:
        return None if self.closest is None else self.measure(self.closest)

    @property
    def closed(self) -> bool:
        if self.incumbent is None:
            return self.refutation is not None
        return self.cost is None or self.cost(self.incumbent) <= self.lower

    @property
    def wanted(self) -> Constraints:
        """The constraints that a concept must keep in order to beat the incumbent."""
        if self.incumbent is None or self.cost is None:
            return self.constraints
        return self.constraints.capped(self.cost, self.cost(self.incumbent) - 1)

    def shared(self, build: Callable[["SearchState"], Shared]) -> Shared:
        """A representation that several searches use. The first to ask for it pays for building it."""
        if build not in self._shared:
            self._shared[build] = build(self)
        representation: Shared = self._shared[build]
        return representation

    def subproblem(self, problem: Problem, table: Any) -> "SearchState":
        """A state for a related problem over the same variables. Its bounds stay out of the run's history."""
        context = replace(self.context, deadline=self.deadline, history=[])
        return SearchState(problem, replace(self.reduced, image=table), context)

    def offer(self, hypothesis: Expression) -> Candidate:
        """Offer an expression over the table's variables."""
        return self.offer_concept(self.problem.concept_class.form(self.reduced.lift(hypothesis)), self.searching)

    def offer_concept(self, concept: Concept, search: str | None) -> Candidate:
        """Offer a concept of the problem's class, such as one to start from."""
        candidate = self.problem.measured(concept, search)
        self.receive(candidate)
        return candidate

    def prove(self, cost: Cost, lower: int, certificate: LazyCertificate, by: str | None = None) -> None:
        """No concept within the other constraints costs less. Off the measure, that matters only beyond a cap.

        The credit goes to the search whose turn it is, unless a part of it is named.
        """
        if cost == self.measure:
            self.receive(LowerBound(lower, certificate, by or self.searching))
        elif (cap := self.constraints.cap(cost)) is not None and lower > cap:
            self.refute(certificate)

    def refute(self, certificate: LazyCertificate) -> None:
        """No concept keeps the constraints."""
        self.receive(LowerBound(None, certificate, self.searching))

    def rule_out(self, constraints: Constraints, certificate: LazyCertificate) -> None:
        """No concept keeps these constraints, which are the problem's but for the cap on the measure."""
        cap = constraints.cap(self.measure)
        self.receive(LowerBound(None if cap is None else cap + 1, certificate, self.searching))

    def note(self, key: Hashable, value: Any = None) -> None:
        """The first value for a key stays."""
        self.receive(Note(key, value))

    def receive(self, news: News) -> None:
        """Take in a candidate that was measured on this sample, a bound or a note, and pass on what is new."""
        if isinstance(news, Candidate):
            is_new = self._keep(news)
        elif isinstance(news, LowerBound):
            is_new = self._raise(news)
        elif is_new := news.key not in self.notes:
            self.notes[news.key] = news.value
        for listener in self.listeners if is_new else ():
            listener(news)

    def _keep(self, candidate: Candidate) -> bool:
        if not self._uncapped.admits(candidate):
            return False
        closest, value, cap = self.closest, self.measure(candidate), self.constraints.cap(self.measure)
        if closest is not None and value == self.upper:  # To tidy a concept is not to find it.
            candidate = replace(candidate, search=closest.search)
        if cap is None or value <= cap:
            if self.refutation is not None:
                raise AssertionError(f"{self.refutation.search} refuted a problem that has a checked concept")
            if self.incumbent is None or self._rank(candidate) < self._rank(self.incumbent):
                self.incumbent = candidate
        if closest is None or value < self.measure(closest):
            self.closest = candidate
            self._record()
        elif self.incumbent is candidate and value == self.upper:
            self.closest = candidate
        return candidate is self.incumbent or candidate is self.closest

    def _raise(self, bound: LowerBound) -> bool:
        if self.refutation is not None or (bound.value is not None and bound.value <= self.lower):
            return False
        if bound.value is not None:
            self.bounds.append(bound)
            self.lower = bound.value
            self._record()
        cap = self.constraints.cap(self.measure)
        if bound.value is None or (cap is not None and bound.value > cap):
            if self.incumbent is not None:
                raise AssertionError(f"{bound.search} refuted a problem that has a checked concept")
            self.refutation = bound
        return True

    def _rank(self, candidate: Candidate) -> tuple[int, ...]:
        return (self.cost or ERRORS)(candidate), candidate.errors, candidate.size, candidate.literals

    def _record(self) -> None:
        upper, name, sample = self.upper, self.measure.name, self.problem.sample
        if upper is not None and self.lower > upper:
            raise AssertionError(f"{self.bounds[-1].search} claimed {name} >= {self.lower} against a checked {upper}")
        shown = None if upper is None else self.measure.amount(upper, sample)
        self.context.history.append(Bounds(self.deadline.elapsed, name, self.measure.amount(self.lower, sample), shown))

    def __copy__(self) -> "SearchState":
        now = object.__new__(SearchState)
        vars(now).update(vars(self), bounds=self.bounds.copy())
        return now

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets the numbers and the representations. The record and the certificates stay here."""
        context = Context(Deadline(), self.context.seed)
        own = {"context": context, "deadline": context.deadline, "bounds": [], "listeners": [], "helping": False}
        reduced = NO_TABLE if self.table_effort else self.reduced
        return vars(self) | own | {"prerequisite": None, "_reduced": reduced}
