"""Taking common factors out of a formula, by algebraic division.

See Brayton, "Factoring logic functions", IBM Journal of Research and Development 31, 1987. The result is short, but
is not proved shortest. It speaks of an OR of terms; an AND of clauses is the same with the signs exchanged.
"""

from collections import Counter

from solverlearn.core.expression import And, Expression, Or
from solverlearn.symbolic.rewriting import Junction, dual, joined, operands

_Factors = tuple[Expression, ...]
_DEEPEST = 40


def factored(expression: Expression, depth: int = 0) -> Expression:
    """The same function, with no more literals: `(a & b) | (a & c)` becomes `a & (b | c)`."""
    if not isinstance(expression, And | Or) or depth > _DEEPEST:
        return expression
    outer = type(expression)
    products = [tuple(factored(x, depth + 2) for x in operands(part, dual(outer))) for part in expression.parts]
    return _factored([tuple(dict.fromkeys(each)) for each in products], outer, depth)


def _factored(products: list[_Factors], outer: Junction, depth: int) -> Expression:
    inner, summands = dual(outer), []
    while products and all(products) and depth <= _DEEPEST:
        commonest, count = Counter(x for product in products for x in product).most_common(1)[0]
        if count == 1:
            break
        holding = [product for product in products if commonest in product]
        common = set.intersection(*map(set, holding))
        divisor = [_without(product, common) for product in holding]
        quotient, products = _divided(products, divisor)
        summands.append(joined(inner, [_factored(each, outer, depth + 2) for each in (quotient, divisor)]))
    return joined(outer, [*summands, *(joined(inner, product) for product in products)])


def _divided(products: list[_Factors], divisor: list[_Factors]) -> tuple[list[_Factors], list[_Factors]]:
    """The quotient and the remainder."""
    present = set(map(frozenset, products))
    least = min(divisor, key=len)
    shortest, quotient = set(least), []
    for candidate in (_without(product, shortest) for product in products if shortest.issubset(product)):
        multiples = [frozenset((*candidate, *each)) for each in divisor]
        if all(set(candidate).isdisjoint(each) for each in divisor) and present.issuperset(multiples):
            quotient.append(candidate)
            present.difference_update(multiples)
    return quotient, [product for product in products if frozenset(product) in present]


def _without(product: _Factors, parts: set[Expression]) -> _Factors:
    return tuple(part for part in product if part not in parts)
