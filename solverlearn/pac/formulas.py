"""A bound written out through sympy. Only this package's own formulas are parsed, never a user's text."""

from dataclasses import dataclass
from typing import Any

import sympy

from solverlearn.pac.bounds import Bound

_LETTERS = {"delta": "δ", "epsilon": "ε"}


@dataclass(frozen=True)
class Written:
    """The bound as one relation, in plain text and in LaTeX, and its capacity in terms of n and k."""

    text: str
    latex: str
    capacity: str


def written(bound: Bound, for_samples: bool) -> Written:
    """Solved for m where that is asked for and has a closed form."""
    m, epsilon = sympy.symbols("m epsilon", positive=True)
    side = sympy.sympify(bound.formula, {"m": m, "C": sympy.Symbol("C")})
    relation = sympy.Ge(epsilon, side, evaluate=False)
    rest, factor = (side**2).as_independent(m, as_Add=False)
    if for_samples and factor in (1 / m, 1 / m**2):
        solved = rest / epsilon**2 if factor == 1 / m else side * m / epsilon
        relation = sympy.Ge(m, solved, evaluate=False)
    names = {symbol: {**_LETTERS, "C": bound.symbol}.get(symbol.name) for symbol in relation.free_symbols}
    lettered = relation.xreplace({symbol: sympy.Symbol(name) for symbol, name in names.items() if name})
    latex = sympy.latex(
        relation, ln_notation=True, symbol_names={sympy.Symbol("C"): bound.symbol.replace("ln", r"\ln")}
    )
    return Written(_plain(lettered), latex, _plain(sympy.sympify(bound.capacity.formula)))


def _plain(formula: Any) -> str:
    return str(formula).replace("log(", "ln(").replace("**", "^").replace("*E*", "*e*")
