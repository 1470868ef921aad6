"""`fit`: what it says of new rows is true, and its scores are rates that rank."""

import json

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core.decision import decisions, scores
from solverlearn.engine.predictions import predictions
from tests.commands import call, write_table
from tests.support import verdicts


def rare(rows, seed=0):
    """No region has a majority of positives, but the rate rises with x1 and x2."""
    rng = np.random.default_rng(seed)
    X = rng.integers(2, size=(rows, 4))
    return X, (rng.random(rows) < 0.01 + 0.2 * X[:, 0] + 0.15 * X[:, 0] * X[:, 1]).astype(int)


def scored(found, X):
    [decision] = decisions([found])
    return np.array(scores(decision))[predictions(decision, sl.Sample(X, X[:, 0]).frame).fired]


@pytest.mark.parametrize("class_weight", [None, "balanced", {1: 20}])
def test_scores_are_the_rates_whatever_the_class_weights(class_weight, tmp_path):
    X, y = rare(3000)
    sl.save(sl.fit(sample := sl.Sample(X, y), class_weight=class_weight, jobs=1), tmp_path / "r.json")
    found = sl.load(tmp_path / "r.json")
    own = scored(found, X)
    assert len(set(own)) >= 3 and all(y[own == score].mean() == pytest.approx(score, abs=0.005) for score in set(own))
    assert found.concept.predict(X).any() == bool(class_weight) and "false" not in verdicts(found, sample)
    new, labels = rare(20_000, seed=1)
    own = scored(found, new)
    auc = np.mean([(own[labels == 0] < s).mean() + (own[labels == 0] == s).mean() / 2 for s in own[labels == 1]])
    assert auc > 0.78 and found.held_out.auc == pytest.approx(auc, abs=0.03)
    assert found.held_out.accuracy == pytest.approx((found.concept.predict(new) == labels).mean(), abs=0.03)


@pytest.mark.parametrize("flags", [[], ["--class", "dnf"], ["--class", "decision-list"], ["--increasing", "all"]])
def test_it_opens_with_held_out_accuracy_in_plain_words(flags, tmp_path):
    X, _ = rare(300)
    y = X[:, 0] & X[:, 1] ^ (np.random.default_rng(2).random(300) < 0.1)
    data, result = write_table(tmp_path / "d.csv", X, y), tmp_path / "r.json"
    ended = call("fit", data, *flags, "--test", "20%", "--jobs", 1, "-o", result)
    assert ended.out.startswith("This model is right on") and "rate of 1" in ended.out
    assert "DNF" not in ended.out and "Occam" not in ended.out and "60 test rows" in ended.out
    saved = json.loads(result.read_text())
    assert saved["held_out"].keys() == {"rows", "errors", "accuracy", "constant_accuracy", "auc"}
    assert saved["held_out"]["rows"] == 240 and saved["held_out"]["accuracy"] > saved["held_out"]["constant_accuracy"]
    assert call("verify", result, data).code == 0


def test_labels_from_coin_tosses_get_no_flattering_figure():
    rng = np.random.default_rng(0)
    found = sl.fit(sl.Sample(rng.integers(2, size=(200, 5)), rng.integers(2, size=200)), jobs=1)
    assert found.held_out.accuracy < 0.6 and found.concept.literals <= 3


def test_a_column_that_gives_the_label_away_gets_a_question():
    X, y = rare(100)
    columns = {"a": X[:, 0], "refund": y * np.arange(1, 101) * 1.5, "status": np.where(y, "lost", "kept")}
    with pytest.warns(UserWarning, match="leaks the answer") as said:
        found = sl.fit(sl.Sample(columns, y), jobs=1)
    assert [str(each.message).split("'")[1] for each in said] == ["refund", "status"] and found.held_out.errors <= 1


def test_a_share_is_set_aside_and_never_learned_from():
    sample = sl.Sample(*rare(50))
    found = sl.learn(sample, minimize="errors", test="30%")
    assert (found.run.examples, found.test.rows) == (35, 15) and "false" not in verdicts(found, sample)
    with pytest.raises(sl.InputError, match="leaves no rows"):
        sl.learn(sample, test="100%")
    with pytest.raises(sl.InputError, match="use learn"):
        sl.fit(sample, sl.Halfspace())
