"""Formulas as sympy text and as LaTeX. Sympy prints them, unless they are too long for it or it has no notation."""

from collections.abc import Callable
from decimal import Decimal
from functools import cache, partial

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
from solverlearn.symbolic.latex_names import latex_name, latex_number, latex_text
from solverlearn.symbolic.reshaping import children, has_cases
from solverlearn.symbolic.rewriting import literal_count
from solverlearn.symbolic.saved_text import sympy_text

_MOST_LITERALS = 500
"""Beyond this sympy takes too long to sort the terms, and `sympify` to read them back."""
_CONNECTIVES = {And: r" \wedge ", Or: r" \vee ", Xor: r" \oplus "}
_RELATIONS = {Op.EQ: "=", Op.NE: r"\neq", Op.LT: "<", Op.LE: r"\leq", Op.GT: ">", Op.GE: r"\geq"}


def to_text(expression: Expression, copies: int = 1) -> str:
    """What `sympy.sympify` reads back, whatever the columns are called. `copies` says how many like it are printed."""
    # Sympy turns a case such as `ITE(x > 1, False, True)` into `x <= 1`, which differs where x is missing.
    if copies * literal_count(expression) > _MOST_LITERALS or (has_cases(expression) and _compares(expression)):
        return sympy_text(expression)
    from solverlearn.symbolic.printers import as_text

    return as_text(expression)


def _compares(expression: Expression) -> bool:
    return any(isinstance(atom, Literal) and isinstance(atom.value, Decimal) for atom in atoms(expression))


def to_latex(expression: Expression, copies: int = 1, any_script: bool = False) -> str:
    """For math mode, with amsmath. `any_script` is as for `latex_text`."""
    name, is_short = (
        cache(partial(latex_name, any_script=any_script)),
        copies * literal_count(expression) <= _MOST_LITERALS,
    )

    def written(node: Expression) -> str:
        if isinstance(node, Cases):
            lines = [rf"{written(then)} & \text{{if }} {written(test)}" for test, then in node.branches]
            lines.append(rf"{written(node.otherwise)} & \text{{otherwise}}")
            return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"
        if is_short and not has_cases(node):
            from solverlearn.symbolic.printers import as_latex

            return as_latex(node, name)
        if isinstance(node, Literal | Linear | Sphere):
            return _test(node, name)
        parts = [written(x) if isinstance(x, Literal) else rf"\left({written(x)}\right)" for x in children(node)]
        if isinstance(node, Not):
            return rf"\neg {parts[0]}"
        return _CONNECTIVES[type(node)].join(parts) or latex_text(str(isinstance(node, And)))

    return written(expression)


def _test(test: Literal | Linear | Sphere, name: Callable[[str], str]) -> str:
    """A test in a formula that is too long for sympy."""

    def term(coordinate: Coordinate) -> str:
        return name(coordinate) if isinstance(coordinate, str) else rf"\left[{_test(coordinate, name)}\right]"

    match test:
        case Linear(pairs, bound):
            text = " + ".join(f"{latex_number(weight)} {term(each)}" for each, weight in pairs) or "0"
            return f"{text} > {latex_number(bound)}".replace(" + -", " - ")
        case Sphere(pairs, bound):
            text = " + ".join(rf"\left({term(each)} + {latex_number(-at)}\right)^{{2}}" for each, at in pairs) or "0"
            return rf"{text} \leq {latex_number(bound)}".replace(" + -", " - ")
        case Literal(feature, op, Decimal() | str() as value):
            shown = latex_number(value) if isinstance(value, Decimal) else name(f"'{value}'")
            return f"{name(feature)} {_RELATIONS[op]} {shown}"
    holds = test.value == 1 or test.op is Op.MISSING
    return r"\neg " * (not holds) + name(f"{test.feature} is missing" if test.value is None else test.feature)
