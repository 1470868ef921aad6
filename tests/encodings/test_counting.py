"""Cardinality encodings allow exactly the assignments that they should."""

import random
from itertools import product

import pytest
from pysat.solvers import Glucose4

from solverlearn.encodings import counting
from solverlearn.encodings.variables import Variables


def models(count, encode):
    """The assignments to `count` literals, of mixed signs, that extend to a model."""
    variables = Variables()
    literals = [variables.new() * (-1) ** i for i in range(count)]
    with Glucose4() as solver:
        for clause in encode(literals, variables):
            solver.add_clause(clause)
        return {
            values
            for values in product((0, 1), repeat=count)
            if solver.solve([x if value else -x for x, value in zip(literals, values, strict=True)])
        }


@pytest.mark.parametrize("count", range(9))
def test_at_most_one(count):
    single = {tuple(int(i == j) for j in range(count)) for i in range(count)}
    assert models(count, counting.at_most_one) == single | {(0,) * count}


@pytest.mark.parametrize("largest_totalizer", [10**9, -1], ids=["totalizer", "adder"])
def test_weighted_sums(monkeypatch, largest_totalizer):
    monkeypatch.setattr(counting, "_LARGEST_TOTALIZER", largest_totalizer)
    rng = random.Random(0)
    for _ in range(150):
        weights = rng.choices(rng.choice([(1,), (0, 1, 2, 3), range(40), (10**12, 1)]), k=rng.randint(0, 7))
        cap = rng.randint(-1, sum(weights) + 1)
        allowed = {v for v in product((0, 1), repeat=len(weights)) if sum(map(int.__mul__, v, weights)) <= cap}

        def encode(literals, variables, weights=weights, cap=cap):
            return counting.at_most(zip(literals, weights, strict=True), cap, variables)

        assert models(len(weights), encode) == allowed, (weights, cap)
