"""Histograms of some rows over the bins of every column, and the best condition that running sums find in them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.solvers.kernels import Floats, Ints, TwoD, inlined, kernel

Octets = NDArray[np.uint8]
Levels = NDArray[np.int32]

ABOVE, UP_TO, IS, IS_NOT = range(4)
"""The kinds of condition on a cell's level. Each is the opposite of its neighbour."""
NEGATIVES, POSITIVES, ROWS = range(3)
"""The lines of a histogram: two of weights, and one that counts rows."""
TOTAL = 0
"""The bin that sums all the rows."""
NO_VALUE = -1e300


class Bins(NamedTuple):
    """The bins of all columns, numbered in one series. A column's first bin holds its missing cells."""

    of_cell: TwoD[Levels]
    starts: Ints
    tops: Ints
    """The highest level in each bin."""
    kinds: Octets
    """For each bin, a bit for each kind of condition that is allowed on it."""
    blurred: Octets
    """Where set, a threshold may pass the bin's positives and none of its negatives, which no real one can beat."""
    labels: Octets
    weights: Floats
    missing_passes: bool
    """Whether a missing cell passes a threshold, as it does in the opposite of a clause."""


@inlined
def clear(histogram: TwoD[Floats], start: int, stop: int) -> None:
    for line in range(3):
        histogram[line, TOTAL] = 0.0
        for place in range(start, stop):
            histogram[line, place] = 0.0


@inlined
def add_rows(histogram: TwoD[Floats], bins: Bins, rows: Ints, start: int, stop: int, column: int, sign: float) -> None:
    """Add the weights of `rows[start:stop]`, in this column and the later ones."""
    cells = bins.of_cell
    for index in range(start, stop):
        row = np.uint64(rows[index])
        line, weight = bins.labels[row], sign * bins.weights[row]
        histogram[line, TOTAL] += weight
        for each in range(column, cells.shape[1]):
            histogram[line, np.uint32(cells[row, np.uint64(each)])] += weight


@inlined
def count_rows(
    histogram: TwoD[Floats], bins: Bins, rows: Ints, start: int, stop: int, column: int, sign: float
) -> None:
    cells = bins.of_cell
    histogram[ROWS, TOTAL] += sign * (stop - start)
    for index in range(start, stop):
        row = np.uint64(rows[index])
        for each in range(column, cells.shape[1]):
            histogram[ROWS, np.uint32(cells[row, np.uint64(each)])] += sign


@inlined
def best_threshold(
    histogram: TwoD[Floats], bins: Bins, start: int, stop: int, kinds: int, seed: int, caution: float, support: int
) -> tuple[float, int, int]:
    """The gain, the kind and the last bin passed of the best threshold between these bins.

    A negative costs `caution` times its weight. The threshold passes `support` rows, and the bin `seed` unless that is
    -1. Of equally good neighbours it is the middle one, which leaves the widest margin.
    """
    best, best_kind, near, far = NO_VALUE, -1, 0, 0
    for kind in range(2):
        if not kinds >> kind & 1 or (seed == start and not bins.missing_passes):
            continue
        gain, rows = 0.0, 0.0
        if bins.missing_passes:
            gain, rows = histogram[POSITIVES, start] - caution * histogram[NEGATIVES, start], histogram[ROWS, start]
        place, step = (stop - 1, -1) if kind == ABOVE else (start + 1, 1)
        for left in range(stop - start - 2, -1, -1):
            at = np.uint64(place)
            loss = caution * histogram[NEGATIVES, at]
            gain += histogram[POSITIVES, at] - loss
            rows += histogram[ROWS, at]
            blurred = len(bins.blurred) > 0 and bins.blurred[at] != 0
            value = gain + loss if blurred else gain
            if (
                value >= best
                and rows >= support
                and (left or blurred)
                and (seed <= start or (seed - place) * step <= 0)
            ):
                if value > best:
                    best, best_kind, near, far = value, kind, place, place
                elif kind == best_kind and far == place - step:
                    far = place
            place += step
    return best, best_kind, (near + far) // 2


@inlined
def best_condition(
    histogram: TwoD[Floats], bins: Bins, column: int, seed: int, caution: float, support: int
) -> tuple[float, int, int]:
    """As `best_threshold`, among all the conditions on one column."""
    start, stop = bins.starts[column], bins.starts[column + 1]
    thresholds = bins.kinds[stop - 1] & 3
    best, best_kind, best_place = best_threshold(histogram, bins, start, stop, thresholds, seed, caution, support)
    whole = histogram[POSITIVES, TOTAL] - caution * histogram[NEGATIVES, TOTAL]
    for place in range(start, start + 1 if thresholds else stop):
        gain, rows = histogram[POSITIVES, place] - caution * histogram[NEGATIVES, place], histogram[ROWS, place]
        for kind in range(IS, IS_NOT + 1):
            holds = seed < 0 or (seed == place) == (kind == IS)
            if gain > best and rows >= support and holds and bins.kinds[place] >> kind & 1:
                best, best_kind, best_place = gain, kind, place
            gain, rows = whole - gain, histogram[ROWS, TOTAL] - rows
    return best, best_kind, best_place


class PairSearch(NamedTuple):
    gains: Floats
    """The gain to beat with one more condition, and with two. The kernel raises them."""
    found: TwoD[Ints]
    """The column, kind and bin of the one condition that did so, and then of the two."""
    histogram: TwoD[Floats]
    order: Ints
    ends: Ints
    """Where in `order` the rows of each bin begin: the negatives, and then the positives."""
    support: int


@inlined
def _sort(pairs: PairSearch, bins: Bins, rows: Ints, column: int) -> None:
    start, ends = bins.starts[column], pairs.ends
    keys = 2 * (bins.starts[column + 1] - start)
    for key in range(keys + 2):
        ends[key] = 0
    for row in rows:
        ends[2 * (bins.of_cell[row, column] - start) + bins.labels[row] + 2] += 1
    for key in range(keys):
        ends[key + 2] += ends[key + 1]
    for row in rows:
        key = 2 * (bins.of_cell[row, column] - start) + bins.labels[row] + 1
        pairs.order[ends[key]] = row
        ends[key] += 1


@inlined
def _add(pairs: PairSearch, bins: Bins, first_key: int, stop_key: int, column: int, sign: float) -> int:
    start, stop = pairs.ends[first_key], pairs.ends[stop_key]
    add_rows(pairs.histogram, bins, pairs.order, start, stop, column, sign)
    if pairs.support:
        count_rows(pairs.histogram, bins, pairs.order, start, stop, column, sign)
    return int((stop - start) * (2 + bins.of_cell.shape[1] - column))


@inlined
def _record(pairs: PairSearch, line: int, column: int, kind: int, place: int) -> None:
    pairs.found[line, 0], pairs.found[line, 1], pairs.found[line, 2] = column, kind, place


@kernel
def extend(pairs: PairSearch, bins: Bins, rows: Ints, column: int, twice: bool) -> int:
    """Try each condition on this column, and if `twice` each second one on it or a later column. Returns the work."""
    histogram, columns = pairs.histogram, bins.of_cell.shape[1]
    start, count = bins.starts[column], bins.starts[column + 1] - bins.starts[column]
    scanned = column if twice else columns
    span, work = bins.starts[columns] - bins.starts[scanned], 6 * len(rows)
    _sort(pairs, bins, rows, column)
    for kind in range(4):
        if not (bins.kinds[start] | bins.kinds[start + 1] | bins.kinds[start + count - 1]) >> kind & 1:
            continue
        clear(histogram, int(bins.starts[scanned]), int(bins.starts[columns]))
        sign = -1.0 if kind == IS_NOT else 1.0
        passed = 2 * count if kind == IS_NOT else 2 if kind < IS and bins.missing_passes else 0
        work += span + _add(pairs, bins, 0, passed, scanned, 1.0)
        for step in range(count):
            own = count - 1 - step if kind == ABOVE else step
            blurred = kind < IS and len(bins.blurred) > 0 and bins.blurred[start + own] != 0
            is_last = kind < IS and own == (1 if kind == ABOVE else count - 1)
            if not bins.kinds[start + own] >> kind & 1 or (is_last and not blurred):
                continue
            work += _add(pairs, bins, 2 * own + blurred, 2 * own + 2, scanned, sign)
            if histogram[ROWS, TOTAL] >= pairs.support:
                if histogram[POSITIVES, TOTAL] - histogram[NEGATIVES, TOTAL] > pairs.gains[0]:
                    pairs.gains[0] = histogram[POSITIVES, TOTAL] - histogram[NEGATIVES, TOTAL]
                    _record(pairs, 0, column, kind, start + own)
                for other in range(scanned if histogram[POSITIVES, TOTAL] > pairs.gains[1] else columns, columns):
                    gain, other_kind, place = best_condition(histogram, bins, other, -1, 1.0, pairs.support)
                    work += 4 * (bins.starts[other + 1] - bins.starts[other])
                    if gain > pairs.gains[1]:
                        pairs.gains[1] = gain
                        _record(pairs, 1, column, kind, start + own)
                        _record(pairs, 2, other, other_kind, place)
            if kind >= IS or blurred:  # A category is taken out again; a blurred bin's negatives come in late.
                work += _add(pairs, bins, 2 * own, 2 * own + 2 - blurred, scanned, 1.0 if blurred else -sign)
    return int(work)
