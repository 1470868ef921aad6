"""Fast paths for rows with nothing special about them: no quotes, no gaps, and every line of the same width.

Each gives just what the general reader would, or None.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import Any, TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from solverlearn.core.arrays import transposed
from solverlearn.core.cells import code_type
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.numbers import Numbers, parse_decimal
from solverlearn.io.readers.footer import may_be_footer
from solverlearn.io.readers.layout import Layout
from solverlearn.io.readers.spellings import FLOAT_DIGITS, fits_float_range, reads_either_way
from solverlearn.io.readers.table import BITS, Cells, Table, cleaned, require_room

Strings = NDArray[np.bytes_]
Item = TypeVar("Item")

_BLOCK_CHARACTERS = 1 << 20
_LONGEST_CELL = 40
_SAMPLE = 1000
_PARSED_AT_ONCE = 100_000  # parsing holds the interpreter's lock
_LINE_FEED = ord("\n")
_WORDLESS_LINE = re.compile(r"\n[^\w\n]*+\n")
_IN_NUMBERS = np.isin(np.arange(256), list(b"\0+-.0123456789eE"))


def plain_table(text: str, delimiter: str, layout: Layout, description: str) -> Table | None:
    start, end = 0, len(text)
    for _ in range(layout.first_line - 1):
        start = text.find("\n", start) + 1 or end
    while end > start and text[end - 1] == "\n":
        end -= 1
    if start == end or not delimiter.isascii() or any(text.find(mark, start) >= 0 for mark in '"#`\ue000'):
        return None
    rows = text.count("\n", start, end) + 1
    require_room(rows, min(layout.width, (end - start) // rows + 1))
    if may_be_footer(text[text.rfind("\n", 0, end) + 1 : end].split(delimiter), layout.used_width):
        return None
    blocks = _blocks(text, start, end)
    if end + 1 - start == 2 * rows * layout.width:
        columns = _single_characters(blocks, rows, delimiter, layout.width)
    else:
        columns = None if delimiter == " " else _short_cells(blocks, delimiter, layout.width)
    if columns is None or (layout.names and all(map(_holds, columns, layout.names))):
        return None
    return Table(columns, layout.names, np.arange(rows) + layout.first_line, description)


def _blocks(text: str, start: int, end: int) -> Iterator[str]:
    """Whole lines, each with its end."""
    while start <= end:
        stop = text.find("\n", start + _BLOCK_CHARACTERS, end)
        stop = end if stop < 0 else stop
        yield text[start:stop] + "\n"
        start = stop + 1


def _holds(cells: Cells, text: str) -> bool:
    return cells.numbers is None and text in cells.texts


def _single_characters(blocks: Iterator[str], rows: int, delimiter: str, width: int) -> list[Cells] | None:
    """A table whose every cell is one character, such as 0 or 1, is a matrix of bytes as it stands."""
    separators = np.frombuffer((delimiter * (width - 1) + "\n").encode(), np.uint8)
    matrix, done = np.empty((width, rows), np.uint8), 0
    for block in blocks:
        if not block.isascii() or len(block) % (2 * width):
            return None
        pairs = np.frombuffer(block.encode(), "<u2").reshape(-1, width)
        if not (pairs >> 8 == separators).all():
            return None
        matrix[:, done : done + len(pairs)] = transposed(pairs, matrix.dtype)
        done += len(pairs)
    columns = [_factorized(characters.view("S1")) for characters in matrix]
    return None if any("" in cells.texts or delimiter in cells.texts for cells in columns) else columns


def _short_cells(blocks: Iterator[str], delimiter: str, width: int) -> list[Cells] | None:
    pieces: list[list[Strings]] = [[] for _ in range(width)]
    for block in blocks:
        if _WORDLESS_LINE.search("\n" + block):
            return None
        data = np.frombuffer(block.encode(errors="replace") + bytes(_LONGEST_CELL), np.uint8)
        ends = np.flatnonzero((data == ord(delimiter)) | (data == _LINE_FEED))
        if len(ends) != width * block.count("\n") or (data[ends[width - 1 :: width]] != _LINE_FEED).any():
            return None
        starts = np.append(0, ends[:-1] + 1)
        lengths = (ends - starts).reshape(-1, width)
        longest = lengths.max(axis=0).tolist()
        if max(longest) > _LONGEST_CELL:
            return None
        for column, size in enumerate(longest):
            if size <= 1:
                octets = data[starts[column::width]] * (lengths[:, column] > 0)
            else:
                octets = sliding_window_view(data, size)[starts[column::width]]
                octets *= np.arange(size) < lengths[:, column, None]
            pieces[column].append(octets.view(f"S{size or 1}").ravel())
    joined = (np.concatenate(pieces.pop(0)) for _ in range(width))
    return [_many_numbers(strings) or _factorized(strings) for strings in joined]


def _factorized(strings: Strings) -> Cells:
    if strings.itemsize == 1:
        octets = strings.view(np.uint8)
        if octets.min() >= ord("0") and octets.max() <= ord("1"):
            octets -= ord("0")
            return Cells(BITS, octets.view(np.int8))
        present = np.bincount(octets) > 0
        texts = [cleaned(chr(octet)) for octet in np.flatnonzero(present)]
        return Cells(texts, (present.cumsum() - 1).astype(code_type(len(texts)))[octets])
    keys = strings.astype("S8").view(np.uint64) if strings.itemsize <= 8 else strings  # integers sort faster
    distinct = np.unique(keys)
    texts = [cleaned(text.decode()) for text in distinct.view(f"S{distinct.itemsize}").tolist()]
    return Cells(texts, distinct.searchsorted(keys).astype(code_type(len(texts))))


def _many_numbers(strings: Strings) -> Cells | None:
    """A column of measurements, parsed at once instead of one distinct cell at a time."""
    if len(strings) < _SAMPLE or strings.itemsize < 3 or len(np.unique(strings[:_SAMPLE])) < _SAMPLE // 4:
        return None
    strings = np.strings.strip(strings)
    octets = strings.view(np.uint8)
    with_points = strings[np.strings.find(strings, b".") >= 0][:_SAMPLE]
    if not _IN_NUMBERS[octets].all() or reads_either_way(with_points.astype(str).tolist()):
        return None
    present = strings != b""
    given = strings[present]
    try:
        parsed = [part.astype(np.float64) for part in np.array_split(given, 1 + len(given) // _PARSED_AT_ONCE)]
    except ValueError:
        return None
    floats, inverse = np.unique(np.concatenate(parsed) + 0.0, return_inverse=True)
    spellings = np.empty(len(floats), strings.dtype)
    spellings[inverse] = given
    zeros = np.unique(given[floats[inverse] == 0]).tolist()
    if len(floats) <= 2 or not fits_float_range(floats) or any(parse_decimal(zero.decode()) != 0 for zero in zeros):
        return None
    decimals = None
    if strings.itemsize > FLOAT_DIGITS:
        if (spellings[inverse] != given).any():  # they may be different numbers that round alike
            return None
        decimals = _Converted(spellings, Decimal)
    codes = np.full(len(strings), MISSING, np.int32)
    codes[present] = inverse
    numbers = Column("", Kind.NUMBER, Numbers(floats, decimals), codes, not present.all())
    return Cells(_Converted(strings, str), np.arange(len(strings), dtype=np.int32), numbers=numbers)


class _Converted(Sequence[Item]):
    """ASCII strings as another type, each converted when it is asked for."""

    def __init__(self, strings: Strings, convert: Callable[[str], Item]) -> None:
        self._strings, self._convert = strings, convert

    def __len__(self) -> int:
        return len(self._strings)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return _Converted(self._strings[index], self._convert)
        return self._convert(self._strings[index].decode())
