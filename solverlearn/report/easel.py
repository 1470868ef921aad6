"""Drawing that gives way to the time limit and to Ctrl-C, since a page is of use without its pictures."""

from collections.abc import Callable

from solverlearn.core.deadline import Deadline
from solverlearn.report.figures import Picture
from solverlearn.solvers.supervise import supervise

_OVERTIME_SECONDS = 0.2


class Easel:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self.ran_out = False

    def draw(self, picture: Callable[[], Picture | None]) -> list[Picture]:
        """The picture, if there is one and it is ready in time."""
        drawn: list[Picture | None] = []
        seconds = self._deadline.remaining + _OVERTIME_SECONDS - self._deadline.overdue
        supervise(lambda: drawn.append(picture()), Deadline(seconds))
        self.ran_out |= not drawn
        return list(filter(None, drawn))
