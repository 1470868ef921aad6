"""Excel workbooks, through python-calamine. Percent formats, which it does not give, come from the sheet's XML."""

import datetime
import io
import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice
from typing import Any
from xml.etree import ElementTree
from xml.parsers import expat

from solverlearn.core import limits
from solverlearn.core.errors import InputError, import_extra
from solverlearn.core.phrases import listed
from solverlearn.data.cells import RawTable, Record
from solverlearn.data.layout import ReadRequest, find_layout, head_of, names_in, table_of
from solverlearn.data.recipe import ReadOptions
from solverlearn.data.source import chunks, unpacking
from solverlearn.data.spellings import EITHER_WAY, is_number

_FILLED_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d{1,12})["'][^<>]*(?<!/)>""")
_UNCOMPUTED = re.compile(rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
_CELLS_IN_MEMORY = limits.CELLS // 4


def read_workbook(data: bytes, request: ReadRequest) -> RawTable:
    calamine = import_extra("python_calamine", "xlsx", "reading a workbook")
    with unpacking("workbook"):
        _require_room(data)
        try:
            sheet = _chosen_sheet(calamine.CalamineWorkbook.from_filelike(io.BytesIO(data)), request)
        except BaseException as error:
            if type(error).__name__ == "PanicException":  # how Rust fails; it is no Exception
                raise ValueError(error) from None
            raise
        _require_values(data, sheet.name)
        percentages = percent_cells(data, sheet.name)

        def records() -> Iterator[Record]:
            return _unmerged(_records(sheet, request.options, percentages), sheet)

        layout = request.layout
        if not request.replay:
            layout.sheet = sheet.name
            find_layout(head_of(records()), request)
        body = (record for record in records() if record[0] >= layout.first_line)
        return replace(table_of(body, names_in(records(), layout), request), description=f"sheet {sheet.name!r}")


def _require_room(data: bytes) -> None:
    """Calamine allocates the whole rectangle around a sheet's cells, and aborts the process if it cannot."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        limits.require(sum(member.file_size for member in members), limits.DECOMPRESSED_BYTES, "decompressed bytes")
        for member in members:
            rows, columns, tail = 0, 0, b""
            with archive.open(member) as stream:
                for chunk in chunks(stream):
                    places = _FILLED_CELL.findall(tail + chunk)
                    rows = max([rows, *(int(row) for _, row in places)])
                    columns = max([columns, *map(column_number, {letters for letters, _ in places})])
                    tail = chunk[-200:]
            limits.require(rows * columns, _CELLS_IN_MEMORY, "cells in a sheet", "save it as CSV")


def _chosen_sheet(book: Any, request: ReadRequest) -> Any:
    names, wanted = book.sheet_names, request.layout.sheet or request.options.sheet
    if wanted is not None:
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = wanted if wanted in names else numbered.get(str(wanted))
        if name is None:
            raise InputError(f"there is no sheet {wanted!r}, only {listed(map(repr, names))}")
        return book.get_sheet_by_name(name, load_merged_cells=True)
    visible = [about.name for about in book.sheets_metadata if str(about.visible).endswith("Visible")]
    for name in visible:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        if sheet.height:
            if len(visible) > 1:
                request.notes.append(f"read {name!r} of the sheets {listed(map(repr, visible))} (--sheet chooses)")
            return sheet
    raise InputError("the workbook is empty")


def _records(sheet: Any, options: ReadOptions, percentages: Mapping[int, Sequence[int]]) -> Iterator[Record]:
    rows, last = sheet.iter_rows() if sheet.height else (), sheet.total_height + 1
    for line, cells in islice(enumerate(rows, 1), min(options.skip, last), max(0, last - (options.skip_footer or 0))):
        texts = [_text(cell) for cell in cells]
        for column in percentages.get(line, ()):
            index = column - 1 - (sheet.end[1] + 1 - len(cells))  # empty columns on the left are not given
            if 0 <= index < len(cells) and type(cells[index]) in (int, float):
                texts[index] = _text(float(Decimal(texts[index]).scaleb(2))) + "%"
        yield line, texts


def _unmerged(records: Iterable[Record], sheet: Any) -> Iterator[Record]:
    """With a merged cell's text in each cell that it spans, unless it is a title, alone in its row.

    Cells that span several columns at the top of the table are headings, and become part of the names below them.
    """
    merged: dict[int, list[tuple[int, int, int]]] = defaultdict(list)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        merged[top + 1].append((bottom + 1, left, right + 1))
    spans, headings, is_top = list[tuple[int, int, int, str]](), list[str](), True
    for line, cells in records:
        shift, is_row = sheet.end[1] + 1 - len(cells), sum(map(bool, cells)) > 1
        own = [(last, a - shift, b - shift) for last, a, b in merged.get(line, ()) if 0 <= a - shift < len(cells)]
        own = [(last, a, min(b, len(cells))) for last, a, b in own if is_row or (not is_top and b == a + 1)]
        spans = [span for span in spans if span[0] >= line] + [(*span, cells[span[1]]) for span in own]
        for _, start, stop, text in spans:
            cells[start:stop] = [text] * (stop - start)
        if headings:
            if any(map(is_number, cells)) and not _are_numbered(headings, cells):
                raise InputError(f"the header on line {line - 1} has a merged cell: give each column its own name")
            cells = [a if b in ("", a) else f"{a} {b}".strip() for a, b in zip(headings, cells, strict=True)]
        headings = cells if is_top and any(stop > start + 1 for _, start, stop in own) else []
        is_top = is_top and (bool(headings) or not any(cells[1:]) or (not is_row and not spans))
        if not headings:
            yield line, cells


def _are_numbered(headings: Sequence[str], cells: Sequence[str]) -> bool:
    """Whether numbers such as years stand only under headings that span columns, and some column has just a heading."""
    pairs = list(zip(headings, cells, strict=True))
    return all(headings.count(a) > 1 for a, b in pairs if is_number(b)) and any(b in ("", a) for a, b in pairs if a)


def _require_values(data: bytes, sheet: str) -> None:
    """A program that writes formulas may leave it to a spreadsheet to work them out. Calamine calls them empty."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if cell := _UNCOMPUTED.search(archive.read(_member_of(archive, sheet))):
            raise InputError(
                f"cell {cell[1].decode()} has a formula, but no saved value: open the workbook in a spreadsheet "
                "program, and save it"
            )


def _text(cell: object) -> str:
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text + "0" if EITHER_WAY.fullmatch(text) else text  # a stored 1.234 never means thousands
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)


_BUILT_IN = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')


def percent_cells(data: bytes, sheet: str) -> dict[int, list[int]]:
    """For each row, its columns with a percent format. Both count from 1."""
    found: dict[int, list[int]] = defaultdict(list)
    row = column = 0

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column
        name = tag.rpartition(":")[2]
        if name == "row":
            row, column = int(attributes.get("r", row + 1)), 0
        elif name == "c":
            letters = attributes.get("r", "").rstrip("0123456789")
            column = column_number(letters.encode()) if letters else column + 1
            if attributes.get("s", "0") in styles:
                found[row].append(column)

    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if styles := _percent_styles(archive):
            parser = expat.ParserCreate()
            parser.StartElementHandler = visit
            with archive.open(_member_of(archive, sheet)) as stream:
                parser.ParseFile(stream)
    return found


def column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters.upper()[:8][::-1]))


def _percent_styles(archive: zipfile.ZipFile) -> set[str]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    root = ElementTree.fromstring(archive.read("xl/styles.xml"))
    codes = dict.fromkeys(_BUILT_IN, "0%")
    codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in root.iterfind("{*}numFmts/*")}
    formats = (codes.get(style.get("numFmtId", ""), "") for style in root.iterfind("{*}cellXfs/*"))
    return {str(index) for index, code in enumerate(formats) if "%" in _LITERAL.sub("", code)}


def _member_of(archive: zipfile.ZipFile, sheet: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    entry = next(each for each in sheets if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
