"""Sympy's printers, told how to write a user's names and decimals. Importing this imports sympy."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from solverlearn.core.expression import Expression
from solverlearn.symbolic.algebra import is_quoted
from solverlearn.symbolic.conversion import to_sympy
from solverlearn.symbolic.formula import natural_order
from solverlearn.symbolic.latex_names import latex_number
from solverlearn.symbolic.saved_text import rational_text, symbol_text


def as_text(expression: Expression) -> str:
    return str(_Text(symbol_text).written(expression))


def as_latex(expression: Expression, name: Callable[[str], str]) -> str:
    return str(_Latex(name).written(expression))


class _Naming:
    """Sympy sorts by name, and would put x10 before x2. So it is given aliases that sort as the names should."""

    def __init__(self, spelling: Callable[[str], str]) -> None:
        super().__init__()
        self._spelling, self._names = spelling, dict[str, str]()

    def written(self: Any, expression: Expression) -> Any:
        return self.doprint(to_sympy(expression, self._alias))

    def _alias(self, name: str) -> str:
        pieces = (piece if isinstance(piece, str) else f"{piece[0]:09}{piece[1]}" for piece in natural_order(name))
        self._names[alias := "".join(pieces)] = name
        return alias

    def _print_Symbol(self, symbol: Any) -> str:
        return self._spelling(self._names[symbol.name])


class _Text(_Naming, StrPrinter):  # type: ignore[misc]
    def _print_Xor(self, xor: Any) -> str:
        """`sympify` would read ^ as a power."""
        return f"Xor({self.stringify(xor.args, ', ')})"

    def _print_Rational(self, number: Any) -> str:
        return rational_text(Fraction(number.p, number.q))


class _Latex(_Naming, LatexPrinter):  # type: ignore[misc]
    def _print_Xor(self, xor: Any) -> Any:
        return self._print_LogOp(xor.args, r"\oplus")

    def _print_Rational(self, number: Any) -> Any:
        return latex_number(Fraction(number.p, number.q))

    def _print_Relational(self, relation: Any) -> Any:
        """The column goes first."""
        is_backwards = relation.lhs.is_Symbol and is_quoted(self._names[relation.lhs.name]) and relation.rhs.is_Symbol
        return super()._print_Relational(relation.reversed if is_backwards else relation)

    def _print_Piecewise(self, indicator: Any) -> str:
        return rf"\left[{self._print(indicator.args[0].cond)}\right]"
