"""One route on one sample: the reduced table, and the questions put to it."""

from dataclasses import replace

from solverlearn.core.board import Board, Caps, Context, Goal
from solverlearn.core.concept import Concept
from solverlearn.core.expression import Expression
from solverlearn.core.outcome import Certificate
from solverlearn.core.sample import Sample
from solverlearn.core.tables import PointTable
from solverlearn.engine.request import Request


class Attempt:
    def __init__(self, sample: Sample, request: Request, context: Context) -> None:
        self.sample = sample
        self.request = request
        self.context = context
        self._reduction = request.route.reduction_for(request.caps(sample))
        self._reduced = self._reduction.apply(sample, context)
        self.table = self._reduced.image

    def board(self, caps: Caps, goal: Goal | None) -> Board:
        return Board(self.sample, self._concept, caps, goal, self.context)

    def solve(self, board: Board) -> None:
        """Work until the board is closed, or an inexact route has done what it can."""
        route = self.request.route
        for search in route.searches:
            if not board.closed:
                search(self.table, board)
        if board.closed or not route.exact:
            return
        if isinstance(self.table, PointTable):
            from solverlearn.engine.by_lp import solve_by_lp

            solve_by_lp(route.problem, self.table, board)
        else:
            from solverlearn.engine.by_sat import solve_by_sat

            solve_by_sat(route.problem, self.table, board, route.lazy)

    def refutation(self, board: Board) -> Certificate | None:
        if board.refutation is None:
            return None
        certificate = self._reduction.lift_refutation(board.refutation())
        # A search's own word on minimality ignores a cap on the size, under which fewer rows may do.
        return certificate if board.caps.size is None else replace(certificate, minimal=False)

    def _concept(self, hypothesis: Expression) -> Concept:
        return self.request.output_class.form(self._reduced.lift(hypothesis))


def refute(sample: Sample, request: Request, context: Context) -> Certificate | None:
    """Why nothing within the request's caps fits; None if something does."""
    attempt = Attempt(sample, request, context)
    board = attempt.board(request.caps(sample), None)
    attempt.solve(board)
    return attempt.refutation(board)
