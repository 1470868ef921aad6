"""The best tree of depth three, by compiled loops. Importing it costs half a second."""

import numpy as np

from solverlearn.core.bits import Bits
from solverlearn.trees.examples import Examples
from solverlearn.trees.kernels import add_pairs, distinct_tests, try_roots

_SLICE_PRODUCTS = 5 * 10**9


def best_root(
    examples: Examples, rows: Bits, limit: int, splits: int, error_price: int, split_price: int
) -> tuple[int, int, int, int] | None:
    """If a tree with a split costs less than `limit`: the least cost, the root's test, and the splits of its sides."""
    indices = examples.indices(rows)
    matrix, signed = examples.matrix(indices), examples.signed[indices].astype(np.int32)
    overlaps = np.zeros((matrix.shape[1],) * 2, np.int32)
    add_pairs(matrix, np.abs(signed), overlaps)
    tests = distinct_tests(overlaps, examples.weight(rows))
    matrix, overlaps = matrix.take(tests, axis=1), overlaps.take(tests, axis=0).take(tests, axis=1)
    leads = np.zeros((3, *overlaps.shape), np.int32)
    add_pairs(matrix, signed, leads[0])
    inside, bounds = np.zeros(len(signed), np.uint8), np.zeros((len(tests), 2, 4), np.int64)
    best, prices = np.array([limit, 0, 0, 0]), (splits, error_price, split_price)
    step = max(1, _SLICE_PRODUCTS // ((len(signed) + 200) * overlaps.size))
    for start in range(0, len(tests), step):
        examples.deadline.check()
        try_roots(matrix, signed, overlaps, leads, inside, bounds, best, (start, min(start + step, len(tests))), prices)
    cost, root, yes, no = best.tolist()
    return (cost, int(tests[root]), yes, no) if cost < limit else None
