"""The variables of each class on a sample, in their order."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, product
from operator import and_, or_

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import coordinate_value
from solverlearn.core.expression import And, Coordinate, Expression, Literal, Not, Op
from solverlearn.core.sample import Sample
from solverlearn.core.tables import BitTable, PointTable


def variables(sample: Sample, deadline: Deadline, every_cut: bool = False) -> BitTable:
    """Each column's thresholds, and then its indicators."""
    literals: list[Expression] = []
    for column in sample.frame.columns:
        literals += [Literal(column.name, Op.GT, column.numbers[low]) for low in _cuts(column, sample, every_cut)]
        literals += _indicators(column)
    return _table(sample, literals, deadline)


def with_complements(table: BitTable, only_new: bool = False) -> BitTable:
    """A missing number is on neither side of a threshold, so only there is the complement new."""
    frame, added, columns = table.sample.frame, [], []
    for variable, rows in zip(table.variables, table.columns, strict=True):
        assert isinstance(variable, Literal)
        three_valued = variable.op is Op.GT and frame.column(variable.feature).may_be_missing
        if three_valued or not only_new:
            added.append(Not(variable))
            columns.append(
                rows ^ (frame.passing(Literal(variable.feature, Op.PRESENT)) if three_valued else table.everything)
            )
    return replace(table, variables=[*table.variables, *added], columns=[*table.columns, *columns])


def flipped(table: BitTable) -> BitTable:
    return replace(table, positives=table.negatives, columns=[table.everything ^ rows for rows in table.columns])


def expanded(table: BitTable, k: int, clauses: bool, deadline: Deadline) -> BitTable:
    """One variable for each OR, or each AND, of 1 to k literals; an `And` merely lists them. Short ones come first."""
    pairs = len(table.columns) // 2
    lengths = range(1, min(k, pairs) + 1)
    for longest in lengths:
        count = sum(math.comb(pairs, length) << length for length in range(1, longest + 1))
        limits.require(count, limits.EXPANDED_FEATURES, "variables in an expansion")
        limits.require(count * table.count, limits.TABLE_BITS, "bits in an expansion")
    names: list[Expression] = []
    columns = []
    for length in lengths:
        signed = (product(*((2 * j, 2 * j + 1) for j in chosen)) for chosen in combinations(range(pairs), length))
        for places in sorted(each for signs in signed for each in signs):
            deadline.check()
            members = [place // 2 + place % 2 * pairs for place in places]
            names.append(And(tuple(table.variables[member] for member in members)))
            columns.append(reduce(or_ if clauses else and_, (table.columns[member] for member in members)))
    return replace(table, variables=names, columns=columns)


def sides(sample: Sample, deadline: Deadline, tightest: bool) -> BitTable:
    """The sides that a box could have. If no positive may fall outside, only the `tightest` matter."""
    tightest = tightest and all(column.cuts is None for column in sample.frame.columns)
    found: list[Expression] = []
    for column in sample.frame.columns:
        if column.kind is Kind.NUMBER and len(column.levels):
            levels = np.unique(column.codes[sample.labels & (column.codes != MISSING)]).tolist()
            lows, highs = (levels[:1], levels[-1:]) if tightest else (levels, levels)
            if column.cuts is not None:
                lows, highs = [0, *(column.cuts + 1).tolist()], column.cuts.tolist()
            places = [*product([Op.GE], lows), *product([Op.LE], highs), (Op.GT, len(column.levels) - 1)]
            found += [Literal(column.name, op, column.numbers[level]) for op, level in places]
        found += [side for variable in _indicators(column) for side in (variable, Not(variable))]
    table = _table(sample, found, deadline)
    inside = reduce(and_, (rows for rows in table.columns if not table.positives & ~rows), table.negatives)
    for column in sample.frame.columns if tightest and inside else ():  # Those that would shut out a negative.
        if column.kind is Kind.NUMBER and (level := int(column.codes[bits.lowest(inside)])) != MISSING:
            found.append(Literal(column.name, Op.GT, column.numbers[level]))
            found += [Literal(column.name, Op.LE, column.numbers[level - 1])] if level else []
    return _table(sample, found, deadline)


def points(sample: Sample, on_paraboloid: bool) -> PointTable:
    """Exact coordinates only. A ball is a halfspace with a negative weight on one more, the squared length."""
    axes: list[Coordinate] = []
    for column in sample.frame.columns:
        axes += [column.name] * (column.kind is not Kind.CATEGORY)
        axes += _indicators(column) if column.kind is not Kind.BOOLEAN else ()

    def exact(row: int) -> list[Fraction]:
        point = [coordinate_value(axis, sample.frame, row) for axis in axes]
        return [*point, sum((x * x for x in point), Fraction(0))] if on_paraboloid else point

    return PointTable(sample, sample.positives, axes + ["length"] * on_paraboloid, np.empty(0), exact, on_paraboloid)


def _indicators(column: Column) -> Iterator[Literal]:
    if column.kind is Kind.BOOLEAN:
        yield Literal(column.name, Op.EQ, 1)
    elif isinstance(column.levels, tuple):
        skipped = len(column.levels) == 2 and not column.may_be_missing
        yield from (Literal(column.name, Op.EQ, level) for level in column.levels[skipped:])
    if column.may_be_missing or not len(column.levels):
        yield Literal(column.name, Op.MISSING)


def _cuts(column: Column, sample: Sample, every_cut: bool) -> list[int]:
    """The level just below each threshold. A monotone formula has no use for one inside a run of equal labels."""
    if column.kind is not Kind.NUMBER or len(column.levels) < 2:
        return [0] * (column.kind is Kind.NUMBER and len(column.levels))
    allowed = np.arange(len(column.levels) - 1) if column.cuts is None else column.cuts
    present = column.codes != MISSING
    labels: dict[int, set[bool]] = {0: set(), len(allowed): set()}
    for bucket, label in zip(allowed.searchsorted(column.codes[present]).tolist(), sample.labels[present], strict=True):
        labels.setdefault(bucket, set()).add(label)
    buckets = sorted(labels)
    return [
        int(allowed[below])
        for i, below in enumerate(buckets[:-1])
        if every_cut or i in (0, len(buckets) - 2) or len(labels[below] | labels[buckets[i + 1]]) == 2
    ]


def _table(sample: Sample, literals: Sequence[Expression], deadline: Deadline) -> BitTable:
    limits.require(len(literals) * len(sample), limits.TABLE_BITS, "bits in the table of literals by rows")
    everything, columns = bits.everything(len(sample)), []
    for literal in literals:
        deadline.check()
        test = literal.part if isinstance(literal, Not) else literal
        assert isinstance(test, Literal)
        columns.append(sample.frame.passing(test) ^ (0 if test is literal else everything))
    return BitTable(sample, sample.positives, literals, columns)
