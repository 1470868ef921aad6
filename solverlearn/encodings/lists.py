"""Decision lists as CNF."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from solverlearn.core import limits
from solverlearn.core.expression import Cases, Expression, constant
from solverlearn.core.problem import Constraints
from solverlearn.core.tables import BitTable
from solverlearn.encodings.cases import CasesEncoding
from solverlearn.encodings.cnf import RowClauses
from solverlearn.encodings.counting import at_most, at_most_one
from solverlearn.encodings.terms import width
from solverlearn.encodings.variables import Model, SatClause


def list_of(table: BitTable, rules: Sequence[tuple[int, bool]], default: bool) -> Expression:
    """The list of (variable, label) rules, without those that no row reaches or that only repeat the default."""
    waiting, kept = table.everything, []
    for variable, label in rules:
        if waiting & table.columns[variable]:
            kept.append((table.variables[variable], constant(label)))
            waiting &= ~table.columns[variable]
    while kept and kept[-1][1] == constant(default):
        kept.pop()
    return Cases(tuple(kept), constant(default))


class ListEncoding(CasesEncoding):
    """Each position has at most one test and a label; a row passes down the list until a test holds."""

    def __init__(self, table: BitTable, constraints: Constraints) -> None:
        super().__init__(table, constraints)
        new, constraints = self.variables.new, constraints.affordable
        most = min(
            cap for cap in (table.count, len(table.columns), constraints.size, constraints.literals) if cap is not None
        )
        limits.require(most * len(table.columns), limits.ENCODING_LITERALS // 10, "SAT variables")
        self._tests = [[new("rule", j + 1, "tests", variable) for variable in table.variables] for j in range(most)]
        self._labels = [*(new("rule", j + 1, "says positive") for j in range(most)), new("the default is positive")]
        self.choices = [*self._labels, *(test for tests in self._tests for test in tests)]
        self._in_use = in_use = [new("rule", j + 1, "is in use") for j in range(most)]
        for tests, used, label in zip(self._tests, in_use, self._labels, strict=False):
            self.fixed += [[-used, *tests], [used, -label], *([used, -test] for test in tests)]
            self.fixed += at_most_one(tests, self.variables)
        self.fixed += [[earlier, -later] for earlier, later in pairwise(in_use)]
        widths = list(map(width, table.variables))
        self.widths = [pair for tests in self._tests for pair in zip(tests, widths, strict=True)]
        self.fixed += at_most(self.widths, constraints.literals, self.variables)

    def group(self, row: int) -> RowClauses:
        true = np.flatnonzero(self.table.row(row)).tolist()
        sign = 1 if self.table.labels[row] else -1
        number, new = int(self.table.sample.rows[row]), self.variables.new
        reaches = [new("row", number, "reaches rule", j + 1) for j in range(len(self._tests))]
        reaches.append(new("row", number, "reaches the default"))
        definitions, demands = [[reaches[0]]], [[-reaches[-1], sign * self._labels[-1]]]
        for j, tests in enumerate(self._tests):
            holds = new("rule", j + 1, "holds on row", number)
            definitions += [[-holds, *(tests[v] for v in true)], *([holds, -tests[v]] for v in true)]
            definitions.append([-reaches[j], holds, reaches[j + 1]])
            demands.append([-reaches[j], -holds, sign * self._labels[j]])
        return RowClauses(demands, definitions)

    def counted_at(self, row: int) -> tuple[list[int], list[SatClause]]:
        true, new = np.flatnonzero(self.table.row(row)).tolist(), self.variables.new
        passes, taken, clauses = [new() for _ in self._labels], [new() for _ in self._tests], []
        for j, (tests, used) in enumerate(zip(self._tests, self._in_use, strict=True)):
            clauses += [[-taken[j], -used, passes[j]], [-taken[j], -used, *(tests[v] for v in true)]]
            clauses += [[-passes[j + 1], passes[j]], *([-passes[j + 1], -tests[v]] for v in true)]
        return [*taken, passes[-1]], clauses

    def decode(self, model: Model) -> Expression:
        rules = [
            (variable, label in model)
            for tests, label in zip(self._tests, self._labels, strict=False)
            for variable, test in enumerate(tests)
            if test in model
        ]
        return list_of(self.table, rules, self._labels[-1] in model)
