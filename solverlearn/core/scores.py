"""How likely each label is, given the rule that decides a row.

A rule's score is its training rows' share of the label, with one more row of each kind (Laplace's rule of succession).
It never contradicts the prediction: where the rows would, the predicted label is held just ahead of the others.
"""

import math
from collections.abc import Mapping
from fractions import Fraction

from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Amount, Found
from solverlearn.core.precedence import Branch, Decision

_MILLION = 10**6
"""Scores are whole millionths, so that every file and language spells the same number."""


def probabilities(decision: Decision) -> list[dict[str, float]]:
    """For each of the decision's branches, the probability of each label."""
    for outcome in decision.outcomes:
        _require_counts(outcome)
    first = decision.outcomes[0]
    # A weight counts as so many rows; but weights that were scaled down must not drown in the added rows.
    row = min(Fraction(1), Fraction(sum(map(sum, first.counts)), max(1, first.run.examples)) or Fraction(1))
    # Where a rule is wrong, or none applies, the row's own concept has probably missed it.
    missed = dict.fromkeys(decision.labels, row)
    if len(decision.outcomes) > 1:
        missed |= {outcome.run.target.positive: row + _missed(outcome) for outcome in decision.outcomes}

    def spread(branch: Branch) -> dict[str, float]:
        others = {label: weight for label, weight in missed.items() if label != branch.label}
        if branch.source is None:
            return _spread(branch.label, missed[branch.label] / sum(missed.values()), others)
        outcome, case = branch.source
        positive, negative = outcome.counts[case]
        right = positive if branch.label == outcome.run.target.positive else negative
        return _spread(branch.label, (right + row) / (positive + negative + 2 * row), others)

    return list(map(spread, decision.branches))


def scores(decision: Decision) -> list[float]:
    """For each branch, the probability of the positive label; among several labels, that of the one predicted."""
    pairs = zip(decision.branches, probabilities(decision), strict=True)
    return [each[decision.positive or branch.label] for branch, each in pairs]


def score_text(score: float) -> str:
    return f"{score:.6f}".rstrip("0")


def _require_counts(found: Found) -> None:
    if not found.counts:
        raise InputError(
            "a score needs each rule's training counts, which this result lacks: it was saved by an earlier release, "
            "or was not learned from rows. Learn or fit again; --start begins from its rules"
        )
    if len(found.counts) != len(found.concept.cases()):
        raise InputError("the result is damaged: its counts are not those of its rules")


def _missed(found: Found) -> Amount:
    cases = zip(found.concept.cases(), found.counts, strict=True)
    return sum(positive for case, (positive, _) in cases if not case.verdict)


def _spread(label: str, share: Fraction, others: Mapping[str, Fraction]) -> dict[str, float]:
    """The label gets its share, and the others divide the rest in proportion."""
    if not others:
        return {label: 1.0}
    total, rival = sum(others.values()), max(others.values())
    ahead = math.floor(_MILLION * rival / (total + rival)) + 1
    own = min(max(round(_MILLION * share), ahead), _MILLION - 1)
    rest = (_MILLION - own) / _MILLION
    return {label: own / _MILLION} | {other: rest * float(weight / total) for other, weight in others.items()}
