from itertools import combinations

import numpy as np
import pytest

from solverlearn.core.deadline import Deadline
from solverlearn.proofs.branch_and_price import can_cover


@pytest.mark.parametrize("seed", range(20))
def test_it_finds_a_cover_exactly_where_there_is_one_whatever_the_weights(seed, tier):
    rng = np.random.default_rng(seed)
    rows = (9, 70)[seed % 2]
    holds = rng.random((rows, 11)) < (0.25 if rows < 10 else 0.55)
    weights = rng.integers(1000, size=rng.integers(rows + 1))
    for most in range(7):
        exists = any(holds[:, list(some)].any(axis=1).all() for some in combinations(range(11), most))
        assert can_cover(holds, weights, most, Deadline()) == exists


def test_no_rows_need_no_sets_and_no_sets_cover_no_row(tier):
    none = np.zeros(0, np.int64)
    assert can_cover(np.zeros((0, 0), bool), none, 0, Deadline())
    assert not can_cover(np.zeros((3, 0), bool), none, 10**30, Deadline())
