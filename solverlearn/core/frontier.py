"""Errors against size."""

from dataclasses import dataclass, field, replace

from solverlearn.core.concept import above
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
    """Points by rising size, along which errors never rise.

    None is recommended only if time ran out before any concept was found, or any that beats a constant.
    """

    points: tuple[Point, ...]
    recommended: Point | None
    folds: int
    ending: str
    """Why no larger size was tried."""
    cut_off: bool = False
    """Whether larger sizes were still wanted."""
    unfinished: tuple[int, ...] = ()
    """The sizes at which a search, on all rows or in a fold, ended without a proof or was never made."""

    @property
    def complete(self) -> bool:
        """Whether more time would change nothing."""
        return not (self.cut_off or self.unfinished)

    def recommending(self, outcome: Found) -> "Frontier":
        """The same, with this in place of the recommended outcome."""
        assert self.recommended is not None
        new = replace(self.recommended, outcome=outcome)
        return replace(self, points=tuple(new if x is self.recommended else x for x in self.points), recommended=new)

    def _repr_html_(self) -> str:
        return str(above("io.notebook").frontier_html(self))
