"""Cubes, the rows of bits on which some literals hold, and Boolean functions that are given by them and not by rows.

Every answer about a function is checked with this module. The searches have their own.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import or_
from typing import Any, NoReturn, TypeAlias

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.column import Column
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Cases, Expression, Literal, Not, Op, Or, Xor, features
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Frame, Sample, Target, assemble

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


CUBES = "cubes"
"""The name of the one method that takes a function."""
TOO_WIDE = (
    "these cubes stand for too many rows to list, and as cubes they can only be learned without errors, in the classes "
    "dnf, cnf, k-term-dnf and k-clause-cnf"
)


@dataclass(frozen=True, eq=False, init=False, repr=False)
class BooleanFunction(Sample):
    """A sample whose cubes stand for its rows. Its frame has the inputs, and no rows of its own.

    `off` and `on` say where each output is 0 and 1. They share no row but don't-cares, and one of them may be None, for
    all the rows that the other leaves. A row of `free` is a don't-care wherever else it is listed, and so is a row that
    is listed nowhere.
    """

    outputs: tuple[str, ...]
    off: Cover | None
    on: Cover | None
    free: Cover

    def __init__(
        self,
        inputs: Sequence[str],
        outputs: Sequence[str],
        *,
        on: Cover | None = None,
        off: Cover | None = None,
        free: Cover | None = None,
        reading: Mapping[str, Any] | None = None,
    ) -> None:
        nothing = np.zeros(0, np.bool_)
        frame = Frame(tuple(Column.of_bits(name, nothing) for name in inputs), 0)
        vars(self).update(vars(assemble(frame, nothing, Target(outputs[0]), reading=reading)))
        vars(self).update(outputs=tuple(outputs), on=on, off=off, free=free or {})

    def __repr__(self) -> str:
        return f"<BooleanFunction: {counted(len(self.names), 'input')}, {counted(len(self.outputs), 'output')}>"

    @cached_property
    def literals(self) -> list[Expression]:
        """In the order in which a cube numbers them."""
        return [Literal(name, Op.EQ, value) for name in self.names for value in (0, 1)]

    def take(self, indices: object) -> NoReturn:
        raise InputError(TOO_WIDE)

    def over(self, inputs: Sequence[str], outputs: Sequence[str]) -> "BooleanFunction":
        """With these inputs, which include its own, and these of its outputs, in the order given."""
        if (tuple(inputs), tuple(outputs)) == (self.names, self.outputs):
            return self
        own = {name: place for place, name in enumerate(self.names)}
        literals = [2 * own.get(name, len(own)) + value for name in inputs for value in (0, 1)]
        kept = list(map(self.outputs.index, outputs))

        def moved(cover: Cover | None) -> Cover | None:
            if not cover:
                return cover
            cubes = cover if tuple(inputs) == self.names else bits.select(list(cover), 2 * len(own) + 2, literals)
            if len(kept) == 1:
                listed = [each >> kept[0] & 1 for each in cover.values()]
            else:
                listed = bits.select(list(cover.values()), len(self.outputs), kept)
            return cover_from(zip(cubes, listed, strict=True))

        on, off, free = map(moved, (self.on, self.off, self.free))
        return BooleanFunction(inputs, outputs, on=on, off=off, free=free, reading=self.reading)

    def by_output(self) -> tuple["BooleanFunction", ...]:
        """Each remembers which output of its file it is."""
        functions = tuple(copy(self.over(self.names, [name])) for name in self.outputs)
        for function in functions:
            vars(function).update(reading={**self.reading, "output": function.outputs[0]})
        return functions

    def complement(self) -> "BooleanFunction":
        return BooleanFunction(self.names, self.outputs, on=self.off, off=self.on, free=self.free)

    def lookup(self, cover: Cover) -> Lookup:
        return Lookup(cover, len(self.names), len(self.outputs))

    def where(self, value: bool, cube: Cube, outputs: Bits, *outside: Lookup) -> Iterator[tuple[Cube, int]]:
        """Parts of the cube, beyond some covers, on which one of the outputs must have this value; at least one for
        each output that has any."""
        own, other, free = self._lookups[value], self._lookups[not value], self._lookups[2]
        if (self.on if value else self.off) is None:
            yield from uncovered(cube, outputs, [other, free, *outside])
        elif outputs:
            for listed, listed_for in own.meeting(cube, outputs):
                yield from uncovered(cube | listed, listed_for, [free, *outside])

    def faults(self, cover: Cover, value: bool) -> Iterator[tuple[Cube, int]]:
        """Where a formula is wrong that has this value on the cover's rows, and the other value elsewhere."""
        given = self._lookups[value].cover
        for cube, outputs in cover.items():
            yield from self.where(not value, cube, outputs & ~given.get(cube, 0))
        yield from self.where(value, 0, bits.everything(len(self.outputs)), self.lookup(cover))

    @cached_property
    def _lookups(self) -> list[Lookup]:
        return [self.lookup(cover or {}) for cover in (self.off, self.on, self.free)]


class Expansion:
    """Past the limit on cubes it raises LimitError, with this `cure`."""

    def __init__(self, inputs: Sequence[str], cure: str) -> None:
        self._zero = {name: 1 << 2 * index for index, name in enumerate(inputs)}
        self._cure = cure

    def cubes(self, expression: Expression, value: bool) -> list[Cube]:
        """Cubes that cover just the rows on which the expression has this value."""
        try:
            return self._multiplied(expression, value)
        except LimitError:
            if 2 ** len(features(expression)) > limits.PLA_CUBES:
                raise
        return self._tabulated(expression, value)

    def _multiplied(self, expression: Expression, value: bool) -> list[Cube]:
        cubes, product = self._multiplied, self._product
        match expression:
            case Literal(feature, Op.EQ | Op.NE as op, 0 | 1 | "0" | "1" as bit):
                return [self._zero[feature] << (int(bit) ^ (op is Op.NE) ^ (not value))]
            case Not(part):
                return cubes(part, not value)
            case And(parts) | Or(parts) if isinstance(expression, Or) == value:
                return self._union(cubes(part, value) for part in parts)
            case And(parts) | Or(parts):
                factors = [cubes(part, value) for part in parts]
                term = reduce(or_, (factor[0] for factor in factors if len(factor) == 1), 0)
                start = [] if term & opposite(term) else [term]
                return reduce(product, (factor for factor in factors if len(factor) != 1), start)
            case Xor(parts):
                even, odd = [0], list[Cube]()
                for part in parts:
                    on, off = cubes(part, True), cubes(part, False)
                    even, odd = (
                        self._union([product(even, off), product(odd, on)]),
                        self._union([product(even, on), product(odd, off)]),
                    )
                return odd if value else even
            case Cases(branches, otherwise):
                found, waiting = [], [0]
                for condition, result in branches:
                    found += product(product(cubes(condition, True), cubes(result, value)), waiting)
                    waiting = product(waiting, cubes(condition, False))
                return self._union([found, product(waiting, cubes(otherwise, value))])
        return self._tabulated(expression, value)

    def _tabulated(self, expression: Expression, value: bool) -> list[Cube]:
        """One cube for each row of the truth table, over the inputs that the expression reads."""
        names = features(expression)
        self._require(2 ** len(names))
        rows, minterms = np.arange(2 ** len(names)), [0]
        frame = Frame(tuple(Column.of_bits(name, rows >> place & 1) for place, name in enumerate(names)), len(rows))
        for name in names:
            minterms = [cube | self._zero[name] << bit for bit in (0, 1) for cube in minterms]
        return [minterms[row] for row in rows[bits.unpack(evaluate(expression, frame), len(rows)) == value].tolist()]

    def _union(self, groups: Iterable[list[Cube]]) -> list[Cube]:
        cubes: dict[Cube, None] = {}
        for group in groups:
            cubes.update(dict.fromkeys(group))
            self._require(len(cubes))
        return list(cubes)

    def _product(self, left: list[Cube], right: list[Cube]) -> list[Cube]:
        """A cube that lies within one on the right stays as it is, and absorbs its other products."""
        limits.require(len(left) * len(right), 20 * limits.PLA_CUBES, "products of cubes", self._cure)
        denied = [(other, opposite(other)) for other in right]
        if len(denied) == 1:
            return [cube | other for other, contrary in denied for cube in left if not cube & contrary]
        products = ([cube | other for other, contrary in denied if not cube & contrary] for cube in left)
        return self._union([cube] if cube in own else own for cube, own in zip(left, products, strict=True))

    def _require(self, cubes: int) -> None:
        limits.require(cubes, limits.PLA_CUBES, "cubes in the normal form", self._cure)
