"""Good decision lists by local search: drop a few rules, then insert the best rule at the best place until full."""

import math
import random
from itertools import pairwise

import numpy as np

from solverlearn.core.bits import Bits
from solverlearn.search.base import Slices
from solverlearn.search.deepening import Budget
from solverlearn.search.lists.goal import Listed, ListGoal, ListRules
from solverlearn.search.lists.rivest import peeled
from solverlearn.search.state import SearchState

_MOST_DROPPED = 4
_TEMPERATURE = 0.4
"""In rows of average weight."""
_RESTLESSNESS = 300


def improve_list(state: SearchState) -> Slices:
    """The walk begins from the list of Rivest's learner."""
    goal, budget, (start, default, _) = state.shared(ListGoal), state.shared(Budget), state.shared(peeled)
    state.context.explain(lambda: "Improve the list rule by rule, and search all lists for a proof.")
    examples, improver = goal.examples, _Improver(goal, budget, state.context.seed)
    test_of = {variable: test for test, variable in enumerate(examples.variables)}
    current = improver.measured(tuple((test_of[v], label) for v, label in start if v in test_of), default)

    def attempt() -> bool:
        nonlocal current
        current = improver.trimmed(current, goal.most)
        if current.cost < examples.limit:
            goal.offer(current)
        budget.spend(50)
        current = improver.neighbour(current, goal.most)
        return not goal.out_of_reach

    if examples.columns:
        yield from budget.slices(attempt)


class _Improver:
    def __init__(self, goal: ListGoal, budget: Budget, seed: int) -> None:
        self._goal, self._examples, self._budget, self._random = goal, goal.examples, budget, random.Random(seed)
        self._error_price, self._prices = goal.examples.cost.errors, goal.prices.tolist()
        self._stale = 0

    def measured(self, rules: ListRules, default: bool) -> Listed:
        wrong = self._accepted(rules, default)[0] ^ self._examples.positives
        penalty = sum(self._prices[test] for test, _ in rules)
        return Listed(self._error_price * self._examples.weight(wrong) + penalty, rules, default)

    def neighbour(self, current: Listed, most: int) -> Listed:
        """The next list of the walk, which has at most so many rules. It is seldom worse."""
        current = self.trimmed(current, most)
        rules, default, chance = list(current.rules), current.default, self._random
        self._stale += 1
        restless = self._stale > _RESTLESSNESS
        count = len(rules) // 2 + 1 if restless else chance.randint(1, _MOST_DROPPED)
        barred = [rules.pop(chance.randrange(len(rules)))[0] for _ in range(min(count, len(rules)))]
        if chance.random() < 0.2:
            default = not default
        trial = self.measured(tuple(rules), default)
        while trial.cost and len(trial.rules) < most:
            longer = self._with_best_rule(trial, barred)
            barred = barred[:1]
            if longer.cost >= trial.cost:
                break
            trial = longer
        if self._examples.support:  # A new rule may have taken the support of a later one.
            trial = self.trimmed(trial, most)
        if restless or trial.cost < current.cost:
            self._stale = 0
            return trial
        tolerance = -math.log(1 - chance.random()) * _TEMPERATURE * self._examples.total / self._examples.count
        return trial if trial.cost <= current.cost + tolerance * self._error_price else current

    def trimmed(self, listed: Listed, most: int) -> Listed:
        """Drop the least useful rules until at most so many are left, and all that are of no use or lack support."""
        examples = self._examples
        while listed.rules:
            rules, accepted, losses = listed.rules, self._accepted(listed.rules, listed.default), []
            reaching = self._reaching(rules)
            for position, (test, _) in enumerate(rules):
                changed = reaching[position] & (accepted[position] ^ accepted[position + 1])
                wrong = changed & (accepted[position + 1] ^ examples.positives)
                errors = 2 * examples.weight(wrong) - examples.weight(changed)
                losses.append(self._error_price * errors - self._prices[test])
            self._budget.left -= 2 * len(rules)
            self._budget.deadline.check()
            starved = [
                position
                for position, (before, after) in enumerate(pairwise(reaching) if examples.support else ())
                if min((before ^ after).bit_count(), after.bit_count()) < examples.support
            ]
            if min(losses) > 0 and len(rules) <= most and not starved:
                break
            position = min(starved or range(len(rules)), key=losses.__getitem__)
            listed = Listed(listed.cost + losses[position], rules[:position] + rules[position + 1 :], listed.default)
        return listed

    def _with_best_rule(self, listed: Listed, barred: list[int]) -> Listed:
        """A new rule changes the rows that reach it, pass its test, and would have got the other label."""
        examples, rules = self._examples, listed.rules
        pairs = list(zip(self._reaching(rules), self._accepted(rules, listed.default), strict=True))
        changing = [rows for reaching, accepted in pairs for rows in (reaching & accepted, reaching & ~accepted)]
        added = examples.leads(changing)
        self._budget.left -= examples.tallying(2 * len(changing))
        added[1::2] *= -1
        costs = self._goal.priced(added)
        costs[:, barred] = 0
        for position, (reaching, _) in enumerate(pairs if examples.support else ()):
            costs[2 * position : 2 * position + 2, examples.unsupported(reaching)] = 0
        ties = np.flatnonzero(costs == costs.min())
        line, test = divmod(int(ties[self._random.randrange(len(ties))]), costs.shape[1])
        position, label = divmod(line, 2)
        longer = (*rules[:position], (test, bool(label)), *rules[position:])
        return Listed(listed.cost + int(costs[line, test]), longer, listed.default)

    def _reaching(self, rules: ListRules) -> list[Bits]:
        """For each position, and the end, the rows that no earlier rule takes."""
        reaching = [self._examples.everything]
        for test, _ in rules:
            reaching.append(reaching[-1] & ~self._examples.columns[test])
        return reaching

    def _accepted(self, rules: ListRules, default: bool) -> list[Bits]:
        """For each position, and the end, the rows that the list from there on accepts."""
        accepted = [self._examples.everything if default else 0]
        for test, label in reversed(rules):
            column = self._examples.columns[test]
            accepted.append(accepted[-1] | column if label else accepted[-1] & ~column)
        return accepted[::-1]
