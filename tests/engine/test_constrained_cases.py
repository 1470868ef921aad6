"""Support and the penalty for lists and trees, held to brute force and to `verify`."""

import json
import os
from fractions import Fraction

import pytest

import solverlearn as sl
from solverlearn.search.trees import dynamic_programming
from tests import rule_oracle
from tests.support import sample_of, truth_table, verdicts

CLASSES = [sl.DecisionList(1), sl.DecisionList(2), sl.DecisionTree(), sl.DecisionTree(2), sl.DecisionTree(3)]
QUESTIONS = [
    (("size",), 0, None, None),
    (("errors", "literals"), None, 5, None),
    (("size", "errors"), 2, None, None),
    ((), 1, 3, None),
    (("cost",), None, None, Fraction(3, 4)),
    (("cost", "size"), None, 3, Fraction(1, 3)),
    (("cost",), 1, None, 3),
]
SEEDS = int(os.environ.get("SOLVERLEARN_FUZZ_EXAMPLES", 1))


def check(tiny, concept_class, question, support, **how):
    (goals, max_errors, max_size, penalty), sample = question, sample_of(tiny)
    concepts = rule_oracle.cases(tiny, concept_class.name == "decision-tree", concept_class.k, support)
    small = [each for each in concepts if max_size is None or each[1] <= max_size]
    expected = rule_oracle.least(tiny, small, goals, max_errors, penalty or 0)
    asked = {"minimize": goals, "max_errors": max_errors, "max_size": max_size, "penalty": penalty}
    outcome = sl.learn(sample, concept_class, min_support=support, jobs=1, time_limit=None, **asked, **how)
    assert isinstance(outcome, sl.Refuted if expected is None else sl.Found)
    assert expected is None or [(o.value, o.lower_bound) for o in outcome.objectives] == [(v, v) for v in expected]
    assert verdicts(outcome, sample) <= ({"checked"} if how.get("certify") else {"checked", "not certified"})


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("concept_class", CLASSES, ids=str)
def test_support_and_the_penalty_agree_with_brute_force(concept_class, seed):
    for turn, question in enumerate(QUESTIONS, seed + CLASSES.index(concept_class)):
        support = (2, 3, 0)[turn % 3] if question[-1] else 2 + turn % 2
        tiny = rule_oracle.mixed_table(7 * seed + turn, rows=8)
        check(tiny, concept_class, question, support, certify=True)
        check(tiny, concept_class, question, support, method="sat")


@pytest.mark.parametrize("seed", range(SEEDS))
@pytest.mark.parametrize("support", [0, 3])
def test_deeper_trees_agree_with_brute_force_where_kernels_are_used(support, seed, monkeypatch):
    monkeypatch.setattr(dynamic_programming, "_HARD", 0)
    for penalty in (Fraction(2, 3), Fraction(10**19 + 1, 10**19)):
        for concept_class in (sl.DecisionTree(3), sl.DecisionList(1)):
            tiny = rule_oracle.mixed_table(seed + 3, rows=18)
            check(tiny, concept_class, (("cost",), None, None, penalty), support)


@pytest.mark.parametrize("concept_class", [sl.DecisionList(1), sl.DecisionTree()], ids=str)
@pytest.mark.parametrize("forged", [{"constraints": {"min_support": 5}}, {"constraints": {}}, {"penalty": "1/8"}])
def test_an_altered_result_fails_verify(concept_class, forged, tmp_path):
    sample, path = truth_table(3, lambda a, b, c: a or (b and c)), tmp_path / "result.json"
    sl.save(sl.learn(sample, concept_class, min_support=2, penalty=0.25, certify=True), path)
    saved = json.loads(path.read_text())
    assert (saved["errors"], saved["objectives"][0]["value"]) == (1, "5/4")
    assert verdicts(sl.load(path), sample) == {"checked"}
    path.write_text(json.dumps(saved | forged))
    assert "false" in verdicts(sl.load(path), sample)


def test_the_frontier_of_a_tree_keeps_the_support():
    sample = truth_table(4, lambda a, b, c, d: a or (b and c))
    result = sl.frontier(sample, sl.DecisionTree(), min_support=3, folds=2, time_limit=None)
    assert [point.errors for point in result.points] == [6, 2]
