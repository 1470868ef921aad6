"""What every reader makes of a file: columns of text, not yet given a kind or a role."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.cells import code_type
from solverlearn.core.column import Codes, Column, Kind
from solverlearn.io.readers.options import ReadOptions

BITS = ("0", "1")

_DIVIDERS = ("->", "=>", "→", "↦", ":", "│")
_BLOCK_CELLS = 100_000
_PADDING = "\0\x1a\t\n\v\f\r \xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell i is `texts[codes[i]]`. An empty text is a missing cell. `kind` is set where the file declares one."""

    texts: Sequence[str]
    codes: Codes
    kind: Kind | None = None
    numbers: Column | None = None
    """The cells as numbers, where a reader had a quick way to them."""

    def first_row(self, texts: Collection[str]) -> int:
        return int(np.array([text in texts for text in self.texts])[self.codes].argmax())

    def text(self, row: int) -> str:
        return self.texts[int(self.codes[row])]


@dataclass(frozen=True, eq=False)
class Table:
    columns: Sequence[Cells]
    names: Sequence[str] | None
    lines: NDArray[np.int64] | None
    """The line of the file on which each row starts."""
    description: str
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
    """How to read 1.234 when nothing else in the file tells."""

    @property
    def count(self) -> int:
        return len(self.columns[0].codes)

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
        line = "" if self.lines is None or self.lines[row] == row + 1 else f" (line {self.lines[row]})"
        return f"row {row + 1}{line}, {self.title(column)}"

    def is_filler(self, column: int) -> bool:
        """Whether a column has neither a name nor a value, as after a separator at the end of each line, or only a
        divider such as `->` from top to bottom."""
        name, texts = self.names[column] if self.names else "", self.columns[column].texts
        if len(texts) == 1 and texts[0] in _DIVIDERS:
            return name in ("", texts[0])
        return not name and not any(texts)


@dataclass(frozen=True)
class Request:
    """What a reader is told, and `notes` for what it has to tell.

    When a result is applied to a file, `names` holds the columns that it knows, as `name_key` spells them, and
    `had_header` says whether the file that it was learned from named them.
    """

    options: ReadOptions
    notes: list[str] = field(default_factory=list)
    names: frozenset[str] = frozenset()
    had_header: bool | None = None
    every_row: bool = False
    """Whether a row of empty cells amid the others counts, as it must if predictions are to line up with rows."""


def cleaned(text: str) -> str:
    """Without padding, and with one spelling for each accented letter."""
    text = text.strip(_PADDING)
    return text if text.isascii() else "-" if text == "−" else unicodedata.normalize("NFC", text)


def name_key(name: str) -> str:
    return " ".join(cleaned(name).casefold().split())


def quoted(text: str) -> str:
    """A cell or a line as a message shows it."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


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


def sparse_cells(count: int, rows: Sequence[int], texts: Sequence[str], default: str) -> Cells:
    """A column that holds `default` wherever it is not given."""
    given = [default, *texts] if len(rows) < count else texts
    places = {text: place for place, text in enumerate(dict.fromkeys(given))}
    codes = np.zeros(count, code_type(len(places)))
    codes[np.array(rows, np.intp)] = [places[text] for text in texts]
    return Cells(list(places), codes)
