"""Listing every maximal term of a table, where a few trials show that they are not too many.

Pricing with equal weights meets each term that matters once, and those that another outdoes are then dropped.
"""

import random

import numpy as np

from solverlearn.core.bits import Words
from solverlearn.search.base import Sliced
from solverlearn.search.compiling import compiled
from solverlearn.search.covering.incidence import Incidence
from solverlearn.search.kernels import pricing
from solverlearn.search.kernels.dominance import list_covered, mark_maximal
from solverlearn.search.kernels.words import SECONDS_PER_STEP, SLICE
from solverlearn.search.rules.column_generation import NO_HOLDERS
from solverlearn.search.rules.covering import Covering
from solverlearn.search.rules.instance import Instance

_MOST_ENTRIES = 8_000_000
_MOST_CELLS = 4_000_000
_MOST_EFFORT = 3.0
_TRIALS = 6
_TRIAL_EFFORT = 0.02
_BATCH = 20_000


def maximal_terms(covering: Covering) -> Sliced[tuple[Words, Incidence] | None]:
    """The terms, and the positives of each. None if they are too many."""
    state, instance = covering.state, covering.instance
    count = len(instance.positives.rows)
    if count * instance.literals > _MOST_CELLS:
        return None
    yield from compiled(state, pricing.price)
    trials, entries = random.Random(state.context.seed).sample(range(count), min(count, _TRIALS)), 0
    for positive in trials:
        terms = yield from _terms_on(instance, [positive], _TRIAL_EFFORT)
        if terms is None or (entries := entries + len(terms) * count // len(trials)) > _MOST_ENTRIES:
            return None
    yield from compiled(state, list_covered, mark_maximal)
    terms = yield from _terms_on(instance, list(range(count)), _MOST_EFFORT)
    if terms is None or (matrix := incidence_of(instance, terms)) is None:
        return None
    holders, maximal = matrix.transposed(), np.zeros(len(terms), np.bool_)
    rarest = np.minimum.reduceat((holders.sizes * count + np.arange(count))[matrix.entries], matrix.starts[:-1]) % count
    mark_maximal(terms, rarest, holders.starts, holders.entries, maximal)
    yield 2e-7 * len(matrix.entries)
    return terms[maximal], matrix.only(maximal)


def _terms_on(instance: Instance, positives: list[int], patience: float) -> Sliced[Words | None]:
    """Terms that cover any of these positives, with all the maximal ones among them. None if that takes too long."""
    weighted = [(instance.positives.rows[positive], 1) for positive in positives]
    search, batches = pricing.pricing_for(instance, weighted, 0, 0, pricing.UNHELD, _BATCH), []
    while search.state[pricing.WORK] * SECONDS_PER_STEP < patience:
        work = search.state[pricing.WORK]
        finished = pricing.price(search, NO_HOLDERS, SLICE)
        batches.append(search.found[: search.state[pricing.FOUND]].copy())
        search.state[pricing.FOUND] = 0
        yield 2e-4 + (search.state[pricing.WORK] - work) * SECONDS_PER_STEP
        if finished:
            return np.concatenate(batches)
    return None


def incidence_of(instance: Instance, terms: Words) -> Incidence | None:
    """None if the terms cover too much between them."""
    side, starts, entries = instance.positives, np.zeros(len(terms) + 1, np.int64), np.empty(_MOST_ENTRIES, np.int64)
    fits = list_covered(terms, side.column_words, side.everything_words, side.everything_words.copy(), starts, entries)
    return Incidence(len(side.rows), starts, entries[: starts[-1]]) if fits else None
