"""Wall-clock limits that work checks as it goes."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(Exception):
    """Unwinds work whose deadline has passed. Whoever set the deadline catches it."""


class Deadline:
    """A moment after which work should stop. Any thread may bring it forward with `cancel`."""

    def __init__(self, seconds: float | None = None, parent: "Deadline | None" = None) -> None:
        self._start = time.monotonic()
        self._end = math.inf if seconds is None else self._start + seconds
        self._parent = parent
        self._pausing = False

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._start

    @property
    def remaining(self) -> float:
        own = max(0.0, self._end - time.monotonic())
        return own if self._parent is None else min(own, self._parent.remaining)

    @property
    def overdue(self) -> float:
        """The seconds since it passed."""
        own = max(0.0, time.monotonic() - self._end)
        return own if self._parent is None else max(own, self._parent.overdue)

    @property
    def passed(self) -> bool:
        return self.remaining <= 0

    def check(self) -> None:
        while self._paused() and not self.passed:
            time.sleep(0.01)
        if self.passed:
            raise OutOfTime

    def cancel(self) -> None:
        self._end = min(self._end, time.monotonic())

    @contextmanager
    def pausing_work(self) -> Iterator[None]:
        """Meanwhile, work under this deadline waits at its next check, and so leaves the GIL to the caller."""
        self._pausing = True
        try:
            yield
        finally:
            self._pausing = False

    def within(self, seconds: float | None) -> "Deadline":
        """A deadline for part of the work: `seconds` from now, or this one if that comes first."""
        return Deadline(seconds, self)

    def _paused(self) -> bool:
        return self._pausing or (self._parent is not None and self._parent._paused())
