"""Which searches there are for a function's smallest formula, and when each joins in."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from solverlearn.core import limits
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.problem import LITERALS, SIZE, Candidate, Problem
from solverlearn.search.base import Search, Solver
from solverlearn.search.cubes.exact import cover_by_all_primes, cover_by_some_primes
from solverlearn.search.cubes.expansion import expand_and_reduce, merge_neighbours, shorten
from solverlearn.search.cubes.primes import Listing
from solverlearn.search.cubes.solutions import covers_within
from solverlearn.search.state import SearchState

_FEW_PRIMES = 1_000
_EXACT_POLISHING = 0.1


def _shorten_exactly(state: SearchState) -> None:
    """Among few primes, the fewest literals are worth a short search even where they are no goal."""
    primes = state.shared(Listing).primes if state.incumbent is not None and state.closed else None
    if state.incumbent is None or primes is None or len(primes) > _FEW_PRIMES:
        return
    shorter, spent = (
        state.subproblem(replace(state.problem.held_at(state.lower), objective=(LITERALS,)), state.table),
        0.0,
    )
    shorter.receive(state.incumbent)
    shorter.shared(Listing).primes = primes
    with suppress(OutOfTime):
        for effort in cover_by_all_primes(shorter):
            if shorter.closed or (spent := spent + effort) > _EXACT_POLISHING:
                break
    state.receive(shorter.incumbent or state.incumbent)


def _may_have_many_primes(problem: Problem) -> bool:
    return bool(3 ** len(problem.sample.names) > limits.PRIMES)


class CubeSolver(Solver):
    """The prime chart, which decides any problem on a function."""

    @property
    def searches(self) -> Sequence[Search]:
        return (
            Search("all primes", cover_by_all_primes),
            Search("some primes", cover_by_some_primes, _may_have_many_primes, after=0.4),
        )

    def solutions(self, state: SearchState) -> Iterator[Candidate]:
        return covers_within(state)


CUBE_SEARCHES = (
    Search("merging", merge_neighbours),
    Search("expand and reduce", expand_and_reduce, after=0.2),
    Search("polishing", shorten, polishes=True),
    Search("polishing", _shorten_exactly, lambda problem: problem.objective == (SIZE,), polishes=True),
)
