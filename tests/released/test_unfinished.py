"""Runs that the first release left half done, each as NAME.csv and its journal. Never regenerate them."""

import csv
import shutil
from pathlib import Path

import pytest

from tests.commands import call
from tests.support import FORMAT_1

RUNS = [
    ("compare", "train.csv --class k-term-dnf --class decision-tree -k 2 --test test.csv -o compare.csv", "3 of 5", 5),
    ("noise", "-n 5 --samples 20 --noise 0,0.1 --trials 2", "1 of 2", 12),
    ("pac", "-n 4 --samples 5,10 --trials 2", "1 of 2", 4),
    ("memorization", "-n 6 --size 2 --samples 10,20 --trials 2", "1 of 2", 8),
    ("phase-transition", "-k 2 -n 5 --samples 6,12 --trials 2", "1 of 2", 4),
    ("proper-vs-improper", "-k 2 -n 4 --vertices 10 --trials 1", "1 of 2", 5),
]


def rows_of(name):
    return list(csv.DictReader(Path(f"{name}.csv").read_text().splitlines()))


@pytest.mark.parametrize("name,flags,done,rows", RUNS, ids=[run[0] for run in RUNS])
def test_it_resumes_without_redoing_a_task(name, flags, done, rows, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FORMAT_1 / "unfinished", tmp_path / "copy"))
    before = rows_of(name)
    command = ["compare"] if name == "compare" else ["experiment", name, "--no-plot"]
    ended = call(*command, *flags.split(), "--jobs", 1)
    assert (ended.code, f"Resuming: {done} tasks are done already." in ended.err) == (0, True)
    after = rows_of(name)
    assert len(after) == rows
    # Each row holds its seconds, which a task that ran again would change.
    assert all(any(old.items() <= new.items() for new in after) for old in before)
    assert not Path(f"{name}.csv.journal").exists()
