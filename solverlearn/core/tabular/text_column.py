"""One column while it is being typed, and the record of how that went."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import quoted
from solverlearn.core.tabular.spellings import without_zeros
from solverlearn.core.tabular.table import RawTable


@dataclass
class CellFormat:
    """How a column's cells were written. A result saves it, so that new rows are read in the same way."""

    missing: list[str] = field(default_factory=list)
    """The texts that were read as missing."""
    decimal: str = ""
    """The decimal mark, where the numbers were not plain."""
    symbols: str = ""
    """The characters in those numbers that a plain one would not have, with "-" only where it came last."""
    moment: str = ""
    """"date" or "duration", for such a column."""
    dates: list[str] = field(default_factory=list)
    """The dates' formats for `strptime`, or "iso"."""
    example: str = ""
    """The longest of the dates or durations, as it was written."""
    categories: list[str] = field(default_factory=list)
    """All of them, if they are few."""
    spellings: dict[str, str] = field(default_factory=dict)
    """The texts that were read as another: `Y` as `yes`."""

    def written(self, categories: Collection[str]) -> list[str]:
        """The categories, and the texts that were read as one of them."""
        return [*categories, *(spelling for spelling, meaning in self.spellings.items() if meaning in categories)]


def formats_json(formats: Mapping[str, CellFormat]) -> dict[str, Any]:
    """The part of a result's `reading` that holds whatever is not the default."""
    saved = {name: {key: value for key, value in vars(each).items() if value} for name, each in formats.items()}
    return {"formats": {name: each for name, each in saved.items() if each}}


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
