"""The best trees of depth two and three where there are few tests, by counting over pairs of them.

Each label's weight under every pair of tests gives the leaves of all trees of depth two. That, and the bound from
similar sides, are from Demirović and others, "MurTree: optimal decision trees via dynamic programming and search",
JMLR 23, 2022.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Words
from solverlearn.search.trees.sorted_columns import TreeNode
from solverlearn.search.trees.sweeps import DONE, LIMIT, ROOT
from solverlearn.solvers.kernels import Ints, ThreeD, TwoD, inlined, kernel, popcount

Sums = NDArray[np.int32]
MOST_WEIGHT = 2**29
_NEXT = 3


class PairCounts(NamedTuple):
    """A search that can pause. It has only the labels that are at the node, and one test for each way to split it."""

    tests: Ints
    """Their numbers in the node."""
    matrix: TwoD[NDArray[np.uint8]]
    """For each example, the tests on whose smaller side it is."""
    weights: TwoD[Ints]
    """By label and example."""
    counts: ThreeD[Sums]
    """For each label, the weight under each pair: of all examples, then inside the root's test, then outside it."""
    totals: Ints
    words: Words
    lines: TwoD[Sums]
    bounds: ThreeD[Ints]
    """For each root and side, at most its errors with 0 to 3 splits."""
    roots: Ints
    status: Ints
    depth: int
    splits: int
    error_price: int
    split_price: int


def pair_counts_of(node: TreeNode, limit: int, prices: tuple[int, int], depth: int, splits: int) -> PairCounts:
    """To look for a tree that costs less than `limit`."""
    matrix, labels = node.matrix(), node.examples.labels[node.flags]
    packed = np.packbits(np.ascontiguousarray((matrix ^ matrix[0]).T), axis=1)
    tests = np.array(bits.firsts(bits.from_words(packed)), np.int64)
    matrix = matrix.take(tests, axis=1) ^ (2 * (node.tests.ends - node.tests.starts)[tests] > node.count)
    weights = (labels == np.bincount(labels).nonzero()[0][:, None]) * node.examples.weights[node.flags]
    width, layers = len(tests), 3 * len(weights)
    counts = np.zeros((layers, width, width), np.int32), np.zeros(layers, np.int64), np.zeros(width, np.uint64)
    room = np.zeros((8, width), np.int32), np.zeros((width, 2, 4), np.int64), np.zeros(4, np.int64)
    return PairCounts(tests, matrix, weights, *counts, *room, np.array([limit, -1, 0, -1]), depth, splits, *prices)


@inlined
def _count(search: PairCounts, root: int) -> None:
    """Count the examples inside a root, or with -1 all: 64 at a time, of one label and binary digit of the weight."""
    matrix, words, (labels, examples) = search.matrix, search.words, search.weights.shape
    for label in range(labels):
        layer, weights, digits = label + labels * (root >= 0), search.weights[label], 0
        sums, search.totals[layer] = search.counts[layer], 0
        for i in range(len(words)):
            for j in range(len(words)):
                sums[i, j] = 0
        for weight in weights:
            digits |= weight
        for place in range(30):
            filled = 0
            for row in range(examples if digits >> place & 1 else 0):
                if weights[row] >> place & (matrix[row, root] | (root < 0)):
                    for j in range(len(words)):
                        words[j] |= np.uint64(matrix[row, j]) << np.uint64(filled)
                    filled += 1
                if filled == 64 or (filled and row == examples - 1):
                    _add_words(words, place, sums)
                    search.totals[layer] += filled << place
                    filled = 0


@inlined
def _add_words(words: Words, place: int, sums: TwoD[Sums]) -> None:
    for i in range(len(words)):
        word, line = words[i], sums[i]
        if word:
            for j in range(len(words)):
                line[j] += np.int32(popcount(word & words[j]) << place)
    for i in range(len(words)):
        words[i] = 0


@inlined
def _shallow_errors(search: PairCounts, first: int, errors: Ints) -> None:
    """The fewest errors with 0 to 3 splits in two levels, and their roots, from the layers of counts that start here.

    A split that gives its sides two labels gets right all of the second, and the first one's lead inside the test.
    """
    counts, totals, lines, stop = search.counts, search.totals, search.lines, first + len(search.weights)
    tests, total, most = len(search.tests), 0, 0
    high_in, low_in, high_out, low_out = lines[0], lines[1], lines[2], lines[3]
    for root in range(tests):
        lines[4, root] = lines[5, root] = lines[6, root] = lines[7, root] = 0
    for one in range(first, stop):
        total, most = total + totals[one], max(most, totals[one])
        for root in range(tests):
            lines[4, root] = max(lines[4, root], counts[one, root, root])
            lines[5, root] = max(lines[5, root], totals[one] - counts[one, root, root])
        for other in range(first, one):
            for root in range(tests):
                high_in[root] = low_in[root] = high_out[root] = low_out[root] = 0
            for test in range(tests):
                ones, others = counts[one, test], counts[other, test]
                whole = np.int32(ones[test] - others[test])
                for root in range(tests):
                    inside = np.int32(ones[root] - others[root])
                    outside = np.int32(whole - inside)
                    high_in[root], low_in[root] = max(high_in[root], inside), min(low_in[root], inside)
                    high_out[root], low_out[root] = max(high_out[root], outside), min(low_out[root], outside)
            for root in range(tests):
                own, rival = counts[one, root, root], counts[other, root, root]
                lines[6, root] = max(lines[6, root], rival + high_in[root], own - low_in[root])
                own, rival = totals[one] - own, totals[other] - rival
                lines[7, root] = max(lines[7, root], rival + high_out[root], own - low_out[root])
    errors[0] = errors[1] = errors[2] = errors[3] = total - most
    for root in range(tests):
        leaf_in, leaf_out, split_in, split_out = lines[4, root], lines[5, root], lines[6, root], lines[7, root]
        rights = leaf_in + leaf_out, max(split_in + leaf_out, leaf_in + split_out), split_in + split_out
        for splits in range(1, 4):
            if total - rights[splits - 1] < errors[splits]:
                errors[splits], search.roots[splits] = total - rights[splits - 1], root


@inlined
def _cheapest(search: PairCounts, errors: TwoD[Ints]) -> int:
    """The cost of a root whose sides make these errors."""
    best = search.status[LIMIT]
    for inside in range(min(4, search.splits)):
        for outside in range(min(4, search.splits - inside)):
            cost = (errors[0, inside] + errors[1, outside]) * search.error_price
            best = min(best, cost + (1 + inside + outside) * search.split_price)
    return int(best)


@inlined
def _try_root(search: PairCounts, root: int) -> None:
    counts, totals, errors, labels = search.counts, search.totals, search.bounds[root], len(search.weights)
    tests, inside, total = len(search.tests), 0, 0
    _count(search, root)
    for label in range(labels):
        inside, total = inside + totals[labels + label], total + totals[label]
        totals[2 * labels + label] = totals[label] - totals[labels + label]
        for i in range(tests):
            for j in range(tests):
                counts[2 * labels + label, i, j] = counts[label, i, j] - counts[labels + label, i, j]
    for side in (1, 0):
        if _cheapest(search, errors) < search.status[LIMIT]:
            _shallow_errors(search, (1 + side) * labels, errors[side])
    cost = _cheapest(search, errors)
    if cost < search.status[LIMIT]:
        search.status[LIMIT], search.status[ROOT] = cost, search.tests[root]
    for other in range(root + 1, tests):  # A side that lacks some rows of a solved one saves at most their weight.
        both = only_other = 0
        for label in range(labels):
            both += counts[label, root, other]
            only_other += counts[label, other, other] - counts[label, root, other]
        lacking = (inside - both, total - inside - only_other), (both, only_other)
        for side in range(2):
            for splits in range(4):
                known = max(errors[0, splits] - lacking[side][0], errors[1, splits] - lacking[side][1])
                search.bounds[other, side, splits] = max(search.bounds[other, side, splits], known)


@kernel
def advance(search: PairCounts, steps: int) -> int:
    """Lower the status's limit to the cost of each better tree, and note its root. Returns the work done."""
    status, tests, (labels, examples), work = search.status, len(search.tests), search.weights.shape, 0
    while work < steps and not status[DONE]:
        root = int(status[_NEXT])
        if root < 0 or _cheapest(search, search.bounds[root]) < status[LIMIT]:
            work += tests * tests * (labels * labels + examples // 64) // 8 + examples * labels
            if root < 0:
                _count(search, root)
            else:
                _try_root(search, root)
        status[_NEXT] += 1
        status[DONE] = status[_NEXT] == tests or search.depth == 2
    if search.depth == 2:
        errors = search.bounds[0, 0]
        _shallow_errors(search, 0, errors)
        for splits in range(1, min(3, search.splits) + 1):
            cost = errors[splits] * search.error_price + splits * search.split_price
            if cost < status[LIMIT]:
                status[LIMIT], status[ROOT] = cost, search.tests[search.roots[splits]]
    return work
