"""Finding where a table starts among titles, blank rows and comments, and whether its first row names the columns."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, quoted
from solverlearn.data.cells import RawTable, Record, cleaned, gathered, name_key
from solverlearn.data.recipe import FileLayout, ReadOptions
from solverlearn.data.spellings import MISSING_MARKS, NO_NUMBER, amounts_in, is_number

Rows = Sequence[Sequence[str]]


@dataclass
class ReadRequest:
    options: ReadOptions
    label_of: Callable[[RawTable], int | None]
    """Finds the column of labels."""
    layout: FileLayout = field(default_factory=FileLayout)
    replay: bool = False
    """Whether the layout is known, and not to be worked out."""
    notes: list[str] = field(default_factory=list)

    # For a file to which a result is applied:
    names: Collection[str] = ()
    """The result's columns, as `name_key` spells them."""
    had_header: bool | None = None
    every_row: bool = False
    """Whether any row that could be data counts, as it must if predictions are to line up with rows."""
    released_rows: int | None = None
    """How many rows the first release read in this file."""
    categories: Collection[str] = ()
    """Those that its columns are known to hold."""

    ragged: dict[int, list[str]] = field(default_factory=dict)
    """By line, the rows that are not of the table's width."""

    of_points: bool = False
    """Whether the rows have no labels, and no result to say what they should hold."""
    keeps_cubes: bool = False
    """Whether a PLA is wanted as it is written, with a row for each cube."""
    pla_type: str | None = None
    enumerated: bool = False
    """Whether the rows were listed from cubes."""
    encoding_is_stated: bool = True
    """If not, the options' encoding is only that of another file."""

    @property
    def replays_rows(self) -> bool:
        """A row that training passed over for want of a label may still be one to predict."""
        return self.replay and not self.every_row

    def knows(self, cells: Iterable[str]) -> bool:
        """Whether each filled cell is a known category or a stated mark for a missing one, which makes a row data."""
        return all(not cell or cell in self.categories or cell in (self.options.missing or ()) for cell in cells)


_HEAD_ROWS = 400
_TITLE_ROWS = 30
_MOST_CAPTIONS = 3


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
    if captions := _captions(rows[start + 1 :], request):
        about = "gives units" if captions == 1 else "describes the columns"
        request.notes += [f"skipped line {n}, which {about}: {joined(x)}" for n, x in head[start + 1 :][:captions]]
        start += captions
    layout.first_line = head[start][0] + 1 + "".join(rows[start]).count("\n")


def _captions(rows: Rows, request: ReadRequest) -> int:
    """How many rows under the header only describe the columns: by their units, or by a survey's questions."""
    if rows and not request.knows(rows[0]) and is_units(rows[0], rows[1:], request.every_row):
        return 1
    wordy = list(takewhile(lambda row: all(cell and _is_word(cell) for cell in row), rows[:_MOST_CAPTIONS]))
    rest = rows[len(wordy) :]
    are_new = not any(request.knows([x]) or x in _values(index, rest) for row in wordy for index, x in enumerate(row))
    over_numbers = sum(_holds_numbers(index, rest) for row in wordy for index in range(len(row)))
    return len(wordy) if are_new and over_numbers > 1 else 0


def _is_word(cell: str) -> bool:
    return not (cell in MISSING_MARKS or NO_NUMBER.fullmatch(cell) or cell[0].isdigit() or amounts_in(cell))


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


_ANSWERS = {"yes", "no", "true", "false", "+", "-"}
_DASHES = ("-", "--", "\u2013", "—")
_BITS, _OPEN = set("01"), set("Xx-dD")


def looks_like_header(first: Sequence[str], rest: Rows) -> bool | None:
    """None where the evidence points both ways.

    Each column votes. Text above numbers is strong evidence of a name, and text that never recurs is weak evidence.
    A number, a `no` above a `yes`, or a value that recurs below is evidence of data.
    """
    if _is_cube(first, rest):
        return False
    strong = weak = recurring = answers = 0
    numbers = []
    for index, cell in enumerate(first):
        if not cell:
            continue
        below = [row[index] for row in rest if index < len(row) and row[index]]
        values = set(below).difference(MISSING_MARKS)
        if is_number(cell):
            numbers.append(cell)
        elif cell.casefold() in _ANSWERS and values and {value.casefold() for value in values} <= _ANSWERS:
            answers += 1
        elif cell in MISSING_MARKS:
            recurring += 1
        elif (
            2 * sum(map(is_number, values)) > len(values)
            and 4 * below.count(cell) <= len(below)
            and (cell not in values or list(first) in rest)
        ):
            strong += 1
        elif cell.casefold() in map(str.casefold, values):
            recurring += 1
        else:
            weak += 1
    if numbers:
        counts_up = _counts_up(numbers)
        if strong:
            return True if (counts_up and len(numbers) > 1) or strong > len(numbers) + recurring else None
        last_is_new = bool(rest) and all(row[-1:] != first[-1:] for row in rest)
        return None if counts_up and len(numbers) > 2 and last_is_new else False
    if answers:
        return None if strong else False
    if not recurring or (strong and strong + weak >= recurring):
        return True
    if strong:
        return None
    names = first[1:-1] if len(first) > 2 and not (first[0] or first[-1]) else first  # A Markdown row's outer bars.
    if recurring > weak or len(set(names)) < len(names):
        return False
    return True if weak >= 2 * recurring else None


def has_text_over_numbers(first: Sequence[str], rest: Rows) -> bool:
    return bool(rest) and not any(map(is_number, first)) and any(map(is_number, rest[0]))


def is_units(row: Sequence[str], rest: Rows, every_row: bool) -> bool:
    """Whether a row under the header holds only words such as `kg` above columns of numbers, and dashes for none."""
    if not rest:
        return False
    filled = {index: cell for index, cell in enumerate(row) if cell}
    words = {index: cell for index, cell in filled.items() if cell not in _DASHES}
    if not words:  # It is data where signs are the values of these columns, or mark their missing cells.
        signed = sum(not _values(index, rest).isdisjoint(("+", cell)) for index, cell in filled.items())
        return not every_row and len(row) > 1 and 2 * signed < len(filled)
    return (
        all(map(_is_word, words.values()))
        and all(_holds_numbers(index, rest) or cell[0] + cell[-1] in ("()", "[]") for index, cell in words.items())
        and any(_holds_numbers(index, rest) for index in words)
        and (len(filled) < len(row) or len(row) > 2)
    )


def _is_cube(first: Sequence[str], rest: Rows) -> bool:
    """As `X,0,1` is, above other lines of a truth table."""
    has_both = not _BITS.isdisjoint(first) and not _OPEN.isdisjoint(first)
    return has_both and bool(rest) and set(first).union(*rest) <= {*_BITS, *_OPEN, ""}


def _values(index: int, rows: Rows) -> set[str]:
    return {row[index] for row in rows if index < len(row)}


def _holds_numbers(index: int, rows: Rows) -> bool:
    values = _values(index, rows).difference(MISSING_MARKS, _DASHES, [""])
    return bool(values) and all(map(is_number, values))


def _counts_up(numbers: Sequence[str]) -> bool:
    """As years do, and the default column names of a data frame."""
    return all(n.isdecimal() and len(n) < 10 for n in numbers) and all(
        int(a) + 1 == int(b) for a, b in pairwise(numbers)
    )
