"""Terms with outputs, an index of them, and the unate recursion of Brayton, Hachtel, McMullen and
Sangiovanni-Vincentelli (1984): split on an input that occurs both ways, until none does."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_, or_

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import Cover, Cube, cover_from, line_of
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import LimitError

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
