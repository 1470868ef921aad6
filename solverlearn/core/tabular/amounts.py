"""Reading a column as numbers, with their units, separators and signs."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from solverlearn.core import limits
from solverlearn.core.column import Column
from solverlearn.core.numbers import parse_decimal
from solverlearn.core.phrases import listed, quoted
from solverlearn.core.tabular import spellings
from solverlearn.core.tabular.spellings import NO_NUMBER, PLAIN_NUMBER, is_number, plain_number, without_unit
from solverlearn.core.tabular.table import RawTable
from solverlearn.core.tabular.text_column import TextColumn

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
