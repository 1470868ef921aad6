"""Which searches there are for a function's smallest formula, and when each joins in."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from solverlearn.core import limits
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.problem import LITERALS, SIZE, Candidate, Problem
from solverlearn.search.base import Search, Solver
from solverlearn.search.cubes.espresso import expand_and_reduce, merge_neighbours, shorten
from solverlearn.search.cubes.prime_chart import cover_by_all_primes, cover_by_some_primes, covers_within
from solverlearn.search.cubes.primes import Listing
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.state import SearchState

_FEW_PRIMES = 1_000
_EXACT_POLISHING = 0.1
_ALL_PRIMES = Search("all primes", cover_by_all_primes)


def _shorten_exactly(state: SearchState) -> None:
    """Among few primes, the fewest literals are worth a short search even where they are no goal."""
    primes = state.shared(Listing).primes if state.closed else None
    if state.incumbent is None or primes is None or len(primes) > _FEW_PRIMES:
        return
    shorter = state.subproblem(replace(state.problem.held_at(state.lower), objective=(LITERALS,)), state.table)
    shorter.receive(state.incumbent)
    shorter.shared(Listing).primes = primes
    with suppress(OutOfTime):
        run_portfolio([_ALL_PRIMES], shorter, _EXACT_POLISHING)
    state.receive(shorter.incumbent or state.incumbent)


def _beside_all_primes(state: SearchState) -> float:
    return 1 if state.shared(Listing).primes is None else 6


def _may_have_many_primes(problem: Problem) -> bool:
    return bool(3 ** len(problem.sample.names) > limits.PRIMES)


class CubeSolver(Solver):
    """The prime chart, which decides any problem on a function."""

    @property
    def searches(self) -> Sequence[Search]:
        return (
            _ALL_PRIMES,
            Search("some primes", cover_by_some_primes, _may_have_many_primes, after=0.4),
        )

    def solutions(self, state: SearchState) -> Iterator[Candidate]:
        return covers_within(state)


CUBE_SEARCHES = (
    Search("merging", merge_neighbours),
    Search("expand and reduce", expand_and_reduce, after=0.2, patience=0.05, handicap=_beside_all_primes),
    Search("polishing", shorten, polishes=True),
    Search("polishing", _shorten_exactly, lambda problem: problem.objective == (SIZE,), polishes=True),
)
