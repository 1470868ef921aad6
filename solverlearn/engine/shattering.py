"""Shattering: whether a class fits every labelling of some points."""

from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.sample import Frame
from solverlearn.engine.labellings import Learner, labellings
from solverlearn.solvers.supervise import supervise


@dataclass(frozen=True)
class Shattering:
    """Each labelling that fits, as its set of positive points, and a largest set of points that is shattered."""

    points: int
    fitting: frozenset[Bits] = field(repr=False)
    largest: tuple[int, ...]

    @property
    def shattered(self) -> bool:
        return len(self.fitting) == 1 << self.points


def shattering(frame: Frame, concept_class: ConceptClass, deadline: Deadline) -> Shattering | None:
    """None if time runs out."""
    limits.require(frame.count, limits.SHATTERED_POINTS, "points", "each one more doubles the labellings")
    done: list[Shattering] = []

    def work() -> None:
        learner = Learner(concept_class, frame, deadline)
        first = learner.fit(0, 0)
        assert first is not None
        fitting = frozenset(map(learner.accepted, labellings(learner, first, 0, range(frame.count))))
        done.append(Shattering(frame.count, fitting, _largest_shattered(fitting, frame.count, deadline)))

    try:
        supervise(work, deadline)
    finally:
        deadline.cancel()
    return done[0] if done else None


def _largest_shattered(fitting: frozenset[Bits], points: int, deadline: Deadline) -> tuple[int, ...]:
    """A set of k points needs 2^k labellings, so the search starts at the largest k that has them."""
    positives = np.array(list(fitting))
    for size in range(len(fitting).bit_length() - 1, 0, -1):
        for chosen in combinations(range(points), size):
            deadline.check()
            if np.count_nonzero(np.bincount(positives & bits.of(chosen))) == 1 << size:
                return chosen
    return ()
