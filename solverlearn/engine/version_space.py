"""Version spaces and shattering: which labellings of some points a class can fit, found by asking its learner.

The version space is all the concepts of a class that fit a sample: Mitchell, "Generalization as search", Artificial
Intelligence 18, 1982.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.domain import allows_missing
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.phrases import quoted
from solverlearn.core.problem import Context
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.engine.witness import refutation_of
from solverlearn.search.state import SearchState
from solverlearn.solvers.supervise import supervise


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


@dataclass
class VersionSpace:
    """What has been settled so far, so that a time-out or Ctrl-C loses nothing."""

    sample: Sample
    concept_class: ConceptClass
    empty: bool | None = None
    verdicts: list[bool | None] = field(default_factory=list)
    """For each new row in turn, the label that all the concepts give it, or None if they differ or are none."""
    concepts: list[Concept] = field(default_factory=list)
    """One for each function on the possible rows."""
    complete: bool = False
    finished: bool = False
    """Whether all was done that was asked for."""

    def explore(self, new: Frame | None, most: int, deadline: Deadline) -> None:
        """Decide the new rows, then list up to `most` concepts; with 0, list none."""
        try:
            supervise(lambda: self._work(new, most, deadline), deadline)
        finally:
            deadline.cancel()

    def _work(self, new: Frame | None, most: int, deadline: Deadline) -> None:
        sample, examples = self.sample, bits.everything(len(self.sample))
        first = Learner(self.concept_class, sample.frame, deadline).fit(examples, sample.positives)
        self.empty = self.complete = first is None
        if new is not None:
            for row in range(new.count):
                frame = _with_row(sample.frame, new, row)
                self.verdicts.append(None if first is None else self._verdict(first, frame, deadline))
        if first is not None and most:
            self._list(first, most, deadline)
        self.finished = True

    def _verdict(self, first: Concept, frame: Frame, deadline: Deadline) -> bool | None:
        """The last row has the label that one concept gives it, unless another fits with the other label."""
        learner, last = Learner(self.concept_class, frame, deadline), 1 << len(self.sample)
        label = bool(learner.accepted(first) & last)
        other = learner.fit(bits.everything(frame.count), self.sample.positives | (0 if label else last))
        return label if other is None else None

    def _list(self, first: Concept, most: int, deadline: Deadline) -> None:
        sample = self.sample
        learner = Learner(self.concept_class, _with_possible_rows(sample.frame), deadline)
        for concept in labellings(
            learner, first, bits.everything(len(sample)), range(len(sample), learner.frame.count)
        ):
            if len(self.concepts) == most:
                return
            self.concepts.append(self.concept_class.simplify(concept, sample, deadline))
        self.complete = True


def possible_rows(frame: Frame) -> int:
    """How many rows could occur. It refuses a frame that has too many for its functions to be counted."""
    for column in frame.columns:
        if column.kind is Kind.NUMBER:
            raise InputError(
                f"column {quoted(column.name)} holds numbers, so that the possible rows are endless and no concepts "
                "can be counted; pass --categorical if they are codes"
            )
    count = math.prod(len(_possible_codes(column)) for column in frame.columns)
    limits.require(count, limits.POSSIBLE_ROWS, "possible rows", "--ignore some columns")
    return count


def _possible_codes(column: Column) -> list[int]:
    return [*range(len(column.levels)), *[MISSING] * allows_missing(column)]


def _with_possible_rows(frame: Frame) -> Frame:
    count, repeats, columns = possible_rows(frame), 1, []
    for column in frame.columns:
        codes = np.resize(np.repeat(_possible_codes(column), repeats), count)
        repeats *= len(_possible_codes(column))
        columns.append(
            Column(column.name, column.kind, column.levels, np.append(column.codes, codes), column.may_be_missing)
        )
    return Frame(tuple(columns), frame.count + count)


def _with_row(frame: Frame, new: Frame, row: int) -> Frame:
    """One row alone, so that its verdict does not depend on the values that the others bring."""
    return Frame(tuple(_with_cell(column, new.column(column.name), row) for column in frame.columns), frame.count + 1)


def _with_cell(column: Column, new: Column, row: int) -> Column:
    cell, levels = new.cell(row), [column.levels[code] for code in range(len(column.levels))]
    if cell in levels:
        codes = np.append(column.codes, levels.index(cell)).astype(column.codes.dtype)
        return Column(column.name, column.kind, column.levels, codes, column.may_be_missing)
    if column.kind is Kind.CATEGORY or (column.kind is Kind.BOOLEAN and cell is None):
        # A new category goes first, since monotone classes use the second of two.
        texts = [*([] if cell is None else [str(cell)]), *column.level_texts()]
        shifted = np.where(column.codes == MISSING, MISSING, column.codes.astype(np.int32) + (cell is not None))
        return Column.of_categories(column.name, texts, np.append(shifted, MISSING if cell is None else 0))
    numbers = [
        *(column.numbers[code] for code in range(len(levels))),
        None if cell is None else new.numbers[new.numeric.codes[row]],
    ]
    return Column.of_decimals(column.name, numbers, np.append(column.codes, len(levels)))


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
