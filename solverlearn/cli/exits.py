"""How and when a command ends."""

import time
from enum import IntEnum

from solverlearn.core.deadline import Deadline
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
