"""The best trees of depth one and two, from sums over tests and pairs of tests instead of a search.

A leaf's lead is its positive minus its negative weight. It errs on (weight - |lead|) / 2, so the best tree is the one
whose leaves have the largest total |lead|, and one matrix product gives the leads under all pairs of tests.
Solving depth two from such sums is from Demirović and others, "MurTree", JMLR 23, 2022.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Bits, Flags
from solverlearn.core.tables import Split, Tree
from solverlearn.search.examples import Examples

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
