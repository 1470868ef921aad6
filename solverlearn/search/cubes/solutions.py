"""Every smallest cover by primes, by Lawler's partition (1972).

The covers other than one with the primes p1, p2, ... are those without p1, those with p1 but without p2, and so on.
Each of these cases is a smaller chart, and is split likewise round the first cover that is found in it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from solverlearn.core.errors import LimitError
from solverlearn.core.problem import Candidate
from solverlearn.search.base import Sliced, finished
from solverlearn.search.covering.set_cover import SetCover
from solverlearn.search.cubes.chart import PrimeChart
from solverlearn.search.cubes.exact import Prices
from solverlearn.search.cubes.implicants import Covers
from solverlearn.search.cubes.primes import Listing
from solverlearn.search.state import SearchState


def covers_within(state: SearchState) -> Iterator[Candidate]:
    """The state's caps are the minima of some goals, among which is the size."""
    implicants, listing, deadline = state.shared(Covers), state.shared(Listing), state.deadline
    with suppress(LimitError):
        finished(listing.run(), deadline)
    chart = PrimeChart(implicants, listing.primes or (), listing.primes is not None, every_prime=True)
    size, literals = state.constraints.size or 0, state.constraints.literals
    prices = Prices(1, 0) if literals is None else Prices(literals + 1, 1)
    if literals and finished(_cover(state, chart, prices, prices.of(size, literals) - 1, (), ()), deadline):
        prices = Prices(1, size + 1)  # Fewer terms would do, so the literals came first.
    waiting: list[tuple[Sequence[int], Sequence[int]]] = [((), ())]
    while waiting:
        taken, banned = waiting.pop()
        found = finished(_cover(state, chart, prices, prices.of(size, literals or 0), taken, banned), deadline)
        if found is not None:
            terms = [chart.primes.members[column] for column in (*taken, *found)]
            if not state.problem.admits(candidate := state.problem.measured(implicants.concept_of(terms))):
                raise AssertionError("a cover of the chart failed its check")
            yield candidate
            essential = {columns[0] for columns in chart.holders if len(columns) == 1}
            found.sort(key=lambda column: column not in essential)
            waiting += (([*taken, *found[:i]], [*banned, c]) for i, c in enumerate(found) if c not in essential)


def _cover(
    state: SearchState, chart: PrimeChart, prices: Prices, budget: int, taken: Sequence[int], banned: Sequence[int]
) -> Sliced[list[int] | None]:
    """Primes that complete the taken ones within the budget, if there are any."""
    while True:
        costs, done, gone = chart.costs(prices.per_term, prices.per_literal), set(taken), set(banned)
        holders = [set(columns) - gone for columns in chart.holders if done.isdisjoint(columns)]
        if not all(holders):
            return None
        left, cover = budget - sum(costs[column] for column in taken), (yield from SetCover.of(holders, costs))
        solving = cover.solve(state.deadline)
        while cover.lower <= left < cover.upper:
            if (effort := next(solving, None)) is None and cover.lower <= left < cover.upper:
                raise LimitError("the search for another cover is too large")
            yield effort or 0.0
        if cover.lower > left:
            return None
        missed = yield from chart.missed_by([chart.primes.members[column] for column in (*taken, *cover.best)])
        if not missed:
            return cover.best
        if not (yield from chart.extend(missed)):
            raise LimitError("there are too many primes to list other covers")
