"""A first formula by sequential covering: grow a term round an uncovered positive until it rejects every negative.

Literals are chosen by the information gain of Quinlan, "Learning logical definitions from relations", Machine
Learning 5, 1990. It is fast enough to be there before any time limit that a user would set.

Polishing then shortens one term at a time, and drops those that become redundant. A term must keep the positives that
only it covers. Choosing its fewest literals is then a set cover of the negatives, which a branch and bound solves
within a fixed effort. Espresso's expand and irredundant steps do much the same.
"""

import random
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Literal, Op, atoms
from solverlearn.core.outcome import Certificate
from solverlearn.core.phrases import counted
from solverlearn.core.problem import SIZE
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import formula_of, hypothesis_of, terms_in, without_idle_variables
from solverlearn.search.rules.instance import useful_table
from solverlearn.search.state import SearchState

_CANDIDATES = 160
_ONE_BY_ONE = 12
_MOST_WORDS = 16_000


def cover_greedily(state: SearchState) -> None:
    """Offer a formula that is right on all but the outvoted rows. With only one label, that settles the problem."""
    table = state.shared(useful_table)
    given_up = state.table.merged.outvoted if state.constraints.errors != 0 else 0
    terms = greedy_terms(table, table.positives & ~given_up, table.negatives & ~given_up, state.deadline)
    state.offer(formula_of(table, terms))
    state.context.explain(lambda: f"A greedy cover has {counted(len(terms), 'term')}.")
    if table.positives and not table.negatives and state.constraints.errors == 0 and state.measure == SIZE:
        rows = (bits.lowest(table.positives),)
        state.prove(SIZE, 1, lambda: Certificate(rows, "The empty formula gets this row wrong.", "clique"))


def memorise(state: SearchState) -> None:
    """One term for each positive, holding every literal that is true on it."""
    table = state.table
    rows = [table.rows[row] for row in table.merged.winners if table.labels[row]]
    limits.require(sum(row.bit_count() for row in rows), limits.ENCODING_LITERALS // 10, "memorised literals")
    pairs = len(table.columns) // 2
    state.offer(formula_of(table, [sorted(bits.members(row), key=lambda v: v % pairs) for row in rows]))


def greedy_terms(table: BitTable, positives: Bits, negatives: Bits, deadline: Deadline) -> list[list[int]]:
    """Terms that cover these positives and none of these negatives, which must not contradict each other."""
    rng, room = random.Random(0), max(_CANDIDATES, _MOST_WORDS // table.words.shape[1])
    terms, uncovered = [], positives
    while uncovered:
        deadline.check()
        true = np.flatnonzero(table.row(bits.lowest(uncovered)))
        term: list[int] = []
        wanted, accepted = uncovered, negatives
        while accepted:
            candidates = true
            if len(true) > room:  # Thousands of thresholds: a sample will do, if it rejects something.
                sure = true[~table.row(bits.lowest(accepted))[true]]
                draws = np.frombuffer(rng.randbytes(4 * room), np.uint32)
                candidates = np.concatenate([sure[draws[:8] % len(sure)], true[draws[8:] % len(true)]])
            more = _grown(table, candidates, wanted, accepted, len(term))
            rows = table.covered(more)
            term, wanted, accepted = term + more, wanted & rows, accepted & rows
        terms.append(without_idle_variables(table, term, negatives))
        uncovered &= ~table.covered(terms[-1])
    return without_idle_terms(table, terms, positives)


def without_idle_terms(table: BitTable, terms: list[list[int]], positives: Bits) -> list[list[int]]:
    """Drop each term whose positives the others cover, trying the smallest first."""
    covers = sorted(((table.covered(term) & positives, term) for term in terms), key=lambda pair: pair[0].bit_count())
    later = [0]
    for rows, _ in reversed(covers):
        later.append(later[-1] | rows)
    kept, covered = [], 0
    for (rows, term), by_later in zip(covers, reversed(later[:-1]), strict=True):
        if rows & ~(covered | by_later):
            kept.append(term)
            covered |= rows
    return kept[::-1]


def _grown(table: BitTable, candidates: NDArray[np.intp], wanted: Bits, accepted: Bits, length: int) -> list[int]:
    """More variables for a term of this length, by information gain, until these candidates have little to give."""
    masks = bits.to_words([wanted, accepted], table.count)
    live = np.flatnonzero(masks[0] | masks[1])
    if len(live) * len(candidates) > _MOST_WORDS:  # Judge by a sample of the rows; the caller checks the rest.
        each = _MOST_WORDS // (2 * len(candidates))
        live = np.union1d(*(words[:: 1 + len(words) // each] for words in map(np.flatnonzero, masks)))
    words, masks = table.words[np.ix_(candidates, live)].T.copy(), masks[:, live, None]
    term: list[int] = []
    good, bad = np.bitwise_count(masks).sum(axis=(1, 2)).tolist()
    while bad:
        goods, bads = np.bitwise_count(words & masks).sum(axis=1, dtype=np.float64)
        # The positive that the term grows round hardly counts, or a literal that keeps it alone would look best.
        gains = (goods - 0.99) * np.log(goods / (goods + bads) * ((good + bad) / good))
        gains[bads == bad] = -np.inf
        best = [first := gains.argmax()]
        if bads[first] == bad or (term and goods[first] == 1 < good):
            break
        if length + len(term) >= _ONE_BY_ONE and gains[first] > 0:  # Those that turn out idle are dropped later.
            most = min((length + len(term)) // 3, np.count_nonzero(gains > gains[first] / 2))
            best = list((-gains).argsort(kind="stable")[:most])
        for candidate in best:
            term.append(int(candidates[candidate]))
            masks &= words[:, candidate, None]
        good, bad = (goods[first], bads[first]) if len(best) == 1 else np.bitwise_count(masks).sum(axis=(1, 2))
        if len(words) > 32:
            live = np.flatnonzero(masks[0] | masks[1])
            words, masks = words[live], masks[:, live]
    return term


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
