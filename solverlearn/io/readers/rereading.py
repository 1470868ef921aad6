"""Reading a file the way a result's own data was read: to verify it, to test it, or to predict."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.expression import features, tested_categories
from solverlearn.core.outcome import Found, Run
from solverlearn.core.phrases import listed, quoted
from solverlearn.core.sample import Frame, Sample, Target
from solverlearn.core.tabular.cells import Cells
from solverlearn.core.tabular.labels import find_label
from solverlearn.core.tabular.table import RawTable
from solverlearn.io.readers.labelled import Labelled
from solverlearn.io.readers.matching import Matched, Schema
from solverlearn.io.readers.options import DEFAULTS, ReadOptions
from solverlearn.io.readers.recipe import Recipe
from solverlearn.io.readers.source import Source, content, naming, notices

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
            positive = _positive_label(matched.table, label, examples, target)
            samples.append(examples.sample(target, positive, schema.recipe.to_json()))
            notes += matched.notes
    for note in notices(source, notes):
        notify(note)
    return tuple(samples)


def _positive_label(table: RawTable, label: int, examples: Labelled, target: Target) -> str:
    """The positive label as this file spells it. A label that is neither of the target's two is refused."""
    labels = examples.labels.level_texts()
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
