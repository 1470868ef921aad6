"""The smallest-DNF search as a route sees it: a table and a board."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.board import Board, Goal, Grounds
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted, listed
from solverlearn.core.tables import BitTable
from solverlearn.cover.greedy import greedy_terms
from solverlearn.cover.grounds import certificate_of
from solverlearn.cover.instance import Term, instance_of, needed_part, useful_part
from solverlearn.cover.ledger import Bound, Cover, Ledger, News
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
    table = useful_part(table)
    known = None if board.best is None else terms_in(table, board.best.hypothesis)
    terms = offer_greedy(table, board) if known is None else known
    if not table.positives or not table.negatives:
        if table.positives:
            rows = (bits.lowest(table.positives),)
            _prove_terms(board, 1, lambda: Certificate(rows, "The empty formula gets this row wrong.", "clique"))
        return
    with suppress(OutOfTime):
        if not board.closed and (board.best is None or board.goal is Goal.SIZE):
            terms = _narrow(needed_part(table), table, terms, board, counts_literals=False)
        if not board.closed and board.best is not None and board.goal is Goal.LITERALS:
            *_, terms = terms, *polished(table, terms, board.deadline)
            board.offer(formula_of(table, terms))
            _narrow(table, table, terms, board, counts_literals=True)
    if board.best is not None:
        for shorter in polished(table, terms_in(table, board.best.hypothesis) or [], board.deadline):
            board.offer(formula_of(table, shorter))
    if not board.closed:
        raise OutOfTime


def _narrow(
    part: BitTable, table: BitTable, terms: list[list[int]], board: Board, counts_literals: bool
) -> list[list[int]]:
    """Search on a part of the table's variables, starting from these terms, and return the best ones."""
    instance, caps = instance_of(part), board.caps
    place = {variable: i for i, variable in enumerate(table.variables)}
    origins = [place[variable] for variable in part.variables]
    if counts_literals:
        ledger = Ledger(list(map(bits.of, terms)), True, caps.size, None, None)
    else:
        ledger = Ledger([_closed(term, table, part) for term in terms], False, None, None, caps.size)
        ledger.wanted = None if board.goal is Goal.SIZE else caps.size

    def shortened(cover: Sequence[Term]) -> list[list[int]]:
        return [without_idle_variables(table, [origins[v] for v in bits.members(term)]) for term in cover]

    def post(news: News) -> None:
        if isinstance(news, Cover):
            board.offer(formula_of(table, shortened(news.terms)))
        elif isinstance(news, Bound):
            prove = Board.prove if counts_literals else _prove_terms
            prove(board, news.lower, lambda: certificate_of(news.proof, instance, table.flipped))

    ledger.publish = post
    remaining = board.deadline.remaining
    deadline = board.deadline.within(remaining - min(_POLISHING_SECONDS, remaining / 10))
    close_gap(part, instance, ledger, replace(board.context, deadline=deadline))
    if not counts_literals and len(ledger.clique) == ledger.lower > 1:
        board.context.explain(lambda: _clique_step(table, [instance.positives.origins[i] for i in ledger.clique]))
    return shortened(ledger.terms)


def _clique_step(table: BitTable, clique: list[int]) -> str:
    rows = sorted(table.sample.rows[clique].tolist())
    return f"No two of rows {listed(rows)} fit in one term, so each needs its own."


def _closed(term: list[int], table: BitTable, part: BitTable) -> Term:
    """A term in the part's variables that covers the same positives."""
    if part is table:
        return bits.of(term)
    group = table.covered(term) & table.positives
    return bits.of(variable for variable, column in enumerate(part.columns) if column & group == group)


def _prove_terms(board: Board, lower: int, grounds: Grounds) -> None:
    if board.measure is Goal.SIZE:
        board.prove(lower, grounds)
    elif board.caps.size is not None and lower > board.caps.size:
        board.refute(grounds)
