"""Tabu colouring of the positives' conflicts, and the conflicts themselves."""

from itertools import combinations

import numpy as np
import pytest

import solverlearn as sl
from solverlearn.core import bits
from solverlearn.lab import hardness
from solverlearn.lab.hardness import Hypergraph
from solverlearn.search.rules import conflict_graph as colouring
from solverlearn.search.rules.conflict_graph import Conflicts
from tests.search.alone import named, run_for
from tests.search.rules.test_covering import SEEDS, case, memorised, minimum


def random_graph(vertices, density, seed, colours=None):
    """With `colours`, vertices that are equal modulo that number have no edge, and the first few are a clique."""
    rng, pairs = np.random.default_rng(seed), combinations(range(vertices), 2)
    allowed = [(a, b) for a, b in pairs if not colours or (a - b) % colours]
    edges = tuple((a, b) for a, b in allowed if rng.random() < density or b < (colours or 0))
    return Hypergraph(tuple(map(str, range(vertices))), edges)


@pytest.mark.parametrize("seed", range(4))
def test_it_finds_a_planted_colouring(seed):
    state = memorised(hardness.colouring_sample(random_graph(120, 0.3, seed, colours=6)), seed=seed)
    run_for(2, named(sl.DNF(), "clique", "tabu colouring"), state)
    assert (state.lower, state.upper, state.incumbent.search) == (6, 6, "tabu colouring")


@pytest.mark.parametrize("seed", SEEDS[:8])
def test_colours_that_fit_in_no_term_are_repaired(seed, monkeypatch):
    monkeypatch.setattr(colouring, "_FAILURES", 99)
    state = run_for(0.1, named(sl.DNF(), "tabu colouring"), memorised(case(seed)[0]))
    assert state.incumbent.search == "tabu colouring" and state.upper <= minimum(seed) + 2


def test_it_keeps_out_where_pairs_say_little():
    matrix = np.random.default_rng(0).integers(2, size=(200, 40))
    state = memorised(sl.Sample(matrix, np.arange(200) % 2))
    run_for(9, named(sl.DNF(), "tabu colouring"), state)
    assert state.upper == 100


def test_every_conflict_is_found_however_many_a_positive_has():
    graph = random_graph(130, 0.95, 0)
    conflicts = memorised(hardness.colouring_sample(graph)).shared(Conflicts)
    assert {(a, b) for a in range(130) for b in bits.members(conflicts[a]) if a < b} == set(graph.edges)
