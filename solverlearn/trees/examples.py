"""A table cut down to what a tree can tell apart."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.tables import BitTable
from solverlearn.trees.shape import Split, Tree

Numbers = NDArray[Any]
Indices = NDArray[np.intp]

_BLOCK_CELLS = 1 << 22


class Examples:
    """Equal rows merged into one, with the weight by which its label outvotes the other; one test for each split.

    A tree's errors on the table are `unavoidable` plus its errors here. Example i stands for row `origins[i]`.
    """

    def __init__(self, table: BitTable, deadline: Deadline) -> None:
        self.deadline = deadline
        units = table.sample.weights.array(table.count)
        signed = np.where(table.labels, units, -units).tolist()
        votes = [(rows, vote) for rows in table.equal_rows() if (vote := sum(signed[row] for row in rows))]
        self.origins = [(max if vote > 0 else min)(rows, key=signed.__getitem__) for rows, vote in votes]
        net = np.array([vote for _, vote in votes], np.int64)
        self.total = int(np.abs(net).sum())
        self.unavoidable = (int(units.sum()) - self.total) // 2
        self.count = len(votes)
        self.everything = bits.everything(self.count)
        self.positives = bits.pack(net > 0)
        # The fastest type in which every sum of weights is still exact.
        self.signed = net.astype(np.float32 if self.total < 2**21 else np.float64 if self.total < 2**50 else np.int64)
        extra = np.abs(net) - 1
        self._planes = [
            (place, bits.pack(extra >> place & 1)) for place in range(int(extra.max(initial=0)).bit_length())
        ]

        deadline.check()
        distinct: dict[Bits, tuple[int, Bits]] = {}
        for variable, column in enumerate(bits.select(table.columns, table.count, self.origins)):
            if 0 < column < self.everything:
                distinct.setdefault(min(column, column ^ self.everything), (variable, column))
        self._variables = [variable for variable, _ in distinct.values()]
        self.columns = [column for _, column in distinct.values()]
        deadline.check()
        self._octets = bits.to_words(bits.transpose(self.columns, self.count), len(self.columns)).view(np.uint8)

    def weight(self, rows: Bits) -> int:
        total = rows.bit_count()
        for place, plane in self._planes:
            total += (rows & plane).bit_count() << place
        return total

    def leaf(self, rows: Bits) -> tuple[int, bool]:
        """The errors and the label of the best leaf."""
        positive, negative = self.weight(rows & self.positives), self.weight(rows & ~self.positives)
        return min(positive, negative), positive > negative

    def indices(self, rows: Bits) -> Indices:
        return bits.unpack(rows, self.count).nonzero()[0]

    def matrix(self, indices: Indices) -> Numbers:
        """Zeros and ones, with a line for each of these examples and a column for each test."""
        flags = np.unpackbits(self._octets[indices], axis=1, count=len(self.columns), bitorder="little")
        return flags.astype(self.signed.dtype)

    def tallies(self, rows: Bits) -> tuple[Numbers, Numbers]:
        """Positive minus negative weight, and weight: of the rows that pass each test, and of those that fail it."""
        indices = self.indices(rows)
        weights = np.stack([self.signed[indices], np.abs(self.signed[indices])])
        passing = np.zeros((2, len(self.columns)), self.signed.dtype)
        step = max(1, _BLOCK_CELLS // max(1, len(self.columns)))
        for start in range(0, len(indices), step):
            self.deadline.check()
            passing += weights[:, start : start + step] @ self.matrix(indices[start : start + step])
        return passing, weights.sum(axis=1, keepdims=True) - passing

    def gains(self, rows: Bits) -> Numbers:
        """How far each test lowers the Gini impurity; -1 for one that does not split the rows."""
        (lead, weight), (other_lead, other_weight) = (side.astype(np.float64) for side in self.tallies(rows))
        spread = weight * other_weight * (weight + other_weight)
        gains: Numbers = np.square(lead * other_weight - other_lead * weight) / np.maximum(spread, 1)
        gains[spread == 0] = -1
        return gains

    def mistakes(self, tree: Tree, rows: Bits) -> Bits:
        if isinstance(tree, bool):
            return rows & ~self.positives if tree else rows & self.positives
        passing = rows & self.columns[tree.test]
        return self.mistakes(tree.yes, passing) | self.mistakes(tree.no, rows ^ passing)

    def on_table(self, tree: Tree) -> Tree:
        """The same tree, testing the table's variables."""
        if isinstance(tree, bool):
            return tree
        return Split(self._variables[tree.test], self.on_table(tree.yes), self.on_table(tree.no))
