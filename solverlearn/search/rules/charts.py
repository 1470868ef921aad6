"""Error-free problems that are set covers once their columns are listed: terms over the positives, or a conjunction's
variables over the negatives. `search/covering` solves them, and `proofs/covers.py` checks the evidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain
from operator import and_
from typing import Any

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.bits import Bits
from solverlearn.core.problem import LITERALS, SIZE, Cost
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.compiling import is_compiled
from solverlearn.search.covering.set_cover import Proof, SetCover
from solverlearn.search.state import SearchState
from solverlearn.solvers.covering import SideCap

_ROWS_A_ROUND = 200
_BYTES_A_WEIGHT = 5


@dataclass(frozen=True)
class Columns:
    """For each, the rows that it covers and its number of literals. `cap` is on the measure that is not `counted`."""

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


def cover_lazily(
    state: SearchState,
    columns: Columns,
    wanted: Bits,
    first_rows: Sequence[int],
    offer: Callable[[list[int]], None],
    prove: Callable[[SetCover, list[int]], None],
    enough: float = np.inf,
) -> Slices:
    """Solve for a few of the wanted rows, and add the hardest that the answer misses, until it misses none.

    `offer` gets each new choice of columns, which may still miss some; `prove` each rise of the bound, with the rows.
    """
    holders, cap = bits.transpose(columns.covers, wanted.bit_length()), columns.side_cap
    rows: list[int] = []
    missed, cover, proved = wanted, None, 0

    def report(cover: SetCover, slices: Slices) -> Sliced[bool]:
        """Whether the cover is still of any use."""
        nonlocal proved
        upper = None
        for effort in chain([0.0], slices, [0.0]):
            if cover.upper != upper:
                upper = cover.upper
                offer(cover.best)
            if cover.lower > proved:
                proved = cover.lower
                prove(cover, rows)
            if state.closed or state.lower >= enough:
                return False
            yield effort
        return cover.upper < enough

    while missed:
        hardest = sorted(bits.members(missed), key=lambda row: holders[row].bit_count())[:_ROWS_A_ROUND]
        rows = [*rows, *(hardest if rows or not first_rows else first_rows)]
        cover = yield from SetCover.of([bits.members(holders[row]) for row in rows], columns.costs, cover, cap)
        enough = min(enough, state.upper or enough)
        if not (yield from report(cover, cover.solve(state.deadline, enough, ready=partial(is_compiled, state)))):
            return
        missed = reduce(and_, (~columns.covers[column] for column in cover.best), wanted)
