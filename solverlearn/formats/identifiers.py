"""Columns that name their rows. A formula over one fits any labels and predicts nothing."""

import re
from enum import Enum, auto

import numpy as np

from solverlearn.core.column import Column, Kind

_ID_NAME = re.compile(
    r"(?i:|#|no\.?|nr\.?|idx|index|key|name|row|unnamed: 0|(.*[\W_])?(id|uuid|identifier)|row[\W_]?(no|number|names?))"
    r"|(?i:example)|.*[a-z](Id|ID)"
)
_NEARLY_ALL = 0.9
_ENOUGH_ROWS = 10
_SERIAL_NUMBER = 10_000


class Suspicion(Enum):
    NONE = auto()
    LIKELY = auto()
    SURE = auto()


def suspicion(column: Column, title: str | None, is_first: bool) -> Suspicion:
    """How much a column looks like an identifier. `title` is its name in the header, if there is one."""
    rows, distinct = len(column.codes), len(column.levels)
    if column.kind is Kind.BOOLEAN or distinct < max(3, _NEARLY_ALL * rows):
        # Dates or surnames repeat now and then, yet a rule can still pick out single rows by them.
        mostly_unique = column.kind is Kind.CATEGORY and distinct > max(_ENOUGH_ROWS, rows / 2)
        return Suspicion.LIKELY if mostly_unique else Suspicion.NONE
    named = title is not None and bool(_ID_NAME.fullmatch(title))
    if column.kind is Kind.CATEGORY:
        if named or rows >= _ENOUGH_ROWS:
            return Suspicion.SURE
        return Suspicion.LIKELY if rows > 4 else Suspicion.NONE
    values = column.numbers.floats
    if (values != np.floor(values)).any():
        return Suspicion.NONE
    if named:
        return Suspicion.SURE
    counts_rows = values[0] in (0, 1) and values[-1] - values[0] == rows - 1
    is_serial = counts_rows or (is_first and values[0] >= _SERIAL_NUMBER)
    return Suspicion.LIKELY if is_serial and rows >= _ENOUGH_ROWS else Suspicion.NONE
