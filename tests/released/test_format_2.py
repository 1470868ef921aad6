"""Results and estimators saved by release 0.2.0. Never regenerate them.

expected.json has what that release said of each.
"""

import json
import pickle

import pandas as pd
import pytest

import solverlearn as sl
from tests.commands import call
from tests.support import FORMAT_2

EXPECTED = json.loads((FORMAT_2 / "expected.json").read_text())
RESULTS, PICKLES = EXPECTED["results"], EXPECTED["pickles"]


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_verifies_with_all_its_evidence(name):
    ended = call("verify", FORMAT_2 / f"{name}.json", FORMAT_2 / RESULTS[name]["data"])
    assert (ended.code, ended.out.count(" evidence)")) == (0, RESULTS[name]["evidence"])
    assert sum(line.startswith("checked") for line in ended.out.splitlines()) >= RESULTS[name]["checked"]


@pytest.mark.parametrize("name", [name for name in RESULTS if RESULTS[name]["predictions"]])
def test_a_result_predicts(name):
    ended = call("predict", FORMAT_2 / f"{name}.json", FORMAT_2 / RESULTS[name]["data"])
    assert ended.out == RESULTS[name]["predictions"]


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_opens_whole(name, tmp_path):
    def kept(old, new):
        if not isinstance(old, dict | list):
            return old == new
        keys = old.keys() - {"solverlearn", "format_version"} if isinstance(old, dict) else range(len(old))
        return all(kept(old[key], new[key]) for key in keys)

    sl.save(sl.load_all(FORMAT_2 / f"{name}.json"), tmp_path / "again.json")
    assert kept(*(json.loads(path.read_text()) for path in (FORMAT_2 / f"{name}.json", tmp_path / "again.json")))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize("name", PICKLES)
def test_an_estimator_predicts_and_scores(name):
    model = pickle.loads((FORMAT_2 / f"{name}.pickle").read_bytes())
    rows = pd.read_csv(FORMAT_2 / "noisy.csv").drop(columns="y")
    assert model.predict(rows).tolist() == PICKLES[name]["predictions"]
    assert model.predict_proba(rows)[:, 0] == pytest.approx(PICKLES[name]["scores"], abs=1e-6)
