"""Simulated annealing over rules, on ranked columns. Its time and memory grow in step with the table's cells.

It minimises the errors plus the penalty, within the size that is wanted. Length, support and direction are filters on
the one scan that refits a condition. Annealing is from Kirkpatrick, Gelatt and Vecchi, "Optimization by simulated
annealing", Science 220, 1983. Scanning histograms of binned columns is from Ke and others, "LightGBM: a highly
efficient gradient boosting decision tree", NIPS 2017.

A move takes one or two rules apart and builds them again, a condition at a time. To refit one condition, take the rows
that pass the rule's others and that no other rule covers. Their histogram gives the best condition on every column at
once. A second histogram, of the levels near that one, makes its threshold exact.
"""

import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Flags, Words
from solverlearn.core.problem import Constraints, Cost
from solverlearn.search.base import Slices
from solverlearn.search.rules.ranked_columns import (
    ABOVE,
    IS,
    IS_NOT,
    NEGATIVES,
    NO_VALUE,
    POSITIVES,
    ROWS,
    TOTAL,
    Bins,
    Condition,
    Levels,
    RankedColumns,
    RankedRule,
    add_rows,
    best_condition,
    best_threshold,
    clear,
    count_rows,
    level_count,
    ranked_columns,
)
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import (
    NOTHING,
    ONE,
    SECONDS_PER_STEP,
    SLICE,
    Floats,
    Ints,
    ThreeD,
    TwoD,
    below,
    first,
    inlined,
    kernel,
    popcount,
    random_state,
    uniform,
)

ABSENT = -1
"""The length of a rule that is not there."""
GAIN, BEST_GAIN, WORK, GREW = range(4)
"""A walk's numbers. The gain is the weight of the errors that the rules save, less the price of their conditions."""
_SAMPLED_ROWS = 3_000
_LONGEST_GROWTH = 6


class Refitting(NamedTuple):
    levels: TwoD[Levels]
    """For each column, each row's level. Level 0 is a missing cell. The lines are padded to whole words."""
    active: Words
    """The rows to learn from."""
    wanted: Words
    """The positives among them."""
    rules: ThreeD[Ints]
    """The column, kind and level of each condition. The last two lines keep the rules that a move may put back."""
    lengths: Ints
    covers: TwoD[Words]
    best_rules: ThreeD[Ints]
    best_lengths: Ints
    numbers: Floats
    random: Words
    price: float
    support: int
    shortest: int
    most_literals: int
    single: bool
    """Whether the one rule stays even where it gains nothing."""
    passing: TwoD[Words]
    """For each condition of the rule in hand, its rows."""
    free: Words
    """The active rows that no other rule covers."""
    members: Ints
    histogram: TwoD[Floats]


@inlined
def _mark(walk: Refitting, bins: Bins, slot: int, position: int) -> None:
    column, kind, level = walk.rules[slot, position, 0], walk.rules[slot, position, 1], walk.rules[slot, position, 2]
    low, high, outside = level, level, kind == IS_NOT
    if kind < IS:
        outside = kind == ABOVE
        low = int(outside == bins.missing_passes)
    lowest, span, levels = np.int32(low), np.uint32(high - low), walk.levels
    for index in range(len(walk.free)):
        word = NOTHING
        for place in range(64):
            word |= np.uint64(np.uint32(levels[column, np.uint64(64 * index + place)] - lowest) <= span) << np.uint64(
                place
            )
        walk.passing[position, index] = ~word if outside else word
    walk.numbers[WORK] += 30 * len(walk.free)


@inlined
def _list(walk: Refitting, length: int, skipped: int, taken: bool, stride: int, count: int) -> int:
    """Append to the members the rows, free or `taken`, that pass all conditions but one, from every stride-th word."""
    for index in range(below(walk.random, stride), len(walk.free), stride):
        word = walk.active[index] ^ walk.free[index] if taken else walk.free[index]
        for position in range(length):
            if position != skipped:
                word &= walk.passing[position, index]
        while word:
            walk.members[count] = 64 * index + first(word)
            count += 1
            word &= word - ONE
    return count


@inlined
def _exact_threshold(
    walk: Refitting, bins: Bins, column: int, near: int, count: int, reach: int, seed: int, caution: float
) -> tuple[float, int, int]:
    """The gain, kind and level of the best threshold within one bin of `near`. It spoils the histogram."""
    start, stop, histogram = bins.starts[column], bins.starts[column + 1], walk.histogram
    low, high = (
        max(1, bins.tops[max(start, near - 2)]),
        min(bins.tops[stop - 1], bins.tops[min(stop - 1, near + 1)] + 1),
    )
    clear(histogram, 0, high - low + 2)
    for index in range(reach):
        row = walk.members[index]
        level = walk.levels[column, row]
        place = min(max(level, low), high) - low + 1 if level else 0
        histogram[bins.labels[row], place] += bins.weights[row] if index < count else 0.0
        if walk.support:
            histogram[ROWS, place] += 1.0
    if seed >= 0:
        seed = min(max(walk.levels[column, seed], low), high) - low + 1 if walk.levels[column, seed] else 0
    kinds = bins.kinds[stop - 1] & 3
    gain, kind, place = best_threshold(histogram, bins, 0, high - low + 2, kinds, seed, caution, walk.support)
    walk.numbers[WORK] += 4 * reach + 5 * (high - low)
    return gain, kind, place + low - 1 - (kind == ABOVE)


@inlined
def _refit(walk: Refitting, bins: Bins, slot: int, position: int, caution: float, growing: bool, seed: int) -> bool:
    """Replace, add or drop the condition at one position, and say whether that gained anything.

    A `growing` rule looks at a sample of its rows, and weighs the two labels about equally: its first conditions should
    keep most positives, even while the negatives outweigh them.
    """
    rules, length, histogram, columns = walk.rules, walk.lengths[slot], walk.histogram, bins.of_cell.shape[1]
    stride = 1 + (len(walk.members) >> length) // _SAMPLED_ROWS if growing and not walk.support else 1
    count = reach = _list(walk, length, position, False, stride, 0)
    clear(histogram, 0, len(bins.tops))
    add_rows(histogram, bins, walk.members, 0, count, 0, 1.0)
    if walk.support:
        reach = _list(walk, length, position, True, 1, count)
        count_rows(histogram, bins, walk.members, 0, reach, 0, 1.0)
    walk.numbers[WORK] += (
        (count + reach * (walk.support > 0)) * (6 + columns) + 5 * bins.starts[columns] + 3 * len(walk.free)
    )
    positives, negatives = histogram[POSITIVES, TOTAL], histogram[NEGATIVES, TOTAL]
    if growing and negatives > 0:
        caution = min(2 * caution, positives / negatives * math.exp(2.5 * uniform(walk.random) - 1))
    without = positives - caution * negatives + (0.0 if growing else walk.price)
    if length - (position < length) < walk.shortest:
        without = NO_VALUE

    best, column, kind, place = NO_VALUE, 0, 0, 0
    offset = below(walk.random, columns)
    for step in range(columns):
        each = (offset + step) % columns
        own = -1 if seed < 0 else int(bins.of_cell[seed, each])
        gain, its_kind, its_place = best_condition(histogram, bins, each, own, caution, walk.support)
        if gain > best:
            best, column, kind, place = gain, each, its_kind, its_place
    level = bins.tops[place - (kind == ABOVE)]

    # Look closer at the winner; then at the threshold in use, or else at a row, since all may lie in one bin.
    other, current = offset, NO_VALUE
    near = int(bins.of_cell[walk.members[below(walk.random, count)], other]) if count and best <= without else -1
    if position < length:
        other, current = rules[slot, position, 0], 0.0
        near = bins.starts[other]
        while bins.tops[near] < rules[slot, position, 2]:
            near += 1
        for index in range(count):
            row = walk.members[index]
            if walk.passing[position, row >> 6] >> np.uint64(row & 63) & ONE:
                current += bins.weights[row] * (1.0 if bins.labels[row] else -caution)
    if best == NO_VALUE or kind >= IS:
        place = -1
    elif other == column and abs(near - place) <= 1:
        near = -1
    each = column
    for _ in range(2):
        start, stop = bins.starts[each], bins.starts[each + 1]
        if place >= start and bins.tops[stop - 1] >= stop - start and bins.kinds[stop - 1] & 3:
            gain, its_kind, its_level = _exact_threshold(walk, bins, each, place, count, reach, seed, caution)
            if gain >= best and gain > NO_VALUE:
                best, column, kind, level = gain, each, its_kind, its_level
        each, place = other, near

    if without >= max(best, current):
        if position < length and without > NO_VALUE:
            _drop(walk, slot, position)
        return bool(position < length)
    if best >= current:
        is_new = column != rules[slot, position, 0] or kind != rules[slot, position, 1]
        is_new = is_new or level != rules[slot, position, 2] or position == length
        rules[slot, position, 0], rules[slot, position, 1], rules[slot, position, 2] = column, kind, level
        walk.lengths[slot] = max(length, position + 1)
        if is_new:
            _mark(walk, bins, slot, position)
    return bool(best > current + 1e-9 * abs(best))


@inlined
def _drop(walk: Refitting, slot: int, position: int) -> None:
    last = walk.lengths[slot] = walk.lengths[slot] - 1
    for part in range(3):
        walk.rules[slot, position, part] = walk.rules[slot, last, part]
    for index in range(len(walk.free)):
        walk.passing[position, index] = walk.passing[last, index]


@inlined
def _free_for(walk: Refitting, slot: int) -> int:
    """Find the rows that the other rules leave, and return how many conditions they leave room for."""
    room = walk.most_literals
    for index in range(len(walk.free)):
        walk.free[index] = walk.active[index]
    for other in range(len(walk.best_lengths)):
        if other != slot and walk.lengths[other] != ABSENT:
            room -= walk.lengths[other]
            walk.numbers[WORK] += len(walk.free) / 2
            for index in range(len(walk.free)):
                walk.free[index] &= ~walk.covers[other, index]
    return min(room, len(walk.passing))


@inlined
def _worth(walk: Refitting, bins: Bins, slot: int) -> float:
    """What a rule adds to the gain of the others, whose free rows are known."""
    if walk.lengths[slot] == ABSENT:
        return 0.0
    worth = -walk.price * walk.lengths[slot]
    for index in range(len(walk.free)):
        word = walk.free[index] & walk.covers[slot, index]
        while word:
            row = 64 * index + first(word)
            worth += bins.weights[row] * (2.0 * bins.labels[row] - 1.0)
            word &= word - ONE
    return float(worth)


@inlined
def _missed_positive(walk: Refitting) -> int:
    """One at random, or -1 if there is none."""
    count = 0
    for index in range(len(walk.free)):
        count += popcount(walk.free[index] & walk.wanted[index])
    count = below(walk.random, count)
    for index in range(len(walk.free)):
        word = walk.free[index] & walk.wanted[index]
        if count < popcount(word):
            for _ in range(count):
                word &= word - ONE
            return 64 * index + first(word)
        count -= popcount(word)
    return -1


@inlined
def _rebuild(walk: Refitting, bins: Bins, slot: int, room: int, drops: int, growth: int, caution: float) -> None:
    """Drop some conditions and grow some; then refit each in turn until none gains. A negative costs `caution`."""
    seed = _missed_positive(walk) if walk.lengths[slot] == ABSENT else -1
    walk.lengths[slot] = max(0, walk.lengths[slot])
    for position in range(walk.lengths[slot]):
        _mark(walk, bins, slot, position)
    while walk.lengths[slot] > 0 and (drops > 0 or walk.lengths[slot] > room):
        _drop(walk, slot, below(walk.random, walk.lengths[slot]))
        drops -= 1
    position, quiet = below(walk.random, room), 0
    for step in range(growth + 6 * room):
        length = walk.lengths[slot]
        growing = step < growth and length < room
        if not growing and quiet >= min(length + 1, room):
            break
        position = length if growing else (position + 1) % min(length + 1, room)
        gained = _refit(walk, bins, slot, position, caution, growing, seed if growing else -1)
        quiet = 0 if growing or walk.lengths[slot] < length else 1 if gained else quiet + 1
    for index in range(len(walk.free)):
        word = walk.active[index]
        for position in range(walk.lengths[slot]):
            word &= walk.passing[position, index]
        walk.covers[slot, index] = word


@inlined
def _copy(walk: Refitting, source: int, target: int) -> None:
    walk.lengths[target] = walk.lengths[source]
    for position in range(walk.lengths[source]):
        for part in range(3):
            walk.rules[target, position, part] = walk.rules[source, position, part]
    for index in range(len(walk.free)):
        walk.covers[target, index] = walk.covers[source, index]


@inlined
def _slot_to_move(walk: Refitting, may_add: bool, besides: int) -> int:
    """An empty slot if one is asked for, or else one in use; -1 if there is none."""
    chosen, seen = -1, 0
    for slot in range(len(walk.best_lengths)):
        if slot != besides and walk.lengths[slot] != ABSENT:
            seen += 1
            chosen = slot if below(walk.random, seen) == 0 else chosen
    for slot in range(len(walk.best_lengths) if may_add or not seen else 0):
        if slot != besides and walk.lengths[slot] == ABSENT:
            return slot
    return chosen


@inlined
def _move(walk: Refitting, bins: Bins, temperature: float) -> None:
    """Of two rules, the first is built at a random caution so as to make room for the second, and refitted after it."""
    random, saved = walk.random, len(walk.best_lengths)
    one = _slot_to_move(walk, uniform(random) < (0.9 if walk.numbers[GREW] else 0.2), -1)
    adds = walk.lengths[one] == ABSENT
    two = _slot_to_move(walk, uniform(random) < 0.3, one) if not adds and uniform(random) < 0.3 else -1
    _copy(walk, one, saved)
    change = 0.0
    if two >= 0:
        _copy(walk, two, saved + 1)
        _free_for(walk, two)
        change -= _worth(walk, bins, two)
        walk.lengths[two] = ABSENT
    for stage in range(1 if adds else 3):
        slot = two if stage == 1 else one
        if slot < 0:
            continue
        room = _free_for(walk, slot)
        change -= _worth(walk, bins, slot)
        drops, growth, caution = 0, 0, 1.0
        if stage == 0 and not adds:
            if uniform(random) < 0.3:
                walk.lengths[slot] = ABSENT
            drops = below(random, 3)
            growth = below(random, drops + 2)
            caution = math.exp(2 * uniform(random) - 0.7) if two >= 0 or uniform(random) < 0.5 else 1.0
        if walk.lengths[slot] == ABSENT:
            growth = 1 + below(random, min(room, _LONGEST_GROWTH))
        _rebuild(walk, bins, slot, room, drops, growth, caution)
        worth = _worth(walk, bins, slot)
        if walk.lengths[slot] < walk.shortest or (worth <= 0 and caution == 1.0 and not walk.single):
            walk.lengths[slot], worth = ABSENT, 0.0
        change += worth
        if two < 0 and caution == 1.0:
            break
    if adds:
        walk.numbers[GREW] = change > 0
    if change >= temperature * math.log(1 - uniform(random)):
        walk.numbers[GAIN] += change
    else:
        _copy(walk, saved, one)
        if two >= 0:
            _copy(walk, saved + 1, two)


@kernel
def anneal(walk: Refitting, bins: Bins, temperature: float, work: int) -> bool:
    """Move for about so much work, and say whether the best rules have changed."""
    numbers, improved = walk.numbers, False
    stop = numbers[WORK] + work
    while numbers[WORK] < stop:
        numbers[WORK] += 500 + 20 * len(walk.lengths)
        _move(walk, bins, temperature)
        if numbers[GAIN] > numbers[BEST_GAIN] + walk.price / 1000:
            numbers[BEST_GAIN], improved = numbers[GAIN], True
            for slot in range(len(walk.best_lengths)):
                walk.best_lengths[slot] = walk.lengths[slot]
                for position in range(walk.lengths[slot]):
                    for part in range(3):
                        walk.best_rules[slot, position, part] = walk.rules[slot, position, part]
    return improved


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
