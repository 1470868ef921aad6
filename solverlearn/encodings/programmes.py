"""Whole problems, for an outside solver."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from solverlearn.encodings.cnf import Encoding
from solverlearn.encodings.variables import SatClause

Legend = Sequence[tuple[int, str]]
"""What some of the variables mean, by their numbers from 1."""
LinearSum = Sequence[tuple[int, int | Fraction]]
"""Pairs of a variable's number and its coefficient."""


@dataclass(frozen=True)
class Programme:
    """Minimise `costs` subject to each row's sum being at least its bound. Variables are 0/1, or free."""

    variables: int
    legend: Legend
    binary: bool
    rows: Sequence[tuple[LinearSum, int]]
    costs: LinearSum = ()


@dataclass(frozen=True)
class CnfProblem:
    """Satisfy the clauses, at the least cost of true variables. The `encoding` decodes a model."""

    encoding: Encoding
    variables: int
    clauses: Sequence[SatClause]
    rows: Sequence[int | None]
    """For each clause, the row of the table that it comes from, if any."""
    costs: LinearSum = ()

    @cached_property
    def legend(self) -> Legend:
        return list(self.encoding.variables.legend())

    def as_programme(self) -> Programme:
        rows = []
        for clause in map(set, self.clauses):
            if not any(-literal in clause for literal in clause):
                summands = [(abs(literal), 1 if literal > 0 else -1) for literal in sorted(clause, key=abs)]
                rows.append((summands, 1 - sum(literal < 0 for literal in clause)))
        return Programme(self.variables, self.legend, True, rows, self.costs)
