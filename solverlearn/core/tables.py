"""A sample as a learner sees it after reductions: rows of bits, or points. Row i is still the sample's row i."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits, Flags, Words
from solverlearn.core.evaluation import Floats
from solverlearn.core.expression import Cases, Coordinate, Expression
from solverlearn.core.phrases import printable
from solverlearn.core.problem import Constraints
from solverlearn.core.sample import Sample


class MergedRows:
    """Groups of equal rows, numbered in order of appearance. A group is contradictory if it has several labels.

    With two labels, a concept's errors are the `unavoidable` ones, plus the margin of each group whose heavier
    label it misses.
    """

    def __init__(self, groups: NDArray[np.intp], labels: NDArray[Any], weights: NDArray[np.int64]) -> None:
        self.groups = groups
        """The group of each row."""
        self._labels = labels
        places, shape = (
            (labels.astype(np.intp), groups),
            (int(labels.max(initial=1)) + 1, int(groups.max(initial=-1)) + 1),
        )
        self.weights = np.zeros(shape, np.int64)
        """For the code of each label, its weight in each group."""
        np.add.at(self.weights, places, weights)
        self.firsts = np.full(shape, len(groups))
        """Likewise its first row in each group, where it has any weight."""
        np.minimum.at(self.firsts, places, np.arange(len(groups)))
        self.margins: NDArray[np.int64] = self.weights[1] - self.weights[0]
        self.unavoidable = int(weights.sum() - self.weights.max(axis=0).sum())

    @property
    def contradictory(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.count_nonzero(self.weights, axis=0) > 1)

    @property
    def winners(self) -> list[int]:
        """For each group that is not tied, the first row with its heavier label."""
        rows: list[int] = np.where(self.margins > 0, self.firsts[1], self.firsts[0])[self.margins != 0].tolist()
        return rows

    @property
    def outvoted(self) -> Bits:
        """The lightest rows without which no group is contradictory. In a tie, the positives go."""
        return bits.pack(self._labels != (self.margins > 0)[self.groups])

    def rows_in(self, groups: NDArray[np.intp]) -> list[int]:
        rows: list[int] = np.flatnonzero(np.isin(self.groups, groups)).tolist()
        return rows


@dataclass(frozen=True, eq=False)
class Table:
    sample: Sample
    positives: Bits

    @property
    def count(self) -> int:
        return len(self.sample)

    @cached_property
    def everything(self) -> Bits:
        return bits.everything(self.count)

    @cached_property
    def negatives(self) -> Bits:
        return self.everything ^ self.positives

    @cached_property
    def labels(self) -> NDArray[Any]:
        return self.sample.labels if self.sample.target.many else bits.unpack(self.positives, self.count)

    def mark(self, code: int) -> str:
        """A label as `--explain` shows it."""
        return printable((self.sample.target.many or "-+")[code])

    @cached_property
    def merged(self) -> "MergedRows":
        """The rows, grouped so that no concept can tell two of a group apart."""
        return MergedRows(self._groups(), self.labels, self.sample.weights.array(self.count))

    def _groups(self) -> NDArray[np.intp]:
        """Split by as many columns at a time as one number holds. Measurements soon tell all rows apart."""
        keys, span = np.zeros(self.count, np.int64), 1
        for column in self.sample.frame.columns:
            if span * (len(column.levels) + 1) >= 2**63:
                distinct, keys = np.unique(keys, return_inverse=True)
                if (span := len(distinct)) == self.count:
                    return np.arange(self.count)
            keys, span = keys * (len(column.levels) + 1) + column.codes + 1, span * (len(column.levels) + 1)
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        return firsts.argsort().argsort()[groups]


@dataclass(frozen=True, eq=False)
class BitTable(Table):
    """Boolean variables, each of which stands for an expression over the user's columns."""

    variables: Sequence[Expression]
    columns: Sequence[Bits]
    noun: str = "variable"
    """What a variable is to the user."""
    flipped: bool = False
    """Whether labels and variables are the complements of the user's."""
    tightest: bool = False
    """Whether the positives have already chosen the variables, as they do the sides of the tightest box."""
    every_cut: bool = False
    """Whether it has every threshold that splits the rows in its own way, and not just enough for a best concept."""

    @cached_property
    def words(self) -> Words:
        return bits.to_words(self.columns, self.count)

    @cached_property
    def rows(self) -> list[Bits]:
        """For each row, its true variables."""
        return bits.transpose(self.columns, self.count)

    def row(self, index: int) -> Flags:
        if "rows" in vars(self):  # Far quicker than gathering a bit from each column.
            return bits.unpack(self.rows[index], len(self.columns))
        values: Flags = self.words[:, index >> 6] & np.uint64(1 << (index & 63)) != 0
        return values

    def covered(self, term: Sequence[int]) -> Bits:
        """The rows on which all these variables are true."""
        rows = self.everything
        for variable in term:
            rows &= self.columns[variable]
        return rows

    def _groups(self) -> NDArray[np.intp]:
        numbers: dict[Hashable, int] = {}
        return np.array([numbers.setdefault(key, len(numbers)) for key in map(bits.key, self.rows)], np.intp)


@dataclass(frozen=True, eq=False)
class PointTable(Table):
    """Points, rounded in `floats` and exact through `exact(row)`."""

    coordinates: Sequence[Coordinate]
    floats: Floats
    exact: Callable[[int], list[Fraction]]
    last_weight_negative: bool = False


class Split(NamedTuple):
    test: int
    yes: "Tree"
    no: "Tree"


Tree: TypeAlias = int | Split
"""A leaf is the code of its label."""


def require_depth(levels: int) -> None:
    limits.require(levels, limits.FORMULA_NESTING, "levels in a tree", "bound the depth with -k")


def most_splits(rows: int, depth: int) -> int:
    """A tree of this depth on so many rows has no use for more."""
    return max(0, rows - 1) if depth >= rows.bit_length() else (1 << depth) - 1


def splits_within(constraints: Constraints, depth: int | None, rows: int) -> int:
    """The most splits that a tree on so many rows may have, and has use for; -1 if not even a leaf is allowed."""
    by_size = None if constraints.size is None else (constraints.size - 1) // 2
    useful = most_splits(rows, rows if depth is None else depth)
    return min(cap for cap in (useful, by_size, constraints.literals) if cap is not None)


def branching(test: Expression, yes: Expression, no: Expression) -> Cases:
    """A split under "no" joins its parent as an "else if", so that chains of tests stay flat."""
    if isinstance(no, Cases):
        return Cases(((test, yes), *no.branches), no.otherwise)
    return Cases(((test, yes),), no)


def first_split(node: Cases) -> tuple[Expression, Expression, Expression]:
    """The inverse of `branching`."""
    (test, yes), *rest = node.branches
    return test, yes, Cases(tuple(rest), node.otherwise) if rest else node.otherwise


def expression_of(tree: Tree, table: BitTable) -> Expression:
    """The tree without the splits that decide nothing on this table."""

    def build(node: Tree, rows: Bits) -> Expression:
        if isinstance(node, int):
            return table.sample.target.leaf(node)
        passing = rows & table.columns[node.test]
        if passing in (0, rows):
            return build(node.yes if passing else node.no, rows)
        yes, no = build(node.yes, passing), build(node.no, rows ^ passing)
        return yes if yes == no else branching(table.variables[node.test], yes, no)

    return build(tree, table.everything)
