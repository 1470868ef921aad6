"""Which cells of a sheet are shown as percentages. Calamine gives only the stored fraction."""

import io
import posixpath
import re
import zipfile
from collections import defaultdict
from xml.etree import ElementTree
from xml.parsers import expat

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
