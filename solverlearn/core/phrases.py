"""Expressions and counts in plain words, and text that remembers its formulas so that LaTeX can typeset them."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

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
    atoms,
)
from solverlearn.core.numbers import number_text

_CONFUSING = re.compile(
    r"[,{}\"∧∨⊕→⇒↔⇔≡≠]|[-=]>|[=!]=|^[\s'~¬]|^#(\s|$)|\s$|^$|^(missing|true|false)$|(^|\W)[&|]"
    r"|\s((?i:and|or|xor|nand|xnor|implies|iff)|then|else|\^|#)(\s|$)"
    r"|^(?![^][()]*(\([^][()]*\)[^][()]*)*$)"  # a bracket without its fellow
)
_KEYWORD = re.compile(r"(?i:and|or|xor|not|true|false)|if( .*)?")
_OPPOSITE = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.MISSING: Op.PRESENT, Op.PRESENT: Op.MISSING}


def amount_text(amount: int | Fraction) -> str:
    """A long ratio, such as balanced class weights give, is rounded."""
    text = f"{amount:,}" if isinstance(amount, int) else number_text(amount)
    return f"about {float(amount):,.7g}" if "/" in text and len(text) > 7 and amount < 10**300 else text


def plural(noun: str) -> str:
    return {"leaf": "leaves"}.get(noun) or re.sub("ry$", "rie", noun) + "s"


def counted(count: int | Fraction, noun: str) -> str:
    return f"{amount_text(count)} {noun if count == 1 else plural(noun)}"


def percent(share: float, rounding: Callable[[float], int] = round) -> str:
    """To a tenth of a percent, or to two digits if that is finer. A bound should be rounded away from its claim."""
    places = min(max(1, -1 - Decimal(share).adjusted()), 20) if share else 0
    return f"{rounding(float(f'{share * 10 ** (places + 2):.12g}')) / 10**places:.{places}f}%"


def listed(items: Iterable[object], most: int = 12) -> str:
    """ "a, b and c", cut short after `most` items."""
    words = list(map(str, items))
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def printable(text: str) -> str:
    """User's text with control characters spelled out, so that it cannot act on a terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quoted(text: str) -> str:
    """A cell or a line as a message shows it."""
    return repr(text if len(text) <= 40 else text[:37] + "...")


def value_text(value: int | str | Decimal | None) -> str:
    if isinstance(value, str):
        return printable(json.dumps(value, ensure_ascii=False) if _CONFUSING.search(value) else value)
    return "missing" if value is None else number_text(value)


def phrase(expression: Expression) -> str:
    """For example `2.5 < petal length <= 4.75 and odor not in {a, l, n}`."""
    if expression in (TRUE, FALSE):
        return "true" if expression == TRUE else "false"
    match expression:
        case Literal():
            return _literal(expression)
        case Not(Literal(feature, Op.EQ, int(bit))):
            return _literal(Literal(feature, Op.EQ, 1 - bit))
        case Not(Literal(feature, op, value)) if op in _OPPOSITE:
            return _literal(Literal(feature, _OPPOSITE[op], value))
        case Not(Not(part)) | And((part,)) | Or((part,)) | Xor((part,)):
            return phrase(part)
        case Not(part):
            return f"not ({phrase(part)})"
        case And(parts):
            return " and ".join(_grouped(parts, Op.NE))
        case Or(parts):
            return " or ".join(_grouped(parts, Op.EQ))
        case Xor(parts):
            return " xor ".join(map(_operand, parts)) or "false"
        case Cases(branches, otherwise):
            steps = [f"if {phrase(condition)} then {_operand(result)}" for condition, result in branches]
            return " else ".join([*steps, phrase(otherwise)])
        case Linear(weights, threshold):
            return f"{_sum(weights)} > {number_text(threshold)}"
        case Sphere(centre, radius_squared):
            squares = " + ".join(f"{_shifted(coordinate, at)}^2" for coordinate, at in centre)
            return f"{squares or 0} <= {number_text(radius_squared)}"


def coordinate_text(coordinate: Coordinate) -> str:
    return _name(coordinate) if isinstance(coordinate, str) else f"[{_literal(coordinate)}]"


@lru_cache(maxsize=4096)
def _name(column: str) -> str:
    """In quotes if it would be read as a word of the formula."""
    return printable(json.dumps(column, ensure_ascii=False) if _KEYWORD.fullmatch(column) else column)


def _literal(literal: Literal) -> str:
    name = _name(literal.feature)
    if literal.value is None:
        return f"{name} {literal.op}"
    if literal.op is Op.EQ and isinstance(literal.value, int):
        return name if literal.value else f"~{name}"
    return f"{name} {literal.op} {value_text(literal.value)}"


def _operand(part: Expression) -> str:
    while isinstance(part, And | Or | Xor) and len(part.parts) == 1:
        part = part.parts[0]
    simple = isinstance(part, Literal | Not) or part in (TRUE, FALSE)
    return phrase(part) if simple else f"({phrase(part)})"


def _grouped(parts: Sequence[Expression], set_op: Op) -> list[str]:
    """The operands, with one column's `set_op` tests merged into a set and, in an AND, its bounds into a range."""
    literals = [part for part in parts if isinstance(part, Literal)]
    if len({literal.feature for literal in literals}) == len(parts):  # Nothing to merge, as in most long formulas.
        return list(map(_literal, literals))
    groups: dict[object, list[Expression]] = {}
    for position, part in enumerate(parts):
        key: object = position
        if isinstance(part, Literal) and part.op is set_op and isinstance(part.value, str):
            key = part.feature, "set"
        elif isinstance(part, Literal) and set_op is Op.NE and part.op in (Op.GT, Op.GE, Op.LT, Op.LE):
            key = part.feature, "range"
        groups.setdefault(key, []).append(part)
    return [text for group in groups.values() for text in _merged(group)]


def _merged(group: list[Expression]) -> list[str]:
    match group:
        case [Literal(name, Op.GT | Op.GE as op, low), Literal(_, Op.LT | Op.LE as under, high)] | [
            Literal(name, Op.LT | Op.LE as under, high),
            Literal(_, Op.GT | Op.GE as op, low),
        ]:
            return [f"{value_text(low)} {'<' if op is Op.GT else '<='} {_name(name)} {under} {value_text(high)}"]
        case [Literal(name, Op.EQ | Op.NE as op), _, *_]:
            values = ", ".join(value_text(part.value) for part in group if isinstance(part, Literal))
            return [f"{_name(name)} {'in' if op is Op.EQ else 'not in'} {{{values}}}"]
    return list(map(_operand, group))


def _sum(weights: Sequence[tuple[Coordinate, Fraction]]) -> str:
    text = ""
    for coordinate, weight in weights:
        sign = (" - " if weight < 0 else " + ") if text else ("-" if weight < 0 else "")
        text += sign + ("" if abs(weight) == 1 else f"{number_text(abs(weight))}*") + coordinate_text(coordinate)
    return text or "0"


def _shifted(coordinate: Coordinate, at: Fraction) -> str:
    name = coordinate_text(coordinate)
    return f"({name} {'-' if at > 0 else '+'} {number_text(abs(at))})" if at else name


_MOST_PARTS = 12
_MOST_LITERALS = 60


class Wording(str):
    """Plain text that remembers which of its `pieces` are formulas."""

    pieces: tuple[str | Expression, ...]


def pieces_of(text: str | Expression) -> tuple[str | Expression, ...]:
    return text.pieces if isinstance(text, Wording) else (text,)


def worded(*parts: str | Expression) -> Wording:
    """The parts one after another, with nothing between them."""
    pieces = tuple(piece for part in parts for piece in pieces_of(part))
    text = Wording("".join(piece if isinstance(piece, str) else phrase(piece) for piece in pieces))
    text.pieces = pieces
    return text


def bracketed(expression: Expression) -> Wording:
    """The formula as an item among others: in brackets, unless it is a single test."""
    while isinstance(expression, And | Or | Xor) and len(expression.parts) == 1:
        expression = expression.parts[0]
    single = isinstance(expression, Literal | Not) or expression in (TRUE, FALSE)
    return worded(expression) if single else worded("(", expression, ")")


def joined(items: Sequence[str], between: str = ", ", last: str | None = None) -> Wording:
    """A list that is cut short if it is long. `last` stands before its final item."""
    if len(items) > _MOST_PARTS:
        items = [*items[:_MOST_PARTS], f"{len(items) - _MOST_PARTS:,} more"]
    gaps = ["", *[between] * (len(items) - 2), last or between]
    return worded(*(piece for gap, item in zip(gaps, items, strict=False) for piece in (gap, item)))


def abridged(expression: Expression) -> Wording:
    """The formula; of a long one, only the start or the length."""
    shown, rest = expression, ""
    if isinstance(expression, And | Or | Xor) and len(expression.parts) > _MOST_PARTS:
        shown = type(expression)(expression.parts[:_MOST_PARTS])
        rest = f" {type(expression).__name__.lower()} {len(expression.parts) - _MOST_PARTS:,} more"
    if sum(1 for _ in atoms(shown)) > _MOST_LITERALS:
        return worded(f"a formula of {sum(1 for _ in atoms(expression)):,} literals")
    return worded(shown, rest)
