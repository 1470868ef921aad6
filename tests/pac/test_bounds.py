"""The bounds as numbers, and the capacities against brute force."""

import json
import math
import re
from dataclasses import dataclass
from itertools import combinations, product

import pytest
import sympy

import solverlearn as sl
from solverlearn.classes.base import Capacity, ConceptClass, Quantity
from solverlearn.cli.main import run
from solverlearn.pac.bounds import FiniteBound, OccamBound, VCBound, bound_for
from solverlearn.pac.guarantee import binomial_interval
from tests import oracle
from tests.support import EVERY_CLASS

MEASURED = [each for each in EVERY_CLASS if each.capacity(3) != Capacity()]


def pac(capsys, line):
    assert run(["pac", *line.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def truth_tables(concept_class, n):
    columns = tuple(zip(*product((0, 1), repeat=n), strict=True))
    reached = oracle.concepts(oracle.Tiny(columns, (0,) * 2**n), concept_class.name, concept_class.parameter)
    return {accepted for accepted, _, _ in reached}


def test_conjunctions_need_140_examples(capsys):
    assert sl.samples_needed(sl.Conjunction(), 10, epsilon=0.1, delta=0.05) == 140
    answer = pac(capsys, "--class conjunction -n 10 --epsilon 0.1 --delta 0.05")
    assert (answer["samples"], answer["epsilon"], answer["delta"]) == (140, 0.1, 0.05)
    assert pac(capsys, "--class conjunction -n 10 --epsilon 10% --delta 5%") == answer
    assert run(["pac", "--class", "conjunction", "-n", "10", "--epsilon", "0.1"]) == 0
    text = capsys.readouterr().out
    assert text.startswith("140 examples") and "m >= (ln|H| + ln(1/δ))/ε" in text and "ln(3^n + 1) = 10.99" in text


@pytest.mark.parametrize("concept_class", MEASURED, ids=repr)
@pytest.mark.parametrize("n", [1, 2, 3])
def test_capacity_is_at_least_what_brute_force_counts(concept_class, n):
    capacity, tables = concept_class.capacity(n), truth_tables(concept_class, n)
    if capacity.log_size:
        assert math.log(len(tables)) <= capacity.log_size.value + 1e-9
    too_many = math.floor(bound_for(concept_class, n, vc=True).capacity.value + 1e-9) + 1
    for rows in combinations(range(2**n), too_many):
        mask = sum(1 << row for row in rows)
        assert len({table & mask for table in tables}) < 2**too_many


@pytest.mark.parametrize("concept_class", MEASURED, ids=repr)
def test_the_formula_shown_gives_the_number_used(concept_class):
    n, m, delta = 5, 100_000, 0.01
    for agnostic, vc in product((False, True), repeat=2):
        bound = bound_for(concept_class, n, agnostic, vc)
        capacity = sympy.sympify(bound.capacity.formula).subs({"n": n, "k": concept_class.parameter or 0}).doit()
        assert float(capacity) == pytest.approx(bound.capacity.value)
        epsilon = bound.epsilon(m, delta)
        values = {"C": float(capacity), "m": m, "δ": delta, "ε": epsilon, "e": math.e}
        for text, right in zip(bound.formulas, (epsilon, m), strict=True):
            shown = re.sub(r"(?<=[\w)]) (?=[\w(])", "*", text or "m")  # A space between factors is a product.
            assert float(sympy.sympify(shown, values)) == pytest.approx(right)


@pytest.mark.parametrize("kind", [FiniteBound, OccamBound, VCBound])
@pytest.mark.parametrize("agnostic", [False, True])
def test_samples_epsilon_and_delta_invert_each_other(kind, agnostic):
    bound = kind(Quantity(17, "17"), agnostic)
    m = bound.samples(0.07, 0.02)
    assert bound.epsilon(m, 0.02) <= 0.07 < bound.epsilon(m - 1, 0.02)
    assert bound.delta(m, 0.07) <= 0.02 < bound.delta(m - 1, 0.07)
    promised = [bound.given_errors(errors, m, 0.02) for errors in range(0, m // 2, 1 + m // 50)]
    assert promised == sorted(promised)


def test_each_form_at_the_command_line(capsys):
    agnostic = pac(capsys, "--class monotone-conjunction -n 10 --epsilon 0.1 --agnostic")
    assert agnostic["samples"] == math.ceil(2 * (10 * math.log(2) + math.log(40)) / 0.01)
    assert pac(capsys, "--bits 100 --samples 1000")["epsilon"] == pytest.approx(0.1 * math.log(2) + math.log(20) / 1000)
    assert pac(capsys, "--class rectangle -n 3 --epsilon 0.1")["capacity"] == 6
    assert pac(capsys, "--class dnf -n 20 --samples 1000")["vacuous"]
    assert pac(capsys, "--class dnf -n 5000 --samples 1000")["epsilon"] == 1
    improper = pac(capsys, "--class k-term-dnf -k 3 -n 20 --method reduction --epsilon 0.1")
    assert improper["samples"] == pac(capsys, "--class k-cnf -k 3 -n 20 --epsilon 0.1")["samples"]
    assert improper["samples"] > 50 * pac(capsys, "--class k-term-dnf -k 3 -n 20 --epsilon 0.1")["samples"]
    assert pac(capsys, "--errors 0 --samples 100")["high"] == pytest.approx(1 - 0.025**0.01)


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("--class conjunction -n 10", "either --epsilon"),
        ("--class conjunction -n 10 --epsilon 0.1 --samples 5", "either --epsilon"),
        ("--class conjunction --epsilon 0.1", "-n must say"),
        ("--class conjunction -n 0 --epsilon 0.1", "-n must be"),
        ("--class conjunction -n 10 --epsilon nan", "--epsilon must"),
        ("--class conjunction -n 10 --epsilon 0.1 --delta 1", "--delta must"),
        ("--class k-cnf -n 10 --epsilon 0.1", "needs -k"),
        ("--class decision-list -k 100000 -n 200000 --epsilon 0.1", "promises nothing"),
        ("--class dnf -n 1000000000000 --epsilon 0.1", "past the limit"),
        ("--errors 11 --samples 10", "no test result"),
        ("--epsilon 0.1", "one of --class"),
    ],
)
def test_bad_requests_are_refused(capsys, line, complaint):
    assert run(["pac", *line.split()]) == 2
    assert complaint in capsys.readouterr().err


def test_a_class_without_a_capacity_has_no_bound():
    @dataclass(frozen=True)
    class Bare(sl.Parity):
        capacity = ConceptClass.capacity

    with pytest.raises(sl.InputError, match="no bound is known"):
        sl.samples_needed(Bare(), 5, epsilon=0.1, delta=0.05)


@pytest.mark.parametrize(("errors", "rows"), [(0, 1), (1, 1), (3, 100), (50, 100), (99, 100), (40_000, 3_000_000)])
def test_the_binomial_interval_agrees_with_scipy(errors, rows):
    exact = pytest.importorskip("scipy.stats").binomtest(errors, rows).proportion_ci(0.95, "exact")
    rate = binomial_interval(errors, rows)
    assert (rate.low, rate.high) == pytest.approx((exact.low, exact.high), rel=1e-6, abs=1e-12)
