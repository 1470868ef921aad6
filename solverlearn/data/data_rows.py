"""Leaving out the rows that cannot be data: blank ones, ruled lines, comments, repeated headers and a footer.

A row that fits the table like any other stays, however much it looks like a total.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted
from solverlearn.data.cells import BITS, Cells, RawTable
from solverlearn.data.layout import ReadRequest, filled_width, is_rule, joined
from solverlearn.data.spellings import MISSING_MARKS, NO_NUMBER, amounts_in, is_number

_FOOTER_ROWS = 10
_TOTALS = {"total", "totals", "subtotal", "subtotals", "grandtotal", "grandtotals", "sum", "average", "avg", "mean"}
_TOTALS |= {"summe", "gesamt", "gesamtsumme", "gesamtergebnis", "insgesamt", "durchschnitt", "mittelwert"}
_STATISTICS = {"min", "minimum", "max", "maximum", "median", "count", "anzahl", "sd", "std", "stdev", "stddev"}
"""These count only under a total, since Max may be the last customer."""


def without_filler(table: RawTable, request: ReadRequest) -> RawTable:
    """All but the footer. When a result is applied to every row, a blank one is a row of missing cells."""
    if request.of_points or not request.every_row:
        table = _without(table, _rows_where(table, lambda _, text: not text))
    if request.replays_rows:
        return _without(table, np.flatnonzero(np.isin(table.lines, request.layout.skipped)).tolist())
    ruled = _unknown(table, _rows_where(table, lambda _, text: not text or is_rule(text)), request)
    table = _skipping(table, ruled, "a ruled line" * any(0 < row < table.count - 1 for row in ruled), request)
    if (names := table.names) and not all(map(is_number, names)):
        again = _unknown(table, _rows_where(table, lambda i, text: text == names[i]), request)
        table = _skipping(table, again, "the header again", request)
    hashed = np.flatnonzero(table.columns[0].holding(lambda text: text.startswith("#")))
    if not len(hashed):
        return table
    others = _without(table, hashed.tolist())
    numeric = [index for index, cells in enumerate(others.columns) if _holds_numbers(cells)]
    comments = [
        row
        for row in hashed.tolist()
        if table.lines[row] in request.ragged or _is_comment(_unmarked(table, row, request), numeric)
    ]
    return _skipping(table, comments, "a comment", request)


def without_footer(table: RawTable, request: ReadRequest) -> RawTable:
    """Then every row must have the table's width."""
    if not request.replays_rows and request.options.skip_footer is None:
        table = _skipping(table, range(_footer_start(table, request), table.count), "a footer", request)
        if blank := table.count - _filled_height(table):
            request.notes.append(
                f"kept {counted(blank, 'row')} of empty cells at the end, from line {table.lines[-blank]}"
            )
    width, used = request.layout.width, max(table.used, default=-1) + 1
    for row in np.flatnonzero(np.isin(table.lines, list(request.ragged))).tolist() if request.ragged else ():
        cells = request.ragged[line := int(table.lines[row])]
        if len(cells) < min(used, width) or filled_width(cells) > width:
            cause = "a separator inside a cell needs quotes" if len(cells) > width else joined(cells)
            cause += f" (--skip-footer {table.count - row} leaves it out)" * (table.count - row <= 3)
            raise InputError(
                f"row {row + 1} (line {line}) has {counted(len(cells), 'cell')}, but the table has "
                f"{counted(width, 'column')}: {cause}"
            )
    return table


def _footer_start(table: RawTable, request: ReadRequest) -> int:
    start = end = _filled_height(table)
    while start > max(2, end - _FOOTER_ROWS) and _may_be_footer(table, start - 1):
        start -= 1
    for row in range(start, end):
        above, cells = table.take(np.arange(row)), _unmarked(table, row, request)
        word, earlier = (
            _word(cells),
            [text for each in above.columns[:2] if each.numbers is None for text in each.texts],
        )
        if _is_remark(cells[0]) and not any(map(_is_remark, earlier)):
            is_alone = not any(cells[1:])
            if (is_alone and not request.every_row) or table.lines[row] in request.ragged or _has_misfit(cells, above):
                return row
            if is_alone:
                _note_kept(table, row, request)
        elif (word in _TOTALS and _TOTALS.isdisjoint(map(_key, earlier))) or (not word and _adds_up(cells, above, all)):
            label = request.label_of(above)
            is_sum = _adds_up(cells, above, any)
            unlabelled = label is not None and _lacks_label(cells, above, label, word)
            if unlabelled and request.every_row:  # A row to predict may well lack its label.
                unlabelled = is_sum and _is_set_apart(cells, label, request)
            if unlabelled or _has_misfit(cells, above):
                return row
            if request.released_rows is not None and request.released_rows <= row and is_sum:
                return row
            _note_kept(table, row, request)
            break
    return table.count


def _note_kept(table: RawTable, row: int, request: ReadRequest) -> None:
    request.notes.append(
        f"kept line {table.lines[row]}, {joined(_cells(table, row))}, which may be a footer "
        f"(--skip-footer {table.lines[-1] - table.lines[row] + 1} leaves it out)"
    )


def _filled_height(table: RawTable) -> int:
    """How many rows there are, without the blank ones at the end."""
    height = table.count
    while height and not any(column.text(height - 1) for column in table.columns):
        height -= 1
    return height


def _may_be_footer(table: RawTable, row: int) -> bool:
    """Only a cheap look, since it is taken at every table."""
    first, *others = cells = _cells(table, row)
    if _word(cells) in _TOTALS | _STATISTICS or _is_remark(first) or (others and first and not any(others)):
        return bool(others)
    if _word(cells) or row < 3 or set(cells) <= {"", *BITS}:
        return False
    peaks = (_numbers(each)[: row + 1] for each, cell in zip(table.columns, cells, strict=True) if cell)
    return all(math.isclose(values[:-1].sum(), values[-1], rel_tol=1e-10) for values in peaks)


def _has_misfit(cells: Sequence[str], above: RawTable) -> bool:
    """Whether the row has text where all the others have numbers."""
    return any(_is_text(cell) and _holds_numbers(column) for cell, column in zip(cells, above.columns, strict=True))


def _lacks_label(cells: Sequence[str], above: RawTable, label: int, word: str) -> bool:
    """Whether every other row has a label, and this one has none, or only the others' sum or mean in its place."""
    cell, labels = cells[label], above.columns[label]
    if labels.holding(lambda text: text == cell).any():
        return False
    if not cell or _key(cell) in _TOTALS or not any(map(is_number, labels.texts[:9])):
        return not _is_text(cell) or _key(cell) in _TOTALS
    return bool(word or not cells[0]) and _sums_up(cell, labels)


def _is_set_apart(cells: Sequence[str], label: int | None, request: ReadRequest) -> bool:
    """Whether a total has a word or a label that training never had, or several numbers after an empty first cell."""
    said = (cell for at, cell in enumerate(cells) if (_is_text(cell) or at == label) and cell not in MISSING_MARKS)
    return not request.knows(said) or (label != 0 and not cells[0] and sum(map(is_number, cells)) > 1)


def _adds_up(cells: Sequence[str], above: RawTable, enough: Callable[[list[bool]], bool]) -> bool:
    sums = [_sums_up(cell, column) for cell, column in zip(cells, above.columns, strict=True) if amounts_in(cell)]
    return bool(sums) and enough(sums)


def _sums_up(cell: str, column: Cells) -> bool:
    """Whether it is the column's sum, or its mean to two places."""
    values = _numbers(column)
    return any(math.isclose(x, values.sum()) or abs(x - values.mean()) < 0.006 for x in amounts_in(cell))


def _numbers(column: Cells) -> np.ndarray:
    if column.numbers is not None:
        return column.numbers.floats()
    either = [amounts_in(text) or [0.0] for text in column.texts]
    commas = any(
        len(each) == 1 and "," in text and "." not in text[-3:] for each, text in zip(either, column.texts, strict=True)
    )
    return np.array([each[-commas] for each in either])[column.codes]


def _holds_numbers(column: Cells) -> bool:
    return column.numbers is not None or (any(map(is_number, column.texts)) and not any(map(_is_text, column.texts)))


def _is_text(cell: str) -> bool:
    return bool(cell) and cell not in MISSING_MARKS and not NO_NUMBER.fullmatch(cell) and not amounts_in(cell)


def _is_comment(cells: Sequence[str], numeric: Sequence[int]) -> bool:
    return any(_is_text(cells[index]) for index in numeric) or (
        cells[0].startswith("# ") and len(cells) > 1 and not any(cells[1:])
    )


def _is_remark(text: str) -> bool:
    """Such as `Source: ERP export` or `* estimated`."""
    is_titled = text[:1].isalpha() and ": " in text + " " and _key(text) not in _TOTALS
    return is_titled or (text.startswith(("*", "©")) and " " in text)


def _word(cells: Sequence[str]) -> str:
    """The row's text, if the rest is numbers, as `total` is in `Total, 12, 7`."""
    return "|".join(dict.fromkeys(_key(cell) for cell in cells if _is_text(cell)))


def _key(word: str) -> str:
    return word.casefold().replace(" ", "").strip("*:.")


def _cells(table: RawTable, row: int) -> list[str]:
    return [column.text(row) for column in table.columns]


def _unmarked(table: RawTable, row: int, request: ReadRequest) -> list[str]:
    """With the stated marks of a missing cell as the customary one, so that they pass for no text."""
    return [
        MISSING_MARKS[0] if cell and cell in (request.options.missing or ()) else cell for cell in _cells(table, row)
    ]


def _unknown(table: RawTable, rows: Sequence[int], request: ReadRequest) -> list[int]:
    return [row for row in rows if not request.knows(_cells(table, row))]


def _rows_where(table: RawTable, test: Callable[[int, str], object]) -> list[int]:
    """The rows whose every cell passes a test of its column and its text, which no number passes."""
    passing = np.ones(table.count, np.bool_)
    for index, column in enumerate(table.columns):
        if not (passing := passing & column.holding(partial(test, index))).any():
            break
    return list(np.flatnonzero(passing).tolist())


def _skipping(table: RawTable, rows: Sequence[int], what: str, request: ReadRequest) -> RawTable:
    lines = table.lines[list(rows)].tolist()
    request.layout.skipped += lines
    if lines and what:
        more = f" and {counted(len(lines) - 1, 'other')}" * (len(lines) > 1)
        request.notes.append(f"left out line {lines[0]}{more}, {what}: {joined(_cells(table, rows[0]))}")
    return _without(table, rows)


def _without(table: RawTable, rows: Sequence[int]) -> RawTable:
    return table.take(np.delete(np.arange(table.count), list(rows))) if len(rows) else table
