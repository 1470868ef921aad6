"""The searches for rules that may make errors, each alone and all together, held to brute force."""

import subprocess
import sys
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core import bits
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.rules import rule_induction as scoring
from solverlearn.search.rules import searches
from solverlearn.search.rules.column_bounds import begin_with_the_given
from solverlearn.search.rules.rule_induction import _grown, or_of_terms
from tests import oracle
from tests.rule_oracle import mixed_table
from tests.search.alone import in_a_worker, named, optima, run_for, state_for, told
from tests.support import random_bits, sample_of, truth_table, verdicts

WEIGHTS = [None, (1, 2, 5), (0, 3, 1000, 1001, 77777)]
CLASSES = [sl.DNF(), sl.CNF(), sl.Conjunction(), sl.MonotoneDisjunction(), sl.KCNF(2), sl.Rectangle()]
EXACT = ["branch and bound", "SAT with errors"]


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
    """Goals and caps on both sides of what can be had. Each allows some errors."""
    for size in (1, 2, 3):
        (errors,) = oracle.best(tiny, reachable, ("errors",), None, size)
        yield ("errors",), None, size
        yield ("size",), errors, None
        yield (), errors, size
        if errors > 1:
            yield ("size", "errors"), errors - 1, size


def check(tiny, concept_class, chosen, reachable, goals, max_errors, max_size):
    caps = {"max_errors": max_errors, "max_size": max_size}
    expected = oracle.best(tiny, reachable, goals, **caps)
    reached = optima(sample_of(tiny), concept_class, chosen, minimize=goals, **caps)
    assert reached == (None if expected is None else list(expected))


@pytest.fixture
def even_on_tiny_tables(monkeypatch):
    monkeypatch.setattr(searches, "_TINY_ROWS", 0)


@pytest.mark.usefixtures("even_on_tiny_tables")
@pytest.mark.parametrize("concept_class", CLASSES, ids=lambda concept_class: concept_class.name)
@pytest.mark.parametrize("name", EXACT)
def test_each_exact_search_alone_on_numbers_and_weights(concept_class, name):
    chosen = named(concept_class, "contradictions", name)
    for seed in range(3):
        tiny = noisy_table(seed)
        reachable = oracle.concepts(tiny, concept_class.name, concept_class.parameter)
        for question in questions(tiny, reachable):
            if question[1] != 0:
                check(tiny, concept_class, chosen, reachable, *question)


@pytest.mark.usefixtures("even_on_tiny_tables")
@pytest.mark.parametrize("concept_class", CLASSES, ids=lambda concept_class: concept_class.name)
def test_all_searches_together_with_literals_counted(concept_class):
    chosen = concept_class.route(None).portfolio
    for seed in range(6, 9):
        tiny = noisy_table(seed)
        reachable = oracle.concepts(tiny, concept_class.name, concept_class.parameter)
        (errors,) = oracle.best(tiny, reachable, ("errors",), None, 2)
        check(tiny, concept_class, chosen, reachable, ("errors", "literals"), None, 2)
        check(tiny, concept_class, chosen, reachable, ("literals", "errors"), errors, None)
        check(tiny, concept_class, chosen, reachable, ("literals", "size"), errors, None)
        check(tiny, concept_class, chosen, reachable, ("errors", "size"), None, None)


@cache
def large_case(seed):
    """Several words of rows under a formula with some labels flipped, and the fewest errors of 1, 2 and 3 terms."""
    rng, variables = np.random.default_rng(seed), 5 + seed % 2
    matrix = rng.integers(2, size=(140, variables))
    labels = (matrix[:, 0] & matrix[:, 1]) | (matrix[:, 2] & ~matrix[:, 3] & matrix[:, 4])
    labels[: 4 + seed] ^= 1
    weights = rng.choice([[1], [1, 2, 3]][seed // 2 % 2], len(labels))
    weights[-1] = 1
    cubes = np.array(list(product((0, 1, 2), repeat=variables)))
    covers = ((cubes[:, None] == matrix) | (cubes[:, None] == 2)).all(axis=2).astype(float)
    costs = np.where(labels, -weights, weights)
    useful = covers[covers @ np.minimum(costs, 0) < 0]

    def best_pair(costs):
        alone = useful @ costs
        return (alone[:, None] + alone - (useful * costs) @ useful.T).min()

    saved = [(covers @ costs).min(), best_pair(costs)]
    if variables == 5:
        saved.append(min(first @ costs + best_pair(costs * (1 - first)) for first in useful))
    return sl.Sample(matrix, labels, weights=weights), [int(weights @ labels + min(0, each)) for each in saved]


@pytest.mark.parametrize("seed", range(4))
def test_branch_and_bound_alone_finds_and_proves_the_fewest_errors(seed):
    sample, fewest = large_case(seed)
    chosen = named(sl.DNF(), "contradictions", "branch and bound")
    for size, errors in enumerate(fewest, 1):
        assert optima(sample, sl.DNF(), chosen, minimize="errors", max_size=size) == [errors]
        assert optima(sample, sl.DNF(), chosen, minimize="", max_size=size, max_errors=errors - 1) is None
    assert optima(sample, sl.DNF(), chosen, max_errors=fewest[1]) == [2]
    one_term = named(sl.Conjunction(), "branch and bound")
    assert optima(sample, sl.Conjunction(), one_term, minimize="errors") == fewest[:1]


@pytest.mark.parametrize("name", ["SAT with errors", "MaxSAT"])
@pytest.mark.parametrize("seed", range(3))
def test_each_solver_alone_finds_and_proves_the_fewest_errors(name, seed):
    sample, fewest = large_case(seed)
    assert optima(sample, sl.DNF(), named(sl.DNF(), name), minimize="errors", max_size=2) == [fewest[1]]


@pytest.mark.parametrize("name", ["annealing", "greedy growth"])
@pytest.mark.parametrize("seed", range(4))
def test_each_heuristic_alone_reaches_the_fewest_errors(name, seed):
    sample, fewest = large_case(seed)
    state = state_for(sample, sl.DNF(), minimize="errors", max_size=2)
    run_for(1, [*named(sl.DNF(), name), told(fewest[1])], state)
    assert (state.incumbent.errors, state.incumbent.search) == (fewest[1], name)


@pytest.mark.usefixtures("even_on_tiny_tables")
@pytest.mark.parametrize("concept_class", CLASSES, ids=lambda concept_class: concept_class.name)
@pytest.mark.parametrize("seed", range(6))
def test_annealing_alone_on_numbers_and_weights(concept_class, seed):
    tiny = noisy_table(seed)
    reachable = oracle.concepts(tiny, concept_class.name, concept_class.parameter)
    (fewest,) = oracle.best(tiny, reachable, ("errors",), None, 2)
    state = state_for(sample_of(tiny), concept_class, minimize="errors", max_size=2)
    begin_with_the_given(state)
    assert run_for(1, [*named(concept_class, "annealing"), told(fewest)], state).incumbent.errors == fewest


@pytest.mark.usefixtures("even_on_tiny_tables")
@pytest.mark.parametrize(
    "concept_class",
    [sl.Conjunction(), sl.Disjunction(), sl.MonotoneConjunction(), sl.MonotoneDisjunction(), sl.Rectangle()],
    ids=lambda concept_class: concept_class.name,
)
def test_the_bound_on_single_rules_is_exact_for_the_classes_of_one_rule(concept_class):
    for seed in range(6):
        tiny = mixed_table(seed, 14)
        (fewest,) = oracle.best(tiny, oracle.concepts(tiny, concept_class.name), ("errors",), None, 3)
        state = state_for(sample_of(tiny), concept_class, minimize="errors", max_size=3)
        run_portfolio(named(concept_class, "single rules"), state)
        assert state.lower == fewest


def test_branch_and_bound_in_a_worker():
    sample, fewest = large_case(0)
    chosen = list(map(in_a_worker, named(sl.DNF(), "branch and bound")))
    assert optima(sample, sl.DNF(), chosen, jobs=2, minimize="errors", max_size=1) == fewest[:1]


def planted(rows, flipped, weights=None):
    matrix = np.random.default_rng(0).integers(2, size=(rows, 40))
    labels = matrix[:, :9].reshape(rows, 3, 3).all(axis=2).any(axis=1)
    labels[:flipped] ^= True
    return sl.Sample(matrix, labels.astype(int), weights=weights)


def test_annealing_finds_a_planted_formula():
    state = state_for(planted(600, 12), sl.DNF(), minimize="errors", max_size=3)
    best = run_for(1, [*named(sl.DNF(), "annealing"), told(12)], state).incumbent
    assert (bits.members(best.wrong), best.literals) == (list(range(12)), 9)


def test_flipped_labels_are_found_and_proved_fewest_the_same_way_each_time():
    asked = {"minimize": "errors", "jobs": 1, "time_limit": None}
    first, second = (sl.learn(planted(200, 3), sl.KTermDNF(3), **asked) for _ in range(2))
    assert (first.errors, first.optimal, first.concept.literals) == (3, True, 9)
    assert first.concept == second.concept


@pytest.mark.parametrize("concept_class", [sl.KTermDNF(3), sl.Conjunction()], ids=["terms", "one term"])
def test_branching_agrees_with_sat_on_several_words_of_rows_and_literals(concept_class):
    sample = planted(140, 1, [2 + row % 3 for row in range(140)])
    if concept_class == sl.Conjunction():
        sample = sample.take(range(70))
    first, second = (optima(sample, concept_class, named(concept_class, name), minimize="errors") for name in EXACT)
    assert first == second > [0]


def test_a_bound_from_branching_can_be_certified():
    sample = sl.Sample(*random_bits(50, 6, seed=1))
    outcome = sl.learn(sample, sl.KTermDNF(2), minimize="errors", certify=True, jobs=1, time_limit=None)
    assert outcome.objectives[0].certificate.kind is not None
    assert verdicts(outcome, sample) == {"checked"}


@pytest.mark.parametrize(
    "concept_class,size,kind", [(sl.DNF(), 15, "clique"), (sl.CNF(), 15, "clique"), (sl.DecisionTree(), 57, "leaves")]
)
def test_a_contradiction_does_not_cost_the_short_certificate(concept_class, size, kind):
    cube = truth_table(5, lambda *row: sum(row) % 2)
    rows = [*product((0, 1), repeat=5), (0, 0, 0, 0, 0)]
    sample = sl.Sample(rows, [*cube.labels.astype(int), 1], positive=1)
    found = sl.learn(sample, concept_class, minimize="errors,size", certify=True, jobs=1, time_limit=None)
    assert (found.errors, found.optimal, found.concept.size >= size) == (1, True, True)
    assert [objective.certificate.kind for objective in found.objectives] == ["clash", kind]
    assert verdicts(found, sample) == {"checked"}


@pytest.mark.parametrize("seed", range(8))
def test_the_majority_alone_settles_the_size_at_the_unavoidable_errors(seed):
    rng = np.random.default_rng(seed)
    matrix, labels = rng.integers(2, size=(40, 4)), rng.integers(2, size=40)
    cubes = np.array(list(product((0, 1, 2), repeat=4)))
    covers = ((cubes[:, None] == matrix) | (cubes[:, None] == 2)).all(axis=2)
    votes = (matrix[:, None] == matrix).all(axis=2) @ (2 * labels - 1)
    allowed = covers[~covers[:, votes < 0].any(axis=1)][:, votes > 0]
    allowed = np.unique(allowed, axis=0)
    size = next(n for n in range(9) if any(np.any(some, axis=0).all() for some in combinations(allowed, n) if n))
    unavoidable = int((votes * (2 * labels - 1) < 0).sum() + (votes == 0).sum() // 2)
    state = state_for(sl.Sample(matrix, labels, positive=1), sl.DNF(), max_errors=unavoidable)
    run_portfolio(named(sl.DNF(), "majority"), state)
    assert (state.lower, state.incumbent.size, state.incumbent.errors) == (size, size, unavoidable)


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
    state = state_for(sl.Sample(rows, [1] * 50 + [0] * 22, positive=1), sl.DNF(), minimize="errors", max_size=1)
    formulas, table = or_of_terms(state), state.table
    assert formulas.errors([_grown(formulas, np.arange(len(table.columns)), table.everything, [], 1)]) == 20
