"""From a covering problem to its cyclic core: essential columns, dominated rows and columns, and independent blocks.

These are the reductions of Quine and McCluskey. They need no record in a proof: on the rows that stay, every column is
still within one that stays and costs no more.
"""

from collections.abc import Collection, Iterator, Sequence

from solverlearn.search.base import Sliced

Holders = dict[int, set[int]]
"""For each row, the columns that cover it."""

_ENTRY_SECONDS = 1.2e-7
_ENTRIES_A_SLICE = 100_000


def reduce_to_core(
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
