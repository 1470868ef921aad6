"""Version spaces and shattering: which labellings of some points a class can fit, found by asking its learner.

The version space is all the concepts of a class that fit a sample: Mitchell, "Generalization as search", Artificial
Intelligence 18, 1982.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import combinations, islice
from operator import and_, xor
from typing import Any

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.parity import Parity
from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.domain import allows_missing
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.outcome import Reported
from solverlearn.core.phrases import counted, listed, printable, quoted
from solverlearn.core.problem import Context
from solverlearn.core.sample import Frame, Sample, Target, assemble, require_two_labels
from solverlearn.data.frames import features_of, titles_of
from solverlearn.encodings.terms import ConjunctionEncoding
from solverlearn.engine.options import deadline_of, problem_of, require_whole
from solverlearn.engine.witness import refutation_of
from solverlearn.output.summary import Report
from solverlearn.search.sat import SatSolver
from solverlearn.search.state import SearchState
from solverlearn.solvers.supervise import supervise

_CONCEPTS_SHOWN, _LABELLINGS_SHOWN = 40, 16
_MOST_ASKED = 2000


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


def is_conjunctive(concept_class: ConceptClass) -> bool:
    """Whether its default method reduces it to a monotone conjunction."""
    solver = concept_class.route(None).solver
    return isinstance(solver, SatSolver) and solver.encode is ConjunctionEncoding


def all_labellings(frame: Frame, concept_class: ConceptClass, deadline: Deadline) -> tuple[list[Bits], str]:
    """The rows that each concept accepts, and a noun for what counts as one.

    That is a function on all the possible rows; or where those are too many, a labelling of the frame's own.
    """
    grammar, (whole, noun) = concept_class.grammar, (frame, "labelling")
    is_built = is_conjunctive(concept_class) or concept_class == Parity() or bool(grammar and concept_class.size_limit)
    capacity = concept_class.capacity(len(frame.columns))
    size = (capacity.log_size or (0,))[0]
    with suppress(InputError):
        if is_built or size <= math.log(_MOST_ASKED):
            whole, noun = _with_possible_rows(frame), "concept"
    if is_built:
        functions = _built_up(whole, concept_class, deadline)
    else:
        if capacity.unrestricted:
            limits.require(frame.count, limits.SHATTERED_POINTS, "rows", "a class of every function learns nothing")
        learner = Learner(concept_class, whole, deadline)
        first, points = learner.fit(0, 0), range(frame.count * (whole is not frame), whole.count)
        functions = set(map(learner.accepted, labellings(learner, first, 0, points))) if first else set()
    return [each & bits.everything(frame.count) for each in functions], noun


def _built_up(frame: Frame, concept_class: ConceptClass, deadline: Deadline) -> set[Bits]:
    """ANDs, ORs of them and XORs can be built from the columns, which is far quicker than asking a learner."""
    rows = assemble(frame, np.zeros(frame.count, np.bool_), Target())
    table = concept_class.route(None).reduction.with_every_cut().apply(rows, Context(deadline)).image
    join, single = (and_, {table.everything}) if concept_class.grammar else (xor, {0, table.everything})
    for column in table.columns:
        deadline.check()
        single |= {join(each, column) for each in single}
        limits.require(2 * len(single) * (frame.count + 400), limits.TABLE_BITS, "bits for a vote of all the concepts")
    functions = single
    for _ in range(1, concept_class.size_limit or 0):
        limits.require(len(functions) * len(single) * (frame.count + 400), limits.TABLE_BITS, "bits for such a vote")
        functions = {each | term for each in functions for term in single}
    return {each ^ table.everything * table.flipped for each in functions}


@dataclass
class VersionSpace(Reported):
    """What has been settled so far, so that a time-out or Ctrl-C loses nothing."""

    sample: Sample = field(repr=False)
    concept_class: ConceptClass
    empty: bool | None = None
    verdicts: list[bool | None] = field(default_factory=list)
    """For each new row in turn, the label that all the concepts give it, or None if they differ or are none."""
    concepts: list[Concept] = field(default_factory=list, repr=False)
    """One for each function on the possible rows."""
    complete: bool = False
    finished: bool = False
    """Whether all was done that was asked for."""

    accepted: list[Bits] = field(default_factory=list, repr=False)
    """The possible rows that each concept accepts."""

    @property
    def count(self) -> int:
        return len(self.concepts)

    @property
    def most_specific(self) -> list[Concept]:
        """Those within which no other lies. None is known to be so unless the count is `complete`."""
        return self._extremes(self.accepted)

    @property
    def most_general(self) -> list[Concept]:
        """Those that lie within no other."""
        return self._extremes([~rows for rows in self.accepted])

    def _extremes(self, sets: list[Bits]) -> list[Concept]:
        least: dict[Bits, Concept] = {}
        for rows, concept in sorted(zip(sets, self.concepts, strict=False), key=lambda pair: pair[0]):
            if self.complete and all(other & ~rows for other in least):  # A subset is the smaller number.
                least[rows] = concept
        return list(least.values())

    def report(self) -> Report:
        title, rows = self.concept_class.title, counted(len(self.sample), "row")
        if self.empty:
            return [f"No {title} fits the {rows}, so the version space is empty.", "`solverlearn learn` shows why."]
        report: Report = ["Nothing is settled yet." if self.empty is None else f"Some {title} fits the {rows}."]
        if self.concepts:
            ends = {"most specific": self.most_specific, "most general": self.most_general} if self.count > 1 else {}
            marks = {id(each): [end for end in ends if each in ends[end]] for own in ends.values() for each in own}
            order = sorted(zip(self.concepts, self.accepted, strict=False), key=lambda pair: pair[1].bit_count())
            kept = sorted((each for each, _ in order), key=lambda each: id(each) not in marks)[:_CONCEPTS_SHOWN]
            lines = [(str(each), ", ".join(marks.get(id(each), ()))) for each, _ in order if each in kept]
            report = [
                f"The version space has {'at least ' * (not self.complete)}{counted(self.count, 'concept')}.",
                f"Each is a {title} that fits the {rows}, and a different function on the "
                f"{possible_rows(self.sample.frame):,} possible rows:",
                "",
                (("concept", ""), *lines),
                *[f"  and {self.count - len(lines):,} more"] * (self.count > len(lines)),
            ]
        words = {label: f"all say {printable(self.sample.target.label(label))}" for label in (False, True)}
        lines = [(str(row), "open" if each is None else words[each]) for row, each in enumerate(self.verdicts, 1)]
        return [*report, "", (("new row", "the concepts that fit"), *lines)] if lines else report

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
            self.accepted.append(learner.accepted(concept))
            self.concepts.append(self.concept_class.simplify(concept, sample, deadline))
        self.complete = True


def version_space(
    sample: Sample,
    concept_class: ConceptClass,
    *,
    on: Any = None,
    max_concepts: int = 1000,
    time_limit: float | None = 60,
) -> VersionSpace:
    """The concepts that fit, as functions: their `count`, and the `most_specific` and `most_general` of them.

    `verdicts` has for each row of `on` the label that they all give it, or None. With `max_concepts=0`, none is listed.

    >>> from solverlearn import MonotoneConjunction
    >>> space = version_space(Sample([[1, 1], [0, 0]], [1, 0]), MonotoneConjunction())
    >>> space.count, *map(str, space.most_specific)
    (3, 'x1 and x2')
    """
    problem_of(sample, concept_class, {})
    require_whole("max_concepts", max_concepts, 0)
    if max_concepts:
        possible_rows(sample.frame)
    space = VersionSpace(require_two_labels(sample, "version_space"), concept_class)
    space.explore(None if on is None else _frame_of(on, sample.names), max_concepts, deadline_of(time_limit))
    return space


def _frame_of(rows: Any, names: Sequence[str] | None = None) -> Frame:
    if isinstance(rows, Sample | Frame):
        return rows.frame if isinstance(rows, Sample) else rows
    columns, _ = features_of(rows, None if titles_of(rows) else names)
    return Frame(columns, len(columns[0].codes))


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
class Shattering(Reported):
    """Each labelling that fits, as its set of positive points, and the rows of a largest subset that is shattered.

    Unless it is `complete`, time ran out: more labellings may fit, and a larger subset be shattered.
    """

    title: str
    points: int
    fitting: frozenset[Bits] = field(repr=False)
    largest: tuple[int, ...]
    complete: bool

    @property
    def labellings(self) -> int:
        return len(self.fitting)

    @property
    def shattered(self) -> bool | None:
        return self.labellings == 1 << self.points or (False if self.complete else None)

    def signs(self, positives: Bits) -> str:
        return "".join("+" if positives >> point & 1 else "-" for point in range(self.points))

    def report(self) -> Report:
        every, fitting = 1 << self.points, self.labellings
        whole = f"of the {every:,} labellings of the {counted(self.points, 'point')}"
        if self.shattered:
            return [f"Shattered: some {self.title} fits each {whole}."]
        rows = f"row{'s' * (len(self.largest) > 1)} {listed(self.largest, self.points)}"
        if not self.complete:
            so_far = [f"So far, this subset is shattered: {rows}."] * bool(self.largest)
            return [f"Undecided: time ran out. Some {self.title} fits at least {fitting:,} {whole}.", *so_far]
        few_fit, more = fitting < every - fitting, min(fitting, every - fitting) - _LABELLINGS_SHOWN
        shown = islice((each for each in range(every) if (each in self.fitting) == few_fit), _LABELLINGS_SHOWN)
        return [
            f"Not shattered: some {self.title} fits {fitting:,} {whole}.",
            f"A largest subset that is shattered: {rows}." if self.largest else "No point can take both labels.",
            "",
            f"The labellings that {'fit' if few_fit else 'do not fit'}, with a sign for each row:",
            *(f"  {self.signs(each)}" for each in shown),
            *[f"  and {more:,} more"] * (more > 0),
        ]


def shatter(points: Any, concept_class: ConceptClass, *, time_limit: float | Deadline | None = 60) -> Shattering:
    """Which labellings of some points the class fits. The points are the rows of a matrix, a data frame or a sample.

    >>> from solverlearn import Halfspace
    >>> shatter([[0, 0], [0, 1], [1, 0], [1, 1]], Halfspace()).labellings
    14
    """
    frame, deadline = _frame_of(points), deadline_of(time_limit)
    problem_of(assemble(frame, np.zeros(frame.count, np.bool_), Target()), concept_class, {})
    limits.require(frame.count, limits.SHATTERED_POINTS, "points", "each one more doubles the labellings")
    found, ended = list[Bits](), list[bool]()

    def work() -> None:
        learner = Learner(concept_class, frame, deadline)
        first = learner.fit(0, 0)
        for concept in labellings(learner, first, 0, range(frame.count)) if first else ():
            found.append(learner.accepted(concept))
        ended.append(True)

    try:
        supervise(work, deadline)
    finally:
        deadline.cancel()
    complete, fitting = bool(ended), frozenset(found.copy())
    return Shattering(concept_class.title, frame.count, fitting, _largest_shattered(fitting, frame.count), complete)


def _largest_shattered(fitting: frozenset[Bits], points: int) -> tuple[int, ...]:
    """Every subset of a shattered set is shattered, so the first size that has none ends the search."""
    positives, largest = np.array(list(fitting), np.int64), tuple[int, ...]()
    for size in range(1, len(fitting).bit_length()):
        chosen = combinations(range(points), size)
        shattered = (x for x in chosen if np.count_nonzero(np.bincount(positives & bits.of(x))) == 1 << size)
        if (found := next(shattered, None)) is None:
            break
        largest = tuple(point + 1 for point in found)
    return largest
