"""A result quotes no value from a column that its concept does not test."""

import json
import pickle

import pandas as pd
import pytest

import solverlearn as sl
from solverlearn.estimators import DNFClassifier
from tests.commands import call

SECRETS = "zq-", "1987-", "7734123", "05:43"
ROWS = range(24)


def frame():
    """Every dose meets every secret, so the secrets tell nothing."""
    return pd.DataFrame(
        {
            "alias": [f"zq-{row % 2}" for row in ROWS],
            "born": [f"1987-06-1{row % 2}" for row in ROWS],
            "pin": [77341234 + row % 2 for row in ROWS],
            "slept": [f"05:43:1{row % 2}" for row in ROWS],
            "dose": [10 * (row // 2 % 4) for row in ROWS],
            "form": [("pill", "syrup", "patch")[row // 8] for row in ROWS],
        }
    )


def two_labels(table):
    return ["well" if dose > 15 else "ill" for dose in table.dose]


def three_labels(table):
    """The first label's rule does not test the form."""
    return ["a" if dose > 15 else "b" if form == "pill" else "c" for dose, form in table[["dose", "form"]].values]


def leaked(text):
    return [secret for secret in SECRETS if secret in str(text)]


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame().assign(y=two_labels).to_csv("two.csv", index=False)
    frame().assign(y=three_labels).to_csv("three.csv", index=False)


@pytest.mark.parametrize(
    "data,flags,code",
    [
        ("two.csv", "--certify", 0),
        ("two.csv", "--class decision-tree --penalty 1 --certify", 0),
        ("two.csv", "--test two.csv --certify", 0),
        ("three.csv", "--certify", 0),
        ("three.csv", "--positive c --class k-term-dnf -k 1 --max-conditions 1 --certify", 3),
        ("three.csv", "--positive b --class k-cnf -k 2 --minimize size --certify", 0),
    ],
)
def test_a_result_hides_the_other_columns_and_still_works(tmp_path, data, flags, code):
    ended = call("learn", data, *flags.split(), "--jobs", 1, "--json", "-o", "r.json")
    assert ended.code == code and not leaked(ended.out) and ended.out == (tmp_path / "r.json").read_text()
    assert call("verify", "r.json", data).out.endswith("Every claim holds.\n")
    again = call("learn", data, *flags.split(), "--jobs", 1, "--start", "r.json")
    assert again.code == code and "is not used" not in again.err
    if code == 0:
        assert call("predict", "r.json", data).code == 0
        assert not any(leaked(call("export", "r.json", "--format", each).out) for each in ("sql", "python", "latex"))


def test_a_run_that_decides_nothing_hides_every_column():
    outcome = sl.learn(sl.Sample(frame(), two_labels(frame()), positive="well"), time_limit=1e-9)
    assert isinstance(outcome, sl.Unknown) and not leaked(pickle.dumps(outcome))


@pytest.mark.parametrize("command", ["frontier --folds 0 --jobs 1", "compare --class conjunction --minimize size"])
def test_frontiers_and_comparisons(command):
    ended = call(*command.split(), "two.csv", "--json")
    assert '"dose"' in ended.out and not leaked(ended.out)


def test_the_page(tmp_path):
    assert call("learn", "three.csv", "--jobs", 1, "--html", "page.html").code == 0
    page = (tmp_path / "page.html").read_text()
    assert "dose" in page and not leaked(page)


def test_one_label_against_the_rest_does_not_list_the_rest():
    frame().assign(y=lambda table: [x if x == "a" else f"zq-{x}" for x in three_labels(table)]).to_csv(
        "rest.csv", index=False
    )
    assert not leaked(call("learn", "rest.csv", "--positive", "a", "--jobs", 1, "--json").out)


def test_a_column_that_only_a_later_label_tests_keeps_its_categories(tmp_path):
    call("learn", "three.csv", "--jobs", 1, "-o", "r.json")
    assert "pill" not in json.dumps(json.loads((tmp_path / "r.json").read_text())["results"][0])
    frame().assign(form="drops").to_csv("new.csv", index=False)
    assert "'drops' in 24 rows, never seen in training" in call("predict", "r.json", "new.csv").err


def test_an_estimator_pickled_and_saved(tmp_path):
    model = DNFClassifier(max_errors=0).fit(frame(), three_labels(frame()))
    assert not leaked(pickle.dumps(model))
    sl.save(model.outcomes_, "r.json")
    assert not leaked((tmp_path / "r.json").read_text())
    predicted = [line.split(",")[0] for line in call("predict", "r.json", "three.csv").out.splitlines()[1:]]
    assert predicted == list(pickle.loads(pickle.dumps(model)).predict(frame())) == three_labels(frame())
