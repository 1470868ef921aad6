"""Errors against size."""

from dataclasses import dataclass, field

from solverlearn.core.outcome import Amount, Found


@dataclass(frozen=True)
class Point:
    """The best concept found of at most `size`. No concept so small makes fewer than `lower_bound` errors.

    `held_out` totals the errors of cross-validation, in which each row is held out once; None if it was not run.
    """

    size: int
    errors: Amount
    lower_bound: Amount
    held_out: Amount | None
    outcome: Found = field(repr=False)


@dataclass(frozen=True)
class Frontier:
    """Points by rising size, along which errors never rise. None is recommended only if time ran out before any."""

    points: tuple[Point, ...]
    recommended: Point | None
    folds: int
    ending: str
    """Why no larger size was tried."""
