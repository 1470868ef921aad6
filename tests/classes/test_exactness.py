"""Halfspaces and balls are decided on the decimals as written, where floats and HiGHS's tolerances fail."""

from fractions import Fraction

import numpy as np
import pytest

import solverlearn as sl
from tests import oracle
from tests.commands import write_table
from tests.support import sample_of, verdicts

TINY, HUGE = "1e-290", "1e290"
CASES = {
    "close": ([["1"], ["1.000000000001"], ["5"]], [0, 1, 1], True),
    "closer than floats": ([["1"], ["1." + "0" * 40 + "1"], ["5"]], [0, 1, 1], True),
    "close and crossed": ([["1"], ["1.000000000001"], ["1.000000000002"]], [1, 0, 1], False),
    "just off a line": ([["0", "0"], ["2", "2"], ["1", "1.000000000001"]], [1, 1, 0], True),
    "on a line that floats miss": ([["0.1", "0.3"], ["0.3", "0.9"], ["0.2", "0.6"]], [1, 1, 0], False),
    "huge": ([[HUGE], ["2e290"], ["3e290"]], [1, 0, 0], True),
    "huge and crossed": ([[HUGE], ["2e290"], ["3e290"]], [1, 0, 1], False),
    "tiny": ([[TINY], ["2e-290"], ["3e-290"]], [1, 0, 0], True),
    "tiny beside huge": ([[TINY, HUGE], ["2e-290", HUGE], [HUGE, TINY]], [1, 0, 0], True),
    "tiny beside huge and crossed": ([[TINY], ["2e-290"], [HUGE]], [1, 0, 1], False),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("concept_class", [sl.Halfspace(), sl.Ball()], ids=str)
@pytest.mark.parametrize("minimize", [None, "errors"])
@pytest.mark.filterwarnings("error")
def test_the_verdict_is_exact_and_survives_saving(tmp_path, concept_class, name, minimize):
    rows, labels, fits = CASES[name]
    sample = sl.read(write_table(tmp_path / "points.csv", rows, labels))
    sl.save(sl.learn(sample, concept_class, minimize=minimize, certify=True), tmp_path / "result.json")
    outcome = sl.load(tmp_path / "result.json")
    if minimize or fits:
        assert outcome.errors == (not fits)
    else:
        assert isinstance(outcome, sl.Refuted)
    assert verdicts(outcome, sample) == {"checked"}


def test_a_thin_margin_in_many_dimensions():
    rng = np.random.default_rng(0)
    points = rng.integers(-(10**11), 10**11, size=(120, 8))
    labels = np.arange(120) % 2
    points[:, -1] = labels - points[:, :-1].sum(axis=1)
    sample = sl.Sample(points, labels)
    assert sl.learn(sample, sl.Halfspace()).concept.predict(sample).tolist() == labels.astype(bool).tolist()


@pytest.mark.parametrize("seed", range(12))
def test_weights_that_differ_by_a_billionth_are_told_apart(seed):
    rng = np.random.default_rng(seed)
    weights = (10**9 - rng.integers(4, size=7)).tolist()
    tiny = oracle.Tiny((tuple(range(2, 9)),), (0, 1, 0, 1, 0, 1, seed % 2), tuple(weights))
    (fewest,) = oracle.best(tiny, oracle.concepts(tiny, "halfspace", None), ("errors",), None)
    sample = sample_of(tiny)
    found = sl.learn(sample, sl.Halfspace(), minimize="errors")
    assert (found.errors, found.optimal) == (fewest, True)
    assert isinstance(sl.learn(sample, sl.Halfspace(), max_errors=fewest), sl.Found)
    assert isinstance(sl.learn(sample, sl.Halfspace(), max_errors=fewest - 1), sl.Refuted)


@pytest.mark.parametrize("seed", range(6))
def test_a_short_weight_stays_exact_beside_one_that_must_be_rounded(seed):
    weights = [0.1, 0.5 + np.random.default_rng(seed).random()]
    found = sl.learn(sl.Sample([[0], [0]], [0, 1], weights=weights), sl.Conjunction(), max_errors="0.1")
    assert found.errors == Fraction(1, 10)
