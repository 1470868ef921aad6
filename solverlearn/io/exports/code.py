"""What the writers of Python and SQL share."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from solverlearn.core.expression import And, Expression, Literal, Op, Or, Xor
from solverlearn.core.outcome import Found
from solverlearn.core.precedence import Decision
from solverlearn.core.reshaping import shallow, with_literals
from solverlearn.io.readers.recipe import Recipe

_LONGEST_CHAIN = 40
_BITS = {"false": "0", "true": "1"}


class _Category(str):
    """A category, with the other ways in which the training file spelled it."""

    others: Sequence[str] = ()


def to_write(outcome: Found) -> Expression:
    """The concept in a shape that a parser can take, and knowing its categories' other spellings."""
    expression, merged = outcome.concept.expression, Recipe.from_json(outcome.run.reading).spellings or {}

    def respelled(literal: Literal) -> Literal:
        if literal.feature not in merged or not isinstance(literal.value, str):
            return literal
        category = _Category(literal.value)
        category.others = [text for text, meaning in merged[literal.feature].items() if meaning == category]
        return replace(literal, value=category)

    return with_literals(shallow(expression), respelled) if merged else shallow(expression)


def has_integer_labels(decision: Decision) -> bool:
    """Such labels are written as numbers, since the text "0" would pass for true."""
    return all(re.fullmatch(r"0|-?[1-9][0-9]{0,14}", label) for label in decision.labels)


def spellings(categories: Iterable[str]) -> list[str]:
    """The categories, and what becomes of them in a data frame, which makes floats of codes and bits of truth."""
    found = []
    for text in (text for each in categories for text in (str(each), *getattr(each, "others", ()))):
        found.append(text)
        if whole := re.fullmatch(r"(0|-?[1-9][0-9]*)(\.0)?", text):
            found += [whole[1], f"{whole[1]}.0"]
        elif text.casefold() in _BITS:
            found.append(_BITS[text.casefold()])
    return list(dict.fromkeys(found))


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
