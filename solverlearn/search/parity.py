"""Searches for parities. Each row is a linear equation modulo 2, so Gaussian elimination solves them or gets 0 = 1.

Helmbold, Sloan and Warmuth, "Learning integer lattices", SIAM Journal on Computing 21, 1992.
"""

import random
from collections.abc import Iterable

from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.encodings.parity import parity_of
from solverlearn.search.base import Search, error_free
from solverlearn.search.state import SearchState

_GUESSES = 300


class _RowEchelon:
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


def solve_equations(state: SearchState) -> None:
    """The labels must be a sum of columns and the constant."""
    table = state.table
    span = _RowEchelon(enumerate([table.everything, *table.columns]), state.deadline)
    rest, inputs = span.reduce(table.positives)
    shape = f"{counted(table.count, 'equation')} in {len(table.columns) + 1} unknowns"
    state.context.explain(lambda: f"Each row is an equation modulo 2: {shape}, of rank {len(span.basis)}.")
    if not rest:
        state.offer(parity_of(table, inputs))
        return
    # The pivot rows fix every other row's label, and get this one's wrong.
    misfit = rest.bit_length() - 1
    equations = {row: bits.pack(table.row(row)) << 1 | 1 for row in [*span.basis, misfit]}
    pivots = _RowEchelon(((row, equations[row]) for row in span.basis), state.deadline)
    rows = tuple(bits.members(pivots.reduce(equations[misfit])[1] | 1 << misfit))
    reason = "Added up modulo 2, these rows cancel in every variable but not in the label, which says 0 = 1."
    state.refute(lambda: Certificate(rows, reason, "parity-sum", minimal=True))


def guess_by_elimination(state: SearchState) -> None:
    """Information-set decoding: solving for a few random rows and columns often gives a short or accurate parity.

    Prange, "The use of information sets in decoding cyclic codes", IRE Transactions on Information Theory 8, 1962.
    """
    table, noisy, rng = state.table, state.constraints.errors != 0, random.Random(state.context.seed)
    columns = list(enumerate(table.columns, 1))
    for constant in (0, 1):
        state.offer(parity_of(table, constant))
    for _ in range(min(_GUESSES, 2 ** min(len(columns), 20))):
        if state.closed:
            return
        rng.shuffle(columns)
        chosen = [(0, table.everything), *columns[: state.constraints.single_literals if noisy else None]]
        rows = table.everything
        if noisy:
            rows = bits.of(rng.sample(range(table.count), min(table.count, len(chosen))))
        span = _RowEchelon(((index, column & rows) for index, column in chosen), state.deadline)
        state.offer(parity_of(table, span.reduce(table.positives & rows)[1]))


SEARCHES = (
    Search("Gaussian elimination", solve_equations, error_free),
    Search("information sets", guess_by_elimination),
)
