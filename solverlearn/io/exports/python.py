"""A Python module that predicts, and needs nothing beyond the standard library."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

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
    atoms,
)
from solverlearn.core.numbers import number_text
from solverlearn.core.outcome import Found
from solverlearn.core.precedence import Decision, decisions
from solverlearn.io.exports.code import chained, has_integer_labels, spellings, to_write, unwrapped, with_sets
from solverlearn.io.readers.recipe import Recipe
from solverlearn.io.readers.spellings import MISSING_MARKS

_PREAMBLE = '''\
"""Rules learned by solverlearn. `predict` takes one row, as a mapping from column name to cell."""

from fractions import Fraction

MISSING = {marks}


def text(cell):
    """A cell as a category, or None if it is missing."""
    if cell is None or type(cell).__name__ == "NAType" or cell != cell:
        return None
    if not isinstance(cell, str):
        cell = {{"True": "1", "False": "0"}}.get(str(cell), str(cell).removesuffix(".0"))
    return None if cell.strip() in MISSING else cell.strip()


def number(cell, missing=float("nan")):
    """A cell as an exact number. A missing one fails every comparison."""
    return missing if text(cell) is None else Fraction(text(cell))'''

_LONGEST_CONDITIONAL = 20


def python_text(outcomes: Sequence[Found]) -> str:
    given = Recipe.from_json(outcomes[0].run.reading).missing
    tested = {atom.value for each in outcomes for atom in atoms(each.concept.expression) if isinstance(atom, Literal)}
    marks = [mark for mark in spellings(["", *(MISSING_MARKS if given is None else given)]) if mark not in tested]
    parts = [_PREAMBLE.format(marks=tuple(marks))]
    columns = decisions(outcomes)
    if len(columns) == 1:
        return "\n\n\n".join([*parts, _function("predict", columns[0])])
    parts += [_function(f"output_{number}", decision) for number, decision in enumerate(columns, 1)]
    entries = "".join(f"        {each.name!r}: output_{number}(row),\n" for number, each in enumerate(columns, 1))
    return "\n\n\n".join([*parts, f"def predict(row):\n    return {{\n{entries}    }}"])


def _function(name: str, decision: Decision) -> str:
    """One `if` for each rule."""

    def label(text: str) -> str:
        return text if has_integer_labels(decision) else repr(text)

    lines = [f"def {name}(row):"]
    for outcome in decision.outcomes:
        expression, positive = to_write(outcome), label(outcome.run.target.positive)
        if isinstance(expression, Cases) and len(decision.outcomes) == 1:
            for condition, result in expression.branches:
                lines.append(f"    if {_test(condition)}:")
                lines.append(f"        return {_choice(result, positive, label(decision.default))}")
            return "\n".join([*lines, f"    return {_choice(expression.otherwise, positive, label(decision.default))}"])
        for rule in expression.parts if isinstance(expression, Or) else [expression]:
            lines += [f"    if {_test(rule)}:", f"        return {positive}"]
    return "\n".join([*lines, f"    return {label(decision.default)}"])


def _choice(expression: Expression, positive: str, negative: str) -> str:
    return {"True": positive, "False": negative}.get(
        test := _operand(expression), f"{positive} if {test} else {negative}"
    )


def _test(expression: Expression) -> str:
    match expression := unwrapped(expression):
        case Literal():
            return _literal(expression)
        case Not(part):
            return f"not ({_test(part)})"
        case And(parts):
            return " and ".join(_operands(parts, Op.NE)) or "True"
        case Or(parts):
            return " or ".join(_operands(parts, Op.EQ)) or "False"
        case Xor(parts):
            return f"sum([{', '.join(map(_test, parts))}]) % 2 == 1"
        case Cases(branches, otherwise) if len(branches) <= _LONGEST_CONDITIONAL:
            steps = (f"{_operand(result)} if {_operand(condition)} else " for condition, result in branches)
            return "".join(steps) + _operand(otherwise)
        case Cases(branches, otherwise):
            pairs = ", ".join(f"({_test(condition)}, {_test(result)})" for condition, result in branches)
            return f"next((result for holds, result in [{pairs}] if holds), {_test(otherwise)})"
        case Linear(weights, threshold):
            products = [f"{_number(weight)} * {_coordinate(each)}" for each, weight in weights]
            return f"{chained(products, ' + ') or 0} > {_number(threshold)}"
        case Sphere(centre, radius_squared):
            squares = [f"({_coordinate(each)} - {_number(at)}) ** 2" for each, at in centre]
            return f"{chained(squares, ' + ') or 0} <= {_number(radius_squared)}"


def _operand(expression: Expression) -> str:
    expression = unwrapped(expression)
    is_compound = isinstance(expression, Cases) or (isinstance(expression, And | Or) and expression.parts)
    return f"({_test(expression)})" if is_compound else _test(expression)


def _operands(parts: Sequence[Expression], op: Op) -> list[str]:
    return [_membership(*part, op) if isinstance(part, tuple) else _operand(part) for part in with_sets(parts, op)]


def _membership(feature: str, values: Sequence[str], op: Op) -> str:
    texts = tuple(spellings(values))
    test = f"{op} {texts[0]!r}" if len(texts) == 1 else f"{'in' if op is Op.EQ else 'not in'} {texts!r}"
    return f"text(row[{feature!r}]) {test}"


def _literal(literal: Literal) -> str:
    cell = f"row[{literal.feature!r}]"
    if literal.value is None:
        return f"text({cell}) is {'' if literal.op is Op.MISSING else 'not '}None"
    if isinstance(literal.value, str):
        return _membership(literal.feature, [literal.value], literal.op)
    return f"number({cell}) {literal.op} {_number(literal.value)}"


def _coordinate(coordinate: Coordinate) -> str:
    return f"number(row[{coordinate!r}], 0)" if isinstance(coordinate, str) else f"({_literal(coordinate)})"


def _number(number: Decimal | Fraction | int) -> str:
    text = number_text(number)
    return text if text.lstrip("-").isdecimal() else f"Fraction({text!r})"
