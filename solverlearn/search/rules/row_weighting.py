"""Better covers by row weighting among the terms that the LP's duals load most.

Such a core is from Caprara, Fischetti and Toth, "A heuristic method for the set covering problem", Operations Research
47, 1999. It is taken from all the maximal terms if they have been listed. Otherwise it is taken from a sample of them,
which is enlarged between attempts with terms grown under the duals.
"""

from itertools import cycle

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Words
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.covering import swaps as swapping
from solverlearn.search.covering.first_order import FirstOrderLp, Incidence, heaviest
from solverlearn.search.rules.growth import grow_many, grower_for
from solverlearn.search.rules.instance import Covering
from solverlearn.search.rules.listing import LoadedTerms, MaximalTerms, incidence_of
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE

_LISTED_CORES, _SAMPLED_CORES, _SAMPLE = (2, 1, 4), (6, 3, 10), 30
"""In terms for each positive."""
_MOST_POSITIVES = 10_000
_ROUNDS = 3
_BATCHES, _BATCH = 24, 50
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
        terms, gains = np.zeros((_BATCH, self._terms.shape[1]), np.uint64), np.zeros(_BATCH)
        grow_many(self._grower, support, _LENIENCY * weights, rng.random(count), terms, gains)
        yield 1e-4 + (self._grower.work[0] - work) * SECONDS_PER_STEP
        return terms[gains > 1]
