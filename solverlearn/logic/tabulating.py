"""Comparing formulas on every possible row, with no solver."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from solverlearn.core import limits
from solverlearn.core.column import MISSING, Codes, Column, Kind
from solverlearn.core.domain import Domain, frame_for
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Coordinate, Expression, Literal, Or, atoms, feature_of
from solverlearn.core.sample import Frame
from solverlearn.symbolic.reshaping import depth
from solverlearn.symbolic.rewriting import conformed, folded, independent_groups, joined, operands

MOST_ROWS = 1 << 16


def every_row(expressions: Iterable[Expression], frame: Frame) -> Frame | None:
    """One row for each case that the expressions can tell apart; None if there are too many.

    The frame is one from `frame_for`.
    """
    uses: dict[str, set[Coordinate]] = {}
    for atom in {atom for expression in expressions for atom in atoms(expression)}:
        uses.setdefault(feature_of(atom), set()).add(atom)
    columns = [column for column in frame.columns if column.name in uses]
    if any(column.kind is not Kind.BOOLEAN and column.name in uses[column.name] for column in columns):
        return None  # A sum weighs the number itself.
    cases = [_cases(column, uses[column.name]) for column in columns]
    count = math.prod(map(len, cases))
    if count > MOST_ROWS:
        return None
    step, filled = count, []
    for column, codes in zip(columns, cases, strict=True):
        step //= len(codes)
        filled.append(replace(column, codes=codes[np.arange(count) // step % len(codes)]))
    return Frame(tuple(filled), count)


def _cases(column: Column, uses: set[Coordinate]) -> Codes:
    codes = np.array([*range(len(column.levels)), *[MISSING] * column.may_be_missing], np.int32)
    if column.kind is Kind.BOOLEAN:
        return codes
    cells = replace(column, codes=codes)
    answers = np.column_stack([cells.passes(use) for use in uses if isinstance(use, Literal)])
    return np.array(list(dict(zip(map(bytes, answers), codes, strict=True)).values()))


def is_same(given: Expression, expression: Expression, domain: Domain | None) -> bool:
    """Whether they are shown to be one function: by rewriting, or by a table for each set of columns that stands apart.

    So False may also mean that they are too wide to tell. `given` may come from a file, and make no sense.
    """
    try:
        frame = frame_for([expression, given], domain)
        return _plainly_equal(conformed(given, frame), expression, frame)
    except InputError:
        return False


def _plainly_equal(first: Expression, second: Expression, frame: Frame) -> bool:
    if (rows := every_row([first, second], frame)) is not None:
        return evaluate(first, rows) == evaluate(second, rows)
    first, second = folded(first, frame), folded(second, frame)
    if max(depth(first), depth(second)) > limits.FORMULA_NESTING:
        return False
    for kind in () if first == second else (And, Or):
        split = len(parts := operands(first, kind))
        groups = independent_groups(parts := parts + operands(second, kind))
        if len(groups) > 1:
            sides = ([[parts[i] for i in group if (i < split) is own] for own in (True, False)] for group in groups)
            if all(a == b or _plainly_equal(joined(kind, a), joined(kind, b), frame) for a, b in sides):
                return True
    return first == second
