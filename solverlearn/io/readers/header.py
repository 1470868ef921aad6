"""Whether the first row of a table names its columns."""

from collections.abc import Sequence
from itertools import pairwise

from solverlearn.core.tabular.spellings import MISSING_MARKS, NO_NUMBER, amounts_in, is_number

Rows = Sequence[Sequence[str]]

_ANSWERS = {"yes", "no", "true", "false", "+", "-"}
_DASHES = ("-", "--", "\u2013", "—")
_BITS, _OPEN = set("01"), set("Xx-dD")


def looks_like_header(first: Sequence[str], rest: Rows) -> bool | None:
    """None where the evidence points both ways.

    Each column votes. Text above numbers is strong evidence of a name, and text that never recurs is weak evidence.
    A number, a `no` above a `yes`, or a value that recurs below is evidence of data.
    """
    if _is_cube(first, rest):
        return False
    strong = weak = recurring = answers = 0
    numbers = []
    for index, cell in enumerate(first):
        if not cell:
            continue
        below = [row[index] for row in rest if index < len(row) and row[index]]
        values = set(below).difference(MISSING_MARKS)
        if is_number(cell):
            numbers.append(cell)
        elif cell.casefold() in _ANSWERS and values and {value.casefold() for value in values} <= _ANSWERS:
            answers += 1
        elif cell in MISSING_MARKS:
            recurring += 1
        elif (
            2 * sum(map(is_number, values)) > len(values)
            and 4 * below.count(cell) <= len(below)
            and (cell not in values or list(first) in rest)
        ):
            strong += 1
        elif cell.casefold() in map(str.casefold, values):
            recurring += 1
        else:
            weak += 1
    if numbers:
        counts_up = _counts_up(numbers)
        if strong:
            return True if (counts_up and len(numbers) > 1) or strong > len(numbers) + recurring else None
        last_is_new = bool(rest) and all(row[-1:] != first[-1:] for row in rest)
        return None if counts_up and len(numbers) > 2 and last_is_new else False
    if answers:
        return None if strong else False
    if not recurring or (strong and strong + weak >= recurring):
        return True
    if strong:
        return None
    names = first[1:-1] if len(first) > 2 and not (first[0] or first[-1]) else first  # A Markdown row's outer bars.
    if recurring > weak or len(set(names)) < len(names):
        return False
    return True if weak >= 2 * recurring else None


def has_text_over_numbers(first: Sequence[str], rest: Rows) -> bool:
    return bool(rest) and not any(map(is_number, first)) and any(map(is_number, rest[0]))


def is_units(row: Sequence[str], rest: Rows, every_row: bool) -> bool:
    """Whether a row under the header holds only words such as `kg` above columns of numbers, and dashes for none."""
    if not rest:
        return False
    filled = {index: cell for index, cell in enumerate(row) if cell}
    words = {index: cell for index, cell in filled.items() if cell not in _DASHES}
    if not words:  # It is data where signs are the values of these columns, or mark their missing cells.
        signed = sum(not _values(index, rest).isdisjoint(("+", cell)) for index, cell in filled.items())
        return not every_row and len(row) > 1 and 2 * signed < len(filled)
    return (
        not any(cell in MISSING_MARKS or NO_NUMBER.fullmatch(cell) or cell[0].isdigit() for cell in words.values())
        and not any(map(amounts_in, words.values()))
        and all(_holds_numbers(index, rest) or cell[0] + cell[-1] in ("()", "[]") for index, cell in words.items())
        and any(_holds_numbers(index, rest) for index in words)
        and (len(filled) < len(row) or len(row) > 2)
    )


def _is_cube(first: Sequence[str], rest: Rows) -> bool:
    """As `X,0,1` is, above other lines of a truth table."""
    has_both = not _BITS.isdisjoint(first) and not _OPEN.isdisjoint(first)
    return has_both and bool(rest) and set(first).union(*rest) <= {*_BITS, *_OPEN, ""}


def _values(index: int, rows: Rows) -> set[str]:
    return {row[index] for row in rows if index < len(row)}


def _holds_numbers(index: int, rows: Rows) -> bool:
    values = _values(index, rows).difference(MISSING_MARKS, _DASHES, [""])
    return bool(values) and all(map(is_number, values))


def _counts_up(numbers: Sequence[str]) -> bool:
    """As years do, and the default column names of a data frame."""
    return all(n.isdecimal() and len(n) < 10 for n in numbers) and all(
        int(a) + 1 == int(b) for a, b in pairwise(numbers)
    )
