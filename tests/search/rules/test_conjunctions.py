"""The shortest conjunction of clauses, by its exact set cover alone, against every choice of a few clauses."""

from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core import bits, limits
from solverlearn.search.covering import chart
from solverlearn.search.covering.set_cover import Proof
from solverlearn.search.portfolio import run_portfolio
from tests.search.alone import named, optima, state_for
from tests.search.rules.test_covering import checked_kind
from tests.support import verdicts

SEARCHES = named(sl.KCNF(3), "elimination", "set cover")


@cache
def planted(seed):
    """A sample that four clauses fit, and the (size, literals) of each 3-CNF of at most five clauses that does."""
    rng = np.random.default_rng(seed)
    matrix, labels = rng.permutation(list(product((0, 1), repeat=6)))[:24], np.ones(24, bool)
    for _ in range(4):
        labels &= (matrix[:, rng.choice(6, 3, replace=False)] == rng.integers(2, size=3)).any(axis=1)
    fewest = {0: {(0, 0)}}
    clauses = {}
    for length in (3, 2, 1):
        for columns, values in product(combinations(range(6), length), product((0, 1), repeat=length)):
            if (true := (matrix[:, columns] == values).any(axis=1))[labels].all():
                clauses[bits.pack(~true)] = length
    for rejected, length in clauses.items():
        for rows, costs in list(fewest.items()):
            more = {(size + 1, literals + length) for size, literals in costs if size < 5}
            fewest[rows | rejected] = fewest.get(rows | rejected, set()) | more
    return sl.Sample(matrix, labels), fewest[bits.pack(~labels)]


def shortened(seed, minimize, max_size=None):
    state = state_for(planted(seed)[0], sl.KCNF(3), minimize=minimize, max_size=max_size)
    run_portfolio(SEARCHES, state)
    return state


@pytest.mark.parametrize("seed", range(12))
def test_each_order_of_size_and_literals_is_exact_and_certified(seed, monkeypatch):
    monkeypatch.setattr(chart, "ROWS_A_ROUND", 3)
    sample, options = planted(seed)
    assert optima(sample, sl.KCNF(3), SEARCHES, minimize="size,literals") == list(min(options))
    assert optima(sample, sl.KCNF(3), SEARCHES, minimize="literals,size") == list(min(each[::-1] for each in options))
    assert checked_kind(shortened(seed, "size")) == "set-cover"
    for cap in (min(options)[0], 4):
        state = shortened(seed, "literals", cap)
        assert state.lower == state.upper == min(literals for size, literals in options if size <= cap)
        assert checked_kind(state) == "set-cover"


def test_a_cap_on_the_size_can_cost_literals():
    """One clause of three literals rejects both negatives, and so do two of one literal each."""
    positives = [(0, 0, 1, 0, 0), (0, 0, 0, 1, 0), (0, 0, 0, 0, 1)]
    sample = sl.Sample([*positives, (1, 0, 0, 0, 0), (0, 1, 0, 0, 0)], [1, 1, 1, 0, 0])
    for minimize, values in (("size,literals", [1, 3]), ("literals,size", [2, 2])):
        outcome = sl.learn(sample, sl.KCNF(3), minimize=minimize, certify=True, jobs=1)
        assert [(each.value, each.certificate.kind) for each in outcome.objectives] == [
            (v, "set-cover") for v in values
        ]
        assert verdicts(outcome, sample) == {"checked"}


def test_a_tree_that_is_too_long_is_left_to_a_clausal_proof(monkeypatch):
    monkeypatch.setattr(Proof, "weights", limits.PROOF_BYTES)
    sample, options = planted(0)
    outcome = sl.learn(sample, sl.KCNF(3), minimize="size", certify=True, jobs=1)
    assert (outcome.concept.size, outcome.objectives[0].certificate.kind) == (min(options)[0], "clausal")
    assert verdicts(outcome, sample) == {"checked"}
