"""Applying what was learned to new rows: a label for each, and the rule that gave it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.concept import Concept, Layout, Rule
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import TRUE, And, Expression, Not, parts_of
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
        for rule, verdict, rows in _firings(outcome.concept, frame, alone=len(decision.outcomes) == 1):
            if verdict or len(decision.outcomes) == 1:
                fired[bits.unpack(rows & ~taken, frame.count)] = len(rules)
                rules.append(rule)
                labels.append(outcome.run.target.positive if verdict else decision.default)
        contested |= taken & accepted
        taken |= accepted
    fired[fired < 0] = len(rules)
    return Predictions([*rules, NO_RULE], [*labels, decision.default], fired, contested.bit_count())


def _firings(concept: Concept, frame: Frame, alone: bool) -> Iterator[tuple[str, bool, Bits]]:
    """Each rule with its verdict and the rows that no earlier rule took; then the positives that no rule reaches."""
    waiting = bits.everything(frame.count)
    rules = concept.rules()
    if concept.layout is Layout.STEPS and not alone:
        rules = tuple(_accepting(rules))
    for rule in rules:
        if rule.verdict is not None:
            rows = waiting & evaluate(rule.reach, frame)
            unconditional = "otherwise" if alone and len(rules) > 1 else "true"
            yield unconditional if rule.reach == TRUE else phrase(rule.reach), rule.verdict, rows
            waiting ^= rows
    if rows := waiting & evaluate(concept.expression, frame):
        yield "every clause holds" if concept.layout is Layout.ALL else "otherwise", True, rows


def _accepting(steps: Sequence[Rule]) -> Iterator[Rule]:
    """The steps that accept, spelled out so that they hold without the others, which stay unseen among labels."""
    blocks: list[list[Expression]] = [[]]
    for step in steps:
        del blocks[step.depth + 1 :]
        own = () if step.condition is None else (step.condition,)
        passed = [*blocks[-1], *(part for each in own for part in (parts_of(each) if isinstance(each, And) else own))]
        if step.verdict:
            yield replace(step, reach=And(tuple(passed)))
        else:
            blocks[-1] += map(Not, own)
        if step.verdict is None:
            blocks.append(passed)
