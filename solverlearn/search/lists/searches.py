"""Which searches for decision lists there are."""

from dataclasses import replace

from solverlearn.core.problem import LITERALS, Problem
from solverlearn.search.base import Search
from solverlearn.search.contradictions import CONTRADICTIONS
from solverlearn.search.examples import for_cases, has_no_cost_cap
from solverlearn.search.lists.branch_and_bound import bound_lists
from solverlearn.search.lists.local_search import improve_list
from solverlearn.search.lists.rivest import peel


def _counts_only_rules(problem: Problem) -> bool:
    """Literals are left to the SAT solver, unless there is one to a rule or they only add a penalty."""
    counts_literals = problem.cost == LITERALS or problem.constraints.literals is not None
    return has_no_cost_cap(problem) and (problem.concept_class.parameter == 1 or not counts_literals)


LIST_SEARCHES = (
    Search("Rivest's learner", peel, honours=for_cases),
    replace(CONTRADICTIONS, honours=for_cases),
    Search("local search", improve_list, _counts_only_rules, for_cases),
    Search("branch and bound", bound_lists, _counts_only_rules, for_cases),
)
