"""Learning for a caller that must get a concept, whatever the data."""

import warnings
from dataclasses import dataclass
from typing import Any

from solverlearn.classes.base import ConceptClass
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Found, Refuted
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Sample
from solverlearn.engine.frontiers import frontier
from solverlearn.engine.learn import learn
from solverlearn.engine.warm_start import StartSource

_FOLDS = 5
_LEAST_SECONDS = 0.5


class InexactFitWarning(UserWarning):
    """`fit` took the best that it found: no concept fitted the data as asked, or time left it only a constant."""


@dataclass(frozen=True)
class Fitting:
    concept_class: ConceptClass
    method: str | None
    minimize: Any
    max_errors: Any
    max_size: Any
    max_cuts: int | None
    jobs: int | None
    seed: int
    start: StartSource
    for_rules: dict[str, Any]
    """The penalty, the class weights and the constraints, as keywords of `learn`."""

    def fit(self, sample: Sample, seconds: float | None) -> Found:
        deadline = Deadline(seconds)
        shared: dict[str, Any] = {"max_cuts": self.max_cuts, "jobs": self.jobs, "seed": self.seed, **self.for_rules}
        if self.max_size == "cv":
            return self._cross_validated(sample, seconds, shared)
        shared |= {"max_size": self.max_size, "start": self.start}
        asked = {"method": self.method, "minimize": self.minimize, "max_errors": self.max_errors}
        outcome = learn(sample, self.concept_class, time_limit=seconds, **asked, **shared)
        if isinstance(outcome, Found):
            if outcome.objectives and not outcome.optimal and len(set(outcome.concept.predict(sample.frame))) == 1:
                warnings.warn(
                    f"time ran out with only a constant found for {sample.target.positive!r}: raise time_limit",
                    InexactFitWarning,
                    stacklevel=3,
                )
            return outcome
        remaining = seconds and max(deadline.remaining, seconds / 4, _LEAST_SECONDS)
        goals = "errors,size" if self.concept_class.has_size else "errors"
        goals = goals if shared["penalty"] is None else "cost"
        closest = learn(sample, self.concept_class, minimize=goals, time_limit=remaining, **shared)
        label, title = repr(sample.target.positive), self.concept_class.title
        failure = f"no {title} fits {label}" if isinstance(outcome, Refuted) else f"no {title} was found for {label}"
        if not isinstance(closest, Found):
            raise InputError(f"{failure}, even with errors allowed: raise time_limit or max_size")
        warnings.warn(
            f"{failure} as asked, so fit took the closest that it found, with {counted(closest.errors, 'error')}; "
            "on noisy data, penalty='auto' or max_size='cv' usually predicts better",
            InexactFitWarning,
            stacklevel=3,
        )
        return closest

    def _cross_validated(self, sample: Sample, seconds: float | None, shared: dict[str, Any]) -> Found:
        if any(each is not None for each in (self.method, self.minimize, self.max_errors, self.start)):
            raise InputError(
                "max_size='cv' chooses size and errors itself: leave method, minimize, max_errors and start unset"
            )
        result = frontier(sample, self.concept_class, folds=_FOLDS, time_limit=seconds, **shared)
        if not result.points:
            raise InputError(f"no {self.concept_class.title} was found in time: raise time_limit")
        if result.recommended is None:
            warnings.warn(
                f"time ran out before any {self.concept_class.title} predicted {sample.target.positive!r} better than "
                "a constant, so fit took the smallest that it found: raise time_limit",
                InexactFitWarning,
                stacklevel=4,
            )
        return (result.recommended or result.points[0]).outcome
