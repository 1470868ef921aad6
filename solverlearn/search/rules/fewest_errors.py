"""Exact searches for the fewest errors: a branch and bound for one term, and another for several.

For one term, sort the variables by the positives that they lose. Each branch takes one variable, and leaves only those
before it open. Its terms lose at least that variable's positives, and accept at least the negatives that pass it and
all the open variables, which bounds their errors.

For several, each positive in turn joins one of the terms, or is given up. A term is all the literals that its positives
share, so the negatives that it covers are errors from then on. Take a best formula and let each term hold every
positive that it covers: then no term covers a positive that was given up.
"""

import heapq
from functools import partial
from typing import NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Words
from solverlearn.core.problem import Constraints
from solverlearn.search.base import Sliced, Slices, exhausted
from solverlearn.search.deepening import ascend
from solverlearn.search.rules.rule_induction import Formulas, winners_of, winners_table
from solverlearn.solvers.kernels import (
    NOTHING,
    ONE,
    SECONDS_PER_STEP,
    SLICE,
    Ints,
    ThreeD,
    TwoD,
    bit,
    first,
    inlined,
    kernel,
    popcount,
)

_SECONDS_PER_NODE = 1e-4
_SECONDS_PER_WORD = 5e-9
_BLOCK_WORDS = 500_000
_MOST_STEPS_A_NODE = 100_000_000
BEFORE_COMPILED = 0.06
"""The effort that the other searches get before one that needs the compiler joins in."""


class _Prefix(NamedTuple):
    term: list[int]
    candidates: Ints


def branch_and_bound(formulas: Formulas) -> Slices:
    yield from ascend(formulas.state, partial(_decide_one_term, formulas))
    if not formulas.one_term:
        yield BEFORE_COMPILED
        yield from ascend(formulas.state, partial(_decide_by_grouping, formulas))


def _decide_one_term(formulas: Formulas, constraints: Constraints) -> Sliced[bool]:
    """For an OR of one term too, once the empty formula has been offered."""
    table = formulas.table
    if constraints.errors is None or not (formulas.one_term or constraints.size in (0, 1)):
        return False
    waiting = [_Prefix([], np.arange(len(table.columns)))] if formulas.one_term or constraints.size else []
    while waiting:
        node = waiting.pop()
        if formulas.errors([node.term]) <= constraints.errors:
            formulas.offer([node.term])
            return True
        waiting += yield from _children(formulas, node, constraints, constraints.errors)
    formulas.state.rule_out(constraints, exhausted(range(table.count)))
    return True


def _children(formulas: Formulas, node: _Prefix, constraints: Constraints, most_errors: int) -> Sliced[list[_Prefix]]:
    table, total, candidates = formulas.table, formulas.table.sample.weights.total, node.candidates
    room = constraints.size - len(node.term) if formulas.one_term and constraints.size is not None else None
    if constraints.literals is not None:
        candidates = candidates[formulas.widths[candidates] <= constraints.literals - formulas.widths[node.term].sum()]
        room = min(constraints.literals - len(node.term), len(candidates) if room is None else room)
    if room == 0 or not len(candidates):
        return []
    rows = table.covered(node.term)
    step = 1 + _BLOCK_WORDS // (1 + formulas.scoring.layers.size)
    effort = _SECONDS_PER_NODE / 2 + min(step, len(candidates)) * formulas.scoring.layers.size * _SECONDS_PER_WORD
    parts = []
    for start in range(0, len(candidates), step):
        parts.append(formulas.scoring.kept(candidates[start : start + step], rows))
        yield effort
    goods, bads = np.concatenate(parts, axis=1)
    losses, bad = total(table.positives) - goods, total(rows & table.negatives)
    useful = np.flatnonzero((losses <= most_errors) & (bads < bad))
    useful = useful[np.lexsort((-bads[useful], losses[useful]))]
    candidates, losses, gains = candidates[useful], losses[useful], bad - bads[useful]
    free = int(np.count_nonzero(losses == total(table.positives & ~rows)))
    if room is None and free:
        taken = candidates[:free].tolist()
        return [_Prefix(node.term + taken, candidates[free:])]
    children, accepted = [], rows & table.negatives
    largest: list[int] = []  # The gains of the best variables so far, as many as a child has room for.
    by_largest = 0
    for place, (variable, loss, gain) in enumerate(np.column_stack([candidates, losses, gains]).tolist()):
        accepted &= table.columns[variable]
        if (room is None or loss + bad - gain - by_largest <= most_errors) and loss + total(accepted) <= most_errors:
            children.append(_Prefix([*node.term, variable], candidates[:place]))
        if room is not None:
            heapq.heappush(largest, gain)
            by_largest += gain - (heapq.heappop(largest) if len(largest) == room else 0)
    yield _SECONDS_PER_NODE / 2 + len(candidates) * (5e-7 + table.count * 1e-10)
    return children if room is not None else children[::-1]


def _decide_by_grouping(formulas: Formulas, constraints: Constraints) -> Sliced[bool]:
    table, most_terms, most_errors = formulas.table, constraints.size, constraints.errors
    steps = table.positives.bit_count() * table.words.size
    if most_terms is None or most_errors is None or constraints.literals is not None or steps > _MOST_STEPS_A_NODE:
        return False
    winners = formulas.state.shared(winners_table)
    positives = winners.positives.bit_count()
    search = grouping_for(
        winners.words,
        bits.to_words(winners.rows[:positives], len(table.columns)),
        np.abs(table.merged.margins[table.merged.groups[winners_of(table)]]),
        min(most_terms, positives),
        most_errors - table.merged.unavoidable,
    )
    status = PAUSED
    while status == PAUSED:
        before = int(search.state[WORK])
        status = group(search, SLICE)
        yield (int(search.state[WORK]) - before) * SECONDS_PER_STEP
    if status == FOUND:
        depths = search.nodes[search.state[DEPTH], CHANGED:]
        formulas.offer([bits.members(term) for term in bits.from_words(search.shared[depths[depths > 0]])])
    elif status == EXHAUSTED:
        formulas.state.rule_out(constraints, exhausted(range(table.count)))
    return status in (FOUND, EXHAUSTED)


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
