"""Whether the first row of a table names its columns."""

from collections.abc import Sequence
from itertools import pairwise

from solverlearn.formats.tables.spellings import MISSING_MARKS, is_number

Rows = Sequence[Sequence[str]]


def looks_like_header(first: Sequence[str], rest: Rows) -> bool | None:
    """None where the evidence points both ways.

    Each column votes. Text above numbers is strong evidence of a name, and text that never recurs is weak evidence.
    A number, or a value that recurs below, is evidence of data.
    """
    strong = weak = recurring = 0
    numbers = []
    for index, cell in enumerate(first):
        if not cell:
            continue
        below = [row[index] for row in rest if index < len(row) and row[index]]
        values = set(below).difference(MISSING_MARKS)
        if is_number(cell):
            numbers.append(cell)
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
    if not recurring or (strong and strong + weak >= recurring):
        return True
    if strong:
        return None
    if recurring > weak or len(set(first)) < len(first):
        return False
    return True if weak >= 2 * recurring else None


def _counts_up(numbers: Sequence[str]) -> bool:
    """As years do, and the default column names of a data frame."""
    return all(n.isdecimal() and len(n) < 10 for n in numbers) and all(
        int(a) + 1 == int(b) for a, b in pairwise(numbers)
    )
