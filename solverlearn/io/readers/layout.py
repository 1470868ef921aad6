"""Finding where the table starts among a sheet's titles, blank rows and comments."""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, quoted
from solverlearn.core.tabular.cells import cleaned
from solverlearn.core.tabular.spellings import is_number
from solverlearn.core.tabular.table import RawTable
from solverlearn.io.readers.header import Rows, has_text_over_numbers, is_units, looks_like_header
from solverlearn.io.readers.records import Record, gathered
from solverlearn.io.readers.request import FileLayout, ReadRequest, name_key

_HEAD_ROWS = 400
_TITLE_ROWS = 30


def head_of(records: Iterable[Record]) -> list[Record]:
    """The first rows that hold anything, cleaned."""
    rows = ((line, list(map(cleaned, cells))) for line, cells in records)
    return list(islice((row for row in rows if any(cell and not is_rule(cell) for cell in row[1])), _HEAD_ROWS))


def common_width(head: Sequence[Record]) -> tuple[int, int]:
    """The commonest number of cells, other than one if possible, and how many rows have it."""
    widths = Counter(len(cells) for _, cells in head if not cells[0].startswith("#") or len(head) == 1)
    return max(widths.items(), key=lambda item: (item[0] > 1, item[1], item[0]), default=(len(head[0][1]), 0))


def find_layout(head: Sequence[Record], request: ReadRequest, may_name_rows: bool = False) -> None:
    """Fill in the width, the header's line and the first line of data. R leaves the column of row names unnamed."""
    if not head:
        raise InputError("the file is empty")
    layout, (width, _) = request.layout, common_width(head)
    if comments := _comments(head, width, request):
        request.notes.append(f"skipped a comment on line {comments[0][0]}: {joined(comments[0][1])}")
        head = [record for record in head if record not in comments]
    rows = [cells for _, cells in head]
    used = max(filled_width(cells) for cells in rows if len(cells) == width)
    known = [sum(name_key(cell) in request.names for cell in set(cells)) for cells in rows[:_TITLE_ROWS]]
    names_rows = may_name_rows and len(rows[0]) == used - 1 > 1 and len({cells[0] for cells in rows}) == len(rows) > 2
    if names_rows and not any(map(is_number, rows[0])) and has_text_over_numbers(["", *rows[0]], rows[1:]):
        rows[0] = ["", *rows[0]]
    if (request.options.header is not False and any(known)) if request.had_header else 2 * max(known) >= used:
        start, header = known.index(max(known)), True
    else:
        start = 0 if request.options.skip else _titles(rows, width, used)
        header = _has_header(head[start][0], rows[start:], request)
    if start:
        request.notes.append(f"skipped {counted(start, 'line')} above the table, from {joined(rows[0])}")
    layout.width, layout.first_line = width, head[start][0]
    if not header:
        return
    if len(rows[start]) < used or filled_width(rows[start]) > width:
        other = next(number for number, cells in head if len(cells) == width)
        raise InputError(
            f"the header on line {layout.first_line} has {counted(len(rows[start]), 'name')}, but line {other} has "
            f"{counted(width, 'cell')} (--skip leaves out lines above the table)"
        )
    layout.header, layout.unnamed = layout.first_line, len(rows[start]) - len(head[start][1])
    under = rows[start + 1] if rows[start + 1 :] else []
    if not request.knows(under) and is_units(under, rows[start + 2 :], request.every_row):
        start += 1
        request.notes.append(f"skipped line {head[start][0]}, which gives units: {joined(rows[start])}")
    layout.first_line = head[start][0] + 1 + "".join(rows[start]).count("\n")


def names_in(records: Iterable[Record], layout: FileLayout) -> list[str] | None:
    header = next((cells for line, cells in records if line >= layout.header), None) if layout.header else None
    names = [" ".join(cleaned(name).splitlines()) for name in header or ()]
    return ([""] * layout.unnamed + names + [""] * layout.width)[: layout.width] if header else None


def table_of(records: Iterable[Record], names: list[str] | None, request: ReadRequest) -> RawTable:
    """Every row but blank lines, cut or padded to the table's width. The request notes which of them were."""
    lines, width = array("q"), request.layout.width

    def rows() -> Iterator[list[str]]:
        for line, cells in records:
            if len(cells) == width or any(map(cleaned, cells)):
                lines.append(line)
                if len(cells) != width:
                    request.ragged[line] = cells
                yield cells if len(cells) == width else (cells + [""] * width)[:width]

    return RawTable(gathered(rows(), width), names, np.array(lines, np.int64))


def is_rule(text: str) -> bool:
    """Such as `---`, `:---:`, `-----+---` or `~~~`, and the fence of a Markdown block."""
    is_line = not text.strip("-+=:|~ ─┼") and any(run in text for run in ("---", "===", "~~~", "--+-", "--|-", "──"))
    return is_line or text.startswith("```")


def filled_width(cells: Sequence[str]) -> int:
    return next((index for index in range(len(cells), 0, -1) if cleaned(cells[index - 1])), 0)


def joined(cells: Sequence[str]) -> str:
    return quoted(", ".join(filter(None, cells[:40])))


def _comments(head: Sequence[Record], width: int, request: ReadRequest) -> list[Record]:
    """The lines that start with # and are of another width, or stand above a header."""
    plain = [cells for _, cells in head if not cells[0].startswith("#")]
    top = [cells for _, cells in head].index(plain[0]) if plain else 0
    above_header = bool(
        top and plain[1:] and request.options.header is not False and looks_like_header(plain[0], plain[1:])
    )
    above_header = above_header and (head[0][1][0].startswith("# ") or has_text_over_numbers(plain[0], plain[1:]))
    return [
        (n, cells)
        for i, (n, cells) in enumerate(head)
        if cells[0].startswith("#") and (len(cells) != width or (above_header and i < top))
    ]


def _titles(rows: Rows, width: int, used: int) -> int:
    """How many rows stand above the table. Only a line of prose may, unless a header follows."""
    columns = {index for cells in rows if len(cells) == width for index, cell in enumerate(cells) if cell}
    filled = [sum(map(bool, cells)) for cells in rows[:_TITLE_ROWS]]
    fits = [used <= len(cells) and filled_width(cells) <= width for cells in rows[:_TITLE_ROWS]]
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


def _has_header(line: int, rows: Rows, request: ReadRequest) -> bool:
    if request.options.header is not None:
        return request.options.header
    first, *rest = rows
    verdict = looks_like_header(first, rest)
    if request.had_header is not None:
        return request.had_header or (bool(verdict) and has_text_over_numbers(first, rest))
    if verdict is None:
        cure = "--skip" if rest and len(first) < len(rest[0]) else "--header or --no-header"
        raise InputError(f"cannot tell whether line {line}, {joined(first)}, names the columns: pass {cure}")
    return verdict
