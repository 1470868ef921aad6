"""Weighing what many variables keep of a set of rows, by counting bits."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Words
from solverlearn.core.tables import BitTable

Ints = NDArray[np.int64]

_WORDS_A_SCAN = 600_000
_FEWEST_CANDIDATES = 200
_NOVEL_SHARE = 0.02
_BLOCK = 1024


def layers_of(weights: Ints) -> tuple[Words, Ints]:
    """Sets of rows with an amount each, such that a row's weight is the sum of the amounts of its sets."""
    amounts = np.unique(weights[weights > 0])
    digits = int(weights.max(initial=0)).bit_length()
    if len(amounts) <= digits:
        return bits.flags_to_words(weights == amounts[:, None]), amounts
    amounts = 1 << np.arange(digits, dtype=np.int64)
    return bits.flags_to_words(weights & amounts[:, None] != 0), amounts


class Scoring:
    """The rows' weights as `layers`, whose `amounts` are above zero for positives and then below it for negatives."""

    def __init__(self, table: BitTable) -> None:
        self._table = table
        weights = table.sample.weights.array(table.count)
        (good, gains), (bad, losses) = layers_of(weights * table.labels), layers_of(weights * ~table.labels)
        self.layers, self.amounts = np.concatenate([good, bad]), np.concatenate([gains, -losses])
        self.work = 0
        """The words that `kept` has read."""

    def kept(self, candidates: Ints, rows: Bits) -> tuple[Ints, Ints]:
        """The weight of the positives, and of the negatives, among these rows on which each candidate is true."""
        masks = self.layers & bits.to_words([rows], self._table.count)
        layer, word = np.nonzero(masks)
        counts = np.bitwise_count(self._table.words[candidates].take(word, axis=1) & masks[layer, word])
        amounts = self.amounts[layer]
        split = np.count_nonzero(amounts > 0)
        self.work += counts.size
        return counts[:, :split] @ amounts[:split], counts[:, split:] @ -amounts[split:]

    def candidates(self, rng: "np.random.Generator", in_use: Sequence[int] = ()) -> Ints:
        """All variables if a scan can afford them; else a spread of them, and some near to those in use."""
        count = len(self._table.columns)
        room = max(_FEWEST_CANDIDATES, _WORDS_A_SCAN // max(1, self.layers.size))
        if count <= room:
            return np.arange(count)
        spread = np.searchsorted(self._novelty, (np.arange(room) + rng.random()) * (self._novelty[-1] / room))
        near = rng.choice(in_use, room // 8) + rng.integers(-4, 5, room // 8) if in_use else spread
        return np.unique(np.concatenate([spread, near]).clip(0, count - 1))

    @cached_property
    def _novelty(self) -> NDArray[np.float64]:
        """A running total of how far each variable is from the one before. Close thresholds count for little."""
        words, most = self._table.words, 1 + _NOVEL_SHARE * self._table.count
        later, earlier = words[1:], words[:-1]
        steps = [
            np.bitwise_count(later[start : start + _BLOCK] ^ earlier[start : start + _BLOCK]).sum(axis=1)
            for start in range(0, len(later), _BLOCK)
        ]
        return np.cumsum(np.concatenate([[most], *steps]).clip(0.1, most))
