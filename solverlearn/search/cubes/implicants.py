"""What the searches ask about the function: whether a term implies it, and what some terms leave uncovered.

The rows on which it is 0 can need far more cubes than those on which it is 1, so they are never worked out in full. A
term is tried against the negatives that are known. If it passes, it is checked exactly, and a failure is a new
negative.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import BooleanFunction, Cover, Cube, cover_from
from solverlearn.core.deadline import Deadline
from solverlearn.search.cubes.algebra import Index, Space
from solverlearn.search.state import SearchState

_NEGATIVES_AT_ONCE = 8
_FRUITLESS_TERMS = 200


class Implicants:
    def __init__(self, function: BooleanFunction, deadline: Deadline) -> None:
        self.space = space = Space(len(function.names), len(function.outputs), deadline)
        self.free = Index(space, space.terms(function.free))
        everywhere = {0: bits.everything(len(function.outputs))}
        on = function.on if function.on is not None else self._without(everywhere, function.off or {}, function.free)
        self.on = _without_contained(space, space.terms(on))
        off = None if function.off is None else self._without(function.off, function.free)
        self.off = None if off is None else Index(space, space.terms(off))
        """Without don't-cares. None where it is all that `allowed` leaves."""
        self.allowed = Index(space, self.on.members + self.free.members) if function.free else self.on
        self.negatives = Index(space)
        """Each is a cube on which one output is 0, as the literals that reject it."""

    def implies(self, term: Cube) -> bool:
        return self.negatives.with_any(term) == self.negatives.everything and not self._learn(term)

    def forced(self, term: Cube) -> Cube:
        """The literals of an implicant that alone reject a known negative, so that every larger one has them."""
        once, twice = self.negatives.with_several(term)
        alone, holding = once & ~twice, self.negatives.holding
        return bits.of(literal for literal in bits.members(term) if holding[literal] & alone)

    def prime(self, term: Cube, reluctance: Callable[[int], float] = float) -> Cube:
        """A prime round an implicant. The literals that there is least reluctance to lose are the first to go."""
        literals, negatives = sorted(bits.members(term), key=reluctance), self.negatives
        while True:
            prime = self._hitting(literals, negatives.holding, negatives.everything)
            if not self._learn(prime):
                return prime

    def missed(self, term: Cube, others: Index, among: Bits, listed: bool = False) -> Iterator[tuple[Cube, list[Cube]]]:
        """Cubes with one output each, and for each some cubes to take away from it. What is then left are the term's
        points on which the function is 1, and that none of some other terms covers. A `listed` term is one of `on`."""
        space, whole = self.space, listed or self.off is None
        near = others.at(others.meeting(term) & among) + self.free.at(self.free.meeting(term))
        own = [term] if whole else self.on.at(self.on.meeting(term))
        for output in space.outputs_left(term, near):
            taken = space.for_output(near, output)
            for cube in space.for_output(own, output):
                yield (term | cube | space.outputs) ^ 1 << output, taken

    def is_needed(self, term: Cube, others: Index, among: Bits) -> bool:
        return any(self.space.gap(*pair) is not None for pair in self.missed(term, others, among))

    def is_positive(self, point: Cube) -> bool:
        return bool(self.on.meeting(point)) and not self.free.meeting(point)

    def _learn(self, term: Cube) -> bool:
        """Whether the term is wrong somewhere. If so, it now fails on a known negative."""
        space, known = self.space, len(self.negatives.members)
        side = self.allowed if self.off is None else self.off
        near = side.at(side.meeting(term))
        for output in space.outputs_left(term, near) if self.off is None else space.outputs_of(term):
            cubes = space.for_output(near, output)
            if self.off is not None:
                rejecting = list(map(space.opposite, cubes[:_NEGATIVES_AT_ONCE]))
            elif (gap := space.gap(term, cubes)) is not None:
                # The larger a negative, the more terms it rules out. What the term says is given up first.
                against = sorted(bits.members(space.opposite(gap)), key=lambda literal: not term >> (literal ^ 1) & 1)
                rejecting = [self._hitting(against, side.holding, side.everything ^ side.holding[output])]
            else:
                continue
            for literals in rejecting:
                self.negatives.add(literals | 1 << output)
        return len(self.negatives.members) > known

    def _hitting(self, literals: Sequence[int], holding: Sequence[Bits], wanted: Bits) -> Bits:
        """Some of the literals, of which each wanted member holds one and none can be spared. The first go first."""
        later = [0]
        for literal in reversed(literals):
            later.append(later[-1] | holding[literal])
        self.space.steps += 50 + len(literals) * (5 + wanted.bit_length() // 1_000)
        kept = 0
        for literal, rest in zip(literals, reversed(later[:-1]), strict=True):
            if wanted & rest != wanted:
                kept, wanted = kept | 1 << literal, wanted & ~holding[literal]
        return kept

    def _without(self, cover: Cover, *removed: Cover) -> Cover:
        space, pairs = self.space, list[tuple[Cube, Bits]]()
        if not any(removed):
            return cover
        index = Index(space, [term for each in removed for term in space.terms(each)])
        for term in space.terms(cover):
            cube, near = term & space.inputs, index.meeting(term)
            for output in space.outputs_of(term):
                parts = [other & space.inputs & ~cube for other in index.at(near & ~index.holding[output])]
                pairs += ((cube | rest, 1 << output - space.first_output) for rest in space.complement(parts, {}))
            limits.require(len(pairs), 10 * limits.PLA_CUBES, "cubes for the other rows")
        return cover_from(pairs)


def _without_contained(space: Space, terms: list[Cube]) -> Index:
    """Without those that lie within another, for as long as looking for them pays."""
    index = Index(space, sorted(terms, key=int.bit_count))
    left, fruitless, place = index.everything, 0, -1
    while fruitless < _FRUITLESS_TERMS and (later := left >> place + 1):
        place += 1 + bits.lowest(later)
        within = index.with_all(index.members[place]) & left ^ 1 << place
        left, fruitless = left ^ within, 0 if within else fruitless + 1
    return index if left == index.everything else Index(space, index.at(left))


class Covers(Implicants):
    """With the way between terms and a state's concepts. Ask for it with `state.shared(Covers)`."""

    def __init__(self, state: SearchState) -> None:
        super().__init__(state.table, state.deadline)
        self._state = state

    def concept_of(self, terms: Iterable[Cube]) -> Concept:
        form: Any = self._state.problem.concept_class.form
        concept: Concept = form.from_cover(self.space.cover(terms), self._state.table)
        return concept

    def terms_of(self, concept: Any) -> list[Cube]:
        return self.space.terms(concept.cover(self._state.table))

    def offer(self, terms: Sequence[Cube]) -> None:
        self.space.steps += 300 * (len(terms) + len(self.on.members))
        self._state.offer_concept(self.concept_of(terms), self._state.searching)

    def offer_if_better(self, terms: Sequence[Cube]) -> None:
        """Checking an offer takes a while."""
        measure, upper = self._state.measure, self._state.upper
        if upper is None or measure.size * len(terms) + measure.literals * sum(map(self.space.length, terms)) < upper:
            self.offer(terms)
