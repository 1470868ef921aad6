"""Reading a file the way a result's own data was read: to verify it, to test it, or to predict."""

import re
import zlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from solverlearn.core.categories import plain
from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.expression import features, tested_categories
from solverlearn.core.outcome import Found, Run
from solverlearn.core.phrases import counted, listed, quoted
from solverlearn.core.sample import Frame, Sample, Target
from solverlearn.data.cells import BITS, Cells, RawTable, category_column, default_names, name_key
from solverlearn.data.columns import ColumnReader, marks_by_column
from solverlearn.data.formats import read_table
from solverlearn.data.layout import ReadRequest
from solverlearn.data.novelty import novelty_notes
from solverlearn.data.recipe import DEFAULTS, FILE_OPTIONS, FileLayout, ReadOptions, Recipe
from solverlearn.data.roles import Labelled, find_label, is_id_name, is_number_name, labelled
from solverlearn.data.source import ZIP, Source, content, naming, notices
from solverlearn.data.truth_tables import spread


@dataclass(frozen=True)
class Schema:
    """What was learned from: each feature's kind, the target, how it was read, and known categories.

    `rows` is set where the file is meant to be that same data.
    """

    kinds: Mapping[str, str]
    target: Target
    recipe: Recipe
    categories: Mapping[str, Collection[str]] = field(default_factory=dict)
    rows: int | None = None


class Matched:
    """A file whose columns are found by name, or by position where it has no header."""

    table: RawTable
    _positions: dict[str, int]

    def __init__(
        self,
        data: bytes,
        schema: Schema,
        needed: Collection[str],
        given: ReadOptions = DEFAULTS,
        every_row: bool = False,
    ) -> None:
        """`needed` names the features to read. `given` overrides what the result remembers about its file."""
        self._schema, self._recipe, self._every_row = schema, schema.recipe, every_row
        stated = {name: value for name in FILE_OPTIONS if (value := getattr(given, name)) != getattr(DEFAULTS, name)}
        said, layout = self._recipe.options(), self._recipe.layout
        self._encoding_is_stated = "encoding" in stated
        self._same = layout is not None and not stated and layout.checksum == zlib.crc32(data)
        # A file saved in another way shares only the spelling of its cells with the first one.
        afresh = ReadOptions(
            missing=said.missing, decimal=said.decimal, date_format=said.date_format, encoding=said.encoding
        )
        alike = replace(said, skip_footer=None, sheet=said.sheet if data.startswith(ZIP) else None)
        may_lose_rows = every_row and said.skip and not self._recipe.named
        first, second = (said, said) if self._same else (afresh, alike) if may_lose_rows else (alike, afresh)
        try:
            self._read(data, replace(first, **stated), needed)
        except InputError as error:
            if first == second:
                raise
            try:
                self._read(data, replace(second, **stated), needed)
            except InputError:
                raise error from None

    def label_position(self, target: Target) -> int | None:
        if self._by_position:
            if self._recipe.outputs:  # Without a header they are y1, y2 and so on.
                return {f"y{number}": at for number, at in enumerate(self._labels, 1)}.get(target.name)
            return next(iter(self._labels), None)
        position = self._named_position(target.name)
        if position is None and not self._recipe.named and target.name == Target().name:
            last = self.table.used[-1]
            return None if last in self._positions.values() or self.table.outputs > 1 else last
        return position

    def labels(self, position: int, target: Target) -> Column:
        if self._same:
            return self.reader.as_trained(
                position, target.name, Kind.CATEGORY, self._recipe.format_of(target.name), same=True
            )
        labels = self.reader.labels(position, target.name)
        if self._recipe.layout or not self._recipe.width or self.table.columns[position].kind:
            return labels
        # The first release took labels that differ only in case for one.
        meant = {plain(label): label for label in (target.negative, target.positive) if label and len(label) > 1}
        return category_column(
            target.name, [meant.get(plain(text), text) for text in labels.level_texts()], labels.codes
        )

    def examples(self, position: int, target: Target) -> Labelled:
        weights = None
        if self._weight is not None:
            trained = self._recipe.format_of(self._recipe.weight_name or "")
            weights = (
                self._weight,
                self.reader.as_trained(self._weight, "weight", Kind.NUMBER, trained, same=self._same),
            )
        return labelled(
            self.table, self.frame, (position, self.labels(position, target)), weights, self._missing, self.notes
        )

    def identifier(self, targets: Iterable[int]) -> tuple[str, Cells] | None:
        """A column that is no feature, label or weight, and whose name or else whose cells tell the rows apart."""
        table, taken = self.table, {*self._positions.values(), *targets, self._weight}
        spare = [] if table.sparse or table.outputs else [index for index in table.used if index not in taken]
        named = (index for index in spare if is_id_name(table.name(index)) or is_number_name(table.name(index)))
        distinct = (index for index in spare if len(set(table.columns[index].texts) - {""}) == table.count)
        found = next(chain(named, distinct), None)
        return None if found is None else (table.name(found) or f"column {found + 1}", table.columns[found])

    def _read(self, data: bytes, options: ReadOptions, needed: Collection[str]) -> None:
        recipe, names = self._recipe, list(self._schema.kinds)
        self._named = recipe.named if recipe.named is not None else names != default_names(len(names))
        known = frozenset(map(name_key, [*names, self._schema.target.name] if self._named else names))
        layout = recipe.layout if recipe.layout and self._same else FileLayout()
        released_rows = None if recipe.layout else self._schema.rows
        request = ReadRequest(
            options, self._match, layout, self._same, [], known, self._named, self._every_row, released_rows
        )
        request.encoding_is_stated = self._encoding_is_stated
        seen = (recipe.format_of(name).categories for name in [*names, self._schema.target.name])
        request.categories = frozenset(chain(*seen, *self._schema.categories.values()))
        self.notes = request.notes
        self._match(read_table(data, request))
        options, own = marks_by_column(self.table, options)
        self._missing = options.missing
        if self._same or not self._every_row:
            inputs = [place for name, place in self._positions.items() if self._schema.kinds[name] == Kind.BOOLEAN]
            marks = [*(options.missing or ()), *chain(*own.values())]
            self.table = spread(self.table, inputs, marks, self.notes)
        self.reader = ColumnReader(self.table, self.notes, options, own)
        self._keeps_marks = not recipe.layout or recipe.layout.delimiter == layout.delimiter
        absent = [name for name in needed if name not in self._positions]
        if absent := [name for name in absent if not (self.table.sparse and re.fullmatch(r"x\d+", name))]:
            present = listed(map(quoted, self.table.names or ()))
            cure = " (--sheet chooses another sheet)" if data.startswith(ZIP) else ""
            raise InputError(f"there is no column {listed(map(quoted, absent))}; the first row has {present}{cure}")
        self.frame = Frame(tuple(map(self._column, needed)), self.table.count)
        if request.replays_rows and layout.skipped:
            self.notes.append(
                f"left out {'lines' if layout.skipped[1:] else 'line'} {listed(sorted(layout.skipped))}, as in training"
            )
        for column in self.frame.columns:
            found = self.reader.formats.get(self._positions.get(column.name, -1))
            tested = self._schema.categories.get(column.name, ()) if self._every_row else None
            kind, trained = Kind(self._schema.kinds[column.name]), recipe.format_of(column.name)
            self.notes += novelty_notes(column, found, kind, trained, tested)

    def _match(self, table: RawTable) -> int | None:
        """Find the columns in a table, and give the position of the labels."""
        self.table, names = table, list(self._schema.kinds)
        self._places: dict[str, list[int]] = {}
        for index in range(len(table.names or ())):
            self._places.setdefault(name_key(table.name(index) or ""), []).append(index)
        self._positions = {name: place for name in names if (place := self._named_position(name)) is not None}
        self._by_position = table.names is None or not (self._named or self._positions or table.sparse)
        if self._by_position:
            self._place_by_position(names)
        else:
            weight_name = self._recipe.weight_name
            self._weight = table.weight if weight_name is None else self._named_position(weight_name)
        return self.label_position(self._schema.target)

    def _named_position(self, name: str) -> int | None:
        """The column of that name, or else of that name in another case. Of twins, the one that was not left out."""
        places = self._places.get(name_key(name), [])
        exact = [index for index in places if self.table.name(index) == name]
        places = exact or [index for index in places if self.table.name(index) not in self._schema.kinds]
        if len(places) > 1:
            places = [index for index in places if index + 1 not in self._recipe.left_out]
            if len(places) != 1:
                raise InputError(f"several columns share the name {quoted(name)}")
        return places[0] if places else None

    def _place_by_position(self, names: Sequence[str]) -> None:
        """The file has the columns of the original, those without the labels, or the features alone."""
        recipe, width = self._recipe, len(self.table.columns)
        original = recipe.width or len(names) + 1
        label = recipe.label or original
        width = max(min(width, original), max(self.table.used, default=-1) + 1)
        if width == len(names):
            self._labels, self._weight, features = [], None, list(range(width))
        elif width in (original, original - 1):
            if width == original and label in (1, original) and self._has_signs(original - label, label - 1):
                label = original + 1 - label  # `+ 0 1 1` in one file, and `011 +` in the other
            present = [position for position in range(1, original + 1) if width == original or position != label]
            if width < original:
                self.notes.append(f"one column fewer than in training, so taking column {label}, the labels, as absent")
            index = {position: place for place, position in enumerate(present)}
            labels = recipe.outputs or [label]
            self._labels, self._weight = (
                [index[each] for each in labels if each in index],
                index.get(recipe.weight or 0),
            )
            others = {*labels, recipe.weight, *recipe.left_out}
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

    def _has_signs(self, index: int, instead_of: int) -> bool:
        """Whether the labels + and - stand in one column, and bits where they were expected."""
        signs, bits = (set(self.table.columns[each].texts[:3]) for each in (index, instead_of))
        plain = not (self._recipe.left_out or self._recipe.weight)
        return plain and self._schema.target.positive in ("+", "-") and signs <= {"+", "-"} and bits <= set(BITS)

    def _column(self, name: str) -> Column:
        if name not in self._positions:
            return Column.of_bits(name, np.zeros(self.table.count, np.int8))
        kind, trained = self._schema.kinds.get(name), self._recipe.format_of(name)
        if kind not in list(Kind):
            raise InputError(f"the result is damaged: it gives no kind for column {quoted(name)}")
        trained = trained if self._keeps_marks else replace(trained, decimal="")
        tested = self._schema.categories.get(name, ())
        return self.reader.as_trained(self._positions[name], name, Kind(kind), trained, tested, self._same)


Notify = Callable[[str], None]


def read_again(source: Source, runs: Sequence[Run], notify: Notify = lambda _: None) -> tuple[Sample, ...]:
    """One sample for each run, with the columns, kinds and positive label that it had."""
    schemas = [Schema(run.columns, run.target, Recipe.from_json(run.reading), rows=run.examples) for run in runs]
    return _samples(source, schemas, notify)


def read_like(source: Source, training: Sequence[Sample], notify: Notify = lambda _: None) -> tuple[Sample, ...]:
    """One sample of test data for each training sample."""
    return _samples(source, list(map(_schema_of, training)), notify)


def read_features_like(source: Source, training: Sample, notify: Notify = lambda _: None) -> Frame:
    """Every feature of the training sample, on new rows that need no labels."""
    with naming(source):
        matched = Matched(content(source), _schema_of(training), training.names, every_row=True)
    for note in notices(source, matched.notes):
        notify(note)
    return matched.frame


def _schema_of(sample: Sample) -> Schema:
    columns = sample.frame.columns
    categories = {column.name: column.level_texts() for column in columns if column.kind is Kind.CATEGORY}
    kinds = {column.name: column.kind for column in columns}
    return Schema(kinds, sample.target, Recipe.from_json(sample.reading), categories)


class NewRows(NamedTuple):
    frame: Frame
    labels: dict[str, Column]
    """By name, the target columns that the file has."""
    identifier: tuple[str, Cells] | None


def read_new_rows(
    source: Source, outcomes: Sequence[Found], given: ReadOptions = DEFAULTS, notify: Notify = lambda _: None
) -> NewRows:
    """With only the features that the concepts test."""
    expressions, run = [outcome.concept.expression for outcome in outcomes], outcomes[0].run
    needed = dict.fromkeys(name for expression in expressions for name in features(expression))
    recipe = Recipe.of(each.run.reading for each in outcomes)
    schema = Schema(run.columns, run.target, recipe, tested_categories(expressions))
    return _new_rows(source, schema, needed, [each.run.target for each in outcomes], given, notify)


def read_test_rows(source: Source, training: Sequence[Sample], notify: Notify = lambda _: None) -> NewRows:
    """With every feature, since nothing is learned yet. Each target must be there."""
    targets = [sample.target for sample in training]
    recipe = Recipe.of(sample.reading for sample in training)
    schema = replace(_schema_of(training[0]), recipe=recipe)
    rows = _new_rows(source, schema, training[0].names, targets, DEFAULTS, notify)
    with naming(source):
        for target in targets:
            if target.name not in rows.labels:
                raise InputError(f"there is no column {quoted(target.name)} with the labels")
    return rows


def _new_rows(
    source: Source,
    schema: Schema,
    needed: Collection[str],
    wanted: Sequence[Target],
    given: ReadOptions,
    notify: Notify,
) -> NewRows:
    with naming(source):
        matched = Matched(content(source), schema, needed, given, every_row=True)
        targets = {target.name: target for target in wanted}
        positions = {name: at for name, target in targets.items() if (at := matched.label_position(target)) is not None}
        labels = {name: matched.labels(position, targets[name]) for name, position in positions.items()}
    marks = sorted(matched.reader.marks_met - {""})
    for note in notices(source, matched.notes + [f"{listed(map(quoted, marks))} read as missing"] * bool(marks)):
        notify(note)
    return NewRows(matched.frame, labels, matched.identifier(positions.values()))


def _samples(source: Source, schemas: Sequence[Schema], notify: Notify) -> tuple[Sample, ...]:
    samples: list[Sample] = []
    notes: list[str] = []
    with naming(source):
        data, matched = content(source), None
        for schema, previous in zip(schemas, [None, *schemas], strict=False):
            if matched is None or previous is None or schema.kinds != previous.kinds:
                recipe = Recipe.of(each.recipe.to_json() for each in (schema, *schemas))
                matched = Matched(data, replace(schema, recipe=recipe), list(schema.kinds))
            target = schema.target
            label = matched.label_position(target)
            if label is None:
                raise InputError(f"there is no column {quoted(target.name)} with the labels")
            examples = matched.examples(label, target)
            spelled = _as_spelled(matched.table, label, examples, target)
            samples.append(examples.sample(target, spelled, schema.recipe.to_json()))
            notes += matched.notes
    for note in notices(source, notes):
        notify(note)
    return tuple(samples)


def _as_spelled(table: RawTable, label: int, examples: Labelled, target: Target) -> list[str]:
    """The positive label, or each of many, as this file spells it. A label that is not the target's is refused."""
    labels, own = examples.labels.level_texts(), target.many or (target.positive, target.label(False))
    found = [find_label(each, labels) for each in own]
    strays = ~np.isin(examples.labels.codes, [code for code in found if code is not None])
    if target.negative is not None and strays.any():
        row = int(examples.positions[strays.argmax()])
        raise InputError(
            f"{table.place(row, label)}: the label {quoted(table.columns[label].text(row))} is neither "
            + " nor ".join(map(quoted, own))
        )
    return [text if code is None else labels[code] for text, code in zip(own, found, strict=True)]
