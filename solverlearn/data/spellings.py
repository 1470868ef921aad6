"""How people write numbers and missing cells."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MISSING_MARKS = ("?", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "#N/A", "<NA>", "\\N")
NO_NUMBER = re.compile(r"none|null|nil|na|n/a|n\.a\.|nan|[-\u2013—.]|--|#(DIV/0!|VALUE!|NUM!|REF!|NAME\?|NULL!)", re.I)
"""What stands for a missing cell among numbers, although it could be a category elsewhere."""

PLAIN_NUMBER = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
"""Both a decimal and a count of thousands."""

FLOAT_DIGITS = 15
"""A decimal with no more digits is the shortest that rounds to its float."""

_WHOLE = re.compile(r"(-?[0-9]+)(?:\.0+|,00?)")
_LEDGER_NEGATIVE = re.compile(r"([$€£¥]?) *\(([^-+()]+)\)( ?[$€£¥%]?)|([^-+()]+)-")
_UNIT = re.compile(r"([+-]?)([$€£¥]?) *+(.*?) ?([$€£¥%]?)", re.DOTALL)
_WITH_MARK = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}([{other} '\u2019])\d{{3}}(?:\1\d{{3}})*)(?:[{mark}]\d*)?|[{mark}]\d+)"
        r"(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}


def without_zeros(text: str) -> str:
    """`-999.0` as `-999`: a data frame writes whole numbers so once their column has a gap."""
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else text


def sign_first(text: str) -> str:
    """A ledger's `(5)` or `5-` as `-5`."""
    negative = _LEDGER_NEGATIVE.fullmatch(text)
    return "-" + "".join(part.strip() for part in negative.groups("")) if negative else text


def zero_for_dash(text: str) -> str:
    """The accounting format shows 0 as `$ -` or `- €`."""
    sign = text.strip("-\u2013— \xa0")
    return sign + "0" if sign in ("$", "€", "£", "¥") and sign != text else text


def without_unit(text: str) -> tuple[str, str]:
    """`-$1,200` as `-1,200` and `$`, with ordinary digits, spaces and minus signs."""
    if not text.isascii():
        text = "".join(c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in text)
    parts = _UNIT.fullmatch(text.replace("−", "-"))
    assert parts
    return parts[1] + parts[3], parts[2] + parts[4]


def plain_number(text: str, mark: str) -> str | None:
    """`1.234,5` as `1234.5`, if it is a number when `mark` is the decimal mark."""
    number = _WITH_MARK[mark].fullmatch(text)
    return None if number is None else (text.replace(number[1], "") if number[1] else text).replace(mark, ".")


def amounts_in(text: str) -> list[float]:
    """What a text is worth with a decimal point, then with a decimal comma, where it is a number in that style."""
    bare = "" if text[:1].isalpha() else without_unit(sign_first(zero_for_dash(text)))[0]
    return [float(number) for mark in ".," if (number := plain_number(bare, mark))]


def reads_either_way(numbers: Sequence[str]) -> bool:
    """Whether the points in some plain numbers could all be separators of thousands."""
    return all("." not in text or EITHER_WAY.fullmatch(text) for text in numbers) and any("." in t for t in numbers)


def fits_float_range(floats: NDArray[np.float64]) -> bool:
    sizes = np.abs(floats[floats != 0])
    return not ((sizes > 1e290) | (sizes < 1e-290)).any()


def is_number(text: str) -> bool:
    """Whether it is a number in anyone's style."""
    if PLAIN_NUMBER.fullmatch(text):
        return True
    if text[:1].isalpha():
        return False
    bare, _ = without_unit(text)
    return any(pattern.fullmatch(bare) for pattern in _WITH_MARK.values())
