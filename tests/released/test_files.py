"""Untidy files that the first release read rightly, each with the result that it saved. Never regenerate them.

expected.json has that release's predictions for each file's own rows; null where the result has no concept.
"""

import csv
import json

import pytest

from tests.commands import call
from tests.support import FORMAT_1

FOLDER = FORMAT_1 / "files"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


def files(name):
    return (FOLDER / name).with_suffix(".json"), FOLDER / name


def test_no_file_is_overlooked():
    assert set(EXPECTED) == {path.name for path in FOLDER.iterdir() if path.suffix != ".json"}


def test_the_bytes_are_kept():
    assert b"\r\nK\xf6ln;1,5;12 \x80;ja\r\n" in (FOLDER / "windows-1252.csv").read_bytes()


@pytest.mark.parametrize("name", EXPECTED)
def test_it_verifies(name):
    ended = call("verify", *files(name))
    assert (ended.code, ended.out.splitlines()[-1]) == (0, "Every claim holds.")


@pytest.mark.parametrize("name", [name for name in EXPECTED if EXPECTED[name]])
def test_it_predicts(name):
    ended = call("predict", *files(name))
    assert [row["prediction"] for row in csv.DictReader(ended.out.splitlines())] == EXPECTED[name]
