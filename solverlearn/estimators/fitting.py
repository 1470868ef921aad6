"""Learning for an estimator, which must get a concept that predicts, whatever the data."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.classes.base import ConceptClass
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Found, Refuted
from solverlearn.core.phrases import counted, listed
from solverlearn.core.sample import Frame, Sample, Target, Weights, assemble
from solverlearn.data.cells import category_column, compacted
from solverlearn.data.frames import label_text, weights_of
from solverlearn.data.roles import find_label, label_pairs
from solverlearn.engine.fit import best_predictor
from solverlearn.engine.frontiers import frontier
from solverlearn.engine.learn import learn
from solverlearn.engine.options import AUTO
from solverlearn.output.summary import can_memorise

_LEAST_SECONDS = 0.05


Keywords = dict[str, Any]
"""The keywords of `learn` that were given. Here `max_size` may also be "cv"."""

_GOALS = {"method", "minimize", "max_errors", "penalty"}
_LEAST_CLOSEST_SECONDS = 0.5


class InexactFitWarning(UserWarning):
    """No concept fitted as asked, so `fit` took the one with the fewest errors that it found."""


@dataclass(frozen=True, eq=False)
class Training:
    """Row i has the label `texts[codes[i]]`."""

    frame: Frame
    texts: list[str]
    codes: NDArray[np.intp]
    weights: Weights
    rows: NDArray[np.intp]
    reading: dict[str, Any]

    @staticmethod
    def of(
        frame: Frame, reading: dict[str, Any], classes: NDArray[Any], codes: NDArray[np.intp], weights: Any
    ) -> "Training":
        """The rows that weigh anything, sorted, so that neither their order nor the others bear on the concept."""
        given = np.full(frame.count, weights) if np.isscalar(weights) else weights
        rows, units = weights_of("sample_weight", given, frame.count)
        if not len(rows):
            raise InputError("sample_weight must hold at least one non-zero weight")
        order = np.lexsort([codes[rows], *(column.codes[rows] for column in frame.columns)])
        rows = rows[order]
        units = units if units.units is None else Weights(units.units[order], units.unit)
        frame = Frame(tuple(compacted(column.take(rows)) for column in frame.columns), len(rows))
        return Training(frame, [str(label_text(label)) for label in classes], codes[rows], units, rows, reading)

    def samples(self, positive: object) -> list[Sample]:
        """One for two labels. For more, one for each, the rarest first, as `core.decision` has it."""
        totals = np.bincount(self.codes, self.weights.array(len(self.codes)), len(self.texts))
        present = [self.texts[code] for code in np.argsort(totals, kind="stable") if totals[code]]
        if len(present) > 2:
            if positive is not None:
                raise InputError("positive chooses between two labels; with more, each gets a concept of its own")
            return [self._sample(label, None) for label in present]
        chosen = present[0]
        if len(present) == 2:
            [(chosen, _)] = label_pairs(category_column("y", self.texts, self.codes), None, [])
        if positive is not None:
            found = find_label(str(label_text(positive)), self.texts)
            if found is None:
                raise InputError(f"positive is {positive!r}, but the labels are {self.texts}")
            chosen = self.texts[found]
        return [self._sample(chosen, next((label for label in present if label != chosen), None))]

    def default(self, samples: list[Sample]) -> str:
        """The label of a row that no concept accepts."""
        target = samples[-1].target
        return target.positive if target.negative is None else target.negative

    def _sample(self, positive: str, negative: str | None) -> Sample:
        labels = self.codes == self.texts.index(positive)
        return assemble(self.frame, labels, Target("y", positive, negative), self.weights, self.rows + 1, self.reading)


def with_implied_penalty(options: Keywords, concept_class: ConceptClass) -> Keywords:
    """Class weights say nothing where no error is allowed, so by themselves they ask for a penalty."""
    grammar = concept_class.grammar
    takes_one = can_memorise(concept_class) or (grammar is not None and not grammar.single)
    is_exact = _GOALS.isdisjoint(options) and options.get("max_size") != "cv"
    return options | {"penalty": AUTO} if "class_weight" in options and is_exact and takes_one else options


def fitted(sample: Sample, concept_class: ConceptClass, options: Keywords, deadline: Deadline) -> Found:
    """The concept asked for, or else the one with the fewest errors."""
    seconds, label = deadline.remaining, listed(map(repr, sample.target.many or [sample.target.positive]))
    if options.get("max_size") == "cv":
        return _of_validated_size(sample, concept_class, options, seconds)
    is_open = _GOALS.isdisjoint(options) and "max_size" not in options and can_memorise(concept_class)
    timed: Keywords = options | {"time_limit": _limit(seconds)}
    outcome = best_predictor(sample, concept_class, timed) if is_open else learn(sample, concept_class, **timed)
    if isinstance(outcome, Found):
        if outcome.objectives and not outcome.optimal and len(set(outcome.concept.predict(sample.frame))) == 1:
            _warn(f"time ran out with only a constant found for {label}: raise time_limit")
        return outcome
    options = {name: value for name, value in options.items() if name not in _GOALS}
    if outcome.run.penalty is not None:
        options["penalty"] = outcome.run.penalty
    else:
        options["minimize"] = "errors,size" if concept_class.has_size else "errors"
    seconds = max(deadline.remaining, seconds / 4, _LEAST_CLOSEST_SECONDS)
    closest = learn(sample, concept_class, time_limit=_limit(seconds), **options)
    failure = f"no {concept_class.title} {'fits' if isinstance(outcome, Refuted) else 'was found for'} {label}"
    if not isinstance(closest, Found):
        raise InputError(f"{failure}, even with errors allowed: raise time_limit or max_size")
    _warn(
        f"{failure} as asked, so fit took the closest that it found, with {counted(closest.errors, 'error')}; "
        "on noisy data, penalty='auto' or max_size='cv' usually predicts better"
    )
    return closest


def _of_validated_size(sample: Sample, concept_class: ConceptClass, options: Keywords, seconds: float) -> Found:
    if options.keys() & {"method", "minimize", "max_errors", "start"}:
        raise InputError(
            "max_size='cv' chooses size and errors itself: leave method, minimize, max_errors and start unset"
        )
    options = options | {"max_size": None, "time_limit": _limit(seconds)}
    result = frontier(sample, concept_class, **options)
    if not result.points:
        raise InputError(f"no {concept_class.title} was found in time: raise time_limit")
    if result.recommended is None:
        _warn(
            f"time ran out before any {concept_class.title} predicted better than a "
            "constant, so fit took the smallest that it found: raise time_limit"
        )
    return (result.recommended or result.points[0]).outcome


def _limit(seconds: float) -> float | None:
    return max(seconds, _LEAST_SECONDS) if math.isfinite(seconds) else None


def _warn(message: str) -> None:
    warnings.warn(message, InexactFitWarning, stacklevel=2)
