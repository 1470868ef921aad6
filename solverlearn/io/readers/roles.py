"""Which columns of a table are features, labels and weights."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, listed, quoted
from solverlearn.core.tabular.cells import BITS
from solverlearn.core.tabular.table import RawTable
from solverlearn.io.readers.options import ColumnRef, ReadOptions
from solverlearn.io.readers.request import name_key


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
