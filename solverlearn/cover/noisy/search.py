"""The searches as a route sees them, and which method runs when.

Greedy formulas come first, then the exact methods that need no compiler. If those have not closed the board after a
moment, the compiled ones join, and all take turns by counted effort.
"""

from collections.abc import Iterator
from functools import partial

from solverlearn.core.bits import Bits
from solverlearn.core.board import Board, Goal
from solverlearn.core.tables import BitTable
from solverlearn.cover.greedy import greedy_terms
from solverlearn.cover.noisy.at_floor import search_at_floor
from solverlearn.cover.noisy.capped_sat import decide_by_sat
from solverlearn.cover.noisy.climbing import climb
from solverlearn.cover.noisy.growing import grow_formula, thin_out
from solverlearn.cover.noisy.single_term import decide_one_term
from solverlearn.cover.noisy.task import Task
from solverlearn.cover.turns import Turns

_TINY_ROWS = 24
"""So few rows are left to the engine's own solver."""
_BEFORE_COMPILED = 0.06
_SAT_HANDICAP = 2
"""SAT counts errors badly, so its effort is charged so many times."""


def search_one_term(table: BitTable, board: Board) -> None:
    """One AND of the table's variables, within the board's caps."""
    task = Task(table, board, one_term=True)
    task.offer([[]])
    if board.best is not None:
        task.offer_formula(board.best.hypothesis)
    grow_formula(task)
    _close_gap(task)


def search_noisy(table: BitTable, board: Board, outvoted: Bits) -> None:
    """An OR of ANDs, within the board's caps. Without the `outvoted` rows, nothing clashes."""
    task = Task(table, board, one_term=False)
    task.offer([])
    task.offer([[]])
    if board.best is not None:
        task.offer_formula(board.best.hypothesis)
    if not board.closed:
        search_at_floor(task)
    grow_formula(task)
    size = board.caps.size
    if not board.closed and (size is None or size > len(task.terms)) and (not board.best or board.goal is Goal.ERRORS):
        task.offer(greedy_terms(table, table.positives & ~outvoted, table.negatives & ~outvoted, board.deadline))
    if not board.closed and board.goal is not Goal.ERRORS:
        thin_out(task)
    _close_gap(task)


def _close_gap(task: Task) -> None:
    board, turns = task.board, Turns()
    if board.closed or task.table.count <= _TINY_ROWS or not task.table.columns:
        return
    turns.join(_branch_and_bound(task), _by_sat(task), _local_search(task))
    while not board.closed and turns.take_one():
        board.deadline.check()


def _by_sat(task: Task) -> Iterator[float]:
    return (_SAT_HANDICAP * effort for effort in climb(task, partial(decide_by_sat, task)))


def _local_search(task: Task) -> Iterator[float]:
    yield _BEFORE_COMPILED
    from solverlearn.cover.noisy.local_search import search_locally

    task.board.context.explain(lambda: "Local search joins in.")
    yield from search_locally(task)


def _branch_and_bound(task: Task) -> Iterator[float]:
    yield from climb(task, partial(decide_one_term, task))
    if not task.one_term:
        yield _BEFORE_COMPILED
        from solverlearn.cover.noisy.several_terms import decide_by_grouping

        yield from climb(task, partial(decide_by_grouping, task))
