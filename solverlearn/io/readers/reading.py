"""From a data file to samples."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np

from solverlearn.core import limits
from solverlearn.core.cells import label_text
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.labels import level_texts, targets_of
from solverlearn.core.phrases import counted, listed
from solverlearn.core.sample import Frame, Sample
from solverlearn.io.readers.formats import read_table
from solverlearn.io.readers.identifiers import Suspicion, suspicion
from solverlearn.io.readers.labelled import labelled
from solverlearn.io.readers.options import DEFAULTS, FILE_OPTIONS, ColumnRef, ReadOptions
from solverlearn.io.readers.recipe import Recipe
from solverlearn.io.readers.roles import Roles, roles_of
from solverlearn.io.readers.source import Source, content, naming, source_name, tell
from solverlearn.io.readers.spellings import ordered_text
from solverlearn.io.readers.table import BITS, Cells, Request, Table, quoted
from solverlearn.io.readers.values import Values

_JUDGED_LEVELS = 100
_SAVED_LEVELS = 50
_DONT_CARES = {"x", "X", "d", "D", "dc", "DC", "-", "*"}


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
    delimiter: str | None
    decimal: str | None
    encoding: str | None
    input_format: str | None
    sheet: str | int | None


def read(source: Source, **options: Unpack[ReadKeywords]) -> Sample:
    """Read a table, workbook, ARFF, LIBSVM or PLA file as one sample.

    The keywords are the command line's flags: `target`, `positive`, `ignore`, `keep`, `categorical`, `weight`,
    `header`, `missing`, `skip`, `delimiter`, `decimal`, `encoding`, `input_format` and `sheet`. A column is a name
    or a position from 1. Notices go to the logger "solverlearn".
    """
    first, *others = samples = read_all(source, **options)
    if not others:
        return first
    if first.target.name == others[0].target.name:
        found = f"the labels {listed(repr(sample.target.positive) for sample in samples)}: choose one with positive="
    else:
        found = f"the outputs {listed(repr(sample.target.name) for sample in samples)}: choose one with target="
    raise InputError(f"{source_name(source)} has {found}, or get a sample for each from read_all")


def read_all(source: Source, **options: Unpack[ReadKeywords]) -> tuple[Sample, ...]:
    """Like `read`, with one sample for each label if there are three or more, or for each output of a PLA."""
    import logging  # the command line has no use for it, and starts faster without

    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a file's path, not {type(source).__name__}; Sample(X, y) takes data in memory")
    if strays := sorted(options.keys() - ReadKeywords.__optional_keys__):
        raise TypeError(f"there is no keyword {strays[0]!r}, only {listed(ReadKeywords.__annotations__, 20)}")
    given = {name: _native(value) for name, value in options.items()}
    given["positive"] = label_text(options.get("positive"))
    for name in ("ignore", "keep", "categorical", "missing"):
        if (value := given.pop(name, None)) is not None:
            given[name] = (value,) if isinstance(value, str | int | float) else tuple(map(_native, value))
    if "missing" in given:
        given["missing"] = tuple(map(str, given["missing"]))
    samples, summary, notes = _read(source, ReadOptions(**given))
    tell(source, [summary], logging.getLogger("solverlearn").info)
    tell(source, notes, logging.getLogger("solverlearn").warning)
    return samples


def read_samples(
    source: Source, options: ReadOptions = DEFAULTS, notify: Callable[[str], None] = lambda _: None
) -> tuple[Sample, ...]:
    """`notify` gets one line on how the file was understood, then one for each guess that the user should check."""
    samples, summary, notes = _read(source, options)
    tell(source, [summary, *notes], notify)
    return samples


def _native(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _read(source: Source, options: ReadOptions) -> tuple[tuple[Sample, ...], str, list[str]]:
    request = Request(options)
    with naming(source):
        table = read_table(content(source), request)
        if not table.count and not table.outputs:
            raise InputError("there are no rows of data" + (", only a header" if table.names else ""))
        roles, values = roles_of(table, options), Values(table, request)
        features = _features(table, roles, values, request.notes)
        frame = Frame(tuple(features.values()), table.count)
        limits.require(len(roles.labels) * table.count * len(features), 2 * limits.CELLS, "cells over all outputs")
        samples = []
        for label in roles.labels:
            name = table.name(label) or "y"
            examples = labelled(table, values, frame, label, name, roles.weight, request.notes)
            if options.positive is None and not table.outputs:
                _check_labels(examples.labels, table.title(label), request.notes)
            reading = _recipe(table, roles, label, features, values, options).to_json()
            for target in targets_of(examples.labels, options.positive, request.notes.append):
                samples.append(examples.sample(target, target.positive, reading))
    return tuple(samples), _summary(table, roles, values, samples), request.notes


def _features(table: Table, roles: Roles, values: Values, notes: list[str]) -> dict[int, Column]:
    """The feature columns by position, without those that only tell rows apart."""
    given = {
        index: values.feature(
            index, table.name(index) or f"x{place}", Kind.CATEGORY if index in roles.categorical else None
        )
        for place, index in enumerate(roles.features, 1)
    }
    columns: dict[int, Column] = {}
    remaining = list(given.values())
    for index, column in given.items():
        title = table.names[index] if table.names else None
        guessed_text = column.kind is Kind.CATEGORY and index not in roles.categorical
        what = ordered_text(level_texts(column)[:_JUDGED_LEVELS]) if guessed_text else None
        doubt = Suspicion.NONE if index in roles.kept else suspicion(column, title, index == 0, remaining)
        reason = "an identifier" if doubt is Suspicion.SURE else None
        if what in ("dates", "times") and index not in roles.kept and 2 * len(column.levels) > table.count:
            reason = f"whose {what} mostly differ; for thresholds, give plain numbers"
        if reason and len(remaining) > 1:
            notes.append(f"left out {table.title(index)}, {reason} (--keep {index + 1} keeps it)")
            del remaining[len(columns)]
            continue
        if what:
            notes.append(
                f"{table.title(index)} holds {what}, which are read as categories without an order; "
                "for thresholds, give plain numbers"
            )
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
    elif distinct == 3 and (marks := set(level_texts(labels)) - set(BITS)) <= _DONT_CARES and len(marks) == 1:
        (mark,) = marks
        notes.append(f"{quoted(mark)} is read as a third label; if it means don't care, pass --missing={mark}")
    elif distinct == 3:
        counts = np.bincount(labels.codes, minlength=3).tolist()
        if sorted(counts)[0] == 1 < sorted(counts)[1]:
            stray = quoted(str(labels.levels[counts.index(1)]))
            notes.append(f"only one row has the third label, {stray}; if that is a slip, mend it")


def _recipe(
    table: Table, roles: Roles, label: int, features: dict[int, Column], values: Values, options: ReadOptions
) -> Recipe:
    width = 1 + max(index for index in range(len(table.columns)) if not table.is_filler(index) or index == label)
    left_out = [index + 1 for index in range(width) if index not in features and index not in (label, roles.weight)]
    few = {i: each for i, each in features.items() if each.kind is Kind.CATEGORY and len(each.levels) <= _SAVED_LEVELS}
    merged = {each.name: _merged(table.columns[index], each) for index, each in few.items()}
    recipe = Recipe(
        named=table.names is not None,
        width=width,
        label=label + 1,
        weight=None if roles.weight is None else roles.weight + 1,
        weight_name=None if roles.weight is None else table.name(roles.weight),
        left_out=tuple(left_out) or None,
        percentages=tuple(each.name for index, each in features.items() if index in values.percentages) or None,
        categories={each.name: level_texts(each) for each in few.values()} or None,
        spellings={name: others for name, others in merged.items() if others} or None,
        **{name: getattr(options, name) for name in FILE_OPTIONS},
    )
    return replace(recipe, skip=options.skip or None, decimal=options.decimal or ("," if values.commas_met else None))


def _merged(cells: Cells, column: Column) -> dict[str, str]:
    """Each text of the file that was read as a category which is spelled otherwise."""
    levels, codes = level_texts(column), np.full(len(cells.texts), MISSING)
    codes[cells.codes] = column.codes
    meanings = ((text, levels[code]) for text, code in zip(cells.texts, codes.tolist(), strict=True) if code != MISSING)
    return {text: level for text, level in meanings if text != level}


def _summary(table: Table, roles: Roles, values: Values, samples: Sequence[Sample]) -> str:
    first = samples[0]
    layout = [table.description, *([] if table.names else ["no header"])]
    layout += ["decimal commas"] if values.commas_met else []
    parts = [f"{counted(table.count, 'row')}, {counted(len(first.names), 'feature')} ({', '.join(layout)})"]
    if len(roles.labels) > 1:
        parts.append(counted(len(roles.labels), "output"))
    else:
        meaning = counted(len(samples), "label") if len(samples) > 1 else f"{quoted(first.target.positive)} is positive"
        parts.append(f"{meaning} in {table.title(roles.labels[0])}")
    if roles.weight is not None:
        parts.append(f"weights in {table.title(roles.weight)}")
    if marks := sorted(values.marks_met - ({""} if table.outputs or table.missing is not None else set())):
        parts.append(f"{listed(quoted(mark) if mark else 'empty' for mark in marks)} read as missing")
    return "; ".join(parts)
