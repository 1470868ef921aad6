"""Reading a file the way a result's own data was read: to verify it, to test it, or to predict."""

from collections.abc import Callable, Sequence

import numpy as np

from solverlearn.core.arrays import tested_values
from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.expression import features
from solverlearn.core.labels import find_label, level_texts
from solverlearn.core.outcome import Found, Run
from solverlearn.core.phrases import listed
from solverlearn.core.sample import Frame, Sample, Target
from solverlearn.io.readers.labelled import Labelled
from solverlearn.io.readers.matching import Matched, Shape
from solverlearn.io.readers.options import DEFAULTS, ReadOptions
from solverlearn.io.readers.source import Source, content, naming, tell
from solverlearn.io.readers.table import Cells, Table, quoted

Notify = Callable[[str], None]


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


def read_new_rows(
    source: Source, outcomes: Sequence[Found], given: ReadOptions = DEFAULTS, notify: Notify = lambda _: None
) -> tuple[Frame, dict[str, Column], tuple[str, Cells] | None]:
    """The features that the concepts test, by name the target columns that the file has, and its identifier."""
    expressions = [outcome.concept.expression for outcome in outcomes]
    needed = dict.fromkeys(name for expression in expressions for name in features(expression))
    categories = tested_values(expressions)
    shapes = [Shape(each.run.columns, each.run.target, each.run.reading, categories) for each in outcomes]
    with naming(source):
        matched = Matched(content(source), shapes[0], needed, given, every_row=True)
        positions = {shape.target.name: matched.label_position(shape.target) for shape in shapes}
        labels = {name: matched.values.labels(index, name) for name, index in positions.items() if index is not None}
    marks = sorted(matched.values.marks_met - {""})
    tell(source, matched.notes + [f"{listed(map(quoted, marks))} read as missing"] * bool(marks), notify)
    return matched.frame, labels, matched.identifier(index for index in positions.values() if index is not None)


def _samples(source: Source, shapes: Sequence[Shape], notify: Notify) -> tuple[Sample, ...]:
    samples: list[Sample] = []
    notes: list[str] = []
    with naming(source):
        data, matched, previous = content(source), None, None
        for shape in shapes:
            if matched is None or previous is None or shape.kinds != previous.kinds:
                matched = Matched(data, shape, list(shape.kinds))
            label, previous = matched.label_position(shape.target), shape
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
