"""Finding the table among a sheet's titles, blank rows, comments and totals."""

import re
from array import array
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted
from solverlearn.io.readers.footer import FOOTER_ROWS, ends_in_sums, footer_start
from solverlearn.io.readers.header import Rows, is_units, looks_like_header
from solverlearn.io.readers.spellings import is_number
from solverlearn.io.readers.table import Request, Table, cleaned, gathered, name_key, quoted

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_HEAD_ROWS = range(24, 400)
_HEAD_CELLS = 6_000
_TITLE_ROWS = 30


@dataclass(frozen=True)
class Layout:
    width: int
    used_width: int
    """Up to the last column that holds anything; a row may leave out the rest."""
    names: list[str] | None
    first_line: int
    """The data starts on this line or later."""


def head_of(records: Iterable[Record]) -> list[Record]:
    """The first rows that hold anything, cleaned: enough of them to tell how the table is laid out."""
    head: list[Record] = []
    size = 0
    for line, cells in records:
        size += len(cells)
        if not _is_filler(cells):
            head.append((line, [cleaned(cell) for cell in cells]))
        if len(head) >= _HEAD_ROWS.stop or (len(head) >= _HEAD_ROWS.start and size > _HEAD_CELLS):
            break
    return head


def common_width(head: Sequence[Record]) -> tuple[int, int]:
    """The commonest number of cells, other than one if possible, and how many rows have it."""
    widths = Counter(len(cells) for _, cells in head if not cells[0].startswith("#") or len(head) == 1)
    return max(widths.items(), key=lambda item: (item[0] > 1, item[1], item[0]), default=(len(head[0][1]), 0))


def layout_of(head: Sequence[Record], request: Request) -> Layout:
    if not head:
        raise InputError("the file is empty")
    width, _ = common_width(head)
    head = [(line, cells) for line, cells in head if not _is_comment(cells, width)]
    rows = [cells for _, cells in head]
    used = max(_filled_width(cells) for cells in rows if len(cells) == width)
    known = [len(request.names.intersection(map(name_key, cells))) for cells in rows[:_TITLE_ROWS]]
    if (request.options.header is not False and any(known)) if request.had_header else 2 * max(known) >= used:
        start, header = known.index(max(known)), True
    else:
        start = 0 if request.options.skip else _titles(rows, width, used)
        header = _has_header(head[start:], request)
    if start:
        request.notes.append(f"skipped {counted(start, 'line')} above the table, from {quoted(_joined(rows[0]))}")
    line, first = head[start]
    if not header:
        return Layout(width, used, None, line)
    if not used <= len(first) or _filled_width(first) > width:
        other = next(number for number, cells in head if len(cells) == width)
        raise InputError(
            f"the header on line {line} has {counted(len(first), 'name')}, but line {other} has "
            f"{counted(width, 'cell')} (--skip leaves out lines above the table)"
        )
    names = [" ".join(name.splitlines()) for name in first] + [""] * width
    if rows[start + 1 :] and is_units(rows[start + 1], rows[start + 2 :]):
        line, units = head[start + 1]
        request.notes.append(f"skipped line {line}, which gives units: {quoted(_joined(units))}")
    return Layout(width, used, names[:width], line + 1)


def table_of(records: Iterable[Record], layout: Layout, description: str, request: Request) -> Table:
    lines = array("q")
    columns = gathered(_body(_rows(records, layout, request.every_row), layout, lines, request.notes), layout.width)
    return Table(columns, layout.names, np.array(lines, np.int64), description)


def without_sums(table: Table, records: Callable[[], Iterable[Record]], layout: Layout, request: Request) -> Table:
    """The table read again without its last row, if that only adds up the others."""
    if table.lines is None or not ends_in_sums(table):
        return table
    last = int(table.lines[-1])
    sums = _joined([cells.text(-1) for cells in table.columns])
    request.notes.append(f"left out line {last}, which sums up the others: {quoted(sums)}")
    return table_of(takewhile(lambda record: record[0] < last, records()), layout, table.description, request)


def _rows(records: Iterable[Record], layout: Layout, keep_empty: bool) -> Iterator[Record]:
    """The records below the header, without blank lines and comments."""
    empty: list[Record] = []
    for line, cells in records:
        if line < layout.first_line:
            continue
        if not (cells and cells[0].isalnum()) and (_is_filler(cells) or _is_comment(cells, layout.width)):
            if keep_empty and max(1, len(cells)) == layout.width and not any(map(cleaned, cells)):
                empty.append((line, [""] * layout.width))
            continue
        if empty:
            yield from empty
            empty.clear()
        yield line, cells


def _body(records: Iterable[Record], layout: Layout, lines: "array[int]", notes: list[str]) -> Iterator[list[str]]:
    """The rows of data; their line numbers go to `lines`. The last few are held back, as they may be a footer."""
    width, repeated_headers = layout.width, 0
    held: deque[Record] = deque()
    words: set[str] = set()
    header = None if all(map(is_number, layout.names or ())) else layout.names
    for record in records:
        if header and record[1][0] == header[0] and (record[1] + [""] * width)[:width] == header:
            repeated_headers += 1
            continue
        held.append(record)
        if len(held) > FOOTER_ROWS:
            line, cells = held.popleft()
            if len(words) < _HEAD_CELLS:
                words.update(cells[:2])
            lines.append(line)
            yield cells if len(cells) == width else _fitted(line, cells, layout, len(lines))
    if repeated_headers:
        notes.append(f"skipped {counted(repeated_headers, 'repetition')} of the header")
    tail = list(held)
    start = footer_start([cells for _, cells in tail], words, layout.used_width)
    if len(lines) + start < 2:
        start = len(tail)
    for line, cells in tail[:start]:
        lines.append(line)
        yield _fitted(line, cells, layout, len(lines))
    if footer := tail[start:]:
        (line, cells), last = footer[0], footer[-1][0]
        place = f"line {line}, a footer:" if line == last else f"lines {line} to {last}, a footer, from"
        notes.append(f"left out {place} {quoted(_joined(cells))}")


def _fitted(line: int, cells: list[str], layout: Layout, row: int) -> list[str]:
    if len(cells) < layout.used_width or _filled_width(cells) > layout.width:
        cause = "a separator inside a cell needs quotes" if len(cells) > layout.width else quoted(_joined(cells))
        raise InputError(
            f"row {row} (line {line}) has {counted(len(cells), 'cell')}, but the table has "
            f"{counted(layout.width, 'column')}: {cause}"
        )
    return (cells + [""] * (layout.width - len(cells)))[: layout.width]


def _titles(rows: Rows, width: int, used: int) -> int:
    """How many rows stand above the table. Only a line of prose may, unless a header follows."""
    columns = {index for cells in rows if len(cells) == width for index, cell in enumerate(cells) if cell}
    filled = [sum(map(bool, cells)) for cells in rows[:_TITLE_ROWS]]
    fits = [used <= len(cells) and _filled_width(cells) <= width for cells in rows[:_TITLE_ROWS]]
    for start, count in enumerate(filled):
        nearly_full = count >= len(columns) - (len(columns) > 2 and not rows[start][0])
        if fits[start] and nearly_full:
            if start and all(f < count or not fit for f, fit in zip(filled[:start], fits, strict=False)):
                below = rows[start + 1 :]
                if below and not any(map(is_number, rows[start])) and looks_like_header(rows[start], below):
                    return start
            break
    prose = 0
    while prose < len(fits) - 1 and not fits[prose] and _is_prose(rows[prose], used):
        prose += 1
    return prose


def _is_prose(cells: Sequence[str], used: int) -> bool:
    return len(cells) == 1 and used > 1 and not is_number(cells[0]) and not re.search(r"[,;\t|].*[,;\t|]", cells[0])


def _has_header(head: Sequence[Record], request: Request) -> bool:
    if request.options.header is not None:
        return request.options.header
    (line, first), rest = head[0], [cells for _, cells in head[1:]]
    verdict = looks_like_header(first, rest)
    if request.had_header is not None:
        return request.had_header or (bool(verdict) and len(rest) > 0 and _has_text_over_numbers(first, rest))
    if verdict is None:
        cure = "--skip" if rest and len(first) < len(rest[0]) else "--header or --no-header"
        raise InputError(f"cannot tell whether line {line}, {quoted(_joined(first))}, names the columns: pass {cure}")
    return verdict


def _has_text_over_numbers(first: Sequence[str], rest: Rows) -> bool:
    return not any(map(is_number, first)) and any(map(is_number, rest[0]))


def _is_filler(cells: Sequence[str]) -> bool:
    """A blank row, a ruled line or the fence of a Markdown block."""
    for cell in cells:
        text = cleaned(cell)
        if text and not is_rule(text):
            return len(cells) == 1 and text.startswith("```")
    return True


def _is_comment(cells: Sequence[str], width: int) -> bool:
    return len(cells) != width and cells[0].lstrip().startswith("#")


def is_rule(text: str) -> bool:
    """Such as `---`, `:---:` or `-----+---`."""
    return not text.strip("-+=:| ─┼") and any(run in text for run in ("---", "===", "--+-", "--|-", "──"))


def _filled_width(cells: Sequence[str]) -> int:
    return next((index for index in range(len(cells), 0, -1) if cleaned(cells[index - 1])), 0)


def _joined(cells: Sequence[str]) -> str:
    return ", ".join(filter(None, cells[:40]))
