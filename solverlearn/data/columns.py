"""Deciding whether a column holds bits, numbers, dates or categories, and reading new rows as that."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from solverlearn.core import limits
from solverlearn.core.categories import BIT_WORDS, answers, marked, plain, respelled
from solverlearn.core.column import HALF, Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.numbers import parse_decimal
from solverlearn.core.phrases import listed, quoted
from solverlearn.data import spellings
from solverlearn.data.cells import BITS, RawTable, TextColumn, Unreadable, category_column, cleaned, name_key, settled
from solverlearn.data.dates import as_moments
from solverlearn.data.recipe import DEFAULTS, CellFormat, ReadOptions
from solverlearn.data.spellings import (
    MISSING_MARKS,
    NO_NUMBER,
    PLAIN_NUMBER,
    is_number,
    plain_number,
    without_unit,
    without_zeros,
)

_SAVED_CATEGORIES = 50
_COMPARED_CATEGORIES = 1000
_AMOUNT = r"[-+]?\d[\d.,]* ?([^\d.,+-]{1,8})"


def marks_by_column(table: RawTable, options: ReadOptions) -> tuple[ReadOptions, dict[int, list[str]]]:
    """The options without the marks such as `rating=9`; and those, by the position of their column."""
    places = {str(index + 1): index for index in range(len(table.columns))}
    places |= {name_key(name): index for index, name in enumerate(table.names or ()) if name}
    general, own = [], dict[int, list[str]]()
    for mark in options.missing or ():
        column, equals, text = mark.rpartition("=")
        if equals and name_key(column) in places:
            own.setdefault(places[name_key(column)], []).append(text)
        elif not equals or any(cells.holding(mark.__eq__).any() for cells in table.columns):
            general.append(mark)
    return replace(options, missing=general or None) if options.missing else options, own


class ColumnReader:
    """Types the columns of one table. `formats` says, by position, how each was written."""

    def __init__(
        self,
        table: RawTable,
        notes: list[str],
        options: ReadOptions = DEFAULTS,
        own_marks: Mapping[int, Sequence[str]] | None = None,
    ) -> None:
        """`own_marks` are further marks of a missing cell, each for one column."""
        self._table, self._notes, self._own_marks = table, notes, own_marks or {}
        self._decimal, self._date_format, missing = options.decimal, options.date_format, options.missing
        self._guess_marks = missing is None
        self._marks = (
            {"", *(MISSING_MARKS if table.missing is None else table.missing)} if missing is None else {"", *missing}
        )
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
            if trained.is_of_bits and not same:
                numbers = {text: parse_decimal(text) for text in texts if text}
                column.format.spellings = {t: BITS[x > HALF] for t, x in numbers.items() if x and x != 1}
                texts = [text and column.format.spellings.get(text, text) for text in texts]
            return category_column(name, texts if same else respelled(texts, known), column.cells.codes)
        quick = (
            None
            if (trained.dates or trained.decimal == ",") and not self._table.in_memory
            else self._quick(index, name, trained.missing)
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

    def _quick(self, index: int, name: str, more_marks: Sequence[str] = ()) -> Column | None:
        """Bits, and numbers that the source has read already."""
        cells = self._table.columns[index]
        marks = {*self._marks, *self._own_marks.get(index, ()), *more_marks}
        if cells.numbers is not None and not any(map(is_number, marks)) and self._date_format is None:
            moment = cells.numbers.numbers.moment
            self.formats[index] = CellFormat([""] * cells.numbers.may_be_missing, moment=moment.name if moment else "")
            return settled(replace(cells.numbers, name=name))
        if cells.only(BITS) and marks.isdisjoint(BITS):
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
        column.mark_missing(own := self._own_marks.get(index, ()))
        column.format.missing += [mark for mark in own if mark not in column.format.missing]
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
        categories = category_column(column.name, texts, column.cells.codes, column.cells.order)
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


_STRAY_SHARE = 0.1


def as_numbers(column: TextColumn, required: bool, guess_marks: bool, mark: str | None, new: bool) -> Column | None:
    """None if the column holds categories. `mark` is the decimal mark, if known; `new` rows must agree with it."""
    present = column.present
    if mark != "," and all(map(PLAIN_NUMBER.fullmatch, present)) and not spellings.reads_either_way(present):
        return _column(column, column.texts)
    numeric = set(filter(is_number, present))
    # Beside a minus sign, or with no plain number at all, brackets mean something else.
    is_ledger = required or (bool(numeric) and not any(text[0] == "-" for text in numeric))
    negatives = {t for t in present if t not in numeric and is_ledger and is_number(spellings.sign_first(t))}
    zeros = {text for text in present if spellings.zero_for_dash(text) != text}
    strays = set(present) - numeric - negatives - zeros
    are_amounts = required or not all(re.fullmatch(r"[01]([.,]0+)?", text) for text in numeric | zeros)
    if guess_marks and are_amounts and all(map(NO_NUMBER.fullmatch, strays)):
        column.mark_missing(strays)
    elif strays:
        if numeric or required:
            _judge_strays(column, strays, required)
        return None
    numbers = _in_one_style(column, required, mark, new)
    for odd, what in (negatives, "negative numbers"), (zeros, "0"):
        if numbers is not None and odd:
            column.note(f"has {what} written as {quoted(min(odd))}")
    return None if numbers is None else _column(column, numbers)


def _judge_strays(column: TextColumn, strays: Collection[str], required: bool) -> None:
    """A little text among numbers is a slip; more of it makes the column one of categories."""
    stray_rows, rows = column.rows_with(strays), column.rows_with(set(column.present))
    if required:
        raise column.error(strays, "is not a number")
    if stray_rows <= max(rows > 2, _STRAY_SHARE * rows):
        cure = f"mend it, name it with --missing, or pass {column.categorical}"
        raise column.error(strays, "is not a number, unlike the rest of the column", cure)
    if 2 * stray_rows <= rows:
        column.note(f"is read as categories, for its {quoted(column.cells.text(column.first_row(strays)))}")


def _in_one_style(column: TextColumn, required: bool, known: str | None, new: bool) -> list[str | None] | None:
    """Numbers without their unit and thousands separators, and with a decimal point."""
    split = {text: without_unit(spellings.sign_first(spellings.zero_for_dash(text))) for text in column.present}
    units = {unit for _, unit in split.values()} - {""}
    if len(units) > 1 or (units == {"%"} and any(not unit and bare != "0" for bare, unit in split.values())):
        if required:
            with_unit = {text for text, (_, unit) in split.items() if unit}
            raise column.error(with_unit, "has a unit that other cells of the column do not share", "write all alike")
        column.note(f"is read as categories, for it mixes units: {listed(sorted(units))} or none")
        return None
    read = {mark: {text: plain_number(bare, mark) for text, (bare, _) in split.items()} for mark in ".,"}
    unfit = {mark: {text for text in split if not read[mark][text]} for mark in ".,"}
    if all(unfit.values()):
        earlier, later = sorted(unfit.values(), key=column.first_row)
        other = quoted(column.cells.text(column.first_row(earlier)))
        raise column.error(
            later, f"does not use the same decimal mark as {other}", f"mend it or pass {column.categorical}"
        )
    mark = "," if unfit["."] else "." if unfit[","] else None
    if doubtful := {text for text in split if None is not read["."][text] != read[","][text] is not None}:
        usual = None if any("," in text for text in doubtful) else column.table.usual_decimal
        mark = mark or known or _evident_mark(column.table) or usual
        if mark is None or (new and mark != (known or usual or mark)):  # Or the row would be read otherwise alone.
            cure = "name the decimal mark with --decimal . or --decimal ,"
            raise column.error(doubtful, "could be a decimal or thousands", cure)
    for unit in units:
        column.note(
            "is read in percent: 12% is 12, not 0.12" if unit == "%" else f"is read as numbers, without the {unit}"
        )
    column.format.decimal = mark or ""
    column.format.symbols = "".join(sorted(set("".join(split)).difference("0123456789+-eE", "." * (mark != ","))))
    column.format.symbols += "-" * any(text.endswith("-") for text in split)
    return [text and read[mark or "."][text] for text in column.texts]


def _evident_mark(table: RawTable) -> str | None:
    """The decimal mark of the table's other numbers, if they agree."""
    marks: set[str] = set()
    for cells in table.columns:
        texts = [without_unit(text)[0] for text in cells.texts[:200] if text and text not in spellings.MISSING_MARKS]
        fitting = [mark for mark in ".," if all(plain_number(text, mark) for text in texts)]
        marks.update(fitting if len(fitting) == 1 else ())
    return marks.pop() if len(marks) == 1 else None


def _column(column: TextColumn, numbers: Sequence[str | None]) -> Column:
    floats = np.array([float(text or "nan") for text in numbers])
    if spellings.fits_float_range(floats) and all(_is_float(text) for text in numbers if text):
        return Column.of_floats(column.name, floats).take(column.cells.codes.astype(np.intp))
    values = [None if text is None else parse_decimal(text) for text in numbers]
    if refused := {text for text, value in zip(column.texts, values, strict=True) if text and value is None}:
        most = f"{limits.DECIMAL_DIGITS} digits and an exponent of ±{limits.DECIMAL_EXPONENT}"
        raise column.error(refused, f"is past the limits of {most}")
    return Column.of_decimals(column.name, values, column.cells.codes)


def _is_float(text: str) -> bool:
    """Whether a number is exactly the shortest decimal of its float."""
    number = float(text) if len(text) > spellings.FLOAT_DIGITS or "e" in text or "E" in text else None
    return number is None or repr(number) == text or (len(text) <= spellings.FLOAT_DIGITS and number != 0)
