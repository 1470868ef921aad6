"""Listing every maximal term, and what is done with the list, against brute force."""

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import Literal, Op
from solverlearn.lab import hardness
from solverlearn.search.covering.first_order import FirstOrderLp, Incidence
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.rules import listing
from solverlearn.search.rules.instance import LISTED, Covering
from solverlearn.solvers.highs import CoveringLp
from tests.search.alone import named, run_for, state_for, told
from tests.search.rules.test_colouring import random_graph
from tests.search.rules.test_covering import SEEDS, alone, case, checked_kind, grotzsch_successor, memorised, minimum


def listed(sample):
    """The instance, what was listed, and the effort."""
    covering, effort = memorised(sample).shared(Covering), 0
    work = listing.maximal_terms(covering)
    try:
        while True:
            effort += next(work)
    except StopIteration as end:
        return covering.instance, end.value, effort


@pytest.mark.parametrize("seed", SEEDS)
def test_each_maximal_term_is_listed_once(seed):
    sample, every = case(seed)
    instance, (terms, matrix), _ = listed(sample)
    columns = [column.tolist() for column in np.split(matrix.entries, matrix.starts[1:-1])]
    assert columns == [bits.members(instance.positives.covered(term)) for term in bits.from_words(terms)]
    origins = instance.positives.origins
    covers = {rows & frozenset(origins) for rows, _ in every}
    maximal = [rows for rows in covers if not any(rows < other for other in covers)]
    assert sorted(sorted(origins[row] for row in column) for column in columns) == sorted(map(sorted, maximal))


def test_too_many_terms_give_no_list_and_no_bound():
    rows = np.random.default_rng(0).integers(2, size=(300, 61))
    assert alone(sl.Sample(rows[:, 1:], rows[:, 0]), "listing")[0] <= 1


def test_the_order_of_the_rows_does_not_decide_the_effort():
    sample = hardness.colouring_sample(random_graph(70, 0.9, 0))
    orders = np.arange(len(sample)), np.random.default_rng(0).permutation(len(sample))
    (_, in_order, effort), (_, shuffled, shuffled_effort) = (listed(sample.take(order)) for order in orders)
    assert len(in_order[0]) == len(shuffled[0])
    assert shuffled_effort < 1.5 * effort


@pytest.mark.parametrize("seed", SEEDS)
def test_listing_alone(seed):
    assert alone(case(seed)[0], "listing") == (minimum(seed),) * 2


def test_a_bound_that_needed_branching_is_certified():
    run_portfolio(named(sl.DNF(), "listing"), state := memorised(grotzsch_successor()))
    assert (state.lower, state.upper, checked_kind(state)) == (5, 5, "listing")


@pytest.mark.parametrize("seed", SEEDS[:8])
def test_listing_decides_a_cap(seed):
    for cap in minimum(seed) - 1, minimum(seed):
        state = run_for(9, named(sl.DNF(), "listing"), memorised(case(seed)[0], max_size=cap, minimize=""))
        assert (state.closed, state.incumbent is not None) == (True, cap == minimum(seed))


@pytest.mark.parametrize("seed", SEEDS[:10])
@pytest.mark.parametrize("listed_first", [True, False])
def test_row_weighting_reaches_the_minimum(seed, listed_first):
    state = memorised(case(seed)[0])
    if listed_first:
        assert any(LISTED in state.notes for _ in listing.bound_by_listing(state))
    run_for(9, [*named(sl.DNF(), "row weighting"), told(minimum(seed))], state)
    assert (state.upper, state.incumbent.search) == (minimum(seed), "row weighting")


@pytest.mark.parametrize("seed", range(5))
def test_the_first_order_duals_are_feasible_and_as_good_as_the_simplex_method_s(seed):
    covers = np.random.default_rng(seed).random((900, 120)) < 0.06
    covers[np.arange(900), np.arange(900) % 120] = True
    exact = CoveringLp(None, Deadline())
    exact.add_rows(np.zeros((120, 0), np.bool_))
    exact.add_columns(np.ones(900), covers)
    lp = FirstOrderLp(Incidence(120, np.append(0, covers.sum(axis=1).cumsum()), np.nonzero(covers)[1].copy()), 25, seed)
    for _ in range(150):
        lp.advance()
    assert lp.converged and (covers @ lp.duals).max() <= 1 + 1e-9
    assert lp.duals.sum() == pytest.approx(exact.solve()[0].cost, abs=0.01)


def test_row_weighting_from_a_start_with_a_term_that_covers_nothing():
    state = state_for(case(0)[0], sl.DNF())
    best = sl.learn(case(0)[0], sl.DNF()).concept
    state.offer_concept(best.of([*best.groups, (Literal("x1", Op.EQ, 0), Literal("x1", Op.EQ, 1))]), "start")
    run_for(9, [*named(sl.DNF(), "row weighting"), told(minimum(0))], state)
    assert state.upper == minimum(0)
