"""Every prime implicant of a function with one or more outputs.

A prime of f that lacks the input x is a prime of f0 & f1, the AND of f's two halves. The others are the remaining
primes of either half, with that half's literal (Coudert and Madre, 1992). The function is held as a decision diagram
whose leaves are sets of outputs, so that equal halves are solved once.
"""

from collections.abc import Callable, Sequence
from operator import and_, or_

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import Cover, Cube
from solverlearn.core.errors import LimitError
from solverlearn.search.base import Sliced

_STEP_SECONDS = 2.5e-6
_STEPS_A_SLICE = 4_000
_PRIMES_A_STEP = 12
_MOST_STEPS = 2_000_000
"""Each step leaves some 250 bytes behind."""

_Vertex = int


def list_primes(cover: Cover, value: bool, inputs: int, outputs: int) -> Sliced[Cover]:
    """The primes of the function that has this value on the cover's rows, and the other value elsewhere.

    Each comes with all the outputs that it implies. LimitError if they are too many.
    """
    counts = bits.to_flags(list(cover), 2 * inputs).sum(axis=0).reshape(-1, 2).sum(axis=1)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    diagram = _Diagram(order, inputs, 0 if value else bits.everything(outputs))
    try:
        primes = yield from diagram.primes((yield from diagram.of(list(cover.items()), 0)))
    except RecursionError:
        raise LimitError(f"{len(order):,} inputs are too many to list the primes") from None
    return {prime & bits.everything(2 * inputs): prime >> 2 * inputs for prime in sorted(primes)}


class _Diagram:
    def __init__(self, order: Sequence[int], inputs: int, unlisted: Bits) -> None:
        """The most used inputs come first in the `order`. `unlisted` is the outputs that are 1 outside the cubes."""
        self._order, self._shift, self._unlisted = order, 2 * inputs, unlisted
        self._nodes: list[tuple[int, int, int]] = []
        """A level and two nodes; or for a leaf, the last level and its outputs twice."""
        self._numbers: dict[tuple[int, int, int], _Vertex] = {}
        self._combined: dict[Callable[[Bits, Bits], Bits], dict[tuple[_Vertex, _Vertex], _Vertex]] = {and_: {}, or_: {}}
        self._primes: dict[_Vertex, frozenset[Bits]] = {}
        self._steps = self._reported = 0

    def of(self, cubes: list[tuple[Cube, Bits]], level: int) -> Sliced[_Vertex]:
        if not cubes or level == len(self._order):
            return self._leaf(cubes[0][1] ^ self._unlisted if cubes else self._unlisted)
        groups: tuple[list[tuple[Cube, Bits]], ...] = [], [], []
        for pair in cubes:
            groups[pair[0] >> 2 * self._order[level] & 3].append(pair)
        self._steps += 1 + len(cubes) // _PRIMES_A_STEP
        either = yield from self.of(groups[0], level + 1)
        if len(groups[0]) == len(cubes):
            return either
        split = self._node(
            level, (yield from self.of(groups[1], level + 1)), (yield from self.of(groups[2], level + 1))
        )
        return (yield from self._combine(and_ if self._unlisted else or_, split, either)) if groups[0] else split

    def primes(self, node: _Vertex) -> Sliced[frozenset[Bits]]:
        """Each is its literals, and above them its outputs."""
        if node in self._primes:
            return self._primes[node]
        level, low, high = self._nodes[node]
        if level == len(self._order):
            found = frozenset([low << self._shift] if low else [])
        else:
            zero, one = 1 << 2 * self._order[level], 2 << 2 * self._order[level]
            lows, highs = (yield from self.primes(low)), (yield from self.primes(high))
            both = yield from self.primes((yield from self._combine(and_, low, high)))
            found = both.union(map(zero.__or__, lows - both), map(one.__or__, highs - both))
            limits.require(len(found), limits.PRIMES, "prime implicants")
        self._steps += 2 + len(found) // _PRIMES_A_STEP
        if self._steps - self._reported > _STEPS_A_SLICE:
            yield self._effort()
        self._primes[node] = found
        return found

    def _combine(self, operator: Callable[[Bits, Bits], Bits], one: _Vertex, other: _Vertex) -> Sliced[_Vertex]:
        known, key = self._combined[operator], (one, other) if one < other else (other, one)
        if one == other or key in known:
            return known.get(key, one)
        (level, low, high), (other_level, other_low, other_high) = self._nodes[one], self._nodes[other]
        if level == other_level == len(self._order):
            return self._leaf(operator(low, other_low))
        if level < other_level:
            other_low = other_high = other
        elif other_level < level:
            level, low, high = other_level, one, one
        low = yield from self._combine(operator, low, other_low)
        high = yield from self._combine(operator, high, other_high)
        self._steps += 1
        if self._steps - self._reported > _STEPS_A_SLICE:
            yield self._effort()
        known[key] = node = self._node(level, low, high)
        return node

    def _effort(self) -> float:
        limits.require(self._steps, _MOST_STEPS, "steps in listing the prime implicants")
        steps, self._reported = self._steps - self._reported, self._steps
        return steps * _STEP_SECONDS

    def _node(self, level: int, low: _Vertex, high: _Vertex) -> _Vertex:
        return low if low == high else self._numbered((level, low, high))

    def _leaf(self, outputs: Bits) -> _Vertex:
        return self._numbered((len(self._order), outputs, outputs))

    def _numbered(self, node: tuple[int, int, int]) -> _Vertex:
        number = self._numbers.setdefault(node, len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append(node)
        return number
