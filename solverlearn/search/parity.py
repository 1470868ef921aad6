"""Searches for parities. Each row is a linear equation modulo 2, so Gaussian elimination solves them or gets 0 = 1.

Helmbold, Sloan and Warmuth, "Learning integer lattices", SIAM Journal on Computing 21, 1992.
"""

import random
from collections.abc import Iterable

from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Certificate, Step
from solverlearn.core.phrases import counted, joined
from solverlearn.encodings.parity import parity_of
from solverlearn.reductions.base import cut_short
from solverlearn.search.base import Search, error_free
from solverlearn.search.state import SearchState

_GUESSES, _ROWS_SHOWN = 300, 16


class _RowEchelon:
    """Gaussian elimination over GF(2). Each basis vector remembers which inputs add up to it."""

    def __init__(self, vectors: Iterable[tuple[int, int]], deadline: Deadline) -> None:
        self.basis: dict[int, tuple[int, int]] = {}
        for index, vector in vectors:
            deadline.check()
            self.add(index, vector)

    def add(self, index: int, vector: int) -> None:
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
    text = (
        f"Each row is an equation modulo 2: {shape}, of rank {len(span.basis)}. Unknown a1 says whether the parity has "
        "the first variable, and c whether it is negated. Add earlier rows to each until its first unknown is new:"
    )
    state.context.explain(lambda: Step(text, _eliminations(state)))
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


def _eliminations(state: SearchState) -> tuple[tuple[str, ...], ...]:
    table, span = state.table, _RowEchelon((), state.deadline)
    unknowns = ["c", *(f"a{len(table.columns) - place}" for place in range(len(table.columns)))]

    def equation(vector: int) -> str:
        return f"{joined([unknowns[x] for x in bits.members(vector >> 1)[::-1]], ' + ') or 0} = {vector & 1}"

    lines = [("row", "equation", "plus rows", "leaves")]
    for row in range(min(table.count, _ROWS_SHOWN)):
        vector = bits.pack(table.row(row)[::-1]) << 2 | 2 | int(table.labels[row])
        rest, added = span.reduce(vector)
        numbers = [str(table.sample.rows[each]) for each in (row, *bits.members(added))]
        lines.append((numbers[0], equation(vector), joined(numbers[1:]), equation(rest)))
        if rest == 1:
            return tuple(lines)
        span.add(row, vector)
    return cut_short(lines, table.count)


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
