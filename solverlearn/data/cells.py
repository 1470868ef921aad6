"""Cells as a reader finds them, before they have a kind or a role, and the columns that are built from them."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.categories import marked, ordered
from solverlearn.core.column import MISSING, Codes, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.numbers import Numbers
from solverlearn.core.phrases import quoted
from solverlearn.data.recipe import CellFormat
from solverlearn.data.spellings import without_zeros

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

BITS = ("0", "1")
_BLOCK_BYTES = 1 << 17
PADDING = "\0\x1a\t\n\v\f\r \xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell i is `texts[codes[i]]`. An empty text is a missing cell. `kind` is set where the source declares one."""

    texts: Sequence[str]
    codes: Codes
    kind: Kind | None = None
    numbers: Column | None = None
    """The cells as numbers, where the source had a quick way to them."""
    order: Sequence[str] = ()
    """The categories from lowest to highest, where the source ranks them."""

    def text(self, row: int) -> str:
        return self.texts[int(self.codes[row])]

    def holding(self, test: Callable[[str], object]) -> NDArray[np.bool_]:
        """Which rows pass a test. Among numbers that are read already, only an empty cell is put to it."""
        if self.numbers is not None:
            return np.equal(self.numbers.codes, MISSING) if test("") else np.zeros(len(self.codes), np.bool_)
        return np.array([bool(test(text)) for text in self.texts], np.bool_)[self.codes]

    def only(self, texts: Collection[str]) -> bool:
        return all(text in texts for text in self.texts)

    def take(self, rows: NDArray[np.intp]) -> "Cells":
        if self.numbers is not None:
            return replace(self, codes=self.codes[rows], numbers=compacted(self.numbers.take(rows)))
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return replace(self, texts=[self.texts[code] for code in used.tolist()], codes=codes)


class Lazy(Sequence[Item]):
    """Items that are each made when asked for."""

    def __init__(self, length: int, make: Callable[[int], Item]) -> None:
        self._range, self._make = range(length), make

    def __len__(self) -> int:
        return len(self._range)

    def __getitem__(self, index: Any) -> Any:
        return list(map(self._make, self._range[index])) if isinstance(index, slice) else self._make(self._range[index])

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (self[:],)


def cleaned(text: str) -> str:
    """Without padding, and with one spelling for each accented letter."""
    text = text.strip(PADDING)
    return text if text.isascii() else "-" if text == "−" else unicodedata.normalize("NFC", text)


def name_key(name: str) -> str:
    return " ".join(cleaned(name).casefold().split())


def factorize(cells: Sequence[Key]) -> tuple[list[Key], Codes]:
    """The distinct cells in order of first appearance, and each cell's place among them."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), code_type(len(places)), len(cells))


def code_type(levels: int) -> type[np.signedinteger[Any]]:
    """Small codes, with room for the arithmetic that learners do on them."""
    return np.int8 if levels <= 2 else np.int32


def category_column(name: str, texts: Sequence[str | None], codes: Codes, order: Sequence[str] = ()) -> Column:
    """Cell i is `texts[codes[i]]`. The texts may repeat and come in any order; None is missing."""
    distinct = {text for text in texts if text is not None}
    levels = marked([text for text in order if text in distinct] if order else ordered(distinct))
    rank: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    ranks = np.array([*(rank.get(text, MISSING) for text in texts), MISSING], code_type(len(levels)))
    return replace(Column.of_categories(name, levels, ranks[codes]), ranked=bool(order))


def settled(column: Column) -> Column:
    """A column of numbers in its final kind: 0/1 is Boolean, or categories if it has missing cells."""
    values = column.numbers
    if column.kind is Kind.BOOLEAN or values.moment or not all(values[i] in (0, 1) for i in range(len(values))):
        return column
    if column.may_be_missing:
        return category_column(column.name, column.level_texts(), column.codes)
    return Column.of_bits(column.name, (values.floats == 1)[column.codes])


def compacted(column: Column) -> Column:
    """The column as if the levels that no cell holds had never been there."""
    if column.kind is Kind.BOOLEAN:
        return column
    used = np.unique(column.codes[column.codes != MISSING])
    codes = np.where(column.codes == MISSING, MISSING, used.searchsorted(column.codes)).astype(np.int32)
    if not isinstance(column.levels, Numbers):
        kept = Column.of_categories(column.name, [column.levels[code] for code in used], codes)
        return replace(kept, ranked=column.ranked)
    decimals = column.levels.decimals and [column.levels[code] for code in used]
    levels = replace(column.levels, floats=column.levels.floats[used], decimals=decimals)
    return settled(Column(column.name, Kind.NUMBER, levels, codes, bool((codes == MISSING).any())))


def default_names(count: int) -> list[str]:
    return [f"x{number}" for number in range(1, count + 1)]


def unlike(given: Sequence[str] | None, defaults: Sequence[str]) -> list[str]:
    """Default names that none of the given ones has: beside the inputs x and y, the output is `y_`."""
    taken, names = set(given or ()), list(defaults)
    while not taken.isdisjoint(names):
        names = [f"{name}_" for name in names]
    return names


def transposed(matrix: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """A copy with one contiguous line for each column, made in blocks that stay in the cache."""
    lines = np.empty(matrix.shape[::-1], dtype)
    step = max(64, _BLOCK_BYTES // max(1, matrix.shape[1] * matrix.itemsize))
    for start in range(0, len(matrix), step):
        lines[:, start : start + step] = matrix[start : start + step].T
    return lines


DIVIDERS = ("->", "=>", "→", "↦", ":", "│", "|")


@dataclass(frozen=True, eq=False)
class RawTable:
    columns: Sequence[Cells]
    names: Sequence[str] | None
    lines: NDArray[np.int64] = field(default_factory=lambda: np.zeros(0, np.int64))
    """The line of the file on which each row starts, if rows have lines."""
    description: str = ""
    label: int | None = None
    """The column of labels, where the format fixes it."""
    weight: int | None = None
    outputs: int = 0
    """How many of the last columns are outputs of a circuit, in which a missing cell is a don't-care."""
    sparse: bool = False
    """Whether a column that the file never mentions is all 0."""
    missing: tuple[str, ...] | None = None
    """The marks of a missing cell, where the format fixes them."""
    usual_decimal: str | None = "."
    """How to read 1.234 when nothing else tells."""
    in_memory: bool = False
    """A data frame could have held numbers and missing cells, so its text stays text in any doubt."""

    @property
    def count(self) -> int:
        return len(self.columns[0].codes)

    @property
    def used(self) -> list[int]:
        """The columns, without those that have neither name nor value, or only a divider such as `->`."""

        def is_filler(name: str, texts: Sequence[str]) -> bool:
            is_divider = len(texts) == 1 and texts[0] in DIVIDERS and name in ("", texts[0])
            return is_divider or not (name or any(texts))

        names = self.names or [""] * len(self.columns)
        return [index for index, cells in enumerate(self.columns) if not is_filler(names[index], cells.texts)]

    def take(self, rows: NDArray[np.intp]) -> "RawTable":
        return replace(self, columns=[cells.take(rows) for cells in self.columns], lines=self.lines[rows])

    def name(self, column: int) -> str | None:
        """None without a header. A column that the header leaves blank is called after its position."""
        if not self.names or self.names[column]:
            return self.names[column] if self.names else None
        name = f"column {column + 1}"
        while name in self.names:
            name += "'"
        return name

    def title(self, column: int) -> str:
        name = self.names[column] if self.names else ""
        return f"column {name!r}" if name else f"column {column + 1}"

    def place(self, row: int, column: int) -> str:
        line = "" if not len(self.lines) or self.lines[row] == row + 1 else f" (line {self.lines[row]})"
        return f"row {row + 1}{line}, {self.title(column)}"


Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_BLOCK_CELLS = 100_000


def require_room(rows: int, columns: int) -> None:
    limits.require(columns, limits.COLUMNS, "columns")
    limits.require(rows * columns, limits.CELLS, "cells")


def gathered(records: Iterable[Sequence[str]], width: int) -> list[Cells]:
    """Records of equal length as columns. Only one block of them is in memory at a time."""
    require_room(0, width)
    places: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(width)]
    blocks: list[list[Codes]] = [[np.empty(0, np.int8)] for _ in range(width)]
    remaining, rows = iter(records), 0
    while block := list(islice(remaining, max(32, _BLOCK_CELLS // width))):
        rows += len(block)
        require_room(rows, width)
        for place, coded, cells in zip(places, blocks, zip(*block, strict=True), strict=True):
            codes = np.fromiter(map(place.__getitem__, cells), np.int32, len(cells))
            coded.append(codes.astype(code_type(len(place)), copy=False))
    return [
        Cells([cleaned(text) for text in place], np.concatenate(coded))
        for place, coded in zip(places, blocks, strict=True)
    ]


class Unreadable(InputError):
    """A cell that is unlike the rest of its column. The cure is for a file."""

    def __init__(self, complaint: str, cure: str = "") -> None:
        super().__init__(f"{complaint}; {cure}" if cure else complaint)
        self.complaint = complaint


class TextColumn:
    """`texts` are the distinct cells, with None for the missing ones. `format` is filled in as they are read."""

    def __init__(self, table: RawTable, index: int, name: str, notes: list[str]) -> None:
        self.table, self.index, self.name, self._notes = table, index, name, notes
        self.cells, self.format = table.columns[index], CellFormat()
        self.texts: list[str | None] = list(self.cells.texts)
        self.categorical = f"--categorical {quoted(name) if table.in_memory else index + 1}"

    @property
    def present(self) -> list[str]:
        return [text for text in self.texts if text is not None]

    @cached_property
    def counts(self) -> list[int]:
        return list(np.bincount(self.cells.codes, minlength=len(self.texts)).tolist())

    def rows_with(self, texts: Collection[str]) -> int:
        return sum(count for text, count in zip(self.texts, self.counts, strict=True) if text in texts)

    def mark_missing(self, marks: Collection[str]) -> None:
        """The mark `-999` covers `-999.0` too."""
        whole = {without_zeros(mark) for mark in marks if mark[-1:].isdigit()}
        met = {text for text in self.present if text in marks or (whole and without_zeros(text) in whole)}
        self.format.missing += sorted(met)
        self.texts = [None if text in met else text for text in self.texts]

    def note(self, text: str) -> None:
        self._notes.append(f"{self.table.title(self.index)} {text}")

    def first_row(self, texts: Collection[str]) -> int:
        return int(np.array([text in texts for text in self.texts])[self.cells.codes].argmax())

    def error(self, texts: Collection[str], complaint: str, cure: str = "") -> Unreadable:
        """About the first row that holds one of the texts."""
        row = self.first_row(texts)
        return Unreadable(f"{self.table.place(row, self.index)}: {quoted(self.cells.text(row))} {complaint}", cure)
