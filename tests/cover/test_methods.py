"""Each method of the smallest-DNF search, run alone, against a minimum found by brute force."""

from functools import cache
from itertools import combinations, islice, product

import numpy as np
import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

import solverlearn as sl
from solverlearn.core import bits
from solverlearn.core.board import Context
from solverlearn.core.deadline import Deadline
from solverlearn.cover import schedule
from solverlearn.cover.balancing import bound_by_balance
from solverlearn.cover.branching import Tree
from solverlearn.cover.clique import grow_cliques
from solverlearn.cover.fewest_literals import relax_literals
from solverlearn.cover.instance import instance_of, needed_part, useful_part
from solverlearn.cover.kernels.packing import GAVE_UP, NO_COVER, pack, packing_for
from solverlearn.cover.kernels.pricing import ALLOWANCE, HEAVIEST, price, pricing_for
from solverlearn.cover.lazy_sat import LazySat
from solverlearn.cover.ledger import Cover, Ledger
from solverlearn.cover.local_search import search_locally
from solverlearn.cover.pool import Pool
from solverlearn.cover.relaxation import relax
from solverlearn.lab import families, hardness
from tests.support import random_bits, verdicts

SEEDS = range(25)


@cache
def case(seed):
    """A sample, and the rows and length of every term that rejects all its negatives."""
    variables = 5 + seed % 4
    matrix, labels = random_bits(25 + 6 * (seed % 7), variables, seed)
    terms = []
    for cube in product((0, 1, None), repeat=variables):
        fixed = [j for j, value in enumerate(cube) if value is not None]
        covered = (matrix[:, fixed] == [cube[j] for j in fixed]).all(axis=1)
        if covered.any() and labels[covered].all():
            terms.append((frozenset(np.flatnonzero(covered).tolist()), len(fixed)))
    return sl.Sample(matrix, labels), terms


@cache
def minimum(seed, per_term=1, per_literal=0):
    sample, terms = case(seed)
    terms = [
        (rows, n) for rows, n in set(terms) if not any(rows <= r and n >= m and (r, m) != (rows, n) for r, m in terms)
    ]
    formula = WCNF()
    for row in np.flatnonzero(sample.labels):
        formula.append([i for i, (rows, _) in enumerate(terms, 1) if row in rows])
    for i, (_, length) in enumerate(terms, 1):
        formula.append([-i], weight=per_term + per_literal * length)
    with RC2(formula) as solver:
        solver.compute()
        return solver.cost


def prepared(sample, counts_literals=False, most_terms=None):
    table = useful_part(sl.DNF().route(None).reduction.apply(sample, Context(Deadline())).image)
    table = table if counts_literals else needed_part(table)
    instance = instance_of(table)
    ledger = Ledger(instance.positives.rows, counts_literals, most_terms, None, None)

    def check(news):
        if isinstance(news, Cover):
            covered = bits.of(row for term in news.terms for row in bits.members(instance.positives.covered(term)))
            assert covered == instance.positives.everything
            assert not any(map(instance.negatives.covered, news.terms))

    ledger.publish = check
    return table, instance, ledger


def run(method, ledger, slices):
    for _ in islice(method, slices):
        if ledger.settled:
            break


@pytest.mark.parametrize("seed", SEEDS)
def test_cliques_bound_from_below_and_local_search_from_above(seed):
    _, instance, ledger = prepared(case(seed)[0])
    run(grow_cliques(instance, ledger, seed), ledger, 30)
    run(search_locally(instance, ledger, seed), ledger, 45)
    assert minimum(seed) - 2 <= ledger.lower <= minimum(seed) == ledger.upper


@pytest.mark.parametrize("seed", SEEDS[:8])
def test_sat_alone(seed):
    table, instance, ledger = prepared(case(seed)[0])
    run(LazySat(table, instance, ledger, Context(Deadline())).run(), ledger, 3_000)
    assert ledger.lower == ledger.upper == minimum(seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_lp_alone(seed):
    _, instance, ledger = prepared(case(seed)[0])
    run(relax(instance, ledger, seed, Deadline()), ledger, 10_000)
    assert ledger.lower == ledger.upper == minimum(seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_lp_alone_on_literals(seed):
    _, instance, ledger = prepared(case(seed)[0], counts_literals=True)
    run(relax_literals(instance, ledger, seed, Deadline()), ledger, 10_000)
    assert ledger.lower == ledger.upper == minimum(seed, 0, 1)


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_size_then_literals(seed, monkeypatch):
    monkeypatch.setattr(schedule, "_BEFORE_COMPILED", 0.0)
    outcome = sl.learn(case(seed)[0], minimize="size,literals", jobs=1)
    assert outcome.optimal
    assert (outcome.concept.size, outcome.concept.literals) == divmod(minimum(seed, 1000, 1), 1000)


@pytest.mark.parametrize("seed", SEEDS)
def test_pricing_finds_the_heaviest_term_and_listing_every_maximal_one(seed):
    sample, terms = case(seed)
    _, instance, _ = prepared(sample)
    weights = dict(
        zip(instance.positives.origins, np.random.default_rng(seed).integers(0, 9, 99).tolist(), strict=False)
    )
    weighted = list(zip(instance.positives.rows, weights.values(), strict=True))
    loads = {rows: sum(weights[row] for row in rows) for rows, _ in terms}
    search = pricing_for(instance, weighted, 0, 0, HEAVIEST, 1000)
    assert price(search, np.zeros((0, 0), np.uint64), 10**9)
    assert search.state[ALLOWANCE] == max(loads.values())

    pool, allowance = Pool(instance, seed), max(loads.values()) // 3
    list(pool.add(instance.positives.row_words[:1]))
    list(pool.complete_above(weighted, allowance))
    covers = map(instance.positives.covered, pool.terms(range(pool.size)))
    listed = [frozenset(instance.positives.origins[p] for p in bits.members(cover)) for cover in covers]
    maximal = {rows for rows in loads if not any(rows < other for other in loads)}
    assert len(set(listed)) == len(listed)
    assert {rows for rows in maximal if loads[rows] > allowance} <= set(listed) <= maximal


@pytest.mark.parametrize("seed", SEEDS)
def test_balanced_weights_never_prove_too_much(seed):
    _, instance, ledger = prepared(case(seed)[0])
    for _ in zip(
        range(40), search_locally(instance, ledger, seed), bound_by_balance(instance, ledger, seed), strict=False
    ):
        assert ledger.lower <= minimum(seed) <= ledger.upper
        if ledger.settled:
            break


def test_balanced_weights_settle_a_planted_formula():
    matrix = np.random.default_rng(0).integers(2, size=(3000, 40))
    labels = matrix[:, :12].reshape(-1, 3, 4).all(axis=2).any(axis=1)
    _, instance, ledger = prepared(sl.Sample(matrix, labels))
    groups = (np.flatnonzero(matrix[instance.positives.origins, j : j + 4].all(axis=1)) for j in (0, 4, 8))
    ledger.offer([instance.closure(group) for group in groups])
    run(bound_by_balance(instance, ledger, 0), ledger, 100)
    assert ledger.lower == ledger.upper == 3


def decide(sample, target, narrow, ledger=None):
    """Branch and price from a poor pool, so that it has to find nearly all its terms by listing."""
    _, instance, own_ledger = prepared(sample)
    pool = Pool(instance, 0)
    list(pool.add(instance.positives.row_words))
    tree = Tree(pool, ledger or own_ledger, list(range(len(instance.positives.rows))), target, narrow)
    search = tree.search()
    try:
        while True:
            next(search)
    except StopIteration as end:
        if end.value is not None:
            own_ledger.offer(end.value)
        return end.value, tree.nodes


@pytest.mark.parametrize("narrow,patience", [(0.0, 5000), (0.3, 5000), (9, 5000), (0.3, 0), (9, 0)])
@pytest.mark.parametrize("seed", SEEDS)
def test_branching_decides_both_sides_of_the_minimum(seed, narrow, patience, monkeypatch):
    monkeypatch.setattr("solverlearn.cover.branching._PACKING_PATIENCE", patience)
    assert decide(case(seed)[0], minimum(seed) - 1, narrow)[0] is None
    assert len(decide(case(seed)[0], minimum(seed), narrow)[0]) == minimum(seed)


def grotzsch_successor():
    """The 23-vertex Mycielski graph needs 5 colours, though its LP bound is only 3.25."""
    return hardness.colouring_sample(families.mycielski(4))


@pytest.mark.parametrize("narrow", [0.0, 0.3])
def test_branching_closes_a_wide_gap(narrow):
    terms, nodes = decide(grotzsch_successor(), 4, narrow)
    assert terms is None
    assert nodes > 10
    assert len(decide(grotzsch_successor(), 5, narrow)[0]) == 5


def test_a_second_process_skips_what_the_first_has_closed():
    ledger = prepared(grotzsch_successor())[2]
    _, nodes = decide(grotzsch_successor(), 4, 0.1, ledger)
    ledger.backwards = True
    assert decide(grotzsch_successor(), 4, 0.1, ledger) == (None, 3)
    assert nodes > 3
    assert decide(grotzsch_successor(), 5, 0.1, ledger)[0] is not None


@pytest.mark.parametrize("goal", ["size", "literals", "size,literals"])
def test_dual_weights_certify_a_bound(goal, monkeypatch):
    monkeypatch.setattr(LazySat, "run", lambda self: iter(()))
    monkeypatch.setattr(schedule, "grow_cliques", lambda *arguments: iter(()))
    sample = case(3)[0]
    outcome = sl.learn(sample, minimize=goal, certify=True, jobs=1)
    assert outcome.optimal
    assert {objective.certificate.kind for objective in outcome.objectives} == {"weights"}
    assert verdicts(outcome, sample) == {"checked"}


def test_one_seed_gives_one_formula():
    sample = sl.Sample(*random_bits(110, 11, 1))
    first, second = (sl.learn(sample, jobs=1, seed=4) for _ in range(2))
    assert first.optimal
    assert first.concept == second.concept


def test_two_processes_agree_with_one():
    sample = sl.Sample(*random_bits(110, 11, 2))
    alone, together = (sl.learn(sample, jobs=jobs) for jobs in (1, 2))
    assert alone.optimal
    assert together.optimal
    assert alone.concept.size == together.concept.size


@pytest.mark.parametrize("seed", SEEDS)
def test_packing_finds_a_cover_exactly_where_there_is_one_whatever_the_weights(seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([9, 70, 140]))
    holds = rng.random((rows, 100)) < (0.3 if rows < 10 else 0.6)
    terms, order = np.sort(rng.choice(100, 14, replace=False)), rng.permutation(rows)
    weights = rng.integers(1000, size=rng.integers(rows + 1))
    for target in range(1, 7):
        exists = any(holds[:, list(some)].any(axis=1).all() for some in combinations(terms, target))
        packing = packing_for(len(terms), rows, weights, target)
        count = pack(packing, bits.flags_to_words(holds), terms, order, 10**9)
        if exists:
            assert 0 < count <= target and holds[:, terms[packing.chosen[:count]]].any(axis=1).all()
        else:
            assert count == NO_COVER
    assert pack(packing_for(len(terms), rows, weights, 6), bits.flags_to_words(holds), terms, order, 1) == GAVE_UP
