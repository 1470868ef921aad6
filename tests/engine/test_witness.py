"""Witnesses that are called minimal."""

import pytest

import solverlearn as sl
from tests.support import truth_table


@pytest.mark.parametrize("concept_class,function", [(sl.Halfspace(), int.__xor__), (sl.Parity(), int.__and__)])
def test_under_a_cap_on_the_size_fewer_rows_may_do(concept_class, function):
    sample = truth_table(2, function)
    witnesses = [sl.learn(sample, concept_class, max_size=cap).certificate for cap in (None, 0)]
    assert [(len(witness.rows), witness.minimal) for witness in witnesses] == [(4, True), (2, True)]
