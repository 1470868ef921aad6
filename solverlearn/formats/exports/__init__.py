"""Concepts as formulas, programs and circuits. Each writer reads the expression tree, and nothing of its class."""

from collections.abc import Callable, Sequence
from typing import Literal

from solverlearn.core.outcome import Found
from solverlearn.core.phrases import printable
from solverlearn.core.symbolic import to_latex
from solverlearn.formats.exports.formula import sympy_text

__all__ = ["Language", "export", "sympy_text"]

Language = Literal["sympy", "latex", "python", "sql", "pla"]


def export(outcomes: Sequence[Found], format: Language) -> str:
    """The text, without a final line end. Several outcomes are one for each label, or for each output of a PLA."""
    from solverlearn.formats.exports.pla import pla_text
    from solverlearn.formats.exports.python import python_text
    from solverlearn.formats.exports.sql import sql_text

    writers: dict[str, Callable[[Sequence[Found]], str]] = {
        "sympy": lambda found: _formulas(found, [sympy_text(each.concept.expression) for each in found], "#"),
        "latex": lambda found: _formulas(found, [to_latex(each.concept.expression) for each in found], "%"),
        "python": python_text,
        "sql": sql_text,
        "pla": pla_text,
    }
    return writers[format](outcomes)


def _formulas(outcomes: Sequence[Found], formulas: Sequence[str], comment: str) -> str:
    """One formula a line; of several, each ends in a comment that says what it describes."""
    if len(formulas) == 1:
        return formulas[0]
    targets = [outcome.run.target for outcome in outcomes]
    return "\n".join(
        f"{formula}  {comment} {printable(target.name)} = {printable(target.positive)}"
        for formula, target in zip(formulas, targets, strict=True)
    )
