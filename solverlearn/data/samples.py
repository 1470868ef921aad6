"""From a data file to samples, or to points without labels."""

import logging
import os
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np

from solverlearn.core import limits
from solverlearn.core.column import Column, Kind
from solverlearn.core.cubes import BooleanFunction
from solverlearn.core.errors import InputError, LimitError, warn, with_keywords
from solverlearn.core.phrases import counted, listed, quoted
from solverlearn.core.sample import Frame, Sample, Target, as_one
from solverlearn.data.cells import BITS, RawTable
from solverlearn.data.columns import ColumnReader, marks_by_column
from solverlearn.data.formats import read_table
from solverlearn.data.frames import label_text
from solverlearn.data.functions import function_in
from solverlearn.data.layout import ReadRequest
from solverlearn.data.recipe import (
    DEFAULTS,
    FILE_OPTIONS,
    CellFormat,
    ColumnRef,
    FileLayout,
    ReadOptions,
    Recipe,
    formats_json,
)
from solverlearn.data.roles import Roles, Suspicion, label_pairs, labelled, roles_of, suspicion
from solverlearn.data.source import Source, content, naming, notices, source_name
from solverlearn.data.truth_tables import DONT_CARES, TooManyRows, spread


class ReadKeywords(TypedDict, total=False):
    target: ColumnRef | None
    positive: object
    ignore: ColumnRef | Iterable[ColumnRef]
    keep: ColumnRef | Iterable[ColumnRef]
    categorical: ColumnRef | Iterable[ColumnRef]
    weight: ColumnRef | None
    header: bool | None
    missing: str | float | Iterable[str | float] | None
    skip: int
    skip_footer: int | None
    delimiter: str | None
    decimal: str | None
    date_format: str | None
    encoding: str | None
    input_format: str | None
    sheet: str | int | None


def read(source: Source, **options: Unpack[ReadKeywords]) -> Sample:
    """Read a table, workbook, ARFF, LIBSVM or PLA file as one sample.

    The keywords are the command line's flags for reading, such as `target`, `positive`, `ignore` and `date_format`.
    A column is a name or a position from 1. Each notice is a `DataWarning`, and goes to the logger "solverlearn" too.
    """
    first, *others = samples = as_one(read_all(source, **options))
    if others:
        found = f"the outputs {listed(repr(sample.target.name) for sample in samples)}: choose one with target="
        raise InputError(f"{source_name(source)} has {found}, or get a sample for each from read_all")
    return first


def read_all(source: Source, **options: Unpack[ReadKeywords]) -> tuple[Sample, ...]:
    """Like `read`, with one sample for each label if there are three or more, or for each output of a circuit."""

    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a file's path, not {type(source).__name__}; Sample(X, y) takes data in memory")
    if strays := sorted(options.keys() - ReadKeywords.__optional_keys__):
        raise TypeError(f"there is no keyword {strays[0]!r}, only {listed(ReadKeywords.__annotations__, 20)}")
    given = {name: _native(value) for name, value in options.items()}
    given["positive"] = label_text(options.get("positive"))
    for name in ("ignore", "keep", "categorical", "missing"):
        if (value := given.pop(name, None)) is not None:
            values = (value,) if isinstance(value, str | int | float) else value
            given[name] = tuple(map(str if name == "missing" else _native, values))
    said: list[str] = []
    samples = read_samples(source, ReadOptions(**given), said.append, cubes=True)
    logger = logging.getLogger("solverlearn")
    for number, note in enumerate(said if logger.hasHandlers() else ()):  # Without one, it would print them again.
        logger.log(logging.WARNING if number else logging.INFO, with_keywords(note))
    warn(said[1:])
    return samples


def read_samples(
    source: Source,
    options: ReadOptions = DEFAULTS,
    notify: Callable[[str], None] = lambda _: None,
    *,
    cubes: bool = False,
    data: bytes | None = None,
) -> tuple[Sample, ...]:
    """`notify` gets one line on how the file was understood, then one for each guess that the user should check.

    With `cubes`, cubes that stand for too many rows give a `BooleanFunction` for each output. `data` is the source's
    content, if that has been read already.
    """
    with naming(source):
        data, table = content(source) if data is None else data, None
        request = ReadRequest(options, lambda table: roles_of(table, options).labels[-1], FileLayout(zlib.crc32(data)))
        try:
            table, roles = _rows(data, request)
        except LimitError as error:
            if not cubes or not (request.pla_type or isinstance(error, TooManyRows)):
                raise
    if table is None:
        return read_function(source, data, options, notify).by_output()
    del data
    with naming(source):
        samples, notes = _samples(table, roles, request)
    for note in notices(source, notes):
        notify(note)
    return samples


def read_function(source: Source, data: bytes, options: ReadOptions, notify: Callable[[str], None]) -> BooleanFunction:
    """From the content of a PLA or a truth table."""
    with naming(source):
        function, notes = function_in(data, options)
    for note in notices(source, notes):
        notify(note)
    return function


def _rows(data: bytes, request: ReadRequest) -> tuple[RawTable, Roles]:
    table, options = read_table(data, request), request.options
    if not table.count and not table.outputs:
        raise InputError("there are no rows of data" + (", only a header" if table.names else ""))
    roles = roles_of(table, options)
    inputs = [index for index in roles.features if index not in roles.categorical]
    marks = [mark.rpartition("=")[2] for mark in options.missing or ()]
    lines, table = table.count, spread(table, inputs, marks, request.notes)
    request.enumerated = request.pla_type is not None or table.count > lines
    limits.require(len(roles.labels) * table.count * len(roles.features), 2 * limits.CELLS, "cells over all outputs")
    return table, roles


def _samples(table: RawTable, roles: Roles, request: ReadRequest) -> tuple[tuple[Sample, ...], list[str]]:
    (options, own), notes = marks_by_column(table, request.options), request.notes
    if len(request.options.missing or ()) > len(options.missing or ()) + sum(map(len, own.values())):
        columns = listed(map(quoted, table.names)) if table.names else f"1 to {len(table.columns)}"
        raise InputError(f"--missing COLUMN=TEXT names no column; there are {columns}")
    reader = ColumnReader(table, notes, options, own)
    features = _features(table, roles, reader, notes)
    frame = Frame(tuple(features.values()), table.count)
    samples = []
    names = [f"y{number}" for number in range(1, len(roles.labels) + 1)] if roles.labels[1:] else ["y"]
    targets = {i: reader.labels(i, table.name(i) or name) for i, name in zip(roles.labels, names, strict=True)}
    weights = None if roles.weight is None else (roles.weight, reader.feature(roles.weight, "weight", Kind.NUMBER))
    reading = _recipe(table, roles, features, targets, reader, request).to_json()
    for label, labels in targets.items():
        # Without the other outputs' formats, or a result would grow with the square of their number.
        own = formats_json({labels.name: reader.formats.get(label) or CellFormat()})["formats"]
        saved = reading | {"label": label + 1, "formats": reading["formats"] | own}
        examples = labelled(table, frame, (label, labels), weights, options.missing, notes)
        if options.positive is None and not table.outputs:
            _check_labels(examples.labels, table.title(label), notes)
        for pair in label_pairs(examples.labels, options.positive, notes):
            samples.append(examples.sample(Target(labels.name, *pair), pair[:1], saved))
    return tuple(samples), [_summary(table, roles, reader, samples), *notes]


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _features(table: RawTable, roles: Roles, reader: ColumnReader, notes: list[str]) -> dict[int, Column]:
    """The feature columns by position, without those that only tell rows apart."""
    given = {
        index: reader.feature(
            index, table.name(index) or f"x{place}", Kind.CATEGORY if index in roles.categorical else None
        )
        for place, index in enumerate(roles.features, 1)
    }
    columns: dict[int, Column] = {}
    remaining = list(given.values())
    for index, column in given.items():
        title = table.names[index] if table.names else None
        doubt = Suspicion.NONE if index in roles.kept else suspicion(column, title, index == 0, remaining)
        if doubt is Suspicion.SURE and len(remaining) > 1:
            notes.append(f"left out {table.title(index)}, an identifier (--keep {index + 1} keeps it)")
            del remaining[len(columns)]
            continue
        name = table.name(index) or f"x{len(columns) + 1}"
        if doubt is not Suspicion.NONE:
            known_as = "" if title else f" ({name})"
            notes.append(f"{table.title(index)}{known_as} may be an identifier (--ignore {index + 1} leaves it out)")
        columns[index] = column if column.name == name else replace(column, name=name)
    return columns


def _check_labels(labels: Column, title: str, notes: list[str]) -> None:
    """Refuse to learn one concept for each value of what is plainly a measurement or a name."""
    distinct, rows = len(labels.levels), len(labels.codes)
    if distinct > limits.LABELS or distinct > max(10, rows / 2):
        raise InputError(
            f"{title} has {distinct:,} different values in {rows:,} rows, too many for labels: "
            "choose another column with --target, or one label with --positive"
        )
    if distinct in (1, rows) and rows > 4:
        notes.append(f"every row has {'the same' if distinct == 1 else 'its own'} label in {title} (--target chooses)")
    elif distinct == 3 and (marks := set(labels.level_texts()) - set(BITS)) <= set(DONT_CARES) and len(marks) == 1:
        mark = quoted(marks.pop())
        notes.append(f"{mark} is read as a third label; if it means don't care, pass --missing {mark}")
    elif distinct == 3:
        counts = np.bincount(labels.codes, minlength=3).tolist()
        if sorted(counts)[0] == 1 < sorted(counts)[1]:
            stray = quoted(str(labels.levels[counts.index(1)]))
            notes.append(f"only one row has the third label, {stray}; if that is a slip, mend it")


def _recipe(
    table: RawTable,
    roles: Roles,
    features: dict[int, Column],
    targets: dict[int, Column],
    reader: ColumnReader,
    request: ReadRequest,
) -> Recipe:
    width, weight_name = 1 + max([*targets, *table.used]), None if roles.weight is None else table.name(roles.weight)
    formats = {column.name: reader.formats[index] for index, column in features.items() if index in reader.formats}
    if roles.weight in reader.formats:
        formats[weight_name or ""] = reader.formats[roles.weight]
    stated = {name: getattr(request.options, name) for name in FILE_OPTIONS}
    stated |= {"skip": stated["skip"] or None, "missing": None if stated["missing"] is None else [*stated["missing"]]}
    return Recipe(
        named=table.names is not None,
        width=width,
        outputs=[index + 1 for index in targets] if len(targets) > 1 else None,
        weight=None if roles.weight is None else roles.weight + 1,
        weight_name=weight_name,
        left_out=[
            index + 1 for index in range(width) if index not in features and index not in (*targets, roles.weight)
        ],
        layout=request.layout,
        enumerated=request.enumerated or None,
        formats=formats,
        **stated,
    )


def _summary(table: RawTable, roles: Roles, reader: ColumnReader, samples: Sequence[Sample]) -> str:
    first = samples[0]
    layout = [table.description, *([] if table.names else ["no header"])]
    layout += ["decimal commas"] * any(each.decimal == "," for each in reader.formats.values())
    parts = [f"{counted(table.count, 'row')}, {counted(len(first.names), 'feature')} ({', '.join(layout)})"]
    if len(roles.labels) > 1:
        parts.append(counted(len(roles.labels), "output"))
    else:
        meaning = counted(len(samples), "label") if len(samples) > 1 else f"{quoted(first.target.positive)} is positive"
        parts.append(f"{meaning} in {table.title(roles.labels[0])}")
    if roles.weight is not None:
        parts.append(f"weights in {table.title(roles.weight)}")
    if table.outputs and any(len(sample) < table.count for sample in samples):
        parts.append("don't-cares left out")
    if marks := sorted(reader.marks_met - ({""} if table.outputs or table.missing is not None else set())):
        parts.append(f"{listed(quoted(mark) if mark else 'empty' for mark in marks)} read as missing")
    return "; ".join(parts)


def read_points(source: Source, options: ReadOptions, notify: Callable[[str], None]) -> Frame:
    """Every column that is not ignored is a feature, even one that numbers the rows."""
    with naming(source):
        request = ReadRequest(options, lambda table: None, every_row=True, of_points=True)
        table = read_table(content(source), request)
        if not table.count:
            raise InputError("there are no points" + (", only a header" if table.names else ""))
        roles = roles_of(table, options, labelled=False)
        reader = ColumnReader(table, request.notes, *marks_by_column(table, options))
        columns = tuple(
            reader.feature(
                index, table.name(index) or f"x{place}", Kind.CATEGORY if index in roles.categorical else None
            )
            for place, index in enumerate(roles.features, 1)
        )
    layout = ", ".join([table.description, *([] if table.names else ["no header"])])
    summary = f"{counted(table.count, 'point')}, {counted(len(columns), 'feature')} ({layout})"
    for note in notices(source, [summary, *request.notes]):
        notify(note)
    return Frame(columns, table.count)
