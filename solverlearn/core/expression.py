"""The expression tree in which every concept states itself, and which every printer reads."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from enum import StrEnum
from fractions import Fraction
from typing import TypeAlias


class Op(StrEnum):
    EQ = "=="
    NE = "!="
    LT = "<"
    LE = "<="
    GT = ">"
    GE = ">="
    MISSING = "is missing"
    PRESENT = "is not missing"


@dataclass(frozen=True, slots=True)
class Literal:
    """A test on one column. A missing cell passes `!=` and `is missing`, and fails every other test.

    The value is the int 0 or 1 for a 0/1 column, text for a category, and a Decimal for a threshold.
    """

    feature: str
    op: Op
    value: int | str | Decimal | None = None


@dataclass(frozen=True, slots=True)
class Label(Literal):
    """A leaf of a tree or a list for three labels or more. It states a label, and is no test: `atoms` skips it."""

    value: str = ""


@dataclass(frozen=True, slots=True)
class Not:
    part: "Expression"


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Xor:
    parts: tuple["Expression", ...]


@dataclass(frozen=True, slots=True)
class Cases:
    """If / else-if: the result of the first branch whose condition holds."""

    branches: tuple[tuple["Expression", "Expression"], ...]
    otherwise: "Expression"


Coordinate: TypeAlias = str | Literal
"""A numeric column by name, in which a missing cell counts as 0; or a literal, counted as 0 or 1."""


@dataclass(frozen=True, slots=True)
class Linear:
    """The weighted sum of the coordinates is above the threshold."""

    weights: tuple[tuple[Coordinate, Fraction], ...]
    threshold: Fraction


@dataclass(frozen=True, slots=True)
class Sphere:
    """The squared distance from the centre is at most `radius_squared`."""

    centre: tuple[tuple[Coordinate, Fraction], ...]
    radius_squared: Fraction


Expression: TypeAlias = Literal | Not | And | Or | Xor | Cases | Linear | Sphere

TRUE = And(())
FALSE = Or(())


def constant(value: bool) -> Expression:
    return TRUE if value else FALSE


Ruling: TypeAlias = bool | str
"""What a rule says of a row: positive or negative, or one of many labels."""


def is_leaf(expression: Expression) -> bool:
    return isinstance(expression, Label) or expression in (TRUE, FALSE)


def verdict_of(leaf: Expression) -> Ruling:
    return leaf.value if isinstance(leaf, Label) else leaf == TRUE


def relabelled(node: Expression, leaf: Callable[[Ruling], Expression]) -> Expression:
    """A tree or a list with other leaves, which are asked for from first to last."""
    if not isinstance(node, Cases):
        return leaf(verdict_of(node))
    branches = tuple((test, relabelled(result, leaf)) for test, result in node.branches)
    return Cases(branches, relabelled(node.otherwise, leaf))


def negate(expression: Expression) -> Expression:
    """The complement, pushed inwards by De Morgan's laws with the nesting kept."""
    match expression:
        case Not(part):
            return part
        case And(parts):
            return Or(tuple(map(negate, parts)))
        case Or(parts):
            return And(tuple(map(negate, parts)))
    return Not(expression)


def parts_of(expression: Expression) -> tuple[Expression, ...]:
    """The operands of an AND, OR or XOR; anything else is its own only part."""
    return expression.parts if isinstance(expression, And | Or | Xor) else (expression,)


def has_sum(expression: Expression) -> bool:
    """Whether it is a weighted sum or a ball, or has one among its operands."""
    return any(isinstance(part, Linear | Sphere) for part in parts_of(expression))


def atoms(expression: Expression) -> Iterator[Coordinate]:
    """Every occurrence of a literal or coordinate, left to right."""
    waiting = [expression]
    while waiting:
        match node := waiting.pop():
            case Label():
                pass
            case Literal():
                yield node
            case And(parts) | Or(parts) | Xor(parts):
                waiting += reversed(parts)
            case Cases(branches, otherwise):
                waiting.append(otherwise)
                for condition, result in reversed(branches):
                    waiting += result, condition
            case Not(part):
                waiting.append(part)
            case Linear(pairs) | Sphere(pairs):
                yield from (coordinate for coordinate, _ in pairs)


def feature_of(atom: Coordinate) -> str:
    return atom if isinstance(atom, str) else atom.feature


def features(expression: Expression) -> list[str]:
    """The names of the columns that the expression reads, in order of first use."""
    return list(dict.fromkeys(map(feature_of, atoms(expression))))


def tested_categories(expressions: Iterable[Expression]) -> dict[str, set[str]]:
    """For each column, the categories that it is tested to equal or not."""
    values: dict[str, set[str]] = {}
    for atom in (atom for expression in expressions for atom in atoms(expression)):
        if isinstance(atom, Literal) and isinstance(atom.value, str):
            values.setdefault(atom.feature, set()).add(atom.value)
    return values
