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
