"""The one exact evaluator, through which every concept passes before it is returned."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from operator import and_, or_, xor

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.expression import And, Cases, Coordinate, Expression, Linear, Literal, Not, Or, Sphere, Xor
from solverlearn.core.sample import Frame

Floats = NDArray[np.float64]

_ROUNDING = 2.0**-51
_UNDERFLOW = 1e-290


def evaluate(expression: Expression, frame: Frame) -> Bits:
    """The rows on which the expression is true."""
    if isinstance(expression, Literal):  # On many rows, making `everything` would take far longer.
        return frame.passing(expression)
    everything = bits.everything(frame.count)

    def rows(node: Expression) -> Bits:
        match node:
            case Literal():
                return frame.passing(node)
            case And(parts):
                return reduce(and_, map(rows, parts), everything)
            case Or(parts):
                return reduce(or_, map(rows, parts), 0)
            case Not(part):
                return everything ^ rows(part)
            case Xor(parts):
                return reduce(xor, map(rows, parts), 0)
            case Cases(branches, otherwise):
                accepted, waiting = 0, everything
                for condition, result in branches:
                    taken = waiting & rows(condition)
                    accepted |= taken & rows(result)
                    waiting ^= taken
                return accepted | waiting & rows(otherwise)
            case Linear():
                return _above(node, frame)
            case Sphere():
                return everything ^ _outside(node, frame)

    return rows(expression)


def first_reached(conditions: Iterable[Expression], frame: Frame) -> Iterator[Bits]:
    """For each condition, the rows on which it is the first to hold."""
    waiting = bits.everything(frame.count)
    for condition in conditions:
        rows = waiting and waiting & evaluate(condition, frame)
        waiting ^= rows
        yield rows


def first_of(conditions: Iterable[Expression], frame: Frame) -> NDArray[np.intp]:
    """For each row, the place of the first condition that holds on it."""
    places = np.zeros(frame.count, np.intp)
    for place, rows in enumerate(first_reached(conditions, frame)):
        if rows:
            places[bits.unpack(rows, frame.count)] = place
    return places


def coordinate_floats(coordinate: Coordinate, frame: Frame) -> Floats:
    if isinstance(coordinate, str):
        return frame.column(coordinate).floats()
    return bits.unpack(frame.passing(coordinate), frame.count).astype(np.float64)


def coordinate_value(coordinate: Coordinate, frame: Frame, row: int) -> Fraction:
    if isinstance(coordinate, str):
        return Fraction(frame.column(coordinate).numeric.cell(row) or 0)
    return Fraction(frame.passing(coordinate) >> row & 1)


def _above(linear: Linear, frame: Frame) -> Bits:
    scale = max([abs(linear.threshold), *(abs(weight) for _, weight in linear.weights)]) or 1

    def rounded(x: Floats, weight: Fraction) -> tuple[Floats, Floats]:
        factor = float(weight / scale)
        return factor * x, (abs(factor) + _UNDERFLOW) * np.abs(x)

    return _sum_above(frame, linear.weights, linear.threshold, scale, rounded, lambda x, weight: weight * x)


def _outside(sphere: Sphere, frame: Frame) -> Bits:
    def rounded(x: Floats, centre: Fraction) -> tuple[Floats, Floats]:
        return (x - _float(centre)) ** 2, (np.abs(x) + abs(_float(centre))) ** 2

    return _sum_above(frame, sphere.centre, sphere.radius_squared, 1, rounded, lambda x, centre: (x - centre) ** 2)


def _sum_above(
    frame: Frame,
    pairs: Sequence[tuple[Coordinate, Fraction]],
    threshold: Fraction,
    scale: Fraction | int,
    rounded: Callable[[Floats, Fraction], tuple[Floats, Floats]],
    exact: Callable[[Fraction, Fraction], Fraction],
) -> Bits:
    """Floats settle the rows that are further from the threshold than rounding can reach; rationals the rest.

    `rounded` gives one summand divided by `scale`, and a bound on the size of all that went into it.
    """
    excess = np.full(frame.count, -_float(threshold / scale))
    magnitude = np.abs(excess) + _UNDERFLOW
    with np.errstate(all="ignore"):
        for coordinate, number in pairs:
            summand, size = rounded(coordinate_floats(coordinate, frame), number)
            excess += summand
            magnitude += size
        above = excess > 0
        doubtful = ~(np.abs(excess) > (len(pairs) + 8) * _ROUNDING * magnitude)
    for row in np.flatnonzero(doubtful).tolist():
        above[row] = sum(exact(coordinate_value(c, frame, row), number) for c, number in pairs) > threshold
    return bits.pack(above)


def _float(number: Fraction) -> float:
    try:
        return float(number)
    except OverflowError:
        return float("nan")
