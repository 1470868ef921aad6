"""A board's question in the terms of the searches, which take turns until one of them closes it."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from solverlearn.core.board import Board, Goal, Grounds
from solverlearn.core.expression import Expression
from solverlearn.core.outcome import Certificate
from solverlearn.core.tables import BitTable
from solverlearn.trees.effort import Effort, TurnOver
from solverlearn.trees.examples import Examples

EXHAUSTED = "An exhaustive search showed that every candidate gets too many of these rows wrong."

_FIRST_TURN = 20_000


class Finished(Exception):
    """Unwinds the searches: the board is closed, or they can do no more."""


class Inquiry:
    """Errors are counted as in `Examples`: beyond those that nothing avoids."""

    def __init__(self, table: BitTable, board: Board, examples: Examples) -> None:
        self.table, self.board, self.examples = table, board, examples
        self.effort = Effort(board.deadline)
        self.shrinking = board.goal in (Goal.SIZE, Goal.LITERALS)
        self.allowed = examples.total if board.caps.errors is None else board.caps.errors - examples.unavoidable
        self.enough = 0 if board.goal is Goal.ERRORS else self.allowed
        """There is no point in making fewer errors than this."""

    @property
    def error_limit(self) -> int:
        """A concept is of interest only with fewer errors than this."""
        best = self.board.best
        return best.errors - self.examples.unavoidable if best and self.board.goal is Goal.ERRORS else self.allowed + 1

    def take_turns(self, searches: Sequence[tuple[Callable[[], None], float]]) -> None:
        """Each search comes with its share of the work. The turns grow, so that little is lost in resuming."""
        turn = _FIRST_TURN
        while True:
            for search, share in searches:
                self.effort.left = int(turn * share)
                with suppress(TurnOver):
                    search()
            turn += turn // 2

    def offer(self, hypothesis: Expression) -> None:
        self.board.offer(hypothesis)
        self.stop_if_closed()

    def prove_errors(self, least: int, grounds: Grounds) -> None:
        self.board.prove(self.examples.unavoidable + least, grounds)
        self.stop_if_closed()

    def stop_if_closed(self) -> None:
        if self.board.closed:
            raise Finished

    def all_rows(self) -> Certificate:
        return Certificate(tuple(range(self.table.count)), EXHAUSTED)
