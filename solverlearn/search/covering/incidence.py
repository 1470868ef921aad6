"""A sparse matrix of 0s and 1s that says which rows each column covers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags

Offsets = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Incidence:
    """`entries` has the rows of each column in turn, from `starts`. No column is empty."""

    rows: int
    starts: Offsets
    entries: Offsets

    @cached_property
    def sizes(self) -> Offsets:
        return np.diff(self.starts)

    def loads(self, weights: NDArray[Any]) -> NDArray[Any]:
        """The weight of each column's rows."""
        return np.add.reduceat(weights[self.entries], self.starts[:-1])

    def only(self, columns: Flags) -> Self:
        return type(self)(
            self.rows, np.append(0, self.sizes[columns].cumsum()), self.entries[columns.repeat(self.sizes)]
        )

    def transposed(self) -> Self:
        order = np.argsort(self.entries.astype(np.min_scalar_type(self.rows)), kind="stable")
        starts = np.append(0, np.bincount(self.entries, minlength=self.rows).cumsum())
        return type(self)(len(self.sizes), starts, np.arange(len(self.sizes)).repeat(self.sizes)[order])
