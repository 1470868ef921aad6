"""First formulas, which need no compiler: terms grown by information gain, then each regrown among the others."""

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.board import Goal
from solverlearn.cover.noisy.scoring import Ints
from solverlearn.cover.noisy.task import Task, Terms

_CAUTIONS = (1, 3)
_POSITIVES_A_STOPGAP_TERM = 50
_SWAPS = 12
_REGROWING_WORDS = 8_000_000
_REGROWN_TERMS = 24


def grow_formula(task: Task) -> None:
    """Offer formulas as they grow. Where positives abound a greedy first term takes all, so try cautious ones too."""
    for caution in (1,) if task.one_term or task.wanted.size == 1 else _CAUTIONS:
        if terms := _one_by_one(task, caution):
            task.offer(terms)
            _regrow(task, terms)
        if task.board.best is not None and (task.board.goal is not Goal.ERRORS or task.wanted.size is None):
            return


def cut_down(task: Task, terms: Terms, most: int) -> Terms:
    """Without the terms that save the fewest errors on their own."""
    terms = list(terms)
    covers = [task.table.covered(term) for term in terms]
    while len(terms) > most:
        task.board.deadline.check()
        once = twice = 0
        for rows in covers:
            once, twice = once | rows, twice | once & rows
        worths = [task.worth(rows & ~twice) for rows in covers]
        for index in sorted(np.argsort(worths, kind="stable")[: 1 + (len(terms) - most) // 8], reverse=True):
            del terms[index], covers[index]
    return terms


def thin_out(task: Task) -> None:
    """Spend the errors that are allowed on dropping terms: bisect for the fewest that will do."""
    terms, too_few = task.terms, 0
    while len(terms) - too_few > 1:
        fewer = cut_down(task, terms, (len(terms) + too_few) // 2)
        if task.errors(fewer) <= (task.board.caps.errors or 0):
            terms = fewer
        else:
            too_few = len(fewer)
    task.offer(terms)


def _one_by_one(task: Task, caution: int) -> Terms:
    """Add terms until the errors are few enough or another saves none. A negative counts `caution` times."""
    board = task.board
    most = 1 if task.one_term else task.wanted.size
    if most is None and board.goal is Goal.ERRORS:  # A plain cover will make fewer errors, but takes longer.
        most = 1 + task.table.positives.bit_count() // _POSITIVES_A_STOPGAP_TERM
    terms: Terms = []
    due, free = 0, task.table.everything
    while (most is None or len(terms) < most) and not board.closed:
        term = _grown(task, task.scoring.candidates(task.rng), free, [], caution)
        if not task.one_term and task.worth(task.table.covered(term) & free) <= 0:
            break
        terms.append(term)
        free &= ~task.table.covered(term)
        if board.goal is not Goal.ERRORS and task.errors(terms) <= (board.caps.errors or 0):
            break
        if len(terms) > due:
            task.offer(terms)
            due = len(terms) * 5 // 4
    return terms


def _regrow(task: Task, terms: Terms) -> None:
    table, stop = task.table, task.scoring.work + _REGROWING_WORDS
    for turn in range(min(_REGROWN_TERMS, 4 * len(terms))):
        if task.board.closed or task.scoring.work > stop:
            return
        lap, index = divmod(turn, len(terms))
        free = table.everything & ~task.accepted(terms[:index] + terms[index + 1 :])
        term = _best_term(task, free, [] if lap % 2 else terms[index], seeded=lap % 2 == 1)
        if task.worth(table.covered(term) & free) > task.worth(table.covered(terms[index]) & free):
            terms[index] = term
            task.offer(terms)


def _best_term(task: Task, free: Bits, start: list[int], seeded: bool) -> list[int]:
    """A term that saves many errors among the `free` rows. If `seeded`, it grows round a random positive."""
    table = task.table
    candidates = task.scoring.candidates(task.rng, start)
    allowed = candidates
    if seeded and (seeds := bits.members(free & table.positives)):
        allowed = candidates[table.row(int(task.rng.choice(seeds)))[candidates]]
    term = _grown(task, allowed, free, start, 1)
    for index in range(min(_SWAPS, len(term) if len(candidates) else 0)):
        task.board.deadline.check()
        good, bad = task.scoring.kept(candidates, table.covered(term[:index] + term[index + 1 :]) & free)
        if (good - bad).max() > task.worth(table.covered(term) & free):
            term[index] = int(candidates[(good - bad).argmax()])
    return term


def _grown(task: Task, candidates: Ints, free: Bits, start: list[int], caution: int) -> list[int]:
    """Add variables until no negative is left, and go back to where the term was worth the most."""
    table, total = task.table, task.table.sample.weights.total
    longest = task.wanted.size if task.one_term else None
    term, rows = list(start), table.covered(start) & free
    best, best_worth = list(term), total(rows & table.positives) - caution * total(rows & table.negatives)
    while len(candidates) and (longest is None or len(term) < longest):
        task.board.deadline.check()
        good, bad = total(rows & table.positives), total(rows & table.negatives)
        if not bad or good <= best_worth:
            break
        goods, bads = task.scoring.kept(candidates, rows)
        gains = goods * np.log((goods + 1e-9) / (goods + bads + 1e-9) / ((good + 1e-9) / (good + bad)))
        choice = int(gains.argmax() if gains.max() > 1e-6 else (goods - bads).argmax())
        worths = goods - caution * bads
        if worths.max() > best_worth:  # The best variable to end on need not be the best to go on from.
            best, best_worth = [*term, int(candidates[worths.argmax()])], int(worths.max())
        if bads[choice] == bad:
            break
        term.append(int(candidates[choice]))
        rows &= table.columns[term[-1]]
    return best
