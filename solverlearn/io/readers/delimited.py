"""Text tables whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.tabular.cells import BITS, Cells
from solverlearn.core.tabular.spellings import is_number
from solverlearn.core.tabular.table import RawTable
from solverlearn.io.readers.layout import common_width, find_layout, head_of, names_in, table_of
from solverlearn.io.readers.records import Record
from solverlearn.io.readers.request import FileLayout, ReadRequest
from solverlearn.io.readers.splitting import bit_matrix, split_columns, split_rows, tightened
from solverlearn.io.readers.truth_tables import group_sizes, ungrouped, without_comments

_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
"""In order of preference: a table split by semicolons may have a comma in every cell, but not the reverse."""
_HEAD_BYTES = 30_000
LARGE_BYTES = 1 << 17


def read_delimited(text: bytes, request: ReadRequest) -> RawTable:
    layout = request.layout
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
    from solverlearn.io.readers.arrow_columns import cells_of_table  # slow to import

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
