"""What stands under a table: totals, averages and notes on the source."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from solverlearn.core.column import MISSING
from solverlearn.io.readers.spellings import is_number, plain_number, sign_first, without_unit, zero_for_dash
from solverlearn.io.readers.table import BITS, Cells, Table, cleaned

FOOTER_ROWS = 10

_TOTALS = {"total", "totals", "subtotal", "subtotals", "grandtotal", "grandtotals", "sum", "average", "avg", "mean"}
_TOTALS |= {"summe", "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt", "durchschnitt", "mittelwert"}
_STATISTICS = {"min", "minimum", "max", "maximum", "median", "count", "anzahl", "sd", "std", "stdev", "stddev"}
"""These count only under a total, since Max may be the last customer."""


def footer_start(tail: Sequence[Sequence[str]], above: Collection[str], width: int) -> int:
    """Where the footer starts among a table's last rows. `above` holds the leading cells of the rows before them."""
    start = len(tail)
    while start and may_be_footer(tail[start - 1], width):
        start -= 1
    for first in range(start, len(tail)):
        data = [*above, *(cell for cells in tail[:first] for cell in cells[:2])]
        words = [_summary_word(cells) for cells in tail[first:]]
        if words[0] in _TOTALS:
            given = list(filter(None, words))
            if len(set(given)) == len(given) and _TOTALS.isdisjoint(map(_key, data)):
                return first
        elif not words[0] and _is_remark(cleaned(tail[first][0])) and not any(map(_is_remark, data)):
            return first
    return len(tail)


def may_be_footer(cells: Sequence[str], width: int) -> bool:
    first, *others = map(cleaned, cells)
    if _summary_word(cells):
        return True
    if width < 2 or not first or is_number(first):
        return False
    return not any(others) or (_is_remark(first) and not any(others[width - 2 : width - 1]))


def ends_in_sums(table: Table) -> bool:
    """Whether the last row, with no word before it to say so, adds up the others too well for chance."""
    if table.count < 4:
        return False
    filled = [cells for cells in table.columns if cells.text(-1) and _key(cells.text(-1)) not in _TOTALS]
    if not all(is_number(_signed(cells.text(-1))) for cells in filled) or all(c.text(-1) in BITS for c in filled):
        return False
    addends = []
    for cells in sorted(filled, key=lambda cells: len(cells.texts)):
        if (count := _addends(cells)) is None:
            return False
        addends.append(count)
    telling = sum(count > 1 for count in addends)
    if sum(bool(cells.text(0) or cells.text(-1)) for cells in table.columns) > len(filled):
        return telling > 1 or max(addends) > 3
    return telling == len(addends) > 1 and table.count > 4


def _addends(cells: Cells) -> int | None:
    """How many cells other than 0 add up to the last one; None if they do not."""
    if set(cells.texts[:3]) <= {"0", ""} and len(cells.texts) < 3:
        return 0
    for mark in ".,":
        if cells.numbers is not None:
            codes = cells.numbers.codes
            values = cells.numbers.numbers.floats[codes[codes != MISSING]]
        else:
            numbers = (plain_number(without_unit(_signed(text))[0], mark) for text in cells.texts)
            values = np.array([float(number or 0) for number in numbers])[cells.codes]
        with np.errstate(all="ignore"):
            if values[-1] and math.isclose(values[:-1].sum(), values[-1], rel_tol=1e-10):
                return int(np.count_nonzero(values[:-1]))
    return None


def _summary_word(cells: Sequence[str]) -> str | None:
    word, *numbers = list(filter(None, map(cleaned, cells))) or [""]
    known = _key(word) in _TOTALS or _key(word) in _STATISTICS
    return _key(word) if known and numbers and all(is_number(_signed(each)) for each in numbers) else None


def _key(word: str) -> str:
    return word.casefold().replace(" ", "").strip("*:.")


def _signed(text: str) -> str:
    return sign_first(zero_for_dash(text))


def _is_remark(text: str) -> bool:
    """Such as `Source: ERP export` or `* estimated`."""
    return (text[:1].isalpha() and ": " in text + " ") or (text.startswith(("*", "©")) and " " in text)
