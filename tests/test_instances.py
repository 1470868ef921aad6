"""The bundled instances: how they are made, their known answers, and the command that hands them out."""

import csv
import json
import os

import pytest

import solverlearn as sl
from solverlearn.lab.instances import texts
from tests.commands import call
from tests.support import INSTANCES

INDEX = list(csv.DictReader((INSTANCES / "index.csv").read_text().splitlines()))
FILES = {path.name for path in INSTANCES.iterdir()}


def test_regenerating_gives_the_same_files():
    assert texts() == {name: (INSTANCES / name).read_text() for name in FILES - {"index.csv"}}


def test_the_index_describes_each_file_once():
    assert sorted(entry["file"] for entry in INDEX if entry["about"]) == sorted(FILES - {"index.csv"})


@pytest.mark.parametrize("entry", INDEX, ids=lambda entry: f"{entry['file']} {entry['flags']}".strip())
def test_known_answer(entry):
    if entry["effort"] != "easy" and "SOLVERLEARN_SLOW" not in os.environ:
        pytest.skip("set SOLVERLEARN_SLOW to run it")
    flags = [*entry["flags"].split(), "--json", "--jobs", 1, "--time-limit", 0.2 if entry["effort"] == "hard" else 60]
    result = json.loads(call("learn", INSTANCES / entry["file"], *flags).out)
    if entry["answer"] in ("none", "found"):
        assert result["status"] == entry["answer"]
    else:
        size = int(entry["answer"].split()[0])
        assert result["size"] == size
        assert entry["effort"] == "hard" or all(goal["lower_bound"] == size for goal in result["objectives"])


@pytest.mark.parametrize(
    "name,rows,positives",
    [("tic-tac-toe", 958, 626), ("monks-1", 432, 216), ("monks-2", 432, 142), ("monks-3", 432, 228)],
)
def test_the_classic_tables_have_their_published_counts(name, rows, positives):
    sample = sl.read(INSTANCES / f"{name}.csv")
    assert (len(sample), sample.labels.sum()) == (rows, positives)


def test_listing_names_every_file():
    listing = call("instances")
    assert listing.code == 0
    assert all(name in listing.out for name in FILES)


def test_copying_overwrites_nothing(tmp_path):
    folder = tmp_path / "new" / "folder"
    assert call("instances", folder).code == 0
    assert {path.name: path.read_text() for path in folder.iterdir()} == {n: (INSTANCES / n).read_text() for n in FILES}
    (folder / "xor.txt").write_text("mine")
    (folder / "fano.csv").unlink()
    assert "Copied 1 file " in call("instances", folder).out
    assert (folder / "xor.txt").read_text() == "mine"


def test_a_file_is_refused_as_the_folder(tmp_path):
    (tmp_path / "taken").write_text("mine")
    refused = call("instances", tmp_path / "taken")
    assert (refused.code, (tmp_path / "taken").read_text()) == (2, "mine")
    assert "cannot be used as a folder" in refused.err
