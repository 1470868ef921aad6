"""Splitting text into cells, with Arrow's CSV parser: row by row, or for a large regular table column by column."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from solverlearn.core.errors import InputError
from solverlearn.io.readers.records import Record, require_room

_QUOTED = rb'"(?:[^"]|"")*+"'
_BLOCK_BYTES = 1 << 20
_BATCH_CELLS = 100_000


def tightened(text: bytes, delimiter: str) -> bytes:
    """With a last line end, and without the padding that would hide a quote or count as a separator."""
    if not text.endswith(b"\n"):
        text += b"\n"
    if delimiter == " ":
        text = text.replace(b"\t", b" ")
        if text.startswith(b" ") or any(padding in text for padding in (b"  ", b" \n", b"\n ")):
            return re.sub(rb"(?m)((?<![^ \n])%b)|^ +| +$| +(?= )" % _QUOTED, rb"\1", text)
    elif b'"' in text and b" " in text and b' "' in text:  # One byte is found far sooner than two.
        return re.sub(rb"(?m)(^|%b) *(%b)" % (re.escape(delimiter.encode()), _QUOTED), rb"\1\2", text)
    return text


def split_rows(text: bytes, delimiter: str, line: int = 1) -> Iterator[Record]:
    """Rows of any width, numbered from `line`. Arrow takes one width at a time, so a first pass sorts them by it."""
    separator = delimiter if delimiter.isascii() else "\x1f"
    widths: dict[int, int] = {}
    by_width: dict[int, list[str]] = defaultdict(list)

    def set_aside(row: Any) -> str:
        widths[row.number] = row.actual_columns
        by_width[row.actual_columns].append(row.text)
        return "skip"

    # An unclosed quote swallows the line that is added at the end.
    singles = _parsed(
        text.replace(delimiter.encode(), separator.encode()) + b".\n", separator, [pa.string()], set_aside
    )
    rows = {1: _rows(singles)}
    for width, texts in by_width.items():
        require_room(len(texts), width)
        rows[width] = _rows(_parsed("\n".join(texts).encode(), separator, [pa.string()] * width))
    count = len(singles) + len(widths)
    for number in range(1, count + 1):
        cells = next(rows[widths.get(number, 1)])
        if number < count:
            yield line, cells if separator == delimiter else [cell.replace(separator, delimiter) for cell in cells]
            line += 1 + "".join(cells).count("\n")
        elif cells != ["."]:
            raise InputError(f"a quote opens on line {line} and never closes")


def bit_matrix(text: bytes, start: int, delimiter: str, width: int) -> NDArray[np.int8] | None:
    """The columns of a table of bare bits, which is a matrix of bytes as it stands. None for any other table."""
    zeros = (delimiter.join("0" * width) + "\n").encode()
    rows, rest = divmod(len(text) - start, 2 * width)
    if rest or not rows or len(zeros) > 2 * width:
        return None
    require_room(rows, width)
    cells, matrix = np.frombuffer(text, "<u2", offset=start).reshape(rows, width), np.empty((width, rows), np.int8)
    for at in range(0, rows, step := 1 + _BATCH_CELLS // width):
        if (block := cells[at : at + step] ^ np.frombuffer(zeros, "<u2")).max() > 1:
            return None
        matrix[:, at : at + step] = block.T
    return matrix


def split_columns(text: bytes, start: int, delimiter: str, narrow: Sequence[bool]) -> Any:
    """An Arrow table; None unless every line from `start` is one row of the full width.

    The columns that seem `narrow` are first tried as single bytes, which takes a fifth of the memory.
    """
    end = len(text)
    while text[end - 2 : end] == b"\n\n":
        end -= 1
    body = np.frombuffer(text, np.uint8)[start:end]
    blocks = (body[at : at + _BLOCK_BYTES] for at in range(0, len(body), _BLOCK_BYTES))
    lines = sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)
    require_room(lines, min(len(narrow), (end - start) // max(1, lines) + 1))
    if not delimiter.isascii() or text.count(b'"', text.rfind(b"\n", 0, end - 1) + 1) % 2:
        return None
    for types in [pa.binary(1) if each else pa.string() for each in narrow], [pa.string()] * len(narrow):
        with suppress(pa.ArrowInvalid):
            table = _parsed(memoryview(text)[start:end], delimiter, types, in_parallel=True, quotes=b'"' in text)
            return table if len(table) == lines else None
    return None


def _parsed(
    text: bytes | memoryview,
    delimiter: str,
    types: Sequence[Any],
    set_aside: Callable[[Any], str] | None = None,
    in_parallel: bool = False,
    quotes: bool = True,
) -> Any:
    names = list(map(str, range(len(types))))
    block = max(_BLOCK_BYTES, 200 * len(types)) if in_parallel else len(text) + 1
    return csv.read_csv(
        pa.BufferReader(text),
        csv.ReadOptions(column_names=names, use_threads=in_parallel, block_size=block),
        csv.ParseOptions(
            delimiter=delimiter,
            quote_char=quotes and '"',
            newlines_in_values=quotes and not in_parallel,
            ignore_empty_lines=in_parallel,
            invalid_row_handler=set_aside,
        ),
        csv.ConvertOptions(column_types=dict(zip(names, types, strict=True)), check_utf8=False),
    )


def _rows(table: Any) -> Iterator[list[str]]:
    for batch in table.to_batches(max(32, _BATCH_CELLS // table.num_columns)):
        yield from map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))
