"""The kind of a column, from the values that it holds. Arrays and files share these rules."""

import numbers
from collections.abc import Hashable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.column import MISSING, Codes, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.labels import level_texts, ordered
from solverlearn.core.numbers import Numbers, number_text, parse_decimal, parse_fraction

Cell = TypeVar("Cell", bound=Hashable)

_EXACT_INTEGERS = 2**53
_EXACT_POWERS_OF_TEN = 22


def factorize(cells: Sequence[Cell]) -> tuple[list[Cell], Codes]:
    """The distinct cells in order of first appearance, and each cell's place among them."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), code_type(len(places)), len(cells))


def code_type(levels: int) -> type[np.signedinteger[Any]]:
    """Small codes, with room for the arithmetic that learners do on them."""
    return np.int8 if levels <= 2 else np.int32


def category_column(name: str, texts: Sequence[str | None], codes: Codes) -> Column:
    """Cell i is `texts[codes[i]]`. The texts may repeat and come in any order; None is missing."""
    levels = ordered({text for text in texts if text is not None})
    rank: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    ranks = np.array([*(rank.get(text, MISSING) for text in texts), MISSING], code_type(len(levels)))
    return Column.of_categories(name, levels, ranks[codes])


def settled(column: Column, categorical: bool = False) -> Column:
    """A column of numbers in its final kind: 0/1 is Boolean, or categories if it has missing cells."""
    if column.kind is not Kind.NUMBER:
        return column
    values = column.numbers
    is_bits = len(values) <= 2 and all(values[i] in (0, 1) for i in range(len(values)))
    if is_bits and not column.may_be_missing:
        return Column.of_bits(column.name, (values.floats == 1)[column.codes])
    return category_column(column.name, level_texts(column), column.codes) if is_bits or categorical else column


def compacted(column: Column) -> Column:
    """The column as if the levels that no cell holds had never been there."""
    if column.kind is Kind.BOOLEAN:
        return column
    used = np.unique(column.codes[column.codes != MISSING])
    codes = np.where(column.codes == MISSING, MISSING, used.searchsorted(column.codes)).astype(np.int32)
    if not isinstance(column.levels, Numbers):
        return category_column(column.name, [column.levels[code] for code in used], codes)
    decimals = column.levels.decimals and [column.levels[code] for code in used]
    levels = Numbers(column.levels.floats[used], decimals)
    return settled(Column(column.name, Kind.NUMBER, levels, codes, bool((codes == MISSING).any())))


def column_of(name: str, values: NDArray[Any], categorical: bool = False) -> Column:
    """A column from a one-dimensional array of any type. It shares no memory with the array."""
    kind = values.dtype.kind
    if not len(values) or holds_bits(values):
        return Column.of_bits(name, values.astype(np.int8))
    if kind == "f" or (kind in "iu" and max(-int(values.min()), int(values.max())) <= _EXACT_INTEGERS):
        return settled(Column.of_floats(name, _floats(name, values)), categorical)
    if kind in "mM":
        values = np.where(np.isnat(values), None, values.astype(str))  # type: ignore[call-overload]
    try:
        distinct, codes = factorize(values.tolist())
    except TypeError:  # a list or a dict in a cell is a category, like any other object
        distinct, codes = factorize([cell if isinstance(cell, Hashable) else str(cell) for cell in values.tolist()])
    exact = [_exact(name, value) for value in distinct]
    decimals = [value for value in exact if not isinstance(value, str)]
    if len(decimals) == len(exact):
        return settled(Column.of_decimals(name, decimals, codes), categorical)
    return category_column(name, [number_text(v) if isinstance(v, Decimal) else v for v in exact], codes)


def holds_bits(values: NDArray[Any]) -> bool:
    kind = values.dtype.kind
    if kind == "b" or not values.size:
        return True
    return kind in "iu" and values.max() <= 1 and (kind == "u" or values.min() >= 0)


def label_text(value: object) -> str | None:
    """A label as a column spells it."""
    exact = _exact("y", value)
    return number_text(exact) if isinstance(exact, Decimal) else exact


def weights_of(column: Column) -> list[Fraction | None]:
    """Each level of a column as a weight, then one for a missing cell; None where it cannot be a weight."""
    values = [parse_fraction(text) for text in level_texts(column)]
    return [*(None if value is None or value < 0 else value for value in values), None]


def _exact(name: str, value: object) -> Decimal | str | None:
    if isinstance(value, str):
        return str(value)
    if value is None or type(value).__name__ in ("NAType", "NaTType") or _is_nan(value):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if not isinstance(value, numbers.Number | np.bool_):
        return str(value)
    if isinstance(value, numbers.Integral | np.bool_):
        text = str(Decimal(int(value)))
    else:
        text = repr(float(value)) if isinstance(value, Fraction) else str(value)
    number = parse_decimal(text)
    if number is None:
        raise _out_of_range(name, text[:40])
    return number


def _is_nan(value: object) -> bool:
    return value.is_nan() if isinstance(value, Decimal) else isinstance(value, numbers.Real) and value != value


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
