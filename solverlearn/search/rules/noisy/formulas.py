"""What the searches that allow errors share: formulas as lists of variables, and the best one so far."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.expression import Expression, Or
from solverlearn.core.problem import ERRORS, LITERALS, Candidate
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import formula_of, hypothesis_of, term_of, terms_in, width
from solverlearn.search.rules.noisy.scoring import Scoring
from solverlearn.search.state import SearchState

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
