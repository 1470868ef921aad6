"""Literals, exact numbers and weights as JSON. Saved results depend on these shapes."""

from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from solverlearn.core.categories import Verbatim
from solverlearn.core.expression import Coordinate, Expression, Literal, Op
from solverlearn.core.numbers import MOMENTS, Moment, exact_decimal, number_text, parse_decimal, parse_fraction
from solverlearn.core.phrases import coordinate_text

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
