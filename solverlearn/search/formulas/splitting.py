"""Whether some formula of so many leaves fits up to 64 rows: tabulate the small formulas, and split the others.

The table has one vector of values for each small formula, up to complement, in levels by its leaves. The smallest
child of a formula's root has at most half the leaves, so it is in the table. Under OR it rejects every negative, and
the rest must accept the positives that it leaves. AND is the dual, and under XOR it flips some labels.

Of all the children that would do, the search need only find the first in the table. So it skips one that is itself
joined by the root's operator, or that an earlier one outdoes, and the root's further children come later in the table.
Under XOR it finds the last instead, since the small children that are left can then be looked up together.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.bits import Bits, Flags, Words
from solverlearn.core.errors import LimitError
from solverlearn.core.expression import And, Expression, Not, Or, Xor, constant
from solverlearn.search.base import Sliced, Slices
from solverlearn.solvers.kernels import NOTHING, ONE, SECONDS_PER_STEP, Ints, TwoD, first, inlined, kernel, tiered

MOST_ROWS = 64

_OR, _AND, _XOR = range(3)
_LEAVES, _WAY, _PLACE, _SEEN = range(4)
_DEPTH, _WAYS, _LEVELS, _STEPS = range(4)
_FOUND, _NONE = 1, 2
_KNOWN = 8
_MOST_PAIRS = 40_000_000
_FREE_PAIRS, _CHEAP_PAIRS = 20_000, 10_000_000
_BATCH = 2_000_000
_SECONDS_A_PAIR, _SECONDS_A_STEP = 1e-7, 4 * SECONDS_PER_STEP
_MOST_SEEN = 256
_DEEPEST = 64
_BLOCK = 32
_GOLDEN, _PLACES = np.uint64(0x9E3779B97F4A7C15), np.uint64(63)


class Splits(NamedTuple):
    """The table with its index, and a stack of the questions that are open, each about some rows."""

    vectors: Words
    """Sorted within each level, and padded to whole blocks."""
    roots: NDArray[np.uint8]
    """A bit for each operator that can be the root of a vector's smallest formula."""
    starts: Ints
    """Where the level of so many leaves starts."""
    boxes: TwoD[Words]
    """The AND and the OR of each block of vectors, then of each 4 blocks, of each 16, and so on."""
    tiers: Ints
    """Where the boxes of each size start."""
    hashes: Words
    """A Bloom filter of the vectors. It answers most questions that are about all the rows."""
    sides: TwoD[Words]
    """For each question, the rows to reject and the rows to accept."""
    frames: TwoD[Ints]
    """For each question, its leaves, the operator and the child being tried, and how many children it has seen."""
    seen: TwoD[Words]
    """The rows that each of those children settled."""
    counters: Ints


@inlined
def _hash(vector: Any, words: int) -> tuple[Any, Any]:
    """One of so many words, and four of its bits."""
    mixed = (vector ^ vector >> np.uint64(29)) * _GOLDEN
    mask = ONE << (mixed >> np.uint64(8) & _PLACES) | ONE << (mixed >> np.uint64(14) & _PLACES)
    mask |= ONE << (mixed >> np.uint64(20) & _PLACES) | ONE << (mixed >> np.uint64(26) & _PLACES)
    return (mixed >> np.uint64(32)) * np.uint64(words) >> np.uint64(32), mask


@inlined
def _next_match(splits: Splits, place: int, stop: int, care: np.uint64, wanted: np.uint64) -> int:
    """The first vector from this place on that has the wanted values on these rows, or just their opposites."""
    steps, opposite, vectors = 1, care ^ wanted, splits.vectors
    while place < stop:
        block = place // _BLOCK
        tier = min(first(np.uint64(block | 1 << 40)) >> 1, len(splits.tiers) - 1)
        while tier >= 0:
            box = np.uint64(splits.tiers[tier] + (block >> 2 * tier))
            ones, zeros = splits.boxes[box, 0] & care, ~splits.boxes[box, 1] & care
            steps += 2
            if (ones & opposite | zeros & wanted) and (ones & wanted | zeros & opposite):
                break
            tier -= 1
        if tier < 0:
            matches, steps = NOTHING, steps + _BLOCK // 8
            for offset in range(_BLOCK):  # Without a branch, so that it takes several vectors at a time.
                values = vectors[np.uint64(block * _BLOCK + offset)] & care
                matches |= np.uint64((values == wanted) | (values == opposite)) << np.uint64(offset)
            if matches := matches >> np.uint64(place % _BLOCK):
                place += first(matches)
                break
        place = (block + (1 << 2 * max(tier, 0))) * _BLOCK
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
            (word, mask), stop = _hash(min(zeros, ones), len(splits.hashes)), splits.starts[leaves + 1]
            counters[_STEPS] += 10
            if zeros | ones != sides[0, 0] | sides[0, 1] or not mask & ~splits.hashes[word]:
                frames[depth, _PLACE] = _next_match(splits, 0, stop, zeros | ones, ones)
                if frames[depth, _PLACE] < stop:
                    return _FOUND
            depth -= 1
            continue
        stop, goes_on = (
            splits.starts[min(leaves // 2, counters[_LEVELS]) + 1],
            depth > 0 and frames[depth - 1, _WAY] == way,
        )
        if way == _XOR:
            stop = min(stop, frames[depth - 1, _PLACE]) if goes_on else stop
        else:
            place = max(place, frames[depth - 1, _PLACE] + 1) if goes_on else place
            place = _next_match(splits, place, stop, sides[depth, way], NOTHING)
        if place >= stop:
            frames[depth, _WAY], frames[depth, _PLACE], frames[depth, _SEEN] = way + 1, -1, 0
            depth -= way + 1 == counters[_WAYS]
            continue
        frames[depth, _PLACE], vector, size = place, splits.vectors[place], 1
        is_plain = way == _XOR or not vector & sides[depth, way]
        if splits.roots[place] >> (_XOR if way == _XOR else _OR if is_plain else _AND) & 1:
            continue
        while splits.starts[size + 1] <= place:
            size += 1
        if way == _XOR:
            flipped = vector & (zeros | ones)
            sides[depth + 1, 0], sides[depth + 1, 1] = zeros ^ flipped, ones ^ flipped
        else:
            settled = (vector if is_plain else ~vector) & sides[depth, 1 - way]
            if not settled or (leaves - size > counters[_LEVELS] and _is_outdone(splits, depth, settled)):
                continue
            sides[depth + 1, way], sides[depth + 1, 1 - way] = sides[depth, way], sides[depth, 1 - way] ^ settled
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

        A larger table makes the search quicker, so it grows whenever the search has taken as long as that would. To
        show that there is none, it must reach half the leaves; but a costly level waits until all else has been tried.
        """
        while (
            len(self._levels) <= (leaves - 1 if self._pairs() < _FREE_PAIRS else leaves // 2)
            and self._pairs() < _CHEAP_PAIRS
        ):
            yield from self._grow()
        while True:
            limits.require(leaves, _DEEPEST - 1, "leaves in an exact search")
            levels, spent = len(self._levels) - 1, 0.0
            splits = self._question(self._everything ^ positives, positives, leaves, levels)
            while not (answer := tiered(split, splits)):
                earlier, spent = spent, float(splits.counters[_STEPS]) * _SECONDS_A_STEP
                yield spent - earlier
                if self._pairs() <= min(_MOST_PAIRS, spent / _SECONDS_A_PAIR) and len(self._levels) < leaves:
                    yield from self._grow()
                    splits = splits._replace(**self._table)
                    splits.counters[_LEVELS] += 1
            if answer == _FOUND or levels >= leaves // 2:
                return self._spelled(splits) if answer == _FOUND else None
            if len(self._levels) <= leaves // 2:
                yield from self._grow()

    def _pairs(self) -> int:
        """How many formulas the next level is chosen from."""
        sizes = list(map(len, self._levels))
        return (2 + self._ways) * sum(sizes[small] * sizes[-small] for small in range(1, len(sizes) // 2 + 1))

    def _grow(self) -> Slices:
        if self._pairs() > _MOST_PAIRS:
            raise LimitError("the table of small formulas is full")
        joins: list[list[Callable[[Words, Words], Words]]] = [
            [np.bitwise_or],
            [np.bitwise_and, lambda a, b: a & ~b, lambda a, b: ~a & b],
            [np.bitwise_xor],
        ]
        by_root = []
        for ways in joins[: self._ways]:
            made, end = np.empty(self._pairs() // (2 + self._ways) * len(ways), np.uint64), 0
            for small, join in product(range(1, len(self._levels) // 2 + 1), ways):
                few, many = self._levels[small], self._levels[-small]
                start, end = end, end + len(few) * len(many)
                made[start:end] = join(few[:, None], many).ravel()
            made.sort()  # np.unique would hash them, which is several times slower.
            yield len(made) * _SECONDS_A_PAIR
            by_root.append(made := made[_changes(made)])
        # Merged with the earlier levels, of which a vector comes first if it is not new.
        runs = [np.zeros(1, np.uint64), *self._levels, *by_root]
        merged, marks = np.concatenate(runs), [_KNOWN] * (len(runs) - self._ways) + [1, 2, 4][: self._ways]
        order = merged.argsort(kind="stable")
        merged, roots = merged[order], np.repeat(np.array(marks, np.uint8), list(map(len, runs)))[order]
        firsts = np.flatnonzero(_changes(merged))
        roots = np.bitwise_or.reduceat(roots, firsts)
        level, is_new = merged[firsts], roots < _KNOWN
        self._levels.append(level[is_new])
        self._roots.append(roots[is_new])
        self._index()

    def _index(self) -> None:
        starts = np.array([0, *accumulate(map(len, self._levels))])
        vectors = np.concatenate([*self._levels, np.zeros(_BLOCK - starts[-1] % _BLOCK, np.uint64)])
        self._levels, ands, ors, boxes = np.split(vectors, starts[1:])[:-1], vectors, vectors, list[Words]()
        while len(ands) > 4:
            blocks = np.arange(0, len(ands), 4 if boxes else _BLOCK)
            ands, ors = np.bitwise_and.reduceat(ands, blocks), np.bitwise_or.reduceat(ors, blocks)
            boxes.append(np.column_stack([ands, ors]))
        hashes = np.zeros(1 + len(vectors) // 3, np.uint64)
        for start in range(0, len(vectors), _BATCH):
            np.bitwise_or.at(hashes, *_hash(vectors[start : start + _BATCH], len(hashes)))
        self._table = {
            "hashes": hashes,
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


def _changes(values: Words) -> Flags:
    """Which of some sorted values differ from the one before."""
    return np.append(True, values[1:] != values[:-1])[: len(values)]
