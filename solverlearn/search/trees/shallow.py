"""The best trees of depth two and three, by counting over pairs of tests.

A leaf's lead is its positive minus its negative weight. It errs on (weight - |lead|) / 2, so the best tree is the one
whose leaves have the largest total |lead|, and one matrix product gives the leads under all pairs of tests.
Solving depth two from such sums is from Demirović and others, "MurTree", JMLR 23, 2022.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Bits, Flags, Words
from solverlearn.core.tables import Split, Tree
from solverlearn.search.examples import Examples
from solverlearn.solvers.kernels import Ints, ThreeD, TwoD, inlined, kernel, popcount

Octets = NDArray[np.uint8]
Sums = NDArray[np.int32]


@inlined
def _add_pairs(matrix: TwoD[Octets], weights: Sums, sums: TwoD[Sums], words: Words) -> None:
    """Add each row's weight to every pair of tests that it passes, 64 rows of one binary digit at a time.

    `words` is room to work in: a zero for each test.
    """
    tests = matrix.shape[1]
    for sign in (1, -1):
        digits = 0
        for weight in weights:
            digits |= max(0, sign * weight)
        for place in range(31):
            if not digits >> place & 1:
                continue
            filled = 0
            for row in range(len(weights)):
                if sign * weights[row] > 0 and sign * weights[row] >> place & 1:
                    for j in range(tests):
                        words[j] |= np.uint64(matrix[row, j]) << np.uint64(filled)
                    filled += 1
                if filled == 64 or (filled and row == len(weights) - 1):
                    _add_words(words, np.int32(sign << place), sums)
                    filled = 0


add_pairs = kernel(_add_pairs)


@inlined
def _add_words(words: Words, weight: np.int32, sums: Sums) -> None:
    for i in range(len(words)):
        word, line = words[i], sums[i]
        if word:
            for j in range(len(words)):
                line[j] += weight * np.int32(popcount(word & words[j]))
    for i in range(len(words)):
        words[i] = 0


@kernel
def distinct_tests(overlaps: TwoD[Sums], weight: int, kept: Ints) -> int:
    """Keep one test for each way to split the rows, given the weight that passes each pair; return how many."""
    count = 0
    for i in range(len(overlaps)):
        new = 0 < overlaps[i, i] < weight
        for place in range(count if new else 0):
            j = kept[place]
            apart = overlaps[i, i] + overlaps[j, j] - 2 * overlaps[i, j]
            new &= 0 < apart < weight
        kept[count] = i
        count += new
    return count


@inlined
def _shallow_errors(leads: Sums, lead: np.int64, weight: np.int64, errors: Ints, room: Sums) -> None:
    """The fewest errors with 0 to 3 splits in two levels, as in `shallow_roots`."""
    tests = len(leads)
    high_yes, low_yes, high_no, low_no = room[0], room[1], room[2], room[3]
    for root in range(tests):
        high_yes[root] = low_yes[root] = high_no[root] = low_no[root] = 0
    for i in range(tests):
        line, passing = leads[i], leads[i, i]
        for root in range(tests):
            inside, outside = line[root], np.int32(passing - line[root])
            high_yes[root], low_yes[root] = max(high_yes[root], inside), min(low_yes[root], inside)
            high_no[root], low_no[root] = max(high_no[root], outside), min(low_no[root], outside)
    one = two = three = abs(lead)
    for root in range(tests):
        yes, no = leads[root, root], lead - leads[root, root]
        split_yes = max(2 * high_yes[root] - yes, yes - 2 * low_yes[root])
        split_no = max(2 * high_no[root] - no, no - 2 * low_no[root])
        one = max(one, abs(yes) + abs(no))
        two = max(two, split_yes + abs(no), abs(yes) + split_no)
        three = max(three, split_yes + split_no)
    for splits, total in enumerate((abs(lead), one, two, three)):
        errors[splits] = (weight - total) // 2


@inlined
def _cheapest_shares(errors: Ints, splits: int, error_price: int, split_price: int) -> tuple[int, int, int]:
    """The cost of a root whose sides make these errors, and the splits of each side."""
    best = (errors[0, 0] + errors[1, 0]) * error_price + split_price, 0, 0
    for yes in range(min(4, splits)):
        for no in range(min(4, splits - yes)):
            cost = (errors[0, yes] + errors[1, no]) * error_price + (1 + yes + no) * split_price
            if cost < best[0]:
                best = cost, yes, no
    return best


@kernel
def try_roots(
    matrix: TwoD[Octets],
    signed: Sums,
    overlaps: TwoD[Sums],
    leads: ThreeD[Sums],
    inside: NDArray[np.uint8],
    bounds: ThreeD[Ints],
    best: Ints,
    roots: tuple[int, int],
    prices: tuple[int, int, int],
    room: tuple[Words, Sums, TwoD[Sums]],
) -> None:
    """Improve `best`, which is a cost, a root and its sides' splits, with a range of roots.

    `leads` has the pairs' leads on all rows, on those `inside` the last root tried, and room for those outside.
    `bounds[root, side, splits]` is at most the errors of that side. `prices` is as for `_cheapest_shares`.
    `room` has a zero for each test, a place for each row, and four lines with a place for each test.
    """
    tests, (words, change, lines) = matrix.shape[1], room
    lead = weight = 0
    for each in signed:
        lead, weight = lead + each, weight + abs(each)
    for root in range(roots[0], roots[1]):
        if _cheapest_shares(bounds[root], *prices)[0] >= best[0]:
            continue
        for row in range(len(signed)):
            change[row] = signed[row] * (np.int32(matrix[row, root]) - np.int32(inside[row]))
            inside[row] = matrix[row, root]
        _add_pairs(matrix, change, leads[1], words)
        for i in range(tests):
            for j in range(tests):
                leads[2, i, j] = leads[0, i, j] - leads[1, i, j]
        errors, passing = bounds[root], overlaps[root, root]
        _shallow_errors(leads[1], np.int64(leads[0, root, root]), np.int64(passing), errors[0], lines)
        _shallow_errors(leads[2], np.int64(lead - leads[0, root, root]), np.int64(weight - passing), errors[1], lines)
        cost, yes, no = _cheapest_shares(errors, *prices)
        if cost < best[0]:
            best[0], best[1], best[2], best[3] = cost, root, yes, no
        for other in range(root + 1, tests):  # A side that lacks some rows of a solved one saves at most their weight.
            both = np.int64(overlaps[root, other])
            only_other = overlaps[other, other] - both
            lacking = (passing - both, weight - passing - only_other), (both, only_other)
            for side in range(2):
                for n in range(4):
                    known = max(errors[0, n] - lacking[side][0], errors[1, n] - lacking[side][1])
                    bounds[other, side, n] = max(bounds[other, side, n], known)


_BLOCK_CELLS = 1 << 18


def best_stump(examples: Examples, rows: Bits) -> tuple[int, Tree]:
    """The fewest errors with at most one split, and a tree that makes them."""
    passing, failing = examples.tallies(rows)
    errors = passing.min(axis=0) + failing.min(axis=0)
    if examples.support:
        leaf = examples.leaf(rows)
        errors[examples.unsupported(rows)] = leaf[0]
        if errors.min(initial=leaf[0]) == leaf[0]:
            return leaf
    test = int(errors.argmin())
    yes, no = (bool(side[0, test] > side[1, test]) for side in (passing, failing))
    return int(errors[test]), yes if yes == no else Split(test, yes, no)


def shallow_roots(examples: Examples, rows: Bits) -> list[tuple[int, int]]:
    """For at most one, two and three splits in two levels: the fewest errors, and the root's test."""
    indices = examples.indices(rows)
    matrix, signed = examples.matrix(indices).astype(examples.signed.dtype), examples.signed[indices]
    weighted = (matrix * signed[:, None]).T
    passing = signed @ matrix
    sides = np.array([passing, signed.sum() - passing])
    highest, lowest = np.empty_like(sides), np.empty_like(sides)
    step = max(16, _BLOCK_CELLS // len(passing))
    for start in range(0, len(passing), step):
        examples.deadline.check()
        roots = slice(start, start + step)
        leads = weighted @ matrix[:, roots]
        supported = _supported_pairs(matrix, roots, examples.support) if examples.support else None
        for side in range(2):
            if side:
                np.subtract(passing[:, None], leads, out=leads)
            usable = leads if supported is None else leads * supported[side]  # A lead of 0 is worth no split at all.
            highest[side, roots], lowest[side, roots] = usable.max(axis=0), usable.min(axis=0)
    whole = np.abs(sides)
    split = np.maximum(2 * highest - sides, sides - 2 * lowest)  # |a| + |b| is the larger of |a + b| and |a - b|.
    np.maximum(split, whole, out=split)
    totals = np.array([whole[0] + whole[1], (split + whole[::-1]).max(axis=0), split[0] + split[1]])
    totals[:, examples.unsupported(rows)] = abs(signed.sum())
    weight = examples.weight(rows)
    return [((weight - int(totals[i, root])) // 2, root) for i, root in enumerate(totals.argmax(axis=1).tolist())]


def _supported_pairs(matrix: NDArray[Any], roots: slice, support: int) -> list[Flags]:
    """For each side of each root, the tests that split it into parts of enough rows."""
    passing, both = matrix.sum(axis=0), matrix.T @ matrix[:, roots]
    sides = (both, passing[roots]), (passing[:, None] - both, len(matrix) - passing[roots])
    return [np.minimum(part, whole - part) >= support for part, whole in sides]


def shallow_tree(examples: Examples, rows: Bits, root: int, splits: int) -> Tree:
    """The best tree of two levels with this root and at most so many splits."""
    sides = rows & examples.columns[root], rows & ~examples.columns[root]
    leaves, stumps = [examples.leaf(side) for side in sides], [best_stump(examples, side) for side in sides]
    neediest = sorted(range(2), key=lambda side: stumps[side][0] - leaves[side][0])[: splits - 1]
    return Split(root, *((stumps if side in neediest else leaves)[side][1] for side in range(2)))


def best_shallow(examples: Examples, rows: Bits, splits: int) -> Tree:
    """The best tree of two levels with at most so many splits."""
    if not splits:
        return examples.leaf(rows)[1]
    return shallow_tree(examples, rows, shallow_roots(examples, rows)[splits - 1][1], splits)
