"""A board's question in the terms that the methods share."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.board import Board, Caps, Goal, Grounds
from solverlearn.core.expression import Expression, Or
from solverlearn.core.outcome import Certificate
from solverlearn.core.tables import BitTable
from solverlearn.cover.noisy.scoring import Scoring
from solverlearn.cover.noisy.votes import Votes
from solverlearn.encoding.terms import formula_of, term_of, terms_in, width

Terms = list[list[int]]


class Task:
    """An OR of terms, whose size is their number; or exactly `one_term`, whose size is its number of variables."""

    def __init__(self, table: BitTable, board: Board, one_term: bool) -> None:
        self.table, self.board, self.one_term = table, board, one_term
        self.scoring = Scoring(table)
        self.rng = np.random.default_rng(board.context.seed)
        self.terms: Terms = [[]] if one_term else []
        """The board's best formula, or while it has none, the one with the fewest errors."""
        self._rank: tuple[bool, bool, int] | None = None

    @property
    def wanted(self) -> Caps:
        """The caps that a formula must keep to be news."""
        board = self.board
        if board.best is None or board.goal is None:
            return board.caps
        return board.caps.at(board.goal, board.best[board.goal] - 1)

    @cached_property
    def unit(self) -> int:
        """The weight of an average row."""
        weights = self.table.sample.weights.array(self.table.count)
        return max(1, int(weights.sum()) // max(1, int(np.count_nonzero(weights))))

    @cached_property
    def votes(self) -> Votes:
        return Votes(self.table)

    @cached_property
    def widths(self) -> NDArray[np.int64]:
        """Each variable's cost in literals, or zero where literals are not limited."""
        if self.board.caps.literals is None and self.board.goal is not Goal.LITERALS:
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
        """Put a formula on the board, without the parts that save no error."""
        terms = self._tidied(terms)
        board = self.board
        candidate = board.offer(term_of(self.table, terms[0]) if self.one_term else formula_of(self.table, terms))
        rank = candidate is not board.best, not board.caps.at(Goal.ERRORS, None).admit(candidate), candidate.errors
        if candidate is board.best or self._rank is None or rank < self._rank:
            self.terms, self._rank = terms, rank

    def offer_formula(self, formula: Expression) -> None:
        terms = terms_in(self.table, Or((formula,)) if self.one_term else formula)
        if terms is not None:
            self.offer(terms)

    def rule_out(self, caps: Caps) -> None:
        """Record that nothing is within these caps, which are the board's but for that on its measure."""
        cap = caps[self.board.measure]
        if cap is None:
            self.board.refute(self.grounds)
        else:
            self.board.prove(cap + 1, self.grounds)

    @property
    def grounds(self) -> Grounds:
        rows = range(self.table.count)
        reason = "An exhaustive search showed that every candidate gets too many of these rows wrong."
        return lambda: Certificate(tuple(rows), reason, evidence={"order": list(rows)})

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
