"""Turns between searches, measured in work and not in seconds, so that a finished run can be repeated exactly."""

from solverlearn.core.deadline import Deadline

MEMORY_BYTES = 300_000_000
"""Roughly what one search may remember. Past it, it forgets all and goes on."""


class TurnOver(Exception):
    """Unwinds a search. It has remembered what it settled, and so soon gets back to where it was."""


class Effort:
    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.left = 0
        self.spent = 0

    def spend(self, work: int) -> None:
        """`work` is in steps of about a microsecond."""
        self.deadline.check()
        if self.left < 0:
            raise TurnOver
        self.left -= work
        self.spent += work
