"""One column of a table, and which of its cells pass a literal."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Literal, Op
from solverlearn.core.numbers import Numbers, number_text, parse_decimal

MISSING = -1
HALF = Decimal("0.5")
"""Where a column of 0 and 1 splits any other numbers."""
Codes = NDArray[np.signedinteger[Any]]


class Kind(StrEnum):
    BOOLEAN = "boolean"
    CATEGORY = "category"
    NUMBER = "number"


@dataclass(frozen=True, eq=False)
class Column:
    """Cells as codes into the distinct values, or MISSING.

    A BOOLEAN column has the levels 0 and 1 and no missing cell. Of two categories, the second is the one that
    monotone classes treat as "on".
    """

    name: str
    kind: Kind
    levels: Numbers | tuple[str, ...]
    codes: Codes
    may_be_missing: bool = False
    cuts: NDArray[np.intp] | None = None
    """If set, a threshold may only fall just above one of these levels."""
    ranked: bool = False
    """Whether its categories rise from first to last, as an ordered Categorical declares."""

    @staticmethod
    def of_bits(name: str, flags: NDArray[Any]) -> "Column":
        codes = flags.view(np.int8) if flags.itemsize == 1 else flags.astype(np.int8)
        return Column(name, Kind.BOOLEAN, Numbers(np.array([0.0, 1.0])), codes)

    @staticmethod
    def of_categories(name: str, levels: Sequence[str], codes: Codes) -> "Column":
        return Column(name, Kind.CATEGORY, tuple(levels), codes, bool((codes == MISSING).any()))

    @staticmethod
    def of_floats(name: str, values: NDArray[np.float64]) -> "Column":
        """NaN is missing; any other float stands for the shortest decimal that rounds to it."""
        floats, codes = np.unique(values + 0.0, return_inverse=True)
        missing = np.isnan(values)
        codes = np.where(missing, MISSING, codes).astype(np.int32)
        return Column(name, Kind.NUMBER, Numbers(floats[~np.isnan(floats)]), codes, bool(missing.any()))

    @staticmethod
    def of_decimals(name: str, values: Sequence[Decimal | None], codes: Codes) -> "Column":
        """Cell i is `values[codes[i]]`. The values may repeat and come in any order; None is missing."""
        distinct = sorted({value for value in values if value is not None})
        rank: dict[Decimal | None, int] = {value: i for i, value in enumerate(distinct)}
        ranks = np.array([*(rank.get(value, MISSING) for value in values), MISSING], np.int32)[codes]
        levels = Numbers(np.array(distinct, np.float64), distinct)
        return Column(name, Kind.NUMBER, levels, ranks, bool((ranks == MISSING).any()))

    def take(self, indices: NDArray[np.intp]) -> "Column":
        """Some of the cells. The levels stay, so that the same literals are open to a learner."""
        return replace(self, codes=self.codes[indices])

    def cell(self, index: int) -> Decimal | str | None:
        code = int(self.codes[index])
        return None if code == MISSING else self.levels[code]

    def level_texts(self) -> list[str]:
        levels = self.levels
        return [number_text(levels[i]) for i in range(len(levels))] if isinstance(levels, Numbers) else list(levels)

    def floats(self) -> NDArray[np.float64]:
        """The cells rounded to floats, with 0 for a missing one."""
        column = self.numeric
        return np.append(column.numbers.floats, 0.0)[column.codes]

    @cached_property
    def numeric(self) -> "Column":
        """This column read as numbers, which new data may need although it arrived as text."""
        if isinstance(self.levels, Numbers):
            return self
        values = [parse_decimal(level) for level in self.levels]
        if None in values:
            raise InputError(f"column {self.name!r} must hold numbers, but has {self.levels[values.index(None)]!r}")
        return Column.of_decimals(self.name, values, self.codes)

    @property
    def numbers(self) -> Numbers:
        levels = self.numeric.levels
        assert isinstance(levels, Numbers)
        return levels

    def passes(self, literal: Literal) -> Flags:
        flags: Flags
        match literal.op, literal.value:
            case Op.MISSING, _:
                flags = self.codes == MISSING
            case Op.PRESENT, _:
                flags = self.codes != MISSING
            case Op.EQ, int(bit) if self.kind is Kind.NUMBER:  # New rows of a column that had only 0 and 1.
                flags = self.passes(Literal(self.name, Op.GT if bit else Op.LE, HALF))
            case Op.EQ, int() | str() | Decimal() as value:
                flags = self.codes == self._code_of(value)
            case Op.NE, int() | str() | Decimal() as value:
                flags = self.codes != self._code_of(value)
            case Op.LT | Op.LE as op, int() | Decimal() as value:
                codes = self.numeric.codes
                flags = (codes < self.numbers.count_below(value, inclusive=op is Op.LE)) & (codes != MISSING)
            case Op.GT | Op.GE as op, int() | Decimal() as value:
                flags = self.numeric.codes >= self.numbers.count_below(value, inclusive=op is Op.GT)
            case _:
                raise InputError(f"{literal.op} cannot compare column {self.name!r} with {literal.value!r}")
        return flags

    @cached_property
    def _category_codes(self) -> dict[Decimal | str, int]:
        return {self.levels[code]: code for code in range(len(self.levels))}

    def _code_of(self, value: int | str | Decimal) -> int:
        unseen = MISSING - 1
        if not isinstance(self.levels, Numbers):
            return self._category_codes.get(str(value), unseen)
        number = parse_decimal(value) if isinstance(value, str) else value
        if number is None:
            return unseen
        code = self.levels.count_below(number, inclusive=False)
        return code if code < len(self.levels) and self.levels[code] == number else unseen
