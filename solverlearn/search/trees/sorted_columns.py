"""The examples sorted by each column, which is all that the searches for trees need. Every threshold is open.

Each test asks for the start of an *axis*: an order of the rows. Numbers give one axis, or two if some are missing,
since a missing cell fails both `>` and `<=`. A bit or a category gives an axis with one test. The rows beyond an axis's
last test are not listed, so all the categories of a column take no more room than one.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Expression, Literal, Op
from solverlearn.core.numbers import cut_between
from solverlearn.core.sample import Sample
from solverlearn.core.tables import Split, Tree, branching
from solverlearn.reductions.literals import indicators, is_two_valued
from solverlearn.search.examples import Examples
from solverlearn.solvers.kernels import Floats, Ints

Places = NDArray[np.int32]


class _Order(NamedTuple):
    column: Column
    test: Literal | None
    """The only one, unless it has thresholds."""
    missing_first: bool = False


class SortedColumns:
    """An entry is an example on an axis. Those that tie share a *bin*, and a test is named by the last bin it takes."""

    def __init__(self, examples: Examples, sample: Sample, deadline: Deadline) -> None:
        self.examples, self._sample = examples, sample
        self._axes: list[_Order] = []
        rows, bins, firsts, seen = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], [0], set[bytes]()
        for column in sample.frame.columns:
            deadline.check()
            for axis, order, levels in _axes_of(column, column.codes[examples.origins]):
                if len(order) and (axis.test is None or order.tobytes() not in seen):
                    seen.add(order.tobytes() if axis.test else b"")
                    self._axes.append(axis)
                    rows.append(order.astype(np.int32))
                    bins.append(np.cumsum(np.diff(levels, prepend=levels[0]) > 0, dtype=np.int32) + firsts[-1])
                    firsts.append(int(bins[-1][-1]) + 1)
        self.first_bins = np.array(firsts, np.int32)
        self.entries = np.concatenate(rows), np.concatenate(bins)

    @property
    def root(self) -> "TreeNode":
        return TreeNode(self, self.examples.everything, self)

    def below(self, test: int) -> Bits:
        """The examples that a test takes."""
        rows, bins = self.entries
        start, end = bins.searchsorted(np.array([self.first_bins[self._place(test)], test + 1], np.int32))
        flags = np.zeros(self.examples.count, np.bool_)
        flags[rows[start:end]] = True
        return bits.pack(flags)

    def mistakes(self, tree: Tree, rows: Bits) -> Bits:
        if isinstance(tree, int):
            return rows & ~self.examples.by_label[tree]
        below = rows & self.below(tree.test)
        return self.mistakes(tree.yes, below) | self.mistakes(tree.no, rows ^ below)

    def expression(self, tree: Tree, rows: Bits) -> Expression:
        """The tree over the sample's columns, without the splits that decide nothing."""
        if isinstance(tree, int):
            return self._sample.target.leaf(tree)
        below = rows & self.below(tree.test)
        if below in (0, rows):
            return self.expression(tree.yes if below else tree.no, rows)
        low, high = self.expression(tree.yes, below), self.expression(tree.no, rows ^ below)
        return low if low == high else self.split(tree.test, rows, low, high)

    def split(self, test: int, rows: Bits, low: Expression, high: Expression) -> Expression:
        """The tree that gives `low` those of the rows that the test takes, and `high` the others."""
        origins, count, below = self.examples.origins, self.examples.count, rows & self.below(test)
        sides = origins[bits.unpack(below, count)], origins[bits.unpack(rows ^ below, count)]
        literal = _literal(self._axes[self._place(test)], *sides)
        takes_below = self._sample.frame.passing(literal) >> int(sides[0][0]) & 1
        return branching(literal, low, high) if takes_below else branching(literal, high, low)

    def _place(self, test: int) -> int:
        return int(self.first_bins.searchsorted(np.int32(test), "right")) - 1


def _axes_of(column: Column, codes: Ints) -> Iterator[tuple[_Order, Ints, Ints]]:
    """Each with its examples in order, and their levels."""
    if column.kind is Kind.NUMBER:
        ranks = codes.astype(np.int64) if column.cuts is None else column.cuts.searchsorted(codes)
        for missing_first in (True, False) if (codes == MISSING).any() else (True,):
            levels = np.where(codes == MISSING, -1 if missing_first else len(column.levels), ranks)
            order = np.argsort(levels * len(levels) + np.arange(len(levels)))
            order = order[levels[order] < levels.max(initial=-1)]
            yield _Order(column, None, missing_first), order, levels[order]
    elif is_two_valued(column):
        ones, lead = codes == 1, 2 * np.count_nonzero(codes) - len(codes)
        order = np.flatnonzero(~ones if lead > 0 or (not lead and ones[:1].any()) else ones)
        yield _Order(column, next(indicators(column))), order, order * 0
    else:
        order = np.argsort(keys := np.where(codes == MISSING, len(column.levels), codes), kind="stable")
        groups = np.split(order, keys[order].searchsorted(np.arange(1, len(column.levels) + 1)))
        for test, group in zip(indicators(column), groups, strict=False):
            yield _Order(column, test), group, group * 0


def _literal(axis: _Order, below: Ints, above: Ints) -> Literal:
    """A threshold lies midway between the two sides, which leaves new rows the widest margin."""
    if axis.test is not None:
        return axis.test
    column = axis.column
    low, highs = int(column.codes[below].max()), column.codes[above]
    if MISSING in (low, highs.max()):
        return Literal(column.name, Op.MISSING)
    high = int(highs[highs != MISSING].min())
    if column.cuts is not None:
        high = (low := int(column.cuts[column.cuts.searchsorted(low)])) + 1
    cut = cut_between(column.numbers[low], column.numbers[high])
    return Literal(column.name, Op.GT if axis.missing_first else Op.LE, cut)


class Tests(NamedTuple):
    """The ways to split a node, axis by axis. Test i takes its entries from `starts[i]` up to `ends[i]`."""

    starts: Ints
    ends: Ints
    firsts: Ints
    """The first test of each axis that has any, and then the number of tests."""


class TreeNode:
    """The examples that reach a node of a tree. They keep the order that they had in the parent."""

    def __init__(self, columns: SortedColumns, rows: Bits, parent: "TreeNode | SortedColumns") -> None:
        self.columns, self.examples, self.rows, self._parent = columns, columns.examples, rows, parent
        self.count = rows.bit_count()

    def part(self, rows: Bits) -> "TreeNode":
        return TreeNode(self.columns, rows, self)

    @cached_property
    def flags(self) -> Flags:
        return bits.unpack(self.rows, self.examples.count)

    @cached_property
    def entries(self) -> tuple[Places, Places]:
        """The example and the bin of each."""
        (rows, bins), self._parent = self._parent.entries, self.columns
        if self.count == self.examples.count:
            return rows, bins
        kept = self.flags.take(rows).nonzero()[0]
        return rows.take(kept), bins.take(kept)

    @cached_property
    def last_of_bin(self) -> Flags:
        bins = self.entries[1]
        return np.concatenate([bins[1:] != bins[:-1], np.ones(min(1, len(bins)), np.bool_)])

    @cached_property
    def tests(self) -> Tests:
        ends, edges = self.last_of_bin.nonzero()[0] + 1, self.entries[1].searchsorted(self.columns.first_bins)
        firsts = ends.searchsorted(edges, "right")
        counts, takes_all = firsts[1:] - firsts[:-1], edges[1:] - edges[:-1] == self.count
        if takes_all.any():
            ends, counts = np.delete(ends, firsts[1:][takes_all] - 1), counts - takes_all
        return Tests(edges[:-1].repeat(counts), ends, np.concatenate([[0], counts[counts > 0].cumsum()]))

    def name(self, test: int) -> int:
        """The test as a tree holds it."""
        return int(self.entries[1][self.tests.ends[test] - 1])

    def below(self, test: int) -> Bits:
        flags = np.zeros(self.examples.count, np.bool_)
        flags[self.entries[0][self.tests.starts[test] : self.tests.ends[test]]] = True
        return bits.pack(flags)

    def weights_below(self, rows: Bits) -> Ints:
        """For each test, the weight that it takes of some examples."""
        sums, weights = np.zeros(len(self.entries[0]) + 1, np.int64), self.examples.weights
        np.cumsum((weights * bits.unpack(rows, len(weights))).take(self.entries[0]), out=sums[1:])
        return sums.take(self.tests.ends) - sums.take(self.tests.starts)

    @cached_property
    def masses(self) -> Ints:
        return self.weights_below(self.rows)

    @cached_property
    def unsupported(self) -> Flags:
        counts = self.tests.ends - self.tests.starts
        lacking: Flags = np.minimum(counts, self.count - counts) < self.examples.support
        return lacking

    def _tallies(self) -> Iterator[tuple[Ints, Ints]]:
        """For each label that is here, its weight below each test and above it."""
        for rows in filter(None, (self.rows & own for own in self.examples.by_label)):
            below = self.weights_below(rows)
            yield below, self.examples.weight(rows) - below

    @cached_property
    def gains(self) -> Floats:
        """How far each test lowers the Gini impurity; -1 for one that lacks support."""
        low, total = self.masses.astype(np.float64), self.examples.weight(self.rows)
        spread = sum(np.square(below * (total - low) - above * low) for below, above in self._tallies())
        return np.where(self.unsupported, -1, spread / (low * (total - low) * total))

    def best_stump(self) -> tuple[int, Tree]:
        """The fewest errors with at most one split, and a tree that makes them."""
        low = high = np.zeros(len(self.tests.ends), np.int64)
        for below, above in self._tallies():
            low, high = np.maximum(low, below), np.maximum(high, above)
        right, (errors, label) = np.where(self.unsupported, 0, low + high), self.examples.leaf(self.rows)
        if (fewest := self.examples.weight(self.rows) - int(right.max(initial=0))) >= errors:
            return errors, label
        taken = self.below(test := int(right.argmax()))
        return fewest, Split(self.name(test), *(self.examples.leaf(side)[1] for side in (taken, self.rows ^ taken)))

    def matrix(self) -> NDArray[np.uint8]:
        """Zeros and ones, with a line for each example here and a column for each test."""
        (_, ends, firsts), rows = self.tests, self.entries[0]
        tests = ends.searchsorted(np.arange(len(rows)), "right")
        inside = tests < len(ends)
        inside[inside] = self.tests.starts[tests[inside]] <= inside.nonzero()[0]
        tests, lines = tests[inside], (self.flags.cumsum() - 1)[rows[inside]]
        steps = np.zeros((len(ends) + 1, self.count), np.int8)
        steps[firsts[firsts.searchsorted(tests, "right")], lines] = -1
        steps[tests, lines] += 1
        return np.ascontiguousarray(steps[:-1].cumsum(axis=0, dtype=np.int8).T).view(np.uint8)
