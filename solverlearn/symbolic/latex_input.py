"""LaTeX in the signs that the parser reads. Each piece keeps its width where it can, so that positions still hold."""

import json
import re

from solverlearn.core import limits
from solverlearn.symbolic.latex_names import TEXT, text_from
from solverlearn.symbolic.scanning import MOMENT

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
_IS_LATEX = re.compile(rf"\\(?:{'|'.join(_SIGN_OF)}|text|frac)\b|^[^'\"]*\w_\{{\d")
_PIECE = re.compile(
    rf"(?P<case>& \\text\{{(?:if |otherwise)\}}|\\\\|\\(?:begin|end)\{{cases\}})"
    rf"|(?P<text>{TEXT})|\\(?P<command>[a-zA-Z]+|,)"
    r"| \\cdot 10\^\{(?P<exponent>-?\d+)\}|_\{(?P<index>\d+)\}|\^\{2\}|\$|% "
)
_CASES = re.compile("\0([^\0\3]*)\3")
_MARKS = {r"\begin{cases}": "\0", "\\\\": "\1", r"& \text{if }": "\2", r"& \text{otherwise}": "", r"\end{cases}": "\3"}


def without_latex(text: str) -> str:
    """Any other text is returned as it is."""
    if not _IS_LATEX.search(text) or "Symbol(" in text:
        return text
    text = _PIECE.sub(lambda piece: _plain(piece).ljust(len(piece[0])), text)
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
        text = text_from(piece[0])
        is_bare = MOMENT.fullmatch(text) or piece[0].lower() in (r"\text{true}", r"\text{false}")
        return text if is_bare else json.dumps(text, ensure_ascii=False)
    if piece["command"]:
        return _SIGN_OF.get(piece["command"], piece[0])
    if piece["exponent"]:
        return f"e{piece['exponent']}"
    return piece["index"] or {"^{2}": "**2", "% ": "# "}.get(piece[0], "")


def _implied(match: re.Match[str]) -> str:
    """A test for a category, or a product."""
    return match[1] or ("==" if "=" in match[0] else "*").ljust(len(match[0]))


def _if_else(cases: re.Match[str]) -> str:
    *branches, otherwise = (line.partition("\2") for line in cases[1].split("\1"))
    return "(" + "".join(f"if ({test}) then ({result}) else " for result, _, test in branches) + f"({otherwise[0]}))"
