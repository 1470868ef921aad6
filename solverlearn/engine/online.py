"""`online`: learners that see one row at a time, and must predict its label before they are told it.

Each has a bound on its mistakes, which holds if some concept of the class fits the whole sequence. Halving and Winnow
are from Littlestone, "Learning quickly when irrelevant attributes abound", Machine Learning 2, 1988; the perceptron's
bound is Novikoff's, 1962.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.halfspace import Halfspace
from solverlearn.core import bits
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.expression import Linear, negate
from solverlearn.core.outcome import Found, Outcome, Refuted, Reported, Step
from solverlearn.core.phrases import abridged, bracketed, counted, joined, listed, phrase, printable, worded
from solverlearn.core.problem import Context
from solverlearn.core.sample import Sample, require_two_labels
from solverlearn.core.tables import BitTable, PointTable
from solverlearn.encodings.terms import term_of
from solverlearn.engine.learn import learn
from solverlearn.engine.options import deadline_of, problem_of
from solverlearn.engine.version_space import all_labellings, is_conjunctive
from solverlearn.output.summary import Report
from solverlearn.reductions.base import Reduced
from solverlearn.solvers.supervise import supervise

_CHECKING_SHARE = 0.5
_MARGIN_ROUNDS = 2000


@dataclass(frozen=True)
class OnlineRun(Reported):
    """One pass over the rows. `bound` is None unless a concept of the class fits them all, and `basis` says why."""

    method: str
    rows: tuple[int, ...]
    """The numbers of those that it got wrong."""
    bound: int | None
    basis: str
    formula: str
    """What it would predict by next."""
    examples: int
    steps: tuple[Step, ...] = field(default=(), repr=False)

    @property
    def mistakes(self) -> int:
        return len(self.rows)

    def report(self) -> Report:
        made = f"{self.method.title()} made {counted(self.mistakes, 'mistake')} on the {counted(self.examples, 'row')}"
        if self.bound is None:
            head = [f"{made}.", f"No bound applies: {self.basis}."]
        else:
            head = [f"{made}, of at most {self.bound:,}.", f"The bound: {self.basis}."]
        return [*head, "", f"It ends with: {self.formula}", *(x for step in self.steps for x in ("", *step.report()))]


class _OnlineLearner(ABC):
    def __init__(self, sample: Sample, concept_class: ConceptClass, deadline: Deadline) -> None:
        self.sample, self.concept_class, self.deadline = sample, concept_class, deadline
        self.start()

    def reduced(self) -> Reduced[Any]:
        return self.concept_class.route(None).reduction.with_every_cut().apply(self.sample, Context(self.deadline))

    @abstractmethod
    def start(self) -> None: ...

    @abstractmethod
    def see(self, row: int) -> Callable[[], str] | None:
        """Predict and learn. After a mistake, it returns what says how it has changed."""

    @abstractmethod
    def bound(self, fitting: Concept) -> tuple[float, str]: ...

    @abstractmethod
    def formula(self) -> str: ...


class _Elimination(_OnlineLearner):
    """It predicts by the AND of all the variables that no positive has thrown out."""

    def start(self) -> None:
        self._reduced = self.reduced()
        self._table: BitTable = self._reduced.image
        self._kept = bits.everything(len(self._table.columns))

    def see(self, row: int) -> Callable[[], str] | None:
        failed = self._kept & ~self._table.rows[row]
        if bool(failed) != self._table.labels[row]:
            return None
        self._kept ^= failed
        names = (bracketed(self._reduced.lift(self._table.variables[x])) for x in bits.members(failed))
        return lambda: worded("throws out ", joined(list(names)) or "nothing, since no concept fits")

    def bound(self, fitting: Concept) -> tuple[float, str]:
        count, most = len(self._table.columns), max(map(int.bit_count, self._table.rows), default=0)
        if self.concept_class.grammar and self.concept_class.grammar.monotone:
            return count, f"each mistake throws out one of the {counted(count, 'variable')}"
        return most + 1, f"the first mistake leaves at most {most:,} of the {count:,} variables, and each other fewer"

    def formula(self) -> str:
        concept = self.concept_class.form(self._reduced.lift(term_of(self._table, bits.members(self._kept))))
        return str(self.concept_class.simplify(concept, self.sample, self.deadline))


class _Winnow(_OnlineLearner):
    """It learns a monotone OR: that of the variables which, by being false, make the table's conjunction false."""

    def start(self) -> None:
        self._table: BitTable = self.reduced().image
        self._powers, self._count = np.zeros(len(self._table.columns), np.int64), len(self._table.columns)

    def see(self, row: int) -> Callable[[], str] | None:
        active, label = ~self._table.row(row), not self._table.labels[row]
        powers, counts = np.unique(self._powers[active], return_counts=True)
        total = sum(count * Fraction(2) ** power for power, count in zip(powers.tolist(), counts.tolist(), strict=True))
        if (total >= self._count) == label:
            return None
        self._powers[active] += 1 if label else -1
        return lambda: worded(
            "doubles " if label else "halves ", joined([*map(self._name, active.nonzero()[0].tolist())])
        )

    def bound(self, fitting: Concept) -> tuple[float, str]:
        most = 2 + 3 * fitting.size * (1 + math.log2(self._count))
        return most, f"2 + 3r(1 + log2 n), where r = {fitting.size:,} of the n = {self._count:,} variables matter"

    def formula(self) -> str:
        heaviest = np.argsort(-self._powers, kind="stable")
        terms = joined([worded(f"{2.0 ** self._powers[x]:g}*", self._name(x)) for x in heaviest], " + ")
        return f"{terms} {'>=' if self._table.flipped else '<'} {self._count}"

    def _name(self, variable: int) -> str:
        return worded("[", negate(self._table.variables[variable]), "]")


class _Halving(_OnlineLearner):
    """It predicts as most of the concepts do that have not yet been wrong."""

    def start(self) -> None:
        functions, self._noun = all_labellings(self.sample.frame, self.concept_class, self.deadline)
        self._left, self._count = bits.to_words(functions, len(self.sample)), len(functions)

    def see(self, row: int) -> Callable[[], str] | None:
        right = (self._left[:, row >> 6] >> np.uint64(row & 63) & np.uint64(1)) == self.sample.labels[row]
        before, after = len(right), int(right.sum())
        self._left = self._left[right] if after else self._left
        is_wrong = 2 * after < before or (2 * after == before and self.sample.labels[row])  # A tie says no.
        return (lambda: f"{after:,} of {before:,} are left" if after else "all were wrong") if is_wrong else None

    def bound(self, fitting: Concept) -> tuple[float, str]:
        return math.log2(self._count), f"log2 of the {counted(self._count, self._noun)}"

    def formula(self) -> str:
        return f"the vote of {counted(len(self._left), self._noun)}"


class _Perceptron(_OnlineLearner):
    """Each point has a further coordinate of 1, whose weight is the threshold. A point on the boundary is a mistake."""

    def start(self) -> None:
        self._table: PointTable = self.reduced().image
        self._weights = [Fraction(0)] * (len(self._table.coordinates) + 1)

    def see(self, row: int) -> Callable[[], str] | None:
        signed = [x if self._table.labels[row] else -x for x in (*self._table.exact(row), Fraction(1))]
        if sum(w * x for w, x in zip(self._weights, signed, strict=True)) > 0:
            return None
        self._weights = [w + x for w, x in zip(self._weights, signed, strict=True)]
        return lambda: worded("moves to ", abridged(self._halfspace()))

    def bound(self, fitting: Concept) -> tuple[float, str]:
        """Any halfspace that fits gives a bound. Gilbert's walk towards the nearest point finds a wider margin."""
        linear = fitting.expression
        assert isinstance(linear, Linear)
        table, weights = self._table, dict(linear.weights)
        points = np.column_stack([table.floats, np.ones(table.count)]) * np.where(table.labels, 1, -1)[:, None]
        known = np.array([*(weights.get(each, 0) for each in table.coordinates), -linear.threshold], np.float64)
        margin, near = (points @ known).min() / np.linalg.norm(known), points[0]
        for _ in range(_MARGIN_ROUNDS):
            products = points @ near
            margin, step = max(margin, products.min() / np.linalg.norm(near)), near - points[products.argmin()]
            near = near - np.clip(near @ step / (step @ step or 1), 0, 1) * step
        radius = np.linalg.norm(points, axis=1).max()
        most = (radius / margin) ** 2 * (1 + 1e-9) if margin > 1e-7 * radius else math.inf
        return most, f"(R / margin)^2, for points within R = {radius:.4g} and a margin of {margin:.4g}"

    def formula(self) -> str:
        return phrase(self._halfspace())

    def _halfspace(self) -> Linear:
        pairs = zip(self._table.coordinates, self._weights, strict=False)
        return Linear(tuple((coordinate, weight) for coordinate, weight in pairs if weight), -self._weights[-1])


_LEARNERS: dict[str, type[_OnlineLearner]] = {
    "elimination": _Elimination,
    "perceptron": _Perceptron,
    "halving": _Halving,
    "winnow": _Winnow,
}


def online(
    sample: Sample,
    concept_class: ConceptClass,
    *,
    method: str | None = None,
    explain: bool = False,
    time_limit: float | None = 60,
) -> OnlineRun:
    """Go through the rows in order, and count the mistakes beside their bound. Each row counts once.

    The method is "elimination" or "winnow" for a class that reduces to conjunctions, "perceptron" for a halfspace,
    and "halving" for any class with few enough concepts. A k-term DNF is learned as a k-CNF, except by halving.

    >>> from solverlearn import Conjunction
    >>> run = online(Sample([[1, 0], [0, 1], [1, 1]], [1, 0, 1]), Conjunction())
    >>> run.mistakes, run.bound, run.formula
    (2, 3, 'x1')
    """
    problem_of(sample, concept_class, {})
    require_two_labels(sample, "online")
    larger = next((x.outputs for x in concept_class.routes() if x.returns and x.outputs), concept_class)
    suitable = [
        *["elimination", "winnow"] * is_conjunctive(larger),
        *["perceptron"] * (concept_class == Halfspace()),
        "halving",
    ]
    if (method := method or suitable[0]) not in suitable:
        raise InputError(f"{concept_class.name} has no online method {method!r}; it has {listed(suitable)}")
    concept_class, deadline = concept_class if method == "halving" else larger, deadline_of(time_limit)
    lines, rows, done = [("row", "label", "the learner")], list[int](), list[_OnlineLearner]()

    def work() -> None:
        learner = _LEARNERS[method](sample, concept_class, deadline)
        for row in range(len(sample)):
            deadline.check()
            if change := learner.see(row):
                rows.append(int(sample.rows[row]))
                label = printable(sample.target.label(bool(sample.labels[row])))
                lines.extend([(str(rows[-1]), label, change())] if explain else [])
        done.append(learner)

    supervise(work, deadline)
    if not done:
        raise LimitError("time ran out before the last row; raise --time-limit, or take another --method")
    goals, time = "size" * (method == "winnow"), deadline.within(_CHECKING_SHARE * deadline.remaining)
    formula, fitting = done[0].formula(), learn(sample, concept_class, minimize=goals, time_limit=time)
    bound, basis = _bound(done[0], fitting)
    steps = (Step(f"The mistakes in learning a {concept_class.title}:", tuple(lines)),) * (explain and bool(rows))
    return OnlineRun(method, tuple(rows), bound, basis, formula, len(sample), steps)


def _bound(learner: _OnlineLearner, fitting: Outcome) -> tuple[int | None, str]:
    title = learner.concept_class.title
    if isinstance(fitting, Refuted):
        return None, f"no {title} fits rows {listed(fitting.certificate.rows, 8)}"
    if not isinstance(fitting, Found) or not len(learner.sample):
        return None, f"it is not known whether a {title} fits the rows"
    most, basis = learner.bound(fitting.concept)
    return (math.floor(most), basis) if math.isfinite(most) else (None, "the margin is too thin to measure")
