"""Raising the bound with a method that decides one set of caps at a time."""

from collections.abc import Callable, Generator, Iterator

from solverlearn.core.board import Caps, Goal
from solverlearn.cover.noisy.task import Task

Decision = Generator[float, None, bool]
"""Yields its effort as it goes. It offers a formula within the caps or rules them out, or else returns False."""

_CHEAP = 0.002


def climb(task: Task, decide: Callable[[Caps], Decision]) -> Iterator[float]:
    """Ask at the bound, again and again. On errors, the stride adapts so that each question costs a few of the last."""
    board, stride, last = task.board, task.unit, 0.0
    while not board.closed:
        caps, spent = _question(task, stride), 0.0
        decision = decide(caps)
        while _is_open(task, caps):
            try:
                effort = next(decision)
            except StopIteration as end:
                if not end.value:
                    return
                if _is_open(task, caps):
                    raise AssertionError("a search's formula breaks the caps that it was given") from None
            else:
                spent += effort
                yield effort
        if spent < max(_CHEAP, 1.6 * last):
            stride = min(2 * stride, max(1, board.upper or 0))
        elif spent > 5 * last:
            stride = max(task.unit, stride // 2)
        last = spent


def _question(task: Task, stride: int) -> Caps:
    board = task.board
    if board.goal is None:
        return board.caps
    if board.goal is Goal.ERRORS and (most := task.wanted.errors) is not None:
        return board.caps.at(Goal.ERRORS, min(most, board.lower + stride - 1))
    return board.caps.at(board.goal, board.lower)


def _is_open(task: Task, caps: Caps) -> bool:
    """Whether these caps are still worth deciding."""
    board, cap, most = task.board, caps[task.board.measure], task.wanted[task.board.measure]
    return not board.closed and (cap is None or (board.lower <= cap and (most is None or cap <= most)))
