"""Certificates saved by the first release, in evidence/NAME.json for evidence/NAME.csv. Never regenerate them."""

import json
import sys

import pytest

from tests.commands import call
from tests.support import FORMAT_1

RESULTS = sorted((FORMAT_1 / "evidence").glob("*.json"))
each_result = pytest.mark.parametrize("result", RESULTS, ids=lambda path: path.stem)


def certificates(saved):
    return [each["certificate"] for each in (saved, *saved["objectives"]) if each.get("certificate")]


def verified(result, saved=None):
    return call("verify", saved or result, result.with_suffix(".csv"))


def test_every_kind_of_evidence_is_kept():
    kinds = {each["kind"] for result in RESULTS for each in certificates(json.loads(result.read_text()))}
    assert kinds == {"clash", "forced", "stuck", "parity-sum", "farkas", "clique", "weights", "leaves", "clausal"}


def test_the_proofs_reach_every_encoding():
    """Functions are known by name here, wherever their modules lie."""
    reached = set()

    def note(frame, event, returned):
        name = frame.f_code.co_qualname
        if event == "return" and (name != "_weaker_thresholds" or max(returned) >= 0):
            reached.add(name)

    sys.setprofile(note)
    try:
        for name in ("terms-chain", "terms-adder", "box-errors", "list-size", "tree-size", "parity-errors"):
            verified(FORMAT_1 / "evidence" / f"{name}.json")
        verified(FORMAT_1 / "evidence" / "halfspace-errors.json")
    finally:
        sys.setprofile(None)
    encodings = {f"{name}.<locals>.encode_row" for name in ("terms", "conjunction", "decision_list", "tree", "parity")}
    counters = {f"Cnf.{name}" for name in ("_adder", "_totalizer", "at_most_one")}
    assert {*encodings, *counters, "_conflict_formula", "_weaker_thresholds"} <= reached
    assert not any("Encoding" in name or "Binarise" in name for name in reached)


@each_result
def test_it_verifies(result):
    ended = verified(result)
    assert (ended.code, ended.out.splitlines()[-1]) == (0, "Every claim holds.")
    assert ended.out.count(" evidence)") == len(certificates(json.loads(result.read_text())))


@pytest.mark.parametrize(
    "result", [result for result in RESULTS if '"clausal"' in result.read_text()], ids=lambda path: path.stem
)
def test_its_proof_is_needed(result, tmp_path):
    """A formula that unit propagation refutes by itself would not notice a change in the numbering of variables."""
    saved = json.loads(result.read_text())
    for certificate in certificates(saved):
        certificate["evidence"]["proof"] = []
    (tmp_path / "bare.json").write_text(json.dumps(saved))
    assert verified(result, tmp_path / "bare.json").code == 3


@each_result
def test_it_predicts(result):
    saved, data = json.loads(result.read_text()), result.with_suffix(".csv")
    ended = call("predict", result, data)
    if saved["status"] == "none":
        assert (ended.code, "has no concept" in ended.err) == (2, True)
        return
    pairs = zip(ended.out.splitlines()[1:], data.read_text().splitlines()[1:], strict=True)
    wrong = [row for row, (made, given) in enumerate(pairs, 1) if made.split(",")[0] != given.split(",")[-1]]
    assert wrong == saved.get("misclassified", [])
