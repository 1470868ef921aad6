"""Applying what was learned to new rows: a label for each, and the rule that gave it."""

from collections.abc import Iterator, Sequence

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.concept import Concept, Layout
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import TRUE
from solverlearn.core.outcome import Found, Outcome
from solverlearn.core.phrases import listed, phrase
from solverlearn.core.precedence import Decision, Predictions
from solverlearn.core.sample import Frame

NO_RULE = "no rule applies"


def require_concepts(outcomes: Sequence[Outcome]) -> list[Found]:
    lacking = [outcome.run.target for outcome in outcomes if not isinstance(outcome, Found)]
    if lacking:
        which = listed(f"{target.name} = {target.positive}" for target in lacking)
        raise InputError(f"the result has no concept for {which}; learning with --minimize errors always gives one")
    return [outcome for outcome in outcomes if isinstance(outcome, Found)]


def predictions(decision: Decision, frame: Frame) -> Predictions:
    rules: list[str] = []
    labels: list[str] = []
    fired = np.full(frame.count, -1)
    taken = contested = 0
    for outcome in decision.outcomes:
        accepted = evaluate(outcome.concept.expression, frame)
        for rule, verdict, rows in _firings(outcome.concept, frame):
            if verdict or len(decision.outcomes) == 1:
                fired[bits.unpack(rows & ~taken, frame.count)] = len(rules)
                rules.append(rule)
                labels.append(outcome.run.target.positive if verdict else decision.default)
        contested |= taken & accepted
        taken |= accepted
    fired[fired < 0] = len(rules)
    return Predictions([*rules, NO_RULE], [*labels, decision.default], fired, contested.bit_count())


def _firings(concept: Concept, frame: Frame) -> Iterator[tuple[str, bool, Bits]]:
    """Each rule with its verdict and the rows that no earlier rule took; then the positives that no rule reaches."""
    waiting = bits.everything(frame.count)
    rules = concept.rules()
    for rule in rules:
        if rule.verdict is not None:
            rows = waiting & evaluate(rule.reach, frame)
            yield phrase(rule.reach) if rule.reach != TRUE or len(rules) == 1 else "otherwise", rule.verdict, rows
            waiting ^= rows
    if rows := waiting & evaluate(concept.expression, frame):
        yield "every clause holds" if concept.layout is Layout.ALL else "otherwise", True, rows
