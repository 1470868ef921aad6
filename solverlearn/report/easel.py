"""Drawing that gives way to the time limit and to Ctrl-C, since a page is of use without its pictures."""

from collections.abc import Callable

from solverlearn.core.deadline import Deadline
from solverlearn.report.figures import Picture
from solverlearn.solvers.supervise import supervise

_OVERTIME_SECONDS = 0.2


class _Overtime(Deadline):
    """A moment past the command's deadline. Ctrl-C cancels both at once, lest a second attempt get the moment anew."""

    def __init__(self, command: Deadline) -> None:
        super().__init__(command.remaining + _OVERTIME_SECONDS - command.overdue)
        self._command = command

    def cancel(self) -> None:
        super().cancel()
        self._command.cancel()


class Easel:
    def __init__(self, deadline: Deadline) -> None:
        self._deadline = deadline
        self.ran_out = False

    def draw(self, picture: Callable[[], Picture | None]) -> list[Picture]:
        """The picture, if there is one and it is ready in time."""
        drawn: list[Picture | None] = []
        supervise(lambda: drawn.append(picture()), _Overtime(self._deadline))
        self.ran_out |= not drawn
        return list(filter(None, drawn))
