"""The decision list with the fewest errors, by branch and bound over the rows that its first rules leave.

Prefixes that leave the same rows are solved once, much as in Angelino, Larus-Stone, Alabi, Seltzer and Rudin, "Learning
certifiably optimal rule lists for categorical data", JMLR 18, 2018.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Bits
from solverlearn.core.problem import ERRORS
from solverlearn.search.base import Slices, exhausted
from solverlearn.search.examples import Examples
from solverlearn.search.lists.goal import Listed, ListGoal
from solverlearn.search.restarts import MEMORY_BYTES, Budget
from solverlearn.search.state import SearchState

_MOST_RULES = 400
"""Each rule is a level of recursion; no search so deep could end anyway."""
_MOST_RIVALS = 200


def bound_lists(state: SearchState) -> Slices:
    goal, budget, needed = state.shared(ListGoal), state.shared(Budget), 0
    examples, search, everything = goal.examples, _BestList(goal.examples, budget), exhausted(range(state.table.count))

    def bound_errors() -> bool:
        """The next bound to try is at most twice the last, so that bounds rise long before the search could end."""
        limit = min(examples.error_limit, 2 * (state.lower - examples.unavoidable) + 1)
        if found := search.below(limit, goal.cap):
            goal.offer(found)
        else:
            state.prove(ERRORS, examples.unavoidable + limit, everything)
        return True

    def bound_rules() -> bool:
        nonlocal needed
        rules = needed if goal.shrinking and state.incumbent else goal.cap
        if found := search.below(examples.error_limit, rules):
            goal.offer(found)
        else:
            needed = rules + 1
            state.prove(state.measure, needed, everything)
            if rules == goal.cap:
                state.refute(everything)
        return True

    try:
        yield from budget.slices(bound_errors if state.cost == ERRORS else bound_rules)
    except _OutOfReach:
        goal.out_of_reach = True


class _OutOfReach(Exception):
    pass


class _BestList:
    def __init__(self, examples: Examples, budget: Budget) -> None:
        self._examples, self._budget = examples, budget
        self._bounds: dict[tuple[Bits, int], int] = {}
        self._capacity = MEMORY_BYTES // (200 + examples.count // 7)

    def below(self, limit: int, most: int) -> Listed | None:
        """Some list of at most so many rules with fewer than `limit` errors, if there is one."""
        return self._below(self._examples.everything, limit, most, 0)

    def _below(self, rows: Bits, limit: int, most: int, level: int) -> Listed | None:
        examples = self._examples
        most = min(most, rows.bit_count())
        if self._bounds.get((rows, most), 0) >= limit:
            return None
        errors, default = examples.leaf(rows)
        if errors < limit:
            return Listed(errors, (), default)
        if not most:
            return None
        if level > _MOST_RULES or len(self._bounds) > self._capacity:
            raise _OutOfReach
        self._budget.spend(examples.tallying(2))
        passing, failing = examples.tallies(rows)
        if most == 1:
            totals = passing.min(axis=0) + failing.min(axis=0)
            errors = self._bounds[rows, 1] = int(totals.min(initial=errors))
            if errors >= limit:
                return None
            test = int(totals.argmin())
            return Listed(errors, ((test, _majority(passing, test)),), _majority(failing, test))
        for test, cost in self._first_rules(rows, passing, limit):
            if rest := self._below(rows & ~examples.columns[test], limit - cost, most - 1, level + 1):
                return Listed(cost + rest.errors, ((test, _majority(passing, test)), *rest.rules), rest.default)
            if not cost and most == rows.bit_count():
                break  # With rules to spare, a rule without errors is never a mistake.
        self._bounds[rows, most] = limit
        return None

    def _first_rules(self, rows: Bits, passing: NDArray[np.int64], limit: int) -> Iterator[tuple[int, int]]:
        """The tests worth trying first, and their errors: not one whose rows another takes at no more cost."""
        costs = passing.min(axis=0)
        hopeful = np.flatnonzero((costs < limit) & passing.any(axis=0))
        hopeful = hopeful[np.lexsort((-passing[:, hopeful].sum(axis=0), costs[hopeful]))]
        left_by_rivals: list[Bits] = []
        for test, cost in zip(hopeful.tolist(), costs[hopeful].tolist(), strict=True):
            self._budget.left -= 1 + len(left_by_rivals) // 40
            taken = rows & self._examples.columns[test]
            if all(map(taken.__and__, left_by_rivals)):
                if len(left_by_rivals) < _MOST_RIVALS:
                    left_by_rivals.append(rows ^ taken)
                yield test, cost


def _majority(tallies: NDArray[np.int64], test: int) -> bool:
    return bool(tallies[0, test] > tallies[1, test])
