"""`take` can repeat a row, as a bootstrap does, and the copies share its number."""

from dataclasses import replace

import pytest

import solverlearn as sl
from tests.support import truth_table

XOR = truth_table(2, lambda a, b: a ^ b)
TWICE = XOR.take([0, 0, 1, 1, 2, 3, 2, 3])


@pytest.mark.parametrize(
    "concept_class,errors", [(sl.Conjunction(), 2), (sl.Halfspace(), 2), (sl.DecisionTree(1), 4), (sl.KTermDNF(1), 2)]
)
def test_a_bound_that_counts_each_copy_is_checked(concept_class, errors):
    found = sl.learn(TWICE, concept_class, minimize="errors,size", certify=True)
    assert (found.errors, found.optimal) == (errors, True)
    assert sl.verify(found, TWICE)


def test_a_certificate_cannot_count_a_row_more_often_than_the_sample_has_it():
    clashing = sl.Sample([[0], [0], [1]], [0, 1, 1])
    found = sl.learn(clashing.take([0, 0, 1, 1]), minimize="errors", certify=True)
    assert sorted(found.objectives[0].certificate.rows) == [1, 1, 2, 2]
    claims = sl.verify(replace(found, guarantee=None), clashing.take([0, 1, 2, 2]))
    assert [claim.verdict for claim in claims if "at least 2 errors" in claim.statement] == ["false"]
