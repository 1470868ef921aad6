"""The steps of a "none" end in its cause."""

import pytest

import solverlearn as sl

XOR = sl.Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])


@pytest.mark.parametrize(
    "concept_class,cause",
    [
        (sl.KTermDNF(1), "No two of rows 2 and 3 fit in one term, so each needs its own."),
        (sl.DecisionList(1), "Each test takes both labels, or nothing, of the 4 rows left."),
    ],
)
def test_the_last_step(concept_class, cause):
    assert sl.learn(XOR, concept_class, explain=True).run.steps[-1].text == cause


def test_the_weights_that_make_two_averages_meet():
    line = sl.Sample([[0.5], [1.5], [4.5]], [1, 0, 1])
    (table,) = [step.table for step in sl.learn(line, sl.Halfspace(), explain=True).run.steps if step.table]
    assert table[1:] == (("1", "+", "3/4"), ("2", "-", "1"), ("3", "+", "1/4"))
