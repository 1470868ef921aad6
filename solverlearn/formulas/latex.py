"""Formulas in LaTeX, and back from it into the signs that the parser reads."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import starmap

from solverlearn.core import limits
from solverlearn.core.expression import (
    And,
    Cases,
    Coordinate,
    Expression,
    Linear,
    Literal,
    Not,
    Op,
    Or,
    Sphere,
    Xor,
    features,
)
from solverlearn.core.numbers import Moment, number_text
from solverlearn.core.phrases import printable
from solverlearn.formulas.rewriting import OPPOSITES, children
from solverlearn.formulas.scanner import MOMENT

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


def _number(number: Decimal | Fraction) -> str:
    if isinstance(number, Moment):
        return latex_text(number.text)
    text = re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", number_text(number))
    return re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text)


def _is_typeset(character: str) -> bool:
    is_latin = character < "\u0180" and unicodedata.normalize("NFD", character).rstrip(_ACCENTS).isascii()
    return is_latin or character in _SIGNS or character in "ßæÆøØœŒłŁı–—’£€"


def _text_from(latex: str) -> str:
    """The reverse of `latex_text`, for a match of TEXT."""
    text = _PIECES.sub(lambda piece: _CHARACTERS.get(piece[0], piece[1]), latex)
    return re.sub(r"\[U\+((?:10|[0-9A-F])?[0-9A-F]{4})\]", lambda number: chr(int(number[1], 16)), text)


_CONNECTIVES = {And: r" \wedge ", Or: r" \vee ", Xor: r" \oplus "}
_RELATIONS = {Op.EQ: "=", Op.NE: r"\neq", Op.LT: "<", Op.LE: r"\leq", Op.GT: ">", Op.GE: r"\geq"}


def to_latex(expression: Expression, any_script: bool = False) -> str:
    """For math mode, with amsmath. `any_script` is as for `latex_text`."""
    columns = set(features(expression))

    @cache
    def name(column: str) -> str:
        """`x2` and `x_2` get a subscript, unless the formula has both."""
        variable = re.fullmatch(r"([A-Za-z])(?:(_?)([0-9]+))?", column)
        if variable is None or (variable[2] and column.replace("_", "") in columns):
            return latex_text(column, any_script)
        return f"{variable[1]}_{{{variable[3]}}}" if variable[3] else column

    def bracketed(node: Expression) -> str:
        is_single = isinstance(node := _unwrapped(node), Literal | Not) or not children(node)
        return written(node) if is_single else rf"\left({written(node)}\right)"

    def written(node: Expression) -> str:
        match node := _unwrapped(node):
            case Cases(branches, otherwise):
                lines = [rf"{written(then)} & \text{{if }} {written(test)}" for test, then in branches]
                lines.append(rf"{written(otherwise)} & \text{{otherwise}}")
                return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"
            case Not(part):
                return rf"\neg \left({written(part)}\right)"
            case And(parts) | Or(parts) | Xor(parts):
                return _CONNECTIVES[type(node)].join(map(bracketed, parts)) or latex_text(str(isinstance(node, And)))
        return _test(node, name, any_script)

    return written(expression)


def _unwrapped(node: Expression) -> Expression:
    """Without a connective around a single part, and with a denial inside the literal where that has an opposite."""
    match node:
        case And((part,)) | Or((part,)) | Xor((part,)):
            return _unwrapped(part)
        case Not(part):
            match part := _unwrapped(part):
                case Literal(feature, op, int(bit)):
                    return Literal(feature, op, 1 - bit)
                case Literal(feature, op, str() | None as value):
                    return Literal(feature, OPPOSITES[op], value)
                case Not(inner):
                    return inner
            return Not(part)
    return node


def _test(test: Literal | Linear | Sphere, name: Callable[[str], str], any_script: bool) -> str:
    def term(each: Coordinate) -> str:
        return name(each) if isinstance(each, str) else rf"\left[{_test(each, name, any_script)}\right]"

    def product(each: Coordinate, weight: Fraction) -> str:
        return ("-" * (weight < 0) if abs(weight) == 1 else f"{_number(weight)} ") + term(each)

    def square(each: Coordinate, at: Fraction) -> str:
        return (rf"\left({term(each)} + {_number(-at)}\right)" if at else term(each)) + "^{2}"

    match test:
        case Linear(pairs, bound):
            return f"{_sum(starmap(product, pairs))} > {_number(bound)}"
        case Sphere(pairs, bound):
            return rf"{_sum(starmap(square, pairs))} \leq {_number(bound)}"
        case Literal(feature, op, Decimal() | str() as value):
            shown = _number(value) if isinstance(value, Decimal) else latex_text(value, any_script)
            return f"{name(feature)} {_RELATIONS[op]} {shown}"
    holds = test.op is Op.MISSING if test.value is None else (test.value == 1) == (test.op is Op.EQ)
    return r"\neg " * (not holds) + name(f"{test.feature} is missing" if test.value is None else test.feature)


def _sum(terms: Iterable[str]) -> str:
    return re.sub(rf"({TEXT})| \+ -", lambda match: match[1] or " - ", " + ".join(terms)) or "0"


_COMMANDS = {
    "&": "wedge land",
    "|": "vee lor",
    "^": "oplus veebar",
    "~": "neg lnot",
    "->": "to rightarrow Rightarrow implies",
    "<->": "leftrightarrow Leftrightarrow iff",
    "<=": "le leq",
    ">=": "ge geq",
    "!=": "ne neq",
    "*": "cdot",
    "": "left right displaystyle ,",
}
_SIGN_OF = {name: sign for sign, names in _COMMANDS.items() for name in names.split()}
_IS_LATEX = re.compile(rf"\\(?:{'|'.join(_SIGN_OF)}|text|frac|bar|overline)\b|^[^'\"]*\w_\{{\d")
_PIECE = re.compile(
    rf"(?P<case>& \\text\{{(?:if |otherwise)\}}|\\\\|\\(?:begin|end)\{{cases\}})"
    rf"|(?P<text>{TEXT})|\\(?P<command>[a-zA-Z]+|,)"
    r"| \\cdot 10\^\{(?P<exponent>-?\d+)\}|_\{(?P<index>\d+)\}|(?<=\b[A-Za-z])_(?P<digits>\d+)|\^\{2\}|\$|% "
)
_BARRED = re.compile(r"\\(?:bar|overline) *\{([^{}]*)\}")
_CASES = re.compile("\0([^\0\3]*)\3")
_MARKS = {r"\begin{cases}": "\0", "\\\\": "\1", r"& \text{if }": "\2", r"& \text{otherwise}": "", r"\end{cases}": "\3"}


def without_latex(text: str) -> str:
    """Each piece keeps its width where it can, so that positions still hold. Any other text is returned as it is."""
    if not _IS_LATEX.search(text) or "Symbol(" in text:
        return text
    text = re.sub(r"(\\(?:bar|overline)) *(?:\{(\w)\}|(\w))(_\{\d+\}|_\d+)?", r"\1{\2\3\4}", text)
    text = _PIECE.sub(lambda piece: _plain(piece).ljust(len(piece[0])), text)
    for _ in range(min(text.count("\\"), limits.FORMULA_NESTING)):
        text = _BARRED.sub(lambda bar: "(" + bar[1].ljust(len(bar[0]) - 3) + ")'", text)
    text = re.sub(r"\\frac\{((?:\"(?:\\.|[^\"\\])*+\"|[^{}\"])*+)\}\{(\d+)\}", r"(\1)/\2", text)
    text = re.sub(r'("(?:\\.|[^"\\])*+")| = (?=")|(?<=\d) +(?=[A-Za-z"(\[])', _implied, text)
    for _ in range(limits.FORMULA_NESTING):
        text, found = _CASES.subn(_if_else, text)
        if not found:
            break
    return text


def _plain(piece: re.Match[str]) -> str:
    if piece["case"]:
        return _MARKS[piece[0]]
    if piece["text"]:
        text = _text_from(piece[0])
        is_bare = MOMENT.fullmatch(text) or piece[0].lower() in (r"\text{true}", r"\text{false}")
        return text if is_bare else json.dumps(text, ensure_ascii=False)
    if piece["command"]:
        return _SIGN_OF.get(piece["command"], piece[0])
    if piece["exponent"]:
        return f"e{piece['exponent']}"
    return piece["index"] or piece["digits"] or {"^{2}": "**2", "% ": "# "}.get(piece[0], "")


def _implied(match: re.Match[str]) -> str:
    """A test for a category, or a product."""
    return match[1] or ("==" if "=" in match[0] else "*").ljust(len(match[0]))


def _if_else(cases: re.Match[str]) -> str:
    *branches, otherwise = (line.partition("\2") for line in cases[1].split("\1"))
    return "(" + "".join(f"if ({test}) then ({result}) else " for result, _, test in branches) + f"({otherwise[0]}))"
