"""Possible rows with the labels that a concept gives them: a sample of its function."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal

import numpy as np

from solverlearn.core import bits
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.domain import TextRow, allows_missing, numbers_around
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Expression, Literal, atoms, features
from solverlearn.core.numbers import parse_decimal
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.symbolic.rewriting import substituted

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
