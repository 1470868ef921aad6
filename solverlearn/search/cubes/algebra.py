"""Terms with outputs, the unate recursion on their covers, and what the searches ask about a function.

The rows on which a function is 0 can need far more cubes than those on which it is 1, so they are never worked out in
full. A term is tried against the negatives that are known. If it passes, it is checked exactly, and a failure is a new
negative.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import BooleanFunction, Cover, Cube, cover_from, line_of
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import LimitError
from solverlearn.search.state import SearchState

_STEP_SECONDS = 1e-7
_STEPS_A_SLICE = 20_000
_CURE = "the other --form may be far smaller"


class Space:
    """The literals of so many inputs and outputs. It counts the work that is done in it."""

    def __init__(self, inputs: int, outputs: int, deadline: Deadline) -> None:
        self.first_output, self.width = 2 * inputs, 2 * inputs + outputs
        self.inputs = bits.everything(self.first_output)
        self.outputs = bits.everything(self.width) ^ self.inputs
        self.zeros = self.inputs // 3
        self.steps = 0
        self.spent = 0.0
        self._deadline = deadline

    def effort(self) -> float:
        """Since it was last asked for."""
        effort, self.steps = self.steps * _STEP_SECONDS, 0
        self.spent += effort
        return effort

    def pause(self) -> Iterator[float]:
        """The effort, once it is worth a turn."""
        if self.steps > _STEPS_A_SLICE:
            yield self.effort()

    def opposite(self, term: Cube) -> Cube:
        return (term & self.zeros) << 1 | term >> 1 & self.zeros

    def outputs_of(self, term: Cube) -> list[int]:
        """As the literals that would take them away."""
        return bits.members(self.outputs & ~term)

    def outputs_left(self, term: Cube, others: Sequence[Cube]) -> list[int]:
        """Those of the term's outputs for which no one of the others covers it."""
        lacking = self.inputs & ~term
        self.steps += 10 + len(others)
        return bits.members(reduce(and_, (other for other in others if not other & lacking), self.outputs & ~term))

    def for_output(self, terms: Sequence[Cube], output: int) -> list[Cube]:
        excluded = 1 << output
        self.steps += 3 + len(terms) // 2
        return [term for term in terms if not term & excluded]

    def terms(self, cover: Cover) -> list[Cube]:
        return [cube | self.outputs ^ outputs << self.first_output for cube, outputs in cover.items()]

    def cover(self, terms: Iterable[Cube]) -> Cover:
        return cover_from((term & self.inputs, (self.outputs & ~term) >> self.first_output) for term in terms)

    def length(self, term: Cube) -> int:
        return (term & self.inputs).bit_count()

    def text(self, term: Cube) -> str:
        outputs = (self.outputs & ~term) >> self.first_output
        return line_of(term & self.inputs, outputs, self.first_output // 2, self.outputs.bit_count())

    def gap(self, cube: Cube, others: Sequence[Cube]) -> Cube | None:
        """A part of the cube that meets none of the others; None if they cover it. Outputs are ignored."""
        denied, unknown = self.opposite(cube), self.inputs & ~cube
        waiting = [(cube, [other & unknown for other in others if not other & denied])]
        self.steps += 10 + len(others)
        while waiting:
            cube, rest = waiting.pop()
            while rest and all(rest):
                self.steps += 20 + 2 * len(rest)
                held = reduce(or_, rest)
                if unate := held & ~self.opposite(held):
                    cube, rest = cube | self.opposite(unate), [other for other in rest if not other & unate]
                    continue
                literal, contrary = self._split(rest)
                if rest[0] != literal:
                    waiting.append((cube | literal, _given(rest, literal, contrary)))
                cube, rest = cube | contrary, _given(rest, contrary, literal)
            if not rest:
                return cube
        return None

    def complement(self, cubes: list[Cube], known: dict[frozenset[Cube], list[Cube]]) -> list[Cube]:
        """Cubes for all the other rows. LimitError if they are too many. `known` remembers, and starts empty."""
        if not cubes or not all(cubes):
            return [] if cubes else [0]
        if (key := frozenset(cubes)) not in known:
            try:
                known[key] = self._complement(list(key), known)
            except RecursionError:
                raise LimitError(f"the other rows depend on too many inputs to be worked out; {_CURE}") from None
        return known[key]

    def _complement(self, cubes: list[Cube], known: dict[frozenset[Cube], list[Cube]]) -> list[Cube]:
        if shared := reduce(and_, cubes):
            outside = [1 << (literal ^ 1) for literal in bits.members(shared)]
            return outside + self.complement([cube ^ shared for cube in cubes], known)
        if units := reduce(or_, (cube for cube in cubes if cube.bit_count() == 1), 0):
            if units & (forced := self.opposite(units)):
                return []
            return sorted(map(forced.__or__, self.complement(_given(cubes, forced, units), known)))
        literal, contrary = self._split(cubes)
        one = set(self.complement(_given(cubes, literal, contrary), known))
        other = set(self.complement(_given(cubes, contrary, literal), known))
        held = reduce(or_, cubes)  # Where the input occurs one way only, one half's complement is within the other's.
        lifted = {cube | literal if held & contrary else cube for cube in one - other}
        found = sorted({*one & other, *lifted, *map(contrary.__or__, other - one)})
        limits.require(len(found), limits.PLA_CUBES, "cubes for the other rows", _CURE)
        return found

    def _split(self, cubes: list[Cube]) -> tuple[Cube, Cube]:
        """A literal of the shortest cube whose input is in many short ones, and its opposite. This sorts the cubes."""
        self._deadline.check()
        self.steps += 30 + 3 * len(cubes)
        cubes.sort(key=int.bit_count)
        common = cubes[0]
        for cube in cubes[1:16]:
            if not common & common - 1:
                break
            common = common & (cube | self.opposite(cube)) or common
        return common & -common, self.opposite(common & -common)


def _given(cubes: list[Cube], literal: Cube, contrary: Cube) -> list[Cube]:
    return [cube & ~literal for cube in cubes if not cube & contrary]


class Index:
    """A growing list of sets of literals, with the members that hold each literal as a bit set."""

    def __init__(self, space: Space, members: Sequence[Cube] = ()) -> None:
        self.members = list(members)
        self.holding = bits.transpose(self.members, space.width)
        self.everything = bits.everything(len(self.members))
        self._space = space
        space.steps += 500 + len(members) * (3 + space.width // 64)

    def add(self, member: Cube) -> None:
        new = 1 << len(self.members)
        self.members.append(member)
        self.everything |= new
        for literal in self._counted(member):
            self.holding[literal] |= new

    def at(self, places: Bits) -> list[Cube]:
        self._space.steps += 20 + places.bit_count() + len(self.members) // 200
        return [self.members[place] for place in bits.members(places)]

    def with_any(self, literals: Bits) -> Bits:
        return reduce(or_, map(self.holding.__getitem__, self._counted(literals)), 0)

    def with_all(self, literals: Bits) -> Bits:
        """Of terms or points, those within the term that has these literals."""
        return reduce(and_, map(self.holding.__getitem__, self._counted(literals)), self.everything)

    def with_several(self, literals: Bits) -> tuple[Bits, Bits]:
        """The members with at least one of the literals, and those with at least two."""
        once = twice = 0
        for holding in map(self.holding.__getitem__, self._counted(literals, 3)):
            twice |= once & holding
            once |= holding
        return once, twice

    def containing(self, term: Cube) -> Bits:
        return self.everything ^ self.with_any(bits.everything(self._space.width) ^ term)

    def meeting(self, term: Cube) -> Bits:
        space = self._space
        if not self.members:
            return 0
        return self.everything ^ (self.with_any(space.opposite(term)) | self.with_all(space.outputs & ~term))

    def _counted(self, literals: Bits, times: int = 1) -> list[int]:
        self._space.steps += 30 + times * literals.bit_count() * (1 + len(self.members) // 2_500)
        return bits.members(literals)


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
