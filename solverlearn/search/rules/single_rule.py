"""The best short rule, by branch and bound on ranked columns; and from it a bound for two or three rules.

Conditions are added in the order of their columns, and a rule is dropped once its positives alone cannot beat the best.
The last two conditions are tried together, as MurTree does the last two levels of a tree: Demirovic and others,
"MurTree: optimal decision trees via dynamic programming and search", JMLR 23, 2022.

The search is repeated on ever finer bins. A threshold inside a bin is credited with all of the bin's positives and none
of its negatives, so each round bounds every threshold, and the round with one value in each bin is exact.

Of k rules, each covers at most all the negatives that the formula does. So if no rule gains more than G, the formula
misses or wrongly accepts at least P / k - G, where P is the weight of the positives.
"""

from collections.abc import Iterator

import numpy as np

from solverlearn.core.column import Kind
from solverlearn.core.problem import ERRORS, Cost
from solverlearn.search.base import Slices, exhausted
from solverlearn.search.rules.column_bounds import short_rules
from solverlearn.search.rules.ranked_columns import (
    ABOVE,
    IS,
    IS_NOT,
    UP_TO,
    Bins,
    Condition,
    PairSearch,
    RankedColumns,
    extend,
    level_count,
    ranked_columns,
)
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, Ints

_FIRST_BINS = 8
_MOST_STEPS_A_CALL = 50_000_000
_SECONDS_A_CALL = 1e-5

_BinTest = tuple[int, int, int]
"""A condition as a column, a kind and the last bin that it passes."""


def bound_by_single_rules(state: SearchState) -> Slices:
    columns, shape = state.shared(ranked_columns), short_rules(state.problem)
    assert shape is not None
    rules, longest = shape
    cost = state.cost if state.cost and state.cost.errors else ERRORS
    levels = max((level_count(column) for column in columns.columns if column.kind is Kind.NUMBER), default=1)
    most = _FIRST_BINS
    while columns.weights.sum() < 2**53:  # Floats add whole numbers exactly up to there.
        most = levels if levels <= 5 * most or longest < 2 else most
        bins = columns.binned(most, blurred=most < levels)
        if longest > 1 and np.diff(bins.starts).max() * len(bins.tops) > _MOST_STEPS_A_CALL:
            return
        yield from _RuleSearch(state, columns, bins, cost, rules, longest).run()
        if most == levels:
            return
        most *= 2


class _RuleSearch:
    """One exhaustive search. Gains are in units of the cost, and `_best` never falls below any rule's that was seen."""

    def __init__(
        self, state: SearchState, columns: RankedColumns, bins: Bins, cost: Cost, rules: int, longest: int
    ) -> None:
        self._state, self._columns, self._bins, self._cost, self._longest = state, columns, bins, cost, longest
        self._price, self._is_exact = rules * cost.literals, not bins.blurred.any()
        self._positive, self._negative = columns.weights * columns.labels, columns.weights * ~columns.labels
        fixed = cost.errors * columns.forced_errors + cost.literals * sum(map(len, columns.grammar.required))
        self._ceiling = fixed - (-cost.errors * int(self._positive.sum()) // rules)
        """The bound if no rule gains anything."""
        self._best = max(0, cost.errors * int(self._positive.sum() - self._negative.sum()))
        self._pairs = PairSearch(
            np.zeros(2),
            np.zeros((3, 3), np.int64),
            np.zeros((3, len(bins.tops))),
            np.zeros(columns.count, np.int64),
            np.zeros(2 * len(bins.tops) + 2, np.int64),
            columns.grammar.support if self._is_exact else 0,
        )

    def run(self) -> Slices:
        if not self._columns.grammar.shortest:
            self._offer([])
        yield from self._search([], np.arange(self._columns.count))
        self._state.prove(self._cost, self._ceiling - self._best, exhausted(range(self._columns.count)))

    def _search(self, rule: list[_BinTest], rows: Ints) -> Slices:
        """Every rule that begins so, and is longer."""
        room, pairs, errors = self._longest - len(rule), self._pairs, self._cost.errors
        positives, negatives = int(self._positive[rows].sum()), int(self._negative[rows].sum())
        for column in range(rule[-1][0] if rule else 0, len(self._columns.columns) if room else 0):
            if (cap := self._state.wanted.cap(self._cost)) is not None:
                self._best = max(self._best, self._ceiling - cap - 1)
            floors = [min(2**53, (self._best + self._price * (len(rule) + more)) // errors) for more in (1, 2)]
            if positives <= floors[0]:
                return
            pairs.gains[:] = floors
            work = extend(pairs, self._bins, rows, column, room > 1)
            for gain, floor, steps in zip(pairs.gains, floors, (pairs.found[:1], pairs.found[1:]), strict=True):
                if gain > floor:
                    self._best = max(self._best, errors * int(gain) - self._price * (len(rule) + len(steps)))
                    self._offer([*rule, *map(tuple, steps.tolist())])
            yield _SECONDS_A_CALL + work * SECONDS_PER_STEP
            for step, kept in self._conditions(column, rows) if room > 2 else ():
                self._state.deadline.check()
                if len(kept) >= pairs.support and self._negative[kept].sum() < negatives:
                    yield from self._search([*rule, step], kept)

    def _conditions(self, column: int, rows: Ints) -> Iterator[tuple[_BinTest, Ints]]:
        """Each condition on a column, with the rows that it keeps."""
        bins = self._bins
        start, stop, own = int(bins.starts[column]), int(bins.starts[column + 1]), bins.of_cell[rows, column]
        missing, positive = own == start, self._columns.labels[rows]
        for place in range(start, stop):
            for kind in (kind for kind in (ABOVE, UP_TO, IS, IS_NOT) if bins.kinds[place] >> kind & 1):
                if kind in (IS, IS_NOT):
                    passes = (own == place) == (kind == IS)
                else:
                    blurred = not self._is_exact and bins.blurred[place]
                    if place == (start + 1 if kind == ABOVE else stop - 1) and not blurred:
                        continue
                    beyond = own > place if kind == ABOVE else own < place
                    passes = np.where(
                        missing, bins.missing_passes, beyond | (own == place) & (positive | (not blurred))
                    )
                yield (column, kind, place), rows[passes]

    def _offer(self, rule: list[_BinTest]) -> None:
        if self._is_exact:
            tops = self._bins.tops
            conditions = [Condition(column, kind, int(tops[place - (kind == ABOVE)])) for column, kind, place in rule]
            self._state.offer_concept(self._columns.concept([conditions]), self._state.searching)
