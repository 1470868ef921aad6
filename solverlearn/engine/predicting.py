"""Applying what was learned to new rows: a label for each, and the rule that gave it."""

from collections.abc import Sequence

import numpy as np

from solverlearn.core import bits
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate, first_reached
from solverlearn.core.outcome import Found, Outcome
from solverlearn.core.phrases import listed
from solverlearn.core.precedence import Decision, Predictions
from solverlearn.core.sample import Frame


def require_concepts(outcomes: Sequence[Outcome]) -> list[Found]:
    lacking = [outcome.run.target for outcome in outcomes if not isinstance(outcome, Found)]
    if lacking:
        which = listed(f"{target.name} = {target.positive}" for target in lacking)
        raise InputError(f"the result has no concept for {which}; learning with --minimize errors always gives one")
    return [each for outcome in outcomes if isinstance(outcome, Found) for each in outcome.by_output()]


def predictions(decision: Decision, frame: Frame) -> Predictions:
    fired = np.zeros(frame.count, np.intp)
    for position, rows in enumerate(first_reached((branch.reach for branch in decision.branches), frame)):
        if rows:
            fired[bits.unpack(rows, frame.count)] = position
    taken = contested = 0
    for outcome in decision.outcomes if decision.positive is None else ():
        accepted = evaluate(outcome.concept.expression, frame)
        contested |= taken & accepted
        taken |= accepted
    return Predictions(decision, fired, contested.bit_count())
