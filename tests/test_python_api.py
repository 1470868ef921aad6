"""Calls that look right must not give a wrong answer in silence."""

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core.decision import decisions
from tests.data.files import sample_in, samples_in
from tests.support import truth_table

XOR = truth_table(2, lambda a, b: a ^ b)


def test_take_reads_booleans_as_a_mask():
    assert XOR.take(np.array([True, False, False, True])).rows.tolist() == [1, 4]
    assert XOR.take([False, True, True, False]).rows.tolist() == [2, 3]
    assert len(XOR.take([])) == 0


@pytest.mark.parametrize("positions", [[True, False], [0.5], [[0, 1]], ["1"]])
def test_take_refuses_what_is_neither_positions_nor_a_mask(positions):
    with pytest.raises(sl.InputError):
        XOR.take(positions)


@pytest.mark.parametrize("name", ["labels", "rows"])
def test_a_sample_cannot_be_changed(name):
    with pytest.raises(ValueError, match="read-only"):
        getattr(XOR, name)[0] = 1


@pytest.mark.parametrize("yes,no", [("Yes", "No"), ("TRUE", "FALSE"), ("1", "0")])
def test_a_second_sample_may_spell_its_answers_otherwise(yes, no):
    training, test = sample_in("b,y\nyes,1\nno,0\n"), sample_in(f"b,y\n{yes},1\n{no},0\n")
    assert sl.learn(training).concept.predict(test).tolist() == [True, False]
    assert {entry.test_error.value for entry in sl.compare(training, sl.DNF(), test=test)} == {0}


def test_claims_are_true_together_only_if_all_are_checked():
    found = sl.learn(XOR, certify=True)
    assert sl.verify(found, XOR)
    assert not sl.verify(found, truth_table(2, lambda a, b: a & b))
    assert not all(sl.verify(sl.learn(XOR, time_limit=1e-9), XOR))


def test_an_export_needs_every_label():
    outcomes = [sl.learn(sample) for sample in samples_in("n,y\n2,a\n4,b\n7,c\n")]
    with pytest.raises(sl.InputError, match="some labels of 'y' have no outcome"):
        sl.export(outcomes[:2], "sql")
    assert sl.export(dict(enumerate(outcomes)), "sql") == sl.export(outcomes, "sql")


@pytest.mark.parametrize("concept_class", [sl.DecisionList(), sl.DecisionTree()], ids=str)
def test_with_a_concept_for_each_label_a_rule_holds_by_itself(concept_class):
    rows, labels = [[2], [3], [4], [5], [6], [7]], list("aabbcc")
    [decision] = decisions([sl.learn(sl.Sample(rows, labels, positive=each), concept_class) for each in "abc"])
    for x, label in zip((2, 4, 6), "abc", strict=True):
        assert [branch.label for branch in decision.branches[:-1] if eval(branch.text, {"x1": x})] == [label]
