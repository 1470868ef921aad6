"""Training data as one sample for each concept to learn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.errors import InputError
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.core.weights import Weights
from solverlearn.data.cells import category_column, compacted
from solverlearn.data.frames import label_text, weights_of
from solverlearn.data.labels import find_label, label_pairs


@dataclass(frozen=True, eq=False)
class Training:
    """Row i has the label `texts[codes[i]]`."""

    frame: Frame
    texts: list[str]
    codes: NDArray[np.intp]
    weights: Weights
    rows: NDArray[np.intp]
    reading: dict[str, Any]

    @staticmethod
    def of(
        frame: Frame, reading: dict[str, Any], classes: NDArray[Any], codes: NDArray[np.intp], weights: Any
    ) -> "Training":
        """The rows that weigh anything, sorted, so that neither their order nor the others bear on the concept."""
        given = np.full(frame.count, weights) if np.isscalar(weights) else weights
        rows, units = weights_of("sample_weight", given, frame.count)
        if not len(rows):
            raise InputError("sample_weight must hold at least one non-zero weight")
        order = np.lexsort([codes[rows], *(column.codes[rows] for column in frame.columns)])
        rows = rows[order]
        units = units if units.units is None else Weights(units.units[order], units.unit)
        frame = Frame(tuple(compacted(column.take(rows)) for column in frame.columns), len(rows))
        return Training(frame, [str(label_text(label)) for label in classes], codes[rows], units, rows, reading)

    def samples(self, positive: object) -> list[Sample]:
        """One for two labels. For more, one for each, the rarest first, as `core.precedence` has it."""
        totals = np.bincount(self.codes, self.weights.array(len(self.codes)), len(self.texts))
        present = [self.texts[code] for code in np.argsort(totals, kind="stable") if totals[code]]
        if len(present) > 2:
            if positive is not None:
                raise InputError("positive chooses between two labels; with more, each gets a concept of its own")
            return [self._sample(label, None) for label in present]
        chosen = present[0]
        if len(present) == 2:
            [(chosen, _)] = label_pairs(category_column("y", self.texts, self.codes), None, [])
        if positive is not None:
            found = find_label(str(label_text(positive)), self.texts)
            if found is None:
                raise InputError(f"positive is {positive!r}, but the labels are {self.texts}")
            chosen = self.texts[found]
        return [self._sample(chosen, next((label for label in present if label != chosen), None))]

    def default(self, samples: list[Sample]) -> str:
        """The label of a row that no concept accepts."""
        target = samples[-1].target
        return target.positive if target.negative is None else target.negative

    def _sample(self, positive: str, negative: str | None) -> Sample:
        labels = self.codes == self.texts.index(positive)
        return assemble(self.frame, labels, Target("y", positive, negative), self.weights, self.rows + 1, self.reading)
