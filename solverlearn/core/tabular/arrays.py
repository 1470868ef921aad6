"""Tables from lists, numpy arrays and data frames. Frames are duck-typed, so that no library of them is imported."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.column import Kind
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, listed
from solverlearn.core.tabular.cells import BITS, Cells
from solverlearn.core.tabular.objects import cells_of, holds_bits
from solverlearn.core.tabular.table import RawTable

_BLOCK_BYTES = 1 << 17


def titles_of(X: Any) -> list[Any] | None:
    """What a data frame or a dict calls its columns; None for a matrix."""
    if hasattr(X, "collect"):
        raise InputError("X is a lazy frame, which holds no rows yet: pass X.collect()")
    if hasattr(X, "toarray") or not (isinstance(X, Mapping) or hasattr(X, "columns")):
        return None
    return list(X if isinstance(X, Mapping) else X.column_names if hasattr(X, "column_names") else X.columns)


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
            else list(getattr(X, "iter_columns", lambda: X.columns)())
        )
        if names is None and titles != list(range(len(titles))):  # what pandas calls the columns of a bare matrix
            names = titles
    vectors = list(map(lossless_array, series))
    if any(vector.ndim != 1 for vector in vectors) or len(set(map(len, vectors))) > 1:
        raise InputError("the columns of X must be flat and of equal length")
    names = _checked_names(names, len(vectors))
    types = (str(getattr(each, "dtype", getattr(each, "type", ""))).lower() for each in series)
    kinds = (Kind.CATEGORY if each.startswith(("categor", "enum", "dictionary")) else None for each in types)
    return RawTable(list(map(cells_of, names, vectors, kinds)), names, in_memory=True)


def vector_of(name: str, values: Any, count: int) -> RawTable:
    vector = lossless_array(values)
    if vector.shape not in ((count,), (count, 1)):
        raise InputError(f"X has {counted(count, 'row')}, but {name} has the shape {vector.shape}")
    return table_of({name: values if vector.ndim == 1 else vector.reshape(count)})


def default_names(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]


def transposed(matrix: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A copy with one contiguous line for each column, made in blocks that stay in the cache."""
    lines = np.empty(matrix.shape[::-1], dtype)
    step = max(64, _BLOCK_BYTES // max(1, matrix.shape[1] * matrix.itemsize))
    for start in range(0, len(matrix), step):
        lines[:, start : start + step] = matrix[start : start + step].T
    return lines


def lossless_array(values: Any) -> NDArray[Any]:
    """An array that loses nothing: numpy by itself would turn mixed cells into text, and round large integers."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(values), None, values.data.astype(object))  # type: ignore[call-overload,no-any-return]
    if isinstance(values, np.ndarray):
        return np.asarray(values)
    if hasattr(values, "to_pylist") and values.null_count:  # Arrow fills a dictionary's gaps with a value
        values = values.to_pylist()
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("the rows must be of equal length, with one number or text in each cell") from None
    if array.dtype.kind in "US" or (array.dtype == np.float64 and (np.abs(array) >= 2.0**53).any()):
        return np.array(values.to_list() if hasattr(values, "to_list") else values, object)
    return array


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


def _checked_names(names: Sequence[str] | None, count: int) -> list[str]:
    if not count:
        raise InputError("there is no feature column to learn from")
    names = default_names(count) if names is None else list(map(str, names))
    if len(names) != count:
        raise InputError(f"X has {counted(count, 'column')}, but there are {counted(len(names), 'name')}")
    if repeated := [repr(name) for name, uses in Counter(names).items() if uses > 1]:
        raise InputError(f"each column needs a name of its own, but {listed(repeated)} is used more than once")
    return names
