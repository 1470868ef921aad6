"""A concept's length in bits, under one prefix-free code for all expressions.

Every choice below is paid for with -log2 of a probability that is fixed before any row is seen. The lengths therefore
meet Kraft's inequality, which is all that the Occam bound needs.
"""

import math
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from solverlearn.core.column import Kind
from solverlearn.core.expression import And, Cases, Coordinate, Expression, Linear, Literal, Not, Op, Or, Sphere, Xor
from solverlearn.core.sample import Frame

_LITERAL_NODE = 1.0
_OTHER_NODE = 1 + math.log2(7)
_OPERATOR = {Kind.BOOLEAN: 8.0, Kind.CATEGORY: math.log2(7), Kind.NUMBER: math.log2(7)}
"""Of the eight operators, no kind of column takes more than seven."""
_BIT_TEST = -math.log2((1 - 7 / 2**8) / 2)
"""`x` or `~x`, which share all that a 0/1 column's seven operators leave."""
_VALUE_TYPE = math.log2(3)


class Description(NamedTuple):
    """`rows` is how many rows the code points at to name a category. Those are no longer fresh evidence."""

    bits: float
    rows: int


def describe(expression: Expression, frame: Frame) -> Description:
    """The length of the expression for a reader who knows the frame's rows, without their labels."""
    column_bits, pointer_bits = math.log2(len(frame.columns)), math.log2(max(1, frame.count))
    pointed: set[tuple[str, str]] = set()

    @cache
    def literal(test: Literal) -> float:
        kind = frame.column(test.feature).kind
        if kind is Kind.BOOLEAN and test.op is Op.EQ and isinstance(test.value, int):
            return column_bits + _BIT_TEST
        head = column_bits + _OPERATOR[kind]
        if test.value is None:
            return head
        if not isinstance(test.value, str):
            return head + _VALUE_TYPE + _decimal(Decimal(test.value))
        octets = len(test.value.encode(errors="surrogatepass"))
        spelled = _count(octets) + 8 * octets
        if pointer_bits < spelled and frame.passing(Literal(test.feature, Op.EQ, test.value)):
            pointed.add((test.feature, test.value))
            return head + _VALUE_TYPE + pointer_bits
        return head + _VALUE_TYPE + spelled

    def coordinate(axis: Coordinate) -> float:
        return 1 + (column_bits if isinstance(axis, str) else literal(axis))

    def node(part: Expression) -> float:
        match part:
            case Literal():
                return _LITERAL_NODE + literal(part)
            case Not(inner):
                return _OTHER_NODE + node(inner)
            case And(parts) | Or(parts) | Xor(parts):
                return _OTHER_NODE + _unordered(map(node, parts), parts)
            case Cases(branches, otherwise):
                steps = sum(node(condition) + node(result) for condition, result in branches)
                return _OTHER_NODE + _count(len(branches)) + steps + node(otherwise)
            case Linear(pairs, number) | Sphere(pairs, number):
                summands = (coordinate(axis) + _fraction(value) for axis, value in pairs)
                return _OTHER_NODE + _unordered(summands, pairs) + _fraction(number)

    return Description(node(expression), len(pointed))


def _count(number: int) -> float:
    """A whole number from 0, with probability 1 / ((number + 1) (number + 2))."""
    return math.log2(number + 1) + math.log2(number + 2)


def _signed(number: int) -> float:
    return _count(abs(number)) + (number != 0)


def _decimal(number: Decimal) -> float:
    """The count of significant digits, the digits, the sign, and the place of the first digit."""
    digits = len("".join(map(str, number.as_tuple().digits)).strip("0"))
    return _count(digits) + (digits and digits * math.log2(10) + 1 + _signed(number.adjusted()))


def _fraction(number: Fraction) -> float:
    return _signed(number.numerator) + _count(number.denominator - 1)


def _unordered(lengths: Iterable[float], parts: Iterable[object]) -> float:
    """All orders of the parts mean the same, so their probabilities add up."""
    repeats = Counter(parts)
    orders = math.lgamma(repeats.total() + 1) - sum(math.lgamma(times + 1) for times in repeats.values())
    return _count(repeats.total()) + sum(lengths) - orders / math.log(2)
