"""What the errors on a test set say about the true error."""

import math
from dataclasses import dataclass

import numpy as np

from solverlearn.core import limits
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import percent
from solverlearn.pac.bounds import least

_MOST_ROWS = 10**10


@dataclass(frozen=True)
class ErrorRate:
    """A true error: its estimate, and an interval that holds it. The three are equal where it is known exactly."""

    value: float
    low: float
    high: float

    @property
    def exact(self) -> bool:
        return self.low == self.high

    def __str__(self) -> str:
        interval = f" ({percent(self.low, math.floor)} to {percent(self.high, math.ceil)})"
        return percent(self.value) + ("" if self.exact else interval)


def binomial_interval(errors: int, rows: int, delta: float = 0.05) -> ErrorRate:
    """Clopper and Pearson's exact interval, which misses the true error with probability at most delta."""
    if rows < 1 or not 0 <= errors <= rows:
        raise InputError(f"{errors:,} errors in {rows:,} rows is no test result")
    limits.require(rows, _MOST_ROWS, "test rows")
    return ErrorRate(errors / rows, 1 - _upper_end(rows - errors, rows, delta / 2), _upper_end(errors, rows, delta / 2))


def _upper_end(errors: int, rows: int, chance: float) -> float:
    """The error rate at which so few errors have only this chance."""
    if errors == rows:
        return 1.0
    # Ten standard deviations below the largest term, the rest of the tail is lost in rounding.
    counts = np.arange(errors, max(-1, errors - 10 * math.isqrt(errors) - 50), -1)
    log_ways = np.concatenate([[0], np.log(counts[:-1] / (rows - counts[:-1] + 1)).cumsum()])
    log_ways += math.lgamma(rows + 1) - math.lgamma(errors + 1) - math.lgamma(rows - errors + 1)

    def unlikely(rate: float) -> bool:
        return bool(np.exp(log_ways + counts * math.log(rate) + (rows - counts) * math.log1p(-rate)).sum() <= chance)

    return least(unlikely, errors / rows, 1)
