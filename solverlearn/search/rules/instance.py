"""The covering problem as bit sets, without repeated rows or useless variables.

A set of positives fits in one term exactly when the variables that they all share reject every negative. So a
k-term DNF is a split of the positives into k such groups.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import compress
from operator import and_

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Words
from solverlearn.core.cubes import Cube
from solverlearn.core.tables import BitTable

_FEW_LITERALS = 12
_MOST_PRODUCTS = 2_000_000_000


@dataclass(frozen=True, eq=False)
class Side:
    """The positives, or the negatives: each row's true literals, and each literal's rows."""

    rows: list[Bits]
    columns: list[Bits]
    origins: list[int]
    """Each row's index in the table."""

    @cached_property
    def row_words(self) -> Words:
        return bits.to_words(self.rows, len(self.columns))

    @cached_property
    def _lacking_words(self) -> Words:
        """The rows' false literals, with a line for each word."""
        return np.ascontiguousarray(~self.row_words.T)

    @cached_property
    def column_words(self) -> Words:
        return bits.to_words(self.columns, len(self.rows))

    @cached_property
    def everything(self) -> Bits:
        return bits.everything(len(self.rows))

    @cached_property
    def everything_words(self) -> Words:
        words: Words = bits.to_words([self.everything], len(self.rows))[0]
        return words

    def distances(self, term: Cube) -> NDArray[np.int32]:
        """For each row, how many of the term's literals it lacks."""
        words = bits.to_words([term], len(self.columns)).T
        counts: NDArray[np.int32] = np.bitwise_count(words & self._lacking_words).sum(axis=0, dtype=np.int32)
        return counts

    def covered(self, term: Cube) -> Bits:
        rows, columns = self.everything, self.columns
        if term.bit_count() > _FEW_LITERALS + len(columns) // 32:  # Then a pass over all the columns in C is quicker.
            return reduce(and_, compress(columns, bits.unpack(term, len(columns)).tobytes()), rows)
        while term and rows:
            literal = term.bit_length() - 1
            rows &= columns[literal]
            term ^= 1 << literal
        return rows


@dataclass(frozen=True, eq=False)
class Instance:
    positives: Side
    negatives: Side

    @property
    def literals(self) -> int:
        return len(self.positives.columns)

    def closure(self, group: Iterable[int]) -> Cube:
        """The literals that all these positives share."""
        term = bits.everything(self.literals)
        for positive in group:
            term &= self.positives.rows[positive]
        return term

    def facing(self, positives: Iterable[int]) -> "Instance":
        """The same instance with the negatives nearest to these positives first: they are the hardest to reject."""
        side = self.negatives
        nearness = np.zeros(len(side.rows))
        for positive in positives:
            nearness += np.exp2(-2.0 * side.distances(self.positives.rows[positive]))
        order = np.argsort(-nearness, kind="stable").tolist()
        columns = bits.select(side.columns, len(order), order)
        return replace(self, negatives=Side([side.rows[i] for i in order], columns, [side.origins[i] for i in order]))


def useful_part(table: BitTable) -> BitTable:
    """The table with one of each variable that keeps a positive and rejects a negative."""
    columns = table.columns
    useful = [v for v in bits.firsts(columns) if columns[v] & table.positives and table.negatives & ~columns[v]]
    return _with_only(table, useful)


def needed_part(table: BitTable) -> BitTable:
    """Without each variable whose work is done by others that hold on all its positives. Terms get longer, not more."""
    if len(table.columns) ** 2 * max(64, table.positives.bit_count()) > _MOST_PRODUCTS:
        return table
    true = bits.to_flags(table.columns, table.count).compress(table.labels, axis=1).astype(np.float32)
    implied = bits.from_words(bits.flags_to_words(true @ (1 - true).T == 0))
    kept = bits.everything(len(table.columns))
    for variable in np.argsort(true.sum(axis=1), kind="stable").tolist():
        others = kept & implied[variable] & ~(1 << variable)
        if not table.covered(bits.members(others)) & table.negatives & ~table.columns[variable]:
            kept ^= 1 << variable
    return _with_only(table, bits.members(kept))


def _with_only(table: BitTable, kept: list[int]) -> BitTable:
    return replace(table, variables=[table.variables[v] for v in kept], columns=[table.columns[v] for v in kept])


def instance_of(table: BitTable) -> Instance:
    def side(label: int) -> Side:
        origins = np.sort(table.merged.firsts[label, table.merged.weights[label] > 0]).tolist()
        return Side([table.rows[row] for row in origins], bits.select(table.columns, table.count, origins), origins)

    return Instance(side(1), side(0))
