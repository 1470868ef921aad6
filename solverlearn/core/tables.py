"""A sample as a learner sees it after reductions: rows of bits, or points. Row i is still the sample's row i."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags, Words
from solverlearn.core.evaluation import Floats
from solverlearn.core.expression import Coordinate, Expression
from solverlearn.core.sample import Sample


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
    def labels(self) -> Flags:
        return bits.unpack(self.positives, self.count)

    def equal_rows(self) -> list[list[int]]:
        """The rows, grouped so that no concept can tell two of a group apart."""
        groups: dict[Hashable, list[int]] = {}
        for index, key in enumerate(self._row_keys()):
            groups.setdefault(key, []).append(index)
        return list(groups.values())

    def _row_keys(self) -> Iterable[Hashable]:
        return map(bytes, np.column_stack([column.codes for column in self.sample.frame.columns]))


@dataclass(frozen=True, eq=False)
class BitTable(Table):
    """Boolean variables, each of which stands for an expression over the user's columns."""

    variables: Sequence[Expression]
    columns: Sequence[Bits]
    noun: str = "variable"
    """What a variable is to the user."""
    flipped: bool = False
    """Whether labels and variables are the complements of the user's."""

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

    def _row_keys(self) -> Iterable[Hashable]:
        return map(bits.key, self.rows)


@dataclass(frozen=True, eq=False)
class PointTable(Table):
    """Points, rounded in `floats` and exact through `exact(row)`."""

    coordinates: Sequence[Coordinate]
    floats: Floats
    exact: Callable[[int], list[Fraction]]
    last_weight_negative: bool = False
