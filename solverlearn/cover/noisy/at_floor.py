"""When only the clashes' errors are allowed, the question is an error-free one about the rows that win their votes."""

from dataclasses import replace

from solverlearn.core.board import Board, Candidate, Goal, Grounds
from solverlearn.core.expression import Expression
from solverlearn.cover.noisy.task import Task
from solverlearn.cover.search import search_cover


def search_at_floor(task: Task) -> None:
    board, votes = task.board, task.votes
    if board.goal is Goal.ERRORS or board.caps.errors is None or board.caps.errors > votes.strictest_cap:
        return
    relay = _Relay(task)
    if board.best is not None:
        relay.offer(board.best.hypothesis)
    search_cover(votes.table, relay)


class _Relay(Board):
    """The board of the error-free question, which passes its news on."""

    def __init__(self, task: Task) -> None:
        outer = task.board
        context = replace(outer.context, history=[])
        caps = outer.caps.at(Goal.ERRORS, 0)
        super().__init__(
            task.votes.table.sample, lambda formula: outer.judge(formula).concept, caps, outer.goal, context
        )
        self._outer, self._grounds = outer, task.grounds

    def offer(self, offered: Expression | Candidate) -> Candidate:
        candidate = super().offer(offered)
        self._outer.offer(candidate.hypothesis)
        return candidate

    def prove(self, lower: int, grounds: Grounds) -> None:
        super().prove(lower, grounds)
        self._outer.prove(lower, self._grounds)

    def refute(self, grounds: Grounds) -> None:
        super().refute(grounds)
        self._outer.refute(self._grounds)
