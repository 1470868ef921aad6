"""A first formula, fast enough to be there before any time limit that a user would set."""

import random

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.tables import BitTable
from solverlearn.encoding.terms import without_idle_variables

_CANDIDATES = 160
_ONE_BY_ONE = 12
_MOST_WORDS = 16_000


def greedy_terms(table: BitTable, positives: Bits, negatives: Bits, deadline: Deadline) -> list[list[int]]:
    """Terms that cover these positives and none of these negatives, which must not clash."""
    rng = random.Random(0)
    terms, uncovered = [], positives
    while uncovered:
        deadline.check()
        true = np.flatnonzero(table.row(bits.lowest(uncovered)))
        term: list[int] = []
        while accepted := table.covered(term) & negatives:
            candidates = true
            if len(true) > _CANDIDATES:  # Thousands of thresholds: a sample will do, if it rejects something.
                sure = true[~table.row(bits.lowest(accepted))[true]]
                draws = np.frombuffer(rng.randbytes(4 * _CANDIDATES), np.uint32)
                candidates = np.concatenate([sure[draws[:8] % len(sure)], true[draws % len(true)]])
            term += _grown(table, candidates, table.covered(term) & uncovered, accepted)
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


def _grown(table: BitTable, candidates: NDArray[np.intp], wanted: Bits, accepted: Bits) -> list[int]:
    """Add the candidate of the highest information gain until none rejects another negative."""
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
        gains = goods * np.log(goods / (goods + bads) * ((good + bad) / good))
        gains[bads == bad] = -np.inf
        # A long term grows by several candidates a step; those that turn out idle are dropped later.
        best = [gains.argmax()] if len(term) < _ONE_BY_ONE else (-gains).argsort(kind="stable")[: len(term) // 2]
        if bads[best[0]] == bad:
            break
        for candidate in best:
            term.append(int(candidates[candidate]))
            masks &= words[:, candidate, None]
        good, bad = (goods[best[0]], bads[best[0]]) if len(best) == 1 else np.bitwise_count(masks).sum(axis=(1, 2))
        if len(words) > 32:
            live = np.flatnonzero(masks[0] | masks[1])
            words, masks = words[live], masks[:, live]
    return term
