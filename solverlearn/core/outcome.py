"""The three answers: a concept, a reason why there is none, or neither; and the figures that come with them."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn, TypeAlias

from solverlearn.core import above
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import CUBES
from solverlearn.core.expression import Expression, constant, relabelled
from solverlearn.core.phrases import phrase
from solverlearn.core.sample import ClassWeight, Sample, Target


class Reported(ABC):
    """It says what it is in paragraphs and tables, which the command prints and a notebook shows."""

    @abstractmethod
    def report(self) -> list[Any]: ...

    def __str__(self) -> str:
        return str(above("output.markup").report_text(self.report()))

    def _repr_html_(self) -> str:
        return str(above("output.notebook").report_html(self.report()))


@dataclass(frozen=True)
class Confusion:
    """How many rows of the column `target` have each pair of an actual and a predicted label. There is at least one.

    `precision` and `recall` are those of the `positive` label, and None where they would divide by zero. Among three
    labels or more there is no positive one, and they are the means over the labels that occur.
    """

    target: str
    labels: tuple[str, ...]
    """Those that can be predicted."""
    positive: str | None
    counts: Mapping[tuple[str, str], int]

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    @property
    def errors(self) -> int:
        return sum(count for (actual, predicted), count in self.counts.items() if actual != predicted)

    @property
    def accuracy(self) -> float:
        return (self.rows - self.errors) / self.rows

    @property
    def commonest(self) -> str:
        return self.actual.most_common(1)[0][0]

    @property
    def constant_accuracy(self) -> float:
        """That of always predicting the commonest label of these rows."""
        return self.actual[self.commonest] / self.rows

    @property
    def precision(self) -> float | None:
        return (
            self._mean(map(self.precision_of, self.actual))
            if self.positive is None
            else self.precision_of(self.positive)
        )

    @property
    def recall(self) -> float | None:
        return self._mean(map(self.recall_of, self.actual)) if self.positive is None else self.recall_of(self.positive)

    def precision_of(self, label: str) -> float | None:
        return self._right_among(label, self.predicted[label])

    def recall_of(self, label: str) -> float | None:
        return self._right_among(label, self.actual[label])

    @cached_property
    def actual(self) -> Counter[str]:
        return self._margin(0)

    @cached_property
    def predicted(self) -> Counter[str]:
        return self._margin(1)

    def _margin(self, side: int) -> Counter[str]:
        totals: Counter[str] = Counter()
        for pair, count in sorted(self.counts.items()):
            totals[pair[side]] += count
        return totals

    def _right_among(self, label: str, rows: int) -> float | None:
        return self.counts.get((label, label), 0) / rows if rows else None

    def _mean(self, shares: Iterable[float | None]) -> float:
        """A label that is never predicted has precision 0 here, so that ignoring it cannot raise the mean."""
        return sum(share or 0 for share in shares) / len(self.actual)


Amount: TypeAlias = int | Fraction
"""A count, or for errors among weighted rows a total weight."""


@dataclass(frozen=True)
class Certificate:
    """Why no concept exists within some limits: the rows to blame, and evidence about them for `verify`.

    Without a `kind` there is no evidence beyond a solver's word. `minimal` says that no row can be dropped.
    `encoding` is the version of the encodings that the evidence speaks of; see `solverlearn.proofs.evidence`.
    """

    rows: tuple[int, ...]
    reason: str
    kind: str | None = None
    evidence: Mapping[str, Any] = field(default_factory=dict, repr=False)
    minimal: bool = False
    encoding: int = 1


@dataclass(frozen=True)
class Objective:
    """One goal: the value reached, and a proved bound given the values of the goals before it."""

    name: str
    value: Amount
    lower_bound: Amount
    certificate: Certificate | None = field(default=None, repr=False)
    certified_bound: Amount | None = field(default=None, repr=False)
    """Set where the certificate shows less than `lower_bound`."""
    bound_by: str | None = field(default=None, repr=False, compare=False)
    """The name of the search that proved `lower_bound`. The certificate's kind may differ from it."""


@dataclass(frozen=True)
class Gap:
    """Where an undecided search stood: its cap on one measure lies between a proved bound and the closest concept."""

    name: str
    lower_bound: Amount
    upper_bound: Amount | None
    certificate: Certificate | None = field(default=None, repr=False)
    certified_bound: Amount | None = field(default=None, repr=False)
    bound_by: str | None = field(default=None, repr=False, compare=False)


@dataclass(frozen=True)
class Step(Reported):
    """One step of `--explain`: a sentence, and perhaps a table whose first line is its header.

    A text that holds formulas is a `Wording`, so that they can be typeset.
    """

    text: str
    table: tuple[tuple[str, ...], ...] = ()

    def report(self) -> list[Any]:
        return [self.text, self.table]


@dataclass(frozen=True)
class Bounds:
    """Where the search for one goal stood after some seconds."""

    seconds: float
    goal: str
    lower: Amount
    upper: Amount | None


@dataclass(frozen=True)
class Run:
    """What was asked, of which data, and how the search went."""

    concept_class: str
    k: int | None
    method: str
    target: Target
    examples: int
    positives: int
    columns: Mapping[str, str]
    """The kind of each feature column, by name."""
    reading: Mapping[str, Any]
    max_errors: Amount | None = 0
    """None where errors were minimised without a cap."""
    max_size: int | None = None
    max_cuts: int | None = None
    """Set only where it left thresholds out, so that bounds are relative to those that remain."""
    seconds: float = 0.0
    problem_size: Mapping[str, int] = field(default_factory=dict)
    history: tuple[Bounds, ...] = ()
    steps: tuple[Step, ...] = ()
    searches: tuple[str, ...] = ()
    constraints: tuple[tuple[str, Any], ...] = ()
    """Each constraint other than the caps, by name and value."""
    seconds_to_decide: float | None = None
    """When the search ended, before any tidying, certifying or shrinking of a witness. A result file lacks it."""
    seconds_back: float | None = None
    """What the way back from an improper method took after that. A result file lacks it too."""
    penalty: Amount | None = None
    """What each literal adds to the errors, in the objective that is named "cost"."""
    penalty_folds: int | None = None
    """How many folds chose the penalty: None if it was given, and 0 if a default had to stand in."""
    class_weight: ClassWeight | None = None
    """It multiplies the rows' weights, and so counts in every amount of errors."""
    own_class: object = field(default=None, compare=False)
    """The class itself, if it is a user's. A result file says only that it was."""

    @property
    def is_of_a_function(self) -> bool:
        return self.method == CUBES or bool(self.reading.get("function"))


@dataclass(frozen=True)
class Alternatives:
    """Other concepts as good as the one found, and a possible row on which two of them disagree."""

    concepts: tuple[Concept, ...]
    complete: bool
    disagreement: Mapping[str, str | None] | None = None


@dataclass(frozen=True)
class Obstacle:
    """Possible rows that no concept of the asked class labels as an improper concept does.

    The certificate numbers them from 1.
    """

    rows: tuple[Mapping[str, str | None], ...]
    certificate: Certificate


@dataclass(frozen=True)
class Prime:
    """A term or clause that cannot lose a literal, and all the outputs that it serves. It is `essential` if it alone
    decides some row."""

    expression: Expression
    outputs: tuple[str, ...]
    essential: bool

    def __str__(self) -> str:
        return phrase(self.expression)


@dataclass(frozen=True)
class Guarantee:
    """With probability 1 - delta, the concept's error on new rows is at most epsilon.

    It assumes that all rows are independent draws from one distribution, and that the class and the columns were
    chosen without looking at them. `bound` is "finite", "occam" or "vc"; None where none applies, and `basis` says why.
    """

    bound: str | None
    epsilon: float
    delta: float
    basis: str

    @property
    def vacuous(self) -> bool:
        """Whether tossing a coin promises as much."""
        return self.epsilon >= 0.5


@dataclass(frozen=True)
class HeldOut:
    """How models that were learned in the same way did in cross-validation, where each row is held out once.

    `auc` is the chance that a positive row scores above a negative one, as a mean over the folds.
    """

    rows: Amount
    errors: Amount
    constant_accuracy: float
    auc: float | None = None

    @property
    def accuracy(self) -> float:
        return float(1 - self.errors / self.rows)


@dataclass(frozen=True)
class _Answer:
    run: Run = field(kw_only=True, repr=False)

    @property
    def bounds(self) -> tuple[Objective | Gap, ...]:
        """Each lower bound that it claims."""
        return ()

    def _repr_html_(self) -> str | None:
        return str(above("output.notebook").verdict_html(self))

    def __bool__(self) -> NoReturn:
        raise TypeError("an outcome has no truth value, lest a time-out pass for a 'no': match on its type")


@dataclass(frozen=True)
class Found(_Answer):
    """A concept, re-checked on the whole sample. It is improper where `found_in` names another class."""

    concept: Concept
    objectives: tuple[Objective, ...] = ()
    errors: Amount = 0
    misclassified: tuple[int, ...] = ()
    found_in: str | None = None
    alternatives: Alternatives | None = None
    counts: tuple[tuple[Amount, ...], ...] = field(default=(), kw_only=True, repr=False)
    """What `Concept.counts` gave on the training rows. Scores come from it, and the first release saved none."""
    test: Confusion | None = field(default=None, kw_only=True, repr=False, compare=False)
    """How it did on test rows. The concepts of several labels predict together, and share one."""
    held_out: HeldOut | None = field(default=None, kw_only=True, repr=False, compare=False)
    """Only from `fit`."""
    guarantee: Guarantee | None = field(default=None, kw_only=True, repr=False)
    found_by: str | None = field(default=None, kw_only=True, repr=False, compare=False)
    """The search that first reached these values."""
    obstacle: Obstacle | None = field(default=None, kw_only=True, repr=False, compare=False)
    primes: tuple[Prime, ...] | None = field(default=None, kw_only=True, repr=False)

    __match_args__ = ("concept",)

    @property
    def bounds(self) -> tuple[Objective, ...]:
        return self.objectives

    @property
    def proper(self) -> bool:
        return self.found_in is None

    @property
    def optimal(self) -> bool:
        """Whether there were goals, and every one is proved."""
        return bool(self.objectives) and all(goal.value == goal.lower_bound for goal in self.objectives)

    @property
    def plain_counts(self) -> list[tuple[Amount, ...]]:
        """The `counts` without any class weights."""
        target, factors = self.run.target, self.run.class_weight or [1] * len(self.run.target.rulings)
        listed = [factors[target.rulings.index(label)] for label in target.listed]
        return [tuple(Fraction(x) / y for x, y in zip(each, listed, strict=True)) for each in self.counts]

    def by_output(self) -> tuple["Found", ...]:
        """One for each output of a concept that has several. The bounds are about them all, and stay behind."""
        runs = {name: replace(self.run, target=Target(name)) for name in self.concept.outputs}
        return tuple(Found(each, run=runs[name]) for name, each in self.concept.outputs.items()) or (self,)

    def as_formulas(self) -> tuple["Found", ...]:
        """Likewise one for each output, or for each of many labels: a concept that is true or false of a row."""

        def against_the_rest(label: str) -> Found:
            formula = relabelled(self.concept.expression, lambda ruling: constant(ruling == label))
            run = replace(self.run, target=Target(self.run.target.name, label, None))
            return Found(replace(self.concept, expression=formula, shortest=None), run=run)

        return tuple(map(against_the_rest, self.run.target.many)) or self.by_output()

    def _repr_html_(self) -> str | None:
        return above("output.notebook").found_html(self)  # type: ignore[no-any-return]

    def _repr_latex_(self) -> str:
        return self.concept._repr_latex_()

    def _sympy_(self) -> Any:
        return self.concept.to_sympy()


@dataclass(frozen=True)
class Refuted(_Answer):
    """No concept of the class fits; the certificate's rows alone admit none."""

    certificate: Certificate
    refuted_by: str | None = field(default=None, kw_only=True, repr=False, compare=False)
    witness: Sample | None = field(default=None, kw_only=True, repr=False, compare=False)
    """Those rows themselves, which a result file does not hold."""


@dataclass(frozen=True)
class Unknown(_Answer):
    """Neither a concept nor a refutation: time ran out, or the method is incomplete.

    `closest` is the best concept that keeps every constraint but the cap on the `gap`'s measure.
    """

    reason: str
    gap: Gap | None = field(default=None, kw_only=True)
    closest: Concept | None = field(default=None, kw_only=True, repr=False)

    @property
    def bounds(self) -> tuple[Gap, ...]:
        return () if self.gap is None else (self.gap,)


Outcome: TypeAlias = Found | Refuted | Unknown


def tests_of(outcomes: Iterable[Outcome]) -> list[Confusion]:
    """One for each target column that was tested."""
    return list({each.test.target: each.test for each in outcomes if isinstance(each, Found) and each.test}.values())


def distinct(given: Any) -> Any:
    """One outcome as it is, and several as a list. Those of an estimator repeat a tree or a list for each label."""
    several = list(given.values()) if isinstance(given, Mapping) else given
    is_repeated = isinstance(several, list | tuple) and any(isinstance(x, Found) and x.run.target.many for x in several)
    return list({id(each): each for each in several}.values()) if is_repeated else several


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during learning. `outcome` is the best result so far, of the type that the function returns."""

    def __init__(self, outcome: Any) -> None:
        super().__init__()
        self.outcome = outcome


@dataclass(frozen=True)
class Point:
    """The best concept found of at most `size`. No concept so small makes fewer than `lower_bound` errors.

    With a penalty, `lower_bound` is on the cost instead.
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
        return str(above("output.notebook").frontier_html(self))
