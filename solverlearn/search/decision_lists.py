"""The searches for decision lists: Rivest's learner, local search, and branch and bound.

The learner peels off any rule that is pure on the rows left. No choice can be wrong, so getting stuck proves that no
list fits. The learner is from Rivest, "Learning decision lists", Machine Learning 2, 1987.

In the branch and bound, prefixes that leave the same rows are solved once, much as in Angelino, Larus-Stone, Alabi,
Seltzer and Rudin, "Learning certifiably optimal rule lists for categorical data", JMLR 18, 2018.
"""

import math
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.outcome import Certificate, Step
from solverlearn.core.phrases import worded
from solverlearn.core.problem import ERRORS, LITERALS, SIZE, Problem
from solverlearn.core.tables import Table
from solverlearn.encodings.cases import list_of
from solverlearn.encodings.terms import width
from solverlearn.search.base import Search, Slices, exhausted
from solverlearn.search.contradictions import CONTRADICTIONS
from solverlearn.search.deepening import MEMORY_BYTES, Budget
from solverlearn.search.examples import BitExamples, for_cases, has_no_cost_cap
from solverlearn.search.state import SearchState

ListRules = tuple[tuple[int, int], ...]
"""Tests and the codes of their labels."""


class Listed(NamedTuple):
    cost: int
    rules: ListRules
    default: int


class ListGoal:
    """Ask for it with `state.shared(ListGoal)`. The first to do so offers the best list without rules."""

    def __init__(self, state: SearchState) -> None:
        self.state = state
        self.examples = examples = BitExamples(state)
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


def peel(state: SearchState) -> None:
    table, (rules, default, left) = state.table, state.shared(peeled)
    if _is_mixed(left, table) and state.constraints.errors == 0:
        state.context.explain(
            lambda: f"Each test takes different labels, or nothing, of the {left.bit_count():,} rows left."
        )
        reason = (
            f"Every {table.noun} that holds on any of these rows holds on different labels, so no rule can come first."
        )
        state.refute(lambda: Certificate(tuple(bits.members(left)), reason, "stuck"))
    else:
        state.offer(list_of(table, rules, default))


def peeled(state: SearchState) -> tuple[list[tuple[int, int]], int, Bits]:
    """The rules as variables with labels, the best default, and the rows that reach it."""
    table, left = state.table, state.table.everything
    rules: list[tuple[int, int]] = []
    lines = [("test", "label", "rows taken")]
    while _is_mixed(left, table):
        state.deadline.check()
        taken = (column & left for column in table.columns)
        sizes = [0 if _is_mixed(rows, table) else rows.bit_count() for rows in taken]
        if not any(sizes):
            break
        best = sizes.index(max(sizes))
        rules.append((best, int(table.labels[bits.lowest(table.columns[best] & left)])))
        lines.append((worded(table.variables[best]), table.mark(rules[-1][1]), str(sizes[best])))
        left &= ~table.columns[best]
    if rules:
        state.context.explain(lambda: Step("Take a test whose remaining rows share a label, and repeat:", tuple(lines)))
    weights = [table.sample.weights.total(left & own) for own in table.sample.rows_of.values()]
    return rules, weights.index(max(weights)), left


def _is_mixed(rows: Bits, table: Table) -> bool:
    return any(0 != rows & own != rows for own in table.sample.rows_of.values())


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

    def measured(self, rules: ListRules, default: int) -> Listed:
        wrong = self._right(rules, default)[0] ^ self._examples.everything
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
            default = (default + chance.randrange(1, labels := len(self._examples.by_label))) % labels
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
            rules, right, losses = listed.rules, self._right(listed.rules, listed.default), []
            reaching = self._reaching(rules)
            for position, (test, _) in enumerate(rules):
                changed = reaching[position] & (right[position] ^ right[position + 1])
                errors = 2 * examples.weight(changed & right[position]) - examples.weight(changed)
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
        """Of the rows that reach a new rule and pass it, it loses those that were right and wins those of its label."""
        examples, rules, labels = self._examples, listed.rules, len(self._examples.by_label)
        pairs = list(zip(self._reaching(rules), self._right(rules, listed.default), strict=True))
        sets = [reaching & rows for reaching, right in pairs for rows in (right, *examples.by_label)]
        passing = examples.passing(sets).reshape(len(pairs), 1 + labels, -1)
        self._budget.left -= examples.tallying(len(sets))
        added = (passing[:, :1] - passing[:, 1:]).reshape(len(pairs) * labels, -1)
        costs = self._goal.priced(added)
        costs[:, barred] = 0
        for position, (reaching, _) in enumerate(pairs if examples.support else ()):
            costs[labels * position : labels * (position + 1), examples.unsupported(reaching)] = 0
        ties = np.flatnonzero(costs == costs.min())
        line, test = divmod(int(ties[self._random.randrange(len(ties))]), costs.shape[1])
        position, label = divmod(line, labels)
        longer = (*rules[:position], (test, label), *rules[position:])
        return Listed(listed.cost + int(costs[line, test]), longer, listed.default)

    def _reaching(self, rules: ListRules) -> list[Bits]:
        """For each position, and the end, the rows that no earlier rule takes."""
        reaching = [self._examples.everything]
        for test, _ in rules:
            reaching.append(reaching[-1] & ~self._examples.columns[test])
        return reaching

    def _right(self, rules: ListRules, default: int) -> list[Bits]:
        """For each position, and the end, the rows that the list from there on gets right."""
        right = [self._examples.by_label[default]]
        for test, label in reversed(rules):
            column = self._examples.columns[test]
            right.append(right[-1] & ~column | self._examples.by_label[label] & column)
        return right[::-1]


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
        self._budget.spend(examples.tallying(len(examples.by_label)))
        passing, failing = examples.tallies(rows)
        if most == 1:
            totals = self._goal.priced(_minority(passing) + _minority(failing))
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
        costs, rivals = self._goal.priced(_minority(passing)), 0 if self._examples.support else _MOST_RIVALS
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


def _majority(tallies: NDArray[np.int64], test: int) -> int:
    return int(tallies[:, test].argmax())


def _minority(tallies: NDArray[np.int64]) -> NDArray[np.int64]:
    errors: NDArray[np.int64] = tallies.sum(axis=0) - tallies.max(axis=0)
    return errors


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
