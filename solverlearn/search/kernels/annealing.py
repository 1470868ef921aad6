"""Annealing over formulas that may make errors. A move regrows one term among the rows that the others leave."""

from typing import NamedTuple

import numpy as np

from solverlearn.core.bits import Words
from solverlearn.jit.intrinsics import first, popcount
from solverlearn.jit.kernel import TwoD, inlined, kernel
from solverlearn.search.kernels.words import NOTHING, Ints, below, bit, uniform

ERRORS, FEWEST, LEAST_LENGTH, SPARE_WIDTH, OPTIONAL, WORK, GOOD, BAD = range(8)
ABSENT = -1
"""The length of a term that is left out."""
_LITERALS_A_TERM = 1000
"""Of equally accurate formulas, one with fewer terms is shorter."""
_REFITS = 8
_LONGEST_REGROWN = 16


class Annealing(NamedTuple):
    """`terms` and `best_terms` have a line for each term: its length, then its variables."""

    columns: TwoD[Words]
    widths: Ints
    layers: TwoD[Words]
    amounts: Ints
    """Each layer's weight: above zero for positives, which come first."""
    terms: TwoD[Ints]
    best_terms: TwoD[Ints]
    covers: TwoD[Words]
    state: Ints
    random: Words
    trial: Ints
    free: Words
    rows: Words
    places: Ints
    masks: Words
    factors: Ints
    """With `places` and `masks`, the words of the layers that meet `rows`."""


@inlined
def _gather(w: Annealing, length: int, skipped: int, caution: int) -> tuple[int, int]:
    """Weigh the free rows that the trial term covers, a negative `caution` times.

    Returns where the positives' words end, and where the negatives' do.
    """
    for x in range(len(w.rows)):
        w.rows[x] = w.free[x]
    for i in range(length):
        if i != skipped:
            column = w.columns[w.trial[i]]
            for x in range(len(w.rows)):
                w.rows[x] &= column[x]
    split = count = good = bad = 0
    for layer in range(len(w.amounts)):
        amount, size = w.amounts[layer] * (caution if w.amounts[layer] < 0 else 1), 0
        for x in range(len(w.rows)):
            mask = w.rows[x] & w.layers[layer, x]
            if mask:
                w.places[count], w.masks[count], w.factors[count] = x, mask, amount
                size += popcount(mask)
                count += 1
        if amount > 0:
            split, good = count, good + amount * size
        else:
            bad -= amount * size
    w.state[GOOD], w.state[BAD] = good, bad
    w.state[WORK] += 40 + len(w.rows) * (length // 2 + 3 * len(w.amounts))
    return split, count


@inlined
def _choose(w: Annealing, candidates: Ints, split: int, count: int, room: int, seed: int, growing: bool) -> int:
    """The variable that makes the gathered rows purer, if `growing`, or else worth more; -1 if there is none."""
    all_good, all_bad = w.state[GOOD], w.state[BAD]
    purity = all_good / (all_good + all_bad + 1e-9)
    choice, highest = -1, 0.0 if growing else all_good - all_bad + 0.75
    if not all_bad:
        return choice
    for variable in candidates:
        column = w.columns[variable]
        if w.widths[variable] > room or (seed >= 0 and not column[seed >> 6] & bit(seed)):
            continue
        good = bad = 0
        for i in range(split):
            good += w.factors[i] * popcount(column[np.uint64(w.places[i])] & w.masks[i])
        w.state[WORK] += 6 + split
        if (good * (1 - purity) * 1.5 if growing else good + 0.5) <= highest:
            continue
        for i in range(split, count):
            bad -= w.factors[i] * popcount(column[np.uint64(w.places[i])] & w.masks[i])
        w.state[WORK] += 10 + count - split
        noise = 0.5 * uniform(w.random)
        score = good * (good / (good + bad + 1e-9) - purity) * (1 + noise) if growing else good - bad + noise
        if score > highest and bad < all_bad:
            choice, highest = variable, score
    return choice


@inlined
def _uncovered_positive(w: Annealing, term: int) -> int:
    seed, seen = -1, 0
    for layer in range(len(w.amounts)):
        if w.amounts[layer] < 0:
            break
        for x in range(len(w.free)):
            word = w.free[x] & w.layers[layer, x] & ~w.covers[term, x]
            seen += popcount(word)
            skips = below(w.random, seen)
            if skips < popcount(word):
                for _ in range(skips):
                    word &= word - np.uint64(1)
                seed = 64 * x + first(word)
    return seed


@inlined
def _propose(w: Annealing, candidates: Ints, term: int, room: int) -> int:
    """Put a new term in `trial` and return its length: cut the old one, grow it, then refit its variables."""
    seed = _uncovered_positive(w, term) if uniform(w.random) < 0.7 else -1
    # Started from constants, `length` and `growing` would have numba compile the helpers twice.
    old, length, growing = w.terms[term, 0], int(np.int64(0)), bool(np.bool_(True))
    share = 0.0 if old <= _LONGEST_REGROWN and uniform(w.random) < 0.3 else 1 - 1.5 * uniform(w.random) / max(2, old)
    for i in range(old):
        variable = w.terms[term, 1 + i]
        if uniform(w.random) < share and (seed < 0 or w.columns[variable, seed >> 6] & bit(seed)):
            w.trial[length] = variable
            room -= w.widths[variable]
            length += 1
    # A term that is too strict for now may leave the others room to do better.
    caution = 1 if uniform(w.random) < 0.7 else 2 + below(w.random, 3)
    refits, kept, most = 0, length, -(1 << 62)
    # Most refits keep the seed, or the term would slide back to where it was.
    held = seed if uniform(w.random) < 0.75 else -1
    start, limit = below(w.random, len(w.trial)), min(len(w.trial), length + _LONGEST_REGROWN)
    while growing or refits < min(length, _REFITS):
        place = length if growing else (start + refits) % length
        split, count = _gather(w, length, place, caution)
        if growing:
            if w.state[GOOD] - w.state[BAD] >= most:
                kept, most = length, w.state[GOOD] - w.state[BAD]
        else:
            room += w.widths[w.trial[place]]
        choice = -1
        if not growing or (length < limit and w.state[GOOD] > most):
            choice = _choose(w, candidates, split, count, room, seed if growing else held, growing)
        if choice >= 0:
            w.trial[place] = choice
            room -= w.widths[choice]
            length, refits = length + growing, refits + (not growing)
        elif growing:
            for i in range(kept, length):
                room += w.widths[w.trial[i]]
            growing, length = False, kept
        else:
            length -= 1
            w.trial[place] = w.trial[length]
    return length


@inlined
def _worth(rows: Words, free: Words, layers: Words, amounts: Ints) -> int:
    worth = 0
    for layer in range(len(amounts)):
        for x in range(len(free)):
            worth += amounts[layer] * popcount(rows[x] & free[x] & layers[layer, x])
    return worth


@inlined
def _release(w: Annealing, term: int) -> int:
    """Find the rows that the other terms leave free, and return the literals that they leave to this one."""
    for x in range(len(w.free)):
        w.free[x] = ~NOTHING
    for other in range(len(w.terms)):
        if other != term:
            for x in range(len(w.free)):
                w.free[x] &= ~w.covers[other, x]
    room: int = w.state[SPARE_WIDTH]
    for i in range(w.terms[term, 0]):
        room += w.widths[w.terms[term, 1 + i]]
    w.state[WORK] += 200 + len(w.free) * (len(w.terms) // 2 + 4 * len(w.amounts))
    return room


@inlined
def _consider(w: Annealing, term: int, length: int, room: int, temperature: float) -> None:
    """Let the trial take the term's place, by the Metropolis rule."""
    for x in range(len(w.free)):
        w.rows[x] = ~NOTHING
    for i in range(length):
        for x in range(len(w.free)):
            w.rows[x] &= w.columns[w.trial[i], x]
    worth = _worth(w.rows, w.free, w.layers, w.amounts)
    if w.state[OPTIONAL] and worth <= 0:
        length, worth = ABSENT, 0
    loss = _worth(w.covers[term], w.free, w.layers, w.amounts) - worth
    if loss > -temperature * np.log(uniform(w.random) + 1e-300):
        return
    w.terms[term, 0] = length
    for x in range(len(w.free)):
        w.covers[term, x] = NOTHING if length == ABSENT else w.rows[x]
    for i in range(length):
        w.terms[term, 1 + i] = w.trial[i]
        room -= w.widths[w.trial[i]]
    w.state[SPARE_WIDTH] = room
    w.state[ERRORS] += loss


@kernel
def anneal(w: Annealing, candidates: Ints, temperature: float, work: int) -> bool:
    """Move until the work is done; return whether `best_terms` now has fewer errors, or as few and is shorter."""
    stop, improved = w.state[WORK] + work, False
    while w.state[WORK] < stop:
        term = below(w.random, len(w.terms))
        room = _release(w, term)
        _consider(w, term, _propose(w, candidates, term, room), room, temperature)
        if w.state[ERRORS] <= w.state[FEWEST]:
            length = 0
            for term in range(len(w.terms)):
                length += (w.terms[term, 0] + _LITERALS_A_TERM) * (w.terms[term, 0] != ABSENT)
            if w.state[ERRORS] < w.state[FEWEST] or length < w.state[LEAST_LENGTH]:
                w.state[FEWEST], w.state[LEAST_LENGTH], improved = w.state[ERRORS], length, True
                for term in range(len(w.terms)):
                    for i in range(max(0, w.terms[term, 0]) + 1):
                        w.best_terms[term, i] = w.terms[term, i]
    return improved
