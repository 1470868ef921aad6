"""The smallest cover with a proof: solve the prime chart, add the points that its cover misses, and solve it again."""

from functools import partial
from itertools import chain
from typing import NamedTuple

from solverlearn.core.cubes import Cube
from solverlearn.core.errors import LimitError
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.problem import LITERALS
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.compiling import is_compiled
from solverlearn.search.covering.set_cover import Proof, SetCover
from solverlearn.search.cubes.chart import PrimeChart
from solverlearn.search.cubes.implicants import Covers
from solverlearn.search.cubes.primes import Listing
from solverlearn.search.state import SearchState

_BEFORE_TRYING = 0.2
_SOLVING_FOR_EACH_TRY = 4


class Prices(NamedTuple):
    per_term: int
    per_literal: int

    def of(self, terms: int, literals: int) -> int:
        return self.per_term * terms + self.per_literal * literals


def cover_by_all_primes(state: SearchState) -> Slices:
    listing = state.shared(Listing)
    try:
        yield from listing.run()
    except LimitError:
        return
    yield from _ChartSearch(state, PrimeChart(state.shared(Covers), listing.primes or (), True, True)).run()


def cover_by_some_primes(state: SearchState) -> Slices:
    """It gives way once all the primes are listed."""
    implicants, primes = state.shared(Covers), set()
    for term in implicants.terms_of(state.closest.concept) if state.closest else ():
        primes.add(implicants.prime(term))
        yield implicants.space.effort()
    lengths_count = state.measure == LITERALS or state.constraints.literals is not None
    for effort in _ChartSearch(state, PrimeChart(implicants, sorted(primes), False, lengths_count)).run():
        yield effort
        if state.shared(Listing).primes is not None:
            return


class _ChartSearch:
    """Where an earlier goal caps the terms or the literals at their minimum, each of those is priced above all that the
    others can add up to. The cheapest cover then keeps the cap, and its cost less the cap's is the goal's."""

    def __init__(self, state: SearchState, chart: PrimeChart) -> None:
        self._state, self._chart, self._implicants = state, chart, state.shared(Covers)
        caps, dear = state.constraints, (state.upper or 0) + 1
        if state.measure == LITERALS:
            self._prices = Prices(0 if caps.size is None else dear, 1)
            self._allowance = self._prices.of(caps.size or 0, 0)
        else:
            self._prices = Prices(1, 0 if caps.literals is None else dear)
            self._allowance = self._prices.of(0, caps.literals or 0)

    def run(self) -> Slices:
        chart, cover = self._chart, None
        missed = yield from chart.missed_by([])
        if not missed:
            self._implicants.offer([])
        while (yield from chart.extend(missed)):
            cover = yield from SetCover.of(chart.holders, chart.costs(*self._prices), cover)
            missed = yield from self._until_points_are_missed(cover)

    def _until_points_are_missed(self, cover: SetCover) -> Sliced[list[Cube]]:
        """Trying a cover on the whole function is slow, so a stream of better ones is tried only now and then."""
        state, space, tried, wait = self._state, self._implicants.space, None, _BEFORE_TRYING
        for effort in chain(cover.solve(state.deadline, ready=partial(is_compiled, state)), [None]):
            yield effort or 0.0
            wait -= effort or 0.0
            if (lower := cover.lower - self._allowance) > state.lower:
                state.prove(state.measure, lower, partial(self._certificate, cover.proof()))
            if cover.upper != tried and (effort is None or wait <= 0 or (tried is None and cover.bounded)):
                terms, tried, before = [self._chart.primes.members[c] for c in cover.best], cover.upper, space.spent
                if missed := (yield from self._chart.missed_by(terms)):
                    return missed
                self._implicants.offer_if_better(terms)
                yield space.effort()
                wait = _SOLVING_FOR_EACH_TRY * (space.spent - before)
        return []

    def _certificate(self, proof: Proof) -> Certificate:
        chart, text = self._chart, self._implicants.space.text
        evidence = {
            "points": [text(chart.points.members[row]) for row in proof.rows],
            "terms": [text(chart.primes.members[column]) for column in proof.columns],
            **self._prices._asdict(),
        }
        reason = f"Even {counted(len(proof.rows), 'chosen row')} of the function cannot be covered within the limit."
        return Certificate((), reason, "chart", evidence | proof.evidence())
