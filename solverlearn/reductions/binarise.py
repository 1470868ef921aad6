"""From the user's columns to Boolean variables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.bits import Flags
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.expression import Literal, Op
from solverlearn.core.phrases import counted
from solverlearn.core.problem import Context
from solverlearn.core.sample import Sample
from solverlearn.core.tables import BitTable
from solverlearn.reductions.base import Reduced, Reduction, box_step, table_step
from solverlearn.reductions.literals import further_variables, gaps, indicators, opposite, thresholds


@dataclass(frozen=True)
class Binarise(Reduction[Sample, BitTable]):
    """One variable for each 0/1 column, each category, and each threshold.

    Classes that can use a test both ways round, such as trees, need `every_cut`; see `gaps`. A `monotone` class, which
    appends no complements, gets its further variables here.
    """

    every_cut: bool = False
    monotone: bool = False

    def with_every_cut(self) -> "Binarise":
        return replace(self, every_cut=True)

    def apply(self, source: Sample, context: Context) -> Reduced[BitTable]:
        columns = source.frame.columns
        cuts = [gaps(column, None if self.every_cut else source.labels) for column in columns]
        categories = sum(len(column.levels) for column in columns if column.kind is Kind.CATEGORY)
        _require_room(2 * (sum(map(len, cuts)) + categories + len(columns)), len(source))
        variables: list[Literal] = []
        for column, pairs in zip(columns, cuts, strict=True):
            context.deadline.check()
            variables += [Literal(column.name, Op.GT, cut) for cut in thresholds(column, pairs)]
            variables += [*indicators(column), *(further_variables(column) if self.monotone else ())]
        return Reduced(replace(_table(source, variables, "variable", context), every_cut=self.every_cut))


@dataclass(frozen=True)
class Sides(Reduction[Sample, BitTable]):
    """One variable for each side that a box could have. A side may as well touch a positive.

    If no positive may fall outside, only the `tightest` sides matter, unless a column allows only some cuts.
    """

    tightest: bool
    every_cut: bool = False

    def with_every_cut(self) -> "Sides":
        return Sides(tightest=False, every_cut=True)

    def apply(self, source: Sample, context: Context) -> Reduced[BitTable]:
        tightest = self.tightest and all(column.cuts is None for column in source.frame.columns)
        touched = [_side_levels(column, source.labels | self.every_cut, tightest) for column in source.frame.columns]
        _require_room(sum(len(lows) + len(highs) + 2 for lows, highs in touched), len(source))
        sides: list[Literal] = []
        for column, (lows, highs) in zip(source.frame.columns, touched, strict=True):
            context.deadline.check()
            sides += [Literal(column.name, Op.GE, column.numbers[level]) for level in lows]
            sides += [Literal(column.name, Op.LE, column.numbers[level]) for level in highs]
            if column.kind is Kind.NUMBER and len(column.levels):  # One side beyond all the rows makes an empty box.
                sides.append(Literal(column.name, Op.GT, column.numbers[len(column.levels) - 1]))
            sides += [side for variable in indicators(column) for side in (variable, opposite(variable, column))]
        if tightest:
            sides += _shutting_out(source, sides)
        return Reduced(_table(source, sides, "side of a box", context, tightest))


def _side_levels(column: Column, touched: Flags, tightest: bool) -> tuple[list[int], list[int]]:
    """Where the lower sides may stand, and where the upper ones, if they are to touch one of some rows."""
    if column.kind is not Kind.NUMBER:
        return [], []
    if column.cuts is not None:
        return [0, *(column.cuts + 1).tolist()], column.cuts.tolist()
    levels = np.unique(column.codes[touched & (column.codes != MISSING)]).tolist()
    return (levels[:1], levels[-1:]) if tightest else (levels, levels)


def _shutting_out(sample: Sample, sides: Sequence[Literal]) -> list[Literal]:
    """The sides that would just shut out the first negative in the tightest box, if there is one.

    No box can have them, but a witness must hold the positives that say so: those on each side of that negative.
    """
    inside = bits.everything(len(sample)) ^ sample.positives
    for rows in map(sample.frame.passing, sides):
        if not sample.positives & ~rows:
            inside &= rows
    found = []
    for column in sample.frame.columns if inside else ():
        if column.kind is Kind.NUMBER and (level := int(column.codes[bits.lowest(inside)])) != MISSING:
            found.append(Literal(column.name, Op.GT, column.numbers[level]))
            found += [Literal(column.name, Op.LE, column.numbers[level - 1])] if level else []
    return found


def _require_room(literals: int, rows: int) -> None:
    cure = "use --max-cuts to keep fewer thresholds, or --ignore a column with many values"
    limits.require(literals, limits.LITERALS, "literals", cure)
    limits.require(literals * rows, limits.TABLE_BITS, "bits in the table of literals by rows", cure)


def _table(
    sample: Sample, variables: Sequence[Literal], noun: str, context: Context, tightest: bool = False
) -> BitTable:
    columns = []
    for variable in variables:
        context.deadline.check()
        columns.append(sample.frame.passing(variable))
    table = BitTable(sample, sample.positives, variables, columns, noun, tightest=tightest)
    context.problem_size["features"] = len(variables)
    text = f"The sample as bits, with {counted(len(variables), 'variable')}:"
    context.explain(lambda: box_step(table) if tightest else table_step(text, table))
    return table
