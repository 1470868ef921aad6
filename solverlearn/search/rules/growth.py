"""Better covers by weighted local search, with restarts.

A term grows from one positive: it takes in the heaviest others that it can, with some chance in the choice. Each move
regrows one term round an uncovered positive, and a positive's weight rises while it stays uncovered. The weighting
follows Gao, Yao, Weise and Li, "An efficient local search heuristic with row weighting for the unicost set covering
problem", European Journal of Operational Research 246, 2015.
"""

from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Words
from solverlearn.core.cubes import Cube
from solverlearn.search.base import Slices
from solverlearn.search.rules.instance import BRANCHING, LISTED, Covering, Instance
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import (
    NOTHING,
    ONE,
    SECONDS_PER_STEP,
    SLICE,
    Floats,
    Ints,
    TwoD,
    below,
    bit,
    first,
    inlined,
    kernel,
    list_members,
    popcount,
    random_state,
    uniform,
)

_REMEMBERED = 8


class Grower(NamedTuple):
    """An instance's bit sets, and room to work in."""

    positive_rows: TwoD[Words]
    positive_columns: TwoD[Words]
    all_positives: Words
    negative_rows: TwoD[Words]
    negative_columns: TwoD[Words]
    negative_slices: TwoD[Words]
    """For each 64 negatives, each literal's word."""
    all_negatives: Words
    by_strength: Ints
    """The literals, those that reject the most negatives first."""
    literals: Ints
    fewer_literals: Ints
    candidates: Ints
    appeal: Floats
    ones: Floats
    rejecting: Words
    accepted: Words
    losses: Floats
    recent: Ints
    random: Words
    work: Ints


def grower_for(instance: Instance, seed: int) -> Grower:
    positives, negatives = instance.positives, instance.negatives
    return Grower(
        positives.row_words,
        positives.column_words,
        positives.everything_words,
        negatives.row_words,
        negatives.column_words,
        np.ascontiguousarray(negatives.column_words.T),
        negatives.everything_words,
        np.argsort([column.bit_count() for column in negatives.columns], kind="stable").astype(np.int64),
        np.zeros(instance.literals, np.int64),
        np.zeros(instance.literals, np.int64),
        np.zeros(len(positives.rows), np.int64),
        np.zeros(len(positives.rows)),
        np.ones(len(positives.rows)),
        np.zeros(positives.row_words.shape[1], np.uint64),
        np.zeros_like(negatives.everything_words),
        np.zeros(instance.literals),
        np.zeros(_REMEMBERED, np.int64),
        random_state(seed),
        np.zeros(1, np.int64),
    )


@inlined
def _accepted_negative(g: Grower, term: Words, row: int, length: int) -> int:
    """A negative that the term would accept if it stretched to a positive; else -1 - the stretched term's length."""
    for negative in g.recent:
        differing = NOTHING
        for w in range(len(term)):
            differing |= term[w] & g.positive_rows[row, w] & ~g.negative_rows[negative, w]
        if not differing:
            return int(negative)
    kept = 0
    for i in range(length):
        literal = g.literals[i]
        g.fewer_literals[kept] = literal
        kept += (g.positive_rows[row, literal >> 6] & bit(literal)) != NOTHING
    steps = length
    for w in range(len(g.all_negatives)):
        accepted, i = g.all_negatives[w], 0
        while accepted and i + 4 <= kept:
            accepted &= g.negative_slices[w, g.fewer_literals[i]] & g.negative_slices[w, g.fewer_literals[i + 1]]
            accepted &= g.negative_slices[w, g.fewer_literals[i + 2]] & g.negative_slices[w, g.fewer_literals[i + 3]]
            i += 4
        while accepted and i < kept:
            accepted &= g.negative_slices[w, g.fewer_literals[i]]
            i += 1
        steps += i + 4
        if accepted:
            negative = 64 * w + first(accepted)
            g.recent[g.work[0] % _REMEMBERED] = negative
            g.work[0] += steps
            return negative
    g.work[0] += steps
    return -1 - kept


@inlined
def grow(g: Grower, term: Words, count: int, weights: Floats, noise: float) -> float:
    """Stretch a term, in place, over as much weight of `g.candidates[:count]` as it can take; return that weight."""
    length = 0
    for literal in g.by_strength:
        g.literals[length] = literal
        length += (term[literal >> 6] & bit(literal)) != NOTHING
        if length == len(g.literals):
            break
    for i in range(count):
        g.appeal[i] = weights[g.candidates[i]] * (1 + noise * uniform(g.random))
    for w in range(len(term)):
        g.rejecting[w] = ~NOTHING
    gained = 0.0
    g.work[0] += 50 + len(g.literals) + 3 * count
    while True:
        # One pass drops the candidates that are now covered or ruled out, and picks the most appealing other.
        kept, best, best_appeal = 0, -1, -1.0
        for i in range(count):
            row, lost, shared = g.candidates[i], 0, NOTHING
            for w in range(len(term)):
                lost += popcount(term[w] & ~g.positive_rows[row, w])
                shared |= g.rejecting[w] & g.positive_rows[row, w]
            if not lost:
                gained += weights[row]
            elif shared:
                g.candidates[kept], g.appeal[kept] = row, g.appeal[i]
                appeal = g.appeal[kept] / lost
                if appeal > best_appeal:
                    best, best_appeal = row, appeal
                kept += 1
        g.work[0] += 20 + count * (3 + len(term))
        count = kept
        if best < 0:
            return gained
        negative = _accepted_negative(g, term, best, length)
        if negative >= 0:
            for w in range(len(term)):
                g.rejecting[w] = term[w] & ~g.negative_rows[negative, w]
        else:
            length = -1 - negative
            for i in range(length):
                g.literals[i] = g.fewer_literals[i]
            for w in range(len(term)):
                term[w] &= g.positive_rows[best, w]


@inlined
def _tally(g: Grower, term: Words, row: int, weight: float) -> None:
    """Add a row's weight to the loss of each of the term's literals that it lacks."""
    for x in range(len(term)):
        word = term[x] & ~g.positive_rows[row, x]
        g.work[0] += 3 + popcount(word)
        while word:
            g.losses[64 * x + first(word)] += weight
            word &= word - ONE


@inlined
def specialise(g: Grower, term: Words, count: int, weights: Floats) -> None:
    """Cut a term down to what it shares with the candidates that a few of its literals, picked greedily, cover.

    Where rows have many irrelevant literals, this finds general terms that growing row by row would miss.
    """
    length, total, left = list_members(term, g.literals, 0), 0.0, len(g.negative_rows)
    for i in range(length):
        g.losses[g.literals[i]] = 0.0
    for i in range(count):
        _tally(g, term, g.candidates[i], weights[g.candidates[i]])
        total += weights[g.candidates[i]]
    for w in range(len(g.accepted)):
        g.accepted[w] = g.all_negatives[w]
    while left:
        best, best_gain, best_left = -1, -1.0, 0
        for i in range(length):
            literal, through = g.literals[i], 0
            for w in range(len(g.accepted)):
                through += popcount(g.accepted[w] & g.negative_columns[literal, w])
            # Negatives rejected for the weight lost, both on a log scale.
            lost = np.log(total / (total - g.losses[literal]))
            gain = np.log((left + 0.5) / (through + 0.5)) / (lost + 0.01) * (1 + 0.5 * uniform(g.random))
            if through < left and gain > best_gain:
                best, best_gain, best_left = literal, gain, through
        g.work[0] += length * (20 + len(g.accepted))
        left, kept = best_left, 0
        for w in range(len(g.accepted)):
            g.accepted[w] &= g.negative_columns[best, w]
        for i in range(count):
            row = g.candidates[i]
            if g.positive_rows[row, best >> 6] & bit(best):
                g.candidates[kept] = row
                kept += 1
            else:
                _tally(g, term, row, -weights[row])
                total -= weights[row]
        count = kept
    for i in range(count):
        for x in range(len(term)):
            term[x] &= g.positive_rows[g.candidates[i], x]


@inlined
def cover_of(g: Grower, term: Words, covered: Words) -> None:
    """Write the positives that a term covers into `covered`."""
    for w in range(len(covered)):
        covered[w] = g.all_positives[w]
    for index in range(len(term)):
        word = term[index]
        g.work[0] += popcount(word) * (2 + len(covered) // 3)
        while word:
            literal = 64 * index + first(word)
            word &= word - ONE
            for w in range(len(covered)):
                covered[w] &= g.positive_columns[literal, w]


@kernel
def grow_many(g: Grower, support: Ints, duals: Floats, needs: Floats, terms: TwoD[Words], gains: Floats) -> None:
    """Heuristic pricing: fill `terms` with ones grown over the duals, and `gains` with the duals that they cover.

    A term that is worth more than it costs grows on over the other positives, by their `needs`.
    """
    for t in range(len(terms)):
        for x in range(terms.shape[1]):
            terms[t, x] = g.positive_rows[support[t % len(support)], x]
        for i in range(len(support)):
            g.candidates[i] = support[i]
        gains[t] = grow(g, terms[t], len(support), duals, 0.2 + 2 * uniform(g.random))
        if gains[t] > 1 + 1e-6:
            grow(g, terms[t], list_members(g.all_positives, g.candidates, 0), needs, 1.0)


@kernel
def enrol(
    g: Grower, terms: TwoD[Words], pool: TwoD[Words], covers: TwoD[Words], holders: TwoD[Words], size: int
) -> int:
    """Add to a pool each term that none in it outdoes, grown until it can take no more; return the pool's size."""
    for term in terms:
        cover_of(g, term, covers[size])
        count = list_members(covers[size], g.candidates, 0)
        holding, w = NOTHING, (size + 63) // 64
        while w and not holding:
            w -= 1
            holding, i = ~NOTHING, 0
            while holding and i < count:
                holding &= holders[g.candidates[i], w]
                i += 1
        g.work[0] += size // 8
        if count and not holding:
            for x in range(len(term)):
                pool[size, x] = ~NOTHING
                for i in range(count):
                    pool[size, x] &= g.positive_rows[g.candidates[i], x]
            grow(g, pool[size], list_members(g.all_positives, g.candidates, 0), g.ones, 1.0)
            cover_of(g, pool[size], covers[size])
            for i in range(list_members(covers[size], g.candidates, 0)):
                holders[g.candidates[i], size >> 6] |= bit(size)
            size += 1
    return size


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


def search_locally(state: SearchState) -> Slices:
    """Whenever the terms cover every positive, drop the one that matters least and go on."""
    covering = state.shared(Covering)
    instance = covering.instance
    grower = grower_for(instance, state.context.seed)
    spent = improved_at = 0.0
    patience, from_the_top = 0.3, cycle((False, True))
    while True:
        size, walk = len(covering.terms), _walk_from(covering.terms, instance)
        started = spent
        while size <= covering.upper and spent - max(started, improved_at) < patience:
            work = grower.work[0]
            if not regrow(grower, walk, size, SLICE // 2, next(from_the_top)):
                improved_at = spent if size < covering.upper else improved_at
                covering.offer(bits.from_words(walk.terms[:size]))
                if size == 1:
                    return
                size -= 1
                walk.terms[walk.losses[: size + 1].argmin()] = walk.terms[size]
            effort = 2e-5 + (grower.work[0] - work) * SECONDS_PER_STEP
            spent += effort
            stale = spent > 0.3 + 4 * improved_at and covering.upper - state.lower <= 2
            yield effort * (20 if stale and BRANCHING in state.notes else 6 if stale or LISTED in state.notes else 1)
        patience *= 1.3


def _walk_from(terms: Sequence[Cube], instance: Instance) -> Walk:
    positives = instance.positives
    words = bits.to_words(terms, instance.literals)
    rows, width = len(positives.rows), len(positives.everything_words)
    return Walk(
        words,
        np.zeros((len(terms), width), np.uint64),
        np.zeros_like(words),
        np.zeros(len(terms)),
        np.ones(rows),
        np.zeros(width, np.uint64),
        np.zeros(width, np.uint64),
        np.zeros(rows, np.int64),
        np.zeros_like(words[0]),
        np.zeros_like(words[0]),
    )
