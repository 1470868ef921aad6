"""A Boolean function with one or more outputs, given by cubes, so that its rows are never listed."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.column import Column
from solverlearn.core.cubes import Cover, Cube, Lookup, cover_from, uncovered
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Expression, Literal, Op
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Frame, Sample, Target, assemble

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
