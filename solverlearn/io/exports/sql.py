"""A query in standard SQL that adds the prediction to a table called `data`.

A test on NULL is unknown, which AND, OR and WHEN treat as false, as a literal treats a missing cell. Only NOT would
tell the two apart, so negations are pushed down to the literals and NOT is never written.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from solverlearn.core.errors import InputError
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
    negate,
)
from solverlearn.core.numbers import number_text, parse_decimal
from solverlearn.core.outcome import Found
from solverlearn.core.precedence import Decision, decisions
from solverlearn.io.exports.code import chained, has_integer_labels, spellings, to_write, unwrapped, with_sets

_OPPOSITES = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.MISSING: Op.PRESENT, Op.PRESENT: Op.MISSING}
_FAILED = {Op.LE: ">", Op.GT: "<=", Op.GE: "<"}
_EXACT_INTEGERS = 2**53


def sql_text(outcomes: Sequence[Found]) -> str:
    columns = decisions(outcomes)
    taken, name = {each.casefold() for each in (*outcomes[0].run.columns, columns[0].name)}, "prediction"
    while name in taken:
        name += "_"
    names = [name] if len(columns) == 1 else [_quoted(f"predicted {each.name}", '"') for each in columns]
    cases = ",\n".join(f"{_case(decision)} AS {name}" for decision, name in zip(columns, names, strict=True))
    return f"SELECT *,\n{cases}\nFROM data;"


def _case(decision: Decision) -> str:
    """One WHEN for each rule."""

    def label(text: str) -> str:
        return text if has_integer_labels(decision) else _quoted(text, "'")

    steps, default = [], label(decision.default)
    for outcome in decision.outcomes:
        expression, positive = to_write(outcome), label(outcome.run.target.positive)
        if isinstance(expression, Cases) and len(decision.outcomes) == 1:
            steps = [
                (_test(condition), _choice(result, positive, default)) for condition, result in expression.branches
            ]
            default = _choice(expression.otherwise, positive, default)
        else:
            steps += [
                (_test(rule), positive) for rule in (expression.parts if isinstance(expression, Or) else [expression])
            ]
    if not steps:
        return f"  {default}"
    return "\n".join(
        ["  CASE", *(f"    WHEN {test} THEN {value}" for test, value in steps), f"    ELSE {default}", "  END"]
    )


def _choice(expression: Expression, positive: str = "1", negative: str = "0") -> str:
    if expression in (TRUE, FALSE):
        return positive if expression == TRUE else negative
    if isinstance(expression, Cases) and expression.branches:
        steps = (
            f"WHEN {_test(test)} THEN {_choice(result, positive, negative)}" for test, result in expression.branches
        )
        return f"CASE {' '.join(steps)} ELSE {_choice(expression.otherwise, positive, negative)} END"
    return f"CASE WHEN {_test(expression)} THEN {positive} ELSE {negative} END"


def _test(expression: Expression) -> str:
    match expression := unwrapped(expression):
        case Literal():
            return _literal(expression)
        case Not(Literal(feature, op, value) as literal):
            if op in _OPPOSITES:
                return _literal(replace(literal, op=_OPPOSITES[op]))
            return f"({_amount(feature)} {_FAILED[op]} {_value(value)} OR {_cell(feature)} IS NULL)"
        case Not(Not() | And() | Or() as part):
            return _operand(negate(part))
        case Not(part):
            return f"{_choice(part)} = 0"
        case And(parts):
            return chained(_operands(parts, Op.NE), " AND ") or "1 = 1"
        case Or(parts):
            return chained(_operands(parts, Op.EQ), " OR ") or "1 = 0"
        case Xor(parts):
            return f"({chained(list(map(_choice, parts)), ' + ') or 0}) % 2 = 1"
        case Cases(branches, otherwise):
            return f"{_choice(expression)} = 1" if branches else _operand(otherwise)
        case Linear(weights, threshold):
            return _linear(weights, threshold)
        case Sphere(centre, radius_squared):
            return _sphere(centre, radius_squared)


def _operand(expression: Expression) -> str:
    expression = unwrapped(expression)
    return f"({_test(expression)})" if isinstance(expression, And | Or) else _test(expression)


def _operands(parts: Sequence[Expression], op: Op) -> list[str]:
    return [_membership(*part, op) if isinstance(part, tuple) else _operand(part) for part in with_sets(parts, op)]


def _literal(literal: Literal) -> str:
    cell = _cell(literal.feature)
    if literal.value is None:
        return f"{cell} IS {'' if literal.op is Op.MISSING else 'NOT '}NULL"
    if isinstance(literal.value, str):
        return _membership(literal.feature, [literal.value], literal.op)
    if literal.op is Op.NE:
        return f"({cell} <> {_value(literal.value)} OR {cell} IS NULL)"
    if literal.op is Op.EQ:
        return f"{cell} = {_value(literal.value)}"
    return f"{_amount(literal.feature)} {literal.op} {_value(literal.value)}"


def _membership(feature: str, values: Sequence[str], op: Op) -> str:
    cell = text = _cell(feature)
    if any(parse_decimal(value) is not None for value in values):
        text = f"CAST({cell} AS VARCHAR(255))"  # codes may be stored as numbers
    values = spellings(values)
    listed = ", ".join(map(_value, values))
    if op is Op.EQ:
        return f"{text} = {listed}" if len(values) == 1 else f"{text} IN ({listed})"
    return (
        f"({text} <> {listed} OR {cell} IS NULL)"
        if len(values) == 1
        else f"({text} NOT IN ({listed}) OR {cell} IS NULL)"
    )


def _linear(weights: Sequence[tuple[Coordinate, Fraction]], threshold: Fraction) -> str:
    """In whole numbers where they fit, so that whole cells are added without rounding."""
    numbers = [threshold, *(weight for _, weight in weights)]
    scale, largest = Fraction(math.lcm(*(number.denominator for number in numbers))), max(map(abs, numbers))
    if scale * largest > _EXACT_INTEGERS:
        scale = 1 / largest
    products = [f"{_rounded(scale * weight)} * {_coordinate(each)}" for each, weight in weights]
    return f"{chained(products, ' + ') or 0} > {_rounded(scale * threshold)}"


def _sphere(centre: Sequence[tuple[Coordinate, Fraction]], radius_squared: Fraction) -> str:
    scale = math.lcm(*(at.denominator for _, at in centre))
    scale = scale if scale**2 * (1 + radius_squared) < _EXACT_INTEGERS else 1
    factor = "" if scale == 1 else f"{scale} * "
    shifted = [
        f"({factor}{_coordinate(each)} {'+' if at < 0 else '-'} {_rounded(abs(scale * at))})" for each, at in centre
    ]
    return f"{chained([f'{each} * {each}' for each in shifted], ' + ') or 0} <= {_rounded(scale**2 * radius_squared)}"


def _rounded(number: Fraction) -> str:
    return str(number) if number.denominator == 1 else f"{Decimal(number.numerator) / number.denominator:.20g}"


def _coordinate(coordinate: Coordinate) -> str:
    return f"COALESCE({_cell(coordinate)}, 0)" if isinstance(coordinate, str) else _choice(coordinate)


def _amount(feature: str) -> str:
    # SQLite imports a CSV file's numbers as text, which it would compare letter by letter.
    return f"{_cell(feature)} + 0"


def _cell(feature: str) -> str:
    # Without the table's name, SQLite would take a column that does not exist for a string.
    return "data." + _quoted(feature, '"')


def _value(value: int | str | Decimal | None) -> str:
    return _quoted(value, "'") if isinstance(value, str) else "NULL" if value is None else number_text(value)


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot spell the NUL character in {text!r}")
    return quote + text.replace(quote, 2 * quote) + quote
