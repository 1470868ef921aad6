"""A simplex method made for being copied and re-solved thousands of times.

A new row or a killed column keeps the duals feasible, so a child goes on from its parent by the dual method. New
columns keep the values feasible, and are taken in by the primal one. Both choose the steepest of a few edges.
"""

import numpy as np

from solverlearn.jit.kernel import inlined, unrolled_kernel
from solverlearn.search.kernels import tableau
from solverlearn.search.kernels.tableau import DEAD, PRIMAL, ROWS, SIZE, Basis, Matrix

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
    tableau.multiply(a, b, size, b.values, a.activity)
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
        slope = (1 - float(lowest)) ** 2 / tableau.solve_row(a, b, size, row)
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
            length = tableau.solve_column(a, b, size, entering)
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
    tableau.solve_column(a, b, size, entering)
    tableau.multiply(a, b, size, b.direction, a.change)
    leaving, row, ratio = _NONE, _NONE, np.inf
    for c in range(size):
        fall = abs(b.direction[c]) if _is_dead(b, c) else b.direction[c]
        if fall > 1e-5 and max(0.0, b.values[c]) + _TOLERANCE < ratio * fall:
            leaving, ratio = c, (max(0.0, b.values[c]) + _TOLERANCE) / fall
    for i in range(b.state[ROWS]):
        room = max(0.0, a.activity[i] - 1) + 1e-5
        if a.change[i] > 1e-3 and room < ratio * a.change[i]:
            fall = a.change[i] - (entering >= 0 and tableau.entry(a, i, entering))
            if fall > 1e-3 and room < ratio * fall:
                row, ratio = i, room / fall
    return leaving, row


@unrolled_kernel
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
            tableau.solve_row(a, b, size, row)
            tableau.border(b, size, row)
            b.values[size], leaving, size = -1.0, size, size + 1
        elif leaving == _NONE:
            return cost, True
        tableau.price_columns(a, b, size, leaving)
        if not b.state[PRIMAL]:
            entering, step = _dual_ratio_test(a, b, size, leaving, 1.0 if b.values[leaving] > 0 else -1.0)
        if entering == _NONE:  # A ray: these columns cannot cover the rows.
            tableau.move_duals(a, b, size, leaving, step)
            b.state[SIZE] = size
            return np.inf, True
        length = tableau.solve_column(a, b, size, entering)
        if b.state[PRIMAL]:
            _update_lengths(a, length / b.direction[leaving] ** 2)
            step = (b.reduced_costs[entering] if entering >= 0 else b.duals[-2 - entering]) / b.direction[leaving]
        tableau.move_duals(a, b, size, leaving, step)
        size = tableau.exchange(b, size, leaving, entering)
