"""Fewest terms by way of the covering LP: take terms in fractions, so that each positive is covered at least once.

Column generation gives its bound. A local search then looks for covers among its terms, and branch and price closes
the gap.
"""

from contextlib import suppress

import numpy as np

from solverlearn.core import bits
from solverlearn.search.base import Sliced, Slices, for_effort, reluctant
from solverlearn.search.covering import swaps as swapping
from solverlearn.search.rules.branch_and_price import BranchAndPrice, ClosedTree, Stuck
from solverlearn.search.rules.column_generation import (
    ColumnGeneration,
    bound_by_lp,
    fits_in_memory,
    prove_weaker_bounds,
)
from solverlearn.search.rules.covering import BRANCHING, Covering, DualSolution
from solverlearn.search.rules.pool import Pool, PoolFull
from solverlearn.search.rules.row_weighting import swap_terms
from solverlearn.search.state import SearchState

_GAP_STEP = 0.12
_CHEAP_LISTING = 0.15


def search_by_lp(state: SearchState) -> Slices:
    covering = state.shared(Covering)
    if not fits_in_memory(covering):
        return
    instance, seed = covering.instance, state.context.seed
    columns, pool = ColumnGeneration(covering), Pool(instance, seed)
    with suppress(PoolFull, Stuck, RecursionError):
        patience = 0.5
        while True:
            solved = yield from bound_by_lp(columns, patience)
            while columns.generated[1:]:
                yield from pool.add(columns.generated.pop())
            yield from pool.add(bits.to_words(covering.terms, instance.literals))
            if solved:
                break
            yield from _swap(pool, covering, seed, patience)
            yield from reluctant(for_effort(prove_weaker_bounds(columns, covering), 2 * patience), 2)
            patience *= 3
        pool.instance = instance.facing(columns.duals.weights)
        narrow = yield from _fill(pool, columns.duals, covering, seed)
        while not state.closed:
            target = state.lower if state.cost else state.constraints.size or 0
            hopeless = (target - columns.value > 1.5) + (covering.upper - 1 - columns.value > 1.5)
            yield from reluctant(_decide(pool, columns.duals, covering, target, narrow), 1 + 2 * hopeless)


def _fill(pool: Pool, duals: DualSolution, covering: Covering, seed: int) -> Sliced[float]:
    """List the terms of ever larger reduced cost while that is cheap, and look for covers among them.

    Returns the largest reduced cost at which listing was cheap.
    """
    gap, effort, narrow = 0.0, 0.0, _GAP_STEP
    while effort < _CHEAP_LISTING and gap < min(1, covering.upper - 1 - duals.total / duals.per_term):
        gap += _GAP_STEP
        effort = 0.0
        for step in for_effort(pool.complete_above(duals.rows(pool.instance), int(duals.per_term * (1 - gap))), 1):
            effort += step
            yield step
        narrow = gap if effort < _CHEAP_LISTING else narrow
        if gap == _GAP_STEP and BRANCHING not in covering.state.notes:
            yield from _swap(pool, covering, seed, 0.03)
    if BRANCHING not in covering.state.notes:
        yield from _swap(pool, covering, seed, 0.004 * covering.upper)
    return narrow


def _swap(pool: Pool, covering: Covering, seed: int, patience: float) -> Slices:
    """Local search within the pool, until it has gone on for so long without a better cover."""
    covers = bits.words_to_flags(pool.holders[pool.hardest_rows()], pool.size)
    swaps = swapping.swaps_for(np.ascontiguousarray(covers.T), seed)
    yield 1e-8 * covers.size + 1e-5 * len(covers)
    yield from swap_terms(covering, pool.words, swaps, patience)


def _decide(pool: Pool, duals: DualSolution, covering: Covering, target: int, narrow: float) -> Slices:
    """Find a cover by `target` terms, or raise the bound past it."""
    instance = pool.instance
    rows, everyone = sorted({*pool.hardest_rows(), *duals.weights}), range(len(instance.positives.rows))
    while True:
        tree = BranchAndPrice(pool, covering.state, rows, target, narrow)
        search = tree.search()
        try:
            while covering.state.lower <= target < covering.upper:
                yield next(search)
            return
        except StopIteration as end:
            terms = end.value
        if isinstance(terms, ClosedTree):
            hardest_first = sorted(everyone, key=lambda row: -duals.weights.get(row, 0))
            covering.prove_by_tree(target + 1, terms.evidence, hardest_first)
            return
        missed = instance.positives.everything
        for term in terms:
            missed &= ~instance.positives.covered(term)
        if len(terms) > target or missed & bits.of(rows):
            raise Stuck
        if not missed:
            covering.offer(terms)
            return
        rows = sorted({*pool.hardest_rows(), *rows, *bits.members(missed)})
