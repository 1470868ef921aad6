"""The best tree of depth two, by sweeps along the sorted columns.

For one test at the root, one sweep along an axis finds that axis's best split of both sides. Few roots need trying: a
side's cost never falls as it gains rows, and falls by at most their price as it loses them. So each axis is bisected,
as in Briţa, van der Linden and Demirović, "Optimal classification trees for continuous feature data using dynamic
programming with branch-and-bound", AAAI 2025. Here those bounds are kept for each axis of the children too, so that
most sweeps are skipped.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.search.trees.sorted_columns import Places, TreeNode
from solverlearn.solvers.kernels import Ints, ThreeD, TwoD, inlined, kernel

_SLOT_BITS = 16
_DEEPEST = 34
_TOTALS, _COUNTS, _GAINS = range(3)
LIMIT, ROOT, DONE, _AXIS, _HEIGHT, _POSITION = range(6)
"""The places in `status`."""


class Sweeps(NamedTuple):
    """A search that can pause. The first five fields are those of a node and its tests."""

    rows: Places
    last_of_bin: NDArray[np.int8]
    starts: Ints
    ends: Ints
    firsts: Ints
    masses: Ints
    axes: Ints
    """The order in which to try them at the root."""
    cells: Ints
    """For each example its weight, and then its slot: twice its label, plus 1 while it is above the root's test."""
    tallies: TwoD[Ints]
    """By slot."""
    intervals: TwoD[Ints]
    """A stack. Each has its first and last open test, and the masses at the tried tests on either side of them."""
    costs: ThreeD[Ints]
    """For the two tried tests of each interval: each side's least cost by each axis, and lastly as a leaf."""
    status: Ints
    error_price: int
    split_price: int
    may_split: tuple[int, int]
    support: int
    examples: int


def sweeps_of(node: TreeNode, limit: int, prices: tuple[int, int], may_split: tuple[int, int], lead: int) -> Sweeps:
    """To look for a tree that costs less than `limit`. The axis of the test named `lead` goes first."""
    examples, (starts, ends, firsts), (rows, bins) = node.examples, node.tests, node.entries
    tallies, width = np.zeros((3, 2 * len(examples.by_label)), np.int64), len(firsts) - 1
    tallies[_TOTALS, 1::2] = [examples.weight(node.rows & own) for own in examples.by_label]
    axes = np.arange(width) + max(0, int(bins[starts[firsts[:-1]]].searchsorted(lead, "right")) - 1)
    cells, status = examples.weights << _SLOT_BITS | 2 * examples.labels + 1, np.array([limit, -1, 0, -1, 0, 0])
    stack = np.zeros((_DEEPEST, 4), np.int64), np.zeros((2 * _DEEPEST + 2, 2, width + 1), np.int64)
    given = rows, node.last_of_bin.view(np.int8), starts, ends, firsts, node.masses, axes % max(1, width)
    return Sweeps(*given, cells, tallies, *stack, status, *prices, may_split, examples.support, node.count)


@inlined
def _move_to(search: Sweeps, position: int) -> None:
    """Put the root's threshold before this entry."""
    now, totals = search.status[_POSITION], search.tallies[_TOTALS]
    for entry in range(min(now, position), max(now, position)):
        cell = search.cells[search.rows[entry]]
        search.cells[search.rows[entry]] = cell ^ 1
        totals[cell & 0xFFFF] -= cell >> _SLOT_BITS
        totals[cell & 0xFFFF ^ 1] += cell >> _SLOT_BITS
    search.status[_POSITION] = position


@inlined
def _sweep(search: Sweeps, start: int, stop: int, support: int, below: int) -> tuple[int, int]:
    """For each side, the fewest errors of a split along these entries. `below` counts the first side's rows.

    A slot's gain is the most that it wins by leaving the rows before some cut to the label that leads there.
    """
    totals, counts, gains = search.tallies[_TOTALS], search.tallies[_COUNTS], search.tallies[_GAINS]
    rows, cells, last_of_bin = search.rows, search.cells, search.last_of_bin
    for slot in range(len(counts)):
        counts[slot] = gains[slot] = 0
    lead0 = lead1 = cut0 = cut1 = seen1 = 0
    for entry in range(start, stop):
        cell, ends0 = cells[np.uint32(rows[np.uint64(entry)])], -int(np.int64(last_of_bin[np.uint64(entry)]))
        place, side, ends1 = np.uint16(cell & 0xFFFF), -(cell & 1), ends0
        before = counts[place]
        counts[place] = after = before + (cell >> _SLOT_BITS)
        gains[place] = max(gains[place], (cut1 & side | cut0 & ~side) - before)
        lead0, lead1 = max(lead0, after & ~side), max(lead1, after & side)
        if support:
            seen1 -= side
            ends0 *= support <= entry + 1 - start - seen1 <= below - support
            ends1 *= support <= seen1 <= search.examples - below - support
        cut0, cut1 = max(cut0, lead0 & ends0), max(cut1, lead1 & ends1)
    total0 = total1 = right0 = right1 = 0
    for slot in range(0, len(counts), 2):
        total0, total1 = total0 + totals[slot], total1 + totals[slot + 1]
        right0 = max(right0, totals[slot] + max(gains[slot], cut0 - counts[slot]))
        right1 = max(right1, totals[slot + 1] + max(gains[slot + 1], cut1 - counts[slot + 1]))
    return total0 - right0, total1 - right1


@inlined
def _sweep_two_labels(search: Sweeps, start: int, stop: int) -> tuple[int, int]:
    """The same, three times as fast, from the highest and lowest lead of the positives."""
    totals, rows, cells, last_of_bin = search.tallies[_TOTALS], search.rows, search.cells, search.last_of_bin
    lead0 = lead1 = high0 = high1 = low0 = low1 = 0
    for entry in range(start, stop):
        cell = cells[np.uint32(rows[np.uint64(entry)])]
        signed, side = (cell >> _SLOT_BITS) * ((cell & 2) - 1), -(cell & 1)
        lead0, lead1 = lead0 + (signed & ~side), lead1 + (signed & side)
        if last_of_bin[np.uint64(entry)]:
            high0, high1, low0, low1 = max(high0, lead0), max(high1, lead1), min(low0, lead0), min(low1, lead1)
    return min(totals[2] - high0, totals[0] + low0), min(totals[3] - high1, totals[1] + low1)


@inlined
def _least(costs: Ints) -> int:
    least = costs[0]
    for cost in costs:
        least = min(least, cost)
    return int(least)


@inlined
def _tighten(search: Sweeps, costs: TwoD[Ints], support: int, below: int) -> int:
    """Replace the bounds of the axes that could beat the limit by their true costs. Returns the work."""
    room, leaf, work = search.status[LIMIT] - search.split_price, costs.shape[1] - 1, 0
    room0, room1 = room - _least(costs[1]), room - _least(costs[0])
    for axis in range(leaf, -1, -1):
        start = stop = price = 0
        if axis < leaf:
            start, stop = search.starts[search.firsts[axis]], search.ends[search.firsts[axis + 1] - 1]
            price = search.split_price
        if axis == leaf or costs[0, axis] < min(room0, costs[0, leaf]) or costs[1, axis] < min(room1, costs[1, leaf]):
            is_plain = search.tallies.shape[1] == 4 and not support
            errors = _sweep_two_labels(search, start, stop) if is_plain else _sweep(search, start, stop, support, below)
            work += (10 + stop - start) * (1 if is_plain else 3)
            for side in range(2):
                may_split = axis == leaf or search.may_split[side]
                costs[side, axis] = errors[side] * search.error_price + price if may_split else costs[side, leaf]
    return int(work + leaf)


@inlined
def _bound(search: Sweeps, known: tuple[int, int, int, int], interval: Ints, test: int) -> tuple[int, int]:
    """On each side's cost at a test, from those at the tried tests before and after it."""
    gained, lost = search.masses[test] - interval[2], interval[3] - search.masses[test]
    return max(known[0], known[2] - lost * search.error_price), max(known[3], known[1] - gained * search.error_price)


@kernel
def advance(search: Sweeps, steps: int) -> int:
    """Lower the status's limit to the cost of each better tree, and note its root. Returns the work done."""
    status, intervals, costs, work = search.status, search.intervals, search.costs, 0
    fresh, supported, width = costs[-1], costs[-2], costs.shape[2]
    while work < steps:
        if not status[_HEIGHT]:
            if status[_AXIS] >= 0:
                _move_to(search, int(search.starts[search.firsts[search.axes[status[_AXIS]]]]))
            status[_AXIS] += 1
            if status[_AXIS] == len(search.axes):
                status[DONE] = 1
                break
            first, total = search.firsts[search.axes[status[_AXIS]]], 0
            for weight in search.tallies[_TOTALS]:
                total += weight
            intervals[0, 0], intervals[0, 1] = first, search.firsts[search.axes[status[_AXIS]] + 1] - 1
            intervals[0, 2], intervals[0, 3], status[_HEIGHT], status[_POSITION] = 0, total, 1, search.starts[first]
            for axis in range(width):
                floor = search.split_price * (axis < width - 1)
                costs[0, 0, axis] = costs[0, 1, axis] = costs[1, 0, axis] = costs[1, 1, axis] = floor
        top = status[_HEIGHT] - 1
        interval, before, after = intervals[top], costs[2 * top], costs[2 * top + 1]
        known = _least(before[0]), _least(before[1]), _least(after[0]), _least(after[1])
        for end, step in ((0, 1), (1, -1)):
            while interval[0] <= interval[1]:
                low, high = _bound(search, known, interval, int(interval[end]))
                if low + high + search.split_price < status[LIMIT]:
                    break
                interval[end] += step
        if interval[0] > interval[1]:
            status[_HEIGHT] = top
            continue
        test = (interval[0] + interval[1]) // 2
        for axis in range(width):
            own = before[0, axis], before[1, axis], after[0, axis], after[1, axis]
            fresh[0, axis], fresh[1, axis] = _bound(search, own, interval, int(test))
        _move_to(search, int(search.ends[test]))
        below = int(search.ends[test] - search.starts[test])
        work += _tighten(search, fresh, 0, below)
        cost = _least(fresh[0]) + _least(fresh[1]) + search.split_price
        if cost < status[LIMIT] and search.support <= min(below, search.examples - below):
            if search.support:  # The bounds must ignore it: more rows may give a split the support that it lacked.
                for axis in range(width):
                    supported[0, axis], supported[1, axis] = fresh[0, axis], fresh[1, axis]
                work += _tighten(search, supported, search.support, below)
                cost = _least(supported[0]) + _least(supported[1]) + search.split_price
            if cost < status[LIMIT]:
                status[LIMIT], status[ROOT] = cost, test
        # The more hopeful half goes on top. It keeps its outer end, and the other half keeps the other.
        upper = int(_least(fresh[0]) + known[3] < known[0] + _least(fresh[1]))
        for place in range(4):
            intervals[top + 1, place] = interval[place]
        for half, end in ((top + 1, upper), (top, 1 - upper)):
            intervals[half, 1 - end], intervals[half, 3 - end] = test + 2 * end - 1, search.masses[test]
            for side in range(2):
                for axis in range(width):
                    costs[2 * half + end, side, axis] = costs[2 * top + end, side, axis]
                    costs[2 * half + 1 - end, side, axis] = fresh[side, axis]
        status[_HEIGHT] += 1
    return work
