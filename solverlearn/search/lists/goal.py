"""A problem in the terms of the list searches, which count rules, and errors beyond the unavoidable ones."""

from typing import NamedTuple

from solverlearn.core.problem import LITERALS, SIZE
from solverlearn.encodings.lists import list_of
from solverlearn.search.examples import Examples
from solverlearn.search.state import SearchState

ListRules = tuple[tuple[int, bool], ...]
"""Tests and their labels."""


class Listed(NamedTuple):
    errors: int
    rules: ListRules
    default: bool


class ListGoal:
    """Ask for it with `state.shared(ListGoal)`. The first to do so offers the best list without rules."""

    def __init__(self, state: SearchState) -> None:
        self.state = state
        self.examples = examples = Examples(state, two_sided=False)
        self.cap = min(cap for cap in (examples.count, state.constraints.single_literals) if cap is not None)
        self.shrinking = state.cost in (SIZE, LITERALS)
        self.out_of_reach = False
        """Whether the branch and bound has given up, so that the SAT solver should take over."""
        self.offer(Listed(0, (), examples.leaf(examples.everything)[1]))

    @property
    def most(self) -> int:
        """The most rules that a list of interest can have."""
        best = self.state.incumbent
        return min(self.cap, best.size - 1) if best and self.shrinking else self.cap

    def offer(self, listed: Listed) -> None:
        rules = [(self.examples.variables[test], label) for test, label in listed.rules]
        self.state.offer(list_of(self.state.table, rules, listed.default))
