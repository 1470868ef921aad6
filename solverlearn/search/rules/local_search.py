"""Better covers by weighted local search, with restarts.

Each move regrows one term round an uncovered positive, and a positive's weight rises while it stays uncovered. The
weighting follows Gao, Yao, Weise and Li, "An efficient local search heuristic with row weighting for the unicost set
covering problem", European Journal of Operational Research 246, 2015.
"""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from solverlearn.core import bits
from solverlearn.core.cubes import Cube
from solverlearn.search.base import Slices
from solverlearn.search.rules.covering import BRANCHING, LISTED, Covering
from solverlearn.search.rules.growth import Walk, grower_for, regrow
from solverlearn.search.rules.instance import Instance
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE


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
