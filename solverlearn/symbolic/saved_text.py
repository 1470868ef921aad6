"""A formula as a result stores it: text that `sympy.sympify` reads.

It is part of the file format, and every release's `verify` compares it letter by letter. So it cannot come from sympy's
printer, which changes between versions and takes longer to import than most runs take.
"""

import re
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path

from solverlearn.core.expression import Expression
from solverlearn.core.numbers import number_text
from solverlearn.symbolic.algebra import Call, SympyTerm, term_of

_INFIX = {"And": " & ", "Or": " | ", "Le": " <= ", "Lt": " < ", "Gt": " > ", "Ge": " >= "}
_LONGEST_INFIX = 40
"""Sympy folds an infix chain pair by pair, in quadratic time, and Python cannot compile a very long one."""
_SOMETIMES_TAKEN = {"copyright", "credits", "exit", "factor_cache", "factor_system", "help", "license", "quit"}
"""Names that only some interpreters or releases of sympy take."""
_SYMBOL_OR_STRING = re.compile(r"""Symbol\('(\w+)'\)|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")


def sympy_text(expression: Expression) -> str:
    """For example `(x1 & x2) | ~x3`. A name that sympy would take for something else becomes `Symbol('E')`."""
    term = term_of(expression)
    return str(term) if isinstance(term, bool) else _text(term)


def same_formula(saved: object, true: object) -> bool:
    """Whether two texts differ at most in writing `Symbol('name')` for a name that is safe without it.

    The first release chose between the two by the names that it found around it, such as IPython's `display`.
    """

    def bare(token: re.Match[str]) -> str:
        return token[1] if token[1] and _is_free(token[1]) else token[0]

    if saved == true or not (isinstance(saved, str) and isinstance(true, str)):
        return saved == true
    return _SYMBOL_OR_STRING.sub(bare, saved) == _SYMBOL_OR_STRING.sub(bare, true)


@lru_cache(maxsize=4096)
def symbol_text(name: str) -> str:
    return name if _is_free(name) and name not in _SOMETIMES_TAKEN else f"Symbol({name!r})"


def rational_text(number: Fraction) -> str:
    text = number_text(number)
    return f"Rational({text!r})" if "." in text or "e" in text else text


def _text(term: SympyTerm) -> str:
    match term:
        case bool():
            return "true" if term else "false"
        case str():
            return symbol_text(term)
        case Fraction():
            return rational_text(term)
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


def _operand(term: SympyTerm) -> str:
    if isinstance(term, str):
        return symbol_text(term)
    is_infix = isinstance(term, Call) and term.head in (*_INFIX, "Add") and len(term.arguments) <= _LONGEST_INFIX
    return f"({_text(term)})" if is_infix else _text(term)


def _is_free(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)) and name not in _taken_names()


@cache
def _taken_names() -> frozenset[str]:
    """What sympy 1.13 exports, with Python 3.11's keywords and builtins. A fixed list gives one text everywhere."""
    return frozenset(Path(__file__).with_name("sympy_names.txt").read_text("ascii").split())
