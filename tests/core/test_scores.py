"""Scores against counts made row by row, and the same by every way out."""

import csv
import io
import json
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import solverlearn as sl
from solverlearn.estimators import ConceptClassifier
from tests.commands import call, write_table
from tests.output.databases import each_database, predicted_by
from tests.support import EVERY_CLASS, FORMAT_1, verdicts

pytestmark = pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")


def noisy(labels=2, rows=40):
    rng = np.random.default_rng(labels)
    X = pd.DataFrame(rng.integers(2, size=(rows, 3)), columns=list("abc"))
    y = np.where(rng.random(rows) < 0.25, rng.integers(labels, size=rows), (X.a + X.b * (1 + X.c)) % labels)
    return X, y


def table_of(ended):
    return list(csv.DictReader(io.StringIO(ended.out)))


@pytest.fixture
def result(tmp_path):
    return tmp_path / "result.json"


@pytest.mark.parametrize("concept_class", EVERY_CLASS, ids=lambda each: each.title)
def test_a_score_is_the_smoothed_share_among_the_rows_of_its_rule(concept_class, tmp_path, result):
    X, y = noisy()
    data = write_table(tmp_path / "data.csv", X.to_numpy().tolist(), y, list(X))
    found = sl.learn(sl.read(data), concept_class, minimize="errors", jobs=1)
    sl.save(found, result)
    lines = table_of(call("predict", result, data, "--score"))
    assert list(lines[0]) == ["prediction", "rule", "row", "score"]
    cells = [(line["rule"], line["prediction"]) for line in lines]
    rows, positives = Counter(cells), Counter(cell for cell, label in zip(cells, y, strict=True) if label)
    exec(sl.export(found, "python", score=True), module := {})
    for line, cell, row in zip(lines, cells, X.to_dict("records"), strict=True):
        share = (positives[cell] + 1) / (rows[cell] + 2)
        expected = max(share, 0.500001) if line["prediction"] == "1" else min(share, 0.499999)
        assert module["score"](row) == float(line["score"]) == pytest.approx(expected, abs=6e-7)


@each_database
@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("name", ["dnf", "cnf", "decision-tree", "decision-list", "halfspace"])
def test_an_estimator_its_file_and_its_exports_agree(database, name, labels, tmp_path, result):
    X, y = noisy(labels)
    model = ConceptClassifier(name, minimize="errors").fit(X, y)
    X = X.drop_duplicates()
    proba = model.predict_proba(X)
    assert (proba.argmax(axis=1) == model.predict(X)).all() and np.allclose(proba.sum(axis=1), 1) and proba.min() > 0
    expected = (proba[:, 1] if labels == 2 else proba.max(axis=1)).tolist()
    sl.save(list(model.outcomes_.values()), result)
    X.to_csv(tmp_path / "new.csv", index=False)
    assert [float(x["score"]) for x in table_of(call("predict", result, tmp_path / "new.csv", "--score"))] == expected
    exec(call("export", result, "--format", "python", "--score").out, module := {})
    assert list(map(module["score"], X.to_dict("records"))) == expected
    query = call("export", result, "--format", "sql", "--score").out
    answers = predicted_by(database, query, dict.fromkeys(X, "INTEGER"), X.to_numpy().tolist())
    assert list(map(float, answers)) == expected


def test_where_no_rule_applies_the_labels_that_their_rules_miss_share_the_row():
    X = [[0]] * 3 + [[1]] * 4 + [[2]] * 5 + [[3]] * 5
    model = ConceptClassifier(minimize="errors,size").fit(X, list("aaa" + "bbbb" + "ccccc" + "abbcc"))
    assert model.predict_proba([[3]])[0] == pytest.approx([2 / 8, 3 / 8, 3 / 8], abs=2e-6)
    assert model.predict_proba([[0]])[0, 0] == 0.8


def test_a_rule_that_its_rows_contradict_is_held_at_a_half():
    model = ConceptClassifier(max_errors="100%").fit([[0], [1], [1], [1]], [0, 1, 1, 1])
    assert model.outcomes_[1].concept.size == 0
    assert model.predict_proba([[1]]).tolist() == [[0.500001, 0.499999]]


def test_weights_count_as_rows_unless_they_were_scaled_down():
    def score(weight):
        return ConceptClassifier().fit([[0], [1]], [0, 1], sample_weight=[weight] * 2).predict_proba([[1]])[0, 1]

    assert (score(3), score(1), score(0.001)) == (0.8, 0.666667, 0.666667)


@pytest.mark.parametrize("alter", [lambda counts: [[9, 0], *counts[1:]], lambda counts: counts[1:]])
def test_altered_counts_fail_verify(alter, result):
    sample = sl.Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0], weights=[1, 2.5, 1, 1])
    sl.save(sl.learn(sample), result)
    document = json.loads(result.read_text())
    assert sorted(map(str, document["counts"])) == ["['5/2', 0]", "[0, 2]", "[1, 0]"]
    assert "false" not in verdicts(sl.load(result), sample)
    result.write_text(json.dumps(document | {"counts": alter(document["counts"])}))
    assert "false" in verdicts(sl.load(result), sample)


@pytest.mark.parametrize("command", [("predict", FORMAT_1 / "weather.csv"), ("export", "--format", "sql")])
def test_a_result_without_counts_says_so_and_writes_nothing(command):
    ended = call(command[0], FORMAT_1 / "dnf.weather.json", *command[1:], "--score")
    assert (ended.code, ended.out) == (2, "") and "earlier release" in ended.err


def test_several_outputs_and_a_column_called_score(tmp_path, result):
    (data := tmp_path / "data.csv").write_text("score,b,p,q\n0,0,0,0\n0,1,0,1\n1,0,0,1\n1,1,1,1\n")
    assert "AS score_\n" in call("learn", data, "--ignore", "p", "--format", "sql", "--score").out
    exec(call("learn", data, "--target", "p,q", "--format", "python", "--score", "-o", result).out, module := {})
    first = table_of(call("predict", result, data, "--score"))[0]
    assert module["score"]({"score": 0, "b": 0}) == {"p": 0.2, "q": 0.333333}
    assert (first["score p"], first["score q"]) == ("0.2", "0.333333")
    assert call("learn", data, "--score").code == call("export", result, "--score").code == 2
