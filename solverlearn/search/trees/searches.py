"""Which searches for trees there are."""

from dataclasses import replace

from solverlearn.core.problem import LITERALS, SIZE, Problem
from solverlearn.search.base import Search, allows_errors
from solverlearn.search.contradictions import CONTRADICTIONS
from solverlearn.search.examples import for_cases, has_no_cost_cap
from solverlearn.search.trees.dynamic_programming import bound_noisy_trees, widen
from solverlearn.search.trees.greedy import grow_tree
from solverlearn.search.trees.perfect import bound_perfect_trees


def _shrinks_a_noisy_tree(problem: Problem) -> bool:
    return allows_errors(problem) and problem.cost in (SIZE, LITERALS) and has_no_cost_cap(problem)


TREE_SEARCHES = (
    replace(CONTRADICTIONS, honours=for_cases),
    Search("greedy tree", grow_tree, honours=for_cases),
    Search("perfect trees", bound_perfect_trees),
    Search("dynamic programming", widen, has_no_cost_cap, for_cases),
    Search("rising sizes", bound_noisy_trees, _shrinks_a_noisy_tree, for_cases),
)
TEXTBOOK_SEARCHES = (CONTRADICTIONS, Search("greedy tree", grow_tree, lambda p: p.cost is not None, for_cases))
"""For a plain SAT encoding, which should have something to return if time runs out."""
