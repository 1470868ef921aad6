"""How one concept for each label makes one prediction, and how likely each label then is.

A row that several concepts accept gets the label that was rarest in training, since that concept says the most.
A row that none accepts gets the commonest label. Equally common labels keep their order.

A rule's score is its training rows' share of the label, with one more row of each kind (Laplace's rule of succession).
It never contradicts the prediction: where the rows would, the predicted label is held just ahead of the others. But
in a result of `fit`, class weights bear only on the predictions, and a score is the rule's rate whatever they are.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.concept import Layout, Rule
from solverlearn.core.errors import InputError
from solverlearn.core.expression import TRUE, And, Expression, Not, parts_of
from solverlearn.core.outcome import Amount, Found
from solverlearn.core.phrases import phrase

NO_RULE = "no rule applies"
_EVERY_CLAUSE = "every clause holds"


@dataclass(frozen=True, eq=False)
class Branch:
    """A rule of a decision: the rows in `reach` that no earlier branch takes get `label`.

    `source` is the outcome that it comes from, and its position among the cases of that concept.
    """

    text: str
    reach: Expression
    label: str
    source: tuple[Found, int] | None


@dataclass(frozen=True)
class Decision:
    """The column `name` is the positive label of the first of `outcomes` to accept a row, or else `default`.

    A concept for many labels stands alone, and names each row's label itself.
    """

    name: str
    outcomes: tuple[Found, ...]
    default: str

    @property
    def labels(self) -> list[str]:
        positives = (outcome.run.target.positive for outcome in self.outcomes)
        return list(self.outcomes[0].run.target.many or dict.fromkeys([*positives, self.default]))

    @property
    def positive(self) -> str | None:
        """The label that the rules describe, unless there are three or more."""
        target = self.outcomes[0].run.target
        return None if self.outcomes[1:] or target.many else target.positive

    @cached_property
    def branches(self) -> tuple[Branch, ...]:
        """In the order tried. The last takes every row that is left."""
        if len(self.outcomes) == 1:
            return tuple(_all_branches(self.outcomes[0], self.default))
        branches = (branch for outcome in self.outcomes for branch in _accepting_branches(outcome))
        return *branches, Branch(NO_RULE, TRUE, self.default, None)


@dataclass(frozen=True, eq=False)
class Predictions:
    """Row i got `labels[fired[i]]` because of `rules[fired[i]]`. The last rule is the default."""

    decision: Decision
    fired: NDArray[np.intp]
    contested: int
    """How many rows the concepts of several labels accepted."""

    @property
    def rules(self) -> list[str]:
        return [branch.text for branch in self.decision.branches]

    @property
    def labels(self) -> list[str]:
        return [branch.label for branch in self.decision.branches]


def decisions(outcomes: Sequence[Found]) -> list[Decision]:
    """One decision for each target column: a table has one, and a PLA one for each output."""
    by_column: dict[str, list[Found]] = {}
    for outcome in outcomes:
        by_column.setdefault(outcome.run.target.name, []).append(outcome)
    return [_decision(name, group) for name, group in by_column.items()]


def _decision(name: str, outcomes: list[Found]) -> Decision:
    if len(outcomes) == 1:
        return Decision(name, (outcomes[0],), outcomes[0].run.target.label(False))
    if sum(outcome.run.positives for outcome in outcomes) < outcomes[0].run.examples:
        raise InputError(f"some labels of {name!r} have no outcome here, and their rows would get another's")
    rarest_first = tuple(sorted(outcomes, key=lambda outcome: outcome.run.positives))
    return Decision(name, rarest_first, rarest_first[-1].run.target.positive)


def _all_branches(found: Found, negative: str) -> Iterator[Branch]:
    cases, layout = found.concept.cases(), found.concept.layout
    rest = {Layout.ANY: NO_RULE, Layout.ALL: _EVERY_CLAUSE}
    for position, case in enumerate(cases):
        if layout in rest and position == len(cases) - 1:
            text = rest[layout]
        else:
            text = "otherwise" if case.reach == TRUE and len(found.concept.rules()) > 1 else phrase(case.reach)
        yield Branch(
            text,
            case.reach,
            negative if case.verdict is False else found.run.target.label(case.verdict or ""),
            (found, position),
        )


def _accepting_branches(found: Found) -> Iterator[Branch]:
    """Among several labels a concept's rejections stay unseen, so each of its other cases must hold by itself."""
    concept, label = found.concept, found.run.target.positive
    cases = concept.cases()
    if concept.layout is Layout.ALL:
        yield Branch(_EVERY_CLAUSE, concept.expression, label, (found, len(cases) - 1))
        return
    reaches = _spelled_out(concept.rules()) if concept.layout is Layout.STEPS else (case.reach for case in cases[:-1])
    positions = (position for position, case in enumerate(cases) if case.verdict)
    for position, reach in zip(positions, reaches, strict=True):
        yield Branch(phrase(reach), reach, label, (found, position))


def _spelled_out(steps: Sequence[Rule]) -> Iterator[Expression]:
    """For each step that accepts, its conditions with the negations of the steps that reject before it."""
    blocks: list[list[Expression]] = [[]]
    for step in steps:
        del blocks[step.depth + 1 :]
        own = () if step.condition is None else (step.condition,)
        passed = [*blocks[-1], *(part for each in own for part in (parts_of(each) if isinstance(each, And) else own))]
        if step.verdict:
            yield And(tuple(passed))
        else:
            blocks[-1] += map(Not, own)
        if step.verdict is None:
            blocks.append(passed)


_MILLION = 10**6
"""Scores are whole millionths, so that every file and language spells the same number."""


def probabilities(decision: Decision) -> list[dict[str, float]]:
    """For each of the decision's branches, the probability of each label."""
    for outcome in decision.outcomes:
        _require_counts(outcome)
    first = decision.outcomes[0]
    # A weight counts as so many rows; but weights that were scaled down must not drown in the added rows.
    are_rates = first.held_out is not None and first.run.class_weight is not None
    counts = {id(each): each.plain_counts if are_rates else each.counts for each in decision.outcomes}
    row = min(Fraction(1), Fraction(sum(map(sum, counts[id(first)])), max(1, first.run.examples)) or Fraction(1))
    # Where a rule is wrong, or none applies, the row's own concept has probably missed it.
    missed = dict.fromkeys(decision.labels, row)
    if len(decision.outcomes) > 1:
        missed |= {outcome.run.target.positive: row + _missed(outcome) for outcome in decision.outcomes}

    spread_out = partial(_spread, leads=not are_rates)

    def spread(branch: Branch) -> dict[str, float]:
        others = {label: weight for label, weight in missed.items() if label != branch.label}
        if branch.source is None:
            return spread_out(branch.label, missed[branch.label] / sum(missed.values()), others)
        outcome, case = branch.source
        if many := outcome.run.target.many:
            rows = {label: weight + row for label, weight in zip(many, counts[id(outcome)][case], strict=True)}
            total = sum(rows.values())
            return spread_out(branch.label, rows.pop(branch.label) / total, rows)
        positive, negative = counts[id(outcome)][case]
        right = positive if branch.label == outcome.run.target.positive else negative
        return spread_out(branch.label, (right + row) / (positive + negative + 2 * row), others)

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
    if list(map(len, found.counts)) != [len(found.run.target.rulings)] * len(found.concept.cases()):
        raise InputError("the result is damaged: its counts are not those of its rules")


def _missed(found: Found) -> Amount:
    cases = zip(found.concept.cases(), found.counts, strict=True)
    return sum(positive for case, (positive, _) in cases if not case.verdict)


def _spread(label: str, share: Fraction, others: Mapping[str, Fraction], leads: bool) -> dict[str, float]:
    """The label gets its share, and the others divide the rest in proportion."""
    if not others:
        return {label: 1.0}
    total, rival = sum(others.values()), max(others.values())
    ahead = math.floor(_MILLION * rival / (total + rival)) * leads + 1
    own = min(max(round(_MILLION * share), ahead), _MILLION - 1)
    rest = (_MILLION - own) / _MILLION
    return {label: own / _MILLION} | {other: rest * float(weight / total) for other, weight in others.items()}
