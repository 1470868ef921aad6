"""Samples from lists, numpy arrays and data frames. Frames are duck-typed, so neither pandas nor polars is imported."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.cells import category_column, column_of, holds_bits, label_text, weights_of
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Expression, Literal, Op, atoms
from solverlearn.core.labels import level_texts, respelled, rows_labelled, targets_of
from solverlearn.core.phrases import counted, listed, value_text
from solverlearn.core.sample import Frame, Sample, assemble
from solverlearn.core.weights import Weights

_BLOCK_BYTES = 1 << 17


def sample_of(
    X: Any, y: Any, names: Sequence[str] | None, positive: object, weights: Any, categorical: Collection[str]
) -> Sample:
    frame = frame_of(X, names, categorical)
    name = getattr(y, "name", None)
    labels = vector_of(name if name and isinstance(name, str) else "y", y, frame.count)
    if labels.may_be_missing:
        raise InputError(f"row {int(np.argmax(labels.codes == MISSING)) + 1} has no label")
    rows, row_weights = np.arange(frame.count), Weights()
    if weights is not None:
        rows, row_weights = weighed(vector_of("weights", weights, frame.count), lambda row: f"row {row + 1}")
        if len(rows) < frame.count:
            frame, labels = frame.take(rows), labels.take(rows)
    target, *others = targets_of(labels, label_text(positive), notify=lambda _: None)
    if others:
        found = listed(repr(each.positive) for each in (target, *others))
        raise InputError(f"a sample has two labels, but these rows have {found}: name one with positive=")
    return assemble(frame, rows_labelled(labels, target.positive), target, row_weights, rows + 1)


def frame_of(X: Any, names: Sequence[str] | None = None, categorical: Collection[str] = ()) -> Frame:
    """The columns of a matrix, a data frame or a dict of columns. `categorical` holds names, or is "all"."""
    if isinstance(X, Mapping) or hasattr(X, "columns"):
        titles, series = _titled_series(X)
        vectors: Sequence[NDArray[Any]] = [lossless_array(each) for each in series]
        declared = [str(getattr(each, "dtype", "")).lower().startswith(("categor", "enum")) for each in series]
        if any(vector.ndim != 1 for vector in vectors) or len(set(map(len, vectors))) > 1:
            raise InputError("the columns of X must be flat and of equal length")
        names = titles if names is None else names
        own_bits = False
    else:
        matrix = _matrix(X, names)
        own_bits = holds_bits(matrix)
        vectors = list(transposed(matrix, np.dtype(np.int8) if own_bits else matrix.dtype))
        declared = [False] * len(vectors)
    names = _checked_names(names, len(vectors))
    chosen = set(names if categorical == "all" else [categorical] if isinstance(categorical, str) else categorical)
    if unknown := chosen - set(names):
        raise InputError(f"categorical names {listed(sorted(map(repr, unknown)))}, but the columns are {listed(names)}")
    columns = (
        Column.of_bits(name, vector) if own_bits else column_of(name, vector, is_category or name in chosen)
        for name, vector, is_category in zip(names, vectors, declared, strict=True)
    )
    return Frame(tuple(columns), len(vectors[0]))


def aligned(frame: Frame, expressions: Iterable[Expression]) -> Frame:
    """New data with its truth values and codes spelled as the expressions spell them."""
    known = tested_values(expressions)

    def align(column: Column) -> Column:
        if column.name not in known or column.kind is Kind.NUMBER:
            return column
        texts = level_texts(column)
        spelled = respelled(texts, known[column.name])
        return column if spelled == texts else category_column(column.name, spelled, column.codes)

    return Frame(tuple(map(align, frame.columns)), frame.count)


def tested_values(expressions: Iterable[Expression]) -> dict[str, set[str]]:
    """For each column, the values that it is tested to equal or not."""
    values: dict[str, set[str]] = {}
    for atom in (atom for expression in expressions for atom in atoms(expression)):
        if isinstance(atom, Literal) and atom.op in (Op.EQ, Op.NE):
            values.setdefault(atom.feature, set()).add(str(atom.value))
    return values


def default_names(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]


def transposed(matrix: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A copy with one contiguous line for each column, made in blocks that stay in the cache."""
    lines = np.empty(matrix.shape[::-1], dtype)
    step = max(64, _BLOCK_BYTES // max(1, matrix.shape[1] * matrix.itemsize))
    for start in range(0, len(matrix), step):
        lines[:, start : start + step] = matrix[start : start + step].T
    return lines


def weighed(column: Column, place: Callable[[int], str]) -> tuple[NDArray[np.intp], Weights]:
    """The positions of the rows that weigh anything, and their weights. `place` names a row in an error."""
    values = weights_of(column)
    refused = np.array([value is None for value in values])[column.codes]
    if refused.any():
        row = int(refused.argmax())
        raise InputError(f"{place(row)}: a weight must be a number, 0 or more, but is {value_text(column.cell(row))}")
    used = np.bincount(column.codes, minlength=len(column.levels)).tolist()
    by_level = Weights.of(
        [value if value and count else Fraction(0) for value, count in zip(values, used, strict=False)]
    )
    units = by_level.array(len(used))[column.codes]
    rows = np.flatnonzero(units)
    return rows, replace(by_level, units=units[rows])


def _titled_series(X: Any) -> tuple[list[str] | None, list[Any]]:
    if hasattr(X, "items"):
        titles, series = [title for title, _ in X.items()], [each for _, each in X.items()]
    else:
        titles, series = list(X.columns), [X[title] for title in X.columns]
    unnamed = titles == list(range(len(titles)))  # what pandas calls the columns of a bare matrix
    return None if unnamed else list(map(str, titles)), series


def _matrix(X: Any, names: Sequence[str] | None) -> NDArray[Any]:
    if hasattr(X, "toarray"):
        limits.require(X.shape[0] * X.shape[-1], limits.CELLS, "cells")
        X = X.toarray()
    matrix = lossless_array(X)
    if matrix.shape == (0,):
        return matrix.reshape(0, len(names or ()))
    if matrix.ndim != 2:
        raise InputError("X must be a table: rows of equal length, with one cell for each feature")
    return matrix


def vector_of(name: str, values: Any, count: int) -> Column:
    vector = lossless_array(values)
    if vector.shape not in ((count,), (count, 1)):
        raise InputError(f"X has {counted(count, 'row')}, but {name} has the shape {vector.shape}")
    return column_of(name, vector.reshape(count))


def lossless_array(values: Any) -> NDArray[Any]:
    """An array that loses nothing: numpy by itself would turn mixed cells into text, and round large integers."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), None, values.data.astype(object))  # type: ignore[call-overload,no-any-return]
    if isinstance(values, np.ndarray):
        return np.asarray(values)
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("the rows must be of equal length, with one number or text in each cell") from None
    if array.dtype.kind in "US" or (array.dtype == np.float64 and (np.abs(array) >= 2.0**53).any()):
        return np.array(values.to_list() if hasattr(values, "to_list") else values, object)
    return array


def _checked_names(names: Sequence[str] | None, count: int) -> list[str]:
    if not count:
        raise InputError("there is no feature column to learn from")
    if names is None:
        return default_names(count)
    names = list(map(str, names))
    if len(names) != count:
        raise InputError(f"X has {counted(count, 'column')}, but there are {counted(len(names), 'name')}")
    if repeated := [repr(name) for name, uses in Counter(names).items() if uses > 1]:
        raise InputError(f"each column needs a name of its own, but {listed(repeated)} is used more than once")
    return names
