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
_COUNTER_NAME = r"(?i)i|ex\.?|case|obs|observation|sample|instance|item|record|line|zeile|beispiel|minterm|.*num(ber)?"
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


def is_mostly_unique(column: Column) -> bool:
    """Surnames repeat now and then, yet a rule can still pick out single rows by them."""
    return column.kind is Kind.CATEGORY and len(column.levels) > max(5, len(column.codes) / 2)


def suspicion(column: Column, title: str | None, is_first: bool, features: Sequence[Column]) -> Suspicion:
    """How much one of the features looks like an identifier. `title` is its name in the header, if there is one."""
    rows, distinct = len(column.codes), len(column.levels)
    if column.kind is Kind.NUMBER and column.numbers.moment:
        return Suspicion.NONE
    if column.kind is Kind.BOOLEAN or distinct < max(3, _NEARLY_ALL * rows):
        return Suspicion.LIKELY if is_mostly_unique(column) else Suspicion.NONE
    if column.kind is Kind.CATEGORY:
        names_cases = is_first and (re.fullmatch(_COUNTER_NAME, title or "") or (rows > 4 and _bits_follow(features)))
        if is_id_name(title) or rows >= _ENOUGH_ROWS or names_cases:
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
    if is_first and _bits_follow(features) and len(features) < 64:  # the minterm's number in a truth table
        bits = [each.codes.astype(np.int64) << place for place, each in enumerate(features[:0:-1])]
        if np.array_equal(np.sum(bits, axis=0), values[column.codes]):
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


def _bits_follow(features: Sequence[Column]) -> bool:
    return len(features) > 2 and all(each.kind is Kind.BOOLEAN for each in features[1:])
