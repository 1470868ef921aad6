"""Learning for a caller that must get a concept, whatever the data, and wants it to predict new rows."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from solverlearn.classes.base import ConceptClass
from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.outcome import Found, Outcome, Refuted
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Sample
from solverlearn.engine.frontiers import frontier
from solverlearn.engine.learn import learn
from solverlearn.engine.options import AUTO
from solverlearn.engine.validation import FOLDS, stratified_folds
from solverlearn.output.summary import FEW_ROWS, can_memorise

_GOALS = ("method", "minimize", "max_errors", "max_size", "penalty")
_LEAST_SECONDS, _LEAST_CLOSEST_SECONDS = 0.05, 0.5
_FOLD_SHARE, _MOST_FOLD_SECONDS = 0.04, 1.0
_PENALISED_SHARE = 0.8


class InexactFitWarning(UserWarning):
    """`fit` took the best that it found: no concept fitted the data as asked, or time left it only a constant."""


@dataclass(frozen=True)
class Fit:
    """The learning of one concept. `options` are keywords of `learn`, except that `max_size` may be "cv"."""

    sample: Sample
    concept_class: ConceptClass
    options: Mapping[str, Any]
    deadline: Deadline

    def concept(self) -> Found:
        if self.options["max_size"] == "cv":
            return self._of_validated_size()
        grammar = self.concept_class.grammar
        if self.options["class_weight"] is not None and grammar and not grammar.single:
            if self._leaves_open(*set(_GOALS) - {"max_size"}):  # Weights say nothing where no error is allowed.
                return self._as_asked(penalty=AUTO)
        elif self._leaves_open(*_GOALS) and can_memorise(self.concept_class) and len(self.sample) >= FEW_ROWS:
            return self._predictive()
        return self._as_asked()

    def _predictive(self) -> Found:
        """The concept with a cross-validated penalty, unless an exact fit predicts at least as well.

        A penalty alone would not do: it drops true rules that hold on few rows, such as all those of a parity.
        The exact fit gets no favour: its errors on held-out rows are set against the other's on its own rows.
        """
        sample = self.sample
        held_out = 0 if sample.frame.is_truth_table else self._held_out_errors_of_exact_fit()
        if held_out == 0:
            return self._as_asked()
        if held_out is None:
            return self._as_asked(penalty=AUTO)
        short = self._as_asked(_PENALISED_SHARE, penalty=AUTO)
        if held_out > sample.weights.total(short.concept.mistakes(sample)):
            return short
        exact = self._learn(sample, self.deadline.remaining)
        return exact if isinstance(exact, Found) else short

    def _held_out_errors_of_exact_fit(self) -> int | None:
        """None as soon as a fold has no exact fit, or the fits make over half as many errors as a constant."""
        sample, total = self.sample, self.sample.weights.total
        seconds = min(_FOLD_SHARE * self.deadline.remaining, _MOST_FOLD_SECONDS)
        wrong = tested = 0
        for rows in stratified_folds(sample, FOLDS, self.options["seed"]):
            try:
                fit = self._learn(sample.take(~bits.unpack(rows, len(sample))), seconds, start=None)
            except LimitError:
                return None
            if not isinstance(fit, Found):
                return None
            wrong, tested = wrong | fit.concept.mistakes(sample) & rows, tested | rows
            if 2 * total(wrong) > min(total(tested & sample.positives), total(tested & ~sample.positives)):
                return None
        return total(wrong)

    def _as_asked(self, share: float = 1, **changes: Any) -> Found:
        """Where no concept fits as asked, the one with the fewest errors."""
        sample, seconds = self.sample, share * self.deadline.remaining
        label, title = repr(sample.target.positive), self.concept_class.title
        outcome = self._learn(sample, seconds, **changes)
        if isinstance(outcome, Found):
            if outcome.objectives and not outcome.optimal and len(set(outcome.concept.predict(sample.frame))) == 1:
                _warn(f"time ran out with only a constant found for {label}: raise time_limit")
            return outcome
        goals = "errors,size" if self.concept_class.has_size else "errors"
        changes |= {"method": None, "max_errors": None, "minimize": goals if outcome.run.penalty is None else None}
        closest = self._learn(sample, max(self.deadline.remaining, seconds / 4, _LEAST_CLOSEST_SECONDS), **changes)
        failure = f"no {title} fits {label}" if isinstance(outcome, Refuted) else f"no {title} was found for {label}"
        if not isinstance(closest, Found):
            raise InputError(f"{failure}, even with errors allowed: raise time_limit or max_size")
        _warn(
            f"{failure} as asked, so fit took the closest that it found, with {counted(closest.errors, 'error')}; "
            "on noisy data, penalty='auto' or max_size='cv' usually predicts better"
        )
        return closest

    def _of_validated_size(self) -> Found:
        unset = ("method", "minimize", "max_errors", "start")
        if not self._leaves_open(*unset):
            raise InputError(
                "max_size='cv' chooses size and errors itself: leave method, minimize, max_errors and start unset"
            )
        options = {name: value for name, value in self.options.items() if name not in (*unset, "max_size")}
        result = frontier(self.sample, self.concept_class, time_limit=_limit(self.deadline.remaining), **options)
        title, label = self.concept_class.title, repr(self.sample.target.positive)
        if not result.points:
            raise InputError(f"no {title} was found in time: raise time_limit")
        if result.recommended is None:
            _warn(
                f"time ran out before any {title} predicted {label} better than a constant, "
                "so fit took the smallest that it found: raise time_limit"
            )
        return (result.recommended or result.points[0]).outcome

    def _leaves_open(self, *names: str) -> bool:
        return all(self.options[name] is None for name in names)

    def _learn(self, sample: Sample, seconds: float, **changes: Any) -> Outcome:
        return learn(sample, self.concept_class, time_limit=_limit(seconds), **{**self.options, **changes})


def _limit(seconds: float) -> float | None:
    return max(seconds, _LEAST_SECONDS) if math.isfinite(seconds) else None


def _warn(message: str) -> None:
    warnings.warn(message, InexactFitWarning, stacklevel=2)
