"""What the writers of Python and SQL share."""

import re
from collections.abc import Sequence

from solverlearn.core.decision import Decision
from solverlearn.core.expression import And, Expression, Literal, Op, Or, Xor

_LONGEST_CHAIN = 40


def has_integer_labels(decision: Decision) -> bool:
    """Such labels are written as numbers, since the text "0" would pass for true."""
    return all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", label) for label in decision.labels)


def unwrapped(expression: Expression) -> Expression:
    while isinstance(expression, And | Or | Xor) and len(expression.parts) == 1:
        expression = expression.parts[0]
    return expression


def with_sets(parts: Sequence[Expression], op: Op) -> list[Expression | tuple[str, list[str]]]:
    """The parts, with several `op` tests on one column of categories as its name and the set of values."""
    groups: dict[object, list[Expression]] = {}
    for position, part in enumerate(map(unwrapped, parts)):
        in_set = isinstance(part, Literal) and part.op is op and isinstance(part.value, str)
        groups.setdefault(part.feature if in_set and isinstance(part, Literal) else position, []).append(part)
    return [(str(key), _categories(group)) if len(group) > 1 else group[0] for key, group in groups.items()]


def _categories(tests: Sequence[Expression]) -> list[str]:
    return [test.value for test in tests if isinstance(test, Literal) and isinstance(test.value, str)]


def chained(operands: Sequence[str], operator: str) -> str:
    """Operands joined by an operator. A long chain is bracketed in groups, since parsers recurse on its length."""
    while len(operands) > _LONGEST_CHAIN:
        starts = range(0, len(operands), _LONGEST_CHAIN)
        operands = [f"({operator.join(operands[start : start + _LONGEST_CHAIN])})" for start in starts]
    return operator.join(operands)
