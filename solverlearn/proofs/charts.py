"""Checking `chart` evidence: a lower bound for a function, by some of its points and all the ways to cover them.

It sees that the function has the required value at each point, that no possible term covers points which no listed term
covers as cheaply, and that the listed terms cannot cover the points within the caps.
"""

from collections.abc import Mapping
from functools import reduce
from operator import and_, or_
from typing import Any

from solverlearn.classes.saved import typed
from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import BooleanFunction, Cube, from_line, opposite
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Constraints
from solverlearn.proofs.branching import exceeds_caps

CHART = "chart"

Demands = Bits
"""A term as what it asks of a point: the literals of a cube, and after them one "not this one" for each output."""


def chart_holds(evidence: Mapping[str, Any], function: BooleanFunction, caps: Constraints, deadline: Deadline) -> bool:
    """Whether no DNF of the function keeps the caps."""
    chart = _ListedTerms(function, evidence["points"], evidence["terms"], bool(evidence["per_literal"]))
    if not all(chart.is_complete_at(row, deadline) for row in range(len(chart.points))):
        return False
    columns = list(map(bits.members, chart.columns))
    return exceeds_caps(evidence, columns, chart.lengths, len(chart.points), caps, deadline)


class _ListedTerms:
    def __init__(self, function: BooleanFunction, points: Any, terms: Any, length_counts: bool) -> None:
        self._function, self._length_counts = function, length_counts
        self._shift, self._outputs = 2 * len(function.names), bits.everything(len(function.outputs))
        self._inputs = bits.everything(self._shift)
        self.points = self._parsed(points)
        self._meeting = bits.transpose(self.points, self._shift + len(function.outputs))
        """For each condition, the points that meet it."""
        listed = self._parsed(terms)
        self.columns = list(map(self._covered, listed))
        self.lengths = list(map(self._length, listed))
        self._zeros: dict[Cube, Bits] = {}
        self._holders = bits.transpose(self.columns, len(self.points))

    def is_complete_at(self, row: int, deadline: Deadline) -> bool:
        """Whether the point is a 1, and each term whose first point it is does no better than a listed one.

        A term is built up from nothing. While it takes in a 0, it needs one of the conditions that tell the point from
        that 0; these `differences` also show which other points it can never have.
        """
        point = self.points[row]
        cube, outputs = self._apart(point)
        is_point = 2 * cube.bit_count() == self._shift and outputs.bit_count() == 1
        if not is_point or not any(self._function.where(True, cube, outputs)):
            return False
        rivals = [(self.columns[column], self.lengths[column]) for column in bits.members(self._holders[row])]
        differences: list[Demands] = []
        possible, seen, waiting = bits.everything(len(self.points)) >> row << row, set(), [self._forced(point)]
        costless = bits.members(point & ~self._inputs if self._length_counts else point)
        while waiting:
            deadline.check()
            term = waiting.pop()
            group, length = self._covered(term) & possible, self._length(term)
            if any(group & rows == group and cost <= length for rows, cost in rivals):
                continue
            term |= bits.of(condition for condition in costless if self._meeting[condition] & group == group)
            if term in seen:
                continue
            if unmet := [each for each in differences if not each & term]:
                seen.add(term)
                waiting += (term | 1 << condition for condition in bits.members(min(unmet, key=int.bit_count)))
            elif (difference := self._difference(point, term)) is None:
                return False
            else:
                differences.append(difference)
                possible &= reduce(or_, map(self._meeting.__getitem__, bits.members(difference)), 0)
                waiting.append(term)
        return True

    def _forced(self, point: Demands) -> Demands:
        """The conditions that alone tell the point from some 0."""
        cube, output = self._apart(point)
        literals = (literal for literal in bits.members(cube) if self._zeros_at(cube, 1 << literal) & output)
        return bits.of(literals) | self._zeros_at(cube, 0) << self._shift

    def _difference(self, point: Demands, term: Demands) -> Demands | None:
        """The point's conditions that fail on some nearby 0 within the term, if the term has a 0."""
        (row, own), (cube, outputs) = self._apart(point), self._apart(term)
        for part, _ in self._function.where(False, cube, outputs):
            flips = row & opposite(part)
            for literal in bits.members(flips):
                if self._zeros_at(row, flips ^ 1 << literal) & outputs:
                    flips ^= 1 << literal
            zeros = self._zeros_at(row, flips) & outputs
            return flips if zeros & own else flips | (zeros & -zeros) << self._shift
        return None

    def _zeros_at(self, row: Cube, flips: Cube) -> Bits:
        """The outputs that are 0 on the row once some of its literals are flipped."""
        if (row := row ^ flips | opposite(flips)) not in self._zeros:
            self._zeros[row] = bits.of(output for _, output in self._function.where(False, row, self._outputs))
        return self._zeros[row]

    def _apart(self, term: Demands) -> tuple[Cube, Bits]:
        return term & self._inputs, self._outputs ^ term >> self._shift

    def _covered(self, term: Demands) -> Bits:
        return reduce(and_, map(self._meeting.__getitem__, bits.members(term)), bits.everything(len(self.points)))

    def _length(self, term: Demands) -> int:
        return (term & self._inputs).bit_count() if self._length_counts else 0

    def _parsed(self, lines: Any) -> list[Demands]:
        pairs = (from_line(line, self._shift // 2, self._outputs.bit_length()) for line in typed(lines, list))
        return [cube | (self._outputs ^ outputs) << self._shift for cube, outputs in pairs]
