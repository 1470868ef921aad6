"""Cross-validation as a unit, and the penalty that it chooses."""

import math

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Context
from solverlearn.engine.validation import CrossValidation, cross_validated
from tests.commands import call, write_table


def noisy(rows=300, flipped=15):
    matrix = np.random.default_rng(0).integers(2, size=(rows, 8))
    return matrix, (matrix[:, 0] | matrix[:, 1] & matrix[:, 2]) ^ (np.arange(rows) < flipped)


def test_folds_are_a_stratified_and_seeded_partition():
    sample = sl.Sample(*noisy(103))

    def held_out(seed):
        return ~np.array([fold.training for fold in CrossValidation(sample, seed).folds])

    assert held_out(0).shape == (5, 103) and (held_out(0).sum(axis=0) == 1).all()
    for side in (sample.labels, ~sample.labels):
        assert np.ptp(held_out(0)[:, side].sum(axis=1)) <= 1
    assert (held_out(0) == held_out(0)).all() and (held_out(0) != held_out(1)).any()


def test_only_a_difference_beyond_chance_justifies_a_later_setting():
    wrong = {"best": range(10), "unlucky": range(5, 17), "worse": range(12)}
    columns = np.array([np.isin(np.arange(40), rows) for rows in wrong.values()], int).T
    validation = CrossValidation(sl.Sample(columns, [0] * 39 + [1], weights=[2] * 40), seed=0)
    for setting, column in zip(wrong, columns.T, strict=True):
        concept = sl.learn(sl.Sample(columns, column)).concept
        for fold in validation.folds:
            assert not validation.is_complete(setting)
            validation.record(setting, fold, concept)
        assert validation.is_complete(setting) and validation.errors(setting) == 2 * (len(wrong[setting]) + 1)
    assert validation.choice(["unlucky", "best"]) == "unlucky"
    assert validation.choice(["worse", "best"]) == "best"


@pytest.mark.parametrize(("concepts", "folds", "notices"), [(5, 0, 0), (10, 5, 1)])
def test_when_time_runs_out_it_takes_two_penalties_to_choose(concepts, folds, notices):
    deadline, offered, said = Deadline(math.inf), [], []

    def offer(candidate):
        offered.append(candidate)
        if len(offered) == concepts:
            deadline.cancel()

    problem = sl.DNF().problem(sl.Sample(*noisy()), None, (), None, None, ())
    assert len(cross_validated(problem, Context(deadline), said.append, offer)[1]) == folds
    assert said == ["Time ran out before cross-validation got to any penalty below 4."] * notices
    assert [each.concept.literals for each in offered] == [3] * concepts


def test_a_penalty_that_was_not_chosen_is_called_a_default(tmp_path):
    data, result = write_table(tmp_path / "one.csv", [[1]], [1]), tmp_path / "result.json"
    assert "The penalty is a default" in call("learn", data, "--penalty", "auto", "-o", result).out
    assert sl.load(result).run.penalty_folds == 0 and call("verify", result, data).code == 0


@pytest.mark.parametrize("concept_class", [sl.DecisionTree(3), sl.DecisionList(1)], ids=str)
def test_it_chooses_the_penalty_of_a_list_or_a_tree(concept_class):
    found = sl.learn(sl.Sample(*noisy()), concept_class, penalty="auto", min_support=10, jobs=1, time_limit=None)
    assert (found.concept.literals, found.errors, found.run.penalty_folds) == (3, 15, 5)
