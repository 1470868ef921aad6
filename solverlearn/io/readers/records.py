"""From rows of text to columns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count, islice

import numpy as np

from solverlearn.core import limits
from solverlearn.core.column import Codes
from solverlearn.core.tabular.cells import Cells, cleaned, code_type

Record = tuple[int, list[str]]
"""The line on which a row starts, and its cells."""

_BLOCK_CELLS = 100_000


def require_room(rows: int, columns: int) -> None:
    limits.require(columns, limits.COLUMNS, "columns")
    limits.require(rows * columns, limits.CELLS, "cells")


def gathered(records: Iterable[Sequence[str]], width: int) -> list[Cells]:
    """Records of equal length as columns. Only one block of them is in memory at a time."""
    require_room(0, width)
    places: list[dict[str, int]] = [defaultdict(count().__next__) for _ in range(width)]
    blocks: list[list[Codes]] = [[np.empty(0, np.int8)] for _ in range(width)]
    remaining, rows = iter(records), 0
    while block := list(islice(remaining, max(32, _BLOCK_CELLS // width))):
        rows += len(block)
        require_room(rows, width)
        for place, coded, cells in zip(places, blocks, zip(*block, strict=True), strict=True):
            codes = np.fromiter(map(place.__getitem__, cells), np.int32, len(cells))
            coded.append(codes.astype(code_type(len(place)), copy=False))
    return [
        Cells([cleaned(text) for text in place], np.concatenate(coded))
        for place, coded in zip(places, blocks, strict=True)
    ]
