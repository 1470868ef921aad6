"""Equal rows merged into one, which has the heavier label and weighs the margin by which that label wins."""

from functools import cached_property

import numpy as np

from solverlearn.core import bits
from solverlearn.core.tables import BitTable


class Votes:
    """A formula's errors are the `floor`, plus the `margins` of the rows of `table` that it gets wrong."""

    def __init__(self, source: BitTable) -> None:
        self._source = source
        weights = source.sample.weights.array(source.count)
        signed = np.where(source.labels, weights, -weights).tolist()
        winners = []
        for rows in source.equal_rows():
            if margin := sum(signed[row] for row in rows):
                winners.append((margin < 0, next(row for row in rows if signed[row] * margin > 0), abs(margin)))
        winners.sort()
        self._rows = [row for _, row, _ in winners]
        self._positives = sum(not negative for negative, _, _ in winners)
        self.margins = np.array([margin for *_, margin in winners], np.int64)
        self.floor = int(weights.sum() - self.margins.sum()) // 2

    @property
    def strictest_cap(self) -> int:
        """The most errors under which a formula must still get every merged row right."""
        return self.floor + int(self.margins.min()) - 1 if len(self.margins) else -1

    @cached_property
    def table(self) -> BitTable:
        """One row for each vote that is not tied, the positives first."""
        source = self._source
        columns = bits.select(source.columns, source.count, self._rows)
        sample = source.sample.take(self._rows)
        return BitTable(
            sample, bits.everything(self._positives), source.variables, columns, source.noun, source.flipped
        )
