"""Data in memory, from lists, arrays and data frames: typed exactly, as a file's columns are.

Frames are duck-typed, so that no library of them is imported.
"""

import numbers
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.categories import respelled
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.errors import InputError, warn
from solverlearn.core.expression import Expression, Literal, atoms, tested_categories
from solverlearn.core.numbers import Date, Duration, Moment, exact_decimal, number_text, parse_decimal
from solverlearn.core.phrases import counted, listed, quoted
from solverlearn.core.sample import Frame, Sample, Target, Weights, as_one, assemble
from solverlearn.data.cells import BITS, Cells, Lazy, RawTable, category_column, default_names, factorize, transposed
from solverlearn.data.columns import ColumnReader
from solverlearn.data.novelty import novelty_notes
from solverlearn.data.recipe import CellFormat, formats_json
from solverlearn.data.roles import Suspicion, label_pairs, rows_labelled, suspicion, weighed
from solverlearn.data.spellings import MISSING_MARKS


def sample_of(
    X: Any, y: Any, names: Sequence[str] | None, positive: object, weights: Any, categorical: Collection[str]
) -> Sample:
    """What `Sample(X, y)` holds."""
    columns, reading = features_of(X, names, categorical)
    frame, notes = Frame(columns, len(columns[0].codes)), list[str]()
    name = y.name if isinstance(getattr(y, "name", None), str) and y.name else "y"
    labels = ColumnReader(vector_of(name, y, frame.count), notes).labels(0, name)
    if labels.may_be_missing:
        raise InputError(f"row {int(np.argmax(labels.codes == MISSING)) + 1} has no label")
    rows, units = weights_of("weights", weights, frame.count)
    if len(rows) < frame.count:
        frame, labels = frame.take(rows), labels.take(rows)
    pairs = label_pairs(labels, label_text(positive), notes)
    limits.require(len(pairs), limits.LABELS, "labels", "name one with positive=")
    warn(notes)
    samples = [assemble(frame, rows_labelled(labels, x[0]), Target(name, *x), units, rows + 1, reading) for x in pairs]
    return as_one(samples)[0]


def frame_to_predict(data: Any, expression: Expression) -> Frame:
    """The rows of a sample, a matrix or a data frame, with their categories spelled as the expression spells them."""
    if isinstance(data, Sample | Frame):
        given, tested = data.frame if isinstance(data, Sample) else data, tested_categories([expression])
        return Frame(tuple(_aligned(each, tested.get(each.name, ())) for each in given.columns), given.count)
    table = table_of(data)
    return Frame(new_features(table, [expression]), table.count)


def features_of(
    X: Any, names: Sequence[str] | None = None, categorical: Collection[str] = ()
) -> tuple[tuple[Column, ...], dict[str, Any]]:
    """The columns, and the record of how they were read. `categorical` holds names, or is "all"."""
    table, notes = table_of(X, names), list[str]()
    names, reader = table.names or (), ColumnReader(table, notes)
    chosen = set(names if categorical == "all" else [categorical] if isinstance(categorical, str) else categorical)
    if unknown := chosen - set(names):
        raise InputError(f"categorical names {listed(sorted(map(repr, unknown)))}, but the columns are {listed(names)}")
    columns = [reader.feature(i, name, Kind.CATEGORY if name in chosen else None) for i, name in enumerate(names)]
    for index, column in enumerate(columns):
        if column.name not in chosen and suspicion(column, column.name, index == 0, columns) is not Suspicion.NONE:
            notes.append(f"{table.title(index)} may be an identifier, which predicts nothing; if so, leave it out")
    if marks := sorted(reader.marks_met - {""}):
        notes.append(f"{listed(map(quoted, marks))} read as missing")
    warn(notes)
    return tuple(columns), formats_json({names[index]: each for index, each in reader.formats.items()})


def weights_of(name: str, weights: Any, count: int) -> tuple[NDArray[np.intp], Weights]:
    """The positions of the rows that weigh anything, and their weights."""
    if weights is None:
        return np.arange(count), Weights()
    column = ColumnReader(vector_of(name, weights, count), []).feature(0, name)
    return weighed(column, lambda row: f"row {row + 1}")


def new_features(
    table: RawTable, expressions: Iterable[Expression], trained: Mapping[str, tuple[Kind, CellFormat]] | None = None
) -> tuple[Column, ...]:
    """The columns that the expressions test. Without a record of the training, the tests tell each column's kind."""
    expressions = list(expressions)
    reader, tested = ColumnReader(table, []), tested_categories(expressions)
    places = {name: index for index, name in enumerate(table.names or ())}
    columns = []
    for name, guessed in _kinds_tested(expressions).items():
        if name not in places:
            raise InputError(f"the data has no column {name!r}")
        known = trained[name] if trained else guessed
        columns.append(
            reader.as_trained(places[name], name, *known, tested.get(name, ()))
            if known
            else reader.feature(places[name], name)
        )
        if trained:
            found = reader.formats.get(places[name])
            warn(list(novelty_notes(columns[-1], found, *trained[name], tested.get(name, ()))))
    return tuple(columns)


def _aligned(column: Column, tested: Collection[str]) -> Column:
    """A column that is typed already, with its truth values and codes spelled as a concept spells them."""
    if not tested or column.kind is Kind.NUMBER:
        return column
    return category_column(column.name, respelled(column.level_texts(), tested), column.codes)


def _kinds_tested(expressions: Iterable[Expression]) -> dict[str, tuple[Kind, CellFormat] | None]:
    """None for a coordinate, which may be a number, a date or a duration."""
    kinds: dict[str, tuple[Kind, CellFormat] | None] = {}
    for atom in {atom for expression in expressions for atom in atoms(expression)}:
        match atom:
            case Literal(name, _, None):
                kinds.setdefault(name, (Kind.CATEGORY, CellFormat([" ", *MISSING_MARKS])))
            case Literal(name, _, value):
                kind = (
                    Kind.CATEGORY if isinstance(value, str) else Kind.BOOLEAN if isinstance(value, int) else Kind.NUMBER
                )
                kinds[name] = kind, CellFormat(moment=value.name if isinstance(value, Moment) else "")
            case str():
                kinds[atom] = None
    return kinds


def titles_of(X: Any) -> list[Any] | None:
    """What a data frame or a dict calls its columns; None for a matrix."""
    if hasattr(type(X), "collect"):
        raise InputError("X is a lazy frame, which holds no rows yet: pass X.collect()")
    if hasattr(type(X), "toarray") or not (isinstance(X, Mapping) or hasattr(X, "columns")):
        return None
    return list(X if isinstance(X, Mapping) else X.column_names if hasattr(type(X), "column_names") else X.columns)


def table_of(X: Any, names: Sequence[str] | None = None) -> RawTable:
    """The columns of a matrix, a data frame or a dict of columns."""
    titles = titles_of(X)
    if titles is None:
        matrix = _matrix(X, names)
        if holds_bits(matrix):
            columns = [Cells(BITS, bits) for bits in transposed(matrix, np.dtype(np.int8))]
            return RawTable(columns, _checked_names(names, len(columns)), in_memory=True)
        series: list[Any] = list(transposed(matrix, matrix.dtype))
    else:
        series = (
            [each for _, each in X.items()]
            if hasattr(X, "items")
            else list(X.iter_columns() if hasattr(type(X), "iter_columns") else X.columns)
        )
        if names is None and titles != list(range(len(titles))):  # what pandas calls the columns of a bare matrix
            names = titles
    vectors = list(map(lossless_array, series))
    if any(vector.ndim != 1 for vector in vectors) or len(set(map(len, vectors))) > 1:
        raise InputError("the columns of X must be flat and of equal length")
    names = _checked_names(names, len(vectors))
    types = (str(getattr(each, "dtype", getattr(each, "type", ""))).lower() for each in series)
    kinds = (Kind.CATEGORY if each.startswith(("categor", "enum", "dictionary")) else None for each in types)
    typed = zip(map(cells_of, names, vectors, kinds), series, strict=True)
    return RawTable([replace(cells, order=_ranks(each)) for cells, each in typed], names, in_memory=True)


def _ranks(series: Any) -> list[str]:
    """The categories of an ordered Categorical."""
    dtype: Any = getattr(series, "dtype", None)
    return [str(label_text(each)) for each in dtype.categories] if getattr(dtype, "ordered", False) else []


def vector_of(name: str, values: Any, count: int) -> RawTable:
    vector = lossless_array(values)
    if vector.shape not in ((count,), (count, 1)):
        raise InputError(f"X has {counted(count, 'row')}, but {name} has the shape {vector.shape}")
    return table_of({name: values if vector.ndim == 1 else vector.reshape(count)})


def lossless_array(values: Any) -> NDArray[Any]:
    """An array that loses nothing: numpy by itself would turn mixed cells into text, and round large integers."""
    if isinstance(values, np.ma.MaskedArray) and values.dtype.kind == "f":
        values = values.filled(np.nan)
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), None, values.data.astype(object))  # type: ignore[call-overload,no-any-return]
    if isinstance(values, np.ndarray):
        return np.asarray(values)
    if hasattr(values, "to_pylist") and values.null_count:  # Arrow fills a dictionary's gaps with a value
        values = values.cast(getattr(values.type, "value_type", values.type))
        values = values if "float" in str(values.type) else values.to_pylist()  # That would widen a float32.
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("the rows must be of equal length, with one number or text in each cell") from None
    if array.dtype.kind in "US" or (array.dtype == np.float64 and (np.abs(array) >= 2.0**53).any()):
        return np.array(values.to_list() if hasattr(values, "to_list") else values, object)
    return array


def _matrix(X: Any, names: Sequence[str] | None) -> NDArray[Any]:
    if hasattr(type(X), "toarray"):
        limits.require(X.shape[0] * X.shape[-1], limits.CELLS, "cells")
        X = X.toarray()
    matrix = lossless_array(X)
    if matrix.shape == (0,):
        return matrix.reshape(0, len(names or ()))
    if matrix.ndim != 2:
        raise InputError("X must be a table: rows of equal length, with one cell for each feature")
    return matrix


def _checked_names(names: Sequence[str] | None, count: int) -> list[str]:
    if not count:
        raise InputError("there is no feature column to learn from")
    names = default_names(count) if names is None else list(map(str, names))
    if len(names) != count:
        raise InputError(f"X has {counted(count, 'column')}, but there are {counted(len(names), 'name')}")
    if repeated := [repr(name) for name, uses in Counter(names).items() if uses > 1]:
        raise InputError(f"each column needs a name of its own, but {listed(repeated)} is used more than once")
    return names


_EXACT_INTEGERS = 2**53
_EXACT_POWERS_OF_TEN = 22
_TICKS = {"ms": -3, "us": -6, "ns": -9, "ps": -12, "fs": -15, "as": -18}


def cells_of(name: str, values: NDArray[Any], declared: Kind | None = None) -> Cells:
    """From a one-dimensional array of any type, with which they share no memory."""
    kind = values.dtype.kind
    if holds_bits(values):
        return Cells(BITS, values.astype(np.int8))
    if kind == "f" or (kind in "iu" and max(-int(values.min()), int(values.max())) <= _EXACT_INTEGERS):
        column = Column.of_floats(name, _floats(name, values))
        levels = column.numbers
        texts = Lazy(len(levels) + 1, lambda code: number_text(levels[code]) if code < len(levels) else "")
        return Cells(
            texts[:] if len(levels) < 3 else texts,
            np.where(column.codes == MISSING, len(levels), column.codes),
            declared,
            column,
        )
    cells = list(values) if kind in "mM" else values.tolist()  # `tolist` makes integers of nanoseconds
    try:
        distinct, codes = factorize(cells)
    except TypeError:  # a list or a dict in a cell is a category, like any other object
        distinct, codes = factorize([cell if isinstance(cell, Hashable) else str(cell) for cell in cells])
    exact = [_exact(name, value) for value in distinct]
    decimals = [value for value in exact if not isinstance(value, str)]
    are_alike = len(decimals) == len(exact) and len({getattr(x, "name", "") for x in decimals if x is not None}) < 2
    ordered = Column.of_decimals(name, decimals, codes) if are_alike else None
    return Cells([_text(*pair) or "" for pair in zip(distinct, exact, strict=True)], codes, declared, ordered)


def holds_bits(values: NDArray[Any]) -> bool:
    kind = values.dtype.kind
    if kind == "b" or not values.size:
        return True
    return kind in "iu" and values.max() <= 1 and (kind == "u" or values.min() >= 0)


def label_text(value: object) -> str | None:
    """A label as a column spells it."""
    return _text(value, _exact("y", value))


def _text(value: object, exact: Decimal | str | None) -> str | None:
    return str(value) if isinstance(exact, Moment) else number_text(exact) if isinstance(exact, Decimal) else exact


def _exact(name: str, value: object) -> Decimal | str | None:
    match value:
        case str():
            return str(value)
        case bytes():
            return value.decode(errors="backslashreplace")
        case _ if value is None or type(value).__name__ in ("NAType", "NaTType") or _is_nan(value):
            return None
        case np.datetime64() | np.timedelta64():
            moment, power = (
                Date if value.dtype.kind == "M" else Duration,
                _TICKS.get(np.datetime_data(value.dtype)[0], 0),
            )
            ticks = value if power else value.astype(f"{value.dtype.kind}8[s]")
            return moment(Decimal(int(ticks.astype(np.int64))).scaleb(power))
        case date():
            return Date.of(value if isinstance(value, datetime) else datetime.combine(value, time()))
        case time():
            return Duration(Date.of(datetime.combine(date(1970, 1, 1), value)))
        case timedelta():
            return Duration.of(value)
        case numbers.Integral() | np.bool_():
            text = str(Decimal(int(value)))
        case numbers.Rational():
            return exact_decimal(Fraction(int(value.numerator), int(value.denominator)))
        case numbers.Number():
            text = str(value)
        case _:
            return str(value)
    number = parse_decimal(text)
    if number is None:
        raise _out_of_range(name, text[:40])
    return number


def _is_nan(value: object) -> bool:
    return (
        value.is_nan()
        if isinstance(value, Decimal)
        else isinstance(value, numbers.Real | np.datetime64) and value != value
    )


def _out_of_range(name: str, value: object) -> InputError:
    return InputError(
        f"column {name!r} holds {value}: a number must be real and finite, with an exponent within "
        f"±{limits.DECIMAL_EXPONENT}"
    )


def _floats(name: str, values: NDArray[Any]) -> NDArray[np.float64]:
    infinite = np.isinf(values)
    if infinite.any():
        raise _out_of_range(name, values[infinite][0])
    if values.dtype == np.float32:
        return _widened(values)
    return (values.astype(str) if values.dtype == np.float16 else values).astype(np.float64)


def _widened(singles: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each float32 as its shortest decimal, so that 0.1 stays 0.1. Going through text is ten times slower."""
    doubles = singles.astype(np.float64)
    pending = np.flatnonzero(np.abs(doubles) > 0)
    exponents = np.floor(np.log10(np.abs(doubles[pending])))
    extreme = (exponents > 5) | (exponents < 8 - _EXACT_POWERS_OF_TEN)
    doubles[pending[extreme]] = singles[pending[extreme]].astype(str).astype(np.float64)
    pending, scale = pending[~extreme], 10.0 ** (5 - exponents[~extreme])
    for _ in range(6, 10):  # six significant digits always survive float32, and nine always suffice
        rounded = np.rint(doubles[pending] * scale) / scale
        fits = rounded.astype(np.float32) == singles[pending]
        doubles[pending[fits]] = rounded[fits]
        pending, scale = pending[~fits], 10 * scale[~fits]
    return doubles
