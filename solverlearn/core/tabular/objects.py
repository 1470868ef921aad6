"""Cells from numpy's and Python's values, exactly."""

import numbers
from collections.abc import Hashable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.moments import Date, Duration, Moment
from solverlearn.core.numbers import number_text, parse_decimal
from solverlearn.core.tabular.cells import BITS, Cells, Lazy, factorize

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
    are_alike = len(decimals) == len(exact) and len({type(value) for value in decimals if value is not None}) < 2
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
        case numbers.Number():
            text = repr(float(value)) if isinstance(value, Fraction) else str(value)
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
