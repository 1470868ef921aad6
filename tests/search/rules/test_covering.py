"""Each search for a smallest DNF, run alone through the portfolio, against a minimum found by brute force."""

import pickle
from dataclasses import replace
from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

import solverlearn as sl
from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.encodings.terms import formula_of
from solverlearn.lab import hardness
from solverlearn.proofs.evidence import holds
from solverlearn.search.base import finished
from solverlearn.search.portfolio import Worker, run_portfolio, scheduler_for
from solverlearn.search.rules import branch_and_price, column_generation, searches
from solverlearn.search.rules import branch_and_price as covering_lp
from solverlearn.search.rules.branch_and_price import (
    GAVE_UP,
    NO_COVER,
    BranchAndPrice,
    ClosedTree,
    Pool,
    pack,
    packing_for,
)
from solverlearn.search.rules.instance import Covering, DualSolution
from solverlearn.search.rules.pricing import ALLOWANCE, HEAVIEST, price, pricing_for
from solverlearn.search.state import Note
from tests.search.alone import in_a_worker, named, optima, run_for, state_for, told
from tests.support import random_bits, verdicts

SEEDS = range(25)


@cache
def case(seed, thresholds=False):
    """A sample, and the rows and length of every term that rejects all its negatives."""
    variables = 5 + seed % 4
    matrix, labels = random_bits(25 + 6 * (seed % 7), variables, seed)
    if thresholds:  # Of three numbers, so that some literals imply others.
        numbers = np.random.default_rng(seed).integers(4, size=(len(labels), 3))
        matrix = np.column_stack([numbers[:, j % 3] > j // 3 for j in range(variables)])
        matrix, firsts = np.unique(matrix, axis=0, return_index=True)
        labels = labels[firsts]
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


def memorised(sample, **settings):
    """A state that knows only the worst cover, with one term for each positive."""
    state = state_for(sample, sl.DNF(), **settings)
    run_portfolio(named(sl.DNF(), "memorising", method="memorize"), state)
    return state


def alone(sample, *names, **settings):
    state = memorised(sample, **settings)
    run_portfolio(named(sl.DNF(), *names), state)
    return state.lower, state.upper


@pytest.mark.parametrize("seed", SEEDS)
def test_the_greedy_cover_is_right_and_not_far_off(seed):
    state = run_for(1, named(sl.DNF(), "greedy cover"), state_for(case(seed)[0], sl.DNF()))
    assert minimum(seed) <= state.incumbent.size <= 1.5 * minimum(seed) + 1


@pytest.mark.parametrize("seed", SEEDS)
def test_cliques_alone_come_close_from_below(seed):
    state = run_for(0.3, named(sl.DNF(), "clique"), memorised(case(seed)[0], seed=seed))
    assert minimum(seed) - 2 <= state.lower <= minimum(seed)


@pytest.mark.parametrize("seed", SEEDS)
def test_local_search_alone_reaches_the_minimum(seed):
    state = run_for(1, [*named(sl.DNF(), "local search"), told(minimum(seed))], memorised(case(seed)[0], seed=seed))
    assert (state.upper, state.incumbent.search) == (minimum(seed), "local search")


@pytest.mark.parametrize("seed", SEEDS[:8])
def test_sat_alone(seed):
    assert alone(case(seed)[0], "pinned SAT") == (minimum(seed),) * 2


@pytest.mark.parametrize("seed", (0, 4, 7))
def test_sat_alone_on_literals(seed):
    assert alone(case(seed)[0], "pinned SAT", minimize="literals") == (minimum(seed, 0, 1),) * 2


@pytest.mark.parametrize("seed", SEEDS)
def test_the_lp_alone(seed):
    assert alone(case(seed)[0], "covering LP") == (minimum(seed),) * 2


def test_the_lp_proves_bounds_before_it_has_converged(monkeypatch):
    monkeypatch.setattr(column_generation, "_BETWEEN_BOUNDS", 0)
    raised_early = 0
    for seed in SEEDS:
        state = memorised(case(seed)[0])
        columns, first = column_generation.ColumnGeneration(state.shared(Covering)), state.lower
        for _ in column_generation.bound_by_lp(columns, 1):
            raised_early += state.lower > first and not columns.converged
        assert columns.converged
        assert columns.value - 1e-3 <= state.lower <= minimum(seed)
    assert raised_early


@pytest.mark.parametrize("seed", SEEDS)
def test_the_lp_alone_on_literals(seed):
    state = by_literal_lp(seed)
    assert state.lower == state.upper == minimum(seed, 0, 1)
    assert checked_kind(state) in ("weights", "listing")


def by_literal_lp(seed, most_terms=None):
    """Under a cap, the other searches first find some cover within it."""
    state = memorised(case(seed)[0], minimize="literals", max_size=most_terms)
    run_portfolio(named(sl.DNF(), "fewest terms first", "literal LP"), state)
    return state


@pytest.mark.parametrize("seed", SEEDS)
def test_the_lp_alone_on_literals_under_a_cap_on_the_terms(seed):
    state = by_literal_lp(seed, minimum(seed))
    assert state.lower == state.upper == minimum(seed, 1000, 1) % 1000
    assert checked_kind(state) in ("weights", "listing")


@pytest.mark.parametrize("seed", SEEDS[:10])
def test_a_cover_by_all_the_maximal_terms_certifies_the_fewest_terms(seed):
    state = by_chart(seed)
    assert (state.lower, checked_kind(state)) == (minimum(seed), "listing")


def by_chart(seed):
    state = memorised(case(seed)[0])
    covering = state.shared(Covering)
    pool, positives = Pool(covering.instance, 0), range(len(covering.instance.positives.rows))
    list(pool.add(covering.instance.positives.row_words))
    list(pool.complete_above([(row, 1) for row in covering.instance.positives.rows], 0))
    list(covering.cover_by(pool.terms(range(pool.size)), positives, DualSolution({}, 1), covering.upper))
    return state


@pytest.mark.parametrize("seed", SEEDS[:12])
def test_size_then_literals(seed):
    chosen = [replace(search, after=min(search.after, 1e-9)) for search in searches.DNF_SEARCHES]
    reached = optima(case(seed)[0], sl.DNF(), chosen, minimize="size,literals")
    assert reached == list(divmod(minimum(seed, 1000, 1), 1000))


@pytest.mark.parametrize("seed", SEEDS[:6])
def test_polishing_alone_shortens_memorised_terms_to_primes(seed):
    state = memorised(case(seed)[0])
    run_portfolio(named(sl.DNF(), "polishing"), state)
    assert state.incumbent.search == "polishing"
    assert minimum(seed, 0, 1) <= state.incumbent.literals <= 1.5 * minimum(seed, 0, 1)


def test_local_search_and_the_lp_each_reach_the_minimum_in_a_worker():
    for name, helpers in (("local search", [told(minimum(5))]), ("covering LP", [])):
        state = memorised(case(5)[0], jobs=2)
        run_portfolio([*helpers, *map(in_a_worker, named(sl.DNF(), name))], state)
        assert (state.lower, state.upper, state.incumbent.search) == (minimum(5), minimum(5), name)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("thresholds", (False, True))
def test_pricing_finds_the_heaviest_term_and_listing_every_maximal_one(seed, thresholds):
    sample, terms = case(seed, thresholds)
    instance = memorised(sample).shared(Covering).instance
    weights = dict(
        zip(instance.positives.origins, np.random.default_rng(seed).integers(0, 9, 99).tolist(), strict=False)
    )
    weighted = list(zip(instance.positives.rows, weights.values(), strict=True))
    # Positives that differ only in useless variables are merged.
    loads = {rows: sum(map(weights.get, rows)) for rows in (frozenset(rows & weights.keys()) for rows, _ in terms)}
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
    state = run_for(0.2, named(sl.DNF(), "local search", "balanced weights"), memorised(case(seed)[0]))
    assert state.lower <= minimum(seed) <= state.upper


def test_balanced_weights_alone_settle_a_planted_formula():
    matrix = np.random.default_rng(0).integers(2, size=(3000, 40))
    state = state_for(sl.Sample(matrix, matrix[:, :12].reshape(-1, 3, 4).all(axis=2).any(axis=1)), sl.DNF())
    state.offer(formula_of(state.table, [range(j, j + 4) for j in (0, 4, 8)]))
    run_portfolio(named(sl.DNF(), "balanced weights"), state)
    assert state.lower == state.upper == 3


def checked_kind(state):
    """The kind of the best bound's evidence, which must show that bound."""
    certificate = state.bounds[-1].certificate()
    assert holds(certificate, state.problem.capped(state.measure, state.lower - 1), Deadline())
    return certificate.kind


def decide(sample, target, narrow):
    """Branch and price from a poor pool, so that it has to find nearly all its terms by listing.

    Returns the state with its cover or its bound, and the number of nodes.
    """
    state = memorised(sample)
    instance = state.shared(Covering).instance
    pool = Pool(instance, 0)
    list(pool.add(instance.positives.row_words))
    tree = BranchAndPrice(pool, state, list(range(len(instance.positives.rows))), target, narrow)
    if isinstance(end := finished(tree.search(), Deadline()), ClosedTree):
        state.shared(Covering).prove_by_tree(target + 1, end.evidence, range(len(instance.positives.rows)))
    else:
        state.shared(Covering).offer(end)
    return state, tree.nodes


@pytest.mark.parametrize("narrow,patience", [(0.0, 5000), (0.3, 5000), (9, 5000), (0.3, 0), (9, 0)])
@pytest.mark.parametrize("seed", SEEDS)
def test_branching_decides_both_sides_of_the_minimum(seed, narrow, patience, monkeypatch):
    monkeypatch.setattr(branch_and_price, "_PACKING_PATIENCE", patience)
    below, at = (decide(case(seed)[0], target, narrow)[0] for target in (minimum(seed) - 1, minimum(seed)))
    assert (below.lower, checked_kind(below), at.lower, at.upper) == (
        minimum(seed),
        "branch-and-price",
        0,
        minimum(seed),
    )


def grotzsch_successor():
    """The 23-vertex Mycielski graph needs 5 colours, though its LP bound is only 3.25."""
    return hardness.colouring_sample(hardness.mycielski(4))


@pytest.mark.parametrize("narrow", [0.0, 0.3])
def test_branching_closes_a_wide_gap(narrow):
    state, nodes = decide(grotzsch_successor(), 4, narrow)
    assert (state.lower, state.bounds[-1].search, checked_kind(state)) == (5, "branch and price", "branch-and-price")
    assert nodes > 10
    assert decide(grotzsch_successor(), 5, narrow)[0].upper == 5


def test_a_tree_that_is_too_large_to_keep_still_gives_its_bound(monkeypatch):
    monkeypatch.setattr(branch_and_price, "_MOST_WEIGHTS", 30)
    state, _ = decide(grotzsch_successor(), 4, 0.3)
    assert (state.lower, state.bounds[-1].certificate().kind) == (5, None)


@pytest.mark.parametrize("seed,listed_within", [(0, 0.12), (1, 0.12), (2, 0.5), (3, 0.5), (4, 1.0)])
def test_two_copies_of_branch_and_price_share_one_tree(seed, listed_within, monkeypatch):
    """They trade news as a worker and its parent do, but in turns, so that each is sure to close some branches."""
    monkeypatch.setattr(branch_and_price, "_PACKING_PATIENCE", 0)
    monkeypatch.setattr(branch_and_price, "_SHARED_GAP", 0.02)
    monkeypatch.setattr(covering_lp, "_GAP_STEP", listed_within)
    graph = grotzsch_successor()
    first = memorised(graph.take(np.random.default_rng(seed).permutation(len(graph))))
    first.shared(Covering)
    second, lp = pickle.loads(pickle.dumps(first)), named(sl.DNF(), "covering LP")
    second.context.seed = 1
    copies = [(first, scheduler_for(lp, first, {"covering LP"}), set()), (second, scheduler_for(lp, second), set())]
    while not first.closed:
        for (state, scheduler, closed), other in zip(copies, (second, first), strict=True):
            news = []
            state.listeners.append(news.append)
            if not state.closed and scheduler.next_effort is not None:
                scheduler.take_turn()
            state.listeners.remove(news.append)
            closed |= {each.key for each in news if isinstance(each, Note) and each.key[0] == "closed"}
            for each in news:
                other.receive(each)
    assert first.lower == first.upper == 5
    assert all(closed for *_, closed in copies)
    assert checked_kind(first) == "branch-and-price"


def test_branch_and_price_shared_with_a_real_worker(monkeypatch):
    bounds, deliver = [], Worker.deliver

    def watched(worker):
        known = len(state.bounds)
        deliver(worker)
        bounds.extend(state.bounds[known:])

    monkeypatch.setattr(Worker, "deliver", watched)
    state = memorised(grotzsch_successor(), jobs=2)
    run_portfolio(named(sl.DNF(), "covering LP"), state)
    assert state.lower == state.upper == 5
    assert (bounds[0].certificate().kind, checked_kind(state)) == ("weights", "branch-and-price")


@pytest.mark.parametrize("goal", ["size", "literals", "size,literals"])
def test_dual_weights_certify_a_bound(goal, monkeypatch):
    others = [search for search in searches.DNF_SEARCHES if search.name not in ("pinned SAT", "clique")]
    monkeypatch.setattr(searches, "DNF_SEARCHES", others)
    sample = case(3)[0]
    outcome = sl.learn(sample, minimize=goal, certify=True, jobs=1, time_limit=None)
    assert outcome.optimal
    assert {objective.certificate.kind for objective in outcome.objectives} == {"weights"}
    assert verdicts(outcome, sample) == {"checked"}


def test_one_seed_gives_one_formula_and_two_processes_the_same_size():
    sample = sl.Sample(*random_bits(110, 11, 1))
    first, second, together = (sl.learn(sample, jobs=jobs, seed=4, time_limit=None) for jobs in (1, 1, 2))
    assert first.optimal and together.optimal
    assert first.concept == second.concept
    assert first.concept.size == together.concept.size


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
