"""A command's process: its clock and exit codes, Ctrl-C and SIGTERM, and its standard streams."""

import io
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import IntEnum
from typing import Any, Self, TypeVar

from solverlearn.core.deadline import CLOCK, Deadline
from solverlearn.core.errors import InputError

_STARTED: list[float] = []


class Exit(IntEnum):
    DONE = 0
    FAULT = 1
    BAD_INPUT = 2
    NONE = 3
    UNDECIDED = 4
    INTERRUPTED = 130
    CLOSED_PIPE = 141
    TERMINATED = 143


def start_clock() -> None:
    _STARTED[:] = [time.monotonic()]


def command_deadline(time_limit: float) -> Deadline:
    """The limit counts from when the command started."""
    if not time_limit > 0:
        raise InputError(f"--time-limit must be a positive number of seconds, not {time_limit:g}")
    return Deadline(time_limit - (time.monotonic() - _STARTED[0]))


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


class _Lossy(io.FileIO):
    """A notice that cannot be written is not worth a search."""

    def write(self, data: Any, /) -> int:
        try:
            return os.write(self.fileno(), data)
        except OSError:
            return len(data)


class _Closed(io.TextIOBase):
    """Stands for a standard output that was closed. To print there is an error, unless a file has the answer."""

    excused = False

    def write(self, text: str, /) -> int:
        if not self.excused:
            raise OSError("standard output is closed")
        return len(text)


def excuse_closed_output() -> None:
    if isinstance(sys.stdout, _Closed):
        sys.stdout.excused = True


def prepare_streams() -> None:
    # In this order each takes the number that was closed, which a result file would otherwise get.
    if sys.stdin is None:
        sys.stdin = open(os.devnull)  # noqa: SIM115
    if sys.stdout is None:
        os.open(os.devnull, os.O_RDONLY)
        sys.stdout = _Closed()
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if not sys.stderr.isatty():
        lossy = _Lossy(os.dup(sys.stderr.fileno()), "w")
        sys.stderr = io.TextIOWrapper(io.BufferedWriter(lossy), line_buffering=True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 whatever the locale, lest an exported query change its text.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
