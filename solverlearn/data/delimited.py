"""Text tables whose cells are separated by commas, semicolons, tabs, bars or spaces.

Arrow's CSV parser splits them: row by row, or column by column for a large regular table.
"""

import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv

from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.numbers import Numbers, parse_decimal
from solverlearn.data.cells import BITS, Cells, Lazy, RawTable, Record, cleaned, code_type, require_room
from solverlearn.data.layout import ReadRequest, common_width, find_layout, head_of, names_in, table_of
from solverlearn.data.recipe import FileLayout
from solverlearn.data.spellings import FLOAT_DIGITS, fits_float_range, is_number, reads_either_way
from solverlearn.data.truth_tables import group_sizes, ungrouped, without_comments, without_remarks

_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
"""In order of preference: a table split by semicolons may have a comma in every cell, but not the reverse."""
_HEAD_BYTES = 30_000
LARGE_BYTES = 1 << 17


def read_delimited(text: bytes, request: ReadRequest) -> RawTable:
    layout, text = request.layout, without_remarks(text)
    if hint := re.match(rb'"?sep=([^"\n\0])"?[,;\t]*\n', text):  # Excel's own
        text = text[hint.end() - 1 :]
    if not request.replay:
        layout.delimiter = request.options.delimiter or (hint[1].decode() if hint else _sniffed(text, request))
    delimiter = layout.delimiter
    text = tightened(without_comments(text) if delimiter == " " else text, delimiter)
    head = _head(text, delimiter)
    if not request.replay:
        drawn = head and delimiter in "|\t" and not request.options.delimiter
        layout.groups = group_sizes(head, common_width(head)[0]) if drawn else []
        find_layout(list(ungrouped(head, layout.groups)), request, delimiter != "," or text.startswith(b'"'))
    if layout.width == 1:  # Here a blank line is a row, but not below the last one.
        text = text.rstrip(b" \n") + b"\n"
    start = sum(map(len, islice(io.BytesIO(text), min(layout.first_line - 1, len(text)))))
    names = names_in(ungrouped(split_rows(text[:start], delimiter), layout.groups), layout)
    if len(text) - start > LARGE_BYTES and not layout.groups and (columns := _regular(text, start, head, layout)):
        table = RawTable(columns, names, np.arange(len(columns[0].codes)) + layout.first_line)
    else:
        table = table_of(ungrouped(_noting(text[start:], request), layout.groups), names, request)
    description = f"{_NAMES.get(delimiter, repr(delimiter))}{'- and space' if layout.groups else ''}-separated"
    return replace(table, description=description, usual_decimal=None if delimiter == ";" else ".")


def _regular(text: bytes, start: int, head: Sequence[Record], layout: FileLayout) -> list[Cells] | None:
    """The columns, if every line from `start` is one row of the full width."""
    if (matrix := bit_matrix(text, start, layout.delimiter, layout.width)) is not None:
        return [Cells(BITS, c) if c.min() < c.max() else Cells([BITS[c[0]]], c - c[0]) for c in matrix]

    rows = [cells for line, cells in head if line >= layout.first_line and len(cells) == layout.width]
    narrow = [all(len(cells[index]) == 1 for cells in rows) for index in range(layout.width)]
    table = split_columns(text, start, layout.delimiter, narrow)
    return None if table is None else cells_of_table(table)


def _noting(body: bytes, request: ReadRequest) -> Iterator[Record]:
    """The rows, with a notice of the first line break in a cell, since a stray quote would make one too."""
    quiet = b'"' not in body
    for line, cells in split_rows(body, request.layout.delimiter, request.layout.first_line):
        if not quiet and (breaks := "".join(cells).count("\n")):
            request.notes.append(f"a quoted cell runs from line {line} to line {line + breaks}")
            quiet = True
        yield line, cells


def _start_of(text: bytes) -> bytes:
    """Whole lines, and enough of them to tell the layout."""
    end = len(text) - len(text.lstrip(b"\n")) if text.startswith(b"\n") else 0
    end += sum(map(len, islice(io.BytesIO(text), end, end + 30)))
    return text[: text.find(b"\n", max(end, _HEAD_BYTES)) + 1 or None]


def _head(text: bytes, delimiter: str) -> list[Record]:
    records: list[Record] = []
    start = _start_of(text)
    try:
        records += split_rows(tightened(start, delimiter), delimiter)
    except InputError:
        if len(start) == len(text) and not head_of(records)[1:]:  # Otherwise it may just be cut inside quotes.
            raise
    return head_of(records)


def _sniffed(text: bytes, request: ReadRequest) -> str:
    """The delimiter that splits the most rows into the same number of cells."""
    start, heads = _start_of(text), {}
    for delimiter in (each for each in _NAMES if each.encode() in start):
        with suppress(InputError):
            heads[delimiter] = _head(without_comments(start) if delimiter == " " else start, delimiter)[:100]
    scores = {delimiter: _agreement(head) for delimiter, head in heads.items()}
    best = max((delimiter for delimiter in scores if delimiter != " "), key=scores.__getitem__, default=",")
    if scores.get(best, 0) >= 0.5:
        spaced_decimals = best == "," and scores.get(" ", 0) >= scores[best] and _has_decimal_commas(heads[" "])
        return " " if spaced_decimals else best
    if start.lstrip(b"\n").partition(b"\n")[0].decode().strip('" ').casefold() in request.names:
        return "\t"  # one column, whose name and cells may hold spaces
    return " " if scores.get(" ", 0) > scores.get(best, 0) else best


def _agreement(head: Sequence[Record]) -> float:
    """The share of rows with the commonest width. Titles above the first such row count for little."""
    width, rows = common_width(head) if head else (1, 0)
    if width == 1 or not rows:
        return 0
    widths = [len(cells) for _, cells in head if not cells[0].startswith("#") or len(head) == 1]
    return rows / (len(widths) - (0.75 * widths.index(width) if rows > 1 else 0))


def _has_decimal_commas(head: Sequence[Record]) -> bool:
    with_commas = [cell for _, cells in head for cell in cells if "," in cell]
    return all(is_number(cell) and not cell.endswith(",") for cell in with_commas)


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
        csv.ConvertOptions(column_types=dict(zip(names, types, strict=True)), check_utf8=False, null_values=[]),
    )


def _rows(table: Any) -> Iterator[list[str]]:
    for batch in table.to_batches(max(32, _BATCH_CELLS // table.num_columns)):
        yield from map(list, zip(*(column.to_pylist() for column in batch.columns), strict=True))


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
    from pyarrow import compute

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
