"""A depth-first search for a cover where the LP has left almost no slack.

Give the rows weights, of which no term carries more than `most`. A term wastes `most` less the weight that it newly
covers, and a cover by k terms wastes k * most less the total weight at most. So each choice rules out many others.
"""

from typing import NamedTuple

import numpy as np

from solverlearn.core.bits import Words
from solverlearn.solvers.kernels import NOTHING, ONE, Ints, TwoD, bit, first, inlined, kernel

NO_COVER, GAVE_UP = -1, -2
_DIGITS = 6


class Packing(NamedTuple):
    """The arrays from `open` on have a line for each depth."""

    covers: TwoD[Words]
    weights: Ints
    counts: TwoD[Words]
    """For each row, the binary digits of its number of open terms; the last digit sticks."""
    scratch: Words
    work: Ints
    open: TwoD[Ints]
    waste: TwoD[Ints]
    length: Ints
    slack: Ints
    uncovered: TwoD[Words]
    row: Ints
    chosen: Ints


def packing_for(terms: int, rows: int, weights: Ints, target: int) -> Packing:
    """Room for a search in which the first rows have these weights."""
    depths, words = target + 1, (rows + 63) // 64
    return Packing(
        np.zeros((terms, words), np.uint64),
        np.concatenate([weights, np.zeros(-len(weights) % 64, np.int64)]),
        np.zeros((_DIGITS, words), np.uint64),
        np.zeros(words, np.uint64),
        np.zeros(1, np.int64),
        np.empty((depths, terms), np.int64),
        np.empty((depths, terms), np.int64),
        np.zeros(depths, np.int64),
        np.zeros(depths, np.int64),
        np.zeros((depths, words), np.uint64),
        np.zeros(depths, np.int64),
        np.zeros(depths, np.int64),
    )


@inlined
def _weight_of(p: Packing, term: int, rows: Words) -> int:
    weight = 0
    for w in range(len(p.weights) // 64):
        word = p.covers[term, w] & rows[w]
        while word:
            weight += p.weights[64 * w + first(word)]
            word &= word - ONE
    return weight


@inlined
def _scarcest_row(p: Packing, depth: int) -> int:
    """The uncovered row that the fewest open terms cover, or -1 if all are covered."""
    counts, words = p.counts, p.counts.shape[1]
    for digit in range(_DIGITS):
        for w in range(words):
            counts[digit, w] = NOTHING
    for i in range(p.length[depth]):
        cover = p.covers[p.open[depth, i]]
        for w in range(words):
            carry = cover[w]
            for digit in range(_DIGITS - 1):
                counts[digit, w], carry = counts[digit, w] ^ carry, counts[digit, w] & carry
            counts[_DIGITS - 1, w] |= carry
    p.work[0] += 30 + (8 + p.length[depth]) * (4 + 2 * words)
    fewest = p.scratch
    for w in range(words):
        fewest[w] = p.uncovered[depth, w]
    for digit in range(_DIGITS - 1, -1, -1):
        without = NOTHING
        for w in range(words):
            without |= fewest[w] & ~counts[digit, w]
        for w in range(words if without else 0):
            fewest[w] &= ~counts[digit, w]
    for w in range(words):
        if fewest[w]:
            return 64 * w + first(fewest[w])
    return -1


@inlined
def _descend(p: Packing, depth: int) -> bool:
    """Choose a term for the node's row, if one is left. It is no longer open, here or below."""
    row, terms, waste, at = p.row[depth], p.open[depth], p.waste[depth], -1
    for i in range(p.length[depth]):
        if p.covers[terms[i], row >> 6] & bit(row) and (at < 0 or waste[i] < waste[at]):
            at = i
    p.work[0] += 10 + 2 * p.length[depth]
    if at < 0:
        return False
    child, last, term, newly = depth + 1, p.length[depth] - 1, terms[at], p.scratch
    p.chosen[depth], p.slack[child] = term, p.slack[depth] - waste[at]
    terms[at], waste[at], p.length[depth] = terms[last], waste[last], last
    for w in range(len(newly)):
        newly[w] = p.uncovered[depth, w] & p.covers[term, w]
        p.uncovered[child, w] = p.uncovered[depth, w] ^ newly[w]
    kept = 0
    for i in range(last):
        if waste[i] <= p.slack[child]:
            p.open[child, kept], p.waste[child, kept] = terms[i], waste[i] + _weight_of(p, terms[i], newly)
            kept += p.waste[child, kept] <= p.slack[child]
    p.length[child] = kept
    p.work[0] += 8 * last
    return True


@kernel
def pack(p: Packing, holders: TwoD[Words], terms: Ints, rows: Ints, patience: int) -> int:
    """Cover these rows of `holders` by some of these terms: their number, with their places in `chosen`."""
    most, target = 1, len(p.length) - 1
    for i in range(len(rows)):
        p.uncovered[0, i >> 6] |= bit(i)
        for j in range(len(terms)):
            held = holders[rows[i], terms[j] >> 6] >> np.uint64(terms[j] & 63) & ONE
            p.covers[j, i >> 6] |= held << np.uint64(i & 63)
    for j in range(len(terms)):
        p.waste[0, j] = _weight_of(p, j, p.uncovered[0])
        most = max(most, p.waste[0, j])
    p.slack[0], p.work[0] = target * most, 2 * len(rows) * len(terms)
    for weight in p.weights:
        p.slack[0] -= weight
    for j in range(len(terms)):
        p.open[0, p.length[0]], p.waste[0, p.length[0]] = j, most - p.waste[0, j]
        p.length[0] += p.waste[0, p.length[0]] <= p.slack[0]
    depth, fresh = 0, True
    while depth >= 0 and p.work[0] < patience:
        if fresh:
            p.row[depth] = _scarcest_row(p, depth)
            if p.row[depth] < 0:
                return depth
        fresh = depth < target and _descend(p, depth)
        depth += 1 if fresh else -1
    return NO_COVER if depth < 0 else GAVE_UP
