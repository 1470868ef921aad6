"""The searches that allow errors, each alone and all together, held to brute force."""

import subprocess
import sys
from itertools import islice

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core import bits
from solverlearn.core.board import Context, Goal
from solverlearn.core.deadline import Deadline
from solverlearn.cover.noisy import scoring, search
from solverlearn.cover.noisy.growing import _grown
from solverlearn.cover.noisy.local_search import search_locally
from solverlearn.cover.noisy.task import Task
from solverlearn.engine import attempt, by_sat
from solverlearn.engine.request import request_for
from tests import oracle
from tests.support import random_bits, sample_of, verdicts

WEIGHTS = [None, (1, 2, 5), (0, 3, 1000, 1001, 77777)]
CLASSES = [sl.DNF(), sl.CNF(), sl.Conjunction(), sl.MonotoneDisjunction(), sl.KCNF(2), sl.Rectangle()]


def noisy_table(seed, rows=11):
    """Random labels, some of them on equal rows."""
    rng = np.random.default_rng(seed)

    def cells(alphabet):
        return tuple(alphabet[i] for i in rng.integers(len(alphabet), size=rows))

    alphabets = [(0, 1), (0, 1), (0, 1), (2, 3, 5) if seed % 2 else (0, 1)]
    weights = WEIGHTS[seed % len(WEIGHTS)]
    return oracle.Tiny(
        tuple(map(cells, alphabets)), (0, 1, *cells((0, 1))[2:]), weights and (1, 1, *cells(weights)[2:])
    )


def questions(tiny, reachable):
    """Goals and caps on both sides of what can be had."""
    for size in (1, 2, 3):
        (errors,) = oracle.best(tiny, reachable, ("errors",), None, size)
        yield ("errors",), None, size
        yield ("size",), errors, None
        yield (), errors, size
        if errors > 1:
            yield ("size", "errors"), errors - 1, size
    yield ("errors", "size"), None, None


def check(tiny, concept_class, reachable, goals, max_errors, max_size):
    caps = {"max_errors": max_errors, "max_size": max_size}
    outcome = sl.learn(sample_of(tiny), concept_class, minimize=goals, jobs=1, **caps)
    expected = oracle.best(tiny, reachable, goals, **caps)
    if expected is None:
        assert isinstance(outcome, sl.Refuted)
    else:
        assert [(goal.value, goal.lower_bound) for goal in outcome.objectives] == [(v, v) for v in expected]


def nothing(*arguments):
    yield from ()


@pytest.fixture
def without_fallback(monkeypatch):
    """Tiny samples reach the searches, and the engine's solver is not there to finish for them."""
    solve_by_sat = by_sat.solve_by_sat

    def only_without_errors(problem, table, board, lazy):
        assert board.caps.errors == 0 or not table.columns
        solve_by_sat(problem, table, board, lazy)

    monkeypatch.setattr(search, "_TINY_ROWS", 0)
    monkeypatch.setattr(search, "_BEFORE_COMPILED", 0)
    monkeypatch.setattr(by_sat, "solve_by_sat", only_without_errors)
    monkeypatch.setattr("solverlearn.engine.job.smaller_witnesses", nothing)


@pytest.mark.usefixtures("without_fallback")
@pytest.mark.parametrize("concept_class", CLASSES, ids=lambda concept_class: concept_class.name)
@pytest.mark.parametrize("alone", ["_branch_and_bound", "_by_sat"])
def test_each_exact_method_alone(concept_class, alone, monkeypatch):
    for method in {"_branch_and_bound", "_by_sat", "_local_search", "grow_formula"} - {alone}:
        monkeypatch.setattr(search, method, nothing)
    for seed in range(3):
        tiny = noisy_table(seed)
        reachable = oracle.concepts(tiny, concept_class.name, concept_class.parameter)
        for question in questions(tiny, reachable):
            check(tiny, concept_class, reachable, *question)


@pytest.mark.usefixtures("without_fallback")
@pytest.mark.parametrize("concept_class", CLASSES, ids=lambda concept_class: concept_class.name)
def test_all_methods_together_with_literals_counted(concept_class):
    for seed in range(6, 9):
        tiny = noisy_table(seed)
        reachable = oracle.concepts(tiny, concept_class.name, concept_class.parameter)
        (errors,) = oracle.best(tiny, reachable, ("errors",), None, 2)
        check(tiny, concept_class, reachable, ("errors", "literals"), None, 2)
        check(tiny, concept_class, reachable, ("literals", "errors"), errors, None)
        check(tiny, concept_class, reachable, ("literals", "size"), errors, None)


def task_for(sample, concept_class, size):
    request = request_for(sample, concept_class, minimize="errors", max_size=size)
    trial = attempt.Attempt(sample, request, Context(Deadline()))
    task = Task(trial.table, trial.board(request.caps(sample), Goal.ERRORS), concept_class != sl.DNF())
    task.offer([[]])
    return task


@pytest.mark.parametrize("concept_class", [sl.DNF(), sl.KCNF(2)], ids=["terms", "one term"])
@pytest.mark.parametrize("seed", range(6))
def test_annealing_alone_reaches_the_fewest_errors(concept_class, seed):
    tiny = noisy_table(seed)
    reachable = oracle.concepts(tiny, concept_class.name, concept_class.parameter)
    task = task_for(sample_of(tiny), concept_class, 2)
    list(islice(search_locally(task), 6))
    assert (task.board.best.errors,) == oracle.best(tiny, reachable, ("errors",), None, 2)


def planted(rows, flipped, weights=None):
    matrix = np.random.default_rng(0).integers(2, size=(rows, 40))
    labels = matrix[:, :9].reshape(rows, 3, 3).all(axis=2).any(axis=1)
    labels[:flipped] ^= True
    return sl.Sample(matrix, labels.astype(int), weights=weights)


def test_annealing_on_samples_of_the_variables_finds_a_planted_formula(monkeypatch):
    monkeypatch.setattr(scoring, "_WORDS_A_SCAN", 0)
    monkeypatch.setattr(scoring, "_FEWEST_CANDIDATES", 40)
    task = task_for(planted(600, 12), sl.DNF(), 3)
    list(islice(search_locally(task), 30))
    assert (bits.members(task.board.best.wrong), task.board.best.literals) == (list(range(12)), 9)


def test_flipped_labels_are_found_and_proved_fewest_the_same_way_each_time():
    first, second = (sl.learn(planted(200, 3), sl.KTermDNF(3), minimize="errors", jobs=1) for _ in range(2))
    assert (first.errors, first.optimal, first.concept.literals) == (3, True, 9)
    assert first.concept == second.concept


@pytest.mark.usefixtures("without_fallback")
@pytest.mark.parametrize("concept_class", [sl.KTermDNF(3), sl.Conjunction()], ids=["terms", "one term"])
def test_branching_agrees_with_sat_on_several_words_of_rows_and_literals(concept_class, monkeypatch):
    sample = planted(140, 1, [2 + row % 3 for row in range(140)])
    if concept_class == sl.Conjunction():
        sample = sample.take(range(70))
    objectives = []
    for other in ("_by_sat", "_branch_and_bound"):
        with monkeypatch.context() as patch:
            for method in (other, "_local_search", "grow_formula"):
                patch.setattr(search, method, nothing)
            objectives.append(sl.learn(sample, concept_class, minimize="errors", jobs=1).objectives[0])
    assert objectives[0].value == objectives[0].lower_bound == objectives[1].value == objectives[1].lower_bound > 0


def test_a_bound_from_branching_can_be_certified():
    sample = sl.Sample(*random_bits(50, 6, seed=1))
    outcome = sl.learn(sample, sl.KTermDNF(2), minimize="errors", certify=True, jobs=1)
    assert outcome.objectives[0].certificate.kind is not None
    assert verdicts(outcome, sample) == {"checked"}


@pytest.mark.parametrize("weights", [[1, 1, 0, 1], [5, 2, 2, 5], [1, 2, 3, 4, 5, 6, 7], [10**9, 1, 0]])
def test_layers_add_up_to_the_weights(weights):
    layers, amounts = scoring.layers_of(np.array(weights))
    assert (amounts @ bits.words_to_flags(layers, len(weights))).tolist() == weights


def test_an_easy_sample_needs_no_compiler():
    script = (
        "import sys, itertools, solverlearn as sl\n"
        "rows = list(itertools.product((0, 1), repeat=5))\n"
        "labels = [int((a and b or c and d) != (i == 0)) for i, (a, b, c, d, _) in enumerate(rows)]\n"
        "print(sl.learn(sl.Sample(rows, labels), sl.KTermDNF(2), minimize='errors').errors, 'numba' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["1", "False"]


def test_a_first_term_may_end_on_a_variable_of_little_information_gain():
    # x1 picks out a pure few and has the gain; x2 sheds two negatives at no cost, and nothing else beats "always".
    rows = [[1, 1]] * 10 + [[0, 1]] * 40 + [[0, 1]] * 20 + [[0, 0]] * 2
    sample = sl.Sample(rows, [1] * 50 + [0] * 22, positive=1)
    request = request_for(sample, sl.DNF(), None, "errors", None, 1)
    tried = attempt.Attempt(sample, request, Context(Deadline()))
    board = tried.board(request.caps(sample), Goal.ERRORS)
    task, table = Task(tried.table, board, one_term=False), tried.table
    assert task.errors([_grown(task, np.arange(len(table.columns)), table.everything, [], 1)]) == 20
