"""Fewest literals by way of the covering LP, in which a term then costs its length."""

import math
from collections.abc import Generator

from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.cover.columns import NO_HOLDERS, Columns, Duals, bound_by_lp, fits_in_memory
from solverlearn.cover.instance import Instance, Term
from solverlearn.cover.kernels import pricing
from solverlearn.cover.kernels.words import SECONDS_PER_STEP, SLICE
from solverlearn.cover.ledger import Exhaustion, Ledger, Method
from solverlearn.solvers.hitting import HittingSet

_MOST_TERMS = 60_000
_ROWS_A_ROUND = 400


def relax_literals(instance: Instance, ledger: Ledger, seed: int, deadline: Deadline) -> Method:
    """After the LP, list every term whose reduced cost is within a gap, and solve that cover as a MILP."""
    if not fits_in_memory(instance, ledger):
        return
    columns = Columns(instance, ledger, seed, deadline)
    if not (yield from bound_by_lp(columns, math.inf)):
        return
    duals = columns.duals
    rows = sorted(duals.weights, key=lambda row: -duals.weights[row])
    yield from _cheapest(instance, ledger, columns.terms, rows, deadline, nodes=200)
    step = 1
    while not ledger.settled:
        target = min(ledger.lower + step, ledger.upper) - 1
        terms = yield from _terms_within(instance, duals, target, ledger.most_terms or 0)
        if terms is None:
            return
        lower = yield from _cheapest(instance, ledger, terms + ledger.terms, rows, deadline)
        others = sorted(set(range(len(instance.positives.rows))) - set(rows))
        ledger.prove(min(lower, target + 1), Exhaustion(rows + others, None))
        step *= 2


def _terms_within(
    instance: Instance, duals: Duals, target: int, most_terms: int
) -> Generator[float, None, list[Term] | None]:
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


def _cheapest(
    instance: Instance, ledger: Ledger, terms: list[Term], rows: list[int], deadline: Deadline, nodes: int | None = None
) -> Generator[float, None, int]:
    """Offer the best cover among these terms, and return a bound on any such cover."""
    positives = instance.positives
    shortest = {positives.covered(term): term for term in sorted(terms, key=int.bit_count, reverse=True)}
    terms, covers = list(shortest.values()), list(shortest)
    holders = bits.transpose(covers, len(positives.rows))
    milp = HittingSet([term.bit_count() for term in terms], deadline)
    milp.limit([1] * len(terms), ledger.most_terms)
    while True:
        for row in rows:
            milp.require_one_of(bits.members(holders[row]))
        hit = milp.solve(nodes)
        yield 0.01 + 1e-5 * len(terms)
        deadline.check()
        if hit.chosen is None or (hit.lower or 0) >= ledger.upper:
            return hit.lower or 0
        missed = positives.everything
        for index in hit.chosen:
            missed &= ~covers[index]
        if not missed:
            ledger.offer([terms[index] for index in hit.chosen])
            return hit.lower or 0
        rows = sorted(bits.members(missed), key=lambda row: holders[row].bit_count())[:_ROWS_A_ROUND]
