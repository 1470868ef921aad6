"""Text tables whose cells are separated by commas, semicolons, tabs, bars or spaces."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice

from solverlearn.core.errors import InputError
from solverlearn.io.readers.layout import Record, common_width, head_of, layout_of, table_of, without_sums
from solverlearn.io.readers.plain_rows import plain_table
from solverlearn.io.readers.source import lines_of
from solverlearn.io.readers.spellings import is_number
from solverlearn.io.readers.table import Request, Table
from solverlearn.io.readers.truth_tables import grouped_columns, ungrouped, with_hash_as_name, with_sides

_NAMES = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
"""In order of preference: a table split by semicolons may have a comma in every cell, but not the reverse."""
_END = "\ue000"
_SNIFFED_CHARACTERS = 20_000


def read_delimited(text: str, request: Request) -> Table:
    skip, delimiter = request.options.skip, request.options.delimiter
    if declared := re.match(r'"?sep=([^"\n\0])"?[,;\t]*\n', text):  # Excel's own hint
        skip, delimiter = max(skip, 1), delimiter or declared[1]
    delimiter = delimiter or _sniffed(text, skip, request)
    if delimiter == " ":
        text = with_hash_as_name(text)
    head = head_of(_records(text, delimiter, skip))
    drawn = head and delimiter in "|\t" and not request.options.delimiter
    groups = grouped_columns(head, common_width(head)[0]) if drawn else {}

    def records(notes: list[str] | None = None) -> Iterator[Record]:
        found = _records(text, delimiter, skip, notes)
        return ungrouped(found, groups) if groups else found

    layout = layout_of(head_of(records()) if groups else head, request)
    description = f"{_NAMES.get(delimiter, repr(delimiter))}{'- and space' if groups else ''}-separated"
    table = None if groups else plain_table(text, delimiter, layout, description)
    table = without_sums(
        table or table_of(records(request.notes), layout, description, request), records, layout, request
    )
    if groups and delimiter == "|":
        table = with_sides(table, groups, max(index for index, cell in enumerate(head[-1][1]) if cell))
    return replace(table, usual_decimal=None) if delimiter == ";" else table


def _records(text: str, delimiter: str, skip: int, notes: list[str] | None = None) -> Iterator[Record]:
    lines: Iterator[str] = islice(lines_of(text), min(skip, len(text)), None)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
        lines = ("" if line.startswith("#") else line for line in lines)
    # The strict mode refuses padding after a quote, so an unclosed one is noticed by its swallowing the last line.
    reader = csv.reader(chain((line + "\n" for line in lines), [_END]), delimiter=delimiter, skipinitialspace=True)
    line = skip + 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith(_END):
                if cells == [_END]:
                    return
                raise InputError(f"a quote opens on line {line} and never closes")
            yield line, cells
            if notes is not None and reader.line_num + skip > line:
                notes.append(f"a quoted cell runs from line {line} to line {reader.line_num + skip}")
                notes = None
            line = reader.line_num + skip + 1
    except csv.Error:
        raise InputError(f"line {line} has an unclosed quote, or a cell of over 131,072 characters") from None


def _sniffed(text: str, skip: int, request: Request) -> str:
    """The delimiter that splits the most rows into the same number of cells."""
    lines, size = [], 0
    for line in islice(lines_of(text), min(skip, len(text)), None):
        lines.append(line)
        size += len(line)
        if size > _SNIFFED_CHARACTERS and len(lines) > 12:
            break
    start = "\n".join(lines)
    heads = {delimiter: _tolerant_head(start, delimiter) for delimiter in _NAMES if delimiter in start}
    scores = {delimiter: _agreement(head) for delimiter, head in heads.items()}
    best = max((delimiter for delimiter in scores if delimiter != " "), key=scores.__getitem__, default=",")
    if scores.get(best, 0) >= 0.5:
        spaced_decimals = best == "," and scores.get(" ", 0) >= scores[best] and _has_decimal_commas(heads[" "])
        return " " if spaced_decimals else best
    if request.names and lines and lines[0].strip('" ').casefold() in request.names:
        return "\t"  # one column, whose name and cells may hold spaces
    return " " if scores.get(" ", 0) > scores.get(best, 0) else best


def _tolerant_head(text: str, delimiter: str) -> list[Record]:
    records: list[Record] = []
    with suppress(InputError):  # the text is cut short, and may be cut inside quotes
        for record in islice(_records(text, delimiter, 0), 100):
            records.append(record)
    return head_of(records)


def _agreement(head: Sequence[Record]) -> float:
    """The share of rows with the commonest width. Titles above the first such row count for little."""
    if not head:
        return 0
    width, rows = common_width(head)
    widths = [len(cells) for _, cells in head if not cells[0].startswith("#") or len(head) == 1]
    if width == 1 or not rows:
        return 0
    return rows / (len(widths) - (0.75 * widths.index(width) if rows > 1 else 0))


def _has_decimal_commas(head: Sequence[Record]) -> bool:
    with_commas = [cell for _, cells in head for cell in cells if "," in cell]
    return all(is_number(cell) and not cell.endswith(",") for cell in with_commas)
