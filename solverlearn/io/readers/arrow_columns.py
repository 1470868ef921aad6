"""Cells from Arrow's columns of text, without a Python object for each."""

from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import compute

from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.numbers import Numbers, parse_decimal
from solverlearn.core.tabular.cells import BITS, Cells, Lazy, cleaned, code_type
from solverlearn.core.tabular.spellings import FLOAT_DIGITS, fits_float_range, reads_either_way

_SAMPLE = 1000


def cells_of_table(table: Any) -> list[Cells]:
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(lambda column: _cells(column.combine_chunks()), table.columns))


def _cells(texts: Any) -> Cells:
    # Arrow's own `to_numpy` would import pandas.
    if texts.type != pa.string():
        bits = np.frombuffer(texts.buffers()[1], np.uint8, len(texts)) - np.uint8(ord("0"))
        if bits.max() <= 1 and bits.min() < bits.max():
            return Cells(BITS, bits.view(np.int8))
        texts = texts.cast(pa.string())
    sample = texts[:_SAMPLE].to_pylist()
    if len(set(sample)) > _SAMPLE // 4 and (numbers := _measurements(texts, sample)):
        return Cells(
            Lazy(len(texts), lambda row: cleaned(texts[row].as_py())),
            np.arange(len(texts), dtype=np.int32),
            numbers=numbers,
        )
    coded = texts.dictionary_encode()
    distinct = list(map(cleaned, coded.dictionary.to_pylist()))
    return Cells(distinct, np.from_dlpack(coded.indices).astype(code_type(len(distinct))))


def _measurements(texts: Any, sample: list[str]) -> Column | None:
    """Plain numbers, parsed at once; None unless that is exact."""
    texts = compute.ascii_trim_whitespace(texts) if " " in "".join(sample) else texts
    points = [text.strip() for text in sample if "." in text]
    if reads_either_way(points or texts.filter(compute.match_substring(texts, "."))[:_SAMPLE].to_pylist()):
        return None
    lengths = compute.binary_length(texts)
    present = np.from_dlpack(lengths) > 0
    given = texts if present.all() else texts.filter(lengths.cast(pa.bool_()))
    try:
        parsed: NDArray[Any] = np.from_dlpack(given.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    floats, ranks = np.unique(parsed + 0.0, return_inverse=True)
    zeros = given.take(_indices(np.flatnonzero(parsed == 0))).unique().to_pylist()
    if (
        len(floats) <= 2
        or np.isnan(floats[-1])
        or not fits_float_range(floats)
        or any(parse_decimal(z) != 0 for z in zeros)
    ):
        return None
    decimals = None
    if np.from_dlpack(lengths).max() > FLOAT_DIGITS:
        rows = np.empty(len(floats), np.int64)
        rows[ranks] = np.arange(len(ranks))
        if not given.take(_indices(rows[ranks])).equals(given):  # they may be different numbers that round alike
            return None
        decimals = Lazy(len(floats), lambda rank: Decimal(given[rows[rank]].as_py()))
    codes = np.full(len(texts), MISSING, np.int32)
    codes[present] = ranks
    return Column("", Kind.NUMBER, Numbers(floats, decimals), codes, len(given) < len(texts))


def _indices(rows: Any) -> Any:
    return pa.Array.from_buffers(pa.int64(), len(rows), [None, pa.py_buffer(rows.astype(np.int64))])
