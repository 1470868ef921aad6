"""Fewest terms where every maximal term can be listed, as with few variables or with many conflicts.

The problem is then a plain set cover. A first-order method solves its LP, and the duals, rounded to whole weights, give
a bound in integers. They also rule out most terms (reduced-cost fixing), and if few are left, branch and bound closes
the gap.
"""

from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Words
from solverlearn.search.base import Slices
from solverlearn.search.compiling import compiled, is_compiled
from solverlearn.search.covering.first_order import FirstOrderLp
from solverlearn.search.covering.incidence import Incidence
from solverlearn.search.covering.set_cover import SetCover
from solverlearn.search.kernels.lagrangian import sweep
from solverlearn.search.kernels.pricing import TOTAL_WEIGHT
from solverlearn.search.rules.covering import LISTED, Covering, DualSolution
from solverlearn.search.rules.maximal_terms import maximal_terms
from solverlearn.search.state import SearchState

_ROUGH_ROUNDS = 10
_MOST_ROUNDS = 150
_MOST_TO_BRANCH = 60_000
"""In entries of the matrix."""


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
    yield from compiled(state, sweep)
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
    positives = covering.instance.positives
    within = loaded.loads >= duals.total - (target - 1) * duals.per_term
    if loaded.matrix.sizes[within].sum() > _MOST_TO_BRANCH:
        return
    terms = bits.from_words(loaded.terms[within]) + covering.terms  # Those of a cover leave no positive without one.
    holders = bits.transpose(list(map(positives.covered, terms)), len(positives.rows))
    cover = yield from SetCover.of(list(map(bits.members, holders)), [1] * len(terms))
    for effort in cover.solve(covering.state.deadline, ready=partial(is_compiled, covering.state)):
        if not (covering.state.lower <= target and cover.lower <= target < cover.upper):
            break
        if cover.upper < covering.upper:
            covering.offer([terms[column] for column in cover.best])
        yield effort
    covering.offer([terms[column] for column in cover.best])
    covering.prove_by_listing(cover, range(len(positives.rows)), terms, (duals, target))
