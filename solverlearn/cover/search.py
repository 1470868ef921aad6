"""The smallest-DNF search as a route sees it: a table and a board."""

from contextlib import suppress
from dataclasses import replace

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.board import Board, Goal
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.phrases import counted
from solverlearn.core.tables import BitTable
from solverlearn.cover.greedy import greedy_terms
from solverlearn.cover.grounds import certificate_of
from solverlearn.cover.instance import instance_of, useful_part
from solverlearn.cover.ledger import Bound, Cover, Ledger
from solverlearn.cover.polish import polished
from solverlearn.cover.schedule import close_gap
from solverlearn.encoding.terms import formula_of, terms_in, without_idle_variables

_POLISHING_SECONDS = 0.15


def offer_greedy(table: BitTable, board: Board, given_up: Bits = 0) -> list[list[int]]:
    """A greedy formula that is right on all but some rows, among which is one side of every clash."""
    terms = greedy_terms(table, table.positives & ~given_up, table.negatives & ~given_up, board.deadline)
    board.offer(formula_of(table, terms))
    board.context.explain(lambda: f"A greedy cover has {counted(len(terms), 'term')}.")
    return terms


def search_cover(table: BitTable, board: Board) -> None:
    """Fewest terms, or fewest literals, with no errors. The table has no clashes."""
    if board.caps.errors != 0 or (board.caps.literals is not None and board.goal is not Goal.LITERALS):
        return
    table, _ = useful_part(table)
    terms = (board.best and terms_in(table, board.best.hypothesis)) or offer_greedy(table, board)
    counts_literals = board.goal is Goal.LITERALS
    if counts_literals and board.best is None:
        terms = _improve(table, terms, board, board.caps.size, False)
    if not board.closed and table.positives and table.negatives:
        wanted = board.caps.size if board.goal in (None, Goal.ERRORS) else None
        with suppress(OutOfTime):
            _improve(table, terms, board, wanted, counts_literals)
    if board.best is not None:
        for shorter in polished(table, terms_in(table, board.best.hypothesis) or [], board.deadline):
            board.offer(formula_of(table, shorter))
    if not board.closed and table.positives and table.negatives:
        raise OutOfTime


def _improve(
    table: BitTable, terms: list[list[int]], board: Board, wanted: int | None, counts_literals: bool
) -> list[list[int]]:
    instance = instance_of(table)
    most_terms, cap = (board.caps.size, None) if counts_literals else (None, board.caps.size)
    ledger = Ledger(list(map(bits.of, terms)), counts_literals, most_terms, wanted, cap)
    measured = board.measure is (Goal.LITERALS if counts_literals else Goal.SIZE)

    def post(news: Cover | Bound) -> None:
        if isinstance(news, Cover):
            board.offer(formula_of(table, [without_idle_variables(table, bits.members(term)) for term in news.terms]))
        elif measured:
            board.prove(news.lower, lambda: certificate_of(news.proof, instance, table.flipped))
        elif cap is not None and news.lower > cap:
            board.refute(lambda: certificate_of(news.proof, instance, table.flipped))

    ledger.publish = post
    remaining = board.deadline.remaining
    deadline = board.deadline.within(remaining - min(_POLISHING_SECONDS, remaining / 10))
    close_gap(table, instance, ledger, replace(board.context, deadline=deadline))
    return [bits.members(term) for term in ledger.terms]
