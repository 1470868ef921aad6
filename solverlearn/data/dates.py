"""Reading a column as dates, times of day or durations."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime

from solverlearn.core.column import Column
from solverlearn.core.numbers import DAY, Date, Duration, Moment
from solverlearn.core.phrases import quoted
from solverlearn.data.cells import TextColumn
from solverlearn.data.spellings import NO_NUMBER

ISO = "iso"

# `strptime` alone would take the version 1.2.10 for a date.
_SHAPE = r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d([-.])\d\d\2\d\d|[12]\d{3}-\d\d"
_SHAPE += r"|\d\d/[12]\d{3}|(?:\d\d?\.?[- ])?[A-Za-z]{3,9}[- ](?:\d\d?,? )?\d{2,4})(?:([T ,]+)(\d\d?:\d\d.*))?"
_NAMED = (
    "%d %b %Y",
    "%d. %b %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%d %b %y",
    "%b %d, %Y",
    "%b %d %Y",
    "%b %Y",
    "%b-%Y",
    "%b-%y",
)
_EITHER = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m", "%m/%Y", *_NAMED, *(day.replace("%b", "%B") for day in _NAMED))
_DAY_FIRST, _MONTH_FIRST = (
    [mark.join([*order, year]) for mark in "/.-" for year in ("%Y", "%y")] for order in (("%d", "%m"), ("%m", "%d"))
)
_CLOCKS = [clock + zone for clock in ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f") for zone in ("", "%z", " %z", " UTC")]
_CLOCKS += [clock + half for clock in ("%I:%M", "%I:%M:%S") for half in (" %p", "%p")]


def as_moments(column: TextColumn, stated: str | None, trained: Sequence[str] = (), kind: str = "") -> Column | None:
    """None if the column holds something else. New rows must be of a `kind`, and try `trained` formats first."""
    texts = [text for text in column.present if not NO_NUMBER.fullmatch(text)]
    if not kind and not any(
        Duration.parse(t) is not None or _format_of(t, stated, _DAY_FIRST + _MONTH_FIRST) for t in texts[:3]
    ):
        return None
    values: dict[str, Moment | None] = {text: Duration.parse(text) for text in texts if kind != Date.name}
    if kind == Date.name or (not kind and all(value is None for value in values.values())):
        values = _dates(column, texts, stated, trained)
    elif len({text.count(":") for text in texts}) > 1 and any(
        t.count(":") == 1 and (values[t] or 0) >= DAY for t in texts
    ):
        raise column.error(texts, "could be hours and minutes, or minutes and seconds", "write all times as 1:02:03")
    if strays := {text for text, value in values.items() if value is None}:
        if kind or 2 * len(strays) < len(values):
            cure = "mend it, name it with --missing, or pass " + ("--date-format" if kind else column.categorical)
            raise column.error(strays, f"is not a {kind or 'date or time, unlike the rest of the column'}", cure)
        column.format.dates = []
        return None
    column.mark_missing(set(column.present).difference(texts))
    column.format.example = max(texts, key=len, default="")
    return Column.of_decimals(column.name, [values[t] if t else None for t in column.texts], column.cells.codes)


def _dates(
    column: TextColumn, texts: list[str], stated: str | None, trained: Sequence[str]
) -> dict[str, Moment | None]:
    """By the order of day and month that all the cells allow."""
    values, formats = _read(texts, stated, trained, ())
    if None in values.values():
        readings = [_read(texts, stated, () if trained else formats, order) for order in (_DAY_FIRST, _MONTH_FIRST)]
        readings.sort(key=lambda reading: list(reading[0].values()).count(None))
        (best, formats), (other, _) = readings
        doubtful = {text for text in texts if values[text] not in (None, best[text])}  # against the training file
        if None not in other.values():
            doubtful |= {text for text in texts if other[text] != best[text]}
        if doubtful:
            first = column.cells.text(column.first_row(doubtful)).strip()
            cures = (
                f"--date-format {quoted(str(_format_of(first, None, each)))}" for each in (_DAY_FIRST, _MONTH_FIRST)
            )
            raise column.error(doubtful, "could be day-first or month-first", "pass " + " or ".join(cures))
        values = best
    if "%y" in "".join(formats) and (date := values[texts[0]]) is not None:
        column.note(f"has years of two digits: {quoted(texts[0])} is read as {date.text}")
    column.format.dates = formats
    return values


def _read(
    texts: Iterable[str], stated: str | None, first: Sequence[str], order: Sequence[str]
) -> tuple[dict[str, Moment | None], list[str]]:
    """Each text's date, and the formats that it took."""
    formats, used = [*([stated] if stated else first)], []
    values: dict[str, Moment | None] = {}
    for text in texts:
        values[text], pattern = next(((d, f) for f in formats if (d := _parsed(text, f)) is not None), (None, None))
        if pattern is None and (pattern := _format_of(text, stated, order)):
            formats.append(pattern)
            values[text] = _parsed(text, pattern)
        if pattern and pattern not in used:
            used.append(pattern)
    return values, used


def _format_of(text: str, stated: str | None, order: Sequence[str]) -> str | None:
    if stated and _parsed(text, stated) is not None:
        return stated
    if not (parts := re.fullmatch(_SHAPE, text, re.ASCII)):
        return None
    if _parsed(text, ISO) is not None:
        return ISO
    days = [*([stated] if stated else []), *order, *_EITHER]
    day = next((each for each in days if _parsed(parts[1], each) is not None), None)
    clock = next((parts[3] + each for each in _CLOCKS if _parsed(parts[4], each) is not None), None) if parts[4] else ""
    return None if day is None or clock is None else day + clock


def _parsed(text: str, pattern: str) -> Date | None:
    if pattern == ISO:
        return Date.parse(text) if text[4:5] == "-" else None
    with suppress(ValueError, re.error):
        return Date.of(datetime.strptime(text, pattern))
    return None
