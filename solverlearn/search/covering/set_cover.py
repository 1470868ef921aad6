"""The cheapest columns that cover every row.

The reductions of Quine and McCluskey take out essential columns, and dominated rows and columns. They need no record
in a proof: on the rows that stay, every column is still within one that stays and costs no more. The cyclic core that
is left falls into independent blocks, and each is closed by branch and bound, in turns with a local search.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from solverlearn.core.deadline import Deadline
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.covering import swaps as swapping
from solverlearn.search.covering.branch_and_bound import SCALE, Block, BranchAndBound, Holders
from solverlearn.search.scheduler import Runner, Scheduler
from solverlearn.solvers.highs import SideCap
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE

_BEFORE_SWAPPING = 0.3
_PATIENCE, _PATIENCE_AN_ENTRY = 0.15, 2.5e-6
_ENTRY_SECONDS = 1.2e-7
_ENTRIES_A_SLICE = 100_000


class SetCover:
    """At any moment it has a cover, and a bound with its proof."""

    def __init__(self, essential: dict[int, int], blocks: list[Block], costs: Sequence[int]) -> None:
        self.essential, self.blocks = essential, blocks
        self._essential_costs = [costs[column] for column in essential.values()]
        self.bounded = False
        """Whether every block has had its LP."""

    @classmethod
    def of(
        cls,
        holders: Sequence[Collection[int]],
        costs: Sequence[int],
        earlier: "SetCover | None" = None,
        cap: SideCap | None = None,
    ) -> Sliced["SetCover"]:
        """`holders` lists the columns of each row, at least one. Blocks that an `earlier` problem with fewer rows or
        columns had too keep what was found for them."""
        essential, cores = yield from _cyclic_core(holders, costs, costs if cap is None else cap.sizes.tolist())
        if cap is not None and holders:  # It ties all the blocks together.
            whole = {row: {column} for row, column in essential.items()}
            essential, cores = {}, [whole | {row: columns for core in cores for row, columns in core.items()}]
        known = {(tuple(block.rows), tuple(block.columns)): block for block in (earlier.blocks if earlier else ())}
        liked = set(earlier.best if earlier else ())
        blocks = []
        for rows in sorted(cores, key=len):
            block = known.get((tuple(rows), tuple(sorted(set().union(*rows.values()))))) or Block(rows, costs, cap)
            if not block.closed:
                yield block.cover_greedily(np.array([1.0 + 99 * (column in liked) for column in block.columns]))
            blocks.append(block)
        return cls(essential, blocks, costs)

    @property
    def best(self) -> list[int]:
        return [*self.essential.values(), *(block.columns[column] for block in self.blocks for column in block.best)]

    @property
    def upper(self) -> int:
        return sum(self._essential_costs) + sum(block.upper for block in self.blocks)

    @property
    def lower(self) -> int:
        return sum(self._essential_costs) + sum(block.lower for block in self.blocks)

    def solve(self, deadline: Deadline, enough: float = math.inf) -> Slices:
        """When it ends the bound has met the cover or is `enough`, unless a tree outgrew memory."""
        self._share(enough)
        trees = {block: BranchAndBound(block, deadline) for block in self.blocks if not block.closed}
        yield from _beside_swapping({block: tree.root() for block, tree in trees.items()})
        self.bounded = True
        self._share(enough)
        yield 0.0
        yield from _beside_swapping({block: tree.search() for block, tree in trees.items()})

    def _share(self, enough: float) -> None:
        spare = enough - self.lower
        for block in self.blocks:
            block.enough = block.lower + spare

    def proof(self) -> "Proof":
        return Proof(self)


class Proof:
    """The bound of a set cover as it stands now. `rows` and `columns` are those that the evidence speaks of."""

    def __init__(self, cover: SetCover) -> None:
        self._costs = cover._essential_costs
        self._blocks = [(block, block.lower, block.tree) for block in cover.blocks if block.lower]
        self.rows = [*cover.essential, *(row for block, _, _ in self._blocks for row in block.rows)]
        self.columns = [*cover.essential.values(), *(c for block, _, _ in self._blocks for c in block.columns)]

    @property
    def weights(self) -> int:
        """How many the evidence would hold."""
        return sum(len(block.rows) * len(tree) for block, _, tree in self._blocks)

    def evidence(self) -> dict[str, Any]:
        """As the checker reads it. The essential rows make the first block."""
        start = len(self._costs)
        blocks = [{"rows": start, "bound": sum(self._costs), "tree": [{"weights": [SCALE * c for c in self._costs]}]}]
        for block, lower, tree in self._blocks:
            nodes = [
                {"weights": weights.tolist()}
                | ({} if column is None else {"column": start + column})
                | ({"price": price} if price else {})
                for weights, column, price in tree
            ]
            blocks.append({"rows": len(block.rows), "bound": lower, "tree": nodes})
            start += len(block.columns)
        return {"scale": SCALE, "blocks": blocks}


def _beside_swapping(exact: dict[Block, Slices]) -> Slices:
    """Each block's exact work, in turns. Where its columns cost the same, a local search joins in until that ends."""
    unfinished = set(exact)

    def tasks(block: Block) -> Iterator[Runner]:
        def proving() -> Slices:
            yield from exact[block]
            unfinished.remove(block)

        def handicap() -> float:
            return 1 if block in unfinished and not block.closed else math.inf

        yield Runner(proving(), handicap=handicap)
        if block.uniform:
            patience = _PATIENCE + _PATIENCE_AN_ENTRY * len(block.matrix.entries)
            yield Runner(_swap(block), _BEFORE_SWAPPING, patience, lambda: block.upper, lambda: handicap() / 2)

    scheduler = Scheduler(task for block in exact for task in tasks(block))
    while scheduler.next_effort is not None:
        yield scheduler.take_turn()


def _swap(block: Block) -> Slices:
    swaps = swapping.swaps_among(block.matrix.starts, block.matrix.entries, len(block.rows), 0)
    while True:
        work = swaps.state[swapping.WORK]
        if swapping.swap(swaps, max(1, block.upper - 1), SLICE):
            block.offer(swaps.chosen[: swaps.state[swapping.SIZE]].tolist())
        yield 1e-4 + (swaps.state[swapping.WORK] - work) * SECONDS_PER_STEP


def _cyclic_core(
    holders: Sequence[Collection[int]], costs: Sequence[int], sizes: Sequence[int]
) -> Sliced[tuple[dict[int, int], list[Holders]]]:
    """The rows that only one column is left to cover, each with that column; and the blocks of the rest.

    A column gives way only to one of no greater cost or size. Of equal rows or columns, the first stays.
    """
    matrix = _Reducing(holders)
    essential: dict[int, int] = {}
    while matrix.shrunk_rows or matrix.shrunk_columns:
        for row in sorted(matrix.shrunk_rows, key=lambda row: (len(matrix.rows[row]), row)):
            if len(columns := matrix.rows.get(row, set())) == 1:
                (essential[row],) = columns
                matrix.drop_rows(matrix.columns[essential[row]].copy())
            elif columns:
                matrix.drop_rows(matrix.shared(matrix.columns, columns) - {row})
            yield from matrix.pause()
        matrix.shrunk_rows.clear()
        for column in sorted(matrix.shrunk_columns, reverse=True):
            rows = matrix.columns[column]
            wider = matrix.shared(matrix.rows, rows) - {column} if rows else ()
            if not rows or any(costs[other] <= costs[column] and sizes[other] <= sizes[column] for other in wider):
                matrix.drop_column(column)
            yield from matrix.pause()
        matrix.shrunk_columns.clear()
    yield matrix.entries * _ENTRY_SECONDS
    return essential, list(matrix.blocks())


class _Reducing:
    def __init__(self, holders: Sequence[Collection[int]]) -> None:
        self.rows: Holders = dict(enumerate(map(set, holders)))
        self.columns: dict[int, set[int]] = {column: set() for column in set().union(*holders)}
        for row, columns in self.rows.items():
            for column in columns:
                self.columns[column].add(row)
        self.shrunk_rows, self.shrunk_columns = set(self.rows), set(self.columns)
        """Only a line that has lost an entry can have come to lie within another."""
        self.entries = sum(map(len, holders))
        """How many were touched since the last pause."""

    def pause(self) -> Iterator[float]:
        if self.entries > _ENTRIES_A_SLICE:
            effort, self.entries = self.entries * _ENTRY_SECONDS, 0
            yield effort

    def shared(self, lines: dict[int, set[int]], among: set[int]) -> set[int]:
        shortest, *others = sorted(map(lines.__getitem__, among), key=len)
        self.entries += 10 + len(among) + len(shortest) // 4
        return shortest.intersection(*others)

    def drop_rows(self, rows: set[int]) -> None:
        for row in rows:
            self.entries += len(columns := self.rows.pop(row))
            self.shrunk_columns |= columns
            for column in columns:
                self.columns[column].remove(row)

    def drop_column(self, column: int) -> None:
        self.entries += len(rows := self.columns.pop(column))
        self.shrunk_rows |= rows
        for row in rows:
            self.rows[row].remove(column)

    def blocks(self) -> Iterator[Holders]:
        """This uses the matrix up."""
        for first in sorted(self.rows):
            block, waiting = {}, {first} & self.rows.keys()
            while waiting:
                row = waiting.pop()
                columns = block[row] = self.rows.pop(row)
                waiting.update(other for c in columns for other in self.columns.pop(c, ()) if other in self.rows)
            if block:
                yield dict(sorted(block.items()))
