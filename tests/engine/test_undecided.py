"""A run that ends undecided under a cap keeps its bound and its larger formula, and `verify` checks them.

Time runs out at a chosen step: as soon as the cliques have given a bound.
"""

import json

import pytest

import solverlearn as sl
from solverlearn.core.deadline import OutOfTime
from solverlearn.search.state import SearchState
from tests.commands import call, write_table
from tests.support import random_bits

ROWS, LABELS = random_bits(120, 12, seed=0)
ASKED = "--class", "k-term-dnf", "-k", 9, "--jobs", 1, "--time-limit", 1e9


@pytest.fixture
def undecided(tmp_path, monkeypatch):
    """`undecided(*flags)` gives how the command ended, and the paths of its result and its data."""

    def prove(state, *claim):
        original(state, *claim)
        if state.lower > 1:
            state.deadline.cancel()
            raise OutOfTime

    def learn(*flags):
        data, result = write_table(tmp_path / "d.csv", ROWS, LABELS), tmp_path / "r.json"
        with monkeypatch.context() as patched:
            patched.setattr(SearchState, "prove", prove)
            return call("learn", data, *ASKED, *flags, "-o", result), result, data

    original = SearchState.prove
    return learn


@pytest.mark.parametrize("flags", [[], ["--minimize", "size"], ["--minimize", "literals"]])
def test_it_saves_its_bounds_its_formula_and_a_certificate(undecided, flags):
    ended, result, data = undecided("--certify", *flags)
    saved, unknown = json.loads(result.read_text()), sl.load(result)
    lower, upper = unknown.gap.lower_bound, unknown.gap.upper_bound
    assert (ended.code, saved["status"], saved["concept"], saved["formula"]) == (4, "unknown", None, None)
    assert 1 < lower <= 9 < upper == unknown.closest.size == saved["closest"]["size"]
    assert unknown.closest.predict(ROWS).tolist() == list(map(bool, LABELS))
    assert f"Certified: at least {lower} terms." in ended.out
    assert f"The closest found has {upper} terms" in ended.out
    assert f"\n  {upper}  " in ended.out
    checked = call("verify", result, data)
    assert checked.code == 0
    assert f"checked        the closest concept has {upper} terms" in checked.out
    assert f"checked        every 9-term DNF has at least {lower} terms (clique evidence)" in checked.out
    assert "not certified  nothing was decided" in checked.out


def test_without_certify_the_bound_is_only_stated(undecided):
    _, result, data = undecided()
    assert "not certified  every 9-term DNF has at least" in call("verify", result, data).out


@pytest.mark.parametrize(
    "alter,code",
    [
        (lambda saved: saved["gap"].update(lower_bound=saved["gap"]["lower_bound"] + 1), 3),
        (lambda saved: saved["gap"].update(upper_bound=10), 3),
        (lambda saved: saved["closest"].update(formula="x1"), 3),
        (lambda saved: saved["closest"].update(size=9), 3),
        (lambda saved: saved["closest"]["concept"]["terms"][0].clear(), 3),
        (lambda saved: saved.pop("closest"), 2),
        (lambda saved: saved["gap"].update(name="beauty"), 2),
    ],
    ids=["lower", "upper", "formula", "size", "term", "no-concept", "name"],
)
def test_an_altered_one_fails(undecided, alter, code):
    _, result, data = undecided("--certify")
    saved = json.loads(result.read_text())
    alter(saved)
    result.write_text(json.dumps(saved))
    assert call("verify", result, data).code == code


def test_it_is_no_concept_to_predict_with_but_one_to_start_from(undecided):
    _, result, data = undecided("--certify")
    assert call("predict", result, data).code == call("export", result).code == 2
    closest = sl.load(result).closest
    assert sl.learn(sl.read(data), start=result, time_limit=1e-9).concept == closest
    assert sl.learn(sl.read(data), sl.KTermDNF(9), start=result, time_limit=1e-9).closest == closest


def test_its_page_shows_the_closest_rules(undecided, tmp_path):
    undecided("--html", tmp_path / "p.html")
    assert "The closest found has" in (tmp_path / "p.html").read_text("utf-8")
