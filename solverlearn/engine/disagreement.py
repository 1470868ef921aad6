"""A possible row on which two concepts disagree."""

import numpy as np

from solverlearn.core import bits
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.domain import Regions, TextRow
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Linear, Literal, Xor, atoms
from solverlearn.core.numbers import number_text
from solverlearn.core.sample import Frame
from solverlearn.encodings.circuit import Circuit
from solverlearn.solvers.sat import Sat

_TRIES = 20_000


def disagreement(first: Concept, second: Concept, frame: Frame, deadline: Deadline) -> TextRow | None:
    """None if they are the same function, or are weighted sums for which a random search finds no such row."""
    either = Xor((first.expression, second.expression))
    return _by_sampling(either, frame) if isinstance(first.expression, Linear) else _by_sat(either, frame, deadline)


def _by_sat(either: Xor, frame: Frame, deadline: Deadline) -> TextRow | None:
    circuit = Circuit(frame, {atom for atom in atoms(either) if isinstance(atom, Literal)})
    differ = circuit.wire(either)
    sat = Sat(deadline)
    sat.add(circuit.take_clauses())
    if not sat.satisfiable([differ]):
        return None
    cells = circuit.row(sat.model())
    return {c.name: cells[c.name] if c.name in cells else Regions(c, ()).example(0) for c in frame.columns}


def _by_sampling(either: Xor, frame: Frame) -> TextRow | None:
    """Search rows put together from cells that were seen."""
    if not frame.count:
        return None
    rng = np.random.default_rng(0)
    mixed = Frame(tuple(column.take(rng.integers(frame.count, size=_TRIES)) for column in frame.columns), _TRIES)
    differing = evaluate(either, mixed)
    if not differing:
        return None
    cells = {column.name: column.cell(bits.lowest(differing)) for column in mixed.columns}
    return {name: cell if cell is None or isinstance(cell, str) else number_text(cell) for name, cell in cells.items()}
