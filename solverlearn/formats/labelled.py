"""Joining a table's features to its labels and weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.arrays import weighed
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.labels import rows_labelled
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.core.weights import Weights
from solverlearn.formats.tables.table import Table
from solverlearn.formats.values import Values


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


def labelled(table: Table, values: Values, frame: Frame, label: int, name: str, weight: int | None) -> Labelled:
    labels = values.labels(label, name)
    positions, weights = np.arange(table.count), Weights()
    if weight is not None:
        column = values.feature(weight, "weight", Kind.NUMBER)
        positions, weights = weighed(column, lambda row: table.place(row, weight))
        if table.count and not len(positions):
            raise InputError(f"every row has the weight 0 in {table.title(weight)}")
    unlabelled = labels.codes[positions] == MISSING
    if unlabelled.any():
        if not table.outputs:
            row = int(positions[unlabelled.argmax()])
            others = f", as in {int(unlabelled.sum()) - 1:,} more" if unlabelled.sum() > 1 else ""
            raise InputError(f"{table.place(row, label)}: the label is missing{others} (--target chooses the column)")
        positions = positions[~unlabelled]
        weights = weights if weights.units is None else Weights(weights.units[~unlabelled], weights.unit)
    if len(positions) < table.count:
        frame, labels = frame.take(positions), labels.take(positions)
    return Labelled(frame, labels, weights, positions)
