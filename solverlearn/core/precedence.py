"""How one concept for each label makes one prediction.

A row that several concepts accept gets the label that was rarest in training, since that concept says the most.
A row that none accepts gets the commonest label. Equally common labels keep their order.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Found


@dataclass(frozen=True)
class Decision:
    """The column `name` is the positive label of the first of `outcomes` to accept a row, or else `default`."""

    name: str
    outcomes: tuple[Found, ...]
    default: str

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys([*(outcome.run.target.positive for outcome in self.outcomes), self.default]))


@dataclass(frozen=True, eq=False)
class Predictions:
    """Row i got `labels[fired[i]]` because of `rules[fired[i]]`. The last rule is the default."""

    rules: Sequence[str]
    labels: Sequence[str]
    fired: NDArray[np.intp]
    contested: int
    """How many rows the concepts of several labels accepted."""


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
