"""Comparing formulas on every possible row: by a table where they are narrow, and otherwise by SAT."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.column import MISSING, Codes, Column, Kind
from solverlearn.core.deadline import Deadline
from solverlearn.core.domain import (
    Domain,
    Regions,
    TextRow,
    allows_missing,
    frame_for,
    numbers_around,
    possible_row,
    text_row,
)
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import TRUE, And, Coordinate, Expression, Literal, Or, Xor, atoms, feature_of, features
from solverlearn.core.numbers import parse_decimal
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.encodings.circuit import Circuit, literals_in
from solverlearn.formulas.rewriting import conformed, depth, folded, independent_groups, joined, operands, substituted
from solverlearn.solvers.sat import Sat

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


Probe = tuple[int, ...]
"""A row, as a code for each column."""


class Probes:
    """Rows over the columns that an expression reads. A number is one of its thresholds, or is above them all."""

    def __init__(self, expression: Expression, frame: Frame) -> None:
        self._expression = expression
        self._thresholds: dict[str, list[Decimal]] = {}
        for atom in set(atoms(expression)):
            if isinstance(atom, Literal) and isinstance(atom.value, Decimal):
                self._thresholds.setdefault(atom.feature, []).append(atom.value)
        self._thresholds = {name: sorted(set(each)) for name, each in self._thresholds.items()}
        read, no_rows = set(features(expression)), np.zeros(0, np.intp)
        self.frame = Frame(tuple(self._column(each.take(no_rows)) for each in frame.columns if each.name in read), 0)

    def _column(self, column: Column) -> Column:
        if column.kind is not Kind.NUMBER:
            return column
        own = self._thresholds.get(column.name, [])
        levels = Column.of_decimals(column.name, [*own, numbers_around(own)[-1]], column.codes).levels
        return replace(column, levels=levels, cuts=None)

    def probe(self, row: TextRow) -> Probe:
        """The probe that passes the same tests as a possible row."""
        return tuple(self._code(column, row[column.name]) for column in self.frame.columns)

    def _code(self, column: Column, text: str | None) -> int:
        if text is None:
            return MISSING
        if column.kind is not Kind.NUMBER:
            return column.level_texts().index(text)
        number = column.numbers.moment.parse(text) if column.numbers.moment else parse_decimal(text)
        return bisect_left(self._thresholds.get(column.name, []), number or 0)

    def neighbours(self, probe: Probe) -> Iterator[Probe]:
        """Those that differ from it in one cell."""
        for place, column in enumerate(self.frame.columns):
            for code in range(MISSING * allows_missing(column), len(column.levels)):
                if code != probe[place]:
                    yield (*probe[:place], code, *probe[place + 1 :])

    def labelled(self, probes: Iterable[Probe]) -> Sample:
        codes = np.array(list(probes), np.int32)
        frame = Frame(tuple(replace(each, codes=codes[:, i]) for i, each in enumerate(self.frame.columns)), len(codes))
        return assemble(frame, bits.unpack(evaluate(self._expression, frame), frame.count), Target())

    def snapped(self, learned: Expression) -> Expression:
        """What was learned from some probes, with each threshold moved down to the expression's own."""

        def moved(test: Expression) -> Expression:
            if not (isinstance(test, Literal) and isinstance(test.value, Decimal)):
                return test
            own = self._thresholds.get(test.feature, [])
            return replace(test, value=max((each for each in own if each <= test.value), default=test.value))

        return substituted(learned, moved)


_TRIES = 20_000


def difference(
    first: Expression, second: Expression, frame: Frame, deadline: Deadline, where: Expression = TRUE
) -> TextRow | None:
    """A row that could occur in the frame and passes `where`; None only if they are proved to agree on all such.

    Sums over numbers are beyond SAT. Unless they cancel, random rows are tried, and LimitError says that none told.
    """
    differ = And((where, Xor((first, second))))
    circuit = Circuit(frame, literals_in(differ, frame))
    output = circuit.wire(differ)
    sat = Sat(deadline)
    sat.add(circuit.take_clauses())
    if not sat.satisfiable([output]):
        return None
    cells = circuit.row(sat.model())
    row = {c.name: cells[c.name] if c.name in cells else Regions(c, ()).example(0) for c in frame.columns}
    if not circuit.opaque or ((one := possible_row(row, frame)) is not None and evaluate(differ, one)):
        return row
    return _by_sampling(differ, frame, deadline)


def _by_sampling(differ: Expression, frame: Frame, deadline: Deadline) -> TextRow:
    """Rows put together from cells that were seen, and then with numbers of every size."""
    rng = np.random.default_rng(0)

    def drawn(column: Column, digits: int | None) -> Column:
        if column.kind is Kind.NUMBER and digits is not None and not column.numbers.moment:
            return Column.of_floats(column.name, rng.normal(0, 10.0**digits, _TRIES).round(3 - digits))
        return replace(column, codes=rng.choice(column.codes if frame.count else len(column.levels), _TRIES))

    for digits in (None, 1, 0, 2, -2, 4, 7):
        deadline.check()
        rows = Frame(tuple(drawn(column, digits) for column in frame.columns), _TRIES)
        if differing := evaluate(differ, rows):
            return text_row(rows, bits.lowest(differing))
    raise LimitError("weighted sums of numbers, or of very many bits, are compared only on random rows, and all agreed")
