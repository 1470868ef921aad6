"""What a search declares, and what a complete solver offers to a class."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Candidate, Constraint, Constraints, Problem
from solverlearn.encodings.linear import CnfProblem, Programme
from solverlearn.search.state import LazyCertificate, SearchState

Result = TypeVar("Result")

Slices = Iterator[float]
"""Work that pauses now and then, and yields the effort since its last pause in nominal seconds. Effort is counted and
never timed, so that searches take their turns in the same order on every run."""
Sliced = Generator[float, None, Result]
"""Slices that end with a result."""

WAIT = -1e-12
"""Yielded instead of an effort by a search that has nothing to do until the state changes. Any effort below zero means
the same, so it can pass through code that scales efforts or adds them up."""
LAST = math.inf
"""As `Search.after`: only once all the others have ended or are waiting."""


def always(problem: Problem) -> bool:
    return True


@dataclass(frozen=True)
class Search:
    """An algorithm that offers concepts to a search state, or proves bounds on it, or both."""

    name: str
    run: Callable[[SearchState], Slices | None]
    """A generator takes turns with the others. A plain function runs to its end."""
    suits: Callable[[Problem], bool] = always
    """Whether it can help under these caps and with this first cost."""
    honours: Callable[[Constraint], bool] = lambda constraint: False
    """Whether it can keep a further constraint. To minimise a mixed cost, it must be able to keep a `CostCap`."""
    on_columns: bool = False
    """Whether it reads the sample's own columns, and so need not wait for the route's table to be built."""
    after: float = 0.0
    """The effort that each of the others gets before this one starts, so that an easy problem never pays for it."""
    workers: int = 0
    """In how many workers it should run too, each with its own seed. `run` must then be picklable."""
    alone: float = 0.0
    """The least effort before its workers start."""
    helps_after: Callable[[SearchState], float] = lambda state: 0.0
    """While a worker runs it, how much later its copy in the first process starts. With `LAST`, not for now."""
    patience: float = math.inf
    """After so much effort without moving a bound its share is halved, and goes on falling until it moves one."""
    handicap: Callable[[SearchState], float] = lambda state: 1
    """How many times its effort counts as things stand, where others have more hope. An infinite handicap ends it."""
    polishes: bool = False
    """If so, it takes no turns, but tidies the incumbent once the others have stopped."""

    def supports(self, problem: Problem) -> bool:
        return all(map(self.honours, problem.demands)) and self.suits(problem)


class Solver(ABC):
    """SAT or linear programming: a way to decide any problem on a table, which a class gets by encoding itself."""

    @property
    @abstractmethod
    def searches(self) -> Sequence[Search]:
        """They finish whatever a route's own searches leave open, unless the route has told them to leave it."""

    @abstractmethod
    def solutions(self, state: SearchState) -> Iterator[Candidate]:
        """Concepts within the state's constraints, until every one that differs in substance has been given."""

    def as_cnf(self, table: Any, constraints: Constraints) -> CnfProblem | None:
        """The problem for an outside SAT or MaxSAT solver, if it can be written so."""
        return None

    def as_programme(self, table: Any, constraints: Constraints) -> Programme | None:
        """The problem for an outside LP solver, if it has no CNF and can be written so."""
        return None


def error_free(problem: Problem) -> bool:
    return problem.constraints.errors == 0


def allows_errors(problem: Problem) -> bool:
    return problem.constraints.errors != 0


def finished(slices: Sliced[Result], deadline: Deadline) -> Result:
    """The result of work that takes no turns with others."""
    try:
        while True:
            next(slices)
            deadline.check()
    except StopIteration as end:
        result: Result = end.value
        return result


def for_effort(slices: Slices, effort: float) -> Slices:
    """The slices, cut off after so much effort."""
    for step in slices:
        yield step
        effort -= step
        if effort <= 0:
            return


def unproved(reason: str, order: Sequence[int]) -> LazyCertificate:
    """A search's word that these rows admit no concept. Their order is kept: a proof is far shorter in a good one."""

    def certificate() -> Certificate:
        position = {row: i for i, row in enumerate(sorted(order))}
        return Certificate(tuple(position), reason, evidence={"order": [position[row] for row in order]})

    return certificate


def exhausted(rows: Sequence[int]) -> LazyCertificate:
    return unproved("An exhaustive search showed that every candidate gets too many of these rows wrong.", rows)
