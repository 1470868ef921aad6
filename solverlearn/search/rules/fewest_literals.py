"""Fewest literals by way of the covering LP, in which a term then costs its length.

A cover within some gap of the LP's bound can use only terms whose reduced cost is within that gap. Those are listed,
and HiGHS solves the cover among them as a MILP. The bound that this gives rests on HiGHS's floats.
"""

import math

from solverlearn.core import bits
from solverlearn.core.cubes import Cube
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.kernels import pricing
from solverlearn.search.kernels.words import SECONDS_PER_STEP, SLICE
from solverlearn.search.rules.column_generation import NO_HOLDERS, ColumnGeneration, bound_by_lp, fits_in_memory
from solverlearn.search.rules.covering import Covering, DualSolution
from solverlearn.search.rules.instance import Instance
from solverlearn.search.state import SearchState
from solverlearn.solvers.hitting import HittingSet

_MOST_TERMS = 60_000
_ROWS_A_ROUND = 400


def search_by_literal_lp(state: SearchState) -> Slices:
    covering = state.shared(Covering)
    if not fits_in_memory(covering):
        return
    instance, columns = covering.instance, ColumnGeneration(covering)
    if not (yield from bound_by_lp(columns, math.inf)):
        return
    duals = columns.duals
    rows = sorted(duals.weights, key=lambda row: -duals.weights[row])
    yield from _cheapest(covering, columns.terms, rows, nodes=200)
    step = 1
    while not state.closed:
        target = min(state.lower + step, covering.upper) - 1
        terms = yield from _terms_within(instance, duals, target, covering.most_terms or 0)
        if terms is None:
            return
        lower = yield from _cheapest(covering, terms + covering.terms, rows)
        others = sorted(set(range(len(instance.positives.rows))) - set(rows))
        covering.prove_by_exhaustion(min(lower, target + 1), rows + others)
        step *= 2


def _terms_within(instance: Instance, duals: DualSolution, target: int, most_terms: int) -> Sliced[list[Cube] | None]:
    """Every term without an idle literal that a cover of `target` literals could use; None if they are too many."""
    gap = target * duals.per_literal + most_terms * duals.per_term - duals.total
    search = pricing.pricing_for(
        instance, duals.rows(instance), duals.per_term - gap - 1, duals.per_literal, pricing.MINIMAL, _MOST_TERMS
    )
    while not pricing.price(search, NO_HOLDERS, SLICE):
        if search.state[pricing.FOUND] == _MOST_TERMS:
            return None
        yield SLICE * SECONDS_PER_STEP
    return bits.from_words(search.found[: search.state[pricing.FOUND]])


def _cheapest(covering: Covering, terms: list[Cube], rows: list[int], nodes: int | None = None) -> Sliced[int]:
    """Offer the best cover among these terms, and return a bound on any such cover."""
    positives, deadline = covering.instance.positives, covering.state.deadline
    shortest = {positives.covered(term): term for term in sorted(terms, key=int.bit_count, reverse=True)}
    terms, covers = list(shortest.values()), list(shortest)
    holders = bits.transpose(covers, len(positives.rows))
    milp = HittingSet([term.bit_count() for term in terms], deadline)
    milp.limit([1] * len(terms), covering.most_terms)
    while True:
        for row in rows:
            milp.require_one_of(bits.members(holders[row]))
        hit = milp.solve(nodes)
        yield 0.01 + 1e-5 * len(terms)
        deadline.check()
        if hit.chosen is None or (hit.lower or 0) >= covering.upper:
            return hit.lower or 0
        missed = positives.everything
        for index in hit.chosen:
            missed &= ~covers[index]
        if not missed:
            covering.offer([terms[index] for index in hit.chosen])
            return hit.lower or 0
        rows = sorted(bits.members(missed), key=lambda row: holders[row].bit_count())[:_ROWS_A_ROUND]
