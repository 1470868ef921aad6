"""Parities as CNF."""

import numpy as np

from solverlearn.core import bits
from solverlearn.core.expression import Expression, Not, Xor
from solverlearn.core.problem import Constraints
from solverlearn.core.tables import BitTable
from solverlearn.encodings.circuit import xor_gate
from solverlearn.encodings.cnf import Encoding, RowClauses
from solverlearn.encodings.counting import at_most
from solverlearn.encodings.variables import Model, SatClause


def parity_of(table: BitTable, inputs: int) -> Expression:
    """The sum modulo 2 of a set of inputs, of which 0 is the constant and i the variable i - 1."""
    xor = Xor(tuple(table.variables[i] for i in bits.members(inputs >> 1)))
    return Not(xor) if inputs & 1 else xor


class ParityEncoding(Encoding):
    """One variable for each chosen variable and one for the negation; a chain of XOR gates for each row."""

    def __init__(self, table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        self.choices = [self.variables.new("the parity is negated")]
        self.choices += [self.variables.new("the parity has", variable) for variable in table.variables]
        self.fixed += at_most(((choice, 1) for choice in self.choices[1:]), constraints.single_literals, self.variables)
        self._sums: dict[tuple[int, int], int] = {}

    def group(self, row: int) -> RowClauses:
        gates: list[SatClause] = []
        total, number = self.choices[0], int(self.table.sample.rows[row])
        for variable in np.flatnonzero(self.table.row(row)).tolist():
            inputs = total, self.choices[variable + 1]
            if inputs not in self._sums:
                self._sums[inputs] = self.variables.new(
                    "row", number, "has an odd sum up to", self.table.variables[variable]
                )
                gates += xor_gate(self._sums[inputs], *inputs)
            total = self._sums[inputs]
        return RowClauses([[total if self.table.labels[row] else -total]], gates)

    def decode(self, model: Model) -> Expression:
        return parity_of(self.table, bits.of(i for i, choice in enumerate(self.choices) if choice in model))
