"""The fewest errors at each size, and the size that cross-validation recommends."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.frontier import Frontier, Point
from solverlearn.core.outcome import Amount, Found, Interrupted, Objective
from solverlearn.core.sample import Sample
from solverlearn.engine.folds import first_as_good_as_best, stratified_folds
from solverlearn.engine.job import Job
from solverlearn.engine.settings import Settings, require_seconds, require_whole

_PATIENCE = 5
"""So many sizes in a row that predict no better end the survey."""
_HORIZON = 10
"""The survey plans for so many further sizes, which leaves time both for more and for proofs."""
_LEAST_SECONDS = 0.05
_UNLIMITED_PACE = 60.0


def frontier(
    sample: Sample,
    concept_class: ConceptClass | None = None,
    *,
    max_size: int | None = None,
    folds: int = 5,
    max_cuts: int | None = None,
    time_limit: float | None = 60,
    jobs: int | None = None,
    seed: int = 0,
) -> Frontier:
    """The fewest errors at each size, proved or bounded, with held-out errors and a recommended size.

    The default class is `DNF()`. Sizes rise until errors can fall no further, and up to `max_size` or else until
    held-out errors stop falling. The recommended size is the smallest within one standard error of the fewest
    held-out errors; with `folds=0`, the smallest with the fewest errors. Ctrl-C raises `Interrupted`, which carries
    the recommended outcome.

    >>> xor = Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> [(point.size, point.errors) for point in frontier(xor).points]
    [(1, 1), (2, 0)]
    """
    require_seconds(time_limit)
    settings = SweepSettings(max_size, folds, max_cuts, jobs, seed)
    sweep = Sweep(sample, concept_class or DNF(), settings, Deadline(time_limit))
    try:
        sweep.work()
    except KeyboardInterrupt:
        if recommended := sweep.frontier().recommended:
            raise Interrupted(recommended.outcome) from None
        raise
    return sweep.frontier()


@dataclass(frozen=True)
class SweepSettings:
    max_size: int | None
    folds: int
    max_cuts: int | None
    jobs: int | None
    seed: int


@dataclass
class _Fold:
    held_out: Bits
    training: Sample
    found: Found | None = None
    """The best on the training rows at any size so far."""


class Sweep:
    """First a quick survey of the sizes, then proofs with the time left. `frontier` may be called at any moment."""

    def __init__(
        self,
        sample: Sample,
        concept_class: ConceptClass,
        settings: SweepSettings,
        deadline: Deadline,
        progress: Callable[[int, str], None] = lambda size, activity: None,
    ) -> None:
        require_whole("--max-size", settings.max_size, 1)
        problem = Settings(minimize="errors,size", max_size=settings.max_size).problem(sample, concept_class)
        require_whole("--seed", settings.seed, 0)
        require_whole("--folds", settings.folds, 0)
        if settings.folds == 1:
            raise InputError("--folds must be at least 2, or 0 for no cross-validation")
        self._sample, self._class, self._settings = sample, concept_class, settings
        self._deadline, self._progress = deadline, progress
        largest = problem.constraints.size
        self._sizes = range(1, sys.maxsize if largest is None else largest + 1, concept_class.size_step)
        self._folds: list[_Fold] = []
        self._found: dict[int, Found] = {}
        self._held_out: dict[int, Bits] = {}
        self._floor: Amount = 0
        self._least_seconds = _LEAST_SECONDS
        self._ending = "time ran out"

    def work(self) -> None:
        try:
            with suppress(OutOfTime):
                self._folds = list(self._dealt())
                self._ending = self._survey()
                self._prove()
        except LimitError as error:
            if not self._found:
                raise
            self._ending = error.with_flags
        except KeyboardInterrupt:
            self._ending = "interrupted"
            raise

    def frontier(self) -> Frontier:
        points = self._points()
        if self._held_out:
            recommended = points[first_as_good_as_best(list(self._held_out.values()), self._sample)]
            recommended = next(point for point in points if point.errors == recommended.errors)
            return Frontier(points, recommended, len(self._folds), self._ending)
        return Frontier(points, min(points, key=lambda point: point.errors, default=None), 0, self._ending)

    def _dealt(self) -> Iterator[_Fold]:
        self._deadline.check()
        for rows in stratified_folds(self._sample, self._settings.folds, self._settings.seed):
            self._deadline.check()
            yield _Fold(rows, self._sample.take(bits.members(bits.everything(len(self._sample)) ^ rows)))

    def _survey(self) -> str:
        for done, size in enumerate(self._sizes):
            pace = self._deadline.remaining if math.isfinite(self._deadline.remaining) else _UNLIMITED_PACE
            planned = min(len(self._sizes) - done + 2, _HORIZON if self._settings.max_size is None else 3 * _HORIZON)
            seconds = pace / planned / (len(self._folds) + 1)
            self._keep(size, self._learn(self._sample, size, seconds, "all rows"))
            if self._folds:
                self._held_out[size] = sum(self._validate(fold, size, seconds) for fold in self._folds)
            if not done and self._found[size].errors:
                self._find_floor(seconds)
            points = self._points()
            if points[-1].errors <= self._floor:
                return "no larger one makes fewer errors"
            scores = [point.errors if point.held_out is None else point.held_out for point in points]
            if self._settings.max_size is None and done - scores.index(min(scores)) >= _PATIENCE:
                return f"{'held-out ' * bool(self._folds)}errors stopped falling; --max-size goes further"
        return "it is the largest size allowed"

    def _validate(self, fold: _Fold, size: int, seconds: float) -> Bits:
        """The held-out rows that the fold's best concept of at most this size gets wrong."""
        if fold.found is None or fold.found.errors:
            found = self._learn(fold.training, size, seconds, f"fold {self._folds.index(fold) + 1}")
            fold.found = found if fold.found is None or found.errors < fold.found.errors else fold.found
        return fold.found.concept.mistakes(self._sample) & fold.held_out

    def _find_floor(self, seconds: float) -> None:
        """Bound the errors at every size at once, by leaving the size free."""
        with suppress(LimitError):
            found = self._attempt(self._sample, None, seconds, "")
            self._floor = 0 if found is None else found.objectives[0].lower_bound

    def _prove(self) -> None:
        """Share out the time left among the open sizes, and again while that gives one of them much more."""
        given: dict[int, float] = {}
        while True:
            now = self.frontier()
            waiting = [point for point in now.points if point.lower_bound < point.errors]
            share = self._deadline.remaining / max(1, len(waiting))
            waiting = [point for point in waiting if share > 2 * given.get(point.size, 0)]
            if not waiting:
                return
            untried = [point for point in waiting if point.size not in given] or waiting
            size = untried[0].size
            given[size] = self._deadline.remaining / len(untried)
            if (found := self._attempt(self._sample, size, given[size], "proving")) is not None:
                self._keep(size, found)

    def _learn(self, sample: Sample, size: int, seconds: float, activity: str) -> Found:
        """Some concept, even if this sample needs longer than planned to give one."""
        while (found := self._attempt(sample, size, max(seconds, self._least_seconds), activity)) is None:
            self._least_seconds = 2 * max(seconds, self._least_seconds)
        return found

    def _attempt(self, sample: Sample, size: int | None, seconds: float, activity: str) -> Found | None:
        if min(seconds, self._deadline.remaining) <= 0:
            raise OutOfTime
        given = self._settings
        settings = Settings(minimize="errors", max_size=size, max_cuts=given.max_cuts, jobs=given.jobs, seed=given.seed)
        attempt = Job(sample, self._class, settings, self._deadline.within(seconds))
        try:
            attempt.run(None if size is None else lambda _: self._progress(size, activity))
        except KeyboardInterrupt:
            if sample is self._sample and size is not None and (best := _searched(attempt)) is not None:
                self._keep(size, best)
            raise
        return _searched(attempt)

    def _keep(self, size: int, found: Found) -> None:
        earlier = self._found.get(size, found)
        bound = max(each.objectives[0].lower_bound for each in (earlier, found))
        self._found[size] = _restated(min(earlier, found, key=_rank), size, bound)

    def _points(self) -> tuple[Point, ...]:
        """A concept also serves every larger size, and a bound every smaller one."""
        weights, results, points = self._sample.weights, list(self._found.values()), []
        for position, size in enumerate(self._found):
            bound = max(self._floor, *(found.objectives[0].lower_bound for found in results[position:]))
            best = min(results[: position + 1], key=_rank)
            held_out = weights.amount(weights.total(self._held_out[size])) if size in self._held_out else None
            points.append(Point(size, best.errors, bound, held_out, _restated(best, size, bound)))
        return tuple(points)


def _searched(job: Job) -> Found | None:
    """A constant that only stands in for want of time says nothing about a size."""
    outcome = job.findings.outcome() if job.findings.incumbent else None
    return outcome if isinstance(outcome, Found) else None


def _rank(found: Found) -> tuple[Amount, int, int]:
    return found.errors, found.concept.size, found.concept.literals


def _restated(found: Found, size: int, bound: Amount) -> Found:
    """The same concept as an answer to the question about this size."""
    own = found.objectives[0]
    objective = Objective("errors", found.errors, bound, bound_by=own.bound_by if bound == own.lower_bound else None)
    return replace(found, objectives=(objective,), run=replace(found.run, max_size=size))
