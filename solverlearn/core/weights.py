"""Row weights, as whole multiples of one exact unit, so that errors add up without rounding."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags

_LARGEST_UNITS = 10**9


class ClassWeight(NamedTuple):
    """What an error on each label costs, as a multiple of the row's own weight."""

    negative: Fraction
    positive: Fraction


@dataclass(frozen=True, eq=False)
class Weights:
    """Row i weighs `units[i] * unit`; without `units`, every row weighs one unit."""

    units: NDArray[np.int64] | None = None
    unit: Fraction = Fraction(1)

    @staticmethod
    def of(values: Sequence[Fraction]) -> "Weights":
        """Non-negative weights: exact if they can be, or else to the ninth digit of the largest, but never to zero."""
        distinct = set(values) - {0}
        if not distinct:
            return Weights(np.zeros(len(values), np.int64))
        unit = Fraction(math.gcd(*(v.numerator for v in distinct)), math.lcm(*(v.denominator for v in distinct)))
        finest = max(distinct) / _LARGEST_UNITS
        if unit < finest:  # A power of ten, so that a short decimal is not rounded for the sake of a long one.
            unit = Fraction(10) ** (len(str(finest.numerator)) - len(str(finest.denominator)))
            unit *= 10 if unit < finest else 1
        units = {value: max(1, round(value / unit)) for value in distinct}
        return Weights(np.array([units.get(value, 0) for value in values], np.int64), unit)

    def by_label(self, labels: Flags, factors: ClassWeight) -> "Weights":
        keys, places = np.unique(2 * self.array(len(labels)) + labels, return_inverse=True)
        distinct = Weights.of([key // 2 * self.unit * factors[key % 2] for key in keys.tolist()])
        return Weights(distinct.array(len(keys))[places], distinct.unit)

    def total(self, rows: Bits) -> int:
        """The weight of some rows, in units."""
        return rows.bit_count() if self.units is None else int(self.units[bits.unpack(rows, len(self.units))].sum())

    def array(self, count: int) -> NDArray[np.int64]:
        return np.ones(count, np.int64) if self.units is None else self.units

    def amount(self, units: int | Fraction) -> int | Fraction:
        """Units as the weight that the user knows."""
        weight = units * self.unit
        return weight.numerator if weight.denominator == 1 else weight
