"""Real trees and charts, altered at random, never pass for a bound that brute force shows to be false."""

import copy
import random
from dataclasses import replace

import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Certificate
from solverlearn.proofs.evidence import holds
from solverlearn.search.rules import branch_and_price
from tests.search.rules.test_conjunctions import shortened
from tests.search.rules.test_covering import by_chart, by_literal_lp, case, decide, grotzsch_successor, minimum


def places(value):
    """Each list or dict within the evidence, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def altered(evidence, rng):
    evidence = copy.deepcopy(evidence)
    for _ in range(rng.choice([1, 1, 2, 6])):
        if not (everywhere := list(places(evidence))):
            break
        named = [(holder, key) for holder, key in everywhere if isinstance(key, str)]
        holder, key = rng.choice(rng.choice([everywhere, named]))
        old = holder[key]
        if type(old) is int and rng.random() < 0.9:
            holder[key] = rng.choice([0, old - 1, old + 1, old // 2, old * 9 // 10, 2 * old, -old, 2**62, 2**63, 2**70])
        elif rng.random() < 0.5:
            del holder[key]
        else:
            other, its_key = rng.choice(everywhere)
            holder[key] = copy.deepcopy(rng.choice([other[its_key], [], None]))
    return evidence


def assert_no_forgery_passes(state, rng, tries):
    """The state's bound is the true minimum. So its evidence holds below that, and nothing holds at it."""
    certificate = state.bounds[-1].certificate()
    true, false = (state.problem.capped(state.measure, cap) for cap in (state.lower - 1, state.lower))
    assert holds(certificate, true, Deadline())
    for evidence in [certificate.evidence, *(altered(certificate.evidence, rng) for _ in range(tries))]:
        assert not holds(replace(certificate, evidence=evidence), false, Deadline()), evidence
    return certificate


@pytest.mark.parametrize("seed", range(4))
def test_trees(seed, monkeypatch):
    monkeypatch.setattr(branch_and_price, "_PACKING_PATIENCE", 0)
    state, _ = decide(case(seed)[0], minimum(seed) - 1, 0.3)
    assert_no_forgery_passes(state, random.Random(seed), 60)


@pytest.mark.parametrize("seed", range(3))
def test_charts_of_all_the_terms_and_of_a_conjunction(seed):
    assert_no_forgery_passes(by_chart(seed), random.Random(seed), 60)
    assert_no_forgery_passes(shortened(seed, "literals", 4), random.Random(seed), 60)


@pytest.mark.parametrize("capped", [False, True])
def test_charts_within_a_gap(capped):
    states = (by_literal_lp(seed, minimum(seed) if capped else None) for seed in range(25))
    state = next(state for state in states if state.bounds[-1].certificate().kind == "listing")
    assert assert_no_forgery_passes(state, random.Random(0), 150).evidence["duals"]


def test_a_tree_needs_each_of_its_steps_and_rows():
    state, _ = decide(grotzsch_successor(), 4, 0.3)
    certificate = assert_no_forgery_passes(state, random.Random(0), 30)
    tree, claim = certificate.evidence["tree"], state.problem.capped(state.measure, 4)
    ends = [place for place, step in enumerate(tree) if "split" in step or step["leaf"]]
    for place in ends[:: len(ends) // 6]:
        assert not holds(replace(certificate, evidence={"tree": tree[:place] + tree[place + 1 :]}), claim, Deadline())
    for edge in (30, 60, 90):  # Without any one edge, four colours are enough.
        assert not holds(
            replace(certificate, rows=certificate.rows[:edge] + certificate.rows[edge + 1 :]), claim, Deadline()
        )


@pytest.mark.parametrize("seed", range(6))
def test_any_honest_tree_is_accepted_exactly_below_the_minimum(seed):
    """Splits and weights are made up here, and each `per_term` is the true one."""
    rng, (sample, terms) = random.Random(seed), case(4 * seed)
    positives = [row for row in range(len(sample)) if sample.labels[row]]
    covers = [{positives.index(row) for row in rows} for rows, _ in terms]
    maximal = [cover for cover in covers if not any(cover < other for other in covers)]

    def steps(required, left, depth):
        groups = [*([row] for row in range(len(positives))), *required]
        weights = [rng.randint(3, 5) for _ in groups]
        loads = [sum(w for group, w in zip(groups, weights, strict=True) if cover >= set(group)) for cover in left]
        if not depth or rng.random() < 0.5:
            yield {"groups": groups, "weights": weights, "per_term": max(loads, default=0), "leaf": not depth}
        if depth:
            group = sorted(rng.choice(maximal))[:2]
            yield {"split": group}
            yield from steps([*required, group], left, depth - 1)
            yield from steps(required, [cover for cover in left if not cover >= set(group)], depth - 1)

    certificate = Certificate(tuple(range(len(sample))), "", "branch-and-price", {"tree": list(steps([], maximal, 3))})
    for cap in (0, minimum(4 * seed) - 1, minimum(4 * seed)):
        claim = sl.DNF().problem(sample, None, [], 0, cap, ())
        assert holds(certificate, claim, Deadline()) == (cap < minimum(4 * seed))
