"""Building samples of bits."""

from collections.abc import Sequence

from solverlearn.core import limits
from solverlearn.core.bits import Flags
from solverlearn.core.column import Column
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.data.cells import default_names


def require_room(rows: int, columns: int) -> None:
    """Refuse to build what could not be read back."""
    limits.require(columns + 1, limits.COLUMNS, "columns")
    limits.require(rows * (columns + 1), limits.CELLS, "cells")


def frame_of_bits(lines: Flags, names: Sequence[str] | None = None) -> Frame:
    """`lines` has one line for each column."""
    return Frame(tuple(map(Column.of_bits, names or default_names(len(lines)), lines)), lines.shape[1])


def labelled(frame: Frame, labels: Flags) -> Sample:
    """The labels go by the name y, or by a longer one if a feature has that."""
    name, taken = "y", {column.name.casefold() for column in frame.columns}
    while name in taken:
        name = "label" if name == "y" else name + "_"
    return assemble(frame, labels, Target(name))
