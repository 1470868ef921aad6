"""A verdict is about every concept of the class, whatever the thresholds and however the categories are spelled."""

import json
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core.outcome import Certificate
from tests.commands import call
from tests.support import EVERY_CLASS, verdicts


def table(*columns, labels):
    return sl.Sample(np.array(columns, object).T, labels, positive=1)


def edited(outcome, path, edit):
    sl.save(outcome, path)
    edit(saved := json.loads(path.read_text()))
    path.write_text(json.dumps(saved))
    return sl.load(path)


@pytest.mark.parametrize(
    "rule,labels",
    [
        ("x1 < 30", [1, 1, 0, 0]),
        ("x1 <= 30", [1, 1, 1, 0]),
        ("not x1 >= 30", [1, 1, 0, 0]),
        ("7 < x1 < 30", [0, 1, 0, 0]),
    ],
)
def test_a_required_rule_stays_as_typed_on_new_rows(rule, labels):
    sample = table([8, 12, 44, 47], labels=[1, 1, 0, 0])
    found = sl.learn(sample, require=rule, certify=True)
    assert found.concept.predict([[7], [29.999], [30], [30.001]]).tolist() == labels
    assert verdicts(found, sample) == {"checked"}


def test_a_required_rule_on_dates_stays_as_typed(tmp_path):
    (tmp_path / "old.csv").write_text("due,y\n2021-01-05,1\n2021-02-01,1\n2021-09-09,0\n")
    (tmp_path / "new.csv").write_text("due\n2021-05-31\n2021-06-01\n")
    assert call("learn", tmp_path / "old.csv", "--require", "due < 2021-06-01", "-o", tmp_path / "r.json").code == 0
    lines = call("predict", tmp_path / "r.json", tmp_path / "new.csv").out.splitlines()
    assert [line[0] for line in lines[1:]] == ["1", "0"]


@pytest.mark.parametrize("concept_class,rule", [(sl.KDNF(1), "x1 > 0"), (sl.KCNF(1), "x1 < 0")], ids=repr)
def test_a_threshold_beyond_the_rows_is_a_rule_like_any_other(concept_class, rule):
    labels = [label == (concept_class.name == "k-dnf") for label in (1, 1, 1, 0, 1, 1, 1)]
    sample = table([3, 4, 5, 6, 7, 8, 9], labels=list(map(int, labels)))
    for options in ({}, {"require": rule}, {"increasing": "x1"}, {"decreasing": "x1"}):
        found = sl.learn(sample, concept_class, penalty=1.5, certify=True, **options)
        assert (found.objectives[0].value, found.optimal, verdicts(found, sample)) == (2.5, True, {"checked"})


def test_evidence_that_overlooks_such_a_threshold_is_false():
    sample = table([3, 4, 5], labels=[0, 0, 0])
    assert sl.learn(sample, sl.Conjunction(), minimize="size").concept.size == 1
    bits = table([0, 1, 1], labels=[0, 0, 0])
    none = sl.learn(bits, sl.Conjunction(), max_size=1, certify=True)
    assert verdicts(none, bits) == {"checked"}
    assert "false" in verdicts(none, table([3, 4, 4], labels=[0, 0, 0]))


@pytest.mark.parametrize("concept_class", EVERY_CLASS, ids=repr)
def test_no_verdict_depends_on_how_a_category_is_spelled(concept_class):
    answers = set()
    for a, b in permutations(["oak", "elm"]):
        sample = table([a, a, b, b], [0, 1, 0, 1], labels=[0, 1, 0, 0])
        goals = "errors,size" if concept_class.has_size else "errors"
        found = sl.learn(sample, concept_class, minimize=goals, certify=True)
        assert verdicts(found, sample) == {"checked"}
        answers.add(tuple(goal.value for goal in found.objectives))
    assert len(answers) == 1


def test_no_and_yes_keep_their_order_in_a_monotone_class():
    assert isinstance(sl.learn(table(["no", "yes"], labels=[1, 0]), sl.MonotoneConjunction()), sl.Refuted)


@pytest.mark.parametrize("concept_class", [sl.Rectangle(), sl.Conjunction(), sl.DNF(), sl.KCNF(1)], ids=repr)
def test_solutions_differ_in_every_threshold_that_parts_the_rows_differently(concept_class):
    """The side on x1 may shut out the rows at 2 and 3 too, or leave them to the side on x2. Or both sides are on x1."""
    sample = table([5, 1, 2, 3, 6], [4, 4, 9, 9, 9], labels=[1, 0, 0, 0, 0])
    found = sl.learn(
        sample, concept_class, minimize="size,literals" if concept_class == sl.DNF() else "size", solutions=9
    )
    assert (1 + len(found.alternatives.concepts), found.alternatives.complete) == (4, True)


@pytest.mark.parametrize(
    "constraints",
    [
        {"increasing": ["x2"]},
        {"increasing": ["absent"]},
        {"increasing": ["x1"], "decreasing": ["x1"]},
        {"min_support": 5},
        {"require": [[{"feature": "x1", "op": "==", "value": "1"}]]},
        {"require": [[{"feature": "x2", "op": "==", "value": "ash"}]]},
        {"require": [[{"feature": "x1", "op": "==", "value": 1}]], "decreasing": ["x1"]},
    ],
    ids=str,
)
def test_verify_accepts_no_constraint_that_learn_refuses(constraints, tmp_path):
    sample = table([0, 0, 1, 1], ["oak", "elm", "fir", "oak"], labels=[0, 0, 1, 1])
    forged = edited(sl.learn(sample), tmp_path / "r.json", lambda saved: saved.update(constraints=constraints))
    (claim,) = (claim for claim in sl.verify(forged, sample) if claim.verdict == "false")
    assert claim.statement.startswith("this can be asked")


def test_a_bit_written_as_text_does_not_slip_past_a_direction(tmp_path):
    def edit(saved):
        saved["constraints"] = {"decreasing": ["x1"]}
        saved["concept"]["terms"][0][0]["value"] = "1"

    sample = table([1, 0, 0], labels=[1, 0, 0])
    claims = sl.verify(edited(sl.learn(sample), tmp_path / "r.json", edit), sample)
    assert {claim.statement for claim in claims if claim.verdict == "false"} == {
        "the concept is a DNF",
        "it keeps to rules decreasing in x1",
    }


@pytest.mark.parametrize("concept_class", [sl.DecisionTree(), sl.DecisionList(), sl.DNF()], ids=repr)
@pytest.mark.parametrize("encoding", [0, 1, 3, 4])
def test_support_is_not_counted_on_a_few_rows(concept_class, encoding):
    sample = table([0, 0, 1, 1], labels=[0, 0, 1, 1])
    found = sl.learn(sample, concept_class, min_support=2)
    forged = Certificate((1, 2, 3, 4), "", "clausal", {"majority": [0, 2], "proof": ["0"]}, encoding=encoding)
    assert "false" in verdicts(sl.Refuted(forged, run=replace(found.run, max_size=3)), sample)
