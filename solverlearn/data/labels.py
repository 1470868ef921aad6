"""Which label is positive, and what each row weighs.

Joining a table's features to its labels and weights.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.categories import ON_AND_OFF, ordered, plain, truth
from solverlearn.core.column import MISSING, Column
from solverlearn.core.errors import InputError
from solverlearn.core.numbers import parse_fraction
from solverlearn.core.phrases import listed, quoted, value_text
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.core.weights import Weights
from solverlearn.data.cells import RawTable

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

    def sample(self, target: Target, positive: str, reading: dict[str, Any]) -> Sample:
        """`positive` is the target's positive label as this file spells it."""
        flags = rows_labelled(self.labels, positive)
        return assemble(self.frame, flags, target, self.weights, self.positions + 1, reading)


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
