"""Each search for a function's formula, alone."""

from dataclasses import replace

import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import SIZE
from solverlearn.proofs.evidence import holds
from solverlearn.search.base import always
from solverlearn.search.cubes import prime_chart
from tests.functions import TYPES, agrees, best_covers, function_of, pla, random_lines, table_of
from tests.search.alone import named, optima, run_for, state_for, told

DNF = sl.DNF()


def alone(*names):
    """Even on functions so small that the portfolio would leave one out."""
    return [replace(search, suits=always) for search in named(DNF, "merging", *names, method="cubes")]


@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize("name", ["all primes", "some primes"])
def test_a_chart_alone_reaches_the_minima_of_brute_force(name, kind):
    for seed in range(10):
        lines, goals = random_lines(seed, 4, 1 + seed % 3, 12, kind, "0101-"), ["size", "literals"][:: seed % 2 or -1]
        reached = optima(function_of(pla(lines, kind)), DNF, alone(name), method="cubes", minimize=goals)
        assert reached == best_covers(table_of(lines, kind), 4, 1 + seed % 3, goals)[0]


@pytest.mark.parametrize("seed", range(4))
def test_the_two_charts_agree_on_larger_functions_and_their_certificates_hold(seed):
    function = function_of(pla(random_lines(seed, 10, 4, 24, marks="01--")))
    states = [
        run_for(60, alone(name), state_for(function, DNF, method="cubes")) for name in ("all primes", "some primes")
    ]
    assert all(state.closed for state in states) and states[0].lower == states[1].lower
    for state in states:
        assert holds(state.bounds[-1].certificate(), state.problem.capped(SIZE, state.lower - 1), Deadline())


def test_points_with_too_many_primes_are_left_out_and_the_bound_stays_true(monkeypatch):
    function = function_of(pla(random_lines(0, 7, 3, 120, marks="01")))
    (least,) = optima(function, DNF, alone("all primes"), method="cubes")
    monkeypatch.setattr(prime_chart, "MOST_GROUPS", 1)
    state = run_for(60, alone("some primes"), state_for(function, DNF, method="cubes"))
    assert 0 < state.lower < least
    assert holds(state.bounds[-1].certificate(), state.problem.capped(SIZE, state.lower - 1), Deadline())


@pytest.mark.parametrize("kind", TYPES)
def test_expanding_and_reducing_reaches_the_minimum_of_small_functions(kind):
    for seed in range(5):
        lines = random_lines(seed, 4, 2, 14, kind, "01")
        table = table_of(lines, kind)
        (least,), _ = best_covers(table, 4, 2, ["size"])
        state = state_for(function_of(pla(lines, kind)), DNF, method="cubes")
        run_for(1, [told(least), *alone("expand and reduce")], state)
        assert state.closed and agrees(state.incumbent.concept, table)
