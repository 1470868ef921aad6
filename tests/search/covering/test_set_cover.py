"""The set-cover solver against brute force, and its proofs against the checker."""

import copy
import random
from itertools import combinations

import numpy as np
import pytest

from solverlearn.core.deadline import Deadline
from solverlearn.proofs.charts import bound_shown
from solverlearn.search.base import finished
from solverlearn.search.covering.set_cover import SetCover
from solverlearn.solvers.highs import SideCap


def solved(holders, costs):
    cover = finished(SetCover.of(holders, costs), Deadline())
    list(cover.solve(Deadline()))
    assert all(set(columns) & set(cover.best) for columns in holders)
    assert cover.lower == cover.upper == sum(costs[column] for column in cover.best)
    return cover


def shown(proof, evidence, holders, costs, cap=None):
    columns = [[place for place, row in enumerate(proof.rows) if column in holders[row]] for column in proof.columns]
    side = cap and (cap.sizes[proof.columns].tolist(), cap.most)
    return bound_shown(evidence, columns, [costs[c] for c in proof.columns], len(proof.rows), Deadline(), side)


@pytest.mark.parametrize("dearest", [1, 9])
def test_the_minimum_is_that_of_brute_force_and_is_proved(dearest):
    branched = 0
    for seed in range(25):
        rng = random.Random(seed)
        holders = [rng.sample(range(11), rng.choice([2, 2, 3])) for _ in range(rng.randrange(1, 40))]
        costs = [rng.randint(1, dearest) for _ in range(11)]
        every = (set(chosen) for size in range(12) for chosen in combinations(range(11), size))
        least = min(sum(costs[c] for c in chosen) for chosen in every if not any(map(chosen.isdisjoint, holders)))
        cover = solved(holders, costs)
        proof = cover.proof()
        assert cover.upper == least == shown(proof, proof.evidence(), holders, costs)
        branched += any(len(block.tree) > 1 for block in cover.blocks)
    assert branched


def test_a_cap_on_the_sizes_is_kept_and_its_price_is_checked():
    binding = 0
    for seed in range(25):
        rng = random.Random(seed)
        holders = [rng.sample(range(10), rng.choice([2, 3])) for _ in range(rng.randrange(1, 20))]
        costs, sizes = (np.array([rng.randint(1, 9) for _ in range(10)]) for _ in range(2))
        every = (list(chosen) for size in range(11) for chosen in combinations(range(10), size))
        covers = [(costs[c].sum(), sizes[c].sum()) for c in every if not any(map(set(c).isdisjoint, holders))]
        cap = SideCap(sizes, int(min(size for _, size in covers)) + seed % 3, 100)
        cover = finished(SetCover.of(holders, costs.tolist(), cap=cap), Deadline())
        list(cover.solve(Deadline()))
        proof, least = cover.proof(), min(cost for cost, size in covers if size <= cap.most)
        assert cover.upper == least == shown(proof, proof.evidence(), holders, costs.tolist(), cap)
        assert sizes[cover.best].sum() <= cap.most
        if least > min(covers)[0] and set(proof.columns) == set(range(10)):
            binding += 1
            for looser in (None, cap._replace(most=int(min(covers)[1]))):
                with pytest.raises(ValueError, match="leaves room"):
                    shown(proof, proof.evidence(), holders, costs.tolist(), looser)
    assert binding


@pytest.mark.parametrize("price", [-1, 2**62])
def test_a_price_out_of_range_is_refused(price):
    evidence = {"scale": 1, "blocks": [{"rows": 1, "bound": 9, "tree": [{"weights": [1], "price": price}]}]}
    with pytest.raises(ValueError, match="price"):
        bound_shown(evidence, [[0]], [1], 1, Deadline(), ([4], 99))


def test_it_stops_at_a_bound_that_is_enough():
    holders, costs = list(combinations(range(8), 2)), [2] * 8
    cover = finished(SetCover.of(holders, costs), Deadline())
    list(cover.solve(Deadline(), enough=11))
    assert cover.lower == 11 == shown(cover.proof(), cover.proof().evidence(), holders, costs)


def test_independent_blocks_are_each_rounded_up():
    triangles = [[3 * i + a, 3 * i + b] for i in range(30) for a, b in combinations(range(3), 2)]
    cover = solved(triangles, [1] * 90)
    assert cover.upper == 60 and [len(block.tree) for block in cover.blocks] == [1] * 30


def test_a_tree_proves_no_more_than_is_true():
    """To touch every edge of K6 takes 5 corners, and the LP says 3."""
    holders, costs = list(combinations(range(6), 2)), [1] * 6
    proof = solved(holders, costs).proof()
    evidence = proof.evidence()
    assert shown(proof, evidence, holders, costs) == 5

    def changed(change):
        forged = copy.deepcopy(evidence)
        change(forged["blocks"][-1], forged)
        return forged

    forgeries = [
        lambda block, _: block.update(bound=6),
        lambda block, _: block["tree"].pop(),
        lambda block, _: block["tree"][0].pop("column"),
        lambda block, _: block["tree"][-1].update(weights=[0] * 15),
        lambda block, _: block.update(bound=6, tree=[{"weights": [2**62] * 15}]),
        lambda block, _: block.update(bound=6, tree=[{"weights": [-(2**20), *[2**16] * 14]}]),
        lambda block, whole: whole["blocks"].append(block),
        lambda _, whole: whole.update(blocks=[{"rows": 1, "bound": 1, "tree": [{"weights": [2**16]}]}] * 15),
        lambda _, whole: whole.update(scale=0),
    ]
    for forgery in forgeries:
        with pytest.raises((ValueError, IndexError)):
            shown(proof, changed(forgery), holders, costs)


def test_a_block_too_large_for_the_simplex_method_is_bounded_as_well_at_its_root():
    """To touch every corner of K115 takes 58 of its 6,555 edges."""
    edges = list(combinations(range(115), 2))
    holders, costs = [[i for i, edge in enumerate(edges) if corner in edge] for corner in range(115)], [1] * len(edges)
    cover = solved(holders, costs)
    assert cover.lower == 58 == shown(cover.proof(), cover.proof().evidence(), holders, costs)
    assert len(cover.blocks[0].tree) == 1
