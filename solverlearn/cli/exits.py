"""How and when a command ends."""

import time
from enum import IntEnum

from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError

_DRAWING_SECONDS = 2.0
_MULTIPLYING_SECONDS = 15.0
_STARTED: list[float] = []


class Exit(IntEnum):
    DONE = 0
    FAULT = 1
    BAD_INPUT = 2
    NONE = 3
    UNDECIDED = 4
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def start_clock() -> None:
    _STARTED[:] = [time.monotonic()]


def command_deadline(time_limit: float) -> Deadline:
    """The limit counts from when the command started."""
    if not time_limit > 0:
        raise InputError(f"--time-limit must be a positive number of seconds, not {time_limit:g}")
    return Deadline(time_limit - (time.monotonic() - _STARTED[0]))


def before_output(deadline: Deadline, draws_page: bool, multiplies_out: bool = False) -> Deadline:
    """The deadline for a search that must leave time to draw a page, or to multiply a concept out into cubes."""
    seconds = deadline.remaining
    kept = draws_page * min(_DRAWING_SECONDS, seconds / 2) + multiplies_out * min(_MULTIPLYING_SECONDS, seconds / 4)
    return deadline.within(seconds - kept)
