"""Literals, exact numbers, weights and whole formulas as JSON. Saved results depend on these shapes."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self

from solverlearn.core import limits
from solverlearn.core.categories import Verbatim
from solverlearn.core.concept import Concept
from solverlearn.core.expression import (
    FALSE,
    TRUE,
    And,
    Cases,
    Coordinate,
    Expression,
    Label,
    Linear,
    Literal,
    Not,
    Op,
    Or,
    Sphere,
    Xor,
    constant,
)
from solverlearn.core.numbers import MOMENTS, Moment, exact_decimal, number_text, parse_decimal, parse_fraction
from solverlearn.core.phrases import coordinate_text
from solverlearn.formulas.rewriting import children, rebuilt

_THRESHOLDS = (Op.LT, Op.LE, Op.GT, Op.GE)


def literal_json(literal: Expression) -> dict[str, Any]:
    """A threshold is a JSON number where a float holds it exactly, and text otherwise."""
    assert isinstance(literal, Literal)
    value: object = literal.value
    marks: dict[str, Any] = {"verbatim": True} if isinstance(value, Verbatim) else {}
    if isinstance(value, Moment):
        marks, value = {"type": value.name}, value.text
    elif isinstance(value, Decimal):
        whole = value == value.to_integral() and abs(value) < 2**53
        value = int(value) if whole else float(value) if Decimal(repr(float(value))) == value else number_text(value)
    return {"feature": literal.feature, "op": literal.op.value, "value": value, **marks}


def leaf_json(leaf: Expression) -> Any:
    return {"target": leaf.feature, "label": leaf.value} if isinstance(leaf, Label) else leaf == TRUE


def leaf_from(data: Any) -> Expression:
    if isinstance(data, dict):
        return Label(typed(data["target"], str), Op.EQ, typed(data["label"], str))
    return constant(typed(data, bool))


def literal_from(data: Mapping[str, Any]) -> Literal:
    feature, op, value = typed(data["feature"], str), Op(data["op"]), data.get("value")
    if op in _THRESHOLDS:
        value = (MOMENTS[data["type"]].parse if "type" in data else _threshold)(str(value))
        valid = value is not None
    elif op in (Op.EQ, Op.NE):
        valid = isinstance(value, str) or (type(value) is int and value in (0, 1))
        value = Verbatim(typed(value, str)) if data.get("verbatim") else value
    else:
        valid = value is None
    if not valid:
        raise ValueError(f"{data.get('value')!r} is no value for {op.value!r}")
    return Literal(feature, op, value)


def _threshold(text: str) -> Decimal | None:
    return exact_decimal(fraction_from(text)) if "/" in text else parse_decimal(text)


def literals_json(literals: Iterable[Expression]) -> list[dict[str, Any]]:
    return list(map(literal_json, literals))


def literals_from(data: object) -> tuple[Literal, ...]:
    return tuple(map(literal_from, typed(data, list)))


def fraction_from(text: object) -> Fraction:
    number = parse_fraction(str(text))
    if number is None:
        raise ValueError(f"{text!r} is not an exact number")
    return number


def typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}, not {type(value).__name__}")
    return value


Pairs = tuple[tuple[Coordinate, Fraction], ...]


def pairs_json(key: str, pairs: Sequence[tuple[Coordinate, Fraction]]) -> dict[str, Any]:
    """A coordinate that is a literal goes by a name of its own, which "indicators" explains."""
    taken = {coordinate for coordinate, _ in pairs if isinstance(coordinate, str)}
    numbers, indicators = {}, {}
    for coordinate, number in pairs:
        name = coordinate if isinstance(coordinate, str) else coordinate_text(coordinate)
        if isinstance(coordinate, Literal):
            while name in taken or name in indicators:
                name += "'"
            indicators[name] = literal_json(coordinate)
        numbers[name] = str(number)
    return {key: numbers, "indicators": indicators} if indicators else {key: numbers}


def pairs_from(key: str, data: Mapping[str, Any]) -> Pairs:
    indicators = typed(data.get("indicators", {}), dict)
    return tuple(
        (literal_from(indicators[name]) if name in indicators else name, fraction_from(number))
        for name, number in typed(data[key], dict).items()
    )


_CONNECTIVES: dict[str, type[And | Or | Xor]] = {"and": And, "or": Or, "xor": Xor}


class AnyFormula(Concept):
    """A formula of any shape, saved as its tree. Its size is the number of its literals."""

    unit = "literal"

    @property
    def size(self) -> int:
        return self.literals

    def identity(self) -> Hashable:
        def unordered(node: Expression) -> Hashable:
            if isinstance(node, And | Or | Xor):
                return type(node).__name__, frozenset(Counter(map(unordered, node.parts)).items())
            return node

        return unordered(self.expression)

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        return cls(expression)

    def to_json(self) -> dict[str, Any]:
        return {"formula": _node_json(self.expression)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(_node_from(data["formula"], 0))


def _node_json(node: Expression) -> dict[str, Any]:
    match node:
        case And(parts) | Or(parts) | Xor(parts):
            return {type(node).__name__.lower(): list(map(_node_json, parts))}
        case Not(part):
            return {"not": _node_json(part)}
        case Cases():
            return {"cases": list(map(_node_json, children(node)))}
        case Linear(weights, threshold):
            return {**pairs_json("weights", weights), "threshold": str(threshold)}
        case Sphere(centre, radius_squared):
            return {**pairs_json("centre", centre), "radius_squared": str(radius_squared)}
    return literal_json(node)


def _node_from(data: Mapping[str, Any], level: int) -> Expression:
    limits.require(level, limits.FORMULA_NESTING, "levels of nesting in the formula")
    for key in typed(data, dict).keys() & {*_CONNECTIVES, "cases"}:
        parts = [_node_from(part, level + 1) for part in typed(data[key], list)]
        return _CONNECTIVES[key](tuple(parts)) if key in _CONNECTIVES else rebuilt(Cases((), FALSE), parts or [FALSE])
    if "not" in data:
        return Not(_node_from(data["not"], level + 1))
    if "weights" in data:
        return Linear(pairs_from("weights", data), fraction_from(data["threshold"]))
    if "centre" in data:
        return Sphere(pairs_from("centre", data), fraction_from(data["radius_squared"]))
    return literal_from(data)
