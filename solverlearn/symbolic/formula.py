"""A formula as a user gives it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from solverlearn.core import limits
from solverlearn.core.expression import FALSE, Expression, features
from solverlearn.symbolic.reshaping import depth


@dataclass(frozen=True)
class Formula:
    """Where `dont_care` holds, its value is left open. `name` is what stood before its `=`."""

    expression: Expression
    variables: tuple[str, ...]
    """As declared, the most significant first; or else those that it reads, with x2 before x10."""
    dont_care: Expression = FALSE
    name: str | None = None


def formula_of(
    expression: Expression, declared: Iterable[str] = (), dont_care: Expression = FALSE, name: str | None = None
) -> Formula:
    limits.require(depth(expression), limits.FORMULA_NESTING, "levels of nesting in the formula")
    read = sorted({*features(expression), *features(dont_care)}, key=natural_order)
    return Formula(expression, tuple(dict.fromkeys([*declared, *read])), dont_care, name)


def natural_order(name: str) -> list[str | tuple[int, str]]:
    """x2 comes before x10."""
    return [(len(piece), piece) if i % 2 else piece for i, piece in enumerate(re.split(r"([0-9]+)", name))]
