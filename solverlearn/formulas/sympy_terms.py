"""An expression in sympy: as the calls that build it, and from those as an object and as text.

Sympy knows no text and no missing values. So a category or a date is a symbol whose name is in quotes, as in
`Eq(odor, 'n')`, and "age is missing" is a proposition of its own.

The text is part of the result format, and `verify` compares it letter by letter. So it cannot come from sympy's
printer, which changes between versions and takes longer to import than most runs take.
"""

import re
import sys
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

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
)
from solverlearn.core.numbers import Moment, number_text
from solverlearn.formulas.rewriting import depth, has_cases, shallow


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


def _term_of(expression: Expression) -> SympyTerm:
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


_INFIX = {"And": " & ", "Or": " | ", "Le": " <= ", "Lt": " < ", "Gt": " > ", "Ge": " >= "}
_LONGEST_INFIX = 40
"""Sympy folds an infix chain pair by pair, in quadratic time, and Python cannot compile a very long one."""
_SOMETIMES_TAKEN = {"copyright", "credits", "exit", "factor_cache", "factor_system", "help", "license", "quit"}
"""Names that only some interpreters or releases of sympy take."""
_SYMBOL_OR_STRING = re.compile(r"""Symbol\('(\w+)'\)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")


def sympy_text(expression: Expression) -> str:
    """For example `(x1 & x2) | ~x3`. A name that sympy would take for something else becomes `Symbol('E')`."""
    term = _term_of(expression)
    return str(term) if isinstance(term, bool) else _text(term)


def same_formula(saved: object, true: object) -> bool:
    """Whether two texts differ at most in writing `Symbol('name')` for a name that is safe without it.

    The first release chose between the two by the names that it found around it, such as IPython's `display`.
    """

    def bare(token: re.Match[str]) -> str:
        return token[1] if token[1] and _is_free(token[1]) else token[0]

    if saved == true or not (isinstance(saved, str) and isinstance(true, str)):
        return saved == true
    return _SYMBOL_OR_STRING.sub(bare, saved) == _SYMBOL_OR_STRING.sub(bare, true)


@lru_cache(maxsize=4096)
def _symbol_text(name: str) -> str:
    return name if _is_free(name) and name not in _SOMETIMES_TAKEN else f"Symbol({name!r})"


def _rational_text(number: Fraction) -> str:
    text = number_text(number)
    return f"Rational({text!r})" if "." in text or "e" in text else text


def _text(term: SympyTerm) -> str:
    match term:
        case bool():
            return "true" if term else "false"
        case str():
            return _symbol_text(term)
        case Fraction():
            return _rational_text(term)
        case Call("Not", (part,)):
            return f"~{_operand(part)}"
        case Call("And" | "Or" as head, parts) if len(parts) <= _LONGEST_INFIX:
            return _INFIX[head].join(map(_operand, parts))
        case Call("Le" | "Lt" | "Gt" | "Ge" as head, parts):
            return _INFIX[head].join(map(_text, parts))
        case Call("Add", (first, *others)) if len(others) < _LONGEST_INFIX:
            signed = (f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in map(_text, others))
            return _text(first) + "".join(signed)
        case Call("Mul", (factor, part)):
            return ("-" if factor == -1 else f"{_text(factor)}*") + _operand(part)
        case Call("Pow", (base, exponent)):
            return f"{_operand(base)}**{_text(exponent)}"
    return f"{'' if term.head == 'Tuple' else term.head}({', '.join(map(_text, term.arguments))})"


def _operand(term: SympyTerm) -> str:
    if isinstance(term, str):
        return _symbol_text(term)
    is_infix = isinstance(term, Call) and term.head in (*_INFIX, "Add") and len(term.arguments) <= _LONGEST_INFIX
    return f"({_text(term)})" if is_infix else _text(term)


def _is_free(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)) and name not in _taken_names()


@cache
def _taken_names() -> frozenset[str]:
    """What sympy 1.13 exports, with Python 3.11's keywords and builtins. A fixed list gives one text everywhere."""
    return frozenset(Path(__file__).with_name("sympy_names.txt").read_text("ascii").split())


def to_sympy(expression: Expression, alias: Callable[[str], str] = str) -> Any:
    """Built from symbols, never parsed, so that no name is ever run as code."""
    import sympy

    built: dict[tuple[type, SympyTerm], Any] = {}

    def build(term: SympyTerm) -> Any:
        if isinstance(term, Call):
            return getattr(sympy, term.head)(*map(shared, term.arguments))
        return sympy.Symbol(alias(term)) if isinstance(term, str) else sympy.sympify(term)

    def shared(term: SympyTerm) -> Any:
        if (key := (type(term), term)) not in built:
            built[key] = build(term)
        return built[key]

    return build(_term_of(expression))


def sympy_cover(width: int, true: list[list[int]], free: list[list[int]], value: bool) -> list[dict[int, bool]]:
    """Sympy's Quine-McCluskey cover of the rows with this value. Each term gives the bits that it fixes, by place."""
    import sympy

    places = {sympy.Symbol(f"v{place:03}"): place for place in range(width)}
    form = (sympy.SOPform if value else sympy.POSform)(list(places), true, free)
    outer, inner = (sympy.Or, sympy.And) if value else (sympy.And, sympy.Or)
    groups = [inner.make_args(group) for group in outer.make_args(form) if group != outer()]
    return [{places[symbol]: (x == symbol) == value for x in group for symbol in x.free_symbols} for group in groups]


def is_sympy(value: object) -> bool:
    """Without importing sympy: if nobody has, the value is none of its."""
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, sympy.Basic)
