"""A possible row on which two halfspaces disagree."""

import numpy as np

from solverlearn.core import bits
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Linear, Xor
from solverlearn.core.numbers import number_text
from solverlearn.core.sample import Frame

_TRIES = 20_000


def point_between(either: Xor, frame: Frame) -> dict[str, str | None] | None:
    """Search rows put together from cells that were seen. Empty if none is found; None if these are no halfspaces."""
    if not any(isinstance(part, Linear) for part in either.parts):
        return None
    rng = np.random.default_rng(0)
    mixed = Frame(tuple(column.take(rng.integers(frame.count, size=_TRIES)) for column in frame.columns), _TRIES)
    differing = evaluate(either, mixed)
    if not differing:
        return {}
    cells = {column.name: column.cell(bits.lowest(differing)) for column in mixed.columns}
    return {name: cell if cell is None or isinstance(cell, str) else number_text(cell) for name, cell in cells.items()}
