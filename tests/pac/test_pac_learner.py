"""The PAC learner, and true errors."""

from decimal import Decimal

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core.expression import FALSE, Literal, Op
from solverlearn.formulas.parser import parse
from solverlearn.lab.experiments import experiment_named


def failure_rate(samples, trials):
    experiment = experiment_named("pac", samples=(samples,), trials=trials, epsilon=0.1, delta=0.05)
    rows = [row for task in experiment.tasks().values() for row in task.run()]
    assert len(rows) == trials and all(row["exact"] for row in rows)
    return sum(row["true_error"] > 0.1 for row in rows) / trials


def test_the_prescribed_sample_keeps_the_promise_and_a_tiny_one_breaks_it():
    assert failure_rate(sl.samples_needed(sl.Conjunction(), 10, epsilon=0.1, delta=0.05), 1000) <= 0.05
    assert failure_rate(5, 100) > 0.05


def test_it_draws_what_the_bound_asks_for():
    trial = sl.pac_learn(sl.Conjunction(), "x1 & ~x3", sl.RandomBits(10), epsilon=0.1, delta=0.05)
    assert len(trial.sample) == 140 and trial.true_error.exact and trial.true_error.value <= 0.1
    again = sl.pac_learn(sl.Conjunction(), trial.outcome.concept, sl.RandomBits(10), epsilon=0.1, delta=0.05, seed=1)
    assert again.sample.positives != trial.sample.positives and again.true_error.value <= 0.1


def test_a_function_on_points_gets_an_interval():
    trial = sl.pac_learn(sl.Ball(), lambda x: (x**2).sum(axis=1) <= 1, sl.RandomPoints(2), epsilon=0.2, delta=0.05)
    assert not trial.true_error.exact and trial.true_error.low <= trial.true_error.value < trial.true_error.high < 0.2


def test_a_target_outside_the_class():
    arguments = sl.Conjunction(), lambda x: x[:, 0] ^ x[:, 1], sl.RandomBits(4)
    refuted = sl.pac_learn(*arguments, epsilon=0.2, delta=0.1)
    assert isinstance(refuted.outcome, sl.Refuted) and refuted.true_error is None
    agnostic = sl.pac_learn(*arguments, epsilon=0.2, delta=0.1, agnostic=True)
    assert len(agnostic.sample) > len(refuted.sample) and agnostic.true_error.value == 0.25


def test_true_errors_are_exact_where_the_cases_can_be_listed():
    rng = np.random.default_rng(0)
    biased = sl.RandomBits(500, bias=0.9).true_error(parse("x1 & x400").expression, parse("x1 & ~x7").expression, rng)
    assert biased.exact and biased.value == pytest.approx(0.9 * (0.9 * 0.9 + 0.1 * 0.1))
    above = sl.RandomPoints(3, bias=0.8).true_error(Literal("x2", Op.GT, Decimal("0.25")), FALSE, rng)
    assert above.exact and above.value == pytest.approx(0.8 * 0.75)
    wide = sl.RandomBits(30).true_error(parse(" ^ ".join(f"x{i + 1}" for i in range(30))).expression, FALSE, rng)
    assert not wide.exact and wide.low < 0.5 < wide.high < wide.low + 0.01


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((sl.Conjunction(), "x11", sl.RandomBits(10)), "x1 to x10"),
        ((sl.Conjunction(), 7, sl.RandomBits(10)), "the target is"),
        ((sl.Conjunction(), lambda x: x, sl.RandomBits(10)), "for each of its rows"),
        ((sl.Conjunction(), lambda x: x[:, 0] > 0, sl.RandomPoints(2)), "geometric class"),
        ((sl.DNF(), "x1", sl.RandomBits(40)), "past the limit"),
    ],
)
def test_what_it_cannot_promise_is_refused(arguments, complaint):
    with pytest.raises(sl.InputError, match=complaint):
        sl.pac_learn(*arguments, epsilon=0.1, delta=0.05)
