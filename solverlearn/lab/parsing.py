"""A typed Boolean formula and its truth table. The text is parsed here, and never evaluated as code."""

import re
from itertools import pairwise

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Expression, Literal, Not, Op, Or, Xor, constant, features
from solverlearn.core.sample import Sample
from solverlearn.core.tabular.arrays import default_names
from solverlearn.lab.examples import frame_of_bits, labelled

_TOKEN = re.compile(r"<->|<=>|->|=>|&&|\|\||\w+|\S")
_SPELLINGS = {
    "~": ("!", "¬", "not"),
    "&": ("&&", "∧", "and"),
    "^": ("⊕", "xor"),
    "|": ("||", "∨", "or"),
    "->": ("=>", "→"),
    "<->": ("<=>", "↔"),
    "1": ("true",),
    "0": ("false",),
}
_MEANING = {spelling: symbol for symbol, spellings in _SPELLINGS.items() for spelling in spellings}
_LOOSEST_FIRST = ("<->", "->", "|", "^", "&")


def parse_formula(text: str) -> Expression:
    """From tightest to loosest: ~, &, ^, |, -> and <->, or the same in words or in logic's signs."""
    items: list[Expression | str] = []
    enclosing: list[list[Expression | str]] = []
    negated = False
    for match in _TOKEN.finditer(text):
        token = _MEANING.get(match[0].lower(), match[0])
        wants_operand = not items or isinstance(items[-1], str)
        if wants_operand and token == "~":
            negated = not negated
        elif wants_operand and token == "(":
            enclosing.append([*items, "~" if negated else ""])
            limits.require(len(enclosing), limits.FORMULA_NESTING, "levels of brackets")
            items, negated = [], False
        elif wants_operand and (token in ("0", "1") or token.isidentifier()):
            operand = constant(token == "1") if token in ("0", "1") else Literal(token, Op.EQ, 1)
            items.append(Not(operand) if negated else operand)
            negated = False
        elif not wants_operand and token in _LOOSEST_FIRST:
            items.append(token)
        elif not wants_operand and token == ")" and enclosing:
            inner = _combined(items)
            *items, sign = enclosing.pop()
            items.append(Not(inner) if sign else inner)
        else:
            expected = "a variable, ~ or (" if wants_operand else "an operator such as & or |"
            raise InputError(f"the formula has {match[0][:20]!r} at character {match.start() + 1}; expected {expected}")
    if not items or isinstance(items[-1], str):
        raise InputError("the formula ends where a variable should follow; write it as in '(x1 & x2) | ~x3'")
    if enclosing:
        raise InputError("the formula lacks a closing bracket")
    formula = _combined(items)
    limits.require(_depth(formula), limits.FORMULA_NESTING, "levels of nesting")
    return formula


def truth_table(formula: Expression, n: int | None = None) -> Sample:
    """Every row, counting upwards. With `n`, the variables are x1 to xn, whether the formula has them or not."""
    names = sorted(features(formula), key=_natural)
    limits.require(n or len(names), limits.PLA_INPUTS, "variables in a truth table")
    if n is not None:
        require_variables(formula, n)
        names = default_names(n)
    if not names:
        raise InputError("the formula has no variable; -n says how many the table should have")
    rows = np.arange(1 << len(names))
    frame = frame_of_bits(np.array([rows >> shift & 1 == 1 for shift in reversed(range(len(names)))]), names)
    return labelled(frame, bits.unpack(evaluate(formula, frame), frame.count))


def require_variables(formula: Expression, n: int) -> None:
    if strays := sorted(set(features(formula)).difference(default_names(n))):
        raise InputError(f"the variables are x1 to x{n}, but the formula has {strays[0]!r}")


def _combined(items: list[Expression | str], level: int = 0) -> Expression:
    """Operands with operators between them, and no brackets."""
    if len(items) == 1:
        assert not isinstance(items[0], str)
        return items[0]
    operator = _LOOSEST_FIRST[level]
    cuts = [-1, *(index for index, item in enumerate(items) if item == operator), len(items)]
    *earlier, last = (_combined(items[start + 1 : stop], level + 1) for start, stop in pairwise(cuts))
    if not earlier:
        return last
    if operator == "->":  # It groups to the right.
        return Or((*map(Not, earlier), last))
    if operator == "<->":
        return Xor((*map(Not, earlier), last))
    return And((*earlier, last)) if operator == "&" else (Or if operator == "|" else Xor)((*earlier, last))


def _depth(formula: Expression) -> int:
    depth, level = -1, [formula]
    while level:
        nested = (
            node.parts if isinstance(node, And | Or | Xor) else [node.part] if isinstance(node, Not) else []
            for node in level
        )
        depth, level = depth + 1, [part for parts in nested for part in parts]
    return depth


def _natural(name: str) -> list[str | tuple[int, str]]:
    """x2 comes before x10."""
    return [(len(piece), piece) if i % 2 else piece for i, piece in enumerate(re.split(r"([0-9]+)", name))]
