"""The linear algebra of a small covering LP: minimise the sum of x with A x >= 1.

Only the square part of the basis is kept: `size` tight rows against as many basic columns, with its inverse. The two
lines of the inverse after those are room to work in. An entering variable is a column j, or -2 - r for the slack of
the r-th tight row.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags, Words
from solverlearn.jit.intrinsics import first
from solverlearn.jit.kernel import TwoD, inlined, unrolled_kernel
from solverlearn.search.kernels.words import NOTHING, ONE, Floats, Ints, bit

Singles = NDArray[np.float32]
Bytes = NDArray[np.uint8]
SIZE, ROWS, WORK, PRIMAL = range(4)
DEAD = np.float32(1e20)
"""The reduced cost of a column that is fixed at zero."""
_WIDE = 32


class Matrix(NamedTuple):
    """A is the columns `terms` of `holders`. Its lines are unpacked to bytes when first needed, for vector units."""

    holders: TwoD[Words]
    terms: Ints
    rows: TwoD[Bytes]
    has_row: Flags
    columns: TwoD[Bytes]
    """Without the branching rows, which change."""
    has_column: Flags
    activity: Singles
    change: Singles
    pivot_row: Singles
    edge_lengths: Singles


class Basis(NamedTuple):
    inverse: TwoD[Floats]
    tight: Ints
    basic: Ints
    duals: Floats
    values: Floats
    direction: Floats
    reduced_costs: Singles
    state: Ints


@inlined
def entry(a: Matrix, row: int, column: int) -> bool:
    return bool(a.holders[row, a.terms[column] >> 6] & bit(a.terms[column]) != NOTHING)


@inlined
def unpack_row(a: Matrix, row: int) -> None:
    if not a.has_row[row]:
        a.has_row[row] = True
        line, words, terms = a.rows[row], a.holders[row], a.terms
        for j in range(len(terms)):
            line[j] = words[np.uint64(terms[j] >> 6)] >> np.uint64(terms[j] & 63) & ONE


@inlined
def unpack_column(a: Matrix, column: int) -> None:
    if not a.has_column[column]:
        a.has_column[column] = True
        for i in range(a.columns.shape[1]):
            a.columns[column, i] = entry(a, i, column)


@inlined
def _add_multiple(target: Floats, source: Floats, factor: float, count: int) -> None:
    for i in range(count):
        target[i] += factor * source[i]


@inlined
def _add_four(target: Singles, lines: tuple[Bytes, ...], factors: tuple[np.float32, ...]) -> None:
    p, q, r, s = lines
    w, x, y, z = factors
    for i in range(len(p)):
        target[i] += w * np.float32(p[i]) + x * np.float32(q[i]) + y * np.float32(r[i]) + z * np.float32(s[i])


@inlined
def _four(numbers: Floats, start: int, size: int) -> tuple[np.float32, ...]:
    last = size - 1
    return (
        np.float32(numbers[start]),
        np.float32(numbers[min(start + 1, last)] * (start + 1 < size)),
        np.float32(numbers[min(start + 2, last)] * (start + 2 < size)),
        np.float32(numbers[min(start + 3, last)] * (start + 3 < size)),
    )


@inlined
def multiply(a: Matrix, b: Basis, size: int, x: Floats, product: Singles) -> None:
    """A x on every row, for an x over the basic columns."""
    for c in range(size):
        unpack_column(a, b.basic[c])
    for i in range(b.state[ROWS]):
        product[i] = 0
    last, columns = size - 1, a.columns
    for c in range(0, size, 4):
        p, q, r, s = b.basic[c], b.basic[min(c + 1, last)], b.basic[min(c + 2, last)], b.basic[min(c + 3, last)]
        _add_four(product, (columns[p], columns[q], columns[r], columns[s]), _four(x, c, size))
    for i in range(columns.shape[1], b.state[ROWS]):
        unpack_row(a, i)
        row, total = a.rows[i], 0.0
        for c in range(size):
            total += x[c] * row[b.basic[c]]
        product[i] = total
    b.state[WORK] += size * b.state[ROWS] // 20 + 2 * b.state[ROWS]


@inlined
def solve_row(a: Matrix, b: Basis, size: int, row: int) -> float:
    """Put a slack row's line of the inverse in the second spare line, and return its squared length."""
    line, norm = b.inverse[size + 1], 1.0
    for r in range(size):
        line[r] = 0.0
    for c in range(size):
        if entry(a, row, b.basic[c]):
            _add_multiple(line, b.inverse[c], 1.0, size)
    for r in range(size):
        norm += line[r] * line[r]
    return norm


@inlined
def border(b: Basis, size: int, row: int) -> None:
    """Extend the square part by the row just solved for, with its slack as the last basic variable."""
    for r in range(size):
        b.inverse[size, r], b.inverse[r, size] = b.inverse[size + 1, r], 0.0
    b.inverse[size, size], b.tight[size], b.duals[size], b.basic[size] = -1.0, row, 0.0, 0


@inlined
def solve_column(a: Matrix, b: Basis, size: int, entering: int) -> float:
    """Put how fast each basic variable falls as another enters in `b.direction`, and return its squared length."""
    column, norm = b.inverse[size], 1.0
    for r in range(size):
        column[r] = entry(a, b.tight[r], entering) if entering >= 0 else 0.0
    if entering < 0:
        column[-2 - entering] = -1.0
    for c in range(size):
        line, total = b.inverse[c], 0.0
        for r in range(size):
            total += line[r] * column[r]
        b.direction[c] = total
        norm += total * total
    b.state[WORK] += size * size // 6
    return norm


@inlined
def price_columns(a: Matrix, b: Basis, size: int, leaving: int) -> None:
    """Put how fast each column's load rises, as the duals move along a line of the inverse, in `a.pivot_row`."""
    for r in range(size):
        unpack_row(a, b.tight[r])
    last, rows = size - 1, a.rows
    for r in range(0, size, 4):
        p, q, s, t = b.tight[r], b.tight[min(r + 1, last)], b.tight[min(r + 2, last)], b.tight[min(r + 3, last)]
        _add_four(a.pivot_row, (rows[p], rows[q], rows[s], rows[t]), _four(b.inverse[leaving], r, size))
    b.state[WORK] += 500 + len(a.pivot_row) * (20 + size) // 20


@inlined
def move_duals(a: Matrix, b: Basis, size: int, leaving: int, step: float) -> None:
    """Move along the line just priced. In the dual method, what rounding pushes below zero is put back."""
    floor = -np.inf if b.state[PRIMAL] else 0.0
    costs, rates, single_step, single_floor = b.reduced_costs, a.pivot_row, np.float32(step), np.float32(floor)
    for j in range(len(rates)):
        costs[j], rates[j] = max(single_floor, costs[j] - single_step * rates[j]), 0
    for r in range(size):
        b.duals[r] = max(floor, b.duals[r] + step * b.inverse[leaving, r])


@inlined
def exchange(b: Basis, size: int, leaving: int, entering: int) -> int:
    """Update the inverse after `solve_column`, and return its size. An entering slack takes its row out."""
    pivot, scale = b.inverse[leaving], 1 / b.direction[leaving]
    for r in range(size):
        pivot[r] *= scale
    for c in range(size):
        if c != leaving and abs(b.direction[c]) > 1e-12:
            _add_multiple(b.inverse[c], pivot, -b.direction[c], size)
    b.state[WORK] += size * size // 3
    b.basic[leaving] = entering
    if entering >= 0:
        return size
    slack, last = -2 - entering, size - 1
    for r in range(size):
        pivot[r] = b.inverse[last, r]
    for c in range(last):
        b.inverse[c, slack] = b.inverse[c, last]
    b.basic[leaving], b.tight[slack], b.duals[slack] = b.basic[last], b.tight[last], b.duals[last]
    return last


def weigh(a: Matrix, rows: Ints, weights: Ints) -> NDArray[np.int32]:
    """The whole weight of these rows that each column covers. Bounds rest on this, never on the floats."""
    loads = np.zeros(len(a.terms), np.int32)
    # Where the columns are much of the pool, going through a row's few terms is quicker than unpacking it.
    pooled = np.zeros(64 * a.holders.shape[1] if len(a.terms) > _WIDE * a.holders.shape[1] else 0, np.int32)
    add_loads(a, rows, weights, loads, pooled)
    return loads


@unrolled_kernel
def add_loads(a: Matrix, rows: Ints, weights: Ints, loads: NDArray[np.int32], pooled: NDArray[np.int32]) -> None:
    for r in range(len(rows)):
        weight = np.int32(weights[r])
        if len(pooled) and not a.has_row[rows[r]]:
            for index, word in enumerate(a.holders[rows[r]]):
                while word:
                    pooled[64 * index + first(word)] += weight
                    word &= word - ONE
        else:
            unpack_row(a, rows[r])
            line = a.rows[rows[r]]
            for j in range(len(loads)):
                loads[j] += weight * line[j]
    for j in range(len(loads) if len(pooled) else 0):
        loads[j] += pooled[a.terms[j]]
