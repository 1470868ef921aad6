"""Checkers of linear combinations, over the rationals and over GF(2)."""

from collections.abc import Sequence
from fractions import Fraction


def farkas_residue(vectors: Sequence[Sequence[Fraction]], multipliers: Sequence[Fraction]) -> list[int] | None:
    """The places at which a combination of vectors is not zero; None unless the multipliers are all positive.

    If a · z > 0 for each vector, then z is non-zero at one of those places.
    """
    if not multipliers or len(multipliers) != len(vectors) or min(multipliers) <= 0:
        return None
    return [
        place
        for place, entries in enumerate(zip(*vectors, strict=True))
        if sum(multiplier * entry for multiplier, entry in zip(multipliers, entries, strict=True))
    ]


def sums_to_zero_equals_one(columns: Sequence[int], labels: int, count: int) -> bool:
    """Whether adding all `count` rows cancels every variable and the constant, but not the label."""
    return count % 2 == 0 and labels.bit_count() % 2 == 1 and all(column.bit_count() % 2 == 0 for column in columns)
