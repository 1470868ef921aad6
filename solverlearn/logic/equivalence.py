"""A possible row on which two formulas differ."""

from dataclasses import replace

import numpy as np

from solverlearn.core import bits
from solverlearn.core.column import Column, Kind
from solverlearn.core.deadline import Deadline
from solverlearn.core.domain import Regions, TextRow, possible_row, text_row
from solverlearn.core.errors import LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import TRUE, And, Expression, Xor
from solverlearn.core.sample import Frame
from solverlearn.encodings.circuit import Circuit, literals_in
from solverlearn.solvers.sat import Sat

_TRIES = 20_000


def difference(
    first: Expression, second: Expression, frame: Frame, deadline: Deadline, where: Expression = TRUE
) -> TextRow | None:
    """A row that could occur in the frame and passes `where`; None only if they are proved to agree on all such.

    Sums over numbers are beyond SAT. Unless they cancel, random rows are tried, and LimitError says that none told.
    """
    differ = And((where, Xor((first, second))))
    circuit = Circuit(frame, literals_in(differ, frame))
    output = circuit.wire(differ)
    sat = Sat(deadline)
    sat.add(circuit.take_clauses())
    if not sat.satisfiable([output]):
        return None
    cells = circuit.row(sat.model())
    row = {c.name: cells[c.name] if c.name in cells else Regions(c, ()).example(0) for c in frame.columns}
    if not circuit.opaque or ((one := possible_row(row, frame)) is not None and evaluate(differ, one)):
        return row
    return _by_sampling(differ, frame, deadline)


def _by_sampling(differ: Expression, frame: Frame, deadline: Deadline) -> TextRow:
    """Rows put together from cells that were seen, and then with numbers of every size."""
    rng = np.random.default_rng(0)

    def drawn(column: Column, digits: int | None) -> Column:
        if column.kind is Kind.NUMBER and digits is not None and not column.numbers.moment:
            return Column.of_floats(column.name, rng.normal(0, 10.0**digits, _TRIES).round(3 - digits))
        return replace(column, codes=rng.choice(column.codes if frame.count else len(column.levels), _TRIES))

    for digits in (None, 1, 0, 2, -2, 4, 7):
        deadline.check()
        rows = Frame(tuple(drawn(column, digits) for column in frame.columns), _TRIES)
        if differing := evaluate(differ, rows):
            return text_row(rows, bits.lowest(differing))
    raise LimitError("weighted sums of numbers, or of very many bits, are compared only on random rows, and all agreed")
