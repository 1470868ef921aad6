"""Expressions as LaTeX."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from solverlearn.core.expression import (
    FALSE,
    TRUE,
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
)
from solverlearn.core.moments import Moment
from solverlearn.core.numbers import number_text
from solverlearn.core.phrases import printable

_RELATIONS = {Op.EQ: "=", Op.NE: r"\ne", Op.LE: r"\le", Op.GT: ">", Op.GE: r"\ge"}
_CONNECTIVES = {And: r" \wedge ", Or: r" \vee ", Xor: r" \oplus "}
# Outside \text, the one spelling that LaTeX, MathJax and KaTeX all accept.
_SPECIAL = {
    **{character: "\\" + character for character in "#$%&_{}"},
    "\\": r"\backslash ",
    "^": r"\hat{}",
    "~": r"{\sim}",
    "<": "{<}",
    ">": "{>}",
    "|": "|",
}


def to_latex(expression: Expression) -> str:
    """For math mode. Written directly, since sympy's printer is slow, reorders terms and mangles names."""
    if expression in (TRUE, FALSE):
        return r"\text{true}" if expression == TRUE else r"\text{false}"
    match expression:
        case Literal():
            return _literal(expression)
        case Not(Literal(feature, Op.EQ, int(bit))):
            return _literal(Literal(feature, Op.EQ, 1 - bit))
        case Not(part):
            return rf"\neg \left({to_latex(part)}\right)"
        case And((part,)) | Or((part,)) | Xor((part,)):
            return to_latex(part)
        case And(parts) | Or(parts) | Xor(parts):
            return _CONNECTIVES[type(expression)].join(map(_operand, parts)) or to_latex(FALSE)
        case Cases(branches, otherwise):
            lines = [rf"{to_latex(result)} & \text{{if }} {to_latex(condition)}" for condition, result in branches]
            lines.append(rf"{to_latex(otherwise)} & \text{{otherwise}}")
            return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"
        case Linear(weights, threshold):
            return f"{_sum(weights)} > {_number(threshold)}"
        case Sphere(centre, radius_squared):
            squares = " + ".join(rf"\left({_shifted(coordinate, at)}\right)^2" for coordinate, at in centre)
            return rf"{squares or 0} \le {_number(radius_squared)}"


def latex_text(text: str) -> str:
    pieces = re.findall(r"[#$%&_{}\\^~<>|]|[^#$%&_{}\\^~<>|]+", printable(text))
    return "".join(_SPECIAL.get(piece, rf"\text{{{piece}}}") for piece in pieces) or r"\text{}"


def _name(name: str) -> str:
    if variable := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{variable[1]}_{{{variable[2]}}}" if variable[2] else name
    return latex_text(name)


def _literal(literal: Literal) -> str:
    name, op, value = _name(literal.feature), literal.op, literal.value
    if value is None:
        return rf"{name}\text{{ {op}}}"
    if op is Op.EQ and isinstance(value, int):
        return name if value else rf"\neg {name}"
    return f"{name} {_RELATIONS[op]} {latex_text(value) if isinstance(value, str) else _number(value)}"


def _operand(part: Expression) -> str:
    while isinstance(part, And | Or | Xor) and len(part.parts) == 1:
        part = part.parts[0]
    simple = isinstance(part, Literal | Not) or part in (TRUE, FALSE)
    return to_latex(part) if simple else rf"\left({to_latex(part)}\right)"


def _number(number: Decimal | Fraction | int) -> str:
    if isinstance(number, Moment):
        return latex_text(number.text)
    text = re.sub(r"e\+?(-?\d+)", r" \\cdot 10^{\1}", number_text(number))
    return re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", text)


def _coordinate(coordinate: Coordinate) -> str:
    return _name(coordinate) if isinstance(coordinate, str) else rf"\left[{_literal(coordinate)}\right]"


def _sum(weights: Sequence[tuple[Coordinate, Fraction]]) -> str:
    summands = [
        ("- " if weight < 0 else "+ ")
        + ("" if abs(weight) == 1 else rf"{_number(abs(weight))} \, ")
        + _coordinate(each)
        for each, weight in weights
    ]
    return " ".join(summands).removeprefix("+ ") or "0"


def _shifted(coordinate: Coordinate, at: Fraction) -> str:
    return _coordinate(coordinate) + (f" {'-' if at > 0 else '+'} {_number(abs(at))}" if at else "")
