"""The literals that a column offers."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.categories import truth
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.expression import Literal, Op
from solverlearn.core.numbers import Moment, cut_between
from solverlearn.core.sample import Frame, Sample, assemble

_OPPOSITE = {Op.EQ: Op.NE, Op.GT: Op.LE, Op.MISSING: Op.PRESENT}


def is_two_valued(column: Column) -> bool:
    return column.kind is not Kind.NUMBER and len(column.levels) == 2 and not column.may_be_missing


def has_order(column: Column) -> bool:
    """Numbers, dates and ranked categories have one, and so do no and yes. Other categories are only names."""
    return column.kind is not Kind.CATEGORY or column.ranked or list(map(truth, column.level_texts())) == [False, True]


def indicators(column: Column) -> Iterator[Literal]:
    """A column's variables apart from thresholds. Of two categories, one variable tells which it is."""
    if column.kind is Kind.BOOLEAN:
        yield Literal(column.name, Op.EQ, 1)
    elif isinstance(column.levels, tuple):
        yield from (Literal(column.name, Op.EQ, level) for level in column.levels[is_two_valued(column) :])
    if column.may_be_missing or not len(column.levels):
        yield Literal(column.name, Op.MISSING)


def further_variables(column: Column) -> Iterator[Literal]:
    """What a monotone class may use as well, and any other class gets by complementing.

    Of two categories, neither is the "on" one unless they are yes and no. And to be present is to pass some threshold.
    """
    if is_two_valued(column) and not has_order(column):
        yield Literal(column.name, Op.EQ, column.levels[0])
    if column.kind is Kind.NUMBER and column.may_be_missing:
        yield Literal(column.name, Op.PRESENT)


def is_variable(literal: Literal, frame: Frame) -> bool:
    """Whether a monotone class may use it."""
    column = frame.column(literal.feature)
    return literal.op in (Op.GT, Op.GE) or literal in indicators(column) or literal in further_variables(column)


def constant_tests(column: Column, value: bool) -> tuple[Literal, ...]:
    """The thresholds at the ends of a column that every row passes, or that none does: a rising and a falling one."""
    if column.kind is not Kind.NUMBER or not len(column.levels) or (value and column.may_be_missing):
        return ()
    least, greatest = column.numbers[0], column.numbers[len(column.levels) - 1]
    if value:
        return Literal(column.name, Op.GE, least), Literal(column.name, Op.LE, greatest)
    return Literal(column.name, Op.GT, greatest), Literal(column.name, Op.LT, least)


def suits(literal: Literal, column: Column) -> bool:
    """Whether the column offers the test: numbers have no `==`, and categories no order and no unseen value."""
    value = literal.value
    if value is None:
        return column.may_be_missing or not len(column.levels)
    if literal.op not in (Op.EQ, Op.NE):
        return column.kind is Kind.NUMBER and (not isinstance(value, Moment) or type(value) is column.numbers.moment)
    if column.kind is Kind.BOOLEAN:
        return isinstance(value, int)
    return isinstance(column.levels, tuple) and value in column.levels


def opposite(variable: Literal, column: Column) -> Literal:
    """The variable's complement, except that a missing number is on neither side of a threshold."""
    if variable.op is Op.EQ and is_two_valued(column):
        return replace(variable, value=0 if column.kind is Kind.BOOLEAN else column.levels[0])
    return replace(variable, op=_OPPOSITE[variable.op])


def gaps(column: Column, labels: Flags | None) -> NDArray[np.intp]:
    """Pairs of levels between which to cut, one pair for each distinct way of splitting the rows.

    Given labels, a gap inside a run of one label is left out. That loses no formula that is monotone in its
    literals: such a threshold can slide to an end of the run without misclassifying another row.
    """
    if column.kind is not Kind.NUMBER or len(column.levels) < 2:
        return np.zeros((0, 2), np.intp)
    cuts = np.arange(len(column.levels) - 1) if column.cuts is None else column.cuts
    present = column.codes != MISSING
    buckets = cuts.searchsorted(column.codes[present])
    # The outer buckets stay even when `take` has emptied them, so that no split is lost.
    occupied = np.flatnonzero(np.bincount(np.append(buckets, [0, len(cuts)])))
    pairs = np.column_stack([cuts[occupied[:-1]], cuts[occupied[1:] - 1] + 1])
    if labels is None or not len(pairs):
        return pairs
    positive, negative = (np.bincount(buckets[labels[present] == x], minlength=len(cuts) + 1) > 0 for x in (1, 0))
    below, above = occupied[:-1], occupied[1:]
    boundary = (positive[below] | positive[above]) & (negative[below] | negative[above])
    boundary[[0, -1]] = True
    return np.compress(boundary, pairs, axis=0)


def thresholds(column: Column, pairs: NDArray[np.intp]) -> list[Decimal]:
    if column.kind is Kind.NUMBER and len(column.levels) == 1:
        return [column.numbers[0]]  # Even a constant column lets a formula be false.
    return [cut_between(column.numbers[low], column.numbers[high]) for low, high in pairs.tolist()]


def with_fewer_cuts(sample: Sample, most: int) -> Sample:
    """The sample with at most so many thresholds open on a column, at label changes spread evenly over its rows.

    It is returned as it is if no column has more.
    """

    def thinned(column: Column) -> Column:
        if len(gaps(column, None)) <= most:
            return column
        cuts = gaps(column, sample.labels)[:, 0]
        if len(cuts) > most:
            rows_below = np.bincount(column.codes[column.codes != MISSING]).cumsum()
            quantiles = rows_below[-1] * np.arange(1, most + 1) / (most + 1)
            distances = rows_below[np.minimum(cuts, len(rows_below) - 1)]
            cuts = np.unique(cuts[np.minimum(distances.searchsorted(quantiles), len(cuts) - 1)])
        return replace(column, cuts=cuts)

    columns = tuple(map(thinned, sample.frame.columns))
    if columns == sample.frame.columns:
        return sample
    frame = Frame(columns, len(sample))
    return assemble(frame, sample.labels, sample.target, sample.weights, sample.rows, sample.reading)
