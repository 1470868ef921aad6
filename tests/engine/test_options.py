"""The options of the public functions."""

import numpy as np
import pytest

import solverlearn as sl
from tests.support import truth_table

SAMPLE = truth_table(4, lambda a, b, c, d: (a and b) or c)


def saved(outcome, folder):
    sl.save(outcome, folder / "result.json")
    loaded = sl.load(folder / "result.json")
    return loaded.concept, loaded.objectives, loaded.run.max_size, loaded.run.penalty, loaded.run.constraints


@pytest.mark.parametrize(
    "options",
    [
        {"max_size": np.int64(3), "max_errors": np.uint8(1), "solutions": np.int16(2), "time_limit": np.int64(50)},
        {"max_conditions": np.int32(2), "min_support": np.int64(2), "max_cuts": np.int8(3), "seed": np.uint64(7)},
        {"penalty": np.float64(0.5), "certify": np.True_, "method": np.str_("sat"), "time_limit": np.float32(50)},
    ],
)
def test_numpy_scalars_mean_what_numbers_do(tmp_path, options):
    plain = {name: value.item() for name, value in options.items()}
    given, meant = (saved(sl.learn(SAMPLE, jobs=np.int8(1), **each), tmp_path) for each in (options, plain))
    assert given == meant


def test_numpy_scalars_in_the_other_functions(tmp_path):
    limit, one, two = np.int64(50), np.int64(1), np.int64(2)
    assert sl.learn(SAMPLE, penalty=np.float32(0.1), jobs=1).run.penalty * 10 == 1
    frontier = sl.frontier(SAMPLE, max_size=two, folds=two, seed=one, jobs=one, time_limit=limit)
    assert saved(frontier.points[-1].outcome, tmp_path)[0].size == 2
    assert sl.simplify("a | a & b", time_limit=limit, seed=one).concept.size == 1
    assert sl.equivalent("a | a & b", "a", time_limit=limit)
    assert not sl.compare(SAMPLE, sl.KTermDNF(two), method="sat", time_limit=limit, seed=one)[0].refused
    assert "2 terms" in sl.encode(SAMPLE, max_size=two, max_errors=one).question
    assert sl.samples_needed(sl.Conjunction(), np.int8(100), epsilon=np.float32(0.25), delta=np.float32(0.5)) == (
        sl.samples_needed(sl.Conjunction(), 100, epsilon=0.25, delta=0.5)
    )
