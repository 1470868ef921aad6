"""Equal rows with different labels, which no concept of any class can get all right."""

from collections.abc import Iterator, Mapping
from typing import Any

from solverlearn.core import bits
from solverlearn.core.board import Board, Caps, Goal
from solverlearn.core.outcome import Certificate
from solverlearn.core.tables import Table

KIND = "clash"


def clashes(table: Table) -> Iterator[tuple[list[int], list[int]]]:
    """The positives and the negatives of each group of equal rows that has both, the lighter side first."""
    labels, weights = table.labels.tolist(), table.sample.weights.array(table.count)
    for rows in table.equal_rows():
        if len(rows) > 1 and len({labels[row] for row in rows}) > 1:
            sides = ([row for row in rows if labels[row] == label] for label in (True, False))
            lighter, heavier = sorted(sides, key=lambda side: int(weights[side].sum()))
            yield lighter, heavier


def outvoted(table: Table) -> bits.Bits:
    """The lightest rows without which nothing clashes."""
    return bits.of(row for lighter, _ in clashes(table) for row in lighter)


def first_clash(table: Table) -> Certificate | None:
    for lighter, heavier in clashes(table):
        reason = "These rows are equal in every feature but have different labels."
        return Certificate(tuple(sorted([lighter[0], heavier[0]])), reason, KIND)
    return None


def settle_clashes(table: Table, board: Board) -> None:
    """Bound the errors from below by the clashes."""
    if board.caps.errors == 0:
        if certificate := first_clash(table):
            board.refute(lambda: certificate)
        return
    found = list(clashes(table))
    unavoidable = table.sample.weights.total(bits.of(row for lighter, _ in found for row in lighter))

    def grounds() -> Certificate:
        rows = tuple(sorted(row for sides in found for side in sides for row in side))
        return Certificate(rows, "Equal rows with different labels force more errors than are allowed.", KIND)

    if board.goal is Goal.ERRORS:
        board.prove(unavoidable, grounds)
    elif board.caps.errors is not None and unavoidable > board.caps.errors:
        board.refute(grounds)


def check_clashes(table: Table, evidence: Mapping[str, Any], caps: Caps) -> bool:
    return caps.errors is not None and table.sample.weights.total(outvoted(table)) > caps.errors
