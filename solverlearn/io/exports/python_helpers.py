"""The functions with which an exported Python module reads a cell, as `predict` would."""

from collections.abc import Collection

from solverlearn.core.categories import BIT_WORDS
from solverlearn.core.moments import DURATION
from solverlearn.core.tabular.spellings import MISSING_MARKS, NO_NUMBER, PLAIN_NUMBER, without_zeros
from solverlearn.io.readers.recipe import Recipe

_HEAD = '''\
"""Rules learned by solverlearn. `predict` takes one row, as a mapping from column name to cell."""

import re
{imports}from fractions import Fraction
from unicodedata import normalize

MISSING = {marks}
NO_NUMBER = re.compile({no_number!r}, re.IGNORECASE)


def text(cell):
    """A cell as a category, or None if it is missing."""
    if cell is None or type(cell).__name__ == "NAType" or cell != cell:
        return None
    if not isinstance(cell, str):
        cell = {{"True": "1", "False": "0"}}.get(str(cell), str(cell).removesuffix(".0"))
{cleaning}    return None if cell in MISSING else cell


def amount(cell):
    """The text of a number, a date or a duration, or None if it is missing."""
    value = (text(cell) or "").strip()
    return None if not value or NO_NUMBER.fullmatch(value) else value'''

_CLEANING = """    cell = normalize("NFC", re.sub(r"\\r\\n?", "\\n", cell.strip()))\n"""

_HELPERS = {
    "code": f'''\
def code(cell):
    """A cell as a number, or else as a word in lower case."""
    value = text(cell) or ""
    return Fraction(value) if re.fullmatch(r"{PLAIN_NUMBER.pattern}", value) else value.casefold()''',
    "bit": f'''\
BITS = {BIT_WORDS}


def bit(cell):
    """A cell as 0 or 1, if it is such a number or a word for one."""
    value = (text(cell) or "").strip().casefold()
    return Fraction(value) if re.fullmatch(r"{PLAIN_NUMBER.pattern}", value) else BITS.get(value)''',
    "number": r'''def number(cell, mark=".", missing=float("nan")):
    """A cell as an exact number, with this decimal mark. A missing one fails every comparison."""
    if amount(cell) is None:
        return missing
    value, other = re.sub(r"[$€£¥%\s'’]", "", amount(cell).replace("−", "-")), "," if mark == "." else "."
    value = "0" if value in ("-", "\u2013", "—") else re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", value)  # as in a ledger
    if isinstance(cell, str) and re.fullmatch(rf"[-+]?[1-9]\d?\d?([{other}]\d\d\d)+([{mark}]\d*)?", value):
        value = value.replace(other, "")
    return Fraction(value.replace(mark, "."))''',
    "date": '''\
def date(cell, *formats, missing=float("nan")):
    """A date as seconds since 1970 began in UTC. Text is in one of the formats, or in ISO 8601."""
    if amount(cell) is None:
        return missing
    for each in formats:
        try:
            moment = datetime.strptime(amount(cell), each)
            break
        except ValueError:
            pass
    else:
        moment = datetime.fromisoformat(amount(cell))
    since = moment.replace(tzinfo=moment.tzinfo or timezone.utc) - datetime(1970, 1, 1, tzinfo=timezone.utc)
    return Fraction(since // timedelta(microseconds=1), 10**6)''',
    "duration": f'''\
def duration(cell, missing=float("nan")):
    """A duration, or a time of day, as seconds."""
    if amount(cell) is None:
        return missing
    pattern = r"{DURATION}"
    days, sign, hours, minutes, seconds, half = re.fullmatch(pattern, amount(cell)).groups("")
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours or 0)
    clock = 3600 * hour + 60 * int(minutes or 0) + Fraction(seconds or 0)
    return 86400 * int(days or 0) + (-clock if sign == "-" else clock)''',
}


def preamble(called: Collection[str], recipe: Recipe, tested: Collection[str]) -> list[str]:
    """A category that the rules test, or that training had, is never a mark of a missing cell."""
    from_file = recipe.width is not None
    given = ["", *(MISSING_MARKS if recipe.missing is None else recipe.missing)]
    known = {*tested, *(category for each in recipe.formats.values() for category in each.categories)}
    spelled = (each for mark in given for each in (mark, without_zeros(mark), *[f"{mark}.0"] * mark[-1:].isdigit()))
    head = _HEAD.format(
        imports="from datetime import datetime, timedelta, timezone\n" * ("date" in called),
        marks=tuple(mark for mark in dict.fromkeys(spelled) if mark not in known),
        no_number=rf"{NO_NUMBER.pattern}|\?|#N/A|<NA>|\\N",
        cleaning=_CLEANING * from_file,
    )
    head = head if from_file else head.replace("from unicodedata import normalize\n", "", 1)
    return [head, *(code for name, code in _HELPERS.items() if name in called)]
