"""`--test`, and the figures that it shares with `predict`, against scikit-learn's."""

import csv
import io
import json

import pandas as pd
import pytest
from sklearn import metrics

import solverlearn as sl
from tests.commands import call

TWO = "a,y\n1,no\n2,no\n3,no\n4,yes\n5,yes\n", "a,y\n0,no\n1,no\n2,yes\n3,yes\n3,no\n9,yes\n9,no\n7,yes\n3,yes\n"
THREE = "a,y\n1,r\n4,g\n5,g\n7,b\n8,b\n9,b\n", "y,a\nr,1\ng,1\ng,4\nb,5\nb,9\nb,9\nr,8\n"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    def write(training, test):
        (tmp_path / "train.csv").write_text(training)
        (tmp_path / "test.csv").write_text(test)

    monkeypatch.chdir(tmp_path)
    write(*TWO)
    return write


@pytest.mark.parametrize(("tables", "mean"), [(TWO, {"pos_label": "yes"}), (THREE, {"average": "macro"})])
def test_the_figures_are_those_of_the_predictions(files, tables, mean):
    files(*tables)
    test = json.loads(call("learn", "train.csv", "--test", "test.csv", "--json", "-o", "result.json").out)["test"]
    predicted = call("predict", "result.json", "test.csv")
    actual, made = pd.read_csv("test.csv").y, [row["prediction"] for row in csv.DictReader(io.StringIO(predicted.out))]
    assert [test[name] for name in ("accuracy", "constant_accuracy", "precision", "recall")] == pytest.approx(
        [
            metrics.accuracy_score(actual, made),
            actual.value_counts(normalize=True).max(),
            metrics.precision_score(actual, made, **mean),
            metrics.recall_score(actual, made, **mean),
        ]
    )
    assert test["confusion"] == {x: dict(pd.Series(made)[actual == x].value_counts()) for x in set(actual)}
    report = predicted.err.replace("labelled row", "test row")
    assert call("learn", "train.csv", "--test", "test.csv").out.endswith(report)
    assert report in call("learn", "train.csv", "--test", "test.csv", "--format", "sql").err
    assert call("verify", "result.json", "train.csv").code == 0


def test_a_frontier_and_python_give_the_same():
    expected = json.loads(call("learn", "train.csv", "--test", "test.csv", "--json").out)["test"]
    assert json.loads(call("frontier", "train.csv", "--test", "test.csv", "--json").out)["test"] == expected
    assert "4 errors in 9 test rows" in call("frontier", "train.csv", "--test", "test.csv").out
    training, test = sl.read("train.csv"), sl.read("test.csv")
    for found in sl.learn(training, test=test), sl.frontier(training, test=test).recommended.outcome:
        assert (found.test.errors, found.test.precision) == (expected["errors"], expected["precision"])
    with pytest.raises(sl.InputError, match="positive label"):
        sl.learn(training, test=sl.read("test.csv", positive="no"))


@pytest.mark.parametrize(
    ("test", "code", "words"),
    [
        ("a\n1\n", 2, "there is no column 'y' with the labels"),
        ("b,y\n1,no\n", 2, "there is no column 'a'"),
        ("a,y\n1,maybe\n", 0, "Not tested"),
        ("a,y\n1,no\n", 0, "precision n/a, recall n/a"),
    ],
)
def test_odd_test_files(files, test, code, words):
    files(TWO[0], test)
    ended = call("learn", "train.csv", "--test", "test.csv")
    assert ended.code == code and words in ended.out + ended.err


def test_without_a_concept_nothing_is_tested_and_the_test_file_is_never_overwritten(files):
    files("a,y\n1,no\n1,yes\n", TWO[1])
    ended = call("learn", "train.csv", "--test", "test.csv")
    assert ended.code == 3 and "test row" not in ended.out
    assert all(
        call(each, "train.csv", "--test", "test.csv", "-o", "test.csv").code == 2 for each in ("learn", "frontier")
    )
