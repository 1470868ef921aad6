"""A dual simplex method for small covering LPs, made for being copied and re-solved thousands of times.

It minimises the sum of x with A x >= 1. Only the square part of the basis is kept: `size` tight rows against as many
basic columns, with its inverse. Adding a row or killing a column keeps the duals feasible, so a child starts from its
parent. Its floats only guide the search; `weigh` redoes in integers whatever a bound rests on.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags, Words
from solverlearn.cover.kernels.words import NOTHING, Floats, Ints, bit, inlined, kernel

Singles = NDArray[np.float32]
Bytes = NDArray[np.uint8]
SIZE, ROWS, WORK = range(3)
DEAD = np.float32(1e20)
"""The reduced cost of a column that is fixed at zero."""
_TOLERANCE = 1e-6
_ROWS_TRIED = 4


class Matrix(NamedTuple):
    """A is the columns `terms` of `holders`. Its lines are unpacked to bytes when first needed, for vector units."""

    holders: Words
    terms: Ints
    rows: Bytes
    has_row: Flags
    columns: Bytes
    """Without the branching rows, which change."""
    has_column: Flags
    activity: Singles
    pivot_row: Singles


class Basis(NamedTuple):
    inverse: Floats
    tight: Ints
    basic: Ints
    duals: Floats
    values: Floats
    reduced_costs: Singles
    state: Ints


@inlined
def _entry(a: Matrix, row: int, column: int) -> bool:
    return bool(a.holders[row, a.terms[column] >> 6] & bit(a.terms[column]) != NOTHING)


@inlined
def _unpack_row(a: Matrix, row: int) -> None:
    if not a.has_row[row]:
        a.has_row[row] = True
        for j in range(len(a.terms)):
            a.rows[row, j] = _entry(a, row, j)


@inlined
def _unpack_column(a: Matrix, column: int) -> None:
    if not a.has_column[column]:
        a.has_column[column] = True
        for i in range(a.columns.shape[1]):
            a.columns[column, i] = _entry(a, i, column)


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
def _leaving_column(a: Matrix, b: Basis, size: int) -> tuple[int, float]:
    """Work out x and A x, and find the steepest among the columns that are negative, or dead and positive."""
    leaving, steepest = -1, 0.0
    for c in range(size):
        line, value, norm = b.inverse[c], 0.0, 0.0
        for r in range(size):
            value += line[r]
            norm += line[r] * line[r]
        b.values[c] = value
        _unpack_column(a, b.basic[c])
        wrong = value < -_TOLERANCE or (value > _TOLERANCE and b.reduced_costs[b.basic[c]] > DEAD / 2)
        if wrong and value * value > steepest * norm:
            leaving, steepest = c, value * value / norm
    for i in range(b.state[ROWS]):
        a.activity[i] = 0
    for c in range(0, size, 4):
        p, q, r, s = b.basic[c], b.basic[min(c + 1, size - 1)], b.basic[min(c + 2, size - 1)], b.basic[min(c + 3, size - 1)]
        _add_four(a.activity, (a.columns[p], a.columns[q], a.columns[r], a.columns[s]), _four(b.values, c, size))
    for i in range(a.columns.shape[1], b.state[ROWS]):
        _unpack_row(a, i)
        row, total = a.rows[i], 0.0
        for c in range(size):
            total += b.values[c] * row[b.basic[c]]
        a.activity[i] = total
    return leaving, steepest


@inlined
def _leaving_row(a: Matrix, b: Basis, size: int, steepest: float) -> bool:
    """If a violated row is steeper still, border the inverse with it and its slack."""
    found = False
    for _ in range(_ROWS_TRIED):
        row, lowest = -1, np.float32(1 - 1e-4)
        for i in range(b.state[ROWS]):
            if a.activity[i] < lowest:
                row, lowest = i, a.activity[i]
        if row < 0:
            break
        a.activity[row] = 1
        line = b.inverse[size + 1]
        for r in range(size):
            line[r] = 0.0
        for c in range(size):
            if _entry(a, row, b.basic[c]):
                _add_multiple(line, b.inverse[c], 1.0, size)
        norm = 1.0
        for r in range(size):
            norm += line[r] * line[r]
        if (1 - lowest) ** 2 > steepest * norm:
            found, steepest = True, (1 - lowest) ** 2 / norm
            for r in range(size):
                b.inverse[size, r], b.inverse[r, size] = line[r], 0.0
            b.inverse[size, size], b.tight[size], b.duals[size], b.values[size] = -1.0, row, 0.0, lowest - 1
            b.basic[size] = -1
    return found


@inlined
def _move_duals(a: Matrix, b: Basis, size: int, leaving: int) -> int:
    """The ratio test and the step. Returns the entering column, or -2 - r for tight row r's slack, or -1 for a ray."""
    changes, costs, alphas = b.inverse[size], b.reduced_costs, a.pivot_row
    entering, step, ratio, scale = -1, 1e3, 1e9, 1.0
    for r in range(size):
        changes[r] = b.inverse[leaving, r] if b.values[leaving] > 0 else -b.inverse[leaving, r]
        scale += abs(changes[r])
        _unpack_row(a, b.tight[r])
        if changes[r] < -_TOLERANCE and b.duals[r] + 1e-7 < -changes[r] * ratio:
            entering, step, ratio = -2 - r, b.duals[r] / -changes[r], (b.duals[r] + 1e-7) / -changes[r]
    for r in range(0, size, 4):
        p, q, s, t = b.tight[r], b.tight[min(r + 1, size - 1)], b.tight[min(r + 2, size - 1)], b.tight[min(r + 3, size - 1)]
        _add_four(alphas, (a.rows[p], a.rows[q], a.rows[s], a.rows[t]), _four(changes, r, size))
    noise, limit = np.float32(1e-6 * scale), np.float32(ratio)
    for j in range(len(alphas)):
        if costs[j] + np.float32(1e-7) < limit * alphas[j] and alphas[j] > noise:
            entering, step, limit = j, costs[j] / alphas[j], (costs[j] + np.float32(1e-7)) / alphas[j]
    for j in range(len(alphas)):
        costs[j], alphas[j] = max(np.float32(0), costs[j] - np.float32(step) * alphas[j]), 0
    for r in range(size):
        b.duals[r] = max(0.0, b.duals[r] + step * changes[r])
    b.state[WORK] += 500 + len(alphas) * (1 + size / 20) + size * (size / 2 + b.state[ROWS] / 20) + 2 * b.state[ROWS]
    return entering


@inlined
def _exchange(a: Matrix, b: Basis, size: int, leaving: int, entering: int) -> int:
    """Update the inverse and return its size. An entering slack takes its row out of the square part."""
    column = b.inverse[size]
    for r in range(size):
        column[r] = a.rows[b.tight[r], entering] if entering >= 0 else 0.0
    if entering < 0:
        column[-2 - entering] = -1.0
    for c in range(size):
        line, total = b.inverse[c], 0.0
        for r in range(size):
            total += line[r] * column[r]
        b.values[c] = total
    pivot, scale = b.inverse[leaving], 1 / b.values[leaving]
    for r in range(size):
        pivot[r] *= scale
    for c in range(size):
        if c != leaving and abs(b.values[c]) > 1e-12:
            _add_multiple(b.inverse[c], pivot, -b.values[c], size)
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


@kernel
def reoptimise(a: Matrix, b: Basis, cutoff: float, pivots: int) -> tuple[float, bool]:
    """Pivot until optimal, past the cutoff, or out of pivots or room. Returns the bound and whether it is final."""
    size = b.state[SIZE]
    while True:
        bound = 0.0
        for r in range(size):
            bound += b.duals[r]
        b.state[SIZE] = size
        if bound > cutoff:
            return bound, True
        if pivots == 0 or size + 2 > len(b.tight):
            return bound, False
        leaving, steepest = _leaving_column(a, b, size)
        bordered = _leaving_row(a, b, size, steepest)
        if not bordered and leaving < 0:
            return bound, True
        entering = _move_duals(a, b, size + bordered, size if bordered else leaving)
        if entering == -1:
            b.basic[size], b.state[SIZE] = 0, size + bordered
            return np.inf, True
        size = _exchange(a, b, size + bordered, size if bordered else leaving, entering)
        pivots -= 1


@kernel
def weigh(a: Matrix, rows: Ints, weights: Ints) -> NDArray[np.int32]:
    """The weight of these rows that each column covers."""
    loads = np.zeros(len(a.terms), np.int32)
    for r in range(len(rows)):
        _unpack_row(a, rows[r])
        line, weight = a.rows[rows[r]], np.int32(weights[r])
        for j in range(len(loads)):
            loads[j] += weight * line[j]
    return loads
