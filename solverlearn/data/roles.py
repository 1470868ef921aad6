"""Which columns of a table are features, labels and weights.

Columns that name their rows. A formula over one fits any labels and predicts nothing.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, listed, quoted
from solverlearn.data.cells import BITS, RawTable, name_key
from solverlearn.data.options import ColumnRef, ReadOptions


@dataclass(frozen=True)
class Roles:
    """Positions from 0. `categorical` and `kept` are among the features."""

    labels: list[int]
    weight: int | None
    features: list[int]
    categorical: set[int]
    kept: set[int]


def roles_of(table: RawTable, options: ReadOptions, labelled: bool = True) -> Roles:
    width = len(table.columns)
    used = table.used
    ignored = _columns(table, options.ignore, "--ignore")
    weight = table.weight if options.weight is None else _column(table, options.weight, "--weight")
    outputs = range(width - table.outputs * labelled, width)
    free = [index for index in used if index not in ignored and index != weight]
    if not labelled:
        labels = []
    elif options.target is not None:
        labels = sorted(_columns(table, [options.target], "--target")) or [_column(table, options.target, "--target")]
    else:
        labels = [index for index in free if index in outputs or index == table.label]
        labels = labels or (free[:1] if _signs_come_first(table, free) else free[-1:])
    for label in {*ignored, weight}.intersection(labels):
        raise InputError(f"{table.title(label or 0)} cannot be the target and also be ignored or a weight")
    features = [index for index in free if index not in labels and index not in outputs]
    if not features:
        cure = " (--delimiter names the separator)" if len(used) == 1 else ""
        raise InputError(f"there is no feature column{' beside the labels' * labelled}{cure}")
    if table.names:
        uses = Counter(table.names[index] for index in used if index not in ignored and table.names[index])
        for name in (name for name, count in uses.items() if count > 1):
            places = listed(index + 1 for index, each in enumerate(table.names) if each == name)
            raise InputError(f"columns {places} share the name {quoted(name)}; rename one, or --ignore it by position")
    everything = "all" in options.categorical and "all" not in (table.names or ())
    named = _columns(table, [ref for ref in options.categorical if ref != "all" or not everything], "--categorical")
    kept = named | _columns(table, options.keep, "--keep")
    return Roles(labels, weight, features, set(features) if everything else named, kept)


def _signs_come_first(table: RawTable, columns: list[int]) -> bool:
    """As in `+ 0 1 1 0`."""
    if table.names or len(columns) < 2:
        return False
    first, *others = (table.columns[index].texts for index in columns)
    return len(first) == 2 and set(first) == {"+", "-"} and all(len(t) < 3 and set(t) <= set(BITS) for t in others)


def _find_name(table: RawTable, name: str) -> int | None:
    """The column of that name, or else the only one whose name differs just in case and spacing."""
    names = table.names or []
    if names.count(name) == 1:
        return names.index(name)
    alike = [index for index, each in enumerate(names) if name_key(each) == name_key(name)]
    return alike[0] if len(alike) == 1 else None


def _column(table: RawTable, ref: ColumnRef, flag: str) -> int:
    width, text = len(table.columns), str(ref).strip()
    if isinstance(ref, str) and (index := _find_name(table, ref)) is not None:
        return index
    if re.fullmatch(r"\d{1,9}", text) and 1 <= int(text) <= width:
        return int(text) - 1
    if table.names is None:
        choices = f"the file has no header, so give a position from 1 to {width}"
    else:
        choices = f"the file has {counted(width, 'column')}: {listed(map(quoted, table.names))}"
    raise InputError(f"{flag} {quoted(text)} is not one column; {choices}")


def _columns(table: RawTable, refs: Iterable[ColumnRef], flag: str) -> set[int]:
    indices: set[int] = set()
    for ref in refs:
        if not isinstance(ref, str) or _find_name(table, ref) is not None:
            indices.add(_column(table, ref, flag))
        elif "," in ref:
            indices |= _columns(table, [part for part in ref.split(",") if part.strip()], flag)
        elif span := re.fullmatch(r"\s*(\d{1,9})-(\d{1,9})\s*", ref):
            low, high = sorted(_column(table, int(end), flag) for end in span.groups())
            indices.update(range(low, high + 1))
        else:
            indices.add(_column(table, ref, flag))
    return indices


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
