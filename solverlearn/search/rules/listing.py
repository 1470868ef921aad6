"""Searches on a list of all the maximal terms: its bound, and row-weighting local search for a small cover.

The problem is then a plain set cover. A first-order method solves its LP, and the duals, rounded to whole weights, give
a bound in integers. They also rule out most terms (reduced-cost fixing), and if few are left, branch and bound closes
the gap.

The local search works on a core of promising terms, as in Caprara, Fischetti and Toth, "A heuristic method for the set
covering problem", Operations Research 47, 1999. The core is taken from all the maximal terms if they have been listed.
Otherwise it is taken from a sample of them, which is enlarged between attempts with terms grown under the duals.
"""

import random
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Flags, Words
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.covering import swaps as swapping
from solverlearn.search.covering.first_order import FirstOrderLp, Incidence, heaviest
from solverlearn.search.rules import pricing
from solverlearn.search.rules.column_generation import NO_HOLDERS
from solverlearn.search.rules.growth import grow_many, grower_for
from solverlearn.search.rules.instance import LISTED, Covering, DualSolution, Instance
from solverlearn.search.rules.pricing import TOTAL_WEIGHT
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import NOTHING, ONE, SECONDS_PER_STEP, SLICE, Ints, TwoD, first, kernel, list_members


@kernel
def list_covered(
    terms: TwoD[Words], columns: TwoD[Words], everything: Words, covered: Words, starts: Ints, entries: Ints
) -> bool:
    """Write the rows of each term in turn into `entries`, from `starts`. False if there is no room."""
    for term in range(len(terms)):
        if starts[term] + 64 * len(covered) > len(entries):
            return False
        for w in range(len(covered)):
            covered[w] = everything[w]
        for x in range(terms.shape[1]):
            word = terms[term, x]
            while word:
                column = columns[64 * x + first(word)]
                word &= word - ONE
                for w in range(len(covered)):
                    covered[w] &= column[w]
        starts[term + 1] = list_members(covered, entries, starts[term])
    return True


@kernel
def mark_maximal(terms: TwoD[Words], rarest: Ints, starts: Ints, holders: Ints, maximal: Flags) -> None:
    """Each term is all the literals that its rows share, so one that outdoes it has only some of its literals.

    `holders` has the terms of each row in turn, from `starts`, and those of a term's `rarest` row are tried.
    """
    for term in range(len(terms)):
        maximal[term] = True
        for at in range(starts[rarest[term]], starts[rarest[term] + 1]):
            other, more = holders[at], NOTHING
            for x in range(terms.shape[1]):
                more |= terms[other, x] & ~terms[term, x]
            if not more and other != term:
                maximal[term] = False
                break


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


_LISTED_CORES, _SAMPLED_CORES, _SAMPLE = (2, 1, 4), (6, 3, 10), 30
"""In terms for each positive."""
_MOST_POSITIVES = 10_000
_ROUNDS = 3
_BATCHES, _NEW_TERMS = 24, 50
_LP_ROUNDS = 6
_LENIENCY = 2.5
"""A grown term is kept if its perturbed duals, times this, pay for it."""


def cover_by_weighting(state: SearchState) -> Slices:
    listing, covering = state.shared(MaximalTerms), state.shared(Covering)
    count, sample = len(covering.instance.positives.rows), _TermSample(covering)
    for attempt, (listed, sampled) in enumerate(zip(cycle(_LISTED_CORES), cycle(_SAMPLED_CORES))):
        if (loaded := listing.loaded or (yield from sample.enlarged())) is None:
            return
        terms, core = _core(loaded, count * (listed if loaded is listing.loaded else sampled))
        yield 1e-7 * len(loaded.matrix.entries)
        patience = (0.1 + 3e-4 * count) * (1 + attempt / 3 * (loaded is listing.loaded))
        swaps = swapping.swaps_among(core.starts, core.entries, core.rows, state.context.seed + attempt)
        yield from swap_terms(covering, terms, swaps, patience)


def _core(loaded: LoadedTerms, size: int) -> tuple[Words, Incidence]:
    """The heaviest terms, and the heaviest of each positive that those leave out."""
    core, holders = heaviest(loaded.loads, size), loaded.matrix.transposed()
    for row in np.flatnonzero(holders.loads(core.astype(np.int64)) == 0):
        own = holders.entries[holders.starts[row] : holders.starts[row + 1]]
        core[own[loaded.loads[own].argmax()]] = True
    return loaded.terms[core], loaded.matrix.only(core)


def swap_terms(covering: Covering, terms: Words, swaps: swapping.Swaps, patience: float) -> Slices:
    """Until it has gone on for so long without a better cover. Of those found in one slice, the last is offered."""
    idle = 0.0
    while idle < patience:
        best, size, start = None, covering.upper - 1, swaps.state[swapping.WORK]
        while size and swapping.swap(swaps, size, start + 4 * SLICE - swaps.state[swapping.WORK]):
            best = swaps.chosen[: swaps.state[swapping.SIZE]].copy()
            size, idle = len(best) - 1, 0.0
        if best is not None:
            covering.offer(bits.from_words(terms[best]))
        idle += (effort := 1e-3 + (swaps.state[swapping.WORK] - start) * SECONDS_PER_STEP)
        yield effort


class _TermSample:
    def __init__(self, covering: Covering) -> None:
        instance, seed = covering.instance, covering.state.context.seed
        self._covering, self._grower, self._rng = covering, grower_for(instance, seed), np.random.default_rng(seed)
        self._terms = bits.to_words([], instance.literals)
        self._duals = np.ones(len(instance.positives.rows))

    def enlarged(self) -> Sliced[LoadedTerms | None]:
        """None if the table is too large."""
        covering, count = self._covering, len(self._duals)
        for _ in range(_ROUNDS * (count <= _MOST_POSITIVES)):
            grown = [self._terms]
            for _ in range(_BATCHES):
                grown.append((yield from self._grown()))
            terms = np.unique(np.vstack([*grown, bits.to_words(covering.terms, covering.instance.literals)]), axis=0)
            if (matrix := incidence_of(covering.instance, terms)) is None:
                return None
            lp = FirstOrderLp(matrix, covering.upper, covering.state.context.seed)
            for _ in range(_LP_ROUNDS):
                yield lp.advance() + 2e-7 * len(terms)
            loaded = LoadedTerms(terms, matrix, matrix.loads(lp.duals))
            self._duals, self._terms = lp.duals, terms[heaviest(loaded.loads, _SAMPLE * count)]
        return loaded if count <= _MOST_POSITIVES else None

    def _grown(self) -> Sliced[Words]:
        """Chance in the duals gives terms that are nearly as good as the LP's own, which a whole cover needs."""
        rng, count, work = self._rng, len(self._duals), self._grower.work[0]
        floor = 0.2 * self._duals.mean()
        weights = (self._duals + floor) * rng.exponential(1, count) ** 0.7
        support = rng.permutation(np.flatnonzero(weights >= min(1.2 * floor, weights.max())))
        terms, gains = np.zeros((_NEW_TERMS, self._terms.shape[1]), np.uint64), np.zeros(_NEW_TERMS)
        grow_many(self._grower, support, _LENIENCY * weights, rng.random(count), terms, gains)
        yield 1e-4 + (self._grower.work[0] - work) * SECONDS_PER_STEP
        return terms[gains > 1]
