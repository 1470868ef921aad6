"""Which labellings of some points a class can fit, found by asking its learner and nothing else."""

from collections.abc import Iterator, Sequence

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.evaluation import evaluate
from solverlearn.core.problem import Context
from solverlearn.core.sample import Frame, Target, assemble
from solverlearn.engine.witness import refutation_of
from solverlearn.search.state import SearchState


class Learner:
    """A class's default method, asked about labels for some rows of one frame.

    The frame fixes the literals that are open to it, so that every question is about the same class.
    """

    def __init__(self, concept_class: ConceptClass, frame: Frame, deadline: Deadline) -> None:
        self._class, self._route = concept_class, concept_class.route(None)
        self.frame, self._deadline = frame, deadline
        self.witness: Bits = 0
        """After a "none", some of the rows asked about that show it alone."""

    def fit(self, rows: Bits, positives: Bits) -> Concept | None:
        """A concept that accepts just the `positives` of these rows, or None if there is none. Else OutOfTime."""
        self._deadline.check()
        positions = np.array(bits.members(rows), np.intp)
        labels = bits.unpack(positives, self.frame.count)[positions]
        problem, context = (
            self._class.problem(assemble(self.frame.take(positions), labels, Target())),
            Context(self._deadline),
        )
        state = SearchState(problem, self._route.reduced(problem, context), context)
        self._route.solve(state)
        if state.incumbent is not None:
            return state.incumbent.concept
        if (refutation := refutation_of(state, self._route)) is None:
            raise OutOfTime
        self.witness = bits.of(positions[list(refutation.rows)].tolist())
        return None

    def accepted(self, concept: Concept) -> Bits:
        return evaluate(concept.expression, self.frame)


def labellings(learner: Learner, first: Concept, examples: Bits, points: Sequence[int]) -> Iterator[Concept]:
    """One concept for each labelling of the `points` that fits, beside the labels that `first` gives the `examples`.

    Every other labelling first differs from a known one at some point. So for each point, the learner is asked to
    keep the labels before it and flip that one. A witness to a "none" answers each later question that contains it.
    """
    yield first
    known = learner.accepted(first)
    points = [point for point in points if learner.fit(examples | 1 << point, known ^ 1 << point) is not None]
    before = [examples]
    for point in points:
        before.append(before[-1] | 1 << point)
    ruled_out: list[dict[Bits, set[Bits]]] = [{} for _ in points]
    waiting = [(known, 0)]
    while waiting:
        known, start = waiting.pop()
        for place in range(start, len(points)):
            wanted = known ^ 1 << points[place]
            if any(wanted & rows in labels for rows, labels in ruled_out[place].items()):
                continue
            if (concept := learner.fit(before[place + 1], wanted)) is None:
                ruled_out[place].setdefault(learner.witness, set()).add(wanted & learner.witness)
            else:
                yield concept
                waiting.append((learner.accepted(concept), place + 1))
