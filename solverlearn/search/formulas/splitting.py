"""Whether some formula of so many leaves fits up to 64 rows: tabulate the small formulas, and split the others.

The table has one vector of values for each small formula, up to complement, in levels by its leaves. The smallest
child of a formula's root has at most half the leaves, so it is in the table. Under OR it rejects every negative, and
the rest must accept the positives that it leaves. AND is the dual, and under XOR it flips some labels.

Of all the children that would do, the search need only find the first in the table. So it skips one that is itself
joined by the root's operator, or that an earlier one outdoes, and the root's further children come later in the table.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Bits, Words
from solverlearn.core.errors import LimitError
from solverlearn.core.expression import And, Expression, Not, Or, Xor, constant
from solverlearn.search.base import Sliced, Slices
from solverlearn.solvers.kernels import NOTHING, SECONDS_PER_STEP, Ints, TwoD, first, inlined, kernel, tiered

MOST_ROWS = 64

_OR, _AND, _XOR = range(3)
_LEAVES, _WAY, _PLACE, _SEEN = range(4)
_DEPTH, _WAYS, _LEVELS, _STEPS = range(4)
_FOUND, _NONE = 1, 2
_MOST_PAIRS = 64_000_000
_FREE_PAIRS = 20_000
_BATCH = 2_000_000
_SECONDS_A_PAIR = 3e-8
_MOST_SEEN = 256
_DEEPEST = 64


class Splits(NamedTuple):
    """The table with its index, and a stack of the questions that are open, each about some rows."""

    vectors: Words
    """Sorted within each level."""
    roots: NDArray[np.uint8]
    """A bit for each operator that can be the root of a vector's smallest formula."""
    starts: Ints
    """Where the level of so many leaves starts."""
    boxes: TwoD[Words]
    """The AND and the OR of each block of 4 vectors, then of each block of 16, and so on."""
    tiers: Ints
    """Where the boxes of each size start."""
    sides: TwoD[Words]
    """For each question, the rows to reject and the rows to accept."""
    frames: TwoD[Ints]
    """For each question, its leaves, the operator and the child being tried, and how many children it has seen."""
    seen: TwoD[Words]
    """The rows that each of those children settled."""
    counters: Ints


@inlined
def _next_match(splits: Splits, place: int, stop: int, care: np.uint64, wanted: np.uint64) -> int:
    """The first vector from this place on that has the wanted values on these rows, or just their opposites."""
    steps, opposite = 1, care ^ wanted
    while place < stop:
        tier = min(first(np.uint64(place | 1 << 40)) >> 1, len(splits.tiers) - 1)
        while tier:
            box = splits.tiers[tier] + (place >> 2 * tier)
            ones, zeros = splits.boxes[box, 0] & care, ~splits.boxes[box, 1] & care
            steps += 2
            if (ones & opposite | zeros & wanted) and (ones & wanted | zeros & opposite):
                break
            tier -= 1
        if not tier:
            values = splits.vectors[place] & care
            if values == wanted or values == opposite:  # noqa: SIM109
                break
        steps += 1
        place += 1 << 2 * tier
    splits.counters[_STEPS] += steps
    return min(place, stop)


@inlined
def _is_outdone(splits: Splits, depth: int, settled: np.uint64) -> bool:
    """Whether an earlier child settled these rows too. If not, this one is noted."""
    count = splits.frames[depth, _SEEN]
    for earlier in range(count):
        if not settled & ~splits.seen[depth, earlier]:
            splits.counters[_STEPS] += earlier >> 1
            return True
    splits.counters[_STEPS] += count >> 1
    if count < _MOST_SEEN:
        splits.seen[depth, count] = settled
        splits.frames[depth, _SEEN] += 1
    return False


@kernel
def split(splits: Splits, steps: int) -> int:
    """Go on with the search. On _FOUND, the stack holds the children, and its top the formula for what they leave."""
    frames, sides, counters = splits.frames, splits.sides, splits.counters
    depth, pause = counters[_DEPTH], counters[_STEPS] + steps
    while depth >= 0 and counters[_STEPS] < pause:
        leaves, way, place = frames[depth, _LEAVES], frames[depth, _WAY], frames[depth, _PLACE] + 1
        zeros, ones, counters[_DEPTH] = sides[depth, 0], sides[depth, 1], depth
        if not zeros or not ones:
            return _FOUND
        if leaves <= counters[_LEVELS]:
            frames[depth, _PLACE] = _next_match(splits, 0, splits.starts[leaves + 1], zeros | ones, ones)
            if frames[depth, _PLACE] < splits.starts[leaves + 1]:
                return _FOUND
            depth -= 1
            continue
        if depth and frames[depth - 1, _WAY] == way:
            place = max(place, frames[depth - 1, _PLACE] + 1)
        stop = splits.starts[leaves // 2 + 1]
        place = _next_match(splits, place, stop, NOTHING if way == _XOR else sides[depth, way], NOTHING)
        if place == stop:
            frames[depth, _WAY], frames[depth, _PLACE], frames[depth, _SEEN] = way + 1, -1, 0
            depth -= way + 1 == counters[_WAYS]
            continue
        frames[depth, _PLACE], vector, root = place, splits.vectors[place], way
        if way == _XOR:
            flipped = vector & (zeros | ones)
            sides[depth + 1, 0], sides[depth + 1, 1] = zeros ^ flipped, ones ^ flipped
        else:
            is_plain = not vector & sides[depth, way]
            settled, root = (vector if is_plain else ~vector) & sides[depth, 1 - way], _OR if is_plain else _AND
            if not settled or splits.roots[place] >> root & 1 or _is_outdone(splits, depth, settled):
                continue
            sides[depth + 1, way], sides[depth + 1, 1 - way] = sides[depth, way], sides[depth, 1 - way] ^ settled
        if not splits.roots[place] >> root & 1:
            size = 1
            while splits.starts[size + 1] <= place:
                size += 1
            depth += 1
            frames[depth, _LEAVES], frames[depth, _WAY] = leaves - size, _OR
            frames[depth, _PLACE], frames[depth, _SEEN] = -1, 0
    counters[_DEPTH] = depth
    return _NONE if depth < 0 else 0


class FormulaTable:
    """`columns` has each variable's values on the rows. A vector is kept with a 0 on the last row."""

    def __init__(self, variables: Sequence[Expression], columns: Sequence[Bits], rows: int, with_xor: bool) -> None:
        self._everything, self._ways = (1 << rows) - 1, 3 if with_xor else 2
        self._leaves: dict[Bits, Expression] = {}
        for variable, column in zip(variables, columns, strict=True):
            is_plain = not column >> (rows - 1)
            self._leaves.setdefault(
                column if is_plain else column ^ self._everything, variable if is_plain else Not(variable)
            )
        self._levels = [np.zeros(0, np.uint64), np.array(sorted(self._leaves.keys() - {0}), np.uint64)]
        self._roots = [np.zeros(len(level), np.uint8) for level in self._levels]
        self._index()

    def formula(self, positives: Bits, leaves: int) -> Sliced[Expression | None]:
        """One with at most so many leaves that accepts just these rows. LimitError if the table has no room.

        A larger table makes the search quicker, so it grows whenever the search has taken as long as that would.
        """
        while len(self._levels) <= (leaves - 1 if self._pairs() < _FREE_PAIRS else leaves // 2):
            yield from self._grow()
        splits = self._question(self._everything ^ positives, positives, leaves, len(self._levels) - 1)
        spent = 0.0
        while not (answer := tiered(split, splits)):
            earlier, spent = spent, float(splits.counters[_STEPS]) * SECONDS_PER_STEP
            yield spent - earlier
            if self._pairs() <= min(_MOST_PAIRS, spent / _SECONDS_A_PAIR) and len(self._levels) < leaves:
                yield from self._grow()
                splits = splits._replace(**self._table)
                splits.counters[_LEVELS] += 1
        return self._spelled(splits) if answer == _FOUND else None

    def _pairs(self) -> int:
        """How many formulas the next level is chosen from."""
        sizes = list(map(len, self._levels))
        return (2 + self._ways) * sum(sizes[small] * sizes[-small] for small in range(1, len(sizes) // 2 + 1))

    def _grow(self) -> Slices:
        if self._pairs() > _MOST_PAIRS or len(self._levels) == _DEEPEST // 2:
            raise LimitError("the table of small formulas is full")
        joins: list[list[Callable[[Words, Words], Words]]] = [
            [np.bitwise_or],
            [np.bitwise_and, lambda a, b: a & ~b, lambda a, b: ~a & b],
            [np.bitwise_xor],
        ]
        by_root = []
        for ways in joins[: self._ways]:
            batches = [self._levels[0]]
            for small in range(1, len(self._levels) // 2 + 1):
                few, many = self._levels[small], self._levels[-small]
                for start in range(0, len(many), step := 1 + _BATCH // (1 + len(few))):
                    for join in ways:
                        made = join(few[:, None], many[start : start + step]).ravel()
                        batches.append(_distinct(made))
                        yield len(made) * _SECONDS_A_PAIR
            by_root.append(_distinct(np.concatenate(batches)))
        level = _distinct(np.concatenate(by_root))
        is_new = level != 0
        for earlier in self._levels:
            is_new[_places_in(level, earlier)] = False
        roots = np.zeros(len(level), np.uint8)
        for root, vectors in enumerate(by_root):
            roots[level.searchsorted(vectors)] |= 1 << root
            yield 0
        self._levels.append(level[is_new])
        self._roots.append(roots[is_new])
        self._index()

    def _index(self) -> None:
        vectors = np.concatenate(self._levels)
        ands, ors, boxes = vectors, vectors, [np.zeros((0, 2), np.uint64)]
        while len(ands) > 4:
            blocks = np.arange(0, len(ands), 4)
            ands, ors = np.bitwise_and.reduceat(ands, blocks), np.bitwise_or.reduceat(ors, blocks)
            boxes.append(np.column_stack([ands, ors]))
        starts = np.array([0, *accumulate(map(len, self._levels))])
        self._levels = np.split(vectors, starts[1:-1])
        self._table = {
            "vectors": vectors,
            "roots": np.concatenate(self._roots),
            "starts": starts,
            "boxes": np.concatenate(boxes),
            "tiers": np.array([0, *accumulate(map(len, boxes[:-1]))]),
        }

    def _question(self, zeros: Bits, ones: Bits, leaves: int, levels: int) -> Splits:
        sides, frames = np.zeros((_DEEPEST, 2), np.uint64), np.zeros((_DEEPEST, 4), np.int64)
        sides[0], frames[0] = (zeros, ones), (leaves, _OR, -1, 0)
        seen, counters = np.zeros((_DEEPEST, _MOST_SEEN), np.uint64), np.array([0, self._ways, levels, 0])
        return Splits(**self._table, sides=sides, frames=frames, seen=seen, counters=counters)

    def _spelled(self, splits: Splits) -> Expression:
        depth, sides, frames = splits.counters[_DEPTH], splits.sides.tolist(), splits.frames.tolist()

        def child(place: int, zeros: Bits, ones: Bits) -> Expression:
            """The vector, or else its complement, has these values."""
            vector = int(splits.vectors[place])
            return Not(self._of_vector(place)) if vector & zeros or ones & ~vector else self._of_vector(place)

        formula = child(frames[depth][_PLACE], *sides[depth]) if all(sides[depth]) else constant(bool(sides[depth][1]))
        for (_, way, place, _), (zeros, ones) in reversed(list(zip(frames, sides[:depth], strict=False))):
            formula = (Or, And, Xor)[way]((child(place, zeros * (way == _OR), ones * (way == _AND)), formula))
        return formula

    def _of_vector(self, place: int) -> Expression:
        """The table keeps no formulas, so this one is found again among the smaller ones."""
        vector, leaves = int(self._table["vectors"][place]), int(self._table["starts"].searchsorted(place, "right")) - 1
        if leaves == 1:
            return self._leaves[vector]
        splits = self._question(self._everything ^ vector, vector, leaves, leaves - 1)
        while not tiered(split, splits):
            pass
        return self._spelled(splits)


def _distinct(values: Words) -> Words:
    """Sorted in place. `np.unique` would hash them, which is several times slower."""
    values.sort()
    return np.compress(np.append(True, values[1:] != values[:-1])[: len(values)], values)


def _places_in(level: Words, values: Words) -> Ints:
    """Of those values that it holds."""
    places = level.searchsorted(values)
    places = places[places < len(level)]
    return np.compress(level[places] == values[: len(places)], places)
