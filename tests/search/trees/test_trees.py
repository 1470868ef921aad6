"""Decision trees, on samples large enough to need every part of the search."""

import json
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial
from itertools import product

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.classes.decision_tree import BranchingTree
from solverlearn.core import limits
from solverlearn.output.exports import export
from solverlearn.output.summary import rule_lines
from solverlearn.search import deepening as restarts
from solverlearn.search.trees import dynamic_programming, searches
from tests.search.alone import check_against, in_a_worker, named, optima
from tests.support import fuzz_count, random_bits, truth_table, verdicts


def fewest_errors_by_splits(matrix, labels, weights, depth, support=1):
    """For each number of splits, the fewest errors: the plain recurrence, without any bound or shortcut."""
    tests = {frozenset(np.flatnonzero(column).tolist()) for column in matrix.T}

    @cache
    def solve(rows, depth):
        best = {0: min(sum(weights[row] for row in rows if labels[row] != label) for label in set(labels))}
        for side in {rows & test for test in tests} if depth and best[0] else ():
            if support <= len(side) <= len(rows) - support:
                for (a, x), (b, y) in product(solve(side, depth - 1).items(), solve(rows - side, depth - 1).items()):
                    best[a + b + 1] = min(best.get(a + b + 1, x + y), x + y)
        return best

    return solve(frozenset(range(len(labels))), matrix.shape[1] if depth is None else depth)


def mixed_table(seed, count, labels):
    """Numbers with and without gaps, categories and bits; and a column of bits for each of their literals."""
    rng = np.random.default_rng(seed)
    fine, coarse = rng.integers(3 * count, size=count) / 2, rng.choice([2, 3, 5, 8, np.nan], count)
    colour, bit = rng.choice(["red", "blue", "green", None], count), rng.integers(2, size=count)
    y = np.where(rng.random(count) < 0.5, (fine // 7 + bit) % labels, rng.integers(labels, size=count)).astype(int)
    y[:labels], weights = range(labels), rng.choice([[1], [1, 2, 7], [1, 3, 10**8]][seed % 3], count).tolist()
    tests = [bit, np.isnan(coarse), *(colour == each for each in set(colour))]
    tests += [side for column in (fine, coarse) for cut in set(column) for side in (column > cut, column <= cut)]
    columns = {"fine": fine, "coarse": coarse, "colour": colour, "bit": bit}
    return sl.Sample(columns, y, weights=[1, *weights[1:]]), np.array(tests).T, y.tolist(), [1, *weights[1:]]


def multiplexer(a, b, *inputs):
    return inputs[2 * a + b]


@pytest.fixture(params=["plain", "pairs", "sweeps", "cramped"])
def conditions(request, monkeypatch):
    """Without kernels or with each; or with tiny turns, cores and memory, as on a sample far too large for a test."""
    monkeypatch.setattr(dynamic_programming, "_HARD", 0 if request.param in ("pairs", "sweeps") else 10**12)
    if request.param == "sweeps":
        monkeypatch.setattr(dynamic_programming, "_MOST_PAIRS", 0)
        monkeypatch.setattr(dynamic_programming, "SLICE", 50)
    if request.param == "cramped":
        monkeypatch.setattr(restarts, "_FIRST_BUDGET", 50)
        monkeypatch.setattr(searches, "_SMALL_CORE", 4)
        monkeypatch.setattr(searches, "_CLIQUE_ROWS", 6)
        monkeypatch.setattr(dynamic_programming, "MEMORY_BYTES", 300_000)
        monkeypatch.setattr(searches, "MEMORY_BYTES", 20_000)


@pytest.mark.parametrize("seed", range(8))
def test_every_goal_and_cap_agrees_with_the_plain_recurrence(seed, conditions):
    rng = np.random.default_rng(seed)
    if seed % 4:
        matrix, labels = random_bits(26, 6, seed)
    else:
        matrix, labels = rng.integers(2, size=(40, 5)), rng.integers(2, size=40)
    weights = rng.choice([[1], [1, 2, 7], [1, 3, 10**8]][seed % 3], len(labels)).tolist()
    weights[0] = 1
    sample = sl.Sample(matrix, labels, weights=weights)
    for depth in (None, 2, 3, 4):
        options = [(2 * n + 1, e) for n, e in fewest_errors_by_splits(matrix, labels, weights, depth).items()]
        concept_class = sl.DecisionTree(depth)
        chosen = concept_class.route(None).searches
        check_against(options, sample, concept_class, chosen, int(rng.integers(1, 18)), int(rng.integers(1, 6)))


@pytest.mark.parametrize("seed", range(fuzz_count(6)))
def test_mixed_columns_and_many_labels_agree_with_the_plain_recurrence(seed, conditions):
    for depth, count in (2, 60), (3, 18):
        sample, matrix, labels, weights = mixed_table(seed, count, 2 + seed // 2 % 3)
        tree, support = sl.DecisionTree(depth), 1 + 3 * (seed % 2)
        fewest = fewest_errors_by_splits(matrix, labels, weights, depth, support)
        ask = partial(optima, sample, tree, tree.route(None).searches, min_support=support if support > 1 else None)
        assert ask(penalty=Fraction(3, 2)) == [min(2 * errors + 3 * splits for splits, errors in fewest.items())]
        for most in (2, 4, 7):
            errors, splits = min((errors, splits) for splits, errors in fewest.items() if splits <= most)
            assert ask(minimize="errors,size", max_size=2 * most + 1) == [errors, 2 * splits + 1]


def test_processes_that_share_the_root_prove_the_same_minimum():
    sample, matrix, labels, weights = mixed_table(0, 40, 3)
    [search] = named(tree := sl.DecisionTree(3), "dynamic programming")
    least = min(fewest_errors_by_splits(matrix, labels, weights, 3).values())
    assert optima(sample, tree, [replace(search, alone=0)], jobs=2, minimize="errors") == [least]


@pytest.mark.parametrize("seed", range(4))
def test_each_exact_search_alone(seed):
    matrix, labels = random_bits(40, 6, seed)
    sample, tree = sl.Sample(matrix, labels), sl.DecisionTree()
    fewest = fewest_errors_by_splits(matrix, labels, [1] * len(labels), None)
    for name, errors in (
        ("perfect trees", 0),
        ("rising sizes", 5),
        ("dynamic programming", 0),
        ("dynamic programming", 5),
    ):
        nodes = 1 + 2 * min(splits for splits in fewest if fewest[splits] <= errors)
        assert optima(sample, tree, named(tree, name), max_errors=errors) == [nodes]


def test_the_search_runs_in_a_worker():
    chosen = [replace(in_a_worker(each), alone=0) for each in named(sl.DecisionTree(), "dynamic programming")]
    assert optima(truth_table(6, multiplexer), sl.DecisionTree(), chosen, jobs=2) == [15]


def test_the_two_routes_agree_beyond_brute_force():
    for seed, depth in enumerate((None, 3, 4, None)):
        sample = sl.Sample(*random_bits(13, 7, seed))
        dp, sat = (sl.learn(sample, sl.DecisionTree(depth), method=method) for method in ("dp", "sat"))
        assert dp.optimal
        assert dp.objectives == sat.objectives


def test_the_multiplexer_needs_fifteen_nodes_which_greedy_splitting_misses():
    sample = truth_table(6, multiplexer)
    found = sl.learn(sample, sl.DecisionTree(), certify=True)
    assert (found.concept.size, found.optimal) == (15, True)
    assert max(b.upper or 0 for b in found.run.history) > 15
    assert found.objectives[0].certificate.kind == "leaves"
    assert verdicts(found, sample) == {"checked"}


def test_a_forged_list_of_leaves_is_caught():
    sample = truth_table(3, lambda a, b, c: a ^ b)
    found = sl.learn(sample, sl.DecisionTree(), certify=True)
    (goal,) = found.objectives
    for members in ([0, 1, 2, 4], [0, 0, 2, 4], [0, 2, 4], [0, 2, 4, 99], [-1, 0, 2, 4], "0246"):
        forged = replace(goal, certificate=replace(goal.certificate, evidence={"members": members}))
        assert "false" in verdicts(replace(found, objectives=(forged,)), sample)


def test_parity_needs_its_full_depth():
    sample = truth_table(4, lambda *row: sum(row) % 2)
    refuted = sl.learn(sample, sl.DecisionTree(3), certify=True)
    assert isinstance(refuted, sl.Refuted)
    assert verdicts(refuted, sample) == {"checked"}
    assert sl.learn(sample, sl.DecisionTree(4)).concept.size == 31


def test_a_tree_is_printed_indented_and_each_row_reaches_one_leaf():
    sample = truth_table(3, lambda a, b, c: b if a else c)
    lines = rule_lines(sl.learn(sample, sl.DecisionTree()), sample)
    assert [(line.text, line.rows) for line in lines] == [
        ("if x1:", None),
        ("    if x2: 1", 2),
        ("    else: 0", 2),
        ("else if x3: 1", 2),
        ("else: 0", 2),
    ]


def test_asking_in_another_order_is_no_other_solution():
    xor = sl.learn(truth_table(2, lambda a, b: a ^ b), sl.DecisionTree(), solutions=5)
    assert (xor.alternatives.concepts, xor.alternatives.complete) == ((), True)
    twins = sl.learn(sl.Sample([[0, 0], [1, 1]], [0, 1]), sl.DecisionTree(), solutions=5)
    assert {str(twins.concept), *map(str, twins.alternatives.concepts)} == {
        f"if {name} then true else false" for name in ("x1", "x2")
    }


def test_labels_that_alternate_along_one_column_give_a_tree_within_the_nesting_limit(tmp_path):
    values = np.arange(3 * limits.FORMULA_NESTING)
    sample = sl.Sample(values[:, None] + 0.5, values % 2)
    found = sl.learn(sample, sl.DecisionTree(), minimize=())
    sl.save(found, tmp_path / "tree.json")
    assert sl.load(tmp_path / "tree.json").concept == found.concept
    assert all(export([found], form) for form in ("python", "sql", "sympy"))


def test_a_saved_tree_that_is_too_deep_is_refused():
    node = True
    for _ in range(limits.FORMULA_NESTING + 1):
        node = {"if": {"feature": "x1", "op": "==", "value": 1}, "then": node, "else": False}
    assert BranchingTree.from_json({"tree": node["then"]}).size == 2 * limits.FORMULA_NESTING + 1
    with pytest.raises(sl.InputError, match="levels in a tree"):
        BranchingTree.from_json(json.loads(json.dumps({"tree": node})))
