"""A simplex method for the covering LP at one node of the tree: minimise the sum of x with A x >= 1.

Only the square part of the basis is kept: `size` tight rows against as many basic columns, with its inverse. The two
lines of the inverse after those are room to work in. An entering variable is a column j, or -2 - r for the slack of
the r-th tight row.
"""

import mmap
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Flags, Words
from solverlearn.search.rules.pricing import TOTAL_WEIGHT
from solverlearn.solvers.kernels import NOTHING, ONE, SECONDS_PER_STEP, Floats, Ints, TwoD, bit, first, inlined, kernel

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


@kernel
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


_NONE = -1
_TOLERANCE = 1e-6
_ROWS_TRIED = 6
_COLUMNS_TRIED = 4


@inlined
def _is_dead(b: Basis, position: int) -> bool:
    return bool(b.reduced_costs[b.basic[position]] > DEAD / 2)


@inlined
def _evaluate(a: Matrix, b: Basis, size: int) -> tuple[int, float]:
    """Work out x and A x, and find the steepest among the columns that are negative, or dead and positive."""
    leaving, steepest = _NONE, 0.0
    for c in range(size):
        line, value, norm = b.inverse[c], 0.0, 0.0
        for r in range(size):
            value += line[r]
            norm += line[r] * line[r]
        b.values[c] = value
        if (value < -1e-5 or (value > 1e-5 and _is_dead(b, c))) and value * value > steepest * norm:
            leaving, steepest = c, value * value / norm
    multiply(a, b, size, b.values, a.activity)
    return leaving, steepest


@inlined
def _steeper_row(a: Matrix, b: Basis, size: int, steepest: float) -> int:
    """A violated row that is steeper still, if there is one."""
    best = _NONE
    for _ in range(_ROWS_TRIED):
        row, lowest = _NONE, np.float32(1 - 1e-4)
        for i in range(b.state[ROWS]):
            if a.activity[i] < lowest:
                row, lowest = i, a.activity[i]
        if row == _NONE or (1 - lowest) ** 2 <= steepest:
            break
        a.activity[row] = 1
        slope = (1 - float(lowest)) ** 2 / solve_row(a, b, size, row)
        if slope > steepest:
            best, steepest = row, slope
    return best


@inlined
def _dual_ratio_test(a: Matrix, b: Basis, size: int, leaving: int, sign: float) -> tuple[int, float]:
    entering, step, ratio, scale = _NONE, 1e3, 1e9, 1.0
    for r in range(size):
        fall = -sign * b.inverse[leaving, r]
        scale += abs(fall)
        if fall > _TOLERANCE and b.duals[r] + 1e-7 < fall * ratio:
            entering, step, ratio = -2 - r, b.duals[r] / fall, (b.duals[r] + 1e-7) / fall
    costs, slack, noise, limit = b.reduced_costs, np.float32(1e-7), np.float32(1e-6 * scale), np.float32(ratio)
    for j in range(len(costs)):
        rise = np.float32(sign) * a.pivot_row[j]
        if costs[j] + slack < limit * rise and rise > noise:
            entering, step, limit = j, costs[j] / rise, (costs[j] + slack) / rise
    return entering, sign * step


@inlined
def _improving_variable(a: Matrix, b: Basis, size: int) -> int:
    """Devex picks a few columns, and the steepest of those and of the lowest dual enters."""
    best, steepest, previous = _NONE, 0.0, np.float32(np.inf)
    costs, lengths = b.reduced_costs, a.edge_lengths
    for attempt in range(_COLUMNS_TRIED + 1):
        entering, promise, cost = _NONE, np.float32(0), -2e-5
        for r in range(0 if attempt else size):
            if b.duals[r] < cost:
                entering, cost = -2 - r, b.duals[r]
        for j in range(len(costs) if attempt else 0):
            if costs[j] < np.float32(-2e-5):
                ratio = costs[j] * costs[j] / lengths[j]
                if promise < ratio < previous:
                    entering, promise, cost = j, ratio, costs[j]
        if entering != _NONE:
            length = solve_column(a, b, size, entering)
            if attempt:
                previous, lengths[entering] = promise, length
            if cost * cost > steepest * length:
                best, steepest = entering, cost * cost / length
    return best


@inlined
def _update_lengths(a: Matrix, length: float) -> None:
    lengths, rates, single = a.edge_lengths, a.pivot_row, np.float32(length)
    for j in range(len(lengths)):
        lengths[j] = max(lengths[j], rates[j] * rates[j] * single)


@inlined
def _primal_ratio_test(a: Matrix, b: Basis, size: int, entering: int) -> tuple[int, int]:
    """The basic column that falls to zero first, or else the row that becomes tight."""
    solve_column(a, b, size, entering)
    multiply(a, b, size, b.direction, a.change)
    leaving, row, ratio = _NONE, _NONE, np.inf
    for c in range(size):
        fall = abs(b.direction[c]) if _is_dead(b, c) else b.direction[c]
        if fall > 1e-5 and max(0.0, b.values[c]) + _TOLERANCE < ratio * fall:
            leaving, ratio = c, (max(0.0, b.values[c]) + _TOLERANCE) / fall
    for i in range(b.state[ROWS]):
        room = max(0.0, a.activity[i] - 1) + 1e-5
        if a.change[i] > 1e-3 and room < ratio * a.change[i]:
            fall = a.change[i] - (entering >= 0 and entry(a, i, entering))
            if fall > 1e-3 and room < ratio * fall:
                row, ratio = i, room / fall
    return leaving, row


@kernel
def reoptimise(a: Matrix, b: Basis, cutoff: float, pivots: int) -> tuple[float, bool]:
    """Pivot until optimal, past the cutoff, or out of pivots or room. Returns the cost and whether it is final."""
    size = b.state[SIZE]
    while True:
        b.state[SIZE], cost = size, 0.0
        for r in range(size):
            cost += b.duals[r]
        if cost > cutoff and not b.state[PRIMAL]:
            return cost, True
        if pivots == 0 or size + 3 > len(b.tight):
            return cost, False
        pivots -= 1
        leaving, steepest = _evaluate(a, b, size)
        entering = _improving_variable(a, b, size) if b.state[PRIMAL] else _NONE
        b.state[PRIMAL] = entering != _NONE
        if b.state[PRIMAL]:
            leaving, row = _primal_ratio_test(a, b, size, entering)
        else:
            row = _steeper_row(a, b, size, steepest)
        if row != _NONE:
            solve_row(a, b, size, row)
            border(b, size, row)
            b.values[size], leaving, size = -1.0, size, size + 1
        elif leaving == _NONE:
            return cost, True
        price_columns(a, b, size, leaving)
        if not b.state[PRIMAL]:
            entering, step = _dual_ratio_test(a, b, size, leaving, 1.0 if b.values[leaving] > 0 else -1.0)
        if entering == _NONE:  # A ray: these columns cannot cover the rows.
            move_duals(a, b, size, leaving, step)
            b.state[SIZE] = size
            return np.inf, True
        length = solve_column(a, b, size, entering)
        if b.state[PRIMAL]:
            _update_lengths(a, length / b.direction[leaving] ** 2)
            step = (b.reduced_costs[entering] if entering >= 0 else b.duals[-2 - entering]) / b.direction[leaving]
        move_duals(a, b, size, leaving, step)
        size = exchange(b, size, leaving, entering)


PERTURBATION = 1e-5
_SPARE_BASIS = 16
_PAIRED = 48
_PAIRS = 60
_HUGE_BYTES = 1 << 22


def matrix_over(holders: Words, terms: Ints, positives: int) -> Matrix:
    """Some of the pool's terms. The first rows of `holders` are positives; branches write the others."""
    rows, columns = len(holders), len(terms)
    return Matrix(
        holders,
        terms,
        _sparsely_used(rows, columns),
        np.zeros(rows, np.bool_),
        _sparsely_used(columns, positives),
        np.zeros(columns, np.bool_),
        np.zeros(rows, np.float32),
        np.zeros(rows, np.float32),
        np.zeros(columns, np.float32),
        np.ones(columns, np.float32),
    )


def _sparsely_used(lines: int, length: int) -> Bytes:
    """Room of which only the lines written take memory. numpy backs a large array with huge pages, which fill it."""
    if lines * length < _HUGE_BYTES:
        return np.empty((lines, length), np.uint8)
    return np.frombuffer(mmap.mmap(-1, lines * length), np.uint8).reshape(lines, length)


def write_row(matrix: Matrix, row: int, holders: Words) -> None:
    matrix.holders[row] = holders
    matrix.rows[row] = bits.words_to_flags(holders, 64 * len(holders)).take(matrix.terms)
    matrix.has_row[row] = True


@dataclass
class NodeLp:
    matrix: Matrix
    rows: int
    basis: Basis
    cost: float = 0.0
    solved: bool = False

    @classmethod
    def cold(cls, matrix: Matrix, rows: int) -> Self:
        return cls(matrix, rows, _basis(0, _costs(matrix.terms), rows))

    @property
    def size(self) -> int:
        return int(self.basis.state[SIZE])

    @property
    def values(self) -> Floats:
        return self.basis.values[: self.size]

    @property
    def tight(self) -> Ints:
        return self.basis.tight[: self.size]

    @property
    def basic_terms(self) -> Ints:
        return self.matrix.terms[self.basis.basic[: self.size]]

    def pivot(self, cutoff: float, pivots: int) -> float:
        """Work towards the optimum, and return the effort."""
        if self.size + 3 > len(self.basis.tight):
            self.basis = self._copied_basis(self.basis.reduced_costs, self.rows)
        self.basis.state[WORK] = 0
        self.cost, self.solved = reoptimise(self.matrix, self.basis, cutoff, pivots)
        return 3e-5 + int(self.basis.state[WORK]) * SECONDS_PER_STEP

    def whole_duals(self) -> tuple[Ints, float]:
        """Whole, non-negative weights on the tight rows whatever state the floats are in; and the weight of a 1."""
        duals = self.basis.duals[: self.size]
        duals = np.where((duals > 0) & (duals < 1e12), duals, 0)
        scale = (TOTAL_WEIGHT - 1) / max(1.0, float(duals.sum()))
        return (duals * scale).astype(np.int64), scale

    def moved_to(self, holders: Words, terms: Ints) -> Self:
        """The same basis over other terms. If the duals overload one, the basis must be optimal where it is."""
        size, basic = self.size, self.basic_terms
        wanted = np.zeros(64 * holders.shape[1], np.int8)
        wanted[basic], wanted[terms] = -1, 1
        matrix = matrix_over(holders, np.flatnonzero(wanted), self.matrix.columns.shape[1])
        weights, scale = self.whole_duals()
        costs = (_costs(matrix.terms) - weigh(matrix, self.tight, weights) / scale).astype(np.float32)
        lp = type(self)(matrix, self.rows, self._copied_basis(costs, self.rows), self.cost)
        lp.basis.basic[:size] = matrix.terms.searchsorted(basic)
        costs[lp.basis.basic[:size]] = 0
        costs[wanted[matrix.terms] < 0] = DEAD
        lp.basis.state[PRIMAL] = True
        return lp

    def with_next_row(self) -> Self:
        return type(self)(
            self.matrix, self.rows + 1, self._copied_basis(self.basis.reduced_costs.copy(), self.rows + 1)
        )

    def without_next_row_holders(self) -> Self:
        survivors = np.where(self.matrix.rows[self.rows], DEAD, self.basis.reduced_costs)
        return type(self)(self.matrix, self.rows, self._copied_basis(survivors, self.rows))

    def fractional_pairs(self) -> list[tuple[int, int, float]]:
        """Heavy rows that the LP half puts in one term, each pair with its promise as a split."""
        heavy = self.basis.duals[: self.size].argsort(kind="stable")[-_PAIRED:]
        rows, duals, terms = self.basis.tight[heavy], self.basis.duals[heavy], self.basic_terms
        used = (self.matrix.holders[rows[:, None], terms >> 6] >> (terms & 63).astype(np.uint64) & 1).astype(np.float32)
        together = (used * self.values.astype(np.float32)) @ used.T
        promise = np.minimum(together, 1 - together) * np.minimum.outer(duals, duals)
        promise *= np.tri(len(rows), k=-1, dtype=np.bool_)
        best = (-promise).argsort(axis=None, kind="stable")[:_PAIRS]
        i, j = np.unravel_index(best[promise.flat[best] > 1e-4], promise.shape)
        return list(zip(rows[i].tolist(), rows[j].tolist(), promise[i, j].tolist(), strict=True))

    def _copied_basis(self, reduced_costs: Singles, rows: int) -> Basis:
        size, old = self.size, self.basis
        new = _basis(size, reduced_costs, rows)
        new.inverse[:size, :size] = old.inverse[:size, :size]
        new.tight[:size], new.basic[:size], new.duals[:size] = old.tight[:size], old.basic[:size], old.duals[:size]
        new.state[PRIMAL] = old.state[PRIMAL]
        return new


def _basis(size: int, reduced_costs: Singles, rows: int) -> Basis:
    room = size + _SPARE_BASIS
    (tight, basic), (duals, values, direction) = np.empty((2, room), np.int64), np.empty((3, room))
    state = np.array([size, rows, 0, 0], np.int64)
    return Basis(np.empty((room, room)), tight, basic, duals, values, direction, reduced_costs, state)


def _costs(terms: Ints) -> Singles:
    """Each term costs 1, perturbed against stalling."""
    return (1 + PERTURBATION * (terms * 2654435761 & 1023) / 1024).astype(np.float32)
