"""Expressions to and from sympy objects."""

import sys
from collections.abc import Callable, Collection
from fractions import Fraction
from itertools import count
from typing import Any

from solverlearn.core import limits
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Expression, constant
from solverlearn.symbolic.algebra import Call, SympyTerm, term_of
from solverlearn.symbolic.formula import Formula, formula_of
from solverlearn.symbolic.operations import Operand, applied, condition
from solverlearn.symbolic.scanning import exact_number

_RELATIONS = {"==": "Eq", "!=": "Ne", "<=": "Le", "<": "Lt", ">": "Gt", ">=": "Ge"}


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

    return build(term_of(expression))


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


def from_sympy(expression: Any, names: Collection[str] = ()) -> Formula:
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

    if not is_sympy(expression):
        raise InputError(f"expected a formula as text or a sympy expression, not {type(expression).__name__}")
    return formula_of(condition(operand(expression, 0), names))
