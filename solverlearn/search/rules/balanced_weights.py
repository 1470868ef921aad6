"""A bound from guessing the covering LP's duals, which settles large clean samples without solving the LP.

Each term of the best cover gets the same weight, spread over positives that it alone covers. If those terms are the
true concept's, no term carries much more than one share. Exact pricing checks that, and then fewer cannot carry it all.
"""

import random

from solverlearn.core import bits
from solverlearn.search.base import WAIT, Slices
from solverlearn.search.rules import pricing
from solverlearn.search.rules.column_generation import NO_HOLDERS
from solverlearn.search.rules.covering import Covering, DualSolution
from solverlearn.search.rules.instance import Instance
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE

_ROWS_A_TERM = 150
_MOST_CELLS = 10_000_000


def bound_by_balance(state: SearchState) -> Slices:
    """Try once for each size that the best cover reaches."""
    covering = state.shared(Covering)
    instance, rng, tried = covering.instance, random.Random(state.context.seed), 1
    while covering.upper * _ROWS_A_TERM * instance.literals <= _MOST_CELLS:
        if covering.upper in (1, tried):
            yield WAIT
        else:
            tried = covering.upper
            yield from _try(instance, covering, rng)
            yield 0.02


def _try(instance: Instance, covering: Covering, rng: random.Random) -> Slices:
    covers = [instance.positives.covered(term) for term in covering.terms]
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
    while not finished and not search.state[pricing.FOUND] and covering.upper == len(covers):
        finished = pricing.price(search, NO_HOLDERS, SLICE)
        spent += SLICE * SECONDS_PER_STEP
        yield SLICE * SECONDS_PER_STEP * (1 + 2 * spent)
    if finished and not search.state[pricing.FOUND]:
        covering.prove_by_duals(len(covers), DualSolution(weights, allowance))
