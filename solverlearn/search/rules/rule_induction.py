"""Rule induction with errors allowed, and the best formula so far, which the exact searches share.

Terms are grown by information gain, and each is then regrown among the others. That needs no compiler. Growing, and
revising each rule in the light of the rest, follow Cohen, "Fast effective rule induction", ICML 1995.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Words
from solverlearn.core.expression import Expression, Or
from solverlearn.core.problem import ERRORS, LITERALS, Candidate
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import formula_of, hypothesis_of, term_of, terms_in, width
from solverlearn.search.rules.greedy_cover import greedy_terms
from solverlearn.search.state import SearchState

Ints = NDArray[np.int64]

_WORDS_A_SCAN = 600_000
_FEWEST_CANDIDATES = 200
_NOVEL_SHARE = 0.02
_BLOCK = 1024


def layers_of(weights: Ints) -> tuple[Words, Ints]:
    """Sets of rows with an amount each, such that a row's weight is the sum of the amounts of its sets."""
    amounts = np.unique(weights[weights > 0])
    digits = int(weights.max(initial=0)).bit_length()
    if len(amounts) <= digits:
        return bits.flags_to_words(weights == amounts[:, None]), amounts
    amounts = 1 << np.arange(digits, dtype=np.int64)
    return bits.flags_to_words(weights & amounts[:, None] != 0), amounts


class Scoring:
    """The rows' weights as `layers`, whose `amounts` are above zero for positives and then below it for negatives."""

    def __init__(self, table: BitTable) -> None:
        self._table = table
        weights = table.sample.weights.array(table.count)
        (good, gains), (bad, losses) = layers_of(weights * table.labels), layers_of(weights * ~table.labels)
        self.layers, self.amounts = np.concatenate([good, bad]), np.concatenate([gains, -losses])
        self.work = 0
        """The words that `kept` has read."""

    def kept(self, candidates: Ints, rows: Bits) -> tuple[Ints, Ints]:
        """The weight of the positives, and of the negatives, among these rows on which each candidate is true."""
        masks = self.layers & bits.to_words([rows], self._table.count)
        layer, word = np.nonzero(masks)
        counts = np.bitwise_count(self._table.words[candidates].take(word, axis=1) & masks[layer, word])
        amounts = self.amounts[layer]
        split = np.count_nonzero(amounts > 0)
        self.work += counts.size
        return counts[:, :split] @ amounts[:split], counts[:, split:] @ -amounts[split:]

    def candidates(self, rng: "np.random.Generator", in_use: Sequence[int] = ()) -> Ints:
        """All variables if a scan can afford them; else a spread of them, and some near to those in use."""
        count = len(self._table.columns)
        room = max(_FEWEST_CANDIDATES, _WORDS_A_SCAN // max(1, self.layers.size))
        if count <= room:
            return np.arange(count)
        spread = np.searchsorted(self._novelty, (np.arange(room) + rng.random()) * (self._novelty[-1] / room))
        near = rng.choice(in_use, room // 8) + rng.integers(-4, 5, room // 8) if in_use else spread
        return np.unique(np.concatenate([spread, near]).clip(0, count - 1))

    @cached_property
    def _novelty(self) -> NDArray[np.float64]:
        """A running total of how far each variable is from the one before. Close thresholds count for little."""
        words, most = self._table.words, 1 + _NOVEL_SHARE * self._table.count
        later, earlier = words[1:], words[:-1]
        steps = [
            np.bitwise_count(later[start : start + _BLOCK] ^ earlier[start : start + _BLOCK]).sum(axis=1)
            for start in range(0, len(later), _BLOCK)
        ]
        return np.cumsum(np.concatenate([[most], *steps]).clip(0.1, most))


Terms = list[list[int]]


class Formulas:
    """An OR of terms, whose size is their number; or exactly `one_term`, whose size is its number of variables."""

    def __init__(self, state: SearchState, one_term: bool) -> None:
        self.state = state
        self.table: BitTable = state.table
        self.one_term = one_term
        self.scoring = Scoring(self.table)
        self.rng = np.random.default_rng(state.context.seed)
        self._terms: Terms = []
        self._rank: tuple[bool, bool, int] | None = None
        self._seen: Candidate | None = None
        if not one_term:
            self.offer([])
        self.offer([[]])
        self._seen = None

    @property
    def terms(self) -> Terms:
        """The incumbent, whoever found it; or while there is none, the formula with the fewest errors."""
        incumbent = self.state.incumbent
        if incumbent is not None and incumbent is not self._seen:
            self.offer_formula(hypothesis_of(incumbent.concept, self.table))
            self._seen = self.state.incumbent
        return self._terms

    @cached_property
    def widths(self) -> NDArray[np.int64]:
        """Each variable's cost in literals, or zero where literals are not limited."""
        if self.state.constraints.literals is None and self.state.cost != LITERALS:
            return np.zeros(len(self.table.columns), np.int64)
        return np.array([width(variable) for variable in self.table.variables], np.int64)

    def accepted(self, terms: Terms) -> Bits:
        rows = 0
        for term in terms:
            rows |= self.table.covered(term)
        return rows

    def errors(self, terms: Terms) -> int:
        return self.table.sample.weights.total(self.accepted(terms) ^ self.table.positives)

    def offer(self, terms: Terms) -> None:
        """Offer a formula without the parts that save no error."""
        terms = self._tidied(terms)
        state, table = self.state, self.table
        candidate = state.offer(term_of(table, terms[0]) if self.one_term else formula_of(table, terms))
        is_best = candidate == state.incumbent
        rank = not is_best, not state.problem.capped(ERRORS, None).admits(candidate), candidate.errors
        if is_best or self._rank is None or rank < self._rank:
            self._terms, self._rank = terms, rank
        self._seen = state.incumbent if is_best else self._seen

    def offer_formula(self, formula: Expression) -> None:
        terms = terms_in(self.table, Or((formula,)) if self.one_term else formula)
        if terms is not None:
            self.offer(terms)

    def worth(self, rows: Bits) -> int:
        """The errors saved by accepting these rows."""
        total = self.table.sample.weights.total
        return total(rows & self.table.positives) - total(rows & self.table.negatives)

    def _tidied(self, terms: Terms) -> Terms:
        table = self.table
        later = [0]
        for term in reversed(terms):
            later.append(later[-1] | table.covered(term))
        kept, earlier = [], 0
        for term, by_later in zip(terms, reversed(later[:-1]), strict=True):
            free = table.everything & ~(earlier | by_later)
            shorter = self._shortened(term, free)
            if self.one_term or self.worth(table.covered(shorter) & free) > 0:
                kept.append(shorter)
                earlier |= table.covered(shorter)
        return kept

    def _shortened(self, term: list[int], free: Bits) -> list[int]:
        columns = self.table.columns
        later = [bits.everything(self.table.count)]
        for variable in reversed(term):
            later.append(later[-1] & columns[variable])
        kept = []
        for variable, through_later in zip(term, reversed(later[:-1]), strict=True):
            if self.worth(free & through_later & ~columns[variable]) < 0:
                kept.append(variable)
                free &= columns[variable]
        return sorted(kept)


def or_of_terms(state: SearchState) -> Formulas:
    return Formulas(state, one_term=False)


def single_term(state: SearchState) -> Formulas:
    return Formulas(state, one_term=True)


def winners_of(table: BitTable) -> list[int]:
    """One row for each group of equal rows whose vote is not tied, the positives first."""
    return sorted(table.merged.winners, key=lambda row: (not table.labels[row], row))


def winners_table(state: SearchState) -> BitTable:
    table: BitTable = state.table
    rows = winners_of(table)
    columns = bits.select(table.columns, table.count, rows)
    return replace(table, sample=table.sample.take(rows), positives=bits.pack(table.labels[rows]), columns=columns)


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
