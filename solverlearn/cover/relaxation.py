"""Fewest terms by way of the covering LP: its bound, then good covers among its terms, then branch and price."""

from collections.abc import Generator
from contextlib import suppress

import numpy as np

from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.cover.branching import Stuck, Tree
from solverlearn.cover.columns import Columns, Duals, bound_by_lp, climb, fits_in_memory
from solverlearn.cover.instance import Instance
from solverlearn.cover.kernels import swapping
from solverlearn.cover.kernels.words import SECONDS_PER_STEP, SLICE
from solverlearn.cover.ledger import Exhaustion, Ledger, Method, reluctant
from solverlearn.cover.pool import Pool, PoolFull

_GAP_STEP = 0.12
_CHEAP_LISTING = 0.15


def relax(instance: Instance, ledger: Ledger, seed: int, deadline: Deadline) -> Method:
    if not fits_in_memory(instance, ledger):
        return
    columns, pool = Columns(instance, ledger, seed, deadline), Pool(instance, seed)
    with suppress(PoolFull, Stuck, RecursionError):
        patience = 0.5
        while True:
            solved = yield from bound_by_lp(columns, patience)
            while columns.generated[1:]:
                yield from pool.add(columns.generated.pop())
            yield from pool.add(bits.to_words(ledger.terms, instance.literals))
            if solved:
                break
            yield from _swap(pool, ledger, seed, patience)
            yield from reluctant(_for(climb(columns, ledger), 2 * patience), 2)
            patience *= 3
        pool.instance = instance.facing(columns.duals.weights)
        narrow = yield from _fill(pool, columns.duals, ledger, seed)
        while not ledger.settled:
            target = ledger.lower if ledger.wanted is None else ledger.wanted
            hopeless = (target - columns.value > 1.5) + (ledger.upper - 1 - columns.value > 1.5)
            yield from reluctant(_decide(pool, columns.duals, ledger, target, narrow), 1 + 2 * hopeless)


def _fill(pool: Pool, duals: Duals, ledger: Ledger, seed: int) -> Generator[float, None, float]:
    """List the terms of ever larger reduced cost while that is cheap, and look for covers among them.

    Returns the largest reduced cost at which listing was cheap.
    """
    gap, effort, narrow = 0.0, 0.0, _GAP_STEP
    while effort < _CHEAP_LISTING and gap < min(1, ledger.upper - 1 - duals.total / duals.per_term):
        gap += _GAP_STEP
        effort = 0.0
        for step in _for(pool.complete_above(duals.rows(pool.instance), int(duals.per_term * (1 - gap))), 1):
            effort += step
            yield step
        narrow = gap if effort < _CHEAP_LISTING else narrow
        if gap == _GAP_STEP and not ledger.splits:  # With splits, another process has moved on to branching.
            yield from _swap(pool, ledger, seed, 0.03)
    if not ledger.splits:
        yield from _swap(pool, ledger, seed, 0.004 * ledger.upper)
    return narrow


def _swap(pool: Pool, ledger: Ledger, seed: int, patience: float) -> Method:
    """Local search within the pool, until it has gone on for so long without a better cover."""
    covers = bits.words_to_flags(pool.holders[pool.hardest_rows()], pool.size)
    swaps = swapping.swaps_for(np.ascontiguousarray(covers.T), seed)
    yield 1e-8 * covers.size + 1e-5 * len(covers)
    idle = 0.0
    while idle < patience:
        work = swaps.state[swapping.WORK]
        if swapping.swap(swaps, max(1, ledger.upper - 1), SLICE):
            ledger.offer(pool.terms(swaps.chosen[: swaps.state[swapping.SIZE]].tolist()))
            idle = 0.0
        effort = 1e-5 + (swaps.state[swapping.WORK] - work) * SECONDS_PER_STEP
        idle += effort
        yield effort


def _decide(pool: Pool, duals: Duals, ledger: Ledger, target: int, narrow: float) -> Method:
    """Find a cover by `target` terms, or raise the bound past it."""
    instance = pool.instance
    rows, everyone = pool.hardest_rows(), range(len(instance.positives.rows))
    while True:
        tree = Tree(pool, ledger, rows, target, narrow)
        search = tree.search()
        try:
            while ledger.lower <= target < ledger.upper:
                yield next(search)
            return
        except StopIteration as end:
            terms = end.value
        if terms is None:
            ledger.prove(target + 1, Exhaustion(sorted(everyone, key=lambda row: -duals.weights.get(row, 0)), None))
            return
        missed = instance.positives.everything
        for term in terms:
            missed &= ~instance.positives.covered(term)
        if len(terms) > target or missed & bits.of(rows):
            raise Stuck
        if not missed:
            ledger.offer(terms)
            return
        rows = sorted({*pool.hardest_rows(), *rows, *bits.members(missed)})


def _for(method: Method, effort: float) -> Method:
    """A method, cut off after so much effort."""
    for step in method:
        yield step
        effort -= step
        if effort <= 0:
            return
