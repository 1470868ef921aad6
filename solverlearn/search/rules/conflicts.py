"""Which positives conflict: no term takes both without taking a negative."""

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.search.rules.covering import Covering
from solverlearn.search.state import SearchState

_NEAREST = 96
_CHEAP_LITERALS = 2_000
_MOST_WORDS = 50_000


class Conflicts(dict[int, Bits]):
    """For a positive, others that surely conflict with it, worked out on demand from its nearest negatives."""

    def __init__(self, state: SearchState) -> None:
        self._instance = instance = state.shared(Covering).instance
        self._by_word = np.ascontiguousarray(instance.positives.column_words.T)
        self._effort = 0.0

    def spent(self) -> float:
        """The effort since this was last asked."""
        effort, self._effort = self._effort, 0.0
        return effort

    def __missing__(self, positive: int) -> Bits:
        """A partner must share, for each negative, one of the literals that reject it."""
        positives, negatives = self._instance.positives, self._instance.negatives
        distances = negatives.distances(positives.rows[positive])
        # Which of equally near ones come first is chance, so those that are cheap to take are all taken.
        counts = np.bincount(distances)
        wanted = max(_NEAREST, counts[(counts * np.arange(len(counts))).cumsum() <= _CHEAP_LITERALS].sum())
        nearest = distances.argpartition(min(wanted, len(distances) - 1))[:wanted]
        rejecting = positives.row_words[positive] & ~negatives.row_words[nearest]
        literals = np.flatnonzero(bits.words_to_flags(rejecting, self._instance.literals)) % self._instance.literals
        starts = distances[nearest].cumsum() - distances[nearest]
        compatible = np.empty(len(self._by_word), np.uint64)
        step = max(1, _MOST_WORDS // len(literals))
        for at in range(0, len(compatible), step):
            partners = np.bitwise_or.reduceat(self._by_word[at : at + step].take(literals, axis=1), starts, axis=1)
            compatible[at : at + step] = np.bitwise_and.reduce(partners, axis=1)
        self._effort += 5e-5 + negatives.row_words.size * 4e-9 + len(literals) * (1e-8 + len(compatible) * 2e-9)
        self[positive] = positives.everything ^ bits.from_words(compatible[None])[0]
        return self[positive]
