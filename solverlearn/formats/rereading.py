"""Reading a file the way a result's own data was read: to verify it, to test it, or to predict."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from solverlearn.core.arrays import default_names
from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.labels import find_label, level_texts
from solverlearn.core.outcome import Run
from solverlearn.core.phrases import counted, listed
from solverlearn.core.sample import Frame, Sample, Target
from solverlearn.formats.labelled import Labelled, labelled
from solverlearn.formats.options import DEFAULTS, FILE_OPTIONS, ReadOptions
from solverlearn.formats.recipe import Recipe
from solverlearn.formats.roles import find_name
from solverlearn.formats.tables import read_table
from solverlearn.formats.tables.source import Source, content, naming, tell
from solverlearn.formats.tables.table import Request, Table, name_key, quoted
from solverlearn.formats.values import Values

Notify = Callable[[str], None]


@dataclass(frozen=True)
class Shape:
    """What was learned from: each feature's kind, the target, how the file was read, and known categories."""

    kinds: Mapping[str, str]
    target: Target
    reading: Mapping[str, Any]
    categories: Mapping[str, Collection[str]] = field(default_factory=dict)


def read_again(source: Source, runs: Sequence[Run], notify: Notify = lambda _: None) -> tuple[Sample, ...]:
    """One sample for each run, with the columns, kinds and positive label that it had."""
    return _samples(source, [Shape(run.columns, run.target, run.reading) for run in runs], notify)


def read_like(source: Source, training: Sequence[Sample], notify: Notify = lambda _: None) -> tuple[Sample, ...]:
    """One sample of test data for each training sample."""
    shapes = []
    for sample in training:
        columns = sample.frame.columns
        categories = {column.name: level_texts(column) for column in columns if column.kind is Kind.CATEGORY}
        kinds = {column.name: column.kind for column in columns}
        shapes.append(Shape(kinds, sample.target, sample.reading, categories))
    return _samples(source, shapes, notify)


class Matched:
    """A file whose columns are found by name, or by position where it has no header."""

    def __init__(self, data: bytes, shape: Shape, needed: Collection[str], given: ReadOptions = DEFAULTS) -> None:
        """`needed` names the features to read. `given` overrides what the result remembers about its file."""
        self._shape, self._recipe = shape, Recipe.from_json(shape.reading)
        stated = {
            name: getattr(given, name) for name in FILE_OPTIONS if getattr(given, name) != getattr(DEFAULTS, name)
        }
        remembered = self._recipe.options()
        # A file saved in another way shares only the spelling of its cells with the first one.
        afresh = ReadOptions(missing=remembered.missing, decimal=remembered.decimal, encoding=remembered.encoding)
        try:
            self._read(data, replace(remembered, **stated), needed)
        except InputError as error:
            if afresh == remembered:
                raise
            try:
                self._read(data, replace(afresh, **stated), needed)
            except InputError:
                raise error from None

    def label_position(self, shape: Shape) -> int | None:
        if self._by_position:
            return self._label
        position = find_name(self.table, shape.target.name)
        if position is None and not self._recipe.named and shape.target.name == Target().name:
            last = max(index for index in range(len(self.table.columns)) if not self.table.is_filler(index))
            return None if last in self._positions.values() or self.table.outputs > 1 else last
        return position

    def examples(self, label: int, name: str) -> Labelled:
        return labelled(self.table, self.values, self.frame, label, name, self._weight)

    def _read(self, data: bytes, options: ReadOptions, needed: Collection[str]) -> None:
        names = list(self._shape.kinds)
        named = self._recipe.named if self._recipe.named is not None else names != default_names(len(names))
        request = Request(options, [], frozenset(map(name_key, [*names, self._shape.target.name])), named)
        self.table, self.notes = read_table(data, request), request.notes
        self.values = Values(self.table, request)
        self._positions = self._named_positions(names)
        self._by_position = self.table.names is None or not (named or self._positions or self.table.sparse)
        if self._by_position:
            self._place_by_position(names)
        else:
            weight_name = self._recipe.weight_name
            self._weight = self.table.weight if weight_name is None else find_name(self.table, weight_name)
        if not self.table.sparse and (absent := [name for name in needed if name not in self._positions]):
            present = listed(map(quoted, self.table.names or ()))
            raise InputError(f"there is no column {listed(map(quoted, absent))}; the first row has {present}")
        self.frame = Frame(tuple(map(self._column, needed)), self.table.count)

    def _named_positions(self, names: Sequence[str]) -> dict[str, int]:
        titles = self.table.names or ()
        exact = {title or f"column {index + 1}": index for index, title in reversed(list(enumerate(titles)))}
        if len(exact) < len(titles):
            for title in {title for index, title in enumerate(titles) if title and exact[title] != index} & set(names):
                usable = [
                    i for i, each in enumerate(titles) if each == title and i + 1 not in (self._recipe.left_out or ())
                ]
                if len(usable) != 1:
                    raise InputError(f"several columns share the name {quoted(title)}")
                exact[title] = usable[0]
        loose = {name_key(title): index for title, index in exact.items() if title not in self._shape.kinds}
        found = {name: exact.get(name, loose.get(name_key(name))) for name in names}
        return {name: index for name, index in found.items() if index is not None}

    def _place_by_position(self, names: Sequence[str]) -> None:
        """The file has the columns of the original, those without the labels, or the features alone."""
        recipe, width = self._recipe, len(self.table.columns)
        original = recipe.width or len(names) + 1
        label = recipe.label or original
        while width > original and self.table.is_filler(width - 1):
            width -= 1
        if width == len(names):
            self._label, self._weight, features = None, None, list(range(width))
        elif width in (original, original - 1):
            present = [position for position in range(1, original + 1) if width == original or position != label]
            index = {position: place for place, position in enumerate(present)}
            self._label, self._weight = index.get(label), index.get(recipe.weight or 0)
            others = {label, recipe.weight, *(recipe.left_out or ())}
            features = [index[position] for position in present if position not in others]
        else:
            raise InputError(
                f"there are {counted(width, 'column')} and no names to match, but the result was learned from "
                f"{counted(len(names), 'feature')} in {counted(original, 'column')}"
            )
        if len(features) != len(names):
            raise InputError("the result is damaged: its features do not match the columns that it remembers")
        if self.table.names is not None:
            self.notes.append("the result knows none of these column names, so columns are matched by position")
        self._positions = dict(zip(names, features, strict=True))

    def _column(self, name: str) -> Column:
        if name not in self._positions:
            return Column.of_bits(name, np.zeros(self.table.count, np.int8))
        kind = self._shape.kinds.get(name)
        if kind not in list(Kind):
            raise InputError(f"the result is damaged: it gives no kind for column {quoted(name)}")
        return self.values.feature(self._positions[name], name, Kind(kind), self._shape.categories.get(name, ()))


def _samples(source: Source, shapes: Sequence[Shape], notify: Notify) -> tuple[Sample, ...]:
    samples: list[Sample] = []
    notes: list[str] = []
    with naming(source):
        data, matched, previous = content(source), None, None
        for shape in shapes:
            if matched is None or previous is None or shape.kinds != previous.kinds:
                matched = Matched(data, shape, list(shape.kinds))
            label, previous = matched.label_position(shape), shape
            if label is None:
                raise InputError(f"there is no column {quoted(shape.target.name)} with the labels")
            examples = matched.examples(label, shape.target.name)
            positive = _positive_label(matched.table, label, examples, shape.target)
            samples.append(examples.sample(shape.target, positive, dict(shape.reading)))
            notes += matched.notes
    tell(source, notes, notify)
    return tuple(samples)


def _positive_label(table: Table, label: int, examples: Labelled, target: Target) -> str:
    """The positive label as this file spells it. A label that is neither of the target's two is refused."""
    labels = level_texts(examples.labels)
    found = find_label(target.positive, labels)
    if target.negative is not None:
        strays = ~np.isin(
            examples.labels.codes, [c for c in (found, find_label(target.negative, labels)) if c is not None]
        )
        if strays.any():
            row = int(examples.positions[strays.argmax()])
            raise InputError(
                f"{table.place(row, label)}: the label {quoted(table.columns[label].text(row))} is neither "
                f"{quoted(target.positive)} nor {quoted(target.negative)}"
            )
    return target.positive if found is None else labels[found]
