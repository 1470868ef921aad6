"""Making a formula readable, by shortening one term at a time and dropping those that become redundant.

A term must keep the positives that only it covers. Choosing its fewest literals is then a set cover of the negatives,
which a branch and bound solves within a fixed effort. Espresso's expand and irredundant steps do much the same.
"""

from collections.abc import Iterator

from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Literal, Op, atoms
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import formula_of, hypothesis_of, terms_in
from solverlearn.search.rules.covering import useful_table
from solverlearn.search.rules.greedy import without_idle_terms
from solverlearn.search.state import SearchState

_STEPS = 60_000


def polish(state: SearchState) -> None:
    """At the deadline it stops with what it has."""
    if state.closest is not None and state.refutation is None:
        table = state.shared(useful_table)
        terms = terms_in(table, hypothesis_of(state.closest.concept, table))
        for shorter in _passes(table, terms, state.deadline) if terms else ():
            state.offer(formula_of(table, shorter))


def _passes(table: BitTable, terms: list[list[int]], deadline: Deadline) -> Iterator[list[list[int]]]:
    """The formula after each pass that shortens it. A shorter term covers more, which frees the others in turn."""
    terms = without_idle_terms(table, terms, table.positives)
    negatives = table.negatives & ~_union(table, terms)
    denials = [any(isinstance(x, Literal) and x.op is Op.NE for x in atoms(v)) for v in table.variables]
    budget = _STEPS // (len(terms) * (1 + table.count // 8192) + 1)
    changed = True
    while changed and not deadline.passed:
        changed = False
        later = [0]
        for term in reversed(terms):
            later.append(later[-1] | table.covered(term))
        earlier = 0
        for i, by_later in enumerate(reversed(later[:-1])):
            if deadline.passed:
                break
            own = table.covered(terms[i]) & table.positives & ~(earlier | by_later)
            better = _Shortener(table, own, negatives, denials, budget).best(terms[i])
            changed |= better != terms[i]
            terms[i] = better
            earlier |= table.covered(better)
        terms = without_idle_terms(table, terms, table.positives)
        budget //= 2
        yield terms


def _union(table: BitTable, terms: list[list[int]]) -> Bits:
    rows = 0
    for term in terms:
        rows |= table.covered(term)
    return rows


class _Shortener:
    """Branch and bound, within a budget of work, for the fewest variables that keep `own` and reject `negatives`."""

    def __init__(self, table: BitTable, own: Bits, negatives: Bits, denials: list[bool], budget: int) -> None:
        self._table, self._negatives, self._denials, self._budget = table, negatives, denials, budget
        self._candidates = [v for v, column in enumerate(table.columns) if column & own == own]

    def best(self, term: list[int]) -> list[int]:
        self._best, self._rank = term, self._ranked(term)
        self._extend([], self._negatives, self._candidates)
        return sorted(self._best)

    def _ranked(self, term: list[int]) -> tuple[int, int, int]:
        """Of equally short terms, prefer one that says what a cell is rather than is not, then a more general one."""
        table = self._table
        self._budget -= len(term)
        denials = sum(self._denials[variable] for variable in term)
        return len(term), denials, -(table.covered(term) & table.positives).bit_count()

    def _extend(self, term: list[int], accepted: Bits, candidates: list[int]) -> None:
        if not accepted:
            if len(term) <= len(self._best) and (rank := self._ranked(term)) < self._rank:
                self._best, self._rank = term, rank
            return
        room = len(self._best) - len(term)
        if room <= 0 or self._budget <= 0 or len(term) > 200:
            return
        self._budget -= 10 + len(candidates)
        columns = self._table.columns
        if room == 1:
            for variable in candidates:
                if not accepted & columns[variable]:
                    self._extend([*term, variable], 0, [])
            return
        rejects = {v: rows for v in candidates if (rows := accepted & ~columns[v])}
        once = twice = thrice = 0
        for rows in rejects.values():
            once, twice, thrice = once | rows, twice | once & rows, thrice | twice & rows
        if once != accepted:
            return
        if forced := [v for v, rows in rejects.items() if rows & ~twice]:
            rest = [v for v in rejects if v not in forced]
            self._extend(term + forced, accepted & self._table.covered(forced), rest)
            return
        scarce = accepted & ~thrice or accepted
        scarce &= -scarce
        branches = sorted((v for v, rows in rejects.items() if rows & scarce), key=lambda v: -rejects[v].bit_count())
        others = [v for v, rows in rejects.items() if not rows & scarce]
        for i, variable in enumerate(branches):
            if self._budget <= 0:
                return
            self._extend([*term, variable], accepted & columns[variable], branches[i + 1 :] + others)
