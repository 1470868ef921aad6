"""Joining a table's features to its labels and weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.column import MISSING, Column
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import listed, quoted
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.core.tabular.labels import rows_labelled, weighed
from solverlearn.core.tabular.table import RawTable
from solverlearn.core.weights import Weights

_UNLABELLED_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Labelled:
    """The rows that count as examples for one column of labels: not those of weight 0, nor don't-cares."""

    frame: Frame
    labels: Column
    weights: Weights
    positions: NDArray[np.intp]

    def sample(self, target: Target, positive: str, reading: dict[str, Any]) -> Sample:
        """`positive` is the target's positive label as this file spells it."""
        flags = rows_labelled(self.labels, positive)
        return assemble(self.frame, flags, target, self.weights, self.positions + 1, reading)


def labelled(
    table: RawTable,
    frame: Frame,
    labelling: tuple[int, Column],
    weighing: tuple[int, Column] | None,
    marks: Sequence[str] | None,
    notes: list[str],
) -> Labelled:
    """Labels and weights come with their positions. Labels that the user's own `marks` make missing may be many."""
    (label, labels), positions, weights = labelling, np.arange(table.count), Weights()
    if weighing is not None:
        positions, weights = weighed(weighing[1], lambda row: table.place(row, weighing[0]))
        if table.count and not len(positions):
            raise InputError(f"every row has the weight 0 in {table.title(weighing[0])}")
    unlabelled = labels.codes[positions] == MISSING
    if unlabelled.any():
        if not table.outputs:
            gaps = positions[unlabelled]
            if len(gaps) == len(positions) or marks is None or not table.columns[label].holding(bool)[gaps].all():
                _require_few(table, label, gaps, len(positions), len(labels.levels))
            notes.append(_left_out(table, label, gaps))
        positions = positions[~unlabelled]
        weights = weights if weights.units is None else Weights(weights.units[~unlabelled], weights.unit)
    if len(positions) < table.count:
        frame, labels = frame.take(positions), labels.take(positions)
    return Labelled(frame, labels, weights, positions)


def _require_few(table: RawTable, label: int, rows: NDArray[np.intp], total: int, distinct: int) -> None:
    """Many rows without a label point to the wrong column, or to a gap that means "no"."""
    if len(rows) == total > 1:
        raise InputError(f"{table.title(label)} holds no labels; choose another column with --target")
    if distinct < 2 or len(rows) > _UNLABELLED_SHARE * total:
        others = f", as in {len(rows) - 1:,} more" if len(rows) > 1 else ""
        mark = table.columns[label].text(int(rows[0]))
        cure = f"leave them out with --missing {quoted(mark)}, " * bool(mark)
        raise InputError(
            f"{table.place(int(rows[0]), label)}: the label is missing{others}; fill in or delete such rows, {cure}"
            "or choose another column with --target"
        )


def _left_out(table: RawTable, label: int, rows: NDArray[np.intp]) -> str:
    if len(rows) == 1:
        return f"left out {table.place(int(rows[0]), label)}: the label is missing"
    return f"left out rows {listed((rows + 1).tolist(), 8)}: the label is missing in {table.title(label)}"
