"""Boxes, whose sides depend on the rows at hand."""

import numpy as np
import pytest

import solverlearn as sl
from tests.support import verdicts


@pytest.mark.parametrize("method", ["direct", "sat"])
@pytest.mark.parametrize("seed", range(8))
def test_a_witness_holds_the_positives_that_span_its_negative(method, seed):
    points = np.random.default_rng(seed).integers(-20, 21, size=(80, 2 + seed % 2))
    sample = sl.Sample(points, np.abs(points).sum(axis=1) < 12 * points.shape[1])
    outcome = sl.learn(sample, sl.Rectangle(), method=method, certify=True)
    rows = np.array(outcome.certificate.rows) - 1
    spanning, (negative,) = points[rows[sample.labels[rows]]], points[rows[~sample.labels[rows]]]
    assert (spanning.min(axis=0) <= negative).all() and (negative <= spanning.max(axis=0)).all()
    assert verdicts(outcome, sample) == {"checked"}


@pytest.mark.parametrize("method", ["direct", "sat"])
@pytest.mark.parametrize("goal", ["errors", "size"])
@pytest.mark.parametrize("seed", range(8))
def test_a_bound_under_fewer_cuts_is_certified_for_those_cuts(method, goal, seed):
    points = np.random.default_rng(seed).integers(2, 12, size=(12, 2))
    sample = sl.Sample(points, (points[:, 0] > 4) & (points[:, 0] < 9) & (points[:, 1] > 3))
    outcome = sl.learn(sample, sl.Rectangle(), method=method, minimize=goal, max_cuts=1, certify=True)
    assert not isinstance(outcome, sl.Refuted)
    assert verdicts(outcome, sample) == ({"checked"} if isinstance(outcome, sl.Found) else {"checked", "not certified"})
