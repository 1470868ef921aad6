"""The cheapest columns that cover every row: reduce, then close each block by local search and branch and bound."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from solverlearn.core.deadline import Deadline
from solverlearn.jit.kernel import Kernel
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.covering.block import SCALE, Block
from solverlearn.search.covering.branch_and_bound import BranchAndBound
from solverlearn.search.covering.reduction import reduce_to_core
from solverlearn.search.kernels import swapping
from solverlearn.search.kernels.words import SECONDS_PER_STEP, SLICE
from solverlearn.solvers.covering import SideCap

_Ready = Callable[[Kernel[..., Any]], bool]

_BEFORE_KERNELS = 0.3
_PATIENCE = 0.3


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
        essential, cores = yield from reduce_to_core(holders, costs, costs if cap is None else cap.sizes.tolist())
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

    def solve(self, deadline: Deadline, enough: float = math.inf, ready: _Ready = lambda kernel: True) -> Slices:
        """When it ends the bound has met the cover or is `enough`, unless a tree outgrew memory.

        The smallest block goes first. The local search joins in only once its kernel is `ready`.
        """
        self._share(enough)
        trees = [(block, BranchAndBound(block, deadline)) for block in self.blocks if not block.closed]
        for block, tree in trees:
            yield from _beside_swapping(tree.root(), block, ready)
        self.bounded = True
        self._share(enough)
        yield 0.0
        searches = {_beside_swapping(tree.search(), block, ready): 0.0 for block, tree in trees}
        while searches:
            search = min(searches, key=searches.__getitem__)
            if (effort := next(search, None)) is None:
                del searches[search]
            else:
                searches[search] += effort
                yield effort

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
        """As `proofs.branching` reads it. The essential rows make the first block."""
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


def _beside_swapping(exact: Slices, block: Block, ready: _Ready) -> Slices:
    """Where columns cost the same, the local search takes turns with the exact one, and fewer while it finds
    nothing."""
    credit, idle, moves = -_BEFORE_KERNELS, 0.0, _swap(block) if block.uniform else None
    for effort in exact:
        yield effort
        credit += effort
        if moves and credit > 0 and not ready(swapping.swap):
            credit = 0.0
        while moves and credit > 0 and not block.closed:
            upper, step = block.upper, next(moves)
            idle = idle + step if block.upper == upper else 0.0
            credit -= step * (0.5 + idle / (_PATIENCE + 5e-6 * len(block.entries)))
            yield step
        if block.closed:
            return


def _swap(block: Block) -> Slices:
    swaps = swapping.swaps_among(block.starts, block.entries, len(block.rows), 0)
    while True:
        work = swaps.state[swapping.WORK]
        if swapping.swap(swaps, max(1, block.upper - 1), SLICE):
            block.offer(swaps.chosen[: swaps.state[swapping.SIZE]].tolist())
        yield 1e-4 + (swaps.state[swapping.WORK] - work) * SECONDS_PER_STEP
