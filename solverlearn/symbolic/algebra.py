"""An expression as the calls that build it in sympy, as plain data. One reading gives both the object and its text.

Sympy knows no text and no missing values. So a category or a date is a symbol whose name is in quotes, as in
`Eq(odor, 'n')`, and "age is missing" is a proposition of its own.
"""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from solverlearn.core.expression import And, Cases, Coordinate, Expression, Linear, Literal, Not, Op, Or, Sphere, Xor
from solverlearn.core.moments import Moment
from solverlearn.symbolic.reshaping import depth, has_cases, shallow


class Call(NamedTuple):
    """`head` is the name of a sympy class."""

    head: str
    arguments: tuple["SympyTerm", ...]


SympyTerm: TypeAlias = Call | str | Fraction | bool
"""A str is the name of a symbol."""

_RELATIONS = {Op.EQ: "Eq", Op.NE: "Ne", Op.LT: "Lt", Op.LE: "Le", Op.GT: "Gt", Op.GE: "Ge"}
_OPPOSITES = {"Eq": "Ne", "Ne": "Eq", "Le": "Gt", "Gt": "Le", "Ge": "Lt", "Lt": "Ge"}
_LONGEST_CHAIN = 16
_DEEPEST_PLAIN = 50
"""Up to this, Python and sympy can take ANDs and ORs as they are nested."""


def term_of(expression: Expression) -> SympyTerm:
    is_plain = not isinstance(expression, Cases) and depth(expression) <= _DEEPEST_PLAIN and not has_cases(expression)
    return _term(expression if is_plain else shallow(expression))


def is_quoted(name: object) -> bool:
    """Whether it is the name of a symbol that stands for a category or a date."""
    return isinstance(name, str) and len(name) > 1 and name[0] == name[-1] == "'"


def _call(head: str, *arguments: SympyTerm) -> Call:
    return Call(head, arguments)


def _term(expression: Expression) -> SympyTerm:
    match expression:
        case Literal():
            return _bit(expression) if type(expression.value) is int else _literal(expression)
        case Not(Literal(feature, Op.LT | Op.LE | Op.GT | Op.GE as op, int() | Decimal() as value)):
            return _call("Or", _call(_OPPOSITES[_RELATIONS[op]], feature, _threshold(value)), _missing(feature))
        case Not(Not(part)) | And((part,)) | Or((part,)) | Xor((part,)):
            return _term(part)
        case Not(And((part,)) | Or((part,)) | Xor((part,))):
            return _term(Not(part))
        case Not(part):
            return _negated(_term(part))
        case And(parts):
            return _call("And", *map(_term, parts)) if parts else True
        case Or(parts):
            return _call("Or", *map(_term, _without_both_sides(parts))) if parts else False
        case Xor(parts):
            return _call("Xor", *map(_term, parts)) if parts else False
        case Cases(branches, otherwise):
            return _cases([(_term(condition), _term(result)) for condition, result in branches], _term(otherwise))
        case Linear(weights, threshold):
            products = [
                _coordinate(c) if weight == 1 else _call("Mul", weight, _coordinate(c)) for c, weight in weights
            ]
            return _call("Gt", _sum(products), threshold)
        case Sphere(centre, radius_squared):
            shifted = [_call("Add", _coordinate(c), -at) if at else _coordinate(c) for c, at in centre]
            return _call("Le", _sum([_call("Pow", each, Fraction(2)) for each in shifted]), radius_squared)


def _literal(literal: Literal) -> SympyTerm:
    name, op, value = literal.feature, literal.op, literal.value
    if value is None:
        return _missing(name) if op is Op.MISSING else _call("Not", _missing(name))
    if isinstance(value, int) and op in (Op.EQ, Op.NE):
        return name if bool(value) == (op is Op.EQ) else _call("Not", name)
    return _call(_RELATIONS[op], name, f"'{value}'" if isinstance(value, str) else _threshold(value))


_bit = lru_cache(maxsize=4096)(_literal)
"""A long formula repeats few literals. Others are not kept, since a date equals its number of seconds."""


def _threshold(value: int | Decimal) -> SympyTerm:
    return f"'{value.text}'" if isinstance(value, Moment) else Fraction(value)


def _missing(feature: str) -> str:
    return f"{feature} is missing"


def _negated(term: SympyTerm) -> SympyTerm:
    match term:
        case bool():
            return not term
        case Call("Not", (part,)):
            return part
        case Call("Eq" | "Ne" as head, sides):
            return Call(_OPPOSITES[head], sides)
    return _call("Not", term)


def _without_both_sides(parts: Sequence[Expression]) -> list[Expression]:
    """Sympy takes `x <= t or x > t` for true, which it is only where x is present."""
    bare = [part.parts[0] if isinstance(part, And) and len(part.parts) == 1 else part for part in parts]
    tests, below = {part for part in bare if isinstance(part, Literal)}, {Op.GT: Op.LE, Op.GE: Op.LT}
    return [
        Literal(part.feature, Op.PRESENT)
        if isinstance(part, Literal) and part.op in below and Literal(part.feature, below[part.op], part.value) in tests
        else part
        for part in bare
    ]


def _cases(branches: Sequence[tuple[SympyTerm, SympyTerm]], otherwise: SympyTerm) -> SympyTerm:
    """Nested ITEs. A long list is halved, since sympy recurses on the nesting."""
    if len(branches) > _LONGEST_CHAIN:
        early, late = branches[: len(branches) // 2], branches[len(branches) // 2 :]
        is_early = _call("Or", *(condition for condition, _ in early))
        return _call("ITE", is_early, _cases(early, False), _cases(late, otherwise))
    for condition, result in reversed(branches):
        otherwise = _call("ITE", condition, result, otherwise)
    return otherwise


def _coordinate(coordinate: Coordinate) -> SympyTerm:
    match coordinate if isinstance(coordinate, str) else _literal(coordinate):
        case str(name):
            return name
        case Call("Not", (str(name),)):
            return _call("Add", Fraction(1), _call("Mul", Fraction(-1), name))
        case test:
            return _call("Piecewise", _call("Tuple", Fraction(1), test), _call("Tuple", Fraction(0), True))


def _sum(terms: Sequence[SympyTerm]) -> SympyTerm:
    return _call("Add", *terms) if len(terms) > 1 else terms[0] if terms else Fraction(0)
