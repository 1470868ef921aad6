"""The searches on ranked columns, each alone, held to brute force."""

from fractions import Fraction

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.rules import annealing, single_rule
from tests import rule_oracle
from tests.oracle import Tiny
from tests.search.alone import named, run_for, state_for, told
from tests.support import sample_of

GIVEN, ANNEALING, SINGLE_RULES = named(sl.DNF(), "given rules", "annealing", "single rules")
LIMITS = [{}, {"min_support": 12}, {"increasing": ["x1"], "decreasing": ["x2"]}, {"penalty": Fraction(3, 2)}]


def case(seed, size, longest):
    """A state, and its least cost in units."""
    rng, rows = np.random.default_rng(seed), 70
    alphabets = [[*range(2, 16), None], range(2, 14), ["a", "b", "c", None], (0, 1)]
    columns = tuple(tuple(each[i] for i in rng.integers(len(each), size=rows)) for each in alphabets)
    labels = [int(((a or 0) > 6 and b < 10) != (rng.random() < 0.25)) for a, b, _, _ in zip(*columns, strict=True)]
    tiny = Tiny(columns, tuple(labels), tuple(rng.integers(1, 4, rows).tolist()) if seed % 3 else None)
    asked, clauses = LIMITS[seed % 4] | {"max_conditions": longest}, seed // 4 % 2
    penalty = asked.get("penalty")
    rules = rule_oracle.allowed_rules(tiny, clauses, **{name: asked[name] for name in asked.keys() - {"penalty"}})
    (least,) = rule_oracle.least(
        tiny, rule_oracle.formulas(tiny, clauses, rules, most=size), ["cost"], None, penalty or 0
    )
    goal = None if penalty else "errors"
    state = state_for(sample_of(tiny), sl.CNF() if clauses else sl.DNF(), minimize=goal, max_size=size, **asked)
    return state, least * state.cost.errors


@pytest.mark.parametrize("seed", range(10))
def test_the_best_single_rule_is_found_and_proved_through_coarser_bins(seed, monkeypatch):
    monkeypatch.setattr(single_rule, "_FIRST_BINS", 2)
    state, least = case(seed, 1, [3, 3, 2, 1, 4][seed % 5])
    run_portfolio([GIVEN, SINGLE_RULES], state)
    assert state.lower == state.upper == least


@pytest.mark.parametrize("seed", range(8))
def test_blurred_bins_alone_bound_every_threshold(seed):
    state, least = case(seed, 1, 3)
    columns = state.shared(single_rule.ranked_columns)
    for _ in single_rule._RuleSearch(state, columns, columns.binned(6, blurred=True), state.cost, 1, 3).run():
        pass
    assert 0 < state.lower <= least


@pytest.mark.parametrize("seed", range(8))
def test_one_rule_bounds_two(seed):
    state, least = case(seed, 2, 1)
    run_portfolio([GIVEN, SINGLE_RULES], state)
    assert state.lower <= least


@pytest.mark.parametrize("seed", range(16))
def test_annealing_reaches_the_least_cost_with_thresholds_inside_its_bins(seed, monkeypatch):
    monkeypatch.setattr(annealing, "BINS", 5)
    state, least = case(seed, *[(1, 3), (2, 1), (3, 1)][seed % 3])
    assert run_for(2, [GIVEN, ANNEALING, told(least)], state).upper == least
