"""Errors against size, and the size recommended."""

import json
import signal
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import solverlearn as sl
from solverlearn.cli.main import run
from solverlearn.core.deadline import OutOfTime
from solverlearn.engine import frontiers
from solverlearn.engine.learn import Job
from solverlearn.estimators import ConceptClassifier, InexactFitWarning
from tests import oracle
from tests.commands import call
from tests.support import EVERY_CLASS, LINEAR, random_bits, sample_of, seeded, tiny_tables, truth_table, verdicts


def noisy(rows=200, wrong=12, columns=6):
    """(x1 and x2) or x3, with some labels flipped."""
    matrix = np.random.default_rng(0).integers(2, size=(rows, columns))
    labels = matrix[:, 0] & matrix[:, 1] | matrix[:, 2]
    labels[:wrong] ^= 1
    return matrix, labels


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "noisy.csv"
    np.savetxt(path, np.column_stack(noisy()), "%d", ",")
    return str(path)


@pytest.mark.parametrize("concept_class", [c for c in EVERY_CLASS if c.has_size], ids=lambda c: c.title)
@seeded(4)
@given(data=st.data())
def test_each_point_is_the_brute_force_optimum(concept_class, data):
    tiny = data.draw(tiny_tables(numeric=concept_class.name in LINEAR, weighted=True))
    sample, reachable = sample_of(tiny), oracle.concepts(tiny, concept_class.name, concept_class.parameter)
    points = sl.frontier(sample, concept_class, max_size=9, folds=2, jobs=1).points
    for point in points:
        assert (point.errors,) == (point.lower_bound,) == oracle.best(tiny, reachable, ["errors"], None, point.size)
        assert "false" not in verdicts(point.outcome, sample)
    assert (points[-1].errors,) == oracle.best(tiny, reachable, ["errors"], None, 9)


def test_the_planted_size_is_recommended():
    result = sl.frontier(sl.Sample(*noisy(columns=10)), sl.DecisionTree(), max_size=11)
    assert [point.size for point in result.points] == [1, 3, 5, 7, 9, 11]
    assert (result.recommended.size, result.recommended.held_out) == (7, 12)
    assert result.recommended.outcome.misclassified == tuple(range(1, 13))


def test_the_survey_ends_when_predictions_stop_improving():
    result = sl.frontier(sl.Sample(*random_bits(60, 6, 1)), sl.DecisionTree())
    assert result.points[-1].errors > 0
    assert "held-out errors stopped falling" in result.ending


def test_without_folds_the_fewest_errors_are_recommended():
    result = sl.frontier(truth_table(3, lambda *row: sum(row) % 2), folds=0)
    assert [(point.errors, point.held_out) for point in result.points] == [(3, None), (2, None), (1, None), (0, None)]
    assert result.recommended is result.points[-1]


def test_held_out_errors_count_weights():
    matrix, labels = noisy()
    plain, heavy = (
        sl.frontier(sl.Sample(matrix, labels, weights=[weight] * len(labels)), sl.DecisionTree(), max_size=5).points
        for weight in (1, 2.5)
    )
    assert [2.5 * point.held_out for point in plain] == [point.held_out for point in heavy]


@pytest.mark.parametrize("settings", [{"folds": 1}, {"folds": -1}, {"max_size": 0}, {"seed": -1}, {"time_limit": 0}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(sl.InputError, match="must be"):
        sl.frontier(sl.Sample(*noisy()), **settings)


def test_the_command_prints_and_saves_the_recommendation(table, tmp_path, capsys):
    saved = str(tmp_path / "result.json")
    arguments = ["frontier", table, "--class", "decision-tree", "--max-size", "9", "--time-limit", "1e6"]
    assert run([*arguments, "-o", saved]) == 0
    printed = capsys.readouterr().out
    assert ["7", "12", "proved", "12", "<-", "recommended"] in [line.split() for line in printed.splitlines()]
    assert "if x3: 1" in printed
    assert run(["verify", saved, table]) == 0
    capsys.readouterr()
    assert run([*arguments, "--json"]) == 0
    document = json.loads(capsys.readouterr().out)
    assert document["recommended_size"] == 7
    assert document["points"][3]["result"]["concept"] == sl.load(saved).concept.to_json()


def test_ctrl_c_gives_the_sizes_done_so_far(table, monkeypatch, capsys):
    def interrupted_at_five(job):
        run_job(job)
        if job.findings.outcome().run.max_size == 5:
            signal.raise_signal(signal.SIGINT)

    run_job = Job.run
    monkeypatch.setattr(Job, "run", interrupted_at_five)
    assert run(["frontier", table, "--class", "decision-tree", "--json", "--time-limit", "1e6"]) == 130
    document = json.loads(capsys.readouterr().out)
    assert [(p["size"], p["held_out"] is None) for p in document["points"]] == [(1, False), (3, False), (5, True)]
    with pytest.raises(sl.Interrupted) as interruption:
        sl.frontier(sl.read(table), sl.DecisionTree())
    assert interruption.value.outcome.concept.size == 3


def unproved(found):
    return replace(found, objectives=(replace(found.objectives[0], lower_bound=0),))


def test_a_search_cut_short_borrows_from_its_neighbours(monkeypatch):
    def poor_at_five(sweep, size, fold, *rest):
        return unproved(attempt(sweep, 3, fold, *rest)) if size == 5 else attempt(sweep, size, fold, *rest)

    attempt = frontiers.Sweep.attempt
    monkeypatch.setattr(frontiers.Sweep, "attempt", poor_at_five)
    result = sl.frontier(sl.Sample(*noisy()), sl.DecisionTree(), max_size=7)
    _, three, five, seven = result.points
    assert (five.errors, five.lower_bound, five.outcome.optimal) == (three.errors, seven.errors, False)
    assert (result.complete, result.unfinished) == (False, (5,))


def run_out_after(monkeypatch, searches, spoil=lambda attempt, size, fold: attempt(size, fold)):
    """Time ends after so many searches, whose answers `spoil` may make worse."""
    attempt, left = frontiers.Sweep.attempt, iter(range(searches))

    def rationed(sweep, size, fold, *rest):
        if next(left, None) is None:
            raise OutOfTime
        return spoil(lambda *asked: attempt(sweep, *asked, *rest), size, fold)

    monkeypatch.setattr(frontiers.Sweep, "attempt", rationed)


@pytest.mark.parametrize(
    ("searches", "size", "words"),
    [
        (4, None, "Undecided: nothing tried so far predicts better than a constant"),
        (5, 3, "Not reached: any larger size and cross-validation at 3 nodes"),
        (7, 3, "Not reached: any larger size."),
    ],
)
def test_running_out_of_time_recommends_no_constant_and_claims_nothing_of_larger_sizes(
    table, tmp_path, monkeypatch, searches, size, words
):
    run_out_after(monkeypatch, searches)
    saved = tmp_path / "result.json"
    ended = call("frontier", table, "--class", "decision-tree", "--folds", 2, "--time-limit", 1e6, "-o", saved)
    assert words in ended.out and "as well as any" not in ended.out
    assert (ended.code, sl.load(saved).concept.size if saved.exists() else None) == (0 if size else 4, size)


def only_a_leaf(attempt, size, fold):
    return attempt(1, fold) if size == 1 else unproved(attempt(1, fold))


def test_a_constant_that_stands_in_for_a_search_ends_no_survey(monkeypatch):
    run_out_after(monkeypatch, 60, only_a_leaf)
    result = sl.frontier(sl.Sample(*noisy()), sl.DecisionTree())
    assert (result.recommended, result.ending, result.unfinished) == (None, "time ran out", (3,))


def test_an_estimator_then_takes_the_constant_and_warns(monkeypatch):
    run_out_after(monkeypatch, 10, only_a_leaf)
    with pytest.warns(InexactFitWarning, match="better than a constant"):
        assert ConceptClassifier("decision-tree", max_size="cv").fit(*noisy()).outcomes_[1].concept.size == 1


@pytest.mark.parametrize(("hurried", "size"), [(0, 1), (3, 1), (99, None)])
def test_the_constant_is_recommended_once_the_searches_that_beat_it_by_chance_have_finished(monkeypatch, hurried, size):
    def at_first_unproved(attempt, size, fold):
        found = attempt(size, fold)
        return unproved(found) if size == 3 and next(left, None) is not None else found

    left = iter(range(hurried))
    run_out_after(monkeypatch, 30, at_first_unproved)
    result = sl.frontier(sl.Sample(*random_bits(60, 8, 1)), sl.DecisionTree(), max_size=3, folds=2)
    assert (result.complete, result.recommended and result.recommended.size) == (size is not None, size)


def test_a_size_that_admits_no_concept_is_passed_over(monkeypatch):
    refuted = sl.learn(sl.Sample(*noisy()), sl.Conjunction())
    run_out_after(monkeypatch, 99, lambda attempt, size, fold: refuted if size == 1 else attempt(size, fold))
    result = sl.frontier(sl.Sample(*noisy()), sl.DecisionTree(), max_size=7, folds=2)
    assert ([point.size for point in result.points], result.recommended.size) == ([3, 5, 7], 7)
    with pytest.raises(sl.InputError, match="keeps the constraints"):
        sl.frontier(sl.Sample(*noisy()), sl.DecisionTree(), max_size=1)


def test_no_time_at_all_is_undecided(table, capsys):
    assert run(["frontier", table, "--time-limit", "1e-9"]) == 4
    assert "Undecided" in capsys.readouterr().out
