"""Weighted local search: keep some terms that reject every negative, and regrow one at a time."""

from typing import NamedTuple

import numpy as np

from solverlearn.core.bits import Words
from solverlearn.cover.kernels.growing import Grower, cover_of, grow
from solverlearn.cover.kernels.words import NOTHING, ONE, Floats, Ints, below, first, inlined, kernel, list_members, popcount, uniform


class Walk(NamedTuple):
    terms: Words
    covers: Words
    cores: Words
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
    changed: Ints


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
def _term_to_try(g: Grower, walk: Walk, size: int, row: int, attempt: int, tabu: int) -> int:
    """The cheapest to lose, or one of the nearest to the row."""
    best, lowest = 0, np.inf
    for j in range(size):
        if attempt == 0:
            score = walk.losses[j] * (1 + g.P[5] * uniform(g.random))
        else:
            lost = 0
            for x in range(len(walk.trial)):
                lost += popcount(walk.cores[j, x] & ~g.positive_rows[row, x])
            score = (lost + 1) * (1 + g.P[6] * uniform(g.random))
        if score < lowest and j != tabu:
            best, lowest = j, score
    g.work[0] += size * (6 + len(walk.trial))
    return best


@kernel
def regrow(g: Grower, walk: Walk, size: int, work: int) -> int:
    """Move until `size` terms cover every positive or the work is done; return how many are uncovered."""
    stop = g.work[0] + work
    for j in range(size):
        cover_of(g, walk.terms[j], walk.covers[j])
    missing = _take_stock(g, walk, size)
    last = -1
    while missing and g.work[0] < stop:
        row = walk.missing[below(g.random, missing)]
        best, best_gain = -1, -np.inf
        for attempt in range(int(g.P[2])):
            j = _term_to_try(g, walk, size, row, attempt, last if g.P[3] else -1)
            for w in range(len(walk.once)):
                walk.uncovered[w] = walk.once[w] & walk.covers[j, w]
            for i in range(missing):
                g.candidates[i] = walk.missing[i]
            count = list_members(walk.uncovered, g.candidates, missing)
            for x in range(len(walk.trial)):
                walk.trial[x] = g.positive_rows[row, x]
            gain = grow(g, walk.trial, count, walk.weights, g.P[1]) - walk.losses[j]
            if gain > best_gain:
                best, best_gain = j, gain
                for x in range(len(walk.trial)):
                    walk.choice[x] = walk.trial[x]
            if gain > 0 and g.P[7]:
                break
        if best_gain >= 0 or g.P[3]:
            if g.P[4]:
                count = list_members(g.all_positives, g.candidates, 0)
                grow(g, walk.choice, count, walk.weights, 2.0)
            for x in range(len(walk.trial)):
                walk.terms[best, x] = walk.choice[x]
            cover_of(g, walk.choice, walk.covers[best])
            missing = _take_stock(g, walk, size)
            last = best
            walk.changed[0] += 1
        walk.changed[1] += 1
        for i in range(missing):
            walk.weights[walk.missing[i]] += 1
    return missing
