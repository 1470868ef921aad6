"""The first formula."""

from collections import Counter

import solverlearn as sl
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Context
from solverlearn.lab import hardness
from solverlearn.search.rules.greedy_cover import greedy_terms


def test_it_colours_a_large_sparse_graph_as_well_as_first_fit_is_sure_to():
    graph = hardness.random_sets(300, 1200)
    table = sl.DNF().route(None).reduction.apply(hardness.colouring_sample(graph), Context(Deadline())).image
    terms = greedy_terms(table, table.positives, table.negatives, Deadline())
    covered = 0
    for term in terms:
        covered |= table.covered(term)
    assert covered == table.positives
    assert len(terms) <= 1 + max(Counter(vertex for edge in graph.edges for vertex in edge).values())
