"""Better covers by weighted local search, with restarts."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from solverlearn.core import bits
from solverlearn.cover.instance import Instance, Term
from solverlearn.cover.kernels.growing import grower_for
from solverlearn.cover.kernels.regrowing import Walk, regrow
from solverlearn.cover.kernels.words import SECONDS_PER_STEP, SLICE
from solverlearn.cover.ledger import Ledger, Method


def search_locally(instance: Instance, ledger: Ledger, seed: int) -> Method:
    """Whenever the terms cover every positive, drop the one that matters least and go on."""
    grower = grower_for(instance, seed)
    spent = improved_at = 0.0
    patience, from_the_top = 0.3, cycle((False, True))
    while True:
        size = ledger.upper
        walk = _walk_from(ledger.terms, instance)
        started = spent
        while size <= ledger.upper and spent - max(started, improved_at) < patience:
            work = grower.work[0]
            if not regrow(grower, walk, size, SLICE // 2, next(from_the_top)):
                improved_at = spent if size < ledger.upper else improved_at
                ledger.offer(bits.from_words(walk.terms[:size]))
                if size == 1:
                    return
                size -= 1
                walk.terms[walk.losses[: size + 1].argmin()] = walk.terms[size]
            effort = 2e-5 + (grower.work[0] - work) * SECONDS_PER_STEP
            spent += effort
            stale = spent > 0.3 + 4 * improved_at and ledger.upper - ledger.lower <= 2
            yield effort * ((20 if ledger.splits else 6) if stale else 1)
        patience *= 1.3


def _walk_from(terms: Sequence[Term], instance: Instance) -> Walk:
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
