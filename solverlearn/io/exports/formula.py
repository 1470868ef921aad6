"""The text that `sympy.sympify` reads, written without the third of a second that importing sympy takes."""

import builtins
import keyword
import re
from fractions import Fraction
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from solverlearn.core.algebra import Call, Term, term_of
from solverlearn.core.expression import Expression
from solverlearn.core.numbers import number_text

_INFIX = {"And": " & ", "Or": " | ", "Le": " <= ", "Lt": " < ", "Gt": " > ", "Ge": " >= "}
_LONGEST_INFIX = 40
"""Sympy folds an infix chain pair by pair, in quadratic time, and Python cannot compile a very long one."""


def sympy_text(expression: Expression) -> str:
    """For example `(x1 & x2) | ~x3`. A name that sympy would take for something else becomes `Symbol('E')`."""
    term = term_of(expression)
    return str(term) if isinstance(term, bool) else _text(term)


def _text(term: Term) -> str:
    match term:
        case bool():
            return "true" if term else "false"
        case str():
            return term if _is_bare(term) else f"Symbol({term!r})"
        case Fraction():
            text = number_text(term)
            return f"Rational({text!r})" if "." in text or "e" in text else text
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


def _operand(term: Term) -> str:
    is_infix = isinstance(term, Call) and term.head in (*_INFIX, "Add") and len(term.arguments) <= _LONGEST_INFIX
    return f"({_text(term)})" if is_infix else _text(term)


@lru_cache(maxsize=4096)
def _is_bare(name: str) -> bool:
    if re.fullmatch(r"[a-z][0-9]*", name):
        return True
    taken = _taken_names()
    return bool(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)) and taken is not None and name not in taken


@cache
def _taken_names() -> frozenset[str] | None:
    """The names that mean something to sympify, from the text of sympy's `__all__`; None if it cannot be read."""
    spec = find_spec("sympy")
    try:
        exported = Path((spec and spec.origin) or "").read_text("utf-8").partition("__all__")[2]
    except (OSError, ValueError):
        return None
    names = re.findall(r"""['"](\w+)['"]""", exported)
    return frozenset([*names, *keyword.kwlist, *dir(builtins)]) if "Symbol" in names else None
