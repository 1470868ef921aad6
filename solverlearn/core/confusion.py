"""Predictions against the true labels."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Confusion:
    """How many rows of the column `target` have each pair of an actual and a predicted label. There is at least one.

    `precision` and `recall` are those of the `positive` label, and None where they would divide by zero. If each
    label has a concept of its own there is no positive one, and they are the means over the labels that occur.
    """

    target: str
    labels: tuple[str, ...]
    """Those that can be predicted."""
    positive: str | None
    counts: Mapping[tuple[str, str], int]

    @property
    def rows(self) -> int:
        return sum(self.counts.values())

    @property
    def errors(self) -> int:
        return sum(count for (actual, predicted), count in self.counts.items() if actual != predicted)

    @property
    def accuracy(self) -> float:
        return (self.rows - self.errors) / self.rows

    @property
    def commonest(self) -> str:
        return self.actual.most_common(1)[0][0]

    @property
    def constant_accuracy(self) -> float:
        """That of always predicting the commonest label of these rows."""
        return self.actual[self.commonest] / self.rows

    @property
    def precision(self) -> float | None:
        return (
            self._mean(map(self.precision_of, self.actual))
            if self.positive is None
            else self.precision_of(self.positive)
        )

    @property
    def recall(self) -> float | None:
        return self._mean(map(self.recall_of, self.actual)) if self.positive is None else self.recall_of(self.positive)

    def precision_of(self, label: str) -> float | None:
        return self._right_among(label, self.predicted[label])

    def recall_of(self, label: str) -> float | None:
        return self._right_among(label, self.actual[label])

    @cached_property
    def actual(self) -> Counter[str]:
        return self._margin(0)

    @cached_property
    def predicted(self) -> Counter[str]:
        return self._margin(1)

    def _margin(self, side: int) -> Counter[str]:
        totals: Counter[str] = Counter()
        for pair, count in sorted(self.counts.items()):
            totals[pair[side]] += count
        return totals

    def _right_among(self, label: str, rows: int) -> float | None:
        return self.counts.get((label, label), 0) / rows if rows else None

    def _mean(self, shares: Iterable[float | None]) -> float:
        """A label that is never predicted has precision 0 here, so that ignoring it cannot raise the mean."""
        return sum(share or 0 for share in shares) / len(self.actual)
