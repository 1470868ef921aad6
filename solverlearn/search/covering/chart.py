"""Charts: set covers whose rows are listed only as far as the answer needs (row generation).

A bound on covering some of the rows holds for all of them. If the best cover of those misses others, some of these
join the chart; if it misses none, it is the answer. Every search that calls the set-cover solver does so in this way.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import and_
from typing import Any

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import LITERALS, SIZE, Cost
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.covering.set_cover import Proof, SetCover
from solverlearn.search.state import SearchState
from solverlearn.solvers.highs import SideCap

ROWS_A_ROUND = 200
_BYTES_A_WEIGHT = 5


class Chart(ABC):
    """What the rows and columns of a set cover stand for, and what is done with its covers and bounds."""

    cap: SideCap | None = None
    lower: float = 0
    """The best bound so far. It is infinite if some row has no column."""
    rest = 0.2
    """The effort of solving between two attempts, so that a stream of better covers is tried only now and then."""

    @abstractmethod
    def matrix(self) -> tuple[Sequence[Collection[int]], Sequence[int]]:
        """The columns that cover each row so far, and the cost of each column."""

    @abstractmethod
    def attempt(self, columns: list[int]) -> Sliced[list[int]]:
        """Offer what these columns give, and return some rows that they miss."""

    @abstractmethod
    def extend(self, rows: list[int]) -> Sliced[bool]:
        """Take in rows that were missed. False if none of them could be."""

    @abstractmethod
    def prove(self, cover: SetCover) -> None:
        """Pass on the cover's bound, which has risen."""

    def enough(self) -> float:
        """A bound beyond which nobody needs to know more."""
        return math.inf

    def solve(self, deadline: Deadline) -> Slices:
        """When it ends the bound has met a whole cover or is enough, unless the chart or a tree outgrew memory."""
        cover = None
        while all((matrix := self.matrix())[0]):
            cover = yield from SetCover.of(*matrix, cover, self.cap)
            missed = yield from self._until_rows_are_missed(cover, deadline)
            if not (missed and (yield from self.extend(missed))):
                return
        self.lower = math.inf

    def _until_rows_are_missed(self, cover: SetCover, deadline: Deadline) -> Sliced[list[int]]:
        tried, rest, enough = None, self.rest, self.enough()
        for effort in chain([0.0], cover.solve(deadline, enough), [None]):
            yield effort or 0.0
            rest -= effort or 0.0
            if cover.lower > self.lower:
                self.lower = cover.lower
                self.prove(cover)
            if cover.upper != tried and (effort is None or rest <= 0 or (tried is None and cover.bounded)):
                tried, missed = cover.upper, (yield from self.attempt(cover.best))
                if missed and cover.lower < enough:
                    return missed
                rest = self.rest
            if cover.lower >= enough:
                break
        return []


@dataclass(frozen=True)
class Columns:
    """Terms over a table's positives, or a conjunction's variables over its negatives.

    For each there are the rows that it covers and its number of literals. `cap` limits the measure not `counted`.
    """

    covers: Sequence[Bits]
    lengths: Sequence[int]
    counted: Cost
    cap: int | None = None

    @property
    def costs(self) -> Sequence[int]:
        return self.lengths if self.counted == LITERALS else [1] * len(self.covers)

    @property
    def side_cap(self) -> SideCap | None:
        """Its penalty is more than any cover within the cap costs."""
        if self.cap is None:
            return None
        sizes = [1] * len(self.covers) if self.counted == LITERALS else self.lengths
        return SideCap(np.array(sizes, np.int64), self.cap, 1 + self.cap * max(self.costs))

    def evidence(self, proof: Proof, rows: Sequence[int], among: Sequence[int]) -> dict[str, Any] | None:
        """None if it is too long. The cover had these `rows`, and the certificate has those `among`, ascending."""
        if proof.weights * _BYTES_A_WEIGHT > limits.PROOF_BYTES:
            return None
        charted, counts_literals = [rows[row] for row in proof.rows], self.counted == LITERALS
        lengths_count = counts_literals or self.cap is not None
        covers = [self.covers[column] for column in proof.columns]
        width = max([0, *(row + 1 for row in charted), *map(int.bit_length, covers)])
        return {
            "rows": np.searchsorted(among, charted).tolist(),
            "columns": list(map(bits.members, bits.select(covers, width, charted))),
            "literals": [self.lengths[column] if lengths_count else 0 for column in proof.columns],
            "per_term": int(not counts_literals),
            "per_literal": int(counts_literals),
            "capped": None if self.cap is None else (SIZE if counts_literals else LITERALS).name,
            **proof.evidence(),
        }


@dataclass
class TableChart(Chart):
    """Columns that are to cover the `wanted` rows of a table. The rows that the fewest columns cover join first."""

    state: SearchState
    columns: Columns
    wanted: Bits
    rows: Sequence[int]
    """Those of the chart so far."""
    offer: Callable[[list[int]], None]
    """It gets each choice of columns that is tried, which may still miss some rows."""
    on_bound: Callable[[SetCover, Sequence[int]], None]
    """It gets each rise of the bound, with the chart's rows."""
    most: float = math.inf
    """A bound that is enough, whatever the state's best concept costs."""

    def __post_init__(self) -> None:
        self.cap = self.columns.side_cap
        self._holders = bits.transpose(self.columns.covers, self.wanted.bit_length())

    def matrix(self) -> tuple[list[list[int]], Sequence[int]]:
        return [bits.members(self._holders[row]) for row in self.rows], self.columns.costs

    def attempt(self, columns: list[int]) -> Sliced[list[int]]:
        self.offer(columns)
        yield 0.0
        missed = reduce(and_, (~self.columns.covers[column] for column in columns), self.wanted)
        return sorted(bits.members(missed), key=lambda row: self._holders[row].bit_count())[:ROWS_A_ROUND]

    def extend(self, rows: list[int]) -> Sliced[bool]:
        self.rows = [*self.rows, *rows]  # A new list, since a certificate may hold the old one.
        yield 0.0
        return True

    def prove(self, cover: SetCover) -> None:
        self.on_bound(cover, self.rows)

    def enough(self) -> float:
        return min(self.most, self.state.upper or math.inf)
