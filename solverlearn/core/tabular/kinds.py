"""Deciding what a column holds, and reading new rows as that."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from solverlearn.core.categories import BIT_WORDS, answers, marked, plain, respelled
from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import quoted
from solverlearn.core.tabular.amounts import as_numbers
from solverlearn.core.tabular.cells import BITS, category_column, cleaned, settled
from solverlearn.core.tabular.dates import as_moments
from solverlearn.core.tabular.spellings import MISSING_MARKS, is_number, without_zeros
from solverlearn.core.tabular.table import RawTable
from solverlearn.core.tabular.text_column import CellFormat, TextColumn, Unreadable

_SAVED_CATEGORIES = 50
_COMPARED_CATEGORIES = 1000
_AMOUNT = r"[-+]?\d[\d.,]* ?([^\d.,+-]{1,8})"


class ColumnReader:
    """Types the columns of one table. `formats` says, by position, how each was written."""

    def __init__(
        self,
        table: RawTable,
        notes: list[str],
        missing: Sequence[str] | None = None,
        decimal: str | None = None,
        date_format: str | None = None,
    ) -> None:
        self._table, self._notes, self._decimal, self._date_format = table, notes, decimal, date_format
        self._guess_marks = missing is None
        self._marks = (
            {"", *(MISSING_MARKS if table.missing is None else table.missing)} if missing is None else {"", *missing}
        )
        self._numbers_are_plain = not any(map(is_number, self._marks)) and date_format is None
        self.formats: dict[int, CellFormat] = {}

    @property
    def marks_met(self) -> set[str]:
        return {mark for each in self.formats.values() for mark in each.missing}

    def feature(self, index: int, name: str, kind: Kind | None = None) -> Column:
        """A column of the kind that is given or declared, or else of the kind that its cells suggest."""
        kind = kind or self._table.columns[index].kind
        quick = self._quick(index, name)
        if quick is not None and (kind is not Kind.CATEGORY or quick.kind is Kind.BOOLEAN):
            return quick
        ordered = None if kind is Kind.CATEGORY else self._ordered(index, name, required=kind is not None)
        if ordered is not None:
            return ordered
        column = self._text_column(index, name)
        categories = self._categories(column, declared=kind is not None)
        units = {each and each[1] for each in (re.fullmatch(_AMOUNT, text) for text in column.present[:100])}
        if kind is None and len(categories.levels) > 2 and len(units) == 1 and (unit := units.pop()):
            column.note(f"holds amounts in {unit!r}, which are read as categories; for thresholds, give plain numbers")
        return categories

    def labels(self, index: int, name: str) -> Column:
        """Labels keep the user's spelling."""
        cells = self._table.columns[index]
        return self._categories(self._text_column(index, name), declared=cells.kind is Kind.CATEGORY, labels=True)

    def as_trained(
        self, index: int, name: str, kind: Kind, trained: CellFormat, tested: Collection[str] = (), same: bool = False
    ) -> Column:
        """A column of new rows, in which no row bears on another. `tested` holds the categories that a concept names.

        If they are the `same` rows as in training, nothing is read otherwise than `trained` says.
        """
        if kind is Kind.CATEGORY:
            known = {*marked(trained.categories), *tested}
            column = self._text_column(index, name, trained.missing if same else self._marks - known)
            column.mark_missing(trained.missing)
            texts = [trained.spellings.get(text, text) if text else text for text in column.texts]
            return category_column(name, texts if same else respelled(texts, known), column.cells.codes)
        quick = (
            None
            if (trained.dates or trained.decimal == ",") and not self._table.in_memory
            else self._quick(index, name)
        )
        if quick is not None:
            found = quick.numbers.moment.name if quick.numbers.moment else ""
            if found != trained.moment and quick.kind is not Kind.CATEGORY and self._table.count:
                raise InputError(f"column {name!r} must hold {trained.moment or 'number'}s, as it did in training")
            return quick
        column = self._text_column(index, name, {*self._marks, *trained.missing}, ordered=True)
        if trained.moment:
            ordered = as_moments(column, None if same else self._date_format, trained.dates, trained.moment)
        else:
            if kind is Kind.BOOLEAN:
                column.texts = [text and str(BIT_WORDS.get(text.casefold(), text)) for text in column.texts]
            mark = trained.decimal if same else self._decimal or trained.decimal
            ordered = as_numbers(column, True, self._guess_marks, mark or None, new=not same)
        assert ordered is not None
        return settled(ordered)

    def _quick(self, index: int, name: str) -> Column | None:
        """Bits, and numbers that the source has read already."""
        cells = self._table.columns[index]
        if cells.numbers is not None and self._numbers_are_plain:
            moment = cells.numbers.numbers.moment
            self.formats[index] = CellFormat([""] * cells.numbers.may_be_missing, moment=moment.name if moment else "")
            return settled(replace(cells.numbers, name=name))
        if cells.only(BITS) and self._marks.isdisjoint(BITS):
            return Column.of_bits(name, cells.codes if cells.texts == BITS else cells.holding("1".__eq__))
        return None

    def _text_column(
        self, index: int, name: str, marks: Collection[str] | None = None, ordered: bool = False
    ) -> TextColumn:
        column = TextColumn(self._table, index, name, self._notes)
        marks = self._marks if marks is None else marks
        if self._table.in_memory and ordered:
            column.texts = list(map(cleaned, column.present))
        column.mark_missing({""} & set(marks) if self._table.in_memory and not ordered else marks)
        self.formats[index] = column.format
        return column

    def _ordered(self, index: int, name: str, required: bool) -> Column | None:
        """Numbers, dates or durations."""
        column = self._text_column(index, name, ordered=True)
        try:
            ordered = None if required else as_moments(column, self._date_format)
            ordered = ordered or as_numbers(column, required, self._guess_marks, self._decimal, new=False)
        except Unreadable as error:
            if not self._table.in_memory:
                raise
            self._notes.append(f"{error.complaint}, so the column is read as categories; convert it for thresholds")
            return None
        if ordered is None or (self._table.in_memory and not column.present):
            return None
        if moment := ordered.numbers.moment:
            column.format.moment = moment.name
            return ordered
        ordered = settled(ordered)
        if ordered.kind is not Kind.NUMBER:
            column.format.categories = ordered.level_texts() if ordered.kind is Kind.CATEGORY else []
            column.format.spellings = {
                t: ordered.level_texts()[ordered.codes[column.first_row([t])]] for t in column.present if t not in BITS
            }
        elif not required and (doubt := _sign_of_codes(column.present)):
            if self._table.in_memory:
                column.note(f"is read as categories, since {doubt}; convert it for thresholds")
                return None
            column.note(f"is read as numbers, although {doubt} ({column.categorical})")
        return ordered

    def _categories(self, column: TextColumn, declared: bool, labels: bool = False) -> Column:
        """Only yes and no have several spellings, and among labels whole numbers. Declared values have none."""
        distinct = set(column.present)
        meanings: dict[str, object] = {} if declared else dict(answers(distinct))
        if labels and not declared and not meanings and all(map(is_number, distinct)):
            meanings = {text: without_zeros(text.removeprefix("+")) for text in distinct}
        chosen: dict[object, str] = {}
        if len(set(meanings.values())) < len(meanings):
            uses = dict(zip(column.texts, np.bincount(column.cells.codes, minlength=len(column.texts)), strict=True))
            for text in sorted(meanings, key=lambda text: (-uses[text], len(text), text)):
                if (spelling := chosen.setdefault(meanings[text], text)) != text:
                    column.format.spellings[text] = spelling
            column.note(
                f"has {', '.join(f'{quoted(a)} read as {quoted(b)}' for a, b in column.format.spellings.items())}"
            )
        texts = [column.format.spellings.get(text, text) if text else text for text in column.texts]
        categories = category_column(column.name, texts, column.cells.codes)
        levels = categories.level_texts()
        column.format.categories = list(map(str, levels)) if len(levels) <= _SAVED_CATEGORIES else []
        alike: dict[str, str] = {}
        for text in levels if len(levels) < _COMPARED_CATEGORIES and not declared else ():
            other = alike.setdefault(plain(unicodedata.normalize("NFKC", cleaned(text))).rstrip("."), text)
            if other != text:
                column.note(f"has both {quoted(other)} and {quoted(text)}, which count as different")
                break
        return categories


def _sign_of_codes(numbers: Sequence[str]) -> str | None:
    """Why some numbers may be codes, which reading them as amounts would merge or put in order."""
    first: dict[str, str] = {}
    for text in numbers[:_COMPARED_CATEGORIES]:
        if re.fullmatch(r"0\d{2,}", text):
            return f"{quoted(text)} looks like a code"
        if "." in plain(text) and (other := first.setdefault(plain(text), text)) != text:
            return f"{quoted(other)} and {quoted(text)} would be one number"
    return None
