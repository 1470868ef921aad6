"""The checkers' own exhaustive search for the terms that reject every negative and carry much weight.

A term is built up from nothing. While it accepts a negative it needs one of the variables that are false there, so each
of those is tried in turn, and barred from the later tries. A variable that would leave too little weight is dropped.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.classes.saved import typed
from solverlearn.core import bits
from solverlearn.core.bits import Bits, Words
from solverlearn.core.deadline import Deadline
from solverlearn.core.tables import BitTable
from solverlearn.solvers.kernels import PAUSED, TwoD, first, inlined, kernel, popcount, run_tiered

LARGEST = 2**60
"""No sum of weights or prices may pass it, so that a few of them add up within 64 bits."""

_ENDED, _FULL, _TOO_DEEP = 1, 2, 3
_DEPTH, _FRESH, _FOUND, _STEPS = range(4)
_ONE, _NONE = np.uint64(1), np.uint64(0)
_ROOM = 256


class _Descent(NamedTuple):
    """Its rows are the weighted ones and then the positives. Its negatives are the forbidden rows and the real ones."""

    weights: NDArray[np.int64]
    masks: TwoD[NDArray[np.int8]]
    """For each weighted row and variable, -1 if it is true there and otherwise 0."""
    row_variables: TwoD[Words]
    row_columns: TwoD[Words]
    negative_variables: TwoD[Words]
    negative_columns: TwoD[Words]
    forbidden: int
    allowance: int
    per_variable: int
    lengths_count: bool
    counters: NDArray[np.int64]
    found: TwoD[Words]
    outside: Words
    sparing: Words
    """The variables that would use up little of the weight that is to spare."""
    # The rest have a line for each depth.
    carried: TwoD[Words]
    accepted: TwoD[Words]
    taken: TwoD[Words]
    allowed: TwoD[Words]
    barred: TwoD[Words]
    untried: TwoD[Words]
    loads: TwoD[NDArray[np.int64]]
    """The weight that would be left with each variable. The last is true on every row."""
    path: NDArray[np.int64]


_STACKS = _Descent._fields[_Descent._fields.index("carried") :]


class TermSpace:
    """The terms over a table's variables. A term, like a row, is the set of its variables."""

    def __init__(self, table: BitTable, deadline: Deadline) -> None:
        columns = [table.columns[v] for v in bits.firsts(table.columns) if table.negatives & ~table.columns[v]]
        rows = bits.transpose(columns, table.count)
        self.variables = len(columns)
        self.positives = [rows[row] for row in bits.members(table.positives)]
        self._negatives = [rows[row] for row in bits.members(table.negatives)]
        self._deadline = deadline

    def shared_by(self, group: Sequence[int]) -> Bits:
        """The variables that these positives share. A term covers this row exactly if it covers them all."""
        if not group or not all(0 <= typed(positive, int) < len(self.positives) for positive in group):
            raise ValueError("a group is not of positives")
        return reduce(and_, map(self.positives.__getitem__, group))

    def heavier_than(
        self,
        allowance: int,
        weighted: Sequence[tuple[Bits, int]],
        per_variable: int | None = None,
        forbidden: Sequence[Bits] = (),
    ) -> Iterator[Bits]:
        """The maximal terms that carry more than the allowance of these rows' weight, and cover no forbidden row.

        A maximal term can take no further positive. With a price `per_variable`, which adds to the allowance, it lists
        the terms with no idle variable instead.
        """
        weights, price = [weight for _, weight in weighted], per_variable or 0
        if min([price, *weights]) < 0 or max(sum(weights), price * (self.variables + 1)) > LARGEST:
            raise ValueError("the weights are out of range")
        if sum(weights) <= allowance:
            return
        descent = self._descent(weighted, max(allowance, -2 * LARGEST), per_variable, forbidden)
        while True:
            state = run_tiered(_descend, descent, self._deadline)
            yield from bits.from_words(descent.found[: descent.counters[_FOUND]])
            descent.counters[_FOUND] = 0
            if state == _ENDED:
                return
            if state == _TOO_DEEP:
                deeper: dict[str, Any] = {name: np.concatenate([getattr(descent, name)] * 2) for name in _STACKS}
                descent = descent._replace(**deeper)

    def _descent(
        self, weighted: Sequence[tuple[Bits, int]], allowance: int, price: int | None, forbidden: Sequence[Bits]
    ) -> _Descent:
        count, rows = self.variables, [row for row, _ in weighted] + (self.positives if price is None else [])
        negatives = [*forbidden, *self._negatives]
        weights = np.array([weight for _, weight in weighted], np.int64)
        true = np.column_stack([bits.to_flags(rows[: len(weights)], count), np.ones(len(weights), np.bool_)])

        def stack(members: int, full: bool) -> Words:
            return bits.to_words([bits.everything(members) * full, 0], members)

        return _Descent(
            weights,
            -true.astype(np.int8),
            bits.to_words(rows, count),
            bits.to_words(bits.transpose(rows, count), len(rows)),
            bits.to_words(negatives, count),
            bits.to_words(bits.transpose(negatives, count), len(negatives)),
            len(forbidden),
            allowance,
            price or 0,
            price is not None,
            np.array([0, True, 0, 0], np.int64),
            bits.to_words([0] * _ROOM, count),
            stack(len(rows), False)[0],
            stack(count, False)[0],
            stack(len(rows), True),
            stack(len(negatives), True),
            stack(count, False),
            stack(count, True),
            stack(count, False),
            stack(count, False),
            np.array([np.einsum("r,rv->v", weights, true)] * 2),
            np.zeros(2, np.int64),
        )


@inlined
def _take(d: _Descent, depth: int) -> bool:
    """Set up the next depth with the untried variable that leaves the most weight, if there is one."""
    variable, below = -1, depth + 1
    for x in range(d.untried.shape[1]):
        word = d.untried[depth, x]
        while word:
            candidate = 64 * x + first(word)
            word &= word - _ONE
            if variable < 0 or d.loads[depth, candidate] > d.loads[depth, variable]:
                variable = candidate
    if variable < 0:
        return False
    own, bit = variable >> 6, _ONE << np.uint64(variable & 63)
    d.path[depth] = variable
    d.untried[depth, own] ^= bit
    d.allowed[depth, own] ^= bit
    for x in range(d.taken.shape[1]):
        d.taken[below, x], d.allowed[below, x] = d.taken[depth, x], d.allowed[depth, x]
        d.barred[below, x] = d.barred[depth, x]
    d.taken[below, own] |= bit
    d.barred[depth, own] |= bit
    for w in range(d.accepted.shape[1]):
        d.accepted[below, w] = d.accepted[depth, w] & d.negative_columns[variable, w]
    for w in range(d.carried.shape[1]):
        d.carried[below, w] = d.carried[depth, w] & d.row_columns[variable, w]
    loads, above, rows = d.loads[below], d.loads[depth], 2
    for v in range(len(loads)):
        loads[v] = above[v]
    for w in range((len(d.weights) + 63) // 64):
        lost = d.carried[depth, w] ^ d.carried[below, w]
        while lost and 64 * w + first(lost) < len(d.weights):
            row = 64 * w + first(lost)
            lost &= lost - _ONE
            weight, mask = d.weights[row], d.masks[row]
            for v in range(len(loads)):
                loads[v] -= weight & mask[v]
            rows += 1
    d.counters[_STEPS] += 50 + d.accepted.shape[1] + d.carried.shape[1] + rows * len(loads)
    return True


@inlined
def _costs_nothing(d: _Descent, depth: int, variable: int) -> bool:
    lost = _NONE
    for w in range(d.carried.shape[1]):
        lost |= d.carried[depth, w] & ~d.row_columns[variable, w]
    return not lost


@inlined
def _narrow(d: _Descent, depth: int) -> bool:
    """Drop the variables that leave too little, and take those that cost nothing; False if one of those is barred."""
    loads, floor = d.loads[depth], d.allowance + d.per_variable * (depth + 1)
    ample = loads[-1] - (loads[-1] - floor) // 4
    for x in range(d.allowed.shape[1]):
        heavy, whole, sparing, own = _NONE, _NONE, _NONE, loads[64 * x : 64 * x + 64]
        for i in range(len(own)):
            heavy |= np.uint64(own[i] > floor) << np.uint64(i)
            whole |= np.uint64(own[i] == loads[-1]) << np.uint64(i)
            sparing |= np.uint64(own[i] > ample) << np.uint64(i)
        d.allowed[depth, x] &= heavy
        d.sparing[x] = sparing
        whole &= _NONE if d.lengths_count else d.allowed[depth, x] | d.barred[depth, x]
        while whole:
            variable, bit = 64 * x + first(whole), whole & ~(whole - _ONE)
            whole ^= bit
            if _costs_nothing(d, depth, variable):
                if d.barred[depth, x] & bit:
                    return False
                d.allowed[depth, x] ^= bit
                d.taken[depth, x] |= bit
                for w in range(d.accepted.shape[1]):
                    d.accepted[depth, w] &= d.negative_columns[variable, w]
                d.counters[_STEPS] += d.accepted.shape[1] + d.carried.shape[1]
    return True


@inlined
def _hardest_negative(d: _Descent, depth: int) -> int:
    """The accepted negative that the fewest allowed variables reject, or -1 if none is accepted.

    A sparing variable counts several times, since much is left to search below it.
    """
    hardest, fewest, compared = -1, 0, 0
    for w in range(d.accepted.shape[1]):
        word = d.accepted[depth, w]
        compared += popcount(word)
        while word:
            negative, count, extra = 64 * w + first(word), 0, 0
            word &= word - _ONE
            for x in range(d.allowed.shape[1]):
                against = d.allowed[depth, x] & ~d.negative_variables[negative, x]
                count, extra = count + popcount(against), extra + 6 * popcount(against & d.sparing[x])
            count += extra if count > 1 else 0
            if hardest < 0 or count < fewest:
                hardest, fewest = negative, count
        if hardest >= 0 and fewest <= 1:
            break
    d.counters[_STEPS] += compared * (3 + d.allowed.shape[1])
    return hardest


@inlined
def _has_idle_variable(d: _Descent, depth: int) -> bool:
    """Whether the other variables of the path reject every negative that one of them does."""
    for level in range(depth - 1):
        needed, w = _NONE, 0
        while not needed and w < d.accepted.shape[1]:
            needed = d.accepted[level, w] ^ d.accepted[level + 1, w]
            for later in range(level + 1, depth):
                needed &= d.negative_columns[d.path[later], w]
            w += 1
        d.counters[_STEPS] += w * depth
        if not needed:
            return True
    return False


@inlined
def _is_maximal(d: _Descent, depth: int) -> bool:
    """Whether to take any further positive, the term would have to give up all that rejects some real negative."""
    outside, negative, real = d.outside, d.forbidden, len(d.negative_variables) - d.forbidden
    for w in range(len(outside)):
        outside[w] = d.carried[0, w] ^ d.carried[depth, w]
    for w in range(len(d.weights) // 64, len(outside)):
        while outside[w]:
            row, rejecting, tried = 64 * w + first(outside[w]), _ONE, 0
            outside[w] &= outside[w] - _ONE
            if row < len(d.weights):
                continue
            while rejecting and tried < real:
                negative = negative + 1 if negative + 1 < len(d.negative_variables) else d.forbidden
                rejecting, tried = _NONE, tried + 1
                for x in range(d.taken.shape[1]):
                    rejecting |= d.taken[depth, x] & d.row_variables[row, x] & ~d.negative_variables[negative, x]
            if rejecting:
                return False
            d.counters[_STEPS] += 3 * tried + 5 * (len(outside) - w)
            _shut_out(d, depth, negative, w)
    return True


@inlined
def _shut_out(d: _Descent, depth: int, negative: int, start: int) -> None:
    """Keep only the outside rows that have one of the term's variables against this negative."""
    for w in range(start, len(d.outside)):
        having = _NONE
        for x in range(d.taken.shape[1] if d.outside[w] else 0):
            word = d.taken[depth, x] & ~d.negative_variables[negative, x]
            while word:
                having |= d.row_columns[64 * x + first(word), w]
                word &= word - _ONE
        d.outside[w] &= having


@inlined
def _enter(d: _Descent, depth: int) -> None:
    """Give a new node its variables to try, or note it if it is a term."""
    for x in range(d.untried.shape[1]):
        d.untried[depth, x] = _NONE
    if not _narrow(d, depth):
        return
    negative = _hardest_negative(d, depth)
    if d.lengths_count and _has_idle_variable(d, depth):
        return
    if negative >= 0:
        for x in range(d.untried.shape[1]):
            d.untried[depth, x] = d.allowed[depth, x] & ~d.negative_variables[negative, x]
    elif d.lengths_count or _is_maximal(d, depth):
        for x in range(d.taken.shape[1]):
            d.found[d.counters[_FOUND], x] = d.taken[depth, x]
        d.counters[_FOUND] += 1


@kernel
def _descend(d: _Descent, steps: int) -> int:
    counters, stop = d.counters, d.counters[_STEPS] + steps
    while counters[_DEPTH] >= 0:
        if counters[_DEPTH] + 1 == len(d.path):
            return _TOO_DEEP
        if counters[_FOUND] == len(d.found) or counters[_STEPS] > stop:
            return _FULL if counters[_FOUND] else PAUSED
        if counters[_FRESH]:
            _enter(d, counters[_DEPTH])
        counters[_FRESH] = _take(d, counters[_DEPTH])
        counters[_DEPTH] += 1 if counters[_FRESH] else -1
    return _ENDED
