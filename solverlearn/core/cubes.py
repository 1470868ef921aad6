"""Cubes: the rows of bits on which some literals hold, and the exact test of whether some cubes cover another.

Every answer about a function is checked with this module. The searches have their own.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import TypeAlias

from solverlearn.core import bits
from solverlearn.core.bits import Bits

Cube: TypeAlias = Bits
"""A term, as a set of literals. Over bits, literal 2i + v says that input i is v."""
Cover: TypeAlias = dict[Cube, Bits]
"""Cubes, each with the outputs that it is listed for."""

_TO_DIGITS = str.maketrans("01-", "120")
_TO_MARKS = str.maketrans({f"{digit:x}": "-01?"[digit % 4] + "-01?"[digit // 4] for digit in range(16)})


def cube_from(marks: str) -> Cube:
    """From a 0, a 1 or a dash for each input, as in `10-`."""
    return int("0" + marks[::-1].translate(_TO_DIGITS), 4)


def marks_of(cube: Cube, inputs: int) -> str:
    return f"{cube:x}"[::-1].translate(_TO_MARKS)[:inputs].ljust(inputs, "-")


def line_of(cube: Cube, listed: Bits, inputs: int, outputs: int) -> str:
    """As a PLA has it: `10- 01`."""
    return f"{marks_of(cube, inputs)} {f'{listed:0{outputs}b}'[::-1]}"


def from_line(line: str, inputs: int, outputs: int) -> tuple[Cube, Bits]:
    """The reverse. ValueError or TypeError if it is no such line."""
    if not re.fullmatch(f"[-01]{{{inputs}}} [01]{{{outputs}}}", line):
        raise ValueError(f"{line[:60]!r} is no cube of this function")
    return cube_from(line[:inputs]), int(line[:inputs:-1], 2)


def opposite(literals: Bits) -> Bits:
    zeros = (4 << (literals.bit_length() | 1) - 1) // 3
    return (literals & zeros) << 1 | literals >> 1 & zeros


def cover_from(pairs: Iterable[tuple[Cube, Bits]]) -> Cover:
    """Equal cubes become one, and a cube for no output is left out."""
    cover: Cover = {}
    for cube, outputs in pairs:
        if outputs:
            cover[cube] = cover.get(cube, 0) | outputs
    return cover


class Lookup:
    """Finds the cubes of a cover that share a row with a given cube."""

    def __init__(self, cover: Cover, inputs: int, outputs: int) -> None:
        self.cover, self._pairs, self._widths = cover, list(cover.items()), (2 * inputs, outputs)

    @cached_property
    def _tolerant(self) -> list[Bits]:
        """For each literal, the cubes that lack its opposite."""
        holding = bits.transpose(list(self.cover), self._widths[0])
        return [bits.everything(len(self.cover)) ^ holding[literal ^ 1] for literal in range(len(holding))]

    @cached_property
    def _listed_for(self) -> list[Bits]:
        return bits.transpose(list(self.cover.values()), self._widths[1])

    def meeting(self, cube: Cube, outputs: Bits) -> list[tuple[Cube, Bits]]:
        """Each with those of the outputs that it is listed for."""
        found = reduce(or_, map(self._listed_for.__getitem__, bits.members(outputs)), 0) if self.cover else 0
        while cube and found:
            literal = cube.bit_length() - 1
            found &= self._tolerant[literal]
            cube ^= 1 << literal
        return [(self._pairs[index][0], self._pairs[index][1] & outputs) for index in bits.members(found)]


def uncovered(cube: Cube, outputs: Bits, covers: Sequence[Lookup]) -> Iterator[tuple[Cube, int]]:
    """Each output for which the covers leave some of the cube, with a part that they leave."""
    for each in covers:
        outputs &= ~each.cover.get(cube, 0)
    near = [pair for each in covers if outputs for pair in each.meeting(cube, outputs)]
    outputs &= ~reduce(or_, (listed for other, listed in near if other | cube == cube), 0)
    for output in bits.members(outputs):
        if (part := _outside(cube, {other & ~cube for other, listed in near if listed >> output & 1})) is not None:
            yield part, output


def _outside(cube: Cube, others: set[Cube]) -> Cube | None:
    """A part of the cube that meets none of the others, which lack its inputs. It tries both values of one input after
    another, unless one value is forced, or can only help."""
    waiting = [(cube, others)]
    while waiting:
        cube, others = waiting.pop()
        if not others:
            return cube
        if 0 in others:
            continue
        present = reduce(or_, others)
        if safe := opposite(present) & ~present:
            choices = [safe]
        else:
            shortest = sorted(others, key=int.bit_count)[:12]
            both_ways = [each | opposite(each) for each in shortest]
            literal = max(bits.members(shortest[0])[:12], key=lambda at: sum(each >> at & 1 for each in both_ways))
            choices = [1 << literal, 1 << (literal ^ 1)]
        for chosen in choices:
            denied = opposite(chosen)
            waiting.append((cube | chosen, {each & ~chosen for each in others if not each & denied}))
    return None
