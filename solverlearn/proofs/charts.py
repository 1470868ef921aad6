"""Checking a lower bound on a set cover by a tree of cases with whole weights, and so one on a function by its chart.

Whatever the weights, a cover costs at least their sum, plus for each of its columns the cost less the weight that it
covers. So a node is closed if that is too much even with every column that would lower it, and a column is ruled out
below a node if it alone would make it too much. Where the size or the literals are `capped`, a node may also put a
`price` on each unit of those, and gives back what the cap would cost. Each of the chart's independent `blocks` has a
`tree`. A node has `weights` in units of 1 / `scale`, and unless it is closed, a `column` to branch on. Sums are
in 64 bits, so evidence whose numbers could pass that is refused.

For a chart, the checker sees that the function has the required value at each point, that no possible term covers
points which no listed term covers as cheaply, and that the listed terms cannot cover the points within the caps.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any

import numpy as np

from solverlearn.classes.saved import typed
from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import BooleanFunction, Cube, from_line, opposite
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Constraints

_MOST = 2**61


def affordable(prices: Mapping[str, Any], caps: Constraints) -> int:
    """The most that a concept within the caps can cost, at the prices `per_term` and `per_literal`."""
    priced = (typed(prices["per_term"], int), caps.size), (typed(prices["per_literal"], int), caps.literals)
    if any(price < 0 or (price and cap is None) for price, cap in priced):
        raise ValueError("a price is negative, or on something without a cap")
    return sum(price * (cap or 0) for price, cap in priced)


def exceeds_caps(
    evidence: Mapping[str, Any],
    columns: Sequence[Sequence[int]],
    lengths: Sequence[int],
    rows: int,
    caps: Constraints,
    deadline: Deadline,
) -> bool:
    """Whether no columns within the caps cover the rows, by the evidence's prices. Each has so many literals."""
    most = affordable(evidence, caps)
    costs = [evidence["per_term"] + evidence["per_literal"] * length for length in lengths]
    sides = {None: None, "size": ([1] * len(lengths), caps.size), "literals": (lengths, caps.literals)}
    return bound_shown(evidence, columns, costs, rows, deadline, sides[evidence.get("capped")]) > most


def bound_shown(
    evidence: Mapping[str, Any],
    columns: Sequence[Sequence[int]],
    costs: Sequence[int],
    rows: int,
    deadline: Deadline,
    side: tuple[Sequence[int], int | None] | None = None,
) -> int:
    """The least cost of covering the rows, as far as the evidence shows. Raises ValueError where it fails.

    Each column lists its rows, ascending. The `blocks` take the rows in turn, and no column may reach into two.
    `side` gives each column a size, which is not negative, and a cap on their sum.
    """
    sizes, cap = side or ([0] * len(columns), 0)
    start = total = 0
    for block in typed(evidence["blocks"], list):
        stop, bound = start + typed(block["rows"], int), typed(block["bound"], int)
        own = [number for number, covered in enumerate(columns) if covered and start <= covered[0] < stop]
        if not start <= stop <= rows or any(columns[number][-1] >= stop for number in own):
            raise ValueError("the blocks are not independent")
        scale = typed(evidence["scale"], int)
        if scale < 1 or min(costs, default=0) < 0 or scale * (sum(costs) + abs(bound)) > _MOST:
            raise ValueError("the scale is out of range")
        matrix = {number: [row - start for row in columns[number]] for number in own}
        prices, capped = [scale * costs[number] for number in own], ([sizes[number] for number in own], typed(cap, int))
        for _ in _walk(typed(block["tree"], list), matrix, prices, capped, stop - start, scale * (bound - 1)):
            deadline.check()
        start, total = stop, total + bound
    return total


def _walk(
    tree: list[Any],
    matrix: dict[int, list[int]],
    prices: list[int],
    capped: tuple[list[int], int],
    rows: int,
    most: int,
) -> Iterator[None]:
    """See that no cover costs `most` or less. The tree is in preorder, and the case with the column comes first."""
    place = {number: index for index, number in enumerate(matrix)}
    entries = np.array([row for covered in matrix.values() for row in covered], np.intp)
    ends = np.cumsum([0, *map(len, matrix.values())])
    sizes, cap = capped
    cases = [(np.zeros(len(matrix), np.int64), np.ones(len(matrix), np.int64))]
    for node in tree:
        least, greatest = cases.pop()
        weights = [typed(weight, int) for weight in node["weights"]]
        if len(weights) != rows or min(weights, default=0) < 0 or sum(weights) * (len(matrix) + 1) > _MOST:
            raise ValueError("the weights are out of range")
        if not 0 <= (price := typed(node.get("price", 0), int)) <= _MOST // (sum(sizes) + 1):
            raise ValueError("the price is out of range")
        carried = np.diff(np.append(0, np.array(weights, np.int64)[entries].cumsum())[ends])
        reduced = np.array(prices, np.int64) + price * np.array(sizes, np.int64) - carried
        spare = most + price * cap - sum(weights) - int(np.minimum(least * reduced, greatest * reduced).sum())
        if "column" in node:
            column = place[typed(node["column"], int)]
            greatest = np.where(reduced > max(0, spare), least, greatest)
            for value in (0, 1):
                cases.append((least.copy(), greatest.copy()))
                cases[-1][0][column] = cases[-1][1][column] = value
        elif spare >= 0:
            raise ValueError("a leaf leaves room for a cheaper cover")
        yield
    if cases:
        raise ValueError("a case is left open")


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
