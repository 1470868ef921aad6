"""The online learners against their textbook forms and their bounds."""

import json
import math
from itertools import product

import numpy as np
import pytest

import solverlearn as sl
from tests import oracle
from tests.commands import call
from tests.support import INSTANCES, fuzz_count

CONJUNCTIVE = [sl.MonotoneConjunction(), sl.Conjunction(), sl.MonotoneDisjunction(), sl.Disjunction()]
CONJUNCTIVE += [sl.KCNF(2), sl.KDNF(2), sl.KTermDNF(2), sl.KClauseCNF(2), sl.Rectangle()]
CASES = [(each, method, 8, 200) for each in CONJUNCTIVE for method in ("elimination", "winnow")]
CASES += [(each, "halving", 3, 20) for each in (*CONJUNCTIVE[:-1], sl.Parity(), sl.DecisionList(), sl.DecisionTree(2))]
CASES += [(sl.Halfspace(), "perceptron", 4, 200), (sl.Halfspace(), "halving", 2, 8)]


@pytest.mark.parametrize(("concept_class", "method", "n", "rows"), CASES, ids=str)
def test_no_learner_passes_its_bound(concept_class, method, n, rows):
    for seed in range(fuzz_count(2)):
        run = sl.online(sl.generate(concept_class, n, rows, seed=seed)[0], concept_class, method=method, explain=True)
        assert run.mistakes <= run.bound
        assert [int(line[0]) for step in run.steps for line in step.table[1:]] == list(run.rows)


def test_elimination_meets_its_bound_on_the_worst_sequence():
    rows = [[1] * 6, *(1 - np.eye(6, dtype=int)).tolist()]
    run = sl.online(sl.Sample(rows, [1] * 7), sl.Conjunction())
    assert (run.mistakes, run.bound, run.formula) == (7, 7, "true")


def test_winnow_and_the_perceptron_are_the_textbook_ones():
    rows = np.random.default_rng(0).random((300, 32)) < 0.2
    labels, weights, wrong = rows[:, 3] | rows[:, 17], np.ones(32), []
    for number, (row, label) in enumerate(zip(rows, labels, strict=True), 1):
        if (weights @ row >= 32) != label:
            weights[row] *= 2 if label else 0.5
            wrong.append(number)
    run = sl.online(sl.Sample(rows, labels), sl.MonotoneDisjunction(), method="winnow")
    assert (list(run.rows), run.bound) == (wrong, 2 + 3 * 2 * 6)
    weights, wrong = np.zeros(33), []
    for number, point in enumerate(np.c_[rows, np.ones(300)] * np.where(labels, 1, -1)[:, None], 1):
        if weights @ point <= 0:
            weights += point
            wrong.append(number)
    assert list(sl.online(sl.Sample(rows, labels), sl.Halfspace()).rows) == wrong


@pytest.mark.parametrize("concept_class", [*CONJUNCTIVE[:-1], sl.Parity(), sl.DecisionTree(1)], ids=str)
def test_halving_counts_every_function_of_the_class(concept_class):
    tiny = oracle.Tiny(tuple(zip(*product((0, 1), repeat=3), strict=True)), (0,) * 8)
    count = len({rows for rows, _, _ in oracle.concepts(tiny, concept_class.name, concept_class.parameter)})
    run = sl.online(sl.Sample([[0, 1, 1], [0, 0, 0]], [1, 0]), concept_class, method="halving")
    assert (run.basis, run.bound) == (f"log2 of the {count} concepts", math.floor(math.log2(count)))


def test_there_is_no_bound_where_nothing_fits():
    saved = json.loads(call("online", INSTANCES / "xor.txt", "--class", "conjunction", "--json").out)
    assert (saved["mistakes"], saved["bound"]) == (3, None) and "no conjunction fits" in saved["basis"]
    assert "it has halving" in call("online", INSTANCES / "xor.txt", "--class", "parity", "--method", "winnow").err
