"""The same function in a plainer shape, by rules that need no search."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from decimal import Decimal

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
from solverlearn.core.moments import Date, Moment
from solverlearn.core.numbers import parse_decimal
from solverlearn.core.phrases import phrase
from solverlearn.core.sample import Frame
from solverlearn.symbolic.reshaping import children, has_cases, rebuilt

Junction = type[And] | type[Or]
_OPPOSITES = {Op.EQ: Op.NE, Op.MISSING: Op.PRESENT, Op.LE: Op.GT, Op.LT: Op.GE}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def literal_count(expression: Expression) -> int:
    return sum(1 for _ in atoms(expression))


def substituted(expression: Expression, meaning: Callable[[Literal | Linear | Sphere], Expression]) -> Expression:
    """With each literal and each sum replaced."""
    if isinstance(expression, Literal | Linear | Sphere):
        return meaning(expression)
    return rebuilt(expression, [substituted(child, meaning) for child in children(expression)])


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
    opposite = Literal(test.feature, _OPPOSITES[test.op], test.value)
    is_partial = column.may_be_missing and isinstance(test.value, Decimal)
    return Or((opposite, Literal(test.feature, Op.MISSING))) if is_partial else opposite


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
