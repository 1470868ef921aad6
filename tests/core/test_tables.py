"""Python's hash of an int repeats every 61 bits, which can make a dict of bit sets take quadratic time."""

import pytest

import solverlearn as sl
from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Context
from tests.support import random_bits


@pytest.mark.parametrize("columns", [61, 122])
def test_rows_with_their_complements_have_keys_that_do_not_collide(columns):
    sample = sl.Sample(*random_bits(200, columns, seed=0))
    table = sl.DNF().route(None).reduction.apply(sample, Context(Deadline())).image
    assert len(set(map(hash, map(bits.key, table.rows)))) == 200


def test_the_thresholds_of_a_sorted_column_have_keys_that_do_not_collide():
    assert len({hash(bits.key(bits.everything(count))) for count in range(500)}) == 500


def test_firsts_keeps_the_order():
    assert bits.firsts([5, 1 << 70, 5, 0, 1 << 70, 0]) == [0, 1, 3]
