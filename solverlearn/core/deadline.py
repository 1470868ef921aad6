"""Wall-clock limits that work checks as it goes."""

import math
import threading
import time
from collections.abc import Callable


class OutOfTime(Exception):
    """Unwinds work whose deadline has passed. Whoever set the deadline catches it."""


class Clock:
    """The time that deadlines count. It stands still while a kernel is compiled, so that a first run loses nothing."""

    def __init__(self) -> None:
        self.listeners: list[Callable[[bool], None]] = []
        """Each is told, on any thread, when the clock stops (True) and when it goes on."""
        self._holders: set[object] = set()
        self._hurried = False
        self._stop_and_lag = math.inf, 0.0
        self._lock = threading.RLock()

    @property
    def is_stopped(self) -> bool:
        return self._stop_and_lag[0] < math.inf

    def now(self) -> float:
        stop, lag = self._stop_and_lag
        return min(time.monotonic(), stop) - lag

    def hold(self, holder: object, holding: bool) -> None:
        """It runs only while nobody holds it."""
        with self._lock:
            (self._holders.add if holding else self._holders.discard)(holder)
            self._update()

    def hurry(self, hurried: bool) -> None:
        """After Ctrl-C it runs, whoever holds it."""
        with self._lock:
            self._hurried = hurried
            self._update()

    def _update(self) -> None:
        stopping, (stop, lag) = bool(self._holders) and not self._hurried, self._stop_and_lag
        if stopping != self.is_stopped:
            self._stop_and_lag = (time.monotonic(), lag) if stopping else (math.inf, lag + time.monotonic() - stop)
            for listener in self.listeners:
                listener(stopping)


CLOCK = Clock()


class Deadline:
    """A moment after which work should stop. Any thread may bring it forward with `cancel`."""

    def __init__(self, seconds: float | None = None, parent: "Deadline | None" = None) -> None:
        self._start = CLOCK.now()
        self._end = math.inf if seconds is None else self._start + float(seconds)
        self._parent = parent

    @property
    def elapsed(self) -> float:
        return CLOCK.now() - self._start

    @property
    def remaining(self) -> float:
        own = max(0.0, self._end - CLOCK.now())
        return own if self._parent is None else min(own, self._parent.remaining)

    @property
    def passed(self) -> bool:
        return self.remaining <= 0

    def check(self) -> None:
        if self.passed:
            raise OutOfTime

    def cancel(self) -> None:
        self._end = min(self._end, CLOCK.now())

    def within(self, seconds: float | None) -> "Deadline":
        """A deadline for part of the work: `seconds` from now, or this one if that comes first."""
        return Deadline(seconds, self)
