"""The same function in another shape, by rules that need no search: shallower, folded or factored.

Factoring is by algebraic division: Brayton, "Factoring logic functions", IBM Journal of Research and Development 31,
1987. Its result is short, but is not proved shortest.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import Any

from solverlearn.core.categories import answers
from solverlearn.core.column import Column, Kind
from solverlearn.core.domain import Domain, Unnamed, frame_for
from solverlearn.core.errors import InputError
from solverlearn.core.expression import (
    FALSE,
    TRUE,
    And,
    Cases,
    Coordinate,
    Expression,
    Linear,
    Literal,
    Not,
    Op,
    Or,
    Sphere,
    Xor,
    atoms,
    constant,
    features,
    parts_of,
)
from solverlearn.core.numbers import Date, Moment, parse_decimal
from solverlearn.core.phrases import phrase
from solverlearn.core.sample import Frame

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


Junction = type[And] | type[Or]
OPPOSITES = {Op.EQ: Op.NE, Op.MISSING: Op.PRESENT, Op.LE: Op.GT, Op.LT: Op.GE}
OPPOSITES |= {second: first for first, second in OPPOSITES.items()}


def natural_order(name: str) -> list[str | tuple[int, str]]:
    """x2 comes before x10."""
    return [(len(piece), piece) if i % 2 else piece for i, piece in enumerate(re.split(r"([0-9]+)", name))]


def literal_count(expression: Expression) -> int:
    return sum(1 for _ in atoms(expression))


def substituted(expression: Expression, meaning: Callable[[Literal | Linear | Sphere], Expression]) -> Expression:
    """With each literal and each sum replaced."""
    if isinstance(expression, Literal | Linear | Sphere):
        return meaning(expression)
    return rebuilt(expression, [substituted(child, meaning) for child in children(expression)])


def renamed(expression: Expression, names: Mapping[str, str]) -> Expression:
    def test(each: Any) -> Any:
        if isinstance(each, str):
            return names.get(each, each)
        if isinstance(each, Literal):
            return replace(each, feature=test(each.feature))
        pairs, bound = (getattr(each, part) for part in each.__match_args__)
        return type(each)(tuple((test(coordinate), number) for coordinate, number in pairs), bound)

    return substituted(expression, test)


def with_presence(expression: Expression, domain: Domain | None) -> Expression:
    """For sympy, which takes `ITE(x > 1, False, True)` for `x <= 1`: where x can be missing, a test says it is not."""
    if not has_cases(expression):
        return expression
    frame = frame_for([expression], domain)

    def meaning(test: Literal | Linear | Sphere) -> Expression:
        if isinstance(test, Literal) and isinstance(test.value, Decimal) and frame.column(test.feature).may_be_missing:
            return And((test, Literal(test.feature, Op.PRESENT)))
        return test

    return substituted(expression, meaning)


def conformed(expression: Expression, frame: Frame) -> Expression:
    """With each test in the form that its column's kind has: `a == 1` as the bit, and `x == 3` as a range."""

    def coordinate(each: Coordinate) -> Coordinate:
        test = each if isinstance(each, str) else _conformed(each, frame.column(each.feature))
        if not isinstance(test, str | Literal):
            raise InputError(f"a sum cannot count {phrase(test)!r}")
        return test

    def meaning(test: Literal | Linear | Sphere) -> Expression:
        match test:
            case Linear(pairs, bound) | Sphere(pairs, bound):
                return type(test)(tuple((coordinate(each), number) for each, number in pairs), bound)
        return _conformed(test, frame.column(test.feature))

    return substituted(expression, meaning)


def _conformed(test: Literal, column: Column) -> Expression:
    name, value = test.feature, test.value
    number = parse_decimal(value) if isinstance(value, str) else value
    match column.kind, value:
        case Kind.NUMBER, Decimal() as threshold if not _suits(threshold, column):
            raise InputError(f"the test {phrase(test)!r} mixes numbers, dates or durations; a date is like 2024-01-31")
        case (_, None) | (Kind.BOOLEAN, int()) | (Kind.CATEGORY, str()) | (Kind.NUMBER, Decimal()):
            return test
        case Kind.BOOLEAN, _ if number is not None:
            zero, one = replace(column, codes=column.numbers.floats.astype(int)).passes(test).tolist()
            return constant(one) if zero == one else Literal(name, Op.EQ, int(one))
        case Kind.NUMBER, str() if isinstance(number, Decimal):
            equal = And((Literal(name, Op.GE, number), Literal(name, Op.LE, number)))
            return equal if test.op is Op.EQ else Not(equal)
        case Kind.CATEGORY, int(bit) if answers(levels := column.level_texts()) and len(levels) == 2:
            return Literal(name, Op.EQ, max(levels, key=lambda level: answers(levels)[level] == bit))
    holds = {Kind.BOOLEAN: "is true or false", Kind.CATEGORY: "holds categories", Kind.NUMBER: "holds numbers"}
    raise InputError(f"{name!r} {holds[column.kind]}, so the test {phrase(test)!r} has no meaning")


def _suits(threshold: Decimal, column: Column) -> bool:
    """A plain number may count seconds, as in a halfspace, but beside dates a small one is meant for a year."""
    if isinstance(threshold, Moment):
        return type(threshold) is column.numbers.moment
    return column.numbers.moment is not Date or not 1000 <= threshold < 10_000


def folded(expression: Expression, frame: Frame, negated: bool = False) -> Expression:
    """Without cases or constants inside, with denials moved onto the literals, and with like operators merged."""
    match expression:
        case Literal():
            return complement(expression, frame.column(expression.feature)) if negated else expression
        case Not(part):
            return folded(part, frame, not negated)
        case And(parts) | Or(parts):
            return joined(
                And if isinstance(expression, And) != negated else Or, [folded(x, frame, negated) for x in parts]
            )
        case Xor(parts):
            plain = [folded(part, frame) for part in parts]
            varying = [part for part in plain if part not in (TRUE, FALSE)]
            negated ^= plain.count(TRUE) % 2 == 1
            if len(varying) > 1:
                return Not(Xor(tuple(varying))) if negated else Xor(tuple(varying))
            return folded(varying[0] if varying else FALSE, frame, negated)
        case Cases(branches, otherwise):
            rest = folded(otherwise, frame, negated)
            for test, result in reversed(branches):
                then, yes, no = folded(result, frame, negated), folded(test, frame), folded(test, frame, True)
                # Beside a result that is true, the other branch needs no test.
                ways = [[then] if rest == TRUE else [yes, then], [rest] if then == TRUE else [no, rest]]
                rest = joined(Or, [joined(And, way) for way in ways])
            return rest
    return Not(expression) if negated else expression


def complement(test: Literal, column: Column) -> Expression:
    if isinstance(test.value, int):
        return Literal(test.feature, test.op, 1 - test.value)
    if (
        test.op is Op.EQ
        and len(column.levels) == 2
        and not (column.may_be_missing or isinstance(column.levels[1], Unnamed))
    ):
        return Literal(test.feature, Op.EQ, column.levels[column.levels[0] == test.value])
    opposite = Literal(test.feature, OPPOSITES[test.op], test.value)
    is_partial = column.may_be_missing and isinstance(test.value, Decimal)
    return Or((opposite, Literal(test.feature, Op.MISSING))) if is_partial else opposite


def with_plain_leaves(expression: Expression, frame: Frame, negated: bool = False) -> Expression:
    """As `folded`, for a formula without cases or sums, but never with a further literal: no denial is spelled out."""
    match expression:
        case Not(part):
            return with_plain_leaves(part, frame, not negated)
        case And(parts) | Or(parts):
            kind = And if isinstance(expression, And) != negated else Or
            return joined(kind, sorted((with_plain_leaves(x, frame, negated) for x in parts), key=literal_count))
        case Xor(parts):
            plain = [with_plain_leaves(part, frame) for part in parts]
            flat = [x for part in plain for x in (part.parts if isinstance(part, Xor) else [part]) if x != FALSE]
            head, *rest = sorted((x for x in flat if x != TRUE), key=literal_count) or [FALSE]
            head = with_plain_leaves(head, frame, True) if negated != flat.count(TRUE) % 2 else head
            return Xor((head, *rest)) if rest else head
    opposite = folded(expression, frame, negated)
    return opposite if isinstance(opposite, Literal) else Not(expression)


def dual(kind: Junction) -> Junction:
    return Or if kind is And else And


def operands(expression: Expression, kind: Junction) -> tuple[Expression, ...]:
    return parts_of(expression) if isinstance(expression, kind) else (expression,)


def joined(kind: Junction, parts: Iterable[Expression]) -> Expression:
    """The AND or the OR, flat, and without constants or repeated literals."""
    flat = {x if isinstance(x, Literal) else id(x): x for part in parts for x in operands(part, kind)}
    if dual(kind)(()) in flat.values():
        return dual(kind)(())
    return next(iter(flat.values())) if len(flat) == 1 else kind(tuple(flat.values()))


def independent_groups(parts: Sequence[Expression]) -> list[list[int]]:
    """The places of the parts, in the smallest groups that share no column with each other."""
    groups: list[tuple[set[str], list[int]]] = []
    for place, part in enumerate(parts):
        names = set(features(part))
        touching = [group for group in groups if not names.isdisjoint(group[0])]
        if not touching:
            groups.append((names, [place]))
            continue
        for other in touching[1:]:
            groups.remove(other)
            touching[0][0].update(other[0])
            touching[0][1].extend(other[1])
        touching[0][0].update(names)
        touching[0][1].append(place)
    return [sorted(places) for _, places in groups]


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
        summands.append(
            joined(
                inner, sorted((_factored(each, outer, depth + 2) for each in (quotient, divisor)), key=literal_count)
            )
        )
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
