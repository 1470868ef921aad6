"""What the CNFs of lists and trees share: a cap on errors plus a penalty, and the support of each rule or leaf."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

import numpy as np

from solverlearn.core import limits
from solverlearn.core.problem import Constraint, Constraints, CostCap
from solverlearn.core.tables import BitTable
from solverlearn.encodings.cnf import Encoding
from solverlearn.encodings.counting import at_most
from solverlearn.encodings.variables import SatClause


class CasesEncoding(Encoding):
    def __init__(self, table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        self.widths: list[tuple[int, int]] = []
        """Each variable that chooses a test, and the literals of that test."""

    @abstractmethod
    def counted_at(self, row: int) -> tuple[list[int], list[SatClause]]:
        """A variable for each rule or node, with clauses that let it be true only if it is unused or gets the row."""

    @classmethod
    def expresses(cls, constraint: Constraint) -> bool:
        return constraint.for_cases or super().expresses(constraint)

    def keeping(self, constraint: Constraint, wrong: Iterable[tuple[int, int]]) -> Iterable[SatClause]:
        if not isinstance(constraint, CostCap):
            return self._supported() if constraint.for_cases else super().keeping(constraint, wrong)
        prices = [(test, constraint.cost.literals * width) for test, width in self.widths]
        prices += [(row, constraint.cost.errors * weight) for row, weight in wrong]
        return at_most(prices, constraint.value, self.variables)

    def _supported(self) -> Iterator[SatClause]:
        table, merged, misses = self.table, self.table.merged, []
        rows, repeats = merged.firsts.min(axis=0).tolist(), np.bincount(merged.groups).tolist()
        for row in rows:
            counted, clauses = self.counted_at(row)
            literals = len(rows) * (2 * len(self.widths) + len(counted) * min(table.count, 3_000))
            limits.require(literals, limits.ENCODING_LITERALS, "literals in the CNF for --min-support")
            misses.append([-each for each in counted])
            yield from clauses
        for own in zip(*misses, strict=True):
            yield from at_most(zip(own, repeats, strict=True), table.count - self.constraints.support, self.variables)
