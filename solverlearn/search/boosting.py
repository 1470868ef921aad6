"""AdaBoost, with the best single literal as its weak learner.

Freund and Schapire, "A decision-theoretic generalization of on-line learning and an application to boosting", Journal
of Computer and System Sciences 55, 1997.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Flags
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import Floats
from solverlearn.core.expression import TRUE, Coordinate, Expression, Linear, Literal, negate
from solverlearn.core.outcome import Step
from solverlearn.core.phrases import counted, worded
from solverlearn.core.tables import BitTable
from solverlearn.search.state import SearchState

_LEAST_EDGE = 1e-4
"""With no more edge than this, a fit would take some hundred million rounds."""
_MOST_ROUNDS = 100_000
_LEAST_MARGIN = 1e-9
_BLOCK_CELLS = 1 << 24
_ROUNDS_SHOWN_OF_A_FAILURE = 50


class _Round(NamedTuple):
    """The weak learner's choice errs on 1/2 - `edge` of the rows' weight; after it, the vote errs on `wrong` rows."""

    choice: Expression
    edge: float
    vote: float
    wrong: int


class _WeakLearner:
    def __init__(self, table: BitTable, deadline: Deadline) -> None:
        self._table, self._deadline = table, deadline
        self.columns = [table.everything, *table.columns]
        """The constant comes first."""
        self._step = max(1, _BLOCK_CELLS // max(1, table.count))
        self._first_block = self._block(0)

    def best(self, signed: Floats) -> tuple[int, float]:
        """The column that agrees or disagrees most with the weighted labels, and its correlation with them."""
        passing = [self._first_block @ signed]
        for start in range(self._step, len(self.columns), self._step):
            passing.append(self._block(start) @ signed)
        correlations = 2 * np.concatenate(passing) - signed.sum()
        column = int(np.abs(correlations).round(12).argmax())  # Rounded, so that ties fall alike on every machine.
        return column, float(correlations[column])

    def _block(self, start: int) -> Floats:
        self._deadline.check()
        return bits.to_flags(self.columns[start : start + self._step], self._table.count).astype(np.float64)


def boost(state: SearchState) -> None:
    """Offer a halfspace over literals if the rounds reach one that fits. Failure proves nothing."""
    table = state.table
    rounds: list[_Round] = []
    try:
        weights = _separating_weights(table, state.deadline, rounds)
        if weights is not None and (halfspace := _rounded(table, weights)):
            state.offer(halfspace)
    finally:
        state.context.problem_size["rounds"] = len(rounds)
        state.context.explain(lambda: _rounds_step(rounds, state.incumbent is not None))


def _separating_weights(table: BitTable, deadline: Deadline, rounds: list[_Round]) -> Floats | None:
    """A weight for each variable, such that every positive outscores every negative."""
    learner, signs = _WeakLearner(table, deadline), np.where(table.labels, 1.0, -1.0)
    choices, prior = [TRUE, *table.variables], table.sample.weights.array(table.count).clip(1)
    weights, scores = np.zeros(len(choices)), np.zeros(table.count)
    while _margin(scores, table.labels) < _LEAST_MARGIN:
        deadline.check()
        margins = signs * scores
        distribution = prior * np.exp(margins.min() - margins)
        column, correlation = learner.best(signs * distribution / distribution.sum())
        if abs(correlation) / 2 < _LEAST_EDGE or len(rounds) == _MOST_ROUNDS:
            return None
        vote = math.atanh(correlation * (1 - _LEAST_MARGIN))
        weights[column] += vote
        scores += np.where(bits.unpack(learner.columns[column], table.count), vote, -vote)
        choice = choices[column] if vote > 0 else negate(choices[column])
        rounds.append(_Round(choice, abs(correlation) / 2, abs(vote), int(np.count_nonzero(signs * scores <= 0))))
    return weights[1:]


def _margin(scores: Floats, labels: Flags) -> float:
    return float(scores[labels].min(initial=math.inf) - scores[~labels].max(initial=-math.inf))


def _rounded(table: BitTable, weights: Floats) -> Linear | None:
    """The weights as whole numbers, at the coarsest scale that still separates the labels."""
    if not table.positives or not table.negatives:
        return Linear((), Fraction(-1 if table.positives else 1))
    used = np.flatnonzero(weights).tolist()
    matrix = bits.to_flags([table.columns[variable] for variable in used], table.count)
    largest = 1
    while largest * len(used) < 2**52:  # So far, sums of whole floats are exact.
        whole = np.rint(weights[used] * largest / np.abs(weights).max())
        scores = whole @ matrix
        if _margin(scores, table.labels) > 0:
            pairs = ((table.variables[v], Fraction(int(weight))) for v, weight in zip(used, whole, strict=True))
            between = Fraction(int(scores[table.labels].min() + scores[~table.labels].max()), 2)
            return Linear(tuple((_coordinate(literal), weight) for literal, weight in pairs if weight), between)
        largest += 1 + largest // 16
    return None


def _coordinate(variable: Expression) -> Coordinate:
    """A 0/1 column is a coordinate by itself."""
    assert isinstance(variable, Literal)
    return variable.feature if isinstance(variable.value, int) else variable


def _rounds_step(rounds: Sequence[_Round], fits: bool) -> Step:
    lines = [
        (f"{number:,}", worded(choice), f"{edge:.4f}", f"{vote:.3f}", f"{wrong:,}")
        for number, (choice, edge, vote, wrong) in enumerate(rounds, 1)
        if fits or number <= _ROUNDS_SHOWN_OF_A_FAILURE or number.bit_count() == 1 or number == len(rounds)
    ]
    ending = "a threshold on the votes fits; they are then rounded" if fits else "no threshold on the votes fits"
    text = (
        "Each round takes the literal that errs on the least weight, 1/2 - edge, and shifts weight to its errors. "
        f"After {counted(len(rounds), 'round')}, {ending}:"
    )
    return Step(text, (("round", "literal", "edge", "vote", "rows wrong"), *lines) if lines else ())
