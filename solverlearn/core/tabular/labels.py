"""Which label is positive, and what each row weighs."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.categories import ON_AND_OFF, ordered, plain, truth
from solverlearn.core.column import Column
from solverlearn.core.errors import InputError
from solverlearn.core.numbers import parse_fraction
from solverlearn.core.phrases import listed, value_text
from solverlearn.core.weights import Weights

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
