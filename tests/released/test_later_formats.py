"""Results and estimators saved by releases 0.2.0 and 0.3.0. Never regenerate them."""

import json
import pickle
import shutil

import pandas as pd
import pytest

import solverlearn as sl
from tests.commands import call
from tests.support import LATER_FORMATS, ROOT


def saved(part, suffix):
    return [
        pytest.param(folder / f"{name}{suffix}", said, id=f"{folder.name}/{name}")
        for folder, expected in LATER_FORMATS.items()
        for name, said in expected[part].items()
    ]


RESULTS = saved("results", ".json")


@pytest.mark.parametrize(("path", "said"), RESULTS)
def test_a_result_verifies_with_all_its_evidence(path, said):
    ended = call("verify", path, path.with_name(said["data"]))
    assert (ended.code, ended.out.count(" evidence)")) == (0, said["evidence"])
    assert sum(line.startswith("checked") for line in ended.out.splitlines()) >= said["checked"]


@pytest.mark.parametrize(("path", "said"), [each for each in RESULTS if each.values[1]["predictions"]])
def test_a_result_predicts(path, said):
    assert call("predict", path, path.with_name(said["data"])).out == said["predictions"]


@pytest.mark.parametrize(("path", "said"), RESULTS)
def test_a_result_opens_whole(path, said, tmp_path):
    def kept(old, new):
        if not isinstance(old, dict | list):
            return old == new
        keys = old.keys() - {"solverlearn", "format_version"} if isinstance(old, dict) else range(len(old))
        return all(kept(old[key], new[key]) for key in keys)

    sl.save(sl.load_all(path), tmp_path / "again.json")
    assert kept(*(json.loads(each.read_text()) for each in (path, tmp_path / "again.json")))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
@pytest.mark.parametrize(("path", "said"), saved("pickles", ".pickle"))
def test_an_estimator_predicts_and_scores(path, said):
    model = pickle.loads(path.read_bytes())
    rows = pd.read_csv(path.with_name("noisy.csv")).drop(columns="y")
    assert model.predict(rows).tolist() == said["predictions"]
    assert model.predict_proba(rows)[:, 0] == pytest.approx(said["scores"], abs=1e-6)


def test_a_query_goes_on_from_its_answers(tmp_path):
    path = shutil.copy(ROOT / "tests/fixtures/format-3/query.json", tmp_path)
    result = json.loads(call("query", "--class", "parity", "--teacher", "x1 ^ x3", "--data", path, "--json").out)
    assert (result["identified"], result["queries"], result["formula"]) == (True, 0, "Xor(x1, x3)")
