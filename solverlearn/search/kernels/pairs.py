"""The best one or two conditions to add to a rule, by trying every first one and scanning a histogram for the second.

The rows are sorted by the first condition's column, so each next threshold adds one bin's rows to the histogram.
"""

from typing import NamedTuple

from solverlearn.jit.kernel import TwoD, inlined, kernel
from solverlearn.search.kernels.histograms import (
    ABOVE,
    IS,
    IS_NOT,
    NEGATIVES,
    POSITIVES,
    ROWS,
    TOTAL,
    Bins,
    add_rows,
    best_condition,
    clear,
    count_rows,
)
from solverlearn.search.kernels.words import Floats, Ints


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
