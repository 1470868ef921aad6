"""Several classes and methods on one sample, side by side."""

from collections.abc import Iterable
from dataclasses import dataclass

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import all_kinds, class_named, needs_k, takes_k
from solverlearn.core import bits
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Found, Outcome, Unknown
from solverlearn.core.sample import Sample
from solverlearn.engine.learning import learn
from solverlearn.engine.settings import ErrorCap, Goals, Settings, require_seconds, require_whole, run_of
from solverlearn.pac.binomial import ErrorRate, binomial_interval

_LADDER_K = 2


@dataclass(frozen=True)
class Entry:
    """How one method of one class did. A method that `refused` the job has an `Unknown` that says why."""

    outcome: Outcome
    test_error: ErrorRate | None = None
    refused: bool = False


@dataclass(frozen=True)
class Contest:
    """What every method is asked, with the time that each has to itself."""

    minimize: Goals = None
    max_errors: ErrorCap = None
    time_limit: float | None = 10
    seed: int = 0

    def check(self, sample: Sample) -> None:
        """A mistake in the request is the caller's, and must not pass for every method's refusal."""
        Settings(None, self.minimize, self.max_errors).problem(sample, class_named("dnf"))
        require_seconds(self.time_limit)
        require_whole("--seed", self.seed, 0)


def compare(
    sample: Sample,
    classes: ConceptClass | Iterable[ConceptClass] | None = None,
    *,
    test: Sample | None = None,
    minimize: Goals = None,
    max_errors: ErrorCap = None,
    time_limit: float | None = 10,
    seed: int = 0,
) -> tuple[Entry, ...]:
    """Learn by every method of the given classes in turn; without any, by the default method of every class.

    Each method has `time_limit` seconds and one core. Its time-out or refusal does not stop the others.

    >>> from solverlearn import Conjunction
    >>> for entry in compare(Sample([[0, 1], [1, 1]], [0, 1]), Conjunction(), minimize="size"):
    ...     print(entry.outcome.run.method, entry.outcome.concept)
    reduction x1
    sat x1
    """
    rules = Contest(minimize, max_errors, time_limit, seed)
    rules.check(sample)
    chosen = None if classes is None else [classes] if isinstance(classes, ConceptClass) else list(classes)
    for concept_class in chosen or ():
        Settings().problem(sample, concept_class)
    if test is not None and not (isinstance(test, Sample) and set(sample.names) <= set(test.names)):
        raise InputError("test must be a Sample with the same features as the first")
    if test is not None and test.target.positive != sample.target.positive:
        raise InputError(f"test must have {sample.target.positive!r} as its positive label: name it with positive=")
    return tuple(enter(sample, test, *pair, rules) for pair in (ladder() if chosen is None else every_route(chosen)))


def ladder(k: int | None = None) -> list[tuple[ConceptClass, str]]:
    """Every class by its default method."""
    rungs = [
        class_named(kind.name, (_LADDER_K if k is None and needs_k(kind) else k) if takes_k(kind) else None)
        for kind in all_kinds()
    ]
    return [(rung, rung.route(None).name) for rung in rungs]


def every_route(classes: Iterable[ConceptClass]) -> list[tuple[ConceptClass, str]]:
    return [(each, route.name) for each in dict.fromkeys(classes) for route in each.routes()]


def enter(sample: Sample, test: Sample | None, concept_class: ConceptClass, method: str, rules: Contest) -> Entry:
    try:
        outcome = learn(sample, concept_class, method=method, jobs=1, **vars(rules))
    except InputError as error:
        return refusal(sample, concept_class, method, error.with_flags)
    except MemoryError:
        return refusal(sample, concept_class, method, "it ran out of memory")
    return Entry(outcome, _test_error(outcome, test) if isinstance(outcome, Found) and test else None)


def refusal(sample: Sample, concept_class: ConceptClass, method: str, reason: str) -> Entry:
    return Entry(Unknown(reason, run=run_of(sample, concept_class, method)), refused=True)


def _test_error(found: Found, test: Sample) -> ErrorRate:
    """Weighted rows are not independent draws, so their share of errors comes with no narrower interval than 0 to 1."""
    wrong, units = bits.pack(found.concept.predict(test) != test.labels), test.weights.units
    if units is None or units.min() == units.max():
        return binomial_interval(wrong.bit_count(), len(test))
    return ErrorRate(test.weights.total(wrong) / test.weights.total(bits.everything(len(test))), 0, 1)
