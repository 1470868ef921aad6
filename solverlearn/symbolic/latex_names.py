"""A user's text, names and numbers in LaTeX, and text back from it."""

import re
import unicodedata
from decimal import Decimal
from fractions import Fraction

from solverlearn.core.moments import Moment
from solverlearn.core.numbers import number_text
from solverlearn.core.phrases import printable
from solverlearn.symbolic.algebra import is_quoted

_GREEK = {c: unicodedata.name(c).split()[-1].lower().replace("lamda", "lambda") for c in "αβγδεζηθικλμνξπρστυφχψω"}
# Outside \text, the one spelling that LaTeX, MathJax and KaTeX all accept.
_SIGNS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{letter: f"\\{name} " for letter, name in _GREEK.items()},
    **{letter: f"\\{_GREEK[letter.lower()].title()} " for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"},
    "\\": r"\backslash ",
    "^": r"{}^{\wedge}",
    "~": r"{\sim}",
    "<": "{<}",
    ">": "{>}",
    "|": "{|}",
    '"': "{''}",
    "°": r"{}^\circ ",
    "±": r"{\pm}",
    "×": r"{\times}",
    "≤": r"{\le}",
    "≥": r"{\ge}",
    "µ": r"{\mu}",
}
_ACCENTS = "\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327"
_PIECES = re.compile("|".join([r"\\text\{([^{}]*)\}", *map(re.escape, _SIGNS.values())]))
_CHARACTERS = {spelling: character for character, spelling in _SIGNS.items()}
TEXT = f"(?:{_PIECES.pattern})+"


def latex_text(text: str, any_script: bool = False) -> str:
    """A user's text for math mode. A character that pdflatex lacks is given by its number, unless `any_script`."""
    shown = "".join(c if any_script or _is_typeset(c) else f"[U+{ord(c):04X}]" for c in printable(text))
    pieces = re.split(f"([{re.escape(''.join(_SIGNS))}])", shown)
    return "".join(_SIGNS.get(piece, rf"\text{{{piece}}}") for piece in pieces if piece) or r"\text{}"


def latex_name(name: str, any_script: bool = False) -> str:
    """The name of a symbol: a variable such as x1, other text, or a category in quotes."""
    if variable := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{variable[1]}_{{{variable[2]}}}" if variable[2] else name
    return latex_text(name[1:-1] if is_quoted(name) else name, any_script)


def latex_number(number: Decimal | Fraction) -> str:
    if isinstance(number, Moment):
        return latex_text(number.text)
    text = re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", number_text(number))
    return re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text)


def _is_typeset(character: str) -> bool:
    is_latin = character < "\u0180" and unicodedata.normalize("NFD", character).rstrip(_ACCENTS).isascii()
    return is_latin or character in _SIGNS or character in "ßæÆøØœŒłŁı–—’£€"


def text_from(latex: str) -> str:
    """The reverse of `latex_text`, for a match of TEXT."""
    text = _PIECES.sub(lambda piece: _CHARACTERS.get(piece[0], piece[1]), latex)
    return re.sub(r"\[U\+((?:10|[0-9A-F])?[0-9A-F]{4})\]", lambda number: chr(int(number[1], 16)), text)
