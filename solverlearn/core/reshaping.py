"""The same expression in a shape that other languages can parse: theirs allow only so much nesting."""

from collections.abc import Sequence

from solverlearn.core.expression import And, Cases, Expression, Literal, Not, Or, Xor, constant

_DEPTH = 8


def shallow(expression: Expression) -> Expression:
    """A deep expression as an if / else-if that follows its deepest path. The rest is nested logarithmically."""
    if isinstance(expression, Literal):
        return expression
    branches: list[tuple[Expression, Expression]] = []
    negated = False

    def signed(part: Expression) -> Expression:
        return Not(shallow(part)) if negated else shallow(part)

    while _depth(expression) > _DEPTH:
        children = _children(expression)
        depths = list(map(_depth, children))
        deepest = depths.index(max(depths))
        others = [*children[:deepest], *children[deepest + 1 :]]
        match expression:
            case Not():
                negated = not negated
            case And():
                branches += [(Not(shallow(part)), constant(negated)) for part in others]
            case Or():
                branches += [(shallow(part), constant(not negated)) for part in others]
            case Cases(steps, otherwise) if deepest % 2 or deepest == 2 * len(steps):
                taken = deepest // 2
                branches += [(shallow(condition), signed(result)) for condition, result in steps[:taken]]
                if taken < len(steps):
                    later = Cases(steps[taken + 1 :], otherwise) if steps[taken + 1 :] else otherwise
                    branches.append((Not(shallow(steps[taken][0])), signed(later)))
            case _:
                expression = _rebuilt(expression, list(map(shallow, children)))
                break
        expression = children[deepest]
    expression = Not(expression) if negated else expression
    return Cases(tuple(branches), expression) if branches else expression


def _children(expression: Expression) -> Sequence[Expression]:
    match expression:
        case Not(part):
            return [part]
        case And(parts) | Or(parts) | Xor(parts):
            return parts
        case Cases(branches, otherwise):
            return [*(part for branch in branches for part in branch), otherwise]
    return []


def _rebuilt(expression: Expression, children: Sequence[Expression]) -> Expression:
    if isinstance(expression, Cases):
        return Cases(tuple(zip(children[:-1:2], children[1::2], strict=True)), children[-1])
    return Xor(tuple(children))


def _depth(expression: Expression) -> int:
    depth, level = 0, _children(expression)
    while level:
        depth, level = depth + 1, [child for part in level if type(part) is not Literal for child in _children(part)]
    return depth
