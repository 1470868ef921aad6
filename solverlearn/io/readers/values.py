"""From a table's text to columns of numbers, categories and labels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.cells import category_column, settled
from solverlearn.core.column import Column, Kind
from solverlearn.core.errors import InputError
from solverlearn.core.labels import plain, respelled, truth
from solverlearn.core.numbers import parse_decimal
from solverlearn.core.phrases import listed
from solverlearn.io.readers.spellings import (
    FLOAT_DIGITS,
    MISSING_MARKS,
    NO_NUMBER,
    PLAIN_NUMBER,
    fits_float_range,
    is_number,
    plain_number,
    reads_either_way,
    sign_first,
    without_unit,
    without_zeros,
    zero_for_dash,
)
from solverlearn.io.readers.table import BITS, Request, Table, quoted

Texts = Sequence[str | None]
"""A column's distinct cells, with None for those that are missing."""

_BIT = re.compile(r"([01])(?:[.,]0+)?")
_PADDED = re.compile(r"0\d{2,}")
_SYNONYMS = [{"yes", "no", "y", "n"}, {"true", "false", "t", "f"}, {"yes", "no", "true", "false"}]
_OTHER_ANSWERS = {"ja", "nein", "nee", "nej", "oui", "non", "si", "sí", "sì", "no", "sim", "não", "wahr", "falsch"}
_STRAY_SHARE = 0.1


class Values:
    """Reads the columns of one table, and remembers the conventions that it met."""

    def __init__(self, table: Table, request: Request) -> None:
        self._table, self._notes = table, request.notes
        given = request.options.missing
        self._marks = {"", *(given if given is not None else MISSING_MARKS if table.missing is None else table.missing)}
        self._numeric_marks = {without_zeros(mark) for mark in self._marks if is_number(mark)}
        self._guess_marks = given is None
        self.decimal = request.options.decimal
        self.marks_met: set[str] = set()
        self.commas_met = False
        self.percentages: set[int] = set()

    def feature(self, index: int, name: str, kind: Kind | None = None, known: Collection[str] = ()) -> Column:
        """A column of the given kind, or else of the kind that its cells suggest.

        `known` holds categories that a concept tests for, whose spelling the column then follows.
        """
        cells = self._table.columns[index]
        if len(cells.texts) <= 2 and set(cells.texts) <= set(BITS) - self._numeric_marks and not known:
            is_one = np.array([text == "1" for text in cells.texts], np.int8)
            return Column.of_bits(name, cells.codes if cells.texts == BITS else is_one[cells.codes])
        if cells.numbers is not None and kind is not Kind.CATEGORY and not self._numeric_marks:
            self.marks_met |= {""} if cells.numbers.may_be_missing else set()
            return replace(cells.numbers, name=name)
        texts, kind = self._texts(index, known), kind or cells.kind
        if kind is Kind.BOOLEAN:
            texts = [text if text is None or truth(text) is None else _as_bit(text) for text in texts]
        if kind is not Kind.CATEGORY and (numbers := self._numbers(index, texts, required=kind is not None)):
            column = settled(self._number_column(index, name, numbers))
            if column.kind is not Kind.CATEGORY or kind is not None:
                return column
        if all(text is None or _BIT.fullmatch(text) for text in texts):
            texts = [text and text[0] for text in texts]
            if None not in texts and not known:
                return Column.of_bits(name, np.array([text == "1" for text in texts], np.int8)[cells.codes])
        if answers := {text.casefold(): text for text in known if text.casefold() in _OTHER_ANSWERS}:
            texts = [text if text is None or text in known else answers.get(text.casefold(), text) for text in texts]
        return category_column(name, respelled(self._categories(index, texts), known), cells.codes)

    def labels(self, index: int, name: str) -> Column:
        """Labels keep the user's spelling; `1`, `+1` and `1.0` are one label, and so are `Spam` and `spam`."""
        given = self._texts(index)
        texts = self._unified(index, given, lambda text: plain(text) if len(text) > 1 or is_number(text) else text)
        for old, new in zip(given, texts, strict=True):
            if old and new and old != new and not is_number(old) and truth(old) is None:
                self._notes.append(f"{quoted(old)} and {quoted(new)} are one label in {self._table.title(index)}")
                break
        return category_column(name, self._categories(index, texts), self._table.columns[index].codes)

    def marked_as_asked(self, index: int, rows: NDArray[np.intp]) -> bool:
        """Whether these missing cells all hold a mark that the user named, such as a truth table's X."""
        cells = self._table.columns[index]
        return not self._guess_marks and all(cells.texts[code] for code in np.unique(cells.codes[rows]).tolist())

    def _texts(self, index: int, known: Collection[str] = ()) -> Texts:
        texts, marks = self._table.columns[index].texts, self._marks.difference(known)
        if self._numeric_marks:
            marks |= {text for text in texts if without_zeros(text) in self._numeric_marks}.difference(known)
        self.marks_met |= marks.intersection(texts)
        return [None if text in marks else text for text in texts]

    def _categories(self, index: int, texts: Texts) -> Texts:
        distinct = {text for text in texts if text}
        if len(distinct) < 20 and any({text.casefold() for text in distinct} <= words for words in _SYNONYMS):
            return self._unified(index, texts, truth)
        if len(distinct) < 20 and {text.casefold() for text in distinct} <= _OTHER_ANSWERS:
            return self._unified(index, texts, str.casefold)
        if any(text.endswith(".0") and text[:-2] in distinct for text in distinct):
            texts = self._unified(index, texts, without_zeros)
        alike: dict[str, str] = {}
        for text in sorted(distinct) if len(distinct) < 1000 else ():
            other = alike.setdefault(unicodedata.normalize("NFKC", text).casefold().rstrip("."), text)
            if other != text and len(text) > 1:
                title = self._table.title(index)
                self._notes.append(f"{title} has both {quoted(other)} and {quoted(text)}, which count as different")
                break
        return texts

    def _unified(self, index: int, texts: Texts, meaning: Callable[[str], object]) -> Texts:
        """Texts that mean the same, all spelled as the commonest of them."""
        spellings: dict[object, set[str]] = defaultdict(set)
        for text in filter(None, texts):
            spellings[meaning(text)].add(text)
        if all(len(group) == 1 for group in spellings.values()):
            return texts
        uses: dict[str | None, int] = defaultdict(int)
        for each, count in zip(texts, self._counts(index), strict=True):
            uses[each] += count
        chosen = {key: min(group, key=lambda text: (-uses[text], len(text), text)) for key, group in spellings.items()}
        return [text and chosen[meaning(text)] for text in texts]

    def _counts(self, index: int) -> list[int]:
        cells = self._table.columns[index]
        counts: list[int] = np.bincount(cells.codes, minlength=len(cells.texts)).tolist()
        return counts

    def _numbers(self, index: int, texts: Texts, required: bool) -> Texts | None:
        """The cells as plain numbers; None if the column holds categories."""
        present = [text for text in texts if text]
        if all(PLAIN_NUMBER.fullmatch(text) for text in present) and not reads_either_way(present):
            if not required and (padded := next(filter(_PADDED.fullmatch, present[:1000]), None)):
                self._notes.append(
                    f"{self._table.title(index)} is read as numbers, although {quoted(padded)} looks like a code "
                    f"(--categorical {index + 1})"
                )
            return texts
        numeric = {text for text in present if is_number(text)}
        strays = set(present) - numeric
        # Beside a minus sign, or with no plain number at all, brackets mean something else.
        is_ledger = required or (bool(numeric) and not any(text[0] == "-" for text in numeric))
        negatives = {text for text in strays if is_number(sign_first(text))} if is_ledger else set()
        zeros = {text for text in strays if zero_for_dash(text) != text}
        numeric, strays = numeric | negatives | zeros, strays - negatives - zeros
        if self._guess_marks and (required or not all(map(_BIT.fullmatch, numeric))):
            marks = {text for text in strays if NO_NUMBER.fullmatch(text)}
            if marks == strays:
                self.marks_met |= marks
                texts, strays = [None if text in marks else text for text in texts], set()
        if not strays:
            numbers = self._in_one_style(index, texts, required)
            if numbers and negatives:
                self._notes.append(
                    f"{self._table.title(index)} has negative numbers written as {quoted(min(negatives))}"
                )
            if numbers and zeros:
                self._notes.append(f"{self._table.title(index)} has 0 written as {quoted(min(zeros))}")
            return numbers
        if numeric or required:
            self._judge_strays(index, texts, strays, required)
        return None

    def _judge_strays(self, index: int, texts: Texts, strays: Collection[str], required: bool) -> None:
        """A little text among numbers is a slip; more of it makes the column one of categories."""
        counts = list(zip(texts, self._counts(index), strict=True))
        stray_rows = sum(count for text, count in counts if text in strays)
        rows = sum(count for text, count in counts if text)
        cells = self._table.columns[index]
        row = cells.first_row(strays)
        complaint = f"{self._table.place(row, index)}: {quoted(cells.text(row))} is not a number"
        if required:
            raise InputError(complaint)
        if stray_rows <= max(rows > 2, _STRAY_SHARE * rows):
            raise InputError(
                f"{complaint}, unlike the rest of the column; mend it, name it with --missing, "
                f"or pass --categorical {index + 1}"
            )
        if 2 * stray_rows <= rows:
            self._notes.append(f"{self._table.title(index)} is read as categories, for its {quoted(cells.text(row))}")

    def _in_one_style(self, index: int, texts: Texts, required: bool) -> Texts | None:
        """Numbers without their unit and thousands separators, and with a decimal point."""
        cells, title = self._table.columns[index], self._table.title(index)
        split = {text: without_unit(sign_first(zero_for_dash(text))) for text in texts if text}
        units = {unit for _, unit in split.values()} - {""}
        if len(units) > 1 or (units == {"%"} and any(not unit and bare != "0" for bare, unit in split.values())):
            if required:
                row = cells.first_row({text for text, (_, unit) in split.items() if unit})
                raise InputError(
                    f"{self._table.place(row, index)}: {quoted(cells.text(row))} has a unit that other cells of the "
                    "column do not share; write all alike"
                )
            self._notes.append(f"{title} is read as categories, for it mixes units: {listed(sorted(units))} or none")
            return None
        if units == {"%"}:
            self.percentages.add(index)
            self._notes.append(f"{title} is read in percent: 12% is 12, not 0.12")
        elif units:
            self._notes.append(f"{title} is read as numbers, without the {units.pop()}")
        point, comma = ({text: plain_number(bare, mark) for text, (bare, _) in split.items()} for mark in ".,")
        if None in point.values() and None in comma.values():
            rows = sorted(cells.first_row({text for text in split if not each[text]}) for each in (point, comma))
            raise InputError(
                f"{self._table.place(rows[1], index)}: {quoted(cells.text(rows[1]))} does not use the same decimal "
                f"mark as {quoted(cells.text(rows[0]))} in row {rows[0] + 1}; mend it or pass --categorical {index + 1}"
            )
        if None not in point.values() and None not in comma.values() and point != comma:
            row = cells.first_row({text for text in split if point[text] != comma[text]})
            chosen = point if self._settled_mark(index, row) == "." else comma
        else:
            chosen = comma if None in point.values() else point
        self.commas_met |= chosen is comma
        return [text and chosen[text] for text in texts]

    def _settled_mark(self, index: int, row: int) -> str:
        text = self._table.columns[index].text(row)
        mark = self.decimal or self._evident_mark or (None if "," in text else self._table.usual_decimal)
        if mark is None:
            raise InputError(
                f"{self._table.place(row, index)}: {quoted(text)} could be a decimal or thousands; "
                "name the decimal mark with --decimal . or --decimal ,"
            )
        return mark

    @cached_property
    def _evident_mark(self) -> str | None:
        """The decimal mark of the table's other numbers, if they agree."""
        marks: set[str] = set()
        for cells in self._table.columns:
            texts = [without_unit(text)[0] for text in cells.texts[:1000] if text not in self._marks]
            fitting = [mark for mark in ".," if all(plain_number(text, mark) for text in texts)]
            marks.update(fitting if len(fitting) == 1 else ())
        return marks.pop() if len(marks) == 1 else None

    def _number_column(self, index: int, name: str, numbers: Texts) -> Column:
        cells = self._table.columns[index]
        floats = np.array([float(text or "nan") for text in numbers])
        if fits_float_range(floats) and all(_is_float(text) for text in numbers if text):
            return Column.of_floats(name, floats).take(cells.codes.astype(np.intp))
        values = [None if text is None else parse_decimal(text) for text in numbers]
        if refused := {
            raw for raw, text, value in zip(cells.texts, numbers, values, strict=True) if text and value is None
        }:
            row = cells.first_row(refused)
            raise InputError(
                f"{self._table.place(row, index)}: {quoted(cells.text(row))} is past the limits of "
                f"{limits.DECIMAL_DIGITS} digits and an exponent of ±{limits.DECIMAL_EXPONENT}"
            )
        return Column.of_decimals(name, values, cells.codes)


def _as_bit(word: str) -> str:
    """A truth word as 0 or 1. A number stays what it is."""
    return word if is_number(word) else BITS[bool(truth(word))]


def _is_float(text: str) -> bool:
    """Whether a number is exactly the shortest decimal of its float."""
    number = float(text) if len(text) > FLOAT_DIGITS or "e" in text or "E" in text else None
    return number is None or repr(number) == text or (len(text) <= FLOAT_DIGITS and number != 0)
