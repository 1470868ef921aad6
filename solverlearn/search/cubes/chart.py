"""The prime chart, built only as far as the answer needs it.

Its rows are some points on which the function is 1. A bound on covering those holds for the whole function. If their
best cover misses other points, some of these join the rows; if it misses none, it is the answer.

Its columns are all the primes if those can be listed. Otherwise they are one prime for each largest group of rows that
fits in one term, which can be a few thousand where the primes are 10^15 (compare the signature cubes of McGeer,
Sanghavi, Brayton and Sangiovanni-Vincentelli, 1993).
"""

import math
from collections import deque
from collections.abc import Iterable, Sequence
from functools import reduce
from operator import and_, or_

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import Cube
from solverlearn.search.base import Sliced
from solverlearn.search.cubes.algebra import Index
from solverlearn.search.cubes.implicants import Implicants

_MOST_GROUPS = 1_500
_MOST_ENTRIES = 4_000_000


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

    def costs(self, per_term: int, per_literal: int) -> list[int]:
        return [per_term + per_literal * self._space.length(prime) for prime in self.primes.members]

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
                if len(cut) + len(staying) > _MOST_GROUPS:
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
