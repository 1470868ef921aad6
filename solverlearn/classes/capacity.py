"""How rich a class is: how many concepts it has, or how many points it can shatter."""

import math
from dataclasses import dataclass
from typing import NamedTuple

_HUGE = 10**300


class Quantity(NamedTuple):
    """A number, which is infinite if no float holds it, and its formula in n and k as sympy reads it."""

    value: float
    formula: str


@dataclass(frozen=True)
class Capacity:
    """Upper bounds for n columns of 0 and 1. The VC dimension of a geometric class holds for real numbers too."""

    log_size: Quantity | None = None
    vc_dimension: Quantity | None = None
    unrestricted: bool = False
    """Whether the class holds every Boolean function, so that only a concept's own size can say much."""


def power_of_two(exponent: int) -> float:
    return 2.0**exponent if exponent < 1000 else math.inf


def all_functions(n: int) -> Capacity:
    rows = power_of_two(n)
    return Capacity(Quantity(rows * math.log(2), "2**n * log(2)"), Quantity(rows, "2**n"), unrestricted=True)


def log_terms(n: int) -> Quantity:
    """A term has each variable plain, negated or not at all; or else it is false."""
    return Quantity(n * math.log(3) + math.log1p(3.0**-n), "log(3**n + 1)")


def short_terms(n: int, k: int) -> Quantity:
    """How many terms have 1 to k literals."""
    count = 0
    for length in range(1, min(n, k) + 1):
        count += math.comb(n, length) << length
        if count > _HUGE:
            break
    return Quantity(math.inf if count > _HUGE else float(count), "Sum(2**i * binomial(n, i), (i, 1, k))")
