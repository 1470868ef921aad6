"""Which searches for decision lists there are."""

from solverlearn.core.problem import LITERALS, Problem
from solverlearn.search.base import Search
from solverlearn.search.contradictions import CONTRADICTIONS
from solverlearn.search.lists.branch_and_bound import bound_lists
from solverlearn.search.lists.local_search import improve_list
from solverlearn.search.lists.rivest import peel


def _counts_only_rules(problem: Problem) -> bool:
    """Literals are left to the SAT solver, unless there is one to a rule."""
    return problem.concept_class.parameter == 1 or (problem.cost != LITERALS and problem.constraints.literals is None)


LIST_SEARCHES = (
    Search("Rivest's learner", peel),
    CONTRADICTIONS,
    Search("local search", improve_list, _counts_only_rules),
    Search("branch and bound", bound_lists, _counts_only_rules),
)
