"""Which searches for trees there are."""

from solverlearn.core.problem import LITERALS, SIZE
from solverlearn.search.base import Search, allows_errors
from solverlearn.search.contradictions import CONTRADICTIONS
from solverlearn.search.trees.dynamic_programming import bound_noisy_trees, widen
from solverlearn.search.trees.greedy import grow_tree
from solverlearn.search.trees.perfect import bound_perfect_trees

TREE_SEARCHES = (
    CONTRADICTIONS,
    Search("greedy tree", grow_tree),
    Search("perfect trees", bound_perfect_trees),
    Search("dynamic programming", widen),
    Search("rising sizes", bound_noisy_trees, lambda p: allows_errors(p) and p.cost in (SIZE, LITERALS)),
)
TEXTBOOK_SEARCHES = (CONTRADICTIONS, Search("greedy tree", grow_tree, lambda problem: problem.cost is not None))
"""For a plain SAT encoding, which should have something to return if time runs out."""
