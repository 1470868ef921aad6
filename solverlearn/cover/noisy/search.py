"""The searches as a route sees them, and which method runs when."""

from collections.abc import Iterator

from solverlearn.core.bits import Bits
from solverlearn.core.board import Board, Goal
from solverlearn.core.tables import BitTable
from solverlearn.cover.greedy import greedy_terms
from solverlearn.cover.noisy.capped_sat import climb_by_sat
from solverlearn.cover.noisy.growing import grow_formula
from solverlearn.cover.noisy.task import Task, Terms
from solverlearn.cover.turns import Turns
from solverlearn.encoding.terms import terms_in

_TINY_ROWS = 24
"""So few rows are left to the engine's own solver, which needs no compiler."""
_BEFORE_COMPILED = 0.06


def search_one_term(table: BitTable, board: Board) -> None:
    """One AND of the table's variables, within the board's caps."""
    if board.caps.errors == 0:
        return
    task = Task(table, board, one_term=True)
    task.offer([[]])
    grow_formula(task)
    _close_gap(task)


def search_noisy(table: BitTable, board: Board, outvoted: Bits) -> None:
    """An OR of ANDs, within the board's caps. Without the `outvoted` rows, nothing clashes."""
    task = Task(table, board, one_term=False)
    known = None if board.best is None else terms_in(table, board.best.hypothesis)
    starts: list[Terms] = [[], [[]], known or []]
    for terms in starts:
        task.offer(terms)
    grow_formula(task)
    size = board.caps.size
    if not board.closed and (size is None or size > len(task.terms)) and (not board.best or board.goal is Goal.ERRORS):
        task.offer(greedy_terms(table, table.positives & ~outvoted, table.negatives & ~outvoted, board.deadline))
    _close_gap(task)


def _close_gap(task: Task) -> None:
    board, turns = task.board, Turns()
    if board.closed or task.table.count <= _TINY_ROWS or not task.table.columns:
        return

    def run(until: float) -> bool:
        while not board.closed and turns.clock < until and turns.take_one():
            board.deadline.check()
        return not board.closed

    turns.join(_idle(), climb_by_sat(task))
    if run(_BEFORE_COMPILED):
        from solverlearn.cover.noisy.local_search import search_locally

        board.context.explain(lambda: "Local search joins in.")
        turns.join(search_locally(task))
        run(float("inf"))


def _idle() -> Iterator[float]:
    """Holds the clock, so that methods that join later are not charged for what SAT has paid in advance."""
    yield _BEFORE_COMPILED
