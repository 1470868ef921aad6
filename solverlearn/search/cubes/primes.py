"""Every prime implicant of a function with one or more outputs: for its chart, for `--primes` and for `--explain`.

A prime of f that lacks the input x is a prime of f0 & f1, the AND of f's two halves. The others are the remaining
primes of either half, with that half's literal (Coudert and Madre, 1992). The function is held as a decision diagram
whose leaves are sets of outputs, so that equal halves are solved once.
"""

from collections.abc import Callable, Sequence
from itertools import starmap
from operator import and_, or_

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.concept import Concept, Layout
from solverlearn.core.cubes import BooleanFunction, Cube, marks_of
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import LimitError
from solverlearn.core.expression import And, Or
from solverlearn.core.outcome import Prime, Step
from solverlearn.core.phrases import counted, printable, worded
from solverlearn.search.base import Sliced, finished
from solverlearn.search.cubes.algebra import Covers, Implicants, Index
from solverlearn.search.state import SearchState

_STEP_SECONDS = 2.5e-6
_STEPS_A_SLICE = 4_000
_PRIMES_A_STEP = 12
_MOST_STEPS = 2_000_000
"""Each step leaves some 250 bytes behind."""
_MOST_INPUTS_CHARTED = 6
_MOST_POINTS_CHARTED = 40


_Vertex = int


def _listed(implicants: Implicants) -> Sliced[list[Cube]]:
    """Each prime comes with all the outputs that it implies. LimitError if they are too many."""
    space, ones_are_given = implicants.space, implicants.off is None
    cover = space.cover((implicants.allowed if implicants.off is None else implicants.off).members)
    inputs, outputs = space.first_output // 2, space.outputs.bit_count()
    counts = bits.to_flags(list(cover), 2 * inputs).sum(axis=0).reshape(-1, 2).sum(axis=1)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    diagram = _Diagram(order, inputs, 0 if ones_are_given else bits.everything(outputs))
    try:
        primes = yield from diagram.primes((yield from diagram.of(list(cover.items()), 0)))
    except RecursionError:
        raise LimitError(f"{len(order):,} inputs are too many to list the primes") from None
    return space.terms({prime & space.inputs: prime >> space.first_output for prime in sorted(primes)})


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


class Listing:
    """Ask for it with `state.shared(Listing)`. It has the `primes` once `run` has ended."""

    def __init__(self, state: SearchState) -> None:
        self._implicants = state.shared(Covers)
        self.primes: list[Cube] | None = None

    def run(self) -> Sliced[list[Cube]]:
        """LimitError if they are too many."""
        if self.primes is None:
            self.primes = yield from _listed(self._implicants)
        return self.primes


def primes_of(function: BooleanFunction, layout: Layout, deadline: Deadline) -> tuple[Prime, ...]:
    """Terms, or for the layout ALL clauses: the essential ones first, and then the shortest.

    One that covers only don't-cares is left out.
    """
    are_clauses = layout is Layout.ALL
    implicants = Implicants(function.complement() if are_clauses else function, deadline)
    space = implicants.space

    def prime(term: Cube, essential: bool) -> Prime:
        cube = space.opposite(term & space.inputs) if are_clauses else term & space.inputs
        literals = tuple(map(function.literals.__getitem__, bits.members(cube)))
        outputs = tuple(function.outputs[literal - space.first_output] for literal in space.outputs_of(term))
        return Prime(Or(literals) if are_clauses else And(literals), outputs, essential)

    return tuple(starmap(prime, _useful(implicants, deadline)))


def explain_chart(state: SearchState, concept: Concept) -> None:
    """The prime chart of a small function, with the terms that were chosen."""
    implicants, function, explain = state.shared(Covers), state.table, state.context.explain
    space, inputs = implicants.space, len(function.names)
    points = _points(implicants, function.outputs) if inputs <= _MOST_INPUTS_CHARTED else None
    if points is None or len(points) > _MOST_POINTS_CHARTED:
        most = f"{_MOST_INPUTS_CHARTED} inputs and {_MOST_POINTS_CHARTED} rows to cover"
        explain(lambda: f"The prime chart is shown for functions of at most {most}.")
        return
    chosen = {term & space.inputs for term in implicants.terms_of(concept)}
    primes, table = _useful(implicants, state.deadline), [("prime", "cube", *points.values(), "")]
    for term, essential in primes:
        cube = term & space.inputs
        words = worded(And(tuple(function.literals[literal] for literal in bits.members(cube))))
        crosses = ("x" if term & point == term else "" for point in points)
        table.append(
            (words, marks_of(cube, inputs), *crosses, "essential" if essential else "chosen" * (cube in chosen))
        )
    text = (
        f"A prime is a term that implies the function and cannot lose a literal. The chart has all {len(primes):,}, "
        "and a column for each row to cover, by its number in binary."
    )
    explain(lambda: Step(text, tuple(table)) if primes else "There is no row to cover.")
    if primes:
        essentials = sum(essential for _, essential in primes)
        counts = f"That gives {counted(essentials, 'prime')}, and the rows left take {len(chosen) - essentials:,} more."
        explain(lambda: f"A prime that alone covers some row is essential. {counts}")


def _points(implicants: Implicants, outputs: Sequence[str]) -> dict[Cube, str]:
    """Those on which the function is 1, each with its title."""
    space, rows, points = implicants.space, [0], {}
    for zero in range(0, space.first_output, 2):
        rows = [row | 1 << zero + value for row in rows for value in (0, 1)]
    for literal, name in enumerate(outputs, space.first_output):
        for number, row in enumerate(rows):
            if implicants.is_positive(point := row | space.outputs ^ 1 << literal):
                points[point] = f"{printable(name)}:{number}" if outputs[1:] else str(number)
    return points


def _useful(implicants: Implicants, deadline: Deadline) -> list[tuple[Cube, bool]]:
    """Each with whether it is essential."""
    space, found = implicants.space, []
    index = Index(space, finished(_listed(implicants), deadline))
    for place, term in enumerate(index.members):
        deadline.check()
        if implicants.is_needed(term, index, 0):
            found.append((term, implicants.is_needed(term, index, index.everything ^ 1 << place)))
    return sorted(found, key=lambda pair: (not pair[1], (pair[0] & space.inputs).bit_count()))
