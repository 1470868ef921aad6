"""A bound read off the best cover itself. It settles large clean samples, on which the LP's own duals overfit."""

import random

from solverlearn.core import bits
from solverlearn.cover.columns import NO_HOLDERS
from solverlearn.cover.instance import Instance
from solverlearn.cover.kernels import pricing
from solverlearn.cover.kernels.words import SECONDS_PER_STEP, SLICE
from solverlearn.cover.ledger import Ledger, Method, Weighting

_ROWS_A_TERM = 150
_MOST_CELLS = 10_000_000


def bound_by_balance(instance: Instance, ledger: Ledger, seed: int) -> Method:
    """Try once for each size that the best cover reaches."""
    rng, tried = random.Random(seed), 1
    while ledger.upper * _ROWS_A_TERM * instance.literals <= _MOST_CELLS:
        if ledger.upper not in (1, tried):
            tried = ledger.upper
            yield from _try(instance, ledger, rng)
        yield 0.02


def _try(instance: Instance, ledger: Ledger, rng: random.Random) -> Method:
    """Give each term the same weight, spread over positives that it alone covers. If the terms are the true
    concept's, no term carries much more than one share, and then one term fewer cannot carry them all.
    """
    covers = [instance.positives.covered(term) for term in ledger.terms]
    once = twice = 0
    for rows in covers:
        once, twice = once | rows, twice | once & rows
    weights: dict[int, int] = {}
    for own in (bits.members(rows & ~twice) for rows in covers):
        chosen = rng.sample(own, min(len(own), _ROWS_A_TERM))
        weights |= dict.fromkeys(chosen, (pricing.TOTAL_WEIGHT - 1) // (len(covers) * max(1, len(chosen))))
    if not weights:
        return
    allowance = (sum(weights.values()) - 1) // (len(covers) - 1)
    weighted = [(instance.positives.rows[positive], weight) for positive, weight in weights.items()]
    search = pricing.pricing_for(instance, weighted, allowance, 0, pricing.HEAVIEST, 1)
    finished, spent = False, 0.0
    while not finished and not search.state[pricing.FOUND] and ledger.upper == len(covers):
        finished = pricing.price(search, NO_HOLDERS, SLICE)
        spent += SLICE * SECONDS_PER_STEP
        yield SLICE * SECONDS_PER_STEP * (1 + 2 * spent)
    if finished and not search.state[pricing.FOUND]:
        ledger.prove(len(covers), Weighting(weights, allowance))
