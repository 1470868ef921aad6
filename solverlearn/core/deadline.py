"""Wall-clock limits that work checks as it goes."""

import math
import time


class OutOfTime(Exception):
    """Unwinds work whose deadline has passed. Whoever set the deadline catches it."""


class Deadline:
    """A moment after which work should stop. Any thread may bring it forward with `cancel`."""

    def __init__(self, seconds: float | None = None, parent: "Deadline | None" = None) -> None:
        self._start = time.monotonic()
        self._end = math.inf if seconds is None else self._start + float(seconds)
        self._parent = parent

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    @property
    def remaining(self) -> float:
        own = max(0.0, self._end - time.monotonic())
        return own if self._parent is None else min(own, self._parent.remaining)

    @property
    def passed(self) -> bool:
        return self.remaining <= 0

    def check(self) -> None:
        if self.passed:
            raise OutOfTime

    def cancel(self) -> None:
        self._end = min(self._end, time.monotonic())

    def within(self, seconds: float | None) -> "Deadline":
        """A deadline for part of the work: `seconds` from now, or this one if that comes first."""
        return Deadline(seconds, self)
