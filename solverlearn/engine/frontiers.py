"""The fewest errors at each size, and the size that cross-validation recommends."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Unpack

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.core.deadline import OutOfTime
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.outcome import Amount, Found, Frontier, Interrupted, Objective, Point, Refuted
from solverlearn.core.problem import PENALISED, Context
from solverlearn.core.sample import Sample
from solverlearn.engine.learn import Job
from solverlearn.engine.options import (
    AUTO,
    Options,
    RowOptions,
    deadline_of,
    problem_of,
    require_whole,
    settled,
    takes,
    with_defaults,
)
from solverlearn.engine.predictions import set_aside, tested_on
from solverlearn.engine.validation import (
    FOLDS,
    CrossValidation,
    Fold,
    cross_validated,
)
from solverlearn.output.summary import DEFAULT_PENALTY
from solverlearn.solvers.child import available_cores

_PATIENCE = 5
"""So many sizes in a row that predict no better end the survey."""
_HORIZON = 10
"""The survey plans for so many further sizes, which leaves time both for more and for proofs."""
_MOST_REFUTED = 100
_LEAST_SECONDS = 0.05
_UNLIMITED_PACE = 60.0

_SizeAndFold = tuple[int, Fold | None]
"""A size, and a fold or else None for all rows."""


@takes(RowOptions)
def frontier(
    sample: Sample,
    concept_class: ConceptClass | None = None,
    *,
    max_size: int | None = None,
    folds: int = FOLDS,
    progress: Callable[[int, str], None] | None = None,
    **options: Unpack[RowOptions],
) -> Frontier:
    """The fewest errors at each size, proved or bounded, with held-out errors and a recommended size.

    The default class is `DNF()`. Sizes rise until errors can fall no further, and up to `max_size` or else until
    held-out errors stop falling. The recommended size is the smallest within one standard error of the fewest
    held-out errors; with `folds=0`, the smallest with the fewest errors. `complete` says whether the time sufficed.
    `test` and the keywords after it are those of `learn`. With a `penalty`, each size has its least cost instead.
    `progress` is told the size and the activity. Ctrl-C raises `Interrupted`, which carries the recommended outcome.

    >>> xor = Sample([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> [(point.size, point.errors) for point in frontier(xor).points]
    [(1, 1), (2, 0)]
    """
    sample, test = set_aside(sample, options["test"], options["seed"])
    sweep = Sweep(
        sample,
        concept_class or DNF(),
        with_defaults({**options, "max_size": max_size}),
        folds,
        progress or (lambda *_: None),
    )
    try:
        sweep.work()
    except KeyboardInterrupt:
        if recommended := sweep.frontier().recommended:
            raise Interrupted(recommended.outcome) from None
        raise
    result = sweep.frontier()
    if test is None or result.recommended is None:
        return result
    return result.recommending(tested_on(result.recommended.outcome, test))


class Sweep:
    """First a quick survey of the sizes, then proofs with the time left. `frontier` may be called at any moment.

    Each search has the `options`, but for their goals; their `max_size` is the last size to try.
    """

    def __init__(
        self,
        sample: Sample,
        concept_class: ConceptClass,
        options: Options,
        folds: int,
        progress: Callable[[int, str], None],
    ) -> None:
        require_whole("--max-size", options["max_size"], 1)
        concept_class, options = settled(sample, concept_class, options)
        deadline, notify = deadline_of(options["time_limit"]), options["notify"]
        self._goal = "errors" if options["penalty"] is None else PENALISED
        self._problem = problem_of(sample, concept_class, {**options, "minimize": f"{self._goal},size"})
        require_whole("--folds", folds, 0)
        if folds == 1:
            raise InputError("--folds must be at least 2, or 0 for no cross-validation")
        self._sample, self._class, self._options = sample, concept_class, options
        self._deadline, self._progress, self._notify = deadline, progress, notify
        largest = self._problem.constraints.size
        self._sizes = range(1, sys.maxsize if largest is None else largest + 1, concept_class.size_step)
        self._validation = CrossValidation[int](self._problem.sample, options["seed"], folds)
        self._folds = self._validation.folds
        self._samples: dict[Fold | None, Sample] = {None: sample}
        self._found: dict[int, Found] = {}
        """By the size allowed."""
        self._found_in: dict[Fold, dict[int, Found]] = {fold: {} for fold in self._folds}
        self._floor: Amount = 0
        self._least_seconds = _LEAST_SECONDS
        self._ending, self._cut_off = "time ran out", True

    def work(self) -> None:
        try:
            with suppress(OutOfTime):
                self._deadline.check()
                if self._options["penalty"] == AUTO:
                    self._choose_penalty()
                self._ending, self._cut_off = self._survey(), False
                if self.frontier().recommended is None:  # Then more careful folds may yet decide.
                    self._prove(self._open_searches)
                self._prove(self._open_sizes)
        except LimitError as error:
            if not self._found:
                raise
            self._ending = error.with_flags
        except KeyboardInterrupt:
            self._ending = "interrupted"
            raise

    def frontier(self) -> Frontier:
        points = self._points()
        unfinished = tuple(sorted({size for size, _ in self._open_searches()}))
        validated = [point for point in points if point.held_out is not None]
        result = Frontier(points, None, len(self._folds) * bool(validated), self._ending, self._cut_off, unfinished)
        later = points[points.index(validated[-1]) + 1 :] if validated else points
        choices = [min(later, key=lambda point: point.errors)] if later else []
        if validated:
            size = self._validation.choice([point.size for point in validated])
            chosen = next(point for point in validated if point.size == size)
            choices.insert(0, next(point for point in points if point.errors == chosen.errors))
        # That nothing beats a constant is a verdict, and only finished searches can give it.
        sound = (point for point in choices if result.complete or not _is_constant(point.outcome, self._sample))
        return replace(result, recommended=next(sound, None))

    def _choose_penalty(self) -> None:
        time, given = self._deadline.within(self._deadline.remaining / 2), self._options
        context = Context(time, given["seed"], given["jobs"] or available_cores())
        cost, folds = cross_validated(self._problem, context, self._notify)
        if not folds:
            self._notify(DEFAULT_PENALTY)
        given["penalty"] = cost.amount(cost.literals, self._problem.sample)

    def _survey(self) -> str:
        for done, size in enumerate(self._sizes):
            pace = self._deadline.remaining if math.isfinite(self._deadline.remaining) else _UNLIMITED_PACE
            planned = min(len(self._sizes) - done + 2, _HORIZON if self._options["max_size"] is None else 3 * _HORIZON)
            seconds = pace / planned / (len(self._folds) + 1)
            if not self._learn(size, None, seconds):
                if done >= _MOST_REFUTED and self._options["max_size"] is None:
                    raise InputError(f"no {self._class.title} of size {size} or less keeps the constraints")
                continue
            for fold, known in self._found_in.items():
                if flawless := [found for found in known.values() if not found.errors]:
                    self._keep(size, fold, flawless[0])
                else:
                    self._learn(size, fold, seconds)
            if len(self._found) == 1 and self._found[size].errors and self._options["penalty"] is None:
                self._find_floor(seconds)
            points = self._points()
            if points[-1].errors <= self._floor:
                return "no larger one makes fewer errors"
            scores = [point.errors if point.held_out is None else point.held_out for point in points]
            if self._options["max_size"] is None and len(scores) - scores.index(min(scores)) > _PATIENCE:
                return f"{'held-out ' * bool(self._folds)}errors stopped falling; --max-size goes further"
        if not self._found:
            raise InputError(f"no {self._class.title} of the sizes allowed keeps the constraints")
        return "it is the largest size allowed"

    def _find_floor(self, seconds: float) -> None:
        """Bound the errors at every size at once, by leaving the size free."""
        with suppress(LimitError):
            found = self.attempt(None, None, seconds, "")
            self._floor = found.objectives[0].lower_bound if isinstance(found, Found) else 0

    def _open_sizes(self) -> list[_SizeAndFold]:
        return [(point.size, None) for point in self._points() if not point.outcome.optimal]

    def _open_searches(self) -> list[_SizeAndFold]:
        in_folds = [
            (size, fold)
            for size in self._found
            for fold, known in self._found_in.items()
            if size not in known or not known[size].optimal
        ]
        return sorted([*self._open_sizes(), *in_folds], key=lambda search: search[0])

    def _prove(self, open_searches: Callable[[], list[_SizeAndFold]]) -> None:
        """Share out the time left among the open searches, and again while that gives one of them much more."""
        given: dict[_SizeAndFold, float] = {}
        while waiting := open_searches():
            share = self._deadline.remaining / len(waiting)
            if not (waiting := [search for search in waiting if share > 2 * given.get(search, 0)]):
                return
            untried = [search for search in waiting if search not in given] or waiting
            size, fold = search = untried[0]
            given[search] = self._deadline.remaining / len(untried)
            self._search(size, fold, given[search], "proving")

    def _learn(self, size: int, fold: Fold | None, seconds: float) -> bool:
        """Search until there is an answer, however long this sample needs for one; false if the size has no concept."""
        activity = "all rows" if fold is None else f"fold {self._folds.index(fold) + 1}"
        while True:
            seconds = max(seconds, self._least_seconds)
            found = self._search(size, fold, seconds, activity)
            if isinstance(found, Refuted):
                return False
            if found is not None and not _stands_in(found, self._rows(fold)):
                return True
            seconds *= 2
            if found is None:  # Setting up takes that long, and will again.
                self._least_seconds = seconds

    def _rows(self, fold: Fold | None) -> Sample:
        if fold not in self._samples:
            assert fold is not None
            self._samples[fold] = self._sample.take(fold.training)
        return self._samples[fold]

    def _search(self, size: int, fold: Fold | None, seconds: float, activity: str) -> Found | Refuted | None:
        found = self.attempt(size, fold, seconds, activity)
        if isinstance(found, Found) and (fold is None or not _stands_in(found, self._rows(fold))):
            self._keep(size, fold, found)
        return found

    def attempt(self, size: int | None, fold: Fold | None, seconds: float, activity: str) -> Found | Refuted | None:
        """One search, whose answer is not kept. None if it got to no concept of its own."""
        if min(seconds, self._deadline.remaining) <= 0:
            raise OutOfTime
        options: Options = {
            **self._options_for(fold),
            "minimize": self._goal,
            "max_size": size,
            "time_limit": self._deadline.within(seconds),
            "progress": None if size is None else lambda _: self._progress(size, activity),
        }
        job = Job(self._rows(fold), self._class, options)
        try:
            job.run()
        except KeyboardInterrupt:
            if fold is None and size is not None and isinstance(best := _searched(job), Found):
                self._keep(size, None, best)
            raise
        return _searched(job)

    def _options_for(self, fold: Fold | None) -> Options:
        """A fold needs the same share of its rows as support, but no more than a required rule has there."""
        grammar, options = self._problem.grammar, self._options
        if fold is None or not (whole := self._problem.constraints.support):
            return options
        required = map(grammar.reach, grammar.required) if grammar else ()
        reached = [evaluate(rule, self._rows(fold).frame).bit_count() for rule in required]
        support = min([fold.share_of(whole), *reached])
        return {**options, "min_support": support}

    def _keep(self, size: int, fold: Fold | None, found: Found) -> None:
        known = self._found if fold is None else self._found_in[fold]
        earlier = known.get(size, found)
        bound = max(each.objectives[0].lower_bound for each in (earlier, found))
        known[size] = _restated(min(earlier, found, key=_rank), size, bound)
        if fold is not None:
            for larger in (each for each in known if each >= size):
                best = min((known[each] for each in known if each <= larger), key=_rank)
                self._validation.record(larger, fold, best.concept)

    def _points(self) -> tuple[Point, ...]:
        """A concept also serves every larger size, and a bound every smaller one."""
        results, points = list(self._found.values()), []
        for position, size in enumerate(self._found):
            bound = max(self._floor, *(found.objectives[0].lower_bound for found in results[position:]))
            best = min(results[: position + 1], key=_rank)
            held_out = self._validation.errors(size) if self._validation.is_complete(size) else None
            points.append(Point(size, best.errors, bound, held_out, _restated(best, size, bound)))
        return tuple(points)


def _searched(job: Job) -> Found | Refuted | None:
    """None where no search got as far as a concept of its own."""
    outcome = job.findings.outcome()
    if isinstance(outcome, Found):
        return outcome if job.findings.incumbent else None
    return outcome if isinstance(outcome, Refuted) else None


def _stands_in(found: Found, sample: Sample) -> bool:
    """A constant that is not proved best says nothing about a size: there may have been no time for more."""
    return not found.optimal and _is_constant(found, sample)


def _is_constant(found: Found, sample: Sample) -> bool:
    return len(set(found.concept.predict(sample.frame).tolist())) < 2


def _rank(found: Found) -> tuple[Amount, int, int]:
    return found.objectives[0].value, found.concept.size, found.concept.literals


def _restated(found: Found, size: int, bound: Amount) -> Found:
    """The same concept as an answer to the question about this size."""
    own = found.objectives[0]
    objective = Objective(own.name, own.value, bound, bound_by=own.bound_by if bound == own.lower_bound else None)
    return replace(found, objectives=(objective,), run=replace(found.run, max_size=size))
