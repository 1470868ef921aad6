"""Formulas as sympy text and as LaTeX. Sympy prints them, unless they are too long for it or it has no notation."""

import re
from functools import cache, partial

from solverlearn.core.expression import And, Cases, Expression, Linear, Literal, Not, Or, Sphere, Xor
from solverlearn.symbolic.algebra import is_quoted
from solverlearn.symbolic.latex_names import latex_text
from solverlearn.symbolic.reshaping import children
from solverlearn.symbolic.rewriting import literal_count
from solverlearn.symbolic.saved_text import sympy_text

_MOST_LITERALS = 400
"""Beyond this sympy is slow to sort the terms, and `sympify` to read its own text."""
_CONNECTIVES = {And: r" \wedge ", Or: r" \vee ", Xor: r" \oplus "}


def to_text(expression: Expression) -> str:
    """What `sympy.sympify` reads back, whatever the columns are called."""
    if literal_count(expression) > _MOST_LITERALS:
        return sympy_text(expression)
    from solverlearn.symbolic.printers import as_text

    return as_text(expression)


def to_latex(expression: Expression, any_script: bool = False) -> str:
    """For math mode, with amsmath. `any_script` is as for `latex_text`."""
    from solverlearn.symbolic.printers import as_latex

    by_sympy = cache(partial(as_latex, name=partial(_name, any_script=any_script)))

    def written(node: Expression, whole: bool) -> str:
        if isinstance(node, Cases):
            lines = [rf"{written(then, whole)} & \text{{if }} {written(test, whole)}" for test, then in node.branches]
            lines.append(rf"{written(node.otherwise, whole)} & \text{{otherwise}}")
            return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"
        if isinstance(node, Literal | Linear | Sphere) or not children(node) or (whole and not _has_cases(node)):
            return by_sympy(node)
        parts = [
            written(x, whole) if isinstance(x, Literal) else rf"\left({written(x, whole)}\right)"
            for x in children(node)
        ]
        return rf"\neg {parts[0]}" if isinstance(node, Not) else _CONNECTIVES[type(node)].join(parts)

    return written(expression, literal_count(expression) <= _MOST_LITERALS)


def _has_cases(expression: Expression) -> bool:
    return isinstance(expression, Cases) or any(map(_has_cases, children(expression)))


def _name(name: str, any_script: bool) -> str:
    if variable := re.fullmatch(r"([A-Za-z])([0-9]*)", name):
        return f"{variable[1]}_{{{variable[2]}}}" if variable[2] else name
    return latex_text(name[1:-1] if is_quoted(name) else name, any_script)
