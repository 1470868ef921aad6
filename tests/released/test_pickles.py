"""Estimators pickled by the first release. Never regenerate them.

expected.json has, for each, some rows and what that release said of them.
"""

import json
import pickle

import pandas as pd
import pytest
from sklearn.base import clone

import solverlearn as sl
from solverlearn.estimators import ConceptClassifier, DNFClassifier
from tests.support import FORMAT_1

FOLDER = FORMAT_1 / "pickles"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
each_pickle = pytest.mark.parametrize("name", EXPECTED)
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def unpickled(name):
    return pickle.loads((FOLDER / f"{name}.pickle").read_bytes())


def rows_for(name):
    rows = EXPECTED[name]["X"]
    if isinstance(rows, list):
        return rows
    return pd.DataFrame(rows).astype({"day": "datetime64[ns]"} if "day" in rows else {})


def test_each_estimator_and_each_class_is_kept():
    models = list(map(unpickled, EXPECTED))
    assert set(map(type, models)) == {ConceptClassifier, DNFClassifier}
    assert len({found.run.concept_class for model in models for found in model.outcomes_.values()}) == 16


@each_pickle
@pytest.mark.parametrize("again", [False, True], ids=["as-saved", "pickled-again"])
@pytest.mark.filterwarnings("ignore::solverlearn.DataWarning")
def test_it_opens_whole_and_predicts(name, again):
    model, expected = unpickled(name), EXPECTED[name]
    if again:
        model = pickle.loads(pickle.dumps(model))
    assert model.predict(rows_for(name)).tolist() == expected["predictions"]
    assert model.rules_ == expected["rules"]
    assert [[label, each.concept.size, each.optimal] for label, each in model.outcomes_.items()] == expected["concepts"]


@each_pickle
def test_its_outcomes_are_exported_and_saved(name, tmp_path):
    model = unpickled(name)
    assert "def predict" in sl.export(model.outcomes_, "python")
    sl.save(list(model.outcomes_.values()), tmp_path / "result.json")
    saved = [each.concept.to_sympy() for each in sl.load_all(tmp_path / "result.json")]
    assert saved == list(map(model.to_sympy, model.outcomes_))


def test_it_says_why_it_has_no_probabilities():
    with pytest.raises(sl.InputError, match="earlier release"):
        unpickled("k-term-dnf").predict_proba(rows_for("k-term-dnf"))


@pytest.mark.parametrize("name", ["unfitted", "k-term-dnf"])
def test_its_parameters_serve_for_another_fit(name):
    model = unpickled(name)
    assert model.concept_class == sl.KTermDNF(2)
    rows = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert clone(model).fit(rows, [0, 1, 1, 0]).predict(rows).tolist() == [0, 1, 1, 0]
