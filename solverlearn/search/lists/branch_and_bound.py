"""The decision list of the least cost, by branch and bound over the rows that its first rules leave.

Prefixes that leave the same rows are solved once, much as in Angelino, Larus-Stone, Alabi, Seltzer and Rudin, "Learning
certifiably optimal rule lists for categorical data", JMLR 18, 2018.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Bits
from solverlearn.search.base import Slices, exhausted
from solverlearn.search.deepening import MEMORY_BYTES, Budget
from solverlearn.search.lists.goal import Listed, ListGoal
from solverlearn.search.state import SearchState

_MOST_RULES = 400
"""Each rule is a level of recursion; no search so deep could end anyway."""
_MOST_RIVALS = 200


def bound_lists(state: SearchState) -> Slices:
    goal, budget, needed = state.shared(ListGoal), state.shared(Budget), 0
    examples, search, everything = goal.examples, _BestList(goal, budget), exhausted(range(state.table.count))
    cheapest = examples.limit

    def bound_cost() -> bool:
        """The next bound to try is at most twice the last, so that bounds rise long before the search could end."""
        nonlocal cheapest
        limit = min(examples.limit, cheapest, 2 * max(0, state.lower - examples.floor) + examples.cost.errors)
        if found := search.below(limit, goal.cap):
            goal.offer(found)
            cheapest = found.cost
        else:
            state.prove(examples.cost, examples.floor + limit, everything)
            if limit == cheapest and not state.closed:  # The cheapest list makes more errors than are allowed.
                raise _OutOfReach
        return True

    def bound_rules() -> bool:
        nonlocal needed
        rules = needed if goal.shrinking and state.incumbent else goal.cap
        if found := search.below(examples.limit, rules):
            goal.offer(found)
        else:
            needed = rules + 1
            state.prove(state.measure, needed, everything)
            if rules == goal.cap:
                state.refute(everything)
        return True

    try:
        yield from budget.slices(bound_cost if state.cost == examples.cost else bound_rules)
    except _OutOfReach:
        goal.out_of_reach = True


class _OutOfReach(Exception):
    pass


class _BestList:
    def __init__(self, goal: ListGoal, budget: Budget) -> None:
        self._goal, self._examples, self._budget = goal, goal.examples, budget
        self._bounds: dict[tuple[Bits, int], int] = {}
        self._capacity = MEMORY_BYTES // (200 + goal.examples.count // 7)

    def below(self, limit: int, most: int) -> Listed | None:
        """Some list of at most so many rules that costs less than `limit`, if there is one."""
        return self._below(self._examples.everything, limit, most, 0)

    def _below(self, rows: Bits, limit: int, most: int, level: int) -> Listed | None:
        examples = self._examples
        most = min(most, rows.bit_count())
        if self._bounds.get((rows, most), 0) >= limit:
            return None
        errors, default = examples.leaf(rows)
        least = errors * examples.cost.errors
        if least < limit:
            return Listed(least, (), default)
        if not most or limit <= examples.cost.literals:
            return None
        if level > _MOST_RULES or len(self._bounds) > self._capacity:
            raise _OutOfReach
        self._budget.spend(examples.tallying(2))
        passing, failing = examples.tallies(rows)
        if most == 1:
            totals = self._goal.priced(passing.min(axis=0) + failing.min(axis=0))
            totals[examples.unsupported(rows)] = least
            least = self._bounds[rows, 1] = int(totals.min(initial=least))
            if least >= limit:
                return None
            test = int(totals.argmin())
            return Listed(least, ((test, _majority(passing, test)),), _majority(failing, test))
        for test, cost in self._first_rules(rows, passing, limit):
            if rest := self._below(rows & ~examples.columns[test], limit - cost, most - 1, level + 1):
                return Listed(cost + rest.cost, ((test, _majority(passing, test)), *rest.rules), rest.default)
            if not cost and most == rows.bit_count() and not examples.support:
                break  # With rules to spare, a rule that costs nothing is never a mistake.
        self._bounds[rows, most] = limit
        return None

    def _first_rules(self, rows: Bits, passing: NDArray[np.int64], limit: int) -> Iterator[tuple[int, int]]:
        """The tests worth trying first, and their costs: not one whose rows another takes at no more cost.

        Where rules need support, a test that takes more rows may starve a later one, so none is passed over.
        """
        costs, rivals = self._goal.priced(passing.min(axis=0)), 0 if self._examples.support else _MOST_RIVALS
        hopeful = np.flatnonzero((costs < limit) & passing.any(axis=0) & ~self._examples.unsupported(rows))
        hopeful = hopeful[np.lexsort((-passing[:, hopeful].sum(axis=0), costs[hopeful]))]
        left_by_rivals: list[Bits] = []
        for test, cost in zip(hopeful.tolist(), costs[hopeful].tolist(), strict=True):
            self._budget.left -= 1 + len(left_by_rivals) // 40
            taken = rows & self._examples.columns[test]
            if all(map(taken.__and__, left_by_rivals)):
                if len(left_by_rivals) < rivals:
                    left_by_rivals.append(rows ^ taken)
                yield test, cost


def _majority(tallies: NDArray[np.int64], test: int) -> bool:
    return bool(tallies[0, test] > tallies[1, test])
