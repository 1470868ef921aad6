"""Which searches for decision lists there are."""

from solverlearn.search.base import Search
from solverlearn.search.contradictions import CONTRADICTIONS
from solverlearn.search.lists.branch_and_bound import bound_lists
from solverlearn.search.lists.local_search import improve_list
from solverlearn.search.lists.rivest import peel

LIST_SEARCHES = (
    Search("Rivest's learner", peel),
    CONTRADICTIONS,
    Search("local search", improve_list),
    Search("branch and bound", bound_lists),
)
