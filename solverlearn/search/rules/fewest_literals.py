"""Fewest literals by way of the covering LP, in which a term then costs its length.

A cover within some gap of the LP's bound can use only terms whose reduced cost is within that gap. Those are listed,
and the cover among them is solved exactly.
"""

import math

from solverlearn.core import bits
from solverlearn.core.cubes import Cube
from solverlearn.search.base import Sliced, Slices, for_effort
from solverlearn.search.rules import pricing
from solverlearn.search.rules.column_generation import NO_HOLDERS, ColumnGeneration, bound_by_lp, fits_in_memory
from solverlearn.search.rules.covering import Covering, DualSolution
from solverlearn.search.rules.instance import Instance
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE

_MOST_TERMS = 60_000
_FIRST_LOOK = 0.2


def search_by_literal_lp(state: SearchState) -> Slices:
    covering = state.shared(Covering)
    if not fits_in_memory(covering):
        return
    instance, columns = covering.instance, ColumnGeneration(covering)
    if not (yield from bound_by_lp(columns, math.inf)):
        return
    duals = columns.duals
    yield from for_effort(covering.cover_by(columns.terms, list(duals.weights), duals), _FIRST_LOOK)
    step = 1
    while not state.closed:
        target = min(state.lower + step, covering.upper) - 1
        terms = yield from _terms_within(instance, duals, target, covering.most_terms or 0)
        if terms is None:
            return
        yield from covering.cover_by(terms, list(duals.weights), duals, target)
        if state.lower <= target:  # The cover is found, or its tree outgrew memory.
            return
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
