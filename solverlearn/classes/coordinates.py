"""Numbers by coordinate, as JSON: a halfspace's weights or a ball's centre."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from solverlearn.classes.saved import fraction_from, literal_from, literal_json, typed
from solverlearn.core.expression import Coordinate, Literal
from solverlearn.core.phrases import coordinate_text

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
