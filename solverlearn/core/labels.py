"""Which label is positive, and which of two categories is "on"."""

import heapq
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

import numpy as np

from solverlearn.core.bits import Flags
from solverlearn.core.column import Column
from solverlearn.core.errors import InputError
from solverlearn.core.numbers import Numbers, number_text, parse_decimal
from solverlearn.core.phrases import listed
from solverlearn.core.sample import Target

_RUN = 50_000
_ON_AND_OFF = [
    ("1", "0"),
    ("1", "-1"),
    ("+", "-"),
    ("yes", "no"),
    ("y", "n"),
    ("true", "false"),
    ("t", "f"),
    ("on", "off"),
    ("positive", "negative"),
    ("pos", "neg"),
    ("ja", "nein"),
    ("wahr", "falsch"),
    ("oui", "non"),
    ("vrai", "faux"),
]
_TRUTH = {word: word == on for on, off in _ON_AND_OFF for word in (on, off)}
# A letter is not taken for another word's: among categories, `t` need not mean what `y` does.
_SYNONYMS = [("1", "yes", "true"), ("0", "no", "false"), ("y", "yes"), ("n", "no"), ("t", "true"), ("f", "false")]
_OPPOSITE = {word: other for on, off in reversed(_ON_AND_OFF) for word, other in ((on, off), (off, on))}


def plain(text: str) -> str:
    """One spelling for `+1` and `1.0`, and one for `Yes` and `YES`."""
    number = parse_decimal(text)
    return text.casefold() if number is None else number_text(number)


def truth(text: str) -> bool | None:
    """What a customary word such as `yes`, `-` or `1` means; None for any other."""
    return _TRUTH.get(plain(text))


def ordered(levels: Collection[str]) -> list[str]:
    """Distinct categories in an order that does not depend on the rows. Of two, the customary "on" comes second."""
    numbers = {level: number for level in levels if (number := parse_decimal(level)) is not None}
    result = [level for _, level in _sorted([(number, level) for level, number in numbers.items()])]
    result += _sorted([level for level in levels if level not in numbers])
    return result[::-1] if len(result) == 2 and truth(result[0]) and not truth(result[1]) else result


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


def respelled(texts: Sequence[str | None], known: Collection[str]) -> Sequence[str | None]:
    """New data's categories as a concept spells them: `TRUE` as its `yes`, and `2.0` as its `2`."""
    spelling: dict[str, str] = {}
    for value in sorted(set(known).difference(texts)):
        key = plain(value)
        if key in _TRUTH or parse_decimal(value) is not None:
            spelling |= {word: value for words in _SYNONYMS if key in words for word in words} | {key: value}
    if not spelling:
        return texts
    return [text if text is None or text in known else spelling.get(plain(text), text) for text in texts]


def level_texts(column: Column) -> list[str]:
    levels = column.levels
    return [number_text(levels[i]) for i in range(len(levels))] if isinstance(levels, Numbers) else list(levels)


def targets_of(column: Column, positive: str | None, notify: Callable[[str], None]) -> list[Target]:
    """What to learn from a column of labels: one target, or with three labels and no `positive`, one for each."""
    counts = np.bincount(column.codes, minlength=len(column.levels)).tolist()
    rows = {label: count for label, count in zip(level_texts(column), counts, strict=True) if count}
    labels = ordered(rows)
    if positive is not None:
        found = find_label(positive, labels)
        if found is None and len(labels) > 1:
            raise InputError(
                f"no row has the label {positive!r}: column {column.name!r} holds {listed(map(repr, labels))}"
            )
        positive = positive if found is None else labels[found]
    elif len(labels) > 2:
        return [Target(column.name, label, None) for label in labels]
    elif len(labels) < 2:
        only = labels[0] if labels else "1"
        positive = _opposite(only) if truth(only) is False else only
    elif [truth(label) for label in labels] == [False, True]:
        positive = labels[1]
    else:
        positive = min(reversed(labels), key=rows.__getitem__)
        reason = "the rarer label" if len(set(rows.values())) == 2 else "the later of two equally common labels"
        notify(f"taking {positive!r}, {reason}, as positive (--positive chooses)")
    assert positive is not None
    others = [label for label in labels if label != positive]
    negative = _opposite(positive) if not others else others[0] if len(others) == 1 else None
    return [Target(column.name, positive, negative)]


def rows_labelled(column: Column, label: str) -> Flags:
    """The rows whose label is spelled exactly so."""
    return np.array([text == label for text in level_texts(column)], np.bool_)[column.codes]


def _opposite(label: str) -> str | None:
    word = _OPPOSITE.get(plain(label))
    return word and (word.upper() if label.isupper() else word.title() if label.istitle() else word)


def _sorted(items: list[Any]) -> Iterable[Any]:
    """In runs, since one long sort would hold the interpreter's lock past a time limit."""
    return heapq.merge(*(sorted(items[start : start + _RUN]) for start in range(0, len(items), _RUN)))
