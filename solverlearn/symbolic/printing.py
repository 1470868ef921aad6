"""Formulas as sympy text and as LaTeX. Sympy prints them, unless they are too long for it or it has no notation."""

import re
import unicodedata
from functools import cache, partial

from solverlearn.core.expression import And, Cases, Expression, Linear, Literal, Not, Or, Sphere, Xor
from solverlearn.core.phrases import printable
from solverlearn.symbolic.algebra import is_quoted
from solverlearn.symbolic.reshaping import children
from solverlearn.symbolic.rewriting import literal_count
from solverlearn.symbolic.saved_text import sympy_text

_MOST_LITERALS = 400
"""Beyond this sympy is slow to sort the terms, and `sympify` to read its own text."""
_CONNECTIVES = {And: r" \wedge ", Or: r" \vee ", Xor: r" \oplus "}
_GREEK = {c: unicodedata.name(c).split()[-1].lower().replace("lamda", "lambda") for c in "αβγδεζηθικλμνξπρστυφχψω"}
# Outside \text, the one spelling that LaTeX, MathJax and KaTeX all accept.
SIGNS = {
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


def to_text(expression: Expression) -> str:
    """What `sympy.sympify` reads back, whatever the columns are called."""
    if literal_count(expression) > _MOST_LITERALS:
        return sympy_text(expression)
    from solverlearn.symbolic.printers import as_text

    return as_text(expression)


def to_latex(expression: Expression, any_script: bool = False) -> str:
    """For math mode, with amsmath. `any_script` is as for `latex_text`."""
    from solverlearn.symbolic.printers import as_latex

    by_sympy = cache(partial(as_latex, name=partial(_name, any_script=any_script)))

    def written(node: Expression, whole: bool) -> str:
        if isinstance(node, Cases):
            lines = [rf"{written(then, whole)} & \text{{if }} {written(test, whole)}" for test, then in node.branches]
            lines.append(rf"{written(node.otherwise, whole)} & \text{{otherwise}}")
            return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"
        if isinstance(node, Literal | Linear | Sphere) or not children(node) or (whole and not _has_cases(node)):
            return by_sympy(node)
        parts = [
            written(x, whole) if isinstance(x, Literal) else rf"\left({written(x, whole)}\right)"
            for x in children(node)
        ]
        return rf"\neg {parts[0]}" if isinstance(node, Not) else _CONNECTIVES[type(node)].join(parts)

    return written(expression, literal_count(expression) <= _MOST_LITERALS)


def latex_text(text: str, any_script: bool = False) -> str:
    """A user's text for math mode. A character that pdflatex lacks is given by its number, unless `any_script`."""
    shown = "".join(c if any_script or _is_typeset(c) else f"[U+{ord(c):04X}]" for c in printable(text))
    pieces = re.split(f"([{re.escape(''.join(SIGNS))}])", shown)
    return "".join(SIGNS.get(piece, rf"\text{{{piece}}}") for piece in pieces if piece) or r"\text{}"


def _is_typeset(character: str) -> bool:
    is_latin = character < "\u0180" and unicodedata.normalize("NFD", character).rstrip(_ACCENTS).isascii()
    return is_latin or character in SIGNS or character in "ßæÆøØœŒłŁı–—’£€"


def _has_cases(expression: Expression) -> bool:
    return isinstance(expression, Cases) or any(map(_has_cases, children(expression)))


def _name(name: str, any_script: bool) -> str:
    if variable := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{variable[1]}_{{{variable[2]}}}" if variable[2] else name
    return latex_text(name[1:-1] if is_quoted(name) else name, any_script)
