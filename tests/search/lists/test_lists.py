"""Short and accurate decision lists."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.search import decision_lists
from solverlearn.search import deepening as restarts
from tests.search.alone import check_against, named, run_for, state_for, told
from tests.support import random_bits


def fewest_errors_by_rules(matrix, labels, weights, k):
    """For each number of rules, the fewest errors: the plain recurrence, without any bound or shortcut."""
    literals = [frozenset(np.flatnonzero(column == value).tolist()) for column in matrix.T for value in (0, 1)]
    tests = {frozenset.intersection(*term) for n in range(1, k + 1) for term in combinations(literals, n)}

    def errors(rows):
        return min(sum(weights[row] for row in rows if labels[row] == label) for label in (0, 1))

    @cache
    def solve(rows):
        best = {0: errors(rows)}
        for taken in {rows & test for test in tests} - {frozenset()} if best[0] else ():
            cost = errors(taken)
            for rules, later in solve(rows - taken).items():
                best[rules + 1] = min(best.get(rules + 1, cost + later), cost + later)
        return best

    return solve(frozenset(range(len(labels))))


@pytest.mark.parametrize("seed", range(18))
def test_every_goal_and_cap_agrees_with_the_plain_recurrence(seed, monkeypatch):
    monkeypatch.setattr(restarts, "_FIRST_BUDGET", 50)
    rng, k = np.random.default_rng(seed), 1 + seed % 2
    if seed % 5:
        matrix, labels = random_bits(*((18, 7) if k == 1 else (12, 4)), seed)
    else:
        matrix, labels = rng.integers(2, size=(20, 3)), rng.integers(2, size=20)
    weights = [1, *rng.choice([[1], [1, 2, 7], [1, 3, 10**8]][seed % 3], len(labels) - 1).tolist()]
    options = list(fewest_errors_by_rules(matrix, labels, weights, k).items())
    sample = sl.Sample(matrix, labels, weights=weights)
    concept_class, caps = sl.DecisionList(k), (int(rng.integers(1, 5)), int(rng.integers(1, 4)))
    check_against(options, sample, concept_class, concept_class.route(None).searches, *caps)
    check_against(options, sample, concept_class, named(concept_class, "contradictions", "branch and bound"), *caps)


@pytest.mark.parametrize("seed", range(4))
def test_local_search_alone_reaches_the_fewest_errors(seed):
    matrix, labels = random_bits(40, 7, seed)
    fewest = min(e for rules, e in fewest_errors_by_rules(matrix, labels, [1] * len(labels), 1).items() if rules <= 4)
    state = state_for(sl.Sample(matrix, labels), sl.DecisionList(), minimize="errors", max_size=4)
    run_for(5, [*named(sl.DecisionList(), "local search"), told(fewest)], state)
    assert (state.incumbent.errors, state.incumbent.search) == (fewest, "local search")


def planted(rules, rows):
    matrix = np.random.default_rng(0).integers(2, size=(rows, 2 * rules))
    return matrix, np.select([matrix[:, j] == 1 for j in range(rules)], [j % 2 for j in range(rules)], rules % 2)


def test_a_planted_list_is_recovered_through_wrong_labels():
    matrix, labels = planted(4, 300)
    labels[:3] ^= 1
    found = sl.learn(sl.Sample(matrix, labels), sl.DecisionList(), minimize="errors,size", max_size=4)
    assert (found.misclassified, found.concept.size, found.optimal) == ((1, 2, 3), 4, True)


def test_the_solver_finishes_what_the_search_has_no_memory_for(monkeypatch):
    monkeypatch.setattr(decision_lists, "MEMORY_BYTES", 0)
    found = sl.learn(sl.Sample(*planted(4, 200)), sl.DecisionList(), minimize="size")
    assert (found.concept.size, found.optimal) == (4, True)
    assert "clauses" in found.run.problem_size
