"""Weighted local search: keep some terms that reject every negative, and regrow one at a time."""

from typing import NamedTuple

import numpy as np

from solverlearn.core.bits import Words
from solverlearn.jit.intrinsics import first, popcount
from solverlearn.jit.kernel import TwoD, inlined, kernel
from solverlearn.search.kernels.growing import Grower, cover_of, grow, specialise
from solverlearn.search.kernels.words import NOTHING, ONE, Floats, Ints, below, list_members, uniform

_TERMS_TRIED = 3


class Walk(NamedTuple):
    terms: TwoD[Words]
    covers: TwoD[Words]
    cores: TwoD[Words]
    """For each term, the literals shared by the positives that it alone covers."""
    losses: Floats
    """For each term, the weight of those positives."""
    weights: Floats
    once: Words
    """The positives covered exactly once."""
    uncovered: Words
    missing: Ints
    trial: Words
    choice: Words


@inlined
def _take_stock(g: Grower, walk: Walk, size: int) -> int:
    for w in range(len(walk.once)):
        once = twice = NOTHING
        for j in range(size):
            twice |= once & walk.covers[j, w]
            once |= walk.covers[j, w]
        walk.once[w], walk.uncovered[w] = once & ~twice, g.all_positives[w] & ~once
    steps = 0
    for j in range(size):
        loss = 0.0
        for x in range(len(walk.trial)):
            walk.cores[j, x] = ~NOTHING
        for w in range(len(walk.once)):
            word = walk.once[w] & walk.covers[j, w]
            while word:
                row = 64 * w + first(word)
                word &= word - ONE
                loss += walk.weights[row]
                steps += 3 + len(walk.trial)
                for x in range(len(walk.trial)):
                    walk.cores[j, x] &= g.positive_rows[row, x]
        walk.losses[j] = loss
    g.work[0] += steps + 3 * size * len(walk.once)
    return list_members(walk.uncovered, walk.missing, 0)


@inlined
def _term_to_try(g: Grower, walk: Walk, size: int, row: int, cheapest: bool) -> int:
    """With some noise, the term that is cheapest to lose, or the one nearest to the row."""
    best, lowest = 0, np.inf
    for j in range(size):
        lost = 1
        for x in range(0 if cheapest else len(walk.trial)):
            lost += popcount(walk.cores[j, x] & ~g.positive_rows[row, x])
        score = (walk.losses[j] if cheapest else lost) * (1 + uniform(g.random))
        if score < lowest:
            best, lowest = j, score
    g.work[0] += size * (6 + len(walk.trial))
    return best


@inlined
def _list_wanted(g: Grower, walk: Walk, missing: int, j: int) -> int:
    """Make the candidates those positives that are uncovered, or would be without term j."""
    for w in range(len(walk.once)):
        walk.uncovered[w] = walk.once[w] & walk.covers[j, w]
    for i in range(missing):
        g.candidates[i] = walk.missing[i]
    return list_members(walk.uncovered, g.candidates, missing)


@kernel
def regrow(g: Grower, walk: Walk, size: int, work: int, from_the_top: bool) -> int:
    """Move until `size` terms cover every positive or the work is done; return how many are uncovered.

    A move regrows a few terms round an uncovered positive, and keeps the best unless it loses weight.
    """
    stop = g.work[0] + work
    for j in range(size):
        cover_of(g, walk.terms[j], walk.covers[j])
    missing = _take_stock(g, walk, size)
    while missing and g.work[0] < stop:
        row = walk.missing[below(g.random, missing)]
        best, best_gain = -1, -0.5
        for attempt in range(_TERMS_TRIED):
            j = _term_to_try(g, walk, size, row, attempt == 0)
            for x in range(len(walk.trial)):
                walk.trial[x] = g.positive_rows[row, x]
            if from_the_top:
                specialise(g, walk.trial, _list_wanted(g, walk, missing, j), walk.weights)
            gain = grow(g, walk.trial, _list_wanted(g, walk, missing, j), walk.weights, 1.0) - walk.losses[j]
            if gain > best_gain:
                best, best_gain = j, gain
                for x in range(len(walk.trial)):
                    walk.choice[x] = walk.trial[x]
        if best >= 0:
            # Taking in positives that others cover too sets those others free.
            grow(g, walk.choice, list_members(g.all_positives, g.candidates, 0), walk.weights, 2.0)
            for x in range(len(walk.trial)):
                walk.terms[best, x] = walk.choice[x]
            cover_of(g, walk.choice, walk.covers[best])
            missing = _take_stock(g, walk, size)
        for i in range(missing):
            walk.weights[walk.missing[i]] += 1
    return missing
