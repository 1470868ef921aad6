"""The truth table of a formula."""

from collections.abc import Iterable

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Expression, Literal, atoms
from solverlearn.core.phrases import phrase
from solverlearn.core.sample import Sample
from solverlearn.data.cells import default_names
from solverlearn.formulas.parser import Formula
from solverlearn.lab.examples import frame_of_bits, labelled


def truth_table(formula: Formula, n: int | None = None) -> Sample:
    """Every row but the don't-cares, counting upwards. With `n`, the variables are x1 to xn, used or not."""
    names = list(formula.variables)
    require_bits(formula.expression)
    limits.require(n or len(names), limits.PLA_INPUTS, "variables in a truth table")
    if n is not None:
        require_variables(names, n)
        names = default_names(n)
    if not names:
        raise InputError("the formula has no variable; -n says how many the table should have")
    rows = np.arange(1 << len(names))
    frame = frame_of_bits(np.array([rows >> shift & 1 == 1 for shift in reversed(range(len(names)))]), names)
    table = labelled(frame, bits.unpack(evaluate(formula.expression, frame), frame.count))
    free = evaluate(formula.dont_care, frame)
    return table.take(~bits.unpack(free, frame.count)) if free else table


def require_variables(names: Iterable[str], n: int) -> None:
    if strays := sorted(set(names).difference(default_names(n))):
        raise InputError(f"the variables are x1 to x{n}, but the formula has {strays[0]!r}")


def require_bits(expression: Expression) -> None:
    for atom in set(atoms(expression)):
        if isinstance(atom, Literal) and not isinstance(atom.value, int):
            raise InputError(f"the variables are 0 or 1, but the formula tests {phrase(atom)}")
