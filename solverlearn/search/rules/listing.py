"""Fewest terms where every maximal term can be listed, as with few variables or with many conflicts.

The problem is then a plain set cover. A first-order method solves its LP, and the duals, rounded to whole weights, give
a bound in integers. They also rule out most terms (reduced-cost fixing), and if few are left, branch and bound closes
the gap.
"""

import random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Words
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.covering.first_order import FirstOrderLp, Incidence
from solverlearn.search.rules import pricing
from solverlearn.search.rules.column_generation import NO_HOLDERS
from solverlearn.search.rules.dominance import list_covered, mark_maximal
from solverlearn.search.rules.instance import LISTED, Covering, DualSolution, Instance
from solverlearn.search.rules.pricing import TOTAL_WEIGHT
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE

_ROUGH_ROUNDS = 10
_MOST_ROUNDS = 150
_MOST_TO_BRANCH = 60_000
"""In entries of the matrix."""
_MOST_ENTRIES = 8_000_000
_MOST_CELLS = 4_000_000
_MOST_EFFORT = 3.0
_TRIALS = 6
_TRIAL_EFFORT = 0.02
_BATCH = 20_000


class LoadedTerms(NamedTuple):
    """Terms, the positives of each, and the weight that some duals put on each."""

    terms: Words
    matrix: Incidence
    loads: NDArray[Any]


class MaximalTerms:
    """Ask for it with `state.shared(MaximalTerms)`. Once the state has the note `LISTED`, it has every maximal term."""

    def __init__(self, state: SearchState) -> None:
        self.loaded: LoadedTerms | None = None


def bound_by_listing(state: SearchState) -> Slices:
    covering = state.shared(Covering)
    if (listed := (yield from maximal_terms(covering))) is None:
        return
    terms, matrix = listed
    lp = FirstOrderLp(matrix, covering.upper, state.context.seed)
    for rounds in range(1, _MOST_ROUNDS + 1):
        yield lp.advance()
        if lp.converged or rounds % _ROUGH_ROUNDS == 0:
            weights = (lp.duals * ((TOTAL_WEIGHT - 1) / max(1.0, lp.duals.sum()))).astype(np.int64)
            loaded = state.shared(MaximalTerms).loaded = LoadedTerms(terms, matrix, matrix.loads(weights))
            duals = DualSolution(
                {row: w for row, w in enumerate(weights.tolist()) if w}, int(loaded.loads.max(initial=1))
            )
            covering.prove_by_duals(-(-duals.total // duals.per_term), duals)
            state.note(LISTED)
            if lp.converged:
                break
    while not state.closed:
        target = state.lower if state.cost else state.constraints.size or 0
        yield from _decide(covering, loaded, duals, target)
        if state.lower <= target:
            return


def _decide(covering: Covering, loaded: LoadedTerms, duals: DualSolution, target: int) -> Slices:
    """A term that carries too little leaves more than the others of a cover by `target` terms can carry."""
    state, positives = covering.state, covering.instance.positives
    within = loaded.loads >= duals.total - (target - 1) * duals.per_term
    if loaded.matrix.sizes[within].sum() <= _MOST_TO_BRANCH:
        terms = bits.from_words(loaded.terms[within])
        for effort in covering.cover_by(terms, range(len(positives.rows)), duals, target):
            if state.lower > target:
                return
            yield effort


def maximal_terms(covering: Covering) -> Sliced[tuple[Words, Incidence] | None]:
    """The terms, and the positives of each. None if they are too many."""
    state, instance = covering.state, covering.instance
    count = len(instance.positives.rows)
    if count * instance.literals > _MOST_CELLS:
        return None
    trials, entries = random.Random(state.context.seed).sample(range(count), min(count, _TRIALS)), 0
    for positive in trials:
        terms = yield from _terms_on(instance, [positive], _TRIAL_EFFORT)
        if terms is None or (entries := entries + len(terms) * count // len(trials)) > _MOST_ENTRIES:
            return None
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
