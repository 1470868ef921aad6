"""Simulated annealing over rules, on ranked columns. Its time and memory grow in step with the table's cells.

It minimises the errors plus the penalty, within the size that is wanted. Length, support and direction are filters on
the one scan that refits a condition; `kernels.refitting` has the moves. Annealing is from Kirkpatrick, Gelatt and
Vecchi, "Optimization by simulated annealing", Science 220, 1983. Scanning histograms of binned columns is from Ke and
others, "LightGBM: a highly efficient gradient boosting decision tree", NIPS 2017.
"""

import math
from collections.abc import Iterator
from itertools import count

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Flags
from solverlearn.core.problem import Constraints, Cost
from solverlearn.search.base import Slices
from solverlearn.search.rules.histograms import Bins
from solverlearn.search.rules.noisy.columns import Condition, RankedColumns, RankedRule, level_count, ranked_columns
from solverlearn.search.rules.refits import ABSENT, BEST_GAIN, WORK, Refitting, anneal
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE, random_state

BINS = 96
_COOLING = 8
_LONGEST = 32
_SPARE_RULES = 8
_UNLIMITED = 1 << 60
_WORK_AN_OFFER = 3
"""The search goes on for at least so many times as long as measuring its last offer took."""


class Annealer:
    """One walk over formulas within some caps, from given rules. It learns from the `active` rows alone."""

    def __init__(
        self,
        columns: RankedColumns,
        bins: Bins,
        caps: Constraints,
        cost: Cost | None,
        start: list[RankedRule],
        seed: int,
        active: Flags | None = None,
    ) -> None:
        grammar, self._bins = columns.grammar, bins
        active = np.ones(columns.count, np.bool_) if active is None else active
        wanted, weights = active & columns.labels & (columns.weights > 0), bins.weights[columns.weights > 0]
        self._unit, self._missed = float(bins.weights[wanted].sum() / max(1, wanted.sum())), bins.weights[wanted].sum()
        # Without a penalty, a token price settles ties in favour of fewer conditions.
        price = (cost.literals / cost.errors if cost and cost.errors else 0) + 1e-4 * weights.min(initial=self._unit)
        literals = _UNLIMITED if caps.literals is None else caps.literals - sum(map(len, grammar.required))
        longest = grammar.longest or 2 * max([_LONGEST // 2, *map(len, start)])
        longest = min(longest, 2 * sum(map(level_count, columns.columns)) + 2)
        most = _UNLIMITED if caps.size is None else caps.size - len(grammar.required)
        if grammar.single:
            most, literals = 1, min(literals, most)
        self._most, self._literals = most, literals
        covers, start = self._within_caps(columns, [rule for rule in start if len(rule) <= longest], active)
        slots = max(0, min(most, 2 * len(start) + _SPARE_RULES)) if literals >= 0 else 0
        rules, lengths = np.zeros((slots + 2, longest, 3), np.int64), np.full(slots + 2, ABSENT)
        for slot, rule in enumerate(start):
            rules[slot, : len(rule)], lengths[slot] = np.reshape(rule, (-1, 3)), len(rule)
        gain = self._gain(np.bitwise_or.reduce([0, *covers], dtype=object), columns) - price * sum(map(len, start))
        words = bits.flags_to_words(np.array([active, wanted]))
        self._walk = Refitting(
            levels=columns.levels,
            active=words[0],
            wanted=words[1],
            rules=rules,
            lengths=lengths,
            covers=bits.to_words(covers + [0] * (slots + 2 - len(covers)), columns.count),
            best_rules=rules[:slots].copy(),
            best_lengths=lengths[:slots].copy(),
            numbers=np.array([gain, gain, 0.0, 1.0]),
            random=random_state(seed),
            price=float(price),
            support=math.ceil(grammar.support * active.mean()),
            shortest=grammar.shortest,
            most_literals=literals,
            single=grammar.single,
            passing=np.zeros((longest, words.shape[1]), np.uint64),
            free=np.zeros(words.shape[1], np.uint64),
            members=np.zeros(columns.count, np.int64),
            histogram=np.zeros((3, max(len(bins.tops), int(bins.tops.max()) + 2))),
        )

    @property
    def best(self) -> list[RankedRule]:
        lines = zip(self._walk.best_rules, self._walk.best_lengths.tolist(), strict=True)
        return [list(map(Condition._make, rule[:length].tolist())) for rule, length in lines if length != ABSENT]

    @property
    def is_full(self) -> bool:
        """Whether it has used all the room that it was given, although the caps allow more rules."""
        lengths = self._walk.best_lengths
        return 0 < len(lengths) < self._most and ABSENT not in lengths

    def advance(self, cooled: float) -> tuple[bool, float]:
        """One slice, so far from 0 to 1 through a cooling. It returns whether the best has changed, and the effort."""
        walk = self._walk
        if not len(walk.best_lengths) or not self._unit:
            return False, SLICE * SECONDS_PER_STEP
        # Errors vary between good formulas by about their square root.
        errors = max(0.0, float(self._missed - walk.numbers[BEST_GAIN])) / self._unit
        spread = max(0.7, math.sqrt(errors / max(1, int((walk.best_lengths != ABSENT).sum()))) / 4)
        before = walk.numbers[WORK]
        improved = anneal(walk, self._bins, self._unit * spread * _COOLING**-cooled, SLICE)
        return improved, float(walk.numbers[WORK] - before) * SECONDS_PER_STEP

    def _within_caps(
        self, columns: RankedColumns, rules: list[RankedRule], active: Flags
    ) -> tuple[list[bits.Bits], list[RankedRule]]:
        """Each rule's rows and the rules, without those that gain least. A single rule is shortened instead."""
        if columns.grammar.single:
            rules = [rule[: max(0, self._literals)] for rule in rules or [[]]]
        covers = [bits.pack(np.logical_and.reduce([active, *map(columns.passing, rule)])) for rule in rules]
        once = twice = 0
        for rows in covers:
            once, twice = once | rows, twice | once & rows
        if len(rules) <= self._most and sum(map(len, rules)) <= self._literals:
            return covers, rules
        order = sorted(range(len(rules)), key=lambda index: -self._gain(covers[index] & ~twice, columns))
        spent = np.cumsum([len(rules[index]) for index in order])
        kept = order[: max(0, min(self._most, int(spent.searchsorted(self._literals, "right"))))]
        return [covers[index] for index in kept], [rules[index] for index in kept]

    def _gain(self, rows: bits.Bits, columns: RankedColumns) -> float:
        flags = bits.unpack(rows, columns.count)
        return float(self._bins.weights[flags] @ np.where(columns.labels[flags], 1.0, -1.0))


def search_by_annealing(state: SearchState) -> Slices:
    """Cool again and again, ever more slowly. Whenever the caps fall, go on from the incumbent."""
    columns, seeds = state.shared(ranked_columns), count(state.context.seed << 32)
    bins = columns.binned(BINS)
    if state.constraints.errors == 0:  # No number of positives is worth one negative.
        bins = bins._replace(weights=np.where(columns.labels, 1, 1 + bins.weights.sum()) * bins.weights)
    rules: list[RankedRule] = []
    own, stale = None, 0.0
    while True:
        if state.incumbent not in (None, own):
            rules = columns.rules_of(state.incumbent.concept)
        caps = _caps(state)
        annealer = Annealer(columns, bins, caps, state.cost, rules, next(seeds))
        pending, due = True, 0.0
        for cooled in _coolings():
            improved, effort = annealer.advance(cooled)
            pending, due, stale = pending or improved, due - effort, 0.0 if improved else stale + effort
            if pending and due <= 0:
                own = state.offer_concept(columns.concept(annealer.best), state.searching)
                measuring = own.literals * (2e-5 + 1e-10 * columns.count) + 2e-9 * columns.count
                pending, due, effort = False, _WORK_AN_OFFER * measuring, effort + measuring
            # One rule is soon found, and the searches that prove it need the time.
            yield effort * (1 + 10 * stale if caps.size == 1 or columns.grammar.single else 1)
            if _caps(state) != caps or annealer.is_full:
                break
        rules = annealer.best


def _caps(state: SearchState) -> Constraints:
    return Constraints(state.wanted.size, state.wanted.literals)


def _coolings() -> Iterator[float]:
    yield from (1.0, 1.0)
    slices = 8.0
    while True:
        yield from np.linspace(0, 1, int(slices)).tolist()
        slices *= 1.5
