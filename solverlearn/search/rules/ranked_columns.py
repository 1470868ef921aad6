"""A sample as ranked columns, on which a condition is a comparison and needs no column of bits.

A formula is always an OR of terms here. A CNF is the OR of the rows that its clauses rule out, with the labels flipped.
The best condition for some rows is found by running sums over their histogram.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Flags
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.concept import Concept
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Literal, Op, Or
from solverlearn.core.numbers import cut_between
from solverlearn.core.problem import Problem, groups_of
from solverlearn.reductions.literals import is_two_valued, is_variable
from solverlearn.search.state import SearchState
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


_KINDS = {Op.GT: ABOVE, Op.GE: ABOVE, Op.LE: UP_TO, Op.LT: UP_TO}
_KINDS |= {Op.EQ: IS, Op.MISSING: IS, Op.NE: IS_NOT, Op.PRESENT: IS_NOT}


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


class Condition(NamedTuple):
    column: int
    kind: int
    level: int


RankedRule = list[Condition]


class RankedColumns:
    """A cell's level is 0 if it is missing, and else its rank from 1 among the values that may be told apart."""

    def __init__(self, problem: Problem) -> None:
        assert problem.grammar is not None
        self.problem, self.grammar, sample = problem, problem.grammar, problem.sample
        self.columns = sorted(sample.frame.columns, key=level_count)  # The exact search is quickest in this order.
        self._places = {column.name: place for place, column in enumerate(self.columns)}
        self.count = len(sample)
        self.levels = np.zeros((len(self.columns), 64 * max(1, -(-self.count // 64))), np.int32)
        for line, column in zip(self.levels, self.columns, strict=True):
            codes = column.codes
            line[: self.count] = (
                codes if column.cuts is None else np.where(codes < 0, MISSING, column.cuts.searchsorted(codes))
            )
            line[: self.count] += 1
        self.labels: Flags = sample.labels ^ self.grammar.clauses
        required = evaluate(Or(tuple(map(self.grammar.reach, self.grammar.required))), sample.frame)
        weights, settled = sample.weights.array(self.count), bits.unpack(required, self.count)
        self.weights: Ints = weights * ~settled
        """0 for the rows that a required rule has settled."""
        self.forced_errors = int(weights[settled & ~self.labels].sum())

    def binned(self, most: int, blurred: bool = False) -> Bins:
        """About `most` bins for each numeric column, and one for each category."""
        of_cell = np.zeros((self.count, len(self.columns)), np.int32)
        tops, kinds, starts = [np.zeros(1, np.int64)], [np.zeros(1, np.uint8)], [1]
        for place, column in enumerate(self.columns):
            levels = self.levels[place, : self.count]
            rows = np.bincount(levels, minlength=1 + level_count(column))
            tops.append(_tops(rows, most) if column.kind is Kind.NUMBER else np.arange(len(rows)))
            kinds.append(self._kinds(place, len(tops[-1])))
            of_cell[:, place] = (
                np.repeat(np.arange(len(tops[-1]), dtype=np.int32), np.diff(tops[-1], prepend=-1))[levels] + starts[-1]
            )
            starts.append(starts[-1] + len(tops[-1]))
        top = np.concatenate(tops)
        wide = np.diff(top, prepend=0) > 1 if blurred else np.zeros(0, np.bool_)
        labels, weights = self.labels.view(np.uint8), self.weights.astype(np.float64)
        return Bins(
            of_cell,
            np.array(starts),
            top,
            np.concatenate(kinds),
            wide.view(np.uint8),
            labels,
            weights,
            self.grammar.clauses,
        )

    def passing(self, condition: Condition) -> Flags:
        levels = self.levels[condition.column, : self.count]
        if condition.kind in (IS, IS_NOT):
            passes: Flags = (levels == condition.level) == (condition.kind == IS)
            return passes
        return np.where(levels == 0, self.grammar.clauses, (levels > condition.level) == (condition.kind == ABOVE))

    def tightest(self, row: int) -> Iterator[Condition]:
        """Allowed conditions that the row passes. Each other one that it passes is implied by one of these."""
        for place, column in enumerate(self.columns):
            level, tests = int(self.levels[place, row]), []
            if level and column.kind is Kind.NUMBER:
                tests += [(ABOVE, level - 1)] * (level > 1) + [(UP_TO, level)] * (level < level_count(column))
            else:
                others = range(1, level_count(column) + 1) if column.ranked else ()
                tests += [(IS, level), *((IS_NOT, other) for other in others if other != level)]
            tests += [(IS_NOT, 0)] * bool(level and column.may_be_missing)
            conditions = (Condition(place, *test) for test in tests)
            yield from (each for each in conditions if self.grammar.allows(self._literal(each), column))

    def concept(self, rules: Iterable[RankedRule]) -> Concept:
        """The required rules and these."""
        groups = (tuple(dict.fromkeys(map(self._literal, sorted(rule)))) for rule in rules)
        return self.problem.concept_class.form(self.grammar.formula(tuple(groups)))

    def rules_of(self, concept: Concept) -> list[RankedRule]:
        """Without the required rules, and without any that has a condition which is not open here."""
        required = set(map(frozenset, self.grammar.required))
        rules = (list(map(self._condition, group)) for group in groups_of(concept) if frozenset(group) not in required)
        return [list(filter(None, rule)) for rule in rules if None not in rule]

    def _literal(self, condition: Condition) -> Literal:
        column, kind, level = self.columns[condition.column], condition.kind ^ self.grammar.clauses, condition.level
        if kind in (ABOVE, UP_TO):
            low = level - 1 if column.cuts is None else int(column.cuts[level - 1])
            below, above = column.numbers[low], column.numbers[low + 1]
            if self.grammar.closed:
                return Literal(column.name, Op.GE, above) if kind == ABOVE else Literal(column.name, Op.LE, below)
            return Literal(column.name, Op.GT if kind == ABOVE else Op.LE, cut_between(below, above))
        if not level:
            return Literal(column.name, Op.MISSING if kind == IS else Op.PRESENT)
        if kind == IS_NOT and is_two_valued(column):
            kind, level = IS, 3 - level
        value = level - 1 if column.kind is Kind.BOOLEAN else column.levels[level - 1]
        return Literal(column.name, Op.EQ if kind == IS else Op.NE, value)

    def _condition(self, literal: Literal) -> Condition | None:
        place, kind, value = self._places[literal.feature], _KINDS[literal.op] ^ self.grammar.clauses, literal.value
        column = self.columns[place]
        if value is None:
            return Condition(place, kind, 0)
        if isinstance(value, Decimal) and column.kind is Kind.NUMBER:
            below = column.numbers.count_below(value, inclusive=literal.op in (Op.LE, Op.GT))
            level = below if column.cuts is None else int(column.cuts.searchsorted(below))
            return Condition(place, kind, level) if 0 < level < level_count(column) else None
        values = (0, 1) if column.kind is Kind.BOOLEAN else column.levels
        return (
            Condition(place, kind, 1 + values.index(value)) if isinstance(values, tuple) and value in values else None
        )

    def _kinds(self, place: int, bins: int) -> Octets:
        column, grammar = self.columns[place], self.grammar

        def allowed(level: int, *kinds: int) -> int:
            literals = {kind: self._literal(Condition(place, kind, level)) for kind in kinds}
            fitting = (kind for kind, literal in literals.items() if grammar.allows(literal, column))
            return sum(1 << kind for kind in fitting if not grammar.monotone or is_variable(literals[kind], frame))

        frame, kinds = self.problem.sample.frame, np.zeros(bins, np.uint8)
        if column.kind is Kind.NUMBER:
            kinds[1:] = allowed(1, ABOVE, UP_TO) if level_count(column) > 1 else 0
        elif len(column.levels) == 2:
            kinds[1:] = [allowed(level, IS, *[IS_NOT] * column.may_be_missing) for level in (1, 2)]
        elif column.ranked:
            kinds[1:] = [allowed(level, IS, IS_NOT) for level in range(1, bins)]
        elif len(column.levels):
            kinds[1:] = allowed(1, IS, IS_NOT)
        kinds[0] = allowed(0, IS, IS_NOT) if column.may_be_missing else 0
        return kinds


def ranked_columns(state: SearchState) -> RankedColumns:
    return RankedColumns(state.problem)


def level_count(column: Column) -> int:
    return max(1, len(column.levels) if column.cuts is None else len(column.cuts) + 1)


def _tops(rows: Ints, most: int) -> Ints:
    """The highest level of each bin. Bins are even in rows and in levels alike, and a common level has its own."""
    if len(rows) - 1 <= most:
        return np.arange(len(rows))
    mass = rows[1:] / max(1, rows[1:].sum()) + 1 / (len(rows) - 1)
    ends = 1 + mass.cumsum().searchsorted(np.arange(1, most) * (mass.sum() / most))
    common = 1 + np.flatnonzero(mass > 2 / most)
    return np.unique(np.concatenate([[0, len(rows) - 1], ends, common, common - 1]))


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
