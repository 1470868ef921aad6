"""Several classes and methods on some samples, side by side."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import all_kinds, class_named, needs_k, takes_k
from solverlearn.core import above, bits
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.outcome import Found, Outcome, Reported, Unknown
from solverlearn.core.phrases import listed
from solverlearn.core.sample import Sample
from solverlearn.engine.findings import run_of
from solverlearn.engine.learn import learn
from solverlearn.engine.options import ErrorCap, Goals, problem_of, require_seconds
from solverlearn.engine.predictions import require_alike
from solverlearn.formulas.possible_rows import difference
from solverlearn.output.summary import Report
from solverlearn.pac.guarantee import ErrorRate, binomial_interval
from solverlearn.solvers.supervise import supervise

_LADDER_K = 2

Samples = Sample | Sequence[Sample] | Mapping[Hashable, Sample]


@dataclass(frozen=True)
class Entry:
    """How one method of one class did. A method that `refused` the job has an `Unknown` that says why."""

    outcome: Outcome
    test_error: ErrorRate | None = None
    refused: bool = False
    data: Hashable = 0
    """Which sample it is about: its key in a mapping, or else its position."""
    function: int | None = None
    """The same number for two concepts of a sample exactly if they are the same function; None if that is unknown."""

    @property
    def seconds(self) -> float:
        """That of the search, without tidying the concept, shrinking the witness or the way back."""
        run = self.outcome.run
        return run.seconds if run.seconds_to_decide is None else run.seconds_to_decide


class Comparison(tuple[Entry, ...], Reported):
    def report(self) -> Report:
        return cast(Report, above("lab.comparison").report_of(self))


@dataclass(frozen=True)
class Contest:
    """What every method is asked, with the time that each has to itself."""

    minimize: Goals = None
    max_errors: ErrorCap = None
    time_limit: float | None = 10
    seed: int = 0

    def check(self, sample: Sample) -> None:
        """A mistake in the request is the caller's, and must not pass for every method's refusal."""
        problem_of(sample, class_named("dnf"), vars(self))
        require_seconds(self.time_limit)


def compare(
    sample: Samples,
    classes: ConceptClass | Iterable[ConceptClass] | None = None,
    *,
    method: str | Iterable[str] | None = None,
    test: Samples | None = None,
    minimize: Goals = None,
    max_errors: ErrorCap = None,
    time_limit: float | None = 10,
    seed: int = 0,
) -> Comparison:
    """Learn by every method of the given classes in turn; without any, by the default method of every class.

    `sample` may be a list of samples, or a mapping of names to samples; `test` is then one sample, or one for each.
    `method` keeps only the methods named. Each has `time_limit` seconds and one core on each sample, and its time-out
    or refusal does not stop the others.

    >>> from solverlearn import Conjunction
    >>> for entry in compare(Sample([[0, 1], [1, 1]], [0, 1]), Conjunction(), minimize="size"):
    ...     print(entry.outcome.run.method, entry.outcome.concept, entry.function)
    reduction x1 1
    sat x1 1
    """
    rules, samples = Contest(minimize, max_errors, time_limit, seed), _by_key(sample)
    tests: Mapping[Hashable, Any] = dict.fromkeys(samples, test)
    if isinstance(test, Mapping | list | tuple):
        tests = _by_key(test)
    if not samples or tests.keys() != samples.keys():
        raise InputError("test must be one Sample, or one for each sample" if samples else "there is no sample")
    chosen = None if classes is None else [classes] if isinstance(classes, ConceptClass) else list(classes)
    for key, each in samples.items():
        rules.check(each)
        for concept_class in chosen or ():
            problem_of(each, concept_class, {})
        require_alike(each, tests[key])
    routes = routes_of(chosen, [method] if isinstance(method, str) else list(method or ()))
    entries: list[Entry] = []
    for key, each in samples.items():
        own = [enter(each, tests[key], *route, rules) for route in routes]
        numbers = functions([entry.outcome for entry in own], each, time_limit)
        entries += (replace(entry, data=key, function=number) for entry, number in zip(own, numbers, strict=True))
    return Comparison(entries)


def _by_key(samples: Any) -> dict[Hashable, Sample]:
    if isinstance(samples, Mapping):
        return dict(samples)
    return dict(enumerate(samples)) if isinstance(samples, list | tuple) else {0: samples}


def routes_of(
    classes: Sequence[ConceptClass] | None, methods: Sequence[str], ks: Sequence[int | None] = ()
) -> list[tuple[ConceptClass, str]]:
    """The classes' methods, or those of them that are named.

    Without classes: each class for each of the `ks`, by its default method unless some are named.
    """
    ladder = [
        class_named(kind.name, k)
        for kind in (all_kinds() if classes is None else ())
        for k in ((ks or [_LADDER_K if needs_k(kind) else None]) if takes_k(kind) else [None])
    ]
    offered = {each: [route.name for route in each.routes()] for each in (ladder if classes is None else classes)}
    known = dict.fromkeys(name for names in offered.values() for name in names)
    for name in methods:
        if name not in known:
            raise InputError(f"no class compared has a method {name!r}; they have {listed(known)}")
    for each in classes or ():
        if methods and not set(methods) & set(offered[each]):
            raise InputError(f"{each.name} has none of the methods named; it has {listed(offered[each])}")
    if methods:
        return [(each, name) for each, names in offered.items() for name in names if name in methods]
    return [(each, name) for each, names in offered.items() for name in (names if classes else names[:1])]


def functions(outcomes: Sequence[Outcome], sample: Sample, seconds: float | None) -> list[int | None]:
    """Number the concepts from 1, so that two share a number exactly if they agree on every possible row.

    An outcome gets None if it has no concept, or one that could not be placed in its share of the time.
    """
    numbers: list[int | None] = [None] * len(outcomes)
    found = {i: outcome.concept for i, outcome in enumerate(outcomes) if isinstance(outcome, Found)}
    firsts: list[Concept] = []
    whole = Deadline(seconds)

    def same(a: Concept, b: Concept, deadline: Deadline) -> bool | None:
        if a.expression == b.expression or a.mistakes(sample) != b.mistakes(sample):
            return a.expression == b.expression
        with suppress(OutOfTime, LimitError):
            return difference(a.expression, b.expression, sample.frame, deadline) is None
        return None

    def work() -> None:
        for done, (i, concept) in enumerate(found.items()):
            deadline, unsure = whole.within(whole.remaining / min(4, len(found) - done)), False
            for number, first in enumerate(firsts, 1):
                if verdict := same(first, concept, deadline):
                    numbers[i] = number
                    break
                unsure |= verdict is None
            if numbers[i] is None and not unsure:
                firsts.append(concept)
                numbers[i] = len(firsts)

    supervise(work, whole)
    return numbers.copy()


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
