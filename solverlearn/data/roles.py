"""Which column is a feature, a label, a weight or an identifier; which label is positive; and what each row weighs."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.categories import ON_AND_OFF, ordered, plain, truth
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.numbers import parse_fraction
from solverlearn.core.phrases import counted, listed, quoted, value_text
from solverlearn.core.sample import Frame, Sample, Target, Weights, assemble
from solverlearn.data.cells import BITS, RawTable, name_key
from solverlearn.data.recipe import ColumnRef, ReadOptions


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


_OPPOSITE = {word: other for on, off in reversed(ON_AND_OFF) for word, other in ((on, off), (off, on))}


def find_label(wanted: str, labels: Sequence[str]) -> int | None:
    """Where `wanted` is among the labels, as spelled or else as the only one that means the same."""
    if wanted in labels:
        return labels.index(wanted)
    meanings: list[Callable[[str], object]] = [plain]
    if sorted(map(truth, labels), key=str) in ([False], [True], [False, True]):
        meanings.append(truth)
    for meaning in meanings:
        alike = [index for index, label in enumerate(labels) if meaning(label) == meaning(wanted)]
        if len(alike) == 1:
            return alike[0]
    return None


def label_pairs(column: Column, positive: str | None, notes: list[str]) -> list[tuple[str, str | None]]:
    """The positive label and the negative one. With three labels and no `positive`, each against the rest."""
    counts = np.bincount(column.codes, minlength=len(column.levels)).tolist()
    rows = {str(label): count for label, count in zip(column.level_texts(), counts, strict=True) if count}
    labels = ordered(rows)
    if positive is not None:
        found = find_label(positive, labels)
        if found is None and len(labels) > 1:
            raise InputError(
                f"no row has the label {positive!r}: column {column.name!r} holds {listed(map(repr, labels))}"
            )
        positive = positive if found is None else labels[found]
    elif len(labels) > 2:
        return [(label, None) for label in labels]
    elif len(labels) < 2:
        only = labels[0] if labels else "1"
        positive = _opposite(only) if truth(only) is False else only
    elif [truth(label) for label in labels] == [False, True]:
        positive = labels[1]
    else:
        positive = min(reversed(labels), key=rows.__getitem__)
        reason = "the rarer label" if len(set(rows.values())) == 2 else "the later of two equally common labels"
        notes.append(f"taking {positive!r}, {reason}, as positive (--positive chooses)")
    assert positive is not None
    others = [label for label in labels if label != positive]
    return [(positive, _opposite(positive) if not others else others[0] if len(others) == 1 else None)]


def rows_labelled(column: Column, label: str) -> Flags:
    """The rows whose label is spelled exactly so."""
    return np.array([text == label for text in column.level_texts()], np.bool_)[column.codes]


def weighed(column: Column, place: Callable[[int], str]) -> tuple[NDArray[np.intp], Weights]:
    """The positions of the rows that weigh anything, and their weights. `place` names a row in an error."""
    values = [parse_fraction(text) for text in column.level_texts()]
    refused = np.array([*(value is None or value < 0 for value in values), True])[column.codes]
    if refused.any():
        row = int(refused.argmax())
        raise InputError(f"{place(row)}: a weight must be a number, 0 or more, but is {value_text(column.cell(row))}")
    used = np.bincount(column.codes, minlength=len(values)).tolist()
    by_level = Weights.of(
        [value if value and count else Fraction(0) for value, count in zip(values, used, strict=True)]
    )
    units = by_level.array(len(used))[column.codes]
    rows = np.flatnonzero(units)
    return rows, replace(by_level, units=units[rows])


def _opposite(label: str) -> str | None:
    word = _OPPOSITE.get(plain(label))
    return word and (word.upper() if label.isupper() else word.title() if label.istitle() else word)


_UNLABELLED_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Labelled:
    """The rows that count as examples for one column of labels: not those of weight 0, nor don't-cares."""

    frame: Frame
    labels: Column
    weights: Weights
    positions: NDArray[np.intp]

    def sample(self, target: Target, spelled: Sequence[str], reading: dict[str, Any]) -> Sample:
        """`spelled` has the target's positive label, or each of its many, as this file spells it."""
        flags = [rows_labelled(self.labels, each) for each in spelled]
        labels = np.argmax(flags, axis=0) if target.many else flags[0]
        return assemble(self.frame, labels, target, self.weights, self.positions + 1, reading)


def labelled(
    table: RawTable,
    frame: Frame,
    labelling: tuple[int, Column],
    weighing: tuple[int, Column] | None,
    marks: Sequence[str] | None,
    notes: list[str],
) -> Labelled:
    """Labels and weights come with their positions. Labels that the user's own `marks` make missing may be many."""
    (label, labels), positions, weights = labelling, np.arange(table.count), Weights()
    if weighing is not None:
        positions, weights = weighed(weighing[1], lambda row: table.place(row, weighing[0]))
        if table.count and not len(positions):
            raise InputError(f"every row has the weight 0 in {table.title(weighing[0])}")
    unlabelled = labels.codes[positions] == MISSING
    if unlabelled.any():
        if not table.outputs:
            gaps = positions[unlabelled]
            if len(gaps) == len(positions) or marks is None or not table.columns[label].holding(bool)[gaps].all():
                _require_few(table, label, gaps, len(positions), len(labels.levels))
            notes.append(_left_out(table, label, gaps))
        positions = positions[~unlabelled]
        weights = weights if weights.units is None else Weights(weights.units[~unlabelled], weights.unit)
    if len(positions) < table.count:
        frame, labels = frame.take(positions), labels.take(positions)
    return Labelled(frame, labels, weights, positions)


def _require_few(table: RawTable, label: int, rows: NDArray[np.intp], total: int, distinct: int) -> None:
    """Many rows without a label point to the wrong column, or to a gap that means "no"."""
    if len(rows) == total > 1:
        raise InputError(f"{table.title(label)} holds no labels; choose another column with --target")
    if distinct < 2 or len(rows) > _UNLABELLED_SHARE * total:
        others = f", as in {len(rows) - 1:,} more" if len(rows) > 1 else ""
        mark = table.columns[label].text(int(rows[0]))
        cure = f"leave them out with --missing {quoted(mark)}, " * bool(mark)
        raise InputError(
            f"{table.place(int(rows[0]), label)}: the label is missing{others}; fill in or delete such rows, {cure}"
            "or choose another column with --target"
        )


def _left_out(table: RawTable, label: int, rows: NDArray[np.intp]) -> str:
    if len(rows) == 1:
        return f"left out {table.place(int(rows[0]), label)}: the label is missing"
    return f"left out rows {listed((rows + 1).tolist(), 8)}: the label is missing in {table.title(label)}"
