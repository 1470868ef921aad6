"""What each operation of a formula means as an expression, for text and for sympy objects alike.

The operations have the names of sympy's classes. Sums are gathered as polynomials until a comparison closes them.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import count, pairwise
from typing import Any, TypeAlias

from solverlearn.core import limits
from solverlearn.core.errors import InputError
from solverlearn.core.expression import (
    TRUE,
    And,
    Coordinate,
    Expression,
    Linear,
    Literal,
    Not,
    Op,
    Or,
    Sphere,
    Xor,
    constant,
    parts_of,
)
from solverlearn.core.numbers import MOMENTS, number_text, parse_decimal
from solverlearn.core.phrases import quoted
from solverlearn.core.tables import branching
from solverlearn.formulas.scanner import exact_number
from solverlearn.formulas.sympy_terms import is_quoted

Pairs: TypeAlias = tuple[tuple[Coordinate, Fraction], ...]


@dataclass(frozen=True)
class Polynomial:
    """A constant, plus weighted coordinates, plus squared distances of coordinates from a centre."""

    constant: Fraction = Fraction(0)
    weights: Pairs = ()
    centre: Pairs = ()


Operand: TypeAlias = Expression | Polynomial | Fraction | str | tuple["Operand", ...]
"""A str is the name of a symbol. In single quotes, it is a category or a date."""

_CONNECTIVES: dict[str, type[And] | type[Or] | type[Xor]] = {"And": And, "Or": Or, "Xor": Xor}
_NEGATED = {"Nand": "And", "Nor": "Or", "Xnor": "Xor"}
_MIRRORED = {"Le": "Ge", "Lt": "Gt", "Gt": "Lt", "Ge": "Le"}
_ARITY = {"Not": 1, "ITE": 3, **dict.fromkeys(("Implies", "Eq", "Ne", "Pow", "Piecewise", "Rational", *_MIRRORED), 2)}
_RELATIONS = {"==": "Eq", "!=": "Ne", "<=": "Le", "<": "Lt", ">": "Gt", ">=": "Ge"}
HEADS = frozenset({*_CONNECTIVES, *_NEGATED, *_ARITY, "Equivalent", "Add", "Mul"})


def applied(head: str, operands: Sequence[Operand], names: Collection[str] = ()) -> Operand:
    """The operation that sympy calls `head`. `names` are known to be columns, whatever they look like."""
    if head not in HEADS:
        raise InputError(f"{head} has no meaning in a formula")
    if len(operands) != _ARITY.get(head, len(operands)):
        raise InputError(f"{head} takes {_ARITY[head]} arguments, not {len(operands)}")
    match head:
        case "Eq" | "Ne":
            return _equality(*operands, op=Op.EQ if head == "Eq" else Op.NE)
        case "Le" | "Lt" | "Gt" | "Ge":
            return _comparison(head, *operands)
        case "Add":
            return _sum(list(map(_polynomial, operands)))
        case "Mul":
            return _product(operands)
        case "Rational":
            return _ratio(*operands)
        case "Pow":
            return _square(*operands)
        case "Piecewise":
            return _indicator(*operands, names=names)
    return _connected(head, tuple(condition(each, names) for each in operands))


def condition(operand: Operand, names: Collection[str] = ()) -> Expression:
    """The operand as something that is true or false."""
    if isinstance(operand, str):
        column = operand.removesuffix(" is missing")
        return Literal(operand, Op.EQ, 1) if column == operand or operand in names else Literal(column, Op.MISSING)
    if isinstance(operand, Fraction) and operand in (0, 1):
        return constant(bool(operand))
    if isinstance(operand, Fraction | Polynomial | tuple):
        raise InputError("a number or a sum is not true or false: compare it, as in x + y > 2, and write | for or")
    return operand


def from_sympy(expression: Any, names: Collection[str] = ()) -> Expression:
    """`names` are known to be columns, even if one ends in "is missing"."""
    seen = count(1)

    def operand(part: Any, depth: int) -> Operand:
        limits.require(depth, limits.FORMULA_NESTING, "levels of nesting in the formula")
        limits.require(next(seen), limits.FORMULA_CHARACTERS, "parts in a formula")
        head = _RELATIONS[part.rel_op] if part.is_Relational else type(part).__name__
        if part.is_Symbol:
            return str(part.name)
        if part.is_Number:  # A float stands for the shortest decimal that rounds to it, as in the data.
            return Fraction(part.p, part.q) if part.is_Rational else exact_number(repr(float(part)))
        if head in ("BooleanTrue", "BooleanFalse"):
            return constant(bool(part))
        parts = [operand(each, depth + 1) for each in part.args]
        return tuple(parts) if head == "ExprCondPair" else applied(head, parts, names)

    return condition(operand(expression, 0), names)


def indicator(test: Expression) -> Polynomial:
    """1 where the test holds, and 0 elsewhere."""
    match test:
        case Literal():
            return Polynomial(weights=((test, Fraction(1)),))
        case Not(Literal() as literal):
            return Polynomial(Fraction(1), ((literal, Fraction(-1)),))
    raise InputError("a sum can count only a test of one column")


def _connected(head: str, parts: tuple[Expression, ...]) -> Expression:
    match head, parts:
        case "Not", (Literal(name, Op.EQ, int(bit)),):
            return Literal(name, Op.EQ, 1 - bit)
        case "Not", (Literal(name, Op.MISSING),):
            return Literal(name, Op.PRESENT)
        case "Not", (part,):
            return part.part if isinstance(part, Not) else Not(part)
        case "Implies", (premise, conclusion):
            return Or((_connected("Not", (premise,)), conclusion))
        case "Equivalent", _:
            return And(tuple(Not(Xor(pair)) for pair in pairwise(parts)))
        case "ITE", (test, yes, no):
            return branching(test, yes, no)
    if head in _NEGATED:
        return Not(_connected(_NEGATED[head], parts))
    kind = _CONNECTIVES[head]
    flat = tuple(each for part in parts for each in (parts_of(part) if isinstance(part, kind) else [part]))
    return flat[0] if len(flat) == 1 else kind(flat)


def _equality(column: Operand, value: Operand, *, op: Op) -> Literal:
    if isinstance(column, Fraction) or (is_quoted(column) and not is_quoted(value)):
        column, value = value, column
    if not (isinstance(column, str) and isinstance(value, str | Fraction)):
        cures = "for two formulas, write <->; for a sum, <= and >="
        raise InputError(f"{op} compares a column with a value, as in colour {op} red; {cures}")
    return Literal(
        column, op, number_text(value) if isinstance(value, Fraction) else value[1:-1] if is_quoted(value) else value
    )


def _threshold(operand: Operand) -> Decimal | None:
    if isinstance(operand, Fraction):
        rounded = Decimal(operand.numerator) / operand.denominator
        return parse_decimal(number_text(operand)) or (rounded if Fraction(rounded) == operand else None)
    if not (isinstance(operand, str) and is_quoted(operand)):
        return None
    for kind in MOMENTS.values():
        if (moment := kind.parse(operand[1:-1])) is not None:
            return moment
    raise InputError(f"{quoted(operand[1:-1])} is no number, date or duration, so it has no order")


def _comparison(head: str, left: Operand, right: Operand) -> Expression:
    if (isinstance(left, Fraction) and not isinstance(right, Fraction)) or (is_quoted(left) and not is_quoted(right)):
        head, left, right = _MIRRORED[head], right, left
    if isinstance(left, str) and not left.endswith(" is missing") and (threshold := _threshold(right)) is not None:
        return Literal(left, Op[head.upper()], threshold)
    difference = _sum([_polynomial(left), _product([Fraction(-1), right])])
    if difference.centre:
        # A test counts 0 or 1, so sympy drops the square from it.
        tests = tuple(
            (each, Fraction(0)) for each, weight in difference.weights if isinstance(each, Literal) and weight == 1
        )
        if len(tests) < len(difference.weights) or head in ("Lt", "Ge"):
            raise InputError("squares must describe a ball, as in (x - 1)^2 + y^2 <= 4")
        inside = Sphere(difference.centre + tests, -difference.constant)
        return inside if head == "Le" else Not(inside)
    if head in ("Lt", "Ge"):
        difference = _product([Fraction(-1), difference])
    above = Linear(difference.weights, -difference.constant)
    return above if head in ("Gt", "Lt") else Not(above)


def _polynomial(operand: Operand) -> Polynomial:
    if isinstance(operand, Polynomial):
        return operand
    if isinstance(operand, Fraction):
        return Polynomial(operand)
    if not isinstance(operand, str) or is_quoted(operand):
        raise InputError("only numbers, columns and tests in square brackets can be added or compared in size")
    return (
        indicator(condition(operand))
        if operand.endswith(" is missing")
        else Polynomial(weights=((operand, Fraction(1)),))
    )


def _sum(parts: Sequence[Polynomial]) -> Polynomial:
    total = Fraction(0)
    for part in parts:
        total = _bounded(total + part.constant)
    weights = tuple(pair for part in parts for pair in part.weights)
    return Polynomial(total, weights, tuple(pair for part in parts for pair in part.centre))


def _product(operands: Sequence[Operand]) -> Polynomial:
    factor, varying = Fraction(1), []
    for part in map(_polynomial, operands):
        if part.weights or part.centre:
            varying.append(part)
        else:
            factor = _bounded(factor * part.constant)
    if len(varying) > 1 or (factor != 1 and any(part.centre for part in varying)):
        raise InputError("in a sum, only a number can multiply a column, and nothing a square")
    part = varying[0] if varying else Polynomial(Fraction(1))
    weights = tuple((coordinate, _bounded(factor * weight)) for coordinate, weight in part.weights)
    return Polynomial(_bounded(factor * part.constant), weights, part.centre)


def _bounded(number: Fraction) -> Fraction:
    bits = max(number.numerator.bit_length(), number.denominator.bit_length())
    limits.require(bits * 3 // 10, limits.RATIO_DIGITS, "digits in a number")
    return number


def _ratio(above: Operand, below: Operand) -> Operand:
    if not isinstance(below, Fraction) or not below:
        raise InputError("only a number other than 0 can divide")
    return _bounded(above / below) if isinstance(above, Fraction) else _product([1 / below, above])


def _square(base: Operand, exponent: Operand) -> Polynomial:
    match _polynomial(base):
        case Polynomial(shift, ((coordinate, weight),), ()) if exponent == 2 and abs(weight) == 1:
            return Polynomial(centre=((coordinate, -shift * weight),))
    raise InputError("the only power is the square of a column less a number, as in (x - 1)^2")


def _indicator(first: Operand, second: Operand, *, names: Collection[str]) -> Polynomial:
    match first, second:
        case (1, test), (0, otherwise) if otherwise == TRUE:
            return indicator(condition(test, names))
    raise InputError("Piecewise may only count a test, as in Piecewise((1, x > 2), (0, True))")
