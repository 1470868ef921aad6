"""Textbook examples whose answers are known by exhaustive search."""

from collections import Counter
from itertools import permutations, product

import numpy as np
import pytest

import solverlearn as sl
from tests.support import INSTANCES, verdicts


def learned(name, concept_class, **settings):
    sample = sl.read(INSTANCES / f"{name}.txt")
    outcome = sl.learn(sample, concept_class, certify=True, jobs=1, **settings)
    assert verdicts(outcome, sample) == {"checked"}
    return outcome


@pytest.mark.parametrize(
    "name,concept_class,goal,formula",
    [
        ("lecture-a", sl.MonotoneConjunction(), None, "x2 and x5"),
        ("lecture-b", sl.Conjunction(), None, "x2 and x3 and ~x4"),
        ("lecture-b", sl.Conjunction(), "size", "x3 and ~x4"),
        ("lecture-c", sl.MonotoneConjunction(), None, "x3 and x4 and x7"),
        ("lecture-c", sl.MonotoneConjunction(), "size", "x3 and x7"),
        ("or-of-ands", sl.KCNF(2), None, "(x1 or x3) and (x1 or x4) and (x2 or x3) and (x2 or x4)"),
        ("and-of-ors", sl.KCNF(2), None, "(x1 or x2) and (x3 or x4)"),
    ],
)
def test_formula(name, concept_class, goal, formula):
    assert str(learned(name, concept_class, minimize=goal).concept) == formula


@pytest.mark.parametrize(
    "name,concept_class",
    [("lecture-b", sl.MonotoneConjunction()), ("lecture-b", sl.MonotoneDisjunction()), ("and-of-ors", sl.KTermDNF(2))],
)
def test_none(name, concept_class):
    assert isinstance(learned(name, concept_class), sl.Refuted)


@pytest.mark.parametrize("name,terms", [("lecture-b", 1), ("and-of-ors", 4)])
def test_smallest_dnf(name, terms):
    found = learned(name, sl.DNF())
    assert (found.concept.size, found.optimal) == (terms, True)


def test_memorising_takes_a_full_term_for_each_positive():
    assert list(map(len, learned("lecture-b", sl.DNF(), method="memorize").concept.groups)) == [5, 5, 5]


def test_the_table_extended_by_complements():
    _, first, *_, last = learned("lecture-b", sl.Conjunction(), explain=True).run.steps[1].table
    assert ["".join(line[1:-1]) for line in (first, last)] == ["0110110010", "1100000111"]


def test_two_variables_expand_to_eight_clauses():
    header = learned("xor", sl.KCNF(2), explain=True).run.steps[2].table[0]
    singles, pairs = ["x1", "~x1", "x2", "~x2"], [f"{a} or {b}" for a in ("x1", "~x1") for b in ("x2", "~x2")]
    assert sorted(name.strip("()") for name in header[1:-1]) == sorted(singles + pairs)


@pytest.mark.parametrize("row,label", [("1101010", False), ("11101010", True)])
def test_the_parity_of_all_bits(row, label):
    # The unit rows and the zero row leave only the parity of all bits.
    units = np.eye(len(row) + 1, len(row), dtype=int)
    concept = sl.learn(sl.Sample(units, units.sum(axis=1)), sl.Parity()).concept
    assert concept.size == len(row)
    assert concept.predict([list(map(int, row))]).tolist() == [label]


def test_all_four_rows_of_xor_are_the_witness_against_a_halfspace():
    assert learned("xor", sl.Halfspace()).certificate.rows == (1, 2, 3, 4)


def orbits(n):
    """How many functions of n variables are alike, by one of them, under renaming and negating the variables.

    Each of those maps halfspaces to halfspaces, as does negating the value.
    """
    rows = np.array(list(product((0, 1), repeat=n)))
    functions = least = np.arange(2**2**n)
    low, high = functions & 255, functions >> 8
    byte = np.arange(256)[:, None] >> np.arange(8) & 1
    for order, flips in product(permutations(range(n)), rows):
        places = np.zeros(16, int)
        places[: 2**n] = 1 << ((rows[:, order] ^ flips) @ (1 << np.arange(n)[::-1]))
        images = (byte @ places[:8])[low] + (byte @ places[8:])[high]
        least = np.minimum(least, np.minimum(images, functions[-1] - images))
    return rows, Counter(least.tolist())


@pytest.mark.parametrize("n,kinds,thresholds", [(2, 4, 14), (3, 14, 104), (4, 222, 1882)])
def test_the_number_of_threshold_functions(n, kinds, thresholds):
    rows, alike = orbits(n)
    outcomes = {f: sl.learn(sl.Sample(rows, f >> np.arange(2**n) & 1), sl.Halfspace()) for f in alike}
    assert len(alike) == kinds
    assert not any(isinstance(outcome, sl.Unknown) for outcome in outcomes.values())
    assert sum(alike[f] for f, outcome in outcomes.items() if isinstance(outcome, sl.Found)) == thresholds
