"""Branch and bound for a few terms with few errors: put a positive in one of the terms, or give it up.

A term is all the literals that its positives share, so the negatives that it covers are errors from then on. Take a
best formula and let each term hold every positive that it covers: then no term covers a positive that was given up.
"""

from typing import NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Words
from solverlearn.solvers.kernels import NOTHING, ONE, Ints, ThreeD, TwoD, bit, first, inlined, kernel, popcount

PAUSED, FOUND, EXHAUSTED, TOO_DEEP = range(4)
DEPTH, WORK, CAP, UNIT = range(4)
COST, USED, PIVOT, NEXT, CHANGED = range(5)
"""A node's numbers. From CHANGED on, for each term, the depth at which it last changed, or 0 if it is empty."""
_FRESH, _UNEXAMINED, _DEAD, _SOLVED = -1, -2, -3, -4
_MOST_WORDS = 25_000_000
_ROWS_AN_ERROR = 10
"""In choosing where to branch, so many positives that a term takes in count as much as one negative."""


class Grouping(NamedTuple):
    """A depth-first search that can pause. Positives come first. The arrays from `nodes` on have a line a depth."""

    columns: TwoD[Words]
    positive_rows: TwoD[Words]
    weights: Ints
    state: Ints
    nodes: TwoD[Ints]
    undecided: TwoD[Words]
    """The positives that are neither covered nor given up."""
    watched: TwoD[Words]
    """The negatives that are not covered, and the positives that were given up."""
    shared: TwoD[Words]
    """The literals of the term that changed at this depth."""
    reach: ThreeD[Words]
    """For each undecided positive, the rows that this term would cover with it."""


def grouping_for(columns: Words, positive_rows: Words, weights: Ints, terms: int, cap: int) -> Grouping:
    """The search for so many terms with errors of at most `cap`."""
    positives, words = len(positive_rows), columns.shape[1]
    depths = 2 + min(positives, _MOST_WORDS // (positives * words + 1))
    nodes = np.zeros((depths, CHANGED + terms), np.int64)
    nodes[0, PIVOT] = _FRESH

    def stack(root: bits.Bits, count: int) -> Words:
        return np.repeat(bits.to_words([root], count), depths, axis=0)

    return Grouping(
        columns,
        positive_rows,
        weights,
        np.array([0, 0, cap, weights.sum() // max(1, len(weights))], np.int64),
        nodes,
        stack(bits.everything(positives), len(weights)),
        stack(bits.everything(len(weights)) ^ bits.everything(positives), len(weights)),
        stack(bits.everything(len(columns)), len(columns)),
        np.zeros((depths, positives, words), np.uint64),
    )


@inlined
def _find_reach(reach: Words, undecided: Words, shared: Words, positive_rows: Words, columns: Words) -> int:
    steps = 0
    for w in range(len(undecided)):
        waiting = undecided[w]
        while waiting:
            positive = 64 * w + first(waiting)
            waiting &= waiting - ONE
            rows = reach[positive]
            for i in range(len(rows)):
                rows[i] = ~NOTHING
            for x in range(len(shared)):
                literals = shared[x] & positive_rows[positive, x]
                steps += 2 + popcount(literals) * (3 + len(rows) // 2)
                while literals:
                    column = columns[64 * x + first(literals)]
                    literals &= literals - ONE
                    for i in range(len(rows)):
                        rows[i] &= column[i]
    return steps


@inlined
def _cost(rows: Words, watched: Words, weights: Ints, positives: int, slack: int) -> int:
    """The errors that covering these rows adds; -1 if they are too many, or if one of the rows was given up."""
    cost = 0
    for w in range(len(rows)):
        hit = rows[w] & watched[w]
        while hit:
            row = 64 * w + first(hit)
            hit &= hit - ONE
            cost += weights[row]
            if row < positives or cost > slack:
                return -1
    return cost


@inlined
def _examine(g: Grouping, depth: int) -> int:
    """Give up the positives that fit in no term, and return the one whose branches look the smallest."""
    node, undecided, watched = g.nodes[depth], g.undecided[depth], g.watched[depth]
    terms, pivot, before = min(node[USED] + 1, len(node) - CHANGED), _SOLVED, -1
    while before < node[COST] <= g.state[CAP]:
        before, pivot, least = node[COST], _SOLVED, 1e300
        for w in range(len(undecided)):
            waiting = undecided[w]
            while waiting and node[COST] <= g.state[CAP]:
                positive, size = 64 * w + first(waiting), 0.0
                waiting &= waiting - ONE
                for term in range(terms):
                    rows = g.reach[node[CHANGED + term], positive]
                    cost = _cost(rows, watched, g.weights, len(g.positive_rows), g.state[CAP] - node[COST])
                    if cost >= 0:
                        taken = 0
                        for i in range(len(rows)):
                            taken += popcount(rows[i] & undecided[i])
                        size += 1 / (1 + cost / g.state[UNIT] + taken / _ROWS_AN_ERROR)
                g.state[WORK] += terms * (20 + 2 * len(undecided))
                if size == 0:
                    undecided[w] ^= bit(positive)
                    watched[w] |= bit(positive)
                    node[COST] += g.weights[positive]
                elif size < least:
                    pivot, least = positive, size
    return pivot if node[COST] <= g.state[CAP] else _DEAD


@kernel
def group(g: Grouping, work: int) -> int:
    """Search on until the work is done. After FOUND, the terms are those of the node at DEPTH."""
    stop = g.state[WORK] + work
    while g.state[WORK] < stop:
        depth = g.state[DEPTH]
        if depth < 0:
            return EXHAUSTED
        if depth + 1 == len(g.nodes):
            return TOO_DEEP
        node, undecided, watched = g.nodes[depth], g.undecided[depth], g.watched[depth]
        pivot, term = node[PIVOT], node[NEXT]
        g.state[WORK] += 30
        if pivot == _SOLVED:
            return FOUND
        if pivot == _DEAD:
            g.state[DEPTH] -= 1
        elif pivot == _FRESH:
            g.state[WORK] += _find_reach(g.reach[depth], undecided, g.shared[depth], g.positive_rows, g.columns)
            node[PIVOT] = _UNEXAMINED
        elif pivot == _UNEXAMINED:
            node[PIVOT], node[NEXT] = _examine(g, depth), 0
        elif term > node[USED] or CHANGED + term == len(node):  # Empty terms are alike, so only one is tried.
            undecided[pivot >> 6] ^= bit(pivot)
            watched[pivot >> 6] |= bit(pivot)
            node[COST], node[PIVOT] = node[COST] + g.weights[pivot], _UNEXAMINED
        else:
            node[NEXT] += 1
            rows = g.reach[node[CHANGED + term], pivot]
            cost = _cost(rows, watched, g.weights, len(g.positive_rows), g.state[CAP] - node[COST])
            if cost >= 0:
                child = g.nodes[depth + 1]
                for i in range(len(node)):
                    child[i] = node[i]
                child[COST], child[USED], child[PIVOT] = node[COST] + cost, max(node[USED], term + 1), _FRESH
                child[CHANGED + term] = g.state[DEPTH] = depth + 1
                for w in range(len(rows)):
                    g.undecided[depth + 1, w] = undecided[w] & ~rows[w]
                    g.watched[depth + 1, w] = watched[w] & ~rows[w]
                for x in range(g.shared.shape[1]):
                    g.shared[depth + 1, x] = g.shared[node[CHANGED + term], x] & g.positive_rows[pivot, x]
    return PAUSED
