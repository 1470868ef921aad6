"""First formulas, which need no compiler: terms grown by information gain, then each regrown among the others.

Growing, and revising each rule in the light of the rest, follow Cohen, "Fast effective rule induction", ICML 1995.
"""

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.problem import ERRORS
from solverlearn.search.rules.greedy import greedy_terms
from solverlearn.search.rules.noisy.formulas import Formulas, Terms
from solverlearn.search.rules.noisy.scoring import Ints

_CAUTIONS = (1, 3)
_POSITIVES_A_STOPGAP_TERM = 50
_SWAPS = 12
_REGROWING_WORDS = 8_000_000
_REGROWN_TERMS = 24


def search_greedily(formulas: Formulas) -> None:
    """Grow formulas; then cover all rows, if that may be within the caps; then drop terms, if errors are to spare."""
    state, table = formulas.state, formulas.table
    _grow_formula(formulas)
    if formulas.one_term or state.closed:
        return
    size = state.constraints.size
    if (size is None or size > len(formulas.terms)) and (state.incumbent is None or state.cost == ERRORS):
        kept = ~table.merged.outvoted
        formulas.offer(greedy_terms(table, table.positives & kept, table.negatives & kept, state.deadline))
    if not state.closed and state.cost != ERRORS:
        _thin_out(formulas)


def _grow_formula(formulas: Formulas) -> None:
    """Offer formulas as they grow. Where positives abound a greedy first term takes all, so try cautious ones too."""
    state = formulas.state
    for caution in (1,) if formulas.one_term or state.wanted.size == 1 else _CAUTIONS:
        if terms := _one_by_one(formulas, caution):
            formulas.offer(terms)
            _regrow(formulas, terms)
        if state.incumbent is not None and (state.cost != ERRORS or state.wanted.size is None):
            return


def cut_down(formulas: Formulas, terms: Terms, most: int) -> Terms:
    """Without the terms that save the fewest errors on their own."""
    terms = list(terms)
    covers = [formulas.table.covered(term) for term in terms]
    while len(terms) > most:
        formulas.state.deadline.check()
        once = twice = 0
        for rows in covers:
            once, twice = once | rows, twice | once & rows
        worths = [formulas.worth(rows & ~twice) for rows in covers]
        for index in sorted(np.argsort(worths, kind="stable")[: 1 + (len(terms) - most) // 8], reverse=True):
            del terms[index], covers[index]
    return terms


def _thin_out(formulas: Formulas) -> None:
    """Spend the errors that are allowed on dropping terms: bisect for the fewest that will do."""
    terms, too_few = formulas.terms, 0
    while len(terms) - too_few > 1:
        fewer = cut_down(formulas, terms, (len(terms) + too_few) // 2)
        if formulas.errors(fewer) <= (formulas.state.constraints.errors or 0):
            terms = fewer
        else:
            too_few = len(fewer)
    formulas.offer(terms)


def _one_by_one(formulas: Formulas, caution: int) -> Terms:
    """Add terms until the errors are few enough or another saves none. A negative counts `caution` times."""
    state = formulas.state
    most = 1 if formulas.one_term else formulas.state.wanted.size
    if most is None and state.cost == ERRORS:  # A plain cover will make fewer errors, but takes longer.
        most = 1 + formulas.table.positives.bit_count() // _POSITIVES_A_STOPGAP_TERM
    terms: Terms = []
    due, free = 0, formulas.table.everything
    while (most is None or len(terms) < most) and not state.closed:
        term = _grown(formulas, formulas.scoring.candidates(formulas.rng), free, [], caution)
        if not formulas.one_term and formulas.worth(formulas.table.covered(term) & free) <= 0:
            break
        terms.append(term)
        free &= ~formulas.table.covered(term)
        if state.cost != ERRORS and formulas.errors(terms) <= (state.constraints.errors or 0):
            break
        if len(terms) > due:
            formulas.offer(terms)
            due = len(terms) * 5 // 4
    return terms


def _regrow(formulas: Formulas, terms: Terms) -> None:
    table, stop = formulas.table, formulas.scoring.work + _REGROWING_WORDS
    for turn in range(min(_REGROWN_TERMS, 4 * len(terms))):
        if formulas.state.closed or formulas.scoring.work > stop:
            return
        lap, index = divmod(turn, len(terms))
        free = table.everything & ~formulas.accepted(terms[:index] + terms[index + 1 :])
        term = _best_term(formulas, free, [] if lap % 2 else terms[index], seeded=lap % 2 == 1)
        if formulas.worth(table.covered(term) & free) > formulas.worth(table.covered(terms[index]) & free):
            terms[index] = term
            formulas.offer(terms)


def _best_term(formulas: Formulas, free: Bits, start: list[int], seeded: bool) -> list[int]:
    """A term that saves many errors among the `free` rows. If `seeded`, it grows round a random positive."""
    table = formulas.table
    candidates = formulas.scoring.candidates(formulas.rng, start)
    allowed = candidates
    if seeded and (seeds := bits.members(free & table.positives)):
        allowed = candidates[table.row(int(formulas.rng.choice(seeds)))[candidates]]
    term = _grown(formulas, allowed, free, start, 1)
    for index in range(min(_SWAPS, len(term) if len(candidates) else 0)):
        formulas.state.deadline.check()
        good, bad = formulas.scoring.kept(candidates, table.covered(term[:index] + term[index + 1 :]) & free)
        if (good - bad).max() > formulas.worth(table.covered(term) & free):
            term[index] = int(candidates[(good - bad).argmax()])
    return term


def _grown(formulas: Formulas, candidates: Ints, free: Bits, start: list[int], caution: int) -> list[int]:
    """Add variables until no negative is left, and go back to where the term was worth the most."""
    table, total = formulas.table, formulas.table.sample.weights.total
    longest = formulas.state.wanted.size if formulas.one_term else None
    term, rows = list(start), table.covered(start) & free
    best, best_worth = list(term), total(rows & table.positives) - caution * total(rows & table.negatives)
    while len(candidates) and (longest is None or len(term) < longest):
        formulas.state.deadline.check()
        good, bad = total(rows & table.positives), total(rows & table.negatives)
        if not bad or good <= best_worth:
            break
        goods, bads = formulas.scoring.kept(candidates, rows)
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
