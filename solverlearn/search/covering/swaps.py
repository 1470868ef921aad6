"""Row-weighting local search for a small cover among a fixed pool of terms.

Each move drops the term that is missed least and takes the best for some uncovered row, and rows gain weight while they
are uncovered. Gao, Yao, Weise and Li, European Journal of Operational Research 246, 2015.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags, Words
from solverlearn.solvers.kernels import Ints, below, inlined, kernel, random_state

Places = NDArray[np.int32]
SIZE, UNCOVERED, STEP, WORK = range(4)


class Swaps(NamedTuple):
    row_starts: Ints
    columns_of_rows: Places
    column_starts: Ints
    rows_of_columns: Places
    chosen: Ints
    scores: Ints
    """For a chosen column, the weight that only it covers; for another, the uncovered weight that it would."""
    touched: Ints
    weights: Ints
    counts: Ints
    owners: Ints
    """The sum of the chosen columns that cover a row, which names the column when there is one."""
    uncovered: Ints
    places: Ints
    random: Words
    state: Ints


def swaps_for(covers: Flags, seed: int) -> Swaps:
    """`covers` has a line for each column of the pool, and every row is in some column."""
    return swaps_among(np.append(0, covers.sum(axis=1).cumsum()), np.nonzero(covers)[1], covers.shape[1], seed)


def swaps_among(starts: Ints, entries: Ints, rows: int, seed: int) -> Swaps:
    """`entries` has the rows of each column in turn, from `starts`."""
    columns, sizes = len(starts) - 1, np.diff(starts)

    def zeros(count: int) -> Ints:
        return np.zeros(count, np.int64)

    return Swaps(
        np.append(0, np.bincount(entries, minlength=rows).cumsum()),
        np.arange(columns, dtype=np.int32).repeat(sizes)[np.argsort(entries, kind="stable")],
        starts,
        entries.astype(np.int32),
        zeros(rows + 1),
        sizes,
        zeros(columns),
        zeros(rows) + 1,
        zeros(rows),
        zeros(rows),
        np.arange(rows, dtype=np.int64),
        np.arange(rows, dtype=np.int64),
        random_state(seed),
        np.array([0, rows, 0, 0], np.int64),
    )


@inlined
def _credit(s: Swaps, row: int, amount: int) -> None:
    for i in range(s.row_starts[row], s.row_starts[row + 1]):
        s.scores[np.uint32(s.columns_of_rows[np.uint64(i)])] += amount
    s.state[WORK] += 5 + s.row_starts[row + 1] - s.row_starts[row]


@inlined
def _toggle(s: Swaps, column: int, change: int) -> None:
    score = s.scores[column]
    for i in range(s.column_starts[column], s.column_starts[column + 1]):
        row = s.rows_of_columns[i]
        others = s.counts[row] - (change < 0)
        if others == 0:
            _credit(s, row, -change * s.weights[row])
            s.state[UNCOVERED] -= change
            if change > 0:
                moved = s.uncovered[s.state[UNCOVERED]]
                s.uncovered[s.places[row]], s.places[moved] = moved, s.places[row]
            else:
                s.uncovered[s.state[UNCOVERED] - 1], s.places[row] = row, s.state[UNCOVERED] - 1
        elif others == 1:
            s.scores[s.owners[row] - (column if change < 0 else 0)] -= change * s.weights[row]
        s.counts[row] += change
        s.owners[row] += change * column
    s.scores[column], s.touched[column] = score, s.state[STEP]
    s.state[WORK] += 5 * (s.column_starts[column + 1] - s.column_starts[column])


@kernel
def swap(s: Swaps, size: int, work: int) -> bool:
    """Move until at most `size` columns cover every row, which returns True, or until the work is done."""
    stop = s.state[WORK] + work
    while s.state[WORK] < stop:
        if not s.state[UNCOVERED] and s.state[SIZE] <= size:
            return True
        s.state[STEP] += 1
        while s.state[SIZE] >= size:
            place, lowest, oldest = 0, 1 << 62, 0
            for i in range(s.state[SIZE]):
                score, touched = s.scores[s.chosen[i]], s.touched[s.chosen[i]]
                if touched != s.state[STEP] - 1 and (score < lowest or (score == lowest and touched < oldest)):
                    place, lowest, oldest = i, score, touched
            _toggle(s, s.chosen[place], -1)
            s.state[SIZE] -= 1
            s.chosen[place] = s.chosen[s.state[SIZE]]
        if s.state[UNCOVERED]:
            row = s.uncovered[below(s.random, s.state[UNCOVERED])]
            best, highest, oldest = s.columns_of_rows[s.row_starts[row]], -1, 0
            recent = s.state[STEP] - 1 - below(s.random, 3)
            for i in range(s.row_starts[row], s.row_starts[row + 1]):
                column = s.columns_of_rows[i]
                score = s.scores[column]
                if score >= highest and s.touched[column] < recent and (score > highest or s.touched[column] < oldest):
                    best, highest, oldest = column, score, s.touched[column]
            _toggle(s, best, 1)
            s.chosen[s.state[SIZE]] = best
            s.state[SIZE] += 1
            s.state[WORK] += 2 * (size + s.row_starts[row + 1] - s.row_starts[row])
        if s.state[SIZE] == size:
            for i in range(s.state[UNCOVERED]):
                s.weights[s.uncovered[i]] += 1
                _credit(s, s.uncovered[i], 1)
    return False
