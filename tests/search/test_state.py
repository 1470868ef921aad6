"""The search state alone measures offers and holds them to the constraints."""

import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import FALSE
from solverlearn.proofs.certifying import certified_bounds
from solverlearn.search.base import exhausted
from solverlearn.search.portfolio import run_portfolio
from tests.search.alone import named, state_for
from tests.support import random_bits, truth_table

XOR = truth_table(3, lambda a, b, c: a ^ b)


def test_an_offer_that_breaks_a_constraint_is_not_kept():
    state = state_for(XOR, sl.DNF())
    assert state.offer(FALSE).errors == 4
    assert (state.incumbent, state.closest, state.closed) == (None, None, False)


def test_beyond_a_cap_the_closest_concept_and_a_certified_bound_are_at_hand():
    state = state_for(XOR, sl.KTermDNF(3))
    state.offer_concept(sl.learn(XOR, method="memorize").concept, "start")
    state.prove(state.measure, 2, exhausted(range(8)))
    assert (state.incumbent, state.closest.size, state.lower, state.closed) == (None, 4, 2, False)
    assert [(bound, proof.kind) for bound, proof in certified_bounds(state, Deadline())] == [(2, "clausal")]


def test_a_bound_past_the_cap_refutes_and_no_concept_may_follow():
    state = state_for(XOR, sl.KTermDNF(2))
    state.prove(state.measure, 3, exhausted(()))
    assert state.closed and state.refutation.value == 3
    with pytest.raises(AssertionError, match="refuted a problem that has a checked concept"):
        state.offer_concept(sl.learn(XOR).concept, "start")


@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.CNF()], ids=str)
@pytest.mark.parametrize("minimize", ["size", "literals"])
def test_the_searches_go_on_from_a_start_whose_literals_the_table_lacks(concept_class, minimize):
    matrix, labels = random_bits(30, 6, seed=0)
    sample, shifted = (sl.Sample(matrix * 10 + offset, labels) for offset in (2, 4))
    state = state_for(sample, concept_class, minimize=minimize)
    start = state.offer_concept(sl.learn(shifted, concept_class, method="memorize").concept, "start")
    assert state.incumbent == start
    run_portfolio(named(concept_class, "local search", "covering LP", "literal LP", "polishing"), state)
    (best,) = sl.learn(
        sample, concept_class, method="sat-plain" if minimize == "size" else None, minimize=minimize
    ).objectives
    assert state.lower == state.upper == best.value
