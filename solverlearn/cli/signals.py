"""Ctrl-C and SIGTERM: both end a search, and neither costs what it has found."""

import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Self, TypeVar

from solverlearn.core.deadline import CLOCK, Deadline

_Item = TypeVar("_Item")
_LAST_CALL_SECONDS = 0.3
"""After Ctrl-C the other labels still share a moment, since rules for only some labels predict nothing."""
_on_interrupt: list[Callable[[], None]] = []


@contextmanager
def _handling(number: int, handler: Callable[[], None]) -> Iterator[None]:
    """A signal that the caller has us ignore, as a shell does for a job in the background, stays ignored."""
    before = signal.getsignal(number)
    if before != signal.SIG_IGN:
        signal.signal(number, lambda *_: handler())
    try:
        yield
    finally:
        signal.signal(number, before)


@contextmanager
def termination_as_interrupt() -> Iterator[threading.Event]:
    """The first SIGTERM does what Ctrl-C would, and sets the event. Others do nothing: `timeout` sends two at once."""
    terminated = threading.Event()

    def terminate() -> None:
        if not terminated.is_set():
            terminated.set()
            if not _on_interrupt:
                raise KeyboardInterrupt
            _on_interrupt[-1]()

    with _handling(signal.SIGTERM, terminate):
        yield terminated


class Stop(ExitStack):
    """Within it, Ctrl-C brings the deadline forward and raises nothing, so that it cannot tear a result in two."""

    def __init__(self, deadline: Deadline) -> None:
        super().__init__()
        self.interrupted = False
        self._command = self._deadline = deadline
        self._safe = False

    def __enter__(self) -> Self:
        _on_interrupt.append(self._interrupt)
        self.callback(_on_interrupt.pop)
        self.callback(CLOCK.hurry, False)
        self.enter_context(_handling(signal.SIGINT, self._interrupt))
        return self

    @property
    def elapsed(self) -> float:
        return self._command.elapsed

    def shares(self, items: Sequence[_Item]) -> Iterator[tuple[_Item, Deadline]]:
        """Each item with an even share of the time that is left when its turn comes."""
        for done, item in enumerate(items):
            yield item, self._deadline.within(self._deadline.remaining / (len(items) - done))

    def result_is_safe(self) -> None:
        """From here on, a repeated Ctrl-C gives up the rest of the output."""
        self._safe = True

    def _interrupt(self) -> None:
        if self.interrupted and self._safe:
            raise KeyboardInterrupt
        CLOCK.hurry(True)
        last_call = min(self._deadline.remaining, 0 if self.interrupted else _LAST_CALL_SECONDS)
        self._deadline.cancel()
        self._deadline, self.interrupted = Deadline(last_call), True
