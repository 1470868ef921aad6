"""A column as it arrives, and the three kinds of column that it can become."""

import unicodedata
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.categories import marked, ordered
from solverlearn.core.column import MISSING, Codes, Column, Kind
from solverlearn.core.numbers import Numbers

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

BITS = ("0", "1")
_PADDING = "\0\x1a\t\n\v\f\r \xa0\u2007\u2009\u200b\u202f\u3000\ufeff"


@dataclass(frozen=True, eq=False)
class Cells:
    """Cell i is `texts[codes[i]]`. An empty text is a missing cell. `kind` is set where the source declares one."""

    texts: Sequence[str]
    codes: Codes
    kind: Kind | None = None
    numbers: Column | None = None
    """The cells as numbers, where the source had a quick way to them."""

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
    text = text.strip(_PADDING)
    return text if text.isascii() else "-" if text == "−" else unicodedata.normalize("NFC", text)


def factorize(cells: Sequence[Key]) -> tuple[list[Key], Codes]:
    """The distinct cells in order of first appearance, and each cell's place among them."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), code_type(len(places)), len(cells))


def code_type(levels: int) -> type[np.signedinteger[Any]]:
    """Small codes, with room for the arithmetic that learners do on them."""
    return np.int8 if levels <= 2 else np.int32


def category_column(name: str, texts: Sequence[str | None], codes: Codes) -> Column:
    """Cell i is `texts[codes[i]]`. The texts may repeat and come in any order; None is missing."""
    levels = marked(ordered({text for text in texts if text is not None}))
    rank: dict[str | None, int] = {level: code for code, level in enumerate(levels)}
    ranks = np.array([*(rank.get(text, MISSING) for text in texts), MISSING], code_type(len(levels)))
    return Column.of_categories(name, levels, ranks[codes])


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
        return Column.of_categories(column.name, [column.levels[code] for code in used], codes)
    decimals = column.levels.decimals and [column.levels[code] for code in used]
    levels = replace(column.levels, floats=column.levels.floats[used], decimals=decimals)
    return settled(Column(column.name, Kind.NUMBER, levels, codes, bool((codes == MISSING).any())))
