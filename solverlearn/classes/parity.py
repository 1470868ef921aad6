"""XORs of variables, possibly negated."""

import math
import random
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self

import numpy as np

from solverlearn.checking.sums import sums_to_zero_equals_one
from solverlearn.classes.base import ConceptClass, Problem, Route
from solverlearn.classes.capacity import Capacity, Quantity
from solverlearn.classes.planting import Seedbed
from solverlearn.classes.saved import literals_from, literals_json, typed
from solverlearn.core import bits
from solverlearn.core.board import Board, Caps
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Expression, Not, Xor, parts_of
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.tables import BitTable
from solverlearn.encoding.circuit import xor_gate
from solverlearn.encoding.cnf import Clause, Encoding, Group, Model
from solverlearn.encoding.counting import at_most
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements

_GUESSES = 300


class ParityFormula(Concept):
    unit = "variable"

    @property
    def negated(self) -> bool:
        return isinstance(self.expression, Not)

    @property
    def variables(self) -> tuple[Expression, ...]:
        return parts_of(self.expression.part if isinstance(self.expression, Not) else self.expression)

    @property
    def size(self) -> int:
        return len(self.variables)

    def identity(self) -> Hashable:
        return frozenset(self.variables), self.negated

    def to_json(self) -> dict[str, Any]:
        return {"variables": literals_json(self.variables), "negated": self.negated}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(_parity(literals_from(data["variables"]), typed(data["negated"], bool)))


def _parity(variables: Iterable[Expression], negated: bool) -> Expression:
    xor = Xor(tuple(variables))
    return Not(xor) if negated else xor


class _Span:
    """Gaussian elimination over GF(2). Each basis vector remembers which inputs add up to it."""

    def __init__(self, vectors: Iterable[tuple[int, int]], deadline: Deadline) -> None:
        self.basis: dict[int, tuple[int, int]] = {}
        for index, vector in vectors:
            deadline.check()
            rest, inputs = self.reduce(vector)
            if rest:
                self.basis[rest.bit_length() - 1] = rest, inputs ^ 1 << index

    def reduce(self, vector: int) -> tuple[int, int]:
        """What is left of a vector, which is 0 if it lies in the span, and the inputs taken from it."""
        inputs = 0
        while (pivot := vector.bit_length() - 1) in self.basis:
            vector, inputs = vector ^ self.basis[pivot][0], inputs ^ self.basis[pivot][1]
        return vector, inputs


def _hypothesis(table: BitTable, inputs: int) -> Expression:
    """Input 0 is the constant, and input i the variable i - 1."""
    return _parity((table.variables[i] for i in bits.members(inputs >> 1)), bool(inputs & 1))


def solve_equations(table: BitTable, board: Board) -> None:
    """The labels must be a sum of columns and the constant."""
    if board.caps.errors != 0:
        return
    span = _Span(enumerate([table.everything, *table.columns]), board.deadline)
    rest, inputs = span.reduce(table.positives)
    shape = f"{counted(table.count, 'equation')} in {len(table.columns) + 1} unknowns"
    board.context.explain(lambda: f"Each row is an equation modulo 2: {shape}, of rank {len(span.basis)}.")
    if not rest:
        board.offer(_hypothesis(table, inputs))
        return
    # The pivot rows fix every other row's label, and get this one's wrong.
    misfit = rest.bit_length() - 1
    equations = {row: bits.pack(table.row(row)) << 1 | 1 for row in [*span.basis, misfit]}
    pivots = _Span(((row, equations[row]) for row in span.basis), board.deadline)
    rows = tuple(bits.members(pivots.reduce(equations[misfit])[1] | 1 << misfit))
    reason = "Added up modulo 2, these rows cancel in every variable but not in the label, which says 0 = 1."
    board.refute(lambda: Certificate(rows, reason, "parity-sum", minimal=True))


def guess_by_elimination(table: BitTable, board: Board) -> None:
    """Information-set decoding: solving for a few random rows and columns often gives a short or accurate parity."""
    rng = random.Random(board.context.seed)
    columns = list(enumerate(table.columns, 1))
    for constant in (0, 1):
        board.offer(_hypothesis(table, constant))
    for _ in range(min(_GUESSES, 2 ** min(len(columns), 20))):
        if board.closed:
            return
        rng.shuffle(columns)
        chosen = [(0, table.everything), *columns[: board.caps.single_literals if board.caps.errors != 0 else None]]
        rows = table.everything
        if board.caps.errors != 0:
            rows = bits.of(rng.sample(range(table.count), min(table.count, len(chosen))))
        span = _Span(((index, column & rows) for index, column in chosen), board.deadline)
        board.offer(_hypothesis(table, span.reduce(table.positives & rows)[1]))


class ParityEncoding(Encoding):
    """One variable for each chosen variable and one for the negation; a chain of XOR gates for each row."""

    def __init__(self, table: BitTable, caps: Caps) -> None:
        super().__init__(table)
        self.choices = [self.variables.new("the parity is negated")]
        self.choices += [self.variables.new("the parity has", variable) for variable in table.variables]
        self.fixed += at_most(((choice, 1) for choice in self.choices[1:]), caps.single_literals, self.variables)
        self._sums: dict[tuple[int, int], int] = {}

    def group(self, row: int) -> Group:
        gates: list[Clause] = []
        total = self.choices[0]
        for variable in np.flatnonzero(self.table.row(row)).tolist():
            inputs = total, self.choices[variable + 1]
            if inputs not in self._sums:
                self._sums[inputs] = self.variables.new()
                gates += xor_gate(self._sums[inputs], *inputs)
            total = self._sums[inputs]
        return Group([[total if self.table.labels[row] else -total]], gates)

    def decode(self, model: Model) -> Expression:
        return _hypothesis(self.table, bits.of(i for i, choice in enumerate(self.choices) if choice in model))


def check_sum(table: BitTable, evidence: Mapping[str, Any], caps: Caps) -> bool:
    return caps.errors == 0 and sums_to_zero_equals_one(table.columns, table.positives, table.count)


class Parity(ConceptClass):
    """True when an odd (or, negated, an even) number of the chosen variables are."""

    name = "parity"
    summary = "XOR of variables, possibly negated"
    form = ParityFormula

    def capacity(self, n: int) -> Capacity:
        return Capacity(Quantity((n + 1) * math.log(2), "(n + 1) * log(2)"), Quantity(n + 1, "n + 1"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        return ParityFormula(_parity(bed.variables(size or (len(bed.names) + 1) // 2), negated=False))

    def routes(self) -> tuple[Route, ...]:
        variables = Binarise(every_cut=True).then(AppendComplements(only_new=True))
        problem = Problem(ParityEncoding, {"parity-sum": check_sum})
        return (
            Route("direct", variables, problem, (solve_equations, guess_by_elimination)),
            Route("sat", variables, problem),
        )
