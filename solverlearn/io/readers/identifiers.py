"""Columns that name their rows. A formula over one fits any labels and predicts nothing."""

import re
from collections.abc import Sequence
from enum import Enum, auto

import numpy as np

from solverlearn.core.column import Column, Kind

_ID_NAME = re.compile(
    r"(?i:|#|no\.?|nr\.?|idx|index|key|name|row|unnamed: 0|(.*[\W_])?(id|uuid|identifier)|row[\W_]?(no|number|names?))"
    r"|(?i:example)|.*[a-z](Id|ID)"
)
_NUMBER_NAME = r"(?i:.*[\W_]no\.?|.*(nr\.?|nummer|#))|.*[a-z]No"
_COUNTER_NAME = r"(?i)i|ex\.?|case|obs|observation|sample|instance|item|record|line|zeile|beispiel|.*num(ber)?"
_INDEX_LETTERS = (None, "j", "k", "m", "n", "N")
_NEARLY_ALL = 0.9
_ENOUGH_ROWS = 10
_SERIAL_NUMBER = 10_000


class Suspicion(Enum):
    NONE = auto()
    LIKELY = auto()
    SURE = auto()


def is_id_name(title: str | None) -> bool:
    return title is not None and bool(_ID_NAME.fullmatch(title))


def is_number_name(title: str | None) -> bool:
    """Such as `Order No.` or `Kunden-Nr`."""
    return bool(re.fullmatch(_NUMBER_NAME, title or ""))


def suspicion(column: Column, title: str | None, is_first: bool, features: Sequence[Column]) -> Suspicion:
    """How much one of the features looks like an identifier. `title` is its name in the header, if there is one."""
    rows, distinct = len(column.codes), len(column.levels)
    if column.kind is Kind.BOOLEAN or distinct < max(3, _NEARLY_ALL * rows):
        # Surnames repeat now and then, yet a rule can still pick out single rows by them.
        mostly_unique = column.kind is Kind.CATEGORY and distinct > max(_ENOUGH_ROWS, rows / 2)
        return Suspicion.LIKELY if mostly_unique else Suspicion.NONE
    if column.kind is Kind.CATEGORY:
        if is_id_name(title) or rows >= _ENOUGH_ROWS:
            return Suspicion.SURE
        return Suspicion.LIKELY if rows > 4 else Suspicion.NONE
    values = column.numbers.floats
    if (values != np.floor(values)).any():
        return Suspicion.NONE
    if is_id_name(title):
        return Suspicion.SURE
    if len(features) == 1:
        return Suspicion.NONE
    consecutive = distinct == rows and values[-1] - values[0] == rows - 1
    counts_rows = consecutive and bool((column.codes == np.arange(rows)).all())
    if (counts_rows or rows >= _ENOUGH_ROWS) and is_number_name(title):
        return Suspicion.SURE
    is_serial = is_first and values[0] >= _SERIAL_NUMBER
    if counts_rows and (is_serial or re.fullmatch(_COUNTER_NAME, title or "")):
        return Suspicion.SURE
    if counts_rows and values[0] in (0, 1):
        # Beside other numbers, 1, 2, 3 may be the coordinates of points.
        alone = sum(each.kind is Kind.NUMBER for each in features) == 1
        return Suspicion.SURE if is_first and alone and title in _INDEX_LETTERS else Suspicion.LIKELY
    is_serial |= consecutive and values[0] in (0, 1)
    return Suspicion.LIKELY if is_serial and rows >= _ENOUGH_ROWS else Suspicion.NONE
