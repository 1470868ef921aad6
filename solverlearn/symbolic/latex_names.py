"""A user's text in LaTeX, and back."""

import re
import unicodedata

from solverlearn.core.phrases import printable

_GREEK = {c: unicodedata.name(c).split()[-1].lower().replace("lamda", "lambda") for c in "αβγδεζηθικλμνξπρστυφχψω"}
# Outside \text, the one spelling that LaTeX, MathJax and KaTeX all accept.
_SIGNS = {
    **{character: "\\" + character for character in "#$%&_{}"},
    **{letter: f"\\{name} " for letter, name in _GREEK.items()},
    **{letter: f"\\{_GREEK[letter.lower()].title()} " for letter in "ΓΔΘΛΞΠΣΥΦΨΩ"},
    "\\": r"\backslash ",
    "^": r"\hat{}",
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


def _is_typeset(character: str) -> bool:
    is_latin = character < "\u0180" and unicodedata.normalize("NFD", character).rstrip(_ACCENTS).isascii()
    return is_latin or character in _SIGNS or character in "ßæÆøØœŒłŁı–—’£€"


def text_from(latex: str) -> str:
    """The reverse of `latex_text`, for a match of TEXT."""
    text = _PIECES.sub(lambda piece: _CHARACTERS.get(piece[0], piece[1]), latex)
    return re.sub(r"\[U\+((?:10|[0-9A-F])?[0-9A-F]{4})\]", lambda number: chr(int(number[1], 16)), text)
