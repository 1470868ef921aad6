"""Results saved by the first release. Never regenerate them: every later release must open, verify and use them.

Each is named CASE.DATA.json, and was learned from DATA.csv.
"""

import csv
import json

import pytest

import solverlearn as sl
from tests.commands import call
from tests.support import FORMAT_1

RESULTS = sorted(FORMAT_1.glob("*.json"))
each_result = pytest.mark.parametrize("result", RESULTS, ids=lambda path: path.stem)


def data_of(result):
    return FORMAT_1 / f"{result.stem.split('.')[1]}.csv"


def test_each_class_of_the_first_release_is_kept():
    assert len({sl.load_all(result)[0].run.concept_class for result in RESULTS}) == 16


@each_result
def test_it_verifies(result):
    ended = call("verify", result, data_of(result))
    uncertified = [line for line in ended.out.splitlines() if line.startswith("not certified")]
    assert ended.code == 0
    assert len(uncertified) == sum(
        map(result.read_text().count, ('"certified_bound"', '"alternatives_complete": true'))
    )


@each_result
def test_it_predicts(result):
    saved, ended = json.loads(result.read_text()), call("predict", result, data_of(result))
    if saved["status"] == "none":
        assert (ended.code, "has no concept" in ended.err) == (2, True)
        return
    predicted = [row["prediction"] for row in csv.DictReader(ended.out.splitlines())]
    labels = [row[-1] for row in csv.reader(data_of(result).read_text().splitlines()[1:])]
    wrong = [number for number, (a, b) in enumerate(zip(predicted, labels, strict=True), 1) if a != b]
    assert wrong == saved.get("misclassified", [])
