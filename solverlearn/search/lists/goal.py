"""A problem in the terms of the list searches, which count rules, and the cost beyond the unavoidable errors."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.problem import ERRORS, LITERALS, SIZE
from solverlearn.encodings.lists import list_of
from solverlearn.encodings.terms import width
from solverlearn.search.examples import Examples
from solverlearn.search.state import SearchState

ListRules = tuple[tuple[int, bool], ...]
"""Tests and their labels."""


class Listed(NamedTuple):
    cost: int
    rules: ListRules
    default: bool


class ListGoal:
    """Ask for it with `state.shared(ListGoal)`. The first to do so offers the best list without rules."""

    def __init__(self, state: SearchState) -> None:
        self.state = state
        self.examples = examples = Examples(state, two_sided=False)
        self.cap = min(cap for cap in (examples.count, state.constraints.single_literals) if cap is not None)
        self.shrinking = state.cost in (SIZE, LITERALS)
        cost, variables = examples.cost, state.table.variables
        self._number = np.int64 if max(cost.errors * (examples.total + 1), cost.literals) < 2**56 else object
        prices = [cost.literals and cost.literals * width(variables[variable]) for variable in examples.variables]
        self.prices = np.array(prices, self._number)
        """The penalty for each test."""
        self.out_of_reach = False
        """Whether the branch and bound has given up, so that the SAT solver should take over."""
        self.offer(Listed(0, (), examples.leaf(examples.everything)[1]))

    @property
    def most(self) -> int:
        """The most rules that a list of interest can have."""
        best = self.state.incumbent
        return min(self.cap, best.size - 1) if best and self.shrinking else self.cap

    def priced(self, errors: NDArray[np.int64]) -> NDArray[Any]:
        """The cost of a rule with each test, given the errors that it adds."""
        if self.examples.cost == ERRORS:
            return errors
        costs: NDArray[Any] = errors.astype(self._number) * self.examples.cost.errors + self.prices
        return costs

    def offer(self, listed: Listed) -> None:
        rules = [(self.examples.variables[test], label) for test, label in listed.rules]
        self.state.offer(list_of(self.state.table, rules, listed.default))
