"""One tree or list for three labels or more: against brute force, and the same by every way out."""

import csv
import json
import pickle
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
import sympy

import solverlearn as sl
from solverlearn.estimators import ConceptClassifier
from tests.commands import call
from tests.output.databases import each_database, predicted_by
from tests.search.trees.test_trees import fewest_errors_by_splits
from tests.support import fuzz_count, verdicts

CLASSES = [sl.DecisionTree(), sl.DecisionList()]
each_class = pytest.mark.parametrize("concept_class", CLASSES, ids=str)


def lists(matrix, labels):
    """The size and errors of each list of up to three rules, with the best label for each."""
    tests = [column == value for column in matrix.T for value in (0, 1)]
    for size in range(4):
        for chosen in permutations(tests, size):
            fired = np.argmax([*chosen, np.ones(len(labels), bool)], axis=0)
            yield size, len(labels) - sum(np.bincount(labels[fired == rule]).max() for rule in set(fired))


@each_class
@pytest.mark.parametrize(("seed", "method"), list(product(range(fuzz_count(4)), (None, "sat"))))
def test_both_methods_agree_with_brute_force_and_are_certified(concept_class, seed, method, tmp_path):
    rng = np.random.default_rng(seed)
    matrix, labels = rng.integers(2, size=(9, 3)), np.r_[0, 1, 2, rng.integers(3 + seed % 3, size=6)]
    options = list(lists(matrix, labels))
    if concept_class == sl.DecisionTree():
        options = [(2 * n + 1, e) for n, e in fewest_errors_by_splits(matrix, labels, [1] * 9, None).items()]
    sample, fewest = sl.Sample(matrix, labels), min((errors, size) for size, errors in options)
    sl.save(sl.learn(sample, concept_class, method=method, minimize="errors,size", certify=True), tmp_path / "r.json")
    found = sl.load(tmp_path / "r.json")
    assert (found.errors, found.concept.size, found.optimal) == (*fewest, True)
    assert (found.concept.predict(matrix) != labels.astype(str)).sum() == found.errors
    exact = sl.learn(sample, concept_class, method=method, certify=True)
    assert isinstance(exact, sl.Refuted if fewest[0] else sl.Found)
    assert verdicts(found, sample) == verdicts(exact, sample) == {"checked"}


@pytest.fixture
def flowers(tmp_path):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"size": rng.integers(20, size=60), "colour": rng.choice(["red", "blue", "o'range"], 60)})
    table["kind"] = np.where(table["size"] > 12, "tall, thin", np.where(table.colour == "red", "rose", "weed"))
    table.loc[:2, "kind"] = "rose"
    table.to_csv(tmp_path / "flowers.csv", index=False)
    return table, tmp_path / "flowers.csv", tmp_path / "result.json"


@each_database
@each_class
def test_the_exports_agree_with_predict(database, concept_class, flowers):
    table, data, result = flowers
    asked = ["--class", concept_class.name, "--penalty", 2, "--class-weight", "weed=2", "--test", "20%", "-o", result]
    assert "kind is decided by the first line" in call("learn", data, *asked).out
    saved = json.loads(result.read_text())
    assert "results" not in saved and saved["test"]["rows"] == 12 and call("verify", result, data).code == 0
    lines = list(csv.DictReader(call("predict", result, data, "--score").out.splitlines()))
    predicted = [line["prediction"] for line in lines]
    assert set(predicted) == set(table.kind) and predicted == [
        x["prediction"] for x in sl.predict(sl.load(result), data)
    ]
    exec(call("export", result, "--format", "python", "--score").out, module := {})
    assert list(map(module["predict"], table.to_dict("records"))) == predicted
    assert list(map(module["score"], table.to_dict("records"))) == [float(line["score"]) for line in lines]
    query, rows = call("export", result, "--format", "sql").out, table[["size", "colour"]].to_numpy().tolist()
    assert predicted_by(database, query, {"size": "INTEGER", "colour": "TEXT"}, rows) == predicted
    assert sympy.sympify(saved["formula"]).has(sympy.Symbol("kind"))
    assert len(call("export", result, "--format", "latex", "--form", "simplified").out.splitlines()) == 3


@each_class
def test_the_other_commands_take_it(concept_class, flowers, tmp_path):
    _, data, result = flowers
    asked = [data, "--class", concept_class.name]
    ended = call(
        "learn",
        *asked,
        "--minimize",
        "errors",
        "--max-size",
        5,
        "--explain",
        "-o",
        result,
        "--html",
        tmp_path / "p.html",
    )
    assert ended.code == 0 and "tall, thin" in (tmp_path / "p.html").read_text()
    assert "Recommended" in call("frontier", *asked, "--max-size", 5, "--jobs", 1).out
    assert "not used" not in call("learn", *asked, "--minimize", "errors", "--max-size", 5, "--start", result).err
    assert call("equivalent", result, result).code == 0
    assert "rose" in sl.load(result)._repr_html_()


def test_an_edited_label_is_caught(flowers):
    _, data, result = flowers
    call("learn", data, "--class", "decision-tree", "--penalty", 2, "-o", result)
    text = result.read_text()
    for label, code in ("weed", 3), ("tree", 2):
        result.write_text(text.replace('"label": "rose"', f'"label": "{label}"'))
        assert call("verify", result, data).code == code


@each_class
def test_the_estimator_has_one_concept(concept_class, flowers):
    table = flowers[0]
    X = table[["size", "colour"]]
    model = pickle.loads(pickle.dumps(ConceptClassifier(concept_class, penalty=2).fit(X, table.kind)))
    assert len({id(each) for each in model.outcomes_.values()}) == 1 and set(model.outcomes_) == set(table.kind)
    assert (model.classes_[model.predict_proba(X).argmax(axis=1)] == model.predict(X)).all()
    assert model.outcomes_["rose"].concept.predict(X).tolist() == model.predict(X).tolist()
    assert not model.to_sympy("rose").has(sympy.Symbol("y")) and "tall, thin" in model._repr_mimebundle_()["text/html"]
