"""A growing pool of maximal terms: ones that cannot take another positive. Some smallest cover uses only these."""

from collections.abc import Sequence

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Words
from solverlearn.core.cubes import Cube
from solverlearn.search.base import Slices
from solverlearn.search.rules import pricing
from solverlearn.search.rules.growth import enrol, grower_for
from solverlearn.search.rules.instance import Instance
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE, Ints

_MOST_BYTES = 150_000_000
_BATCH = 16


class PoolFull(Exception):
    pass


class Pool:
    def __init__(self, instance: Instance, seed: int) -> None:
        self.instance = instance
        self.size = 0
        self._grower = grower_for(instance, seed)
        self.words = np.zeros((0, instance.positives.row_words.shape[1]), np.uint64)
        self.covers = np.zeros((0, len(instance.positives.everything_words)), np.uint64)
        self._holders = np.zeros((len(instance.positives.rows), 0), np.uint64)

    @property
    def holders(self) -> Words:
        """For each positive, the terms that cover it."""
        return self._holders[:, : (self.size + 63) // 64]

    def holders_of(self, groups: Sequence[Sequence[int]]) -> Words:
        """For each group of positives, the terms that cover it all."""
        holders = self.holders[[group[0] for group in groups]]
        for line, group in enumerate(groups):
            if len(group) > 1:
                holders[line] = np.bitwise_and.reduce(self.holders[list(group)], axis=0)
        return holders

    def avoiding(self, groups: Sequence[Sequence[int]]) -> Ints:
        """The terms that cover none of the groups whole."""
        return np.flatnonzero(~bits.words_to_flags(np.bitwise_or.reduce(self.holders_of(groups), axis=0), self.size))

    def terms(self, indices: Sequence[int]) -> list[Cube]:
        return bits.from_words(self.words[list(indices)])

    def add(self, terms: Words) -> Slices:
        for start in range(0, len(terms), 256):
            batch, work = terms[start : start + 256], self._grower.work[0]
            self._make_room(self.size + len(batch) + 1)
            self.size = enrol(self._grower, batch, self.words, self.covers, self._holders, self.size)
            yield 2e-5 + (self._grower.work[0] - work) * SECONDS_PER_STEP

    def complete_above(self, weighted: Sequence[tuple[Bits, int]], allowance: int) -> Slices:
        """Add every maximal term that covers more than `allowance` of these weighted rows."""
        search = pricing.pricing_for(self.instance, weighted, allowance, 0, pricing.UNHELD, _BATCH)
        finished = False
        while not finished:
            work, search.state[pricing.HELD] = search.state[pricing.WORK], self.size
            finished = pricing.price(search, self._holders, SLICE)
            yield 2e-5 + (search.state[pricing.WORK] - work) * SECONDS_PER_STEP
            yield from self.add(search.found[: search.state[pricing.FOUND]])
            search.state[pricing.FOUND] = 0

    def hardest_rows(self) -> list[int]:
        """Positives such that terms of the pool which cover them cover all: those with a minimal set of terms."""
        holders = bits.from_words(self.holders)
        kept: list[int] = []
        implied = 0
        for row in sorted(range(len(holders)), key=lambda row: holders[row].bit_count()):
            if not implied >> row & 1:
                kept.append(row)
                shared = np.bitwise_and.reduce(self.covers[bits.members(holders[row])], axis=0)
                implied |= bits.from_words(shared[None])[0]
        return kept

    def _make_room(self, size: int) -> None:
        if size <= len(self.words):
            return
        more = -(-(2 * size - len(self.words)) // 256) * 256
        if 16 * size * (self.words.shape[1] + 2 * self.covers.shape[1]) > _MOST_BYTES:
            raise PoolFull
        self.words, self.covers = (np.pad(words, ((0, more), (0, 0))) for words in (self.words, self.covers))
        self._holders = np.pad(self._holders, ((0, 0), (0, more // 64)))
