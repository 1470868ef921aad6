"""The smallest cover of a function with a proof, by its prime chart, which is built only as far as the answer needs.

Its rows are some points on which the function is 1. Its columns are all the primes if those can be listed. Otherwise
they are one prime for each largest group of rows that fits in one term, which can be a few thousand where the primes
are 10^15 (compare the signature cubes of McGeer, Sanghavi, Brayton and Sangiovanni-Vincentelli, 1993).
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial, reduce
from operator import and_, or_
from typing import NamedTuple

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import Cube
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import LimitError
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.problem import LITERALS, Candidate
from solverlearn.search.base import Sliced, Slices, finished
from solverlearn.search.covering.chart import Chart
from solverlearn.search.covering.set_cover import Proof, SetCover
from solverlearn.search.cubes.algebra import Covers, Implicants, Index
from solverlearn.search.cubes.primes import Listing
from solverlearn.search.state import SearchState

MOST_GROUPS = 1_500
_MOST_ENTRIES = 4_000_000
_SOLVING_FOR_EACH_ATTEMPT = 4


class Prices(NamedTuple):
    per_term: int
    per_literal: int

    def of(self, terms: int, literals: int) -> int:
        return self.per_term * terms + self.per_literal * literals


class PrimeChart:
    """With `every_prime`, a row gets all the primes through it, as is needed where their lengths count."""

    def __init__(self, implicants: Implicants, primes: Sequence[Cube], complete: bool, every_prime: bool) -> None:
        self._implicants, self._space = implicants, implicants.space
        self.complete, self._every_prime = complete, every_prime
        self.primes = Index(self._space, sorted(primes, key=int.bit_count))
        self.points = Index(self._space)
        self.holders: list[list[int]] = []
        """For each point, the primes that cover it."""
        self._tried: set[Cube] = set()
        self._cubes, self._first_rows = deque(reversed(implicants.on.members)), 2 * len(primes) + 1
        self._entries = 0

    def costs(self, prices: Prices) -> list[int]:
        return [prices.of(1, self._space.length(prime)) for prime in self.primes.members]

    def terms(self, columns: Iterable[int]) -> list[Cube]:
        return [self.primes.members[column] for column in columns]

    def missed_by(self, terms: Sequence[Cube]) -> Sliced[list[Cube]]:
        """New points that the terms miss, from the function's cubes in turn. Each is in few primes.

        Where primes must be listed for each, it stops at as many as the chart has rows, or at first twice its columns.
        Only if there is no new point does it give one that could not be made a row.
        """
        space, implicants, cover = self._space, self._implicants, Index(self._space, terms)
        points: dict[Cube, None] = {}
        refused, enough = list[Cube](), math.inf if self.complete else max(len(self.holders), self._first_rows)
        for _ in range(len(self._cubes)):
            self._cubes.rotate()
            for cube, taken in implicants.missed(self._cubes[0], cover, cover.everything, listed=True):
                if (gap := space.gap(cube, taken)) is None:
                    continue
                if (point := self._secluded(gap, cube, taken)) in self._tried:
                    refused = [point]
                else:
                    points[point] = None
            yield from space.pause()
            if len(points) >= enough:
                break
        return list(points) or refused

    def extend(self, points: Iterable[Cube]) -> Sliced[bool]:
        """Whether any of the points became a row. One does not if too many primes would have to be listed for it."""
        new = [point for point in points if point not in self._tried]
        self._tried.update(new)
        rows, columns = len(self.holders), len(self.primes.members)
        self.points = Index(self._space, self.points.members + new)
        kept, among = [], bits.everything(rows)
        for place, point in enumerate(new, rows):
            if self._entries > _MOST_ENTRIES:
                break
            if self.complete or self._list_through(point, among | 1 << place):
                among |= 1 << place
                kept.append(point)
            yield from self._space.pause()
        self.points = Index(self._space, self.points.members[:rows] + kept)
        for column, prime in enumerate(self.primes.members[columns:], columns):
            for row in bits.members(self.points.with_all(prime) & bits.everything(rows)):
                self.holders[row].append(column)
        for point in kept:
            self.holders.append(bits.members(self.primes.meeting(point)))
            yield from self._space.pause()
        self._entries = sum(map(len, self.holders))
        return bool(kept)

    def _secluded(self, gap: Cube, cube: Cube, taken: Sequence[Cube]) -> Cube:
        """A point of the cube, outside the taken ones as the gap is, that no change of one input takes out of more
        primes than it brings it into."""
        space, primes = self._space, self.primes
        open_inputs = bits.members(space.zeros & ~(cube | cube >> 1))
        if not open_inputs:
            return gap
        # Where the primes are only a few of many, those of other outputs stand for the ones that they could join.
        regarded = -1 if self.complete else space.inputs
        near, inside, point = primes.meeting(cube & regarded), primes.meeting(gap & regarded), gap
        for zero in open_inputs:
            if not point >> zero & 3:
                literal = zero + (
                    (inside & primes.holding[zero]).bit_count() > (inside & primes.holding[zero + 1]).bit_count()
                )
                point, inside = point | 1 << literal, inside & ~primes.holding[literal ^ 1]
        while True:
            once, twice = primes.with_several(space.opposite(point & ~cube))
            inside, beside = near & ~once, near & once & ~twice
            gains = [
                (
                    (beside & primes.holding[literal ^ 1]).bit_count() - (inside & primes.holding[literal]).bit_count(),
                    literal,
                )
                for literal in bits.members(point & ~cube)
            ]
            space.steps += len(gains) * (5 + len(primes.members) // 500)
            moves = (point ^ 3 << (literal & ~1) for gain, literal in sorted(gains) if gain < 0)
            better = next((moved for moved in moves if all(other & space.inputs & ~moved for other in taken)), None)
            if better is None:
                return point
            point = better

    def _list_through(self, point: Cube, among: Bits) -> bool:
        """Add primes until each group of these rows that has the point, and fits in one term, is within one."""
        implicants, rows = self._implicants, self.points
        while True:
            forced = implicants.forced(point)
            if self._every_prime:
                edges = self._edges(point, forced)
                options = [[point ^ 1 << literal for literal in edge] for edge in edges]
                known = [point & ~prime for prime in self.primes.at(self.primes.meeting(point))]
                found = self._largest(point & ~forced, options, known)
                terms = None if found is None else [point ^ lost for lost in found]
            else:
                group = rows.with_all(forced) & among
                shared = bits.of(literal for literal in bits.members(point) if rows.holding[literal] & group == group)
                options = [[rows.holding[literal] for literal in edge] for edge in self._edges(point, shared)]
                group = reduce(and_, (reduce(or_, sets) for sets in options), group)
                known = [rows.with_all(prime & ~shared) & group for prime in self.primes.at(self.primes.meeting(point))]
                found = self._largest(group, options, known)
                terms = None if found is None else [reduce(and_, rows.at(each)) for each in found]
            if terms is None:
                return False
            right = [term for term in terms if implicants.implies(term)]
            for term in right:
                if self._every_prime or not self.primes.containing(term):
                    self.primes.add(term if self._every_prime else implicants.prime(term))
            if len(right) == len(terms):
                return True

    def _edges(self, point: Cube, held: Cube) -> list[list[int]]:
        """Least sets of the point's literals of which a term needs one each, beside those that it holds anyway."""
        negatives, edges = self._implicants.negatives, list[Cube]()
        left = negatives.at(negatives.everything ^ negatives.with_any(held))
        left = sorted({negative & point for negative in left}, key=int.bit_count)
        while left:
            edges.append(edge := left[0])
            self._space.steps += len(left)
            left = [other for other in left if other & edge != edge]
        return list(map(bits.members, edges))

    def _largest(self, whole: Bits, options: Sequence[Sequence[Bits]], known: Sequence[Bits]) -> list[Bits] | None:
        """The largest parts of a set that lie within one of each list of options, but within no known set; None if they
        grow too many. This is Berge's multiplication of a hypergraph's edges."""
        known = self._maximal(set(known), [])
        parts = self._maximal({whole}, known)
        for sets in options:
            sets = self._maximal({whole & each for each in sets}, [])
            staying = [part for part in parts if any(part & each == part for each in sets)]
            self._space.steps += 10 + 2 * len(parts) * len(sets)
            if len(staying) < len(parts):
                cut = {part & each for part in set(parts).difference(staying) for each in sets}
                if len(cut) + len(staying) > MOST_GROUPS:
                    return None
                parts = staying + self._maximal(cut, [*known, *staying])
        return parts

    def _maximal(self, sets: set[Bits], larger: Sequence[Bits]) -> list[Bits]:
        kept = list(larger)
        for each in sorted(sets, key=int.bit_count, reverse=True):
            if each not in map(each.__and__, kept):
                kept.append(each)
        self._space.steps += 10 + len(sets) * (3 + len(kept) // 2)
        return kept[len(larger) :]


def cover_by_all_primes(state: SearchState) -> Slices:
    listing = state.shared(Listing)
    try:
        yield from listing.run()
    except LimitError:
        return
    yield from _Minimum(state, PrimeChart(state.shared(Covers), listing.primes or (), True, True)).solve(state.deadline)


def cover_by_some_primes(state: SearchState) -> Slices:
    """It gives way once all the primes are listed."""
    implicants, primes = state.shared(Covers), set()
    for term in implicants.terms_of(state.closest.concept) if state.closest else ():
        primes.add(implicants.prime(term))
        yield implicants.space.effort()
    lengths_count = state.measure == LITERALS or state.constraints.literals is not None
    for effort in _Minimum(state, PrimeChart(implicants, sorted(primes), False, lengths_count)).solve(state.deadline):
        yield effort
        if state.shared(Listing).primes is not None:
            return


class _Minimum(Chart):
    """The search for the state's best cover.

    Where an earlier goal caps the terms or the literals at their minimum, each of those is priced above all that the
    others can add up to. The cheapest cover then keeps the cap, and its cost less the cap's is the goal's.
    """

    def __init__(self, state: SearchState, chart: PrimeChart) -> None:
        self._state, self._chart, self._implicants = state, chart, state.shared(Covers)
        caps, dear = state.constraints, (state.upper or 0) + 1
        if state.measure == LITERALS:
            self._prices = Prices(0 if caps.size is None else dear, 1)
            self._allowance = self._prices.of(caps.size or 0, 0)
        else:
            self._prices = Prices(1, 0 if caps.literals is None else dear)
            self._allowance = self._prices.of(0, caps.literals or 0)

    def matrix(self) -> tuple[list[list[int]], list[int]]:
        return self._chart.holders, self._chart.costs(self._prices)

    def attempt(self, columns: list[int]) -> Sliced[list[Cube]]:
        space, terms = self._implicants.space, self._chart.terms(columns)
        before = space.spent
        if not (missed := (yield from self._chart.missed_by(terms))):
            self._implicants.offer_if_better(terms)
            yield space.effort()
            self.rest = _SOLVING_FOR_EACH_ATTEMPT * (space.spent - before)
        return missed

    def extend(self, rows: list[Cube]) -> Sliced[bool]:
        return self._chart.extend(rows)

    def prove(self, cover: SetCover) -> None:
        self._state.prove(self._state.measure, cover.lower - self._allowance, partial(self._certificate, cover.proof()))

    def _certificate(self, proof: Proof) -> Certificate:
        chart, text = self._chart, self._implicants.space.text
        evidence = {
            "points": [text(chart.points.members[row]) for row in proof.rows],
            "terms": list(map(text, chart.terms(proof.columns))),
            **self._prices._asdict(),
        }
        reason = f"Even {counted(len(proof.rows), 'chosen row')} of the function cannot be covered within the limit."
        return Certificate((), reason, "chart", evidence | proof.evidence())


def covers_within(state: SearchState) -> Iterator[Candidate]:
    """Every cover by primes within the state's caps, which are the minima of some goals, the size among them.

    The covers other than one with the primes p1, p2, ... are those without p1, those with p1 but without p2, and so on.
    Each of these cases is split likewise round the first cover that is found in it (Lawler, 1972).
    """
    implicants, listing, deadline = state.shared(Covers), state.shared(Listing), state.deadline
    with suppress(LimitError):
        finished(listing.run(), deadline)
    chart = PrimeChart(implicants, listing.primes or (), listing.primes is not None, every_prime=True)
    size, literals = state.constraints.size or 0, state.constraints.literals
    prices = Prices(1, 0) if literals is None else Prices(literals + 1, 1)
    if literals and _Subchart(chart, prices, prices.of(size, literals) - 1).completion(deadline):
        prices = Prices(1, size + 1)  # Fewer terms would do, so the literals came first.
    waiting: list[tuple[Sequence[int], Sequence[int]]] = [((), ())]
    while waiting:
        taken, banned = waiting.pop()
        found = _Subchart(chart, prices, prices.of(size, literals or 0), taken, banned).completion(deadline)
        if found is not None:
            terms = chart.terms((*taken, *found))
            if not state.problem.admits(candidate := state.problem.measured(implicants.concept_of(terms))):
                raise AssertionError("a cover of the chart failed its check")
            yield candidate
            essential = {columns[0] for columns in chart.holders if len(columns) == 1}
            found.sort(key=lambda column: column not in essential)
            waiting += (([*taken, *found[:i]], [*banned, c]) for i, c in enumerate(found) if c not in essential)


@dataclass
class _Subchart(Chart):
    """The search for a cover within a budget that has some primes and lacks some others."""

    chart: PrimeChart
    prices: Prices
    budget: int
    taken: Sequence[int] = ()
    banned: Sequence[int] = ()
    found: list[int] | None = None
    rest: float = 0.0

    def completion(self, deadline: Deadline) -> list[int] | None:
        """The primes to add to the taken ones, if there are any."""
        for _ in self.solve(deadline):
            deadline.check()
            if self.found is not None:
                break
        if self.found is None and self.lower < self.enough():
            raise LimitError("the search for another cover is too large")
        return self.found

    def matrix(self) -> tuple[list[set[int]], list[int]]:
        taken, banned = set(self.taken), set(self.banned)
        holders = [set(columns) - banned for columns in self.chart.holders if taken.isdisjoint(columns)]
        return holders, self.chart.costs(self.prices)

    def attempt(self, columns: list[int]) -> Sliced[list[Cube]]:
        missed = yield from self.chart.missed_by(self.chart.terms((*self.taken, *columns)))
        if not missed and sum(map(self.chart.costs(self.prices).__getitem__, columns)) < self.enough():
            self.found = columns
        return missed

    def extend(self, rows: list[Cube]) -> Sliced[bool]:
        return self.chart.extend(rows)

    def prove(self, cover: SetCover) -> None:
        """The bound holds for this case alone, so the state is not told."""

    def enough(self) -> float:
        return 1 + self.budget - sum(map(self.chart.costs(self.prices).__getitem__, self.taken))
