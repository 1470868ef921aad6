"""The same expression in a shape that other languages can parse: theirs allow only so much nesting."""

from collections.abc import Sequence
from functools import partial

from solverlearn.core.expression import And, Cases, Expression, Literal, Not, Or, Xor, constant

_DEPTH = 8
_Depths = dict[int, tuple[int, Expression]]
"""By `id`, since hashing a node walks all below it. The node is kept, so that its id is not used again."""


def shallow(expression: Expression) -> Expression:
    """A deep expression as an if / else-if that follows its deepest path. The rest is nested logarithmically."""
    return _shallow(expression, {})


def depth(expression: Expression) -> int:
    """The levels of nesting, counted without recursion."""
    levels, level = 0, [expression]
    while any(map(children, level)):
        nested = {id(part): part for node in level for part in children(node) if type(part) is not Literal}
        levels, level = levels + 1, list(nested.values())
    return levels


def has_cases(expression: Expression) -> bool:
    return isinstance(expression, Cases) or any(has_cases(x) for x in children(expression) if type(x) is not Literal)


def _shallow(expression: Expression, known: _Depths) -> Expression:
    branches: list[tuple[Expression, Expression]] = []
    negated = False

    reshaped = partial(_shallow, known=known)

    def signed(part: Expression) -> Expression:
        return Not(reshaped(part)) if negated else reshaped(part)

    while _depth(expression, known) > _DEPTH:
        parts = children(expression)
        depths = [_depth(child, known) for child in parts]
        deepest = depths.index(max(depths))
        others = [*parts[:deepest], *parts[deepest + 1 :]]
        match expression:
            case Not():
                negated = not negated
            case And():
                branches += [(Not(reshaped(part)), constant(negated)) for part in others]
            case Or():
                branches += [(reshaped(part), constant(not negated)) for part in others]
            case Cases(steps, otherwise) if deepest % 2 or deepest == 2 * len(steps):
                taken = deepest // 2
                branches += [(reshaped(condition), signed(result)) for condition, result in steps[:taken]]
                if taken < len(steps):
                    later = Cases(steps[taken + 1 :], otherwise) if steps[taken + 1 :] else otherwise
                    branches.append((Not(reshaped(steps[taken][0])), signed(later)))
            case _:
                expression = rebuilt(expression, list(map(reshaped, parts)))
                break
        expression = parts[deepest]
    expression = Not(expression) if negated else expression
    return Cases(tuple(branches), expression) if branches else expression


def children(expression: Expression) -> Sequence[Expression]:
    match expression:
        case Not(part):
            return [part]
        case And(parts) | Or(parts) | Xor(parts):
            return parts
        case Cases(branches, otherwise):
            return [*(part for branch in branches for part in branch), otherwise]
    return []


def rebuilt(expression: Expression, parts: Sequence[Expression]) -> Expression:
    if isinstance(expression, Cases):
        return Cases(tuple(zip(parts[:-1:2], parts[1::2], strict=True)), parts[-1])
    if isinstance(expression, And | Or | Xor):
        return type(expression)(tuple(parts))
    return Not(parts[0])


def _depth(expression: Expression, known: _Depths) -> int:
    if id(expression) not in known:
        parts = children(expression)
        below = [_depth(child, known) for child in parts if type(child) is not Literal]
        known[id(expression)] = max(below, default=0) + bool(parts), expression
    return known[id(expression)][0]
