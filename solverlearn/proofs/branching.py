"""Checking a lower bound on a set cover: a tree of cases, with whole weights on the rows at each node.

Whatever the weights, a cover costs at least their sum, plus for each of its columns the cost less the weight that it
covers. So a node is closed if that is too much even with every column that would lower it, and a column is ruled out
below a node if it alone would make it too much.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from solverlearn.classes.saved import typed
from solverlearn.core.deadline import Deadline

_MOST = 2**62


def bound_shown(
    evidence: Mapping[str, Any], columns: Sequence[Sequence[int]], costs: Sequence[int], rows: int, deadline: Deadline
) -> int:
    """The least cost of covering the rows, as far as the evidence shows. Raises ValueError where it fails.

    Each column lists its rows, ascending. The `blocks` take the rows in turn, and no column may reach into two.
    """
    start = total = 0
    for block in typed(evidence["blocks"], list):
        stop, bound = start + typed(block["rows"], int), typed(block["bound"], int)
        own = [number for number, covered in enumerate(columns) if covered and start <= covered[0] < stop]
        if not start <= stop <= rows or any(columns[number][-1] >= stop for number in own):
            raise ValueError("the blocks are not independent")
        scale = typed(evidence["scale"], int)
        if scale < 1 or min(costs, default=0) < 0 or scale * (sum(costs) + abs(bound)) > _MOST:
            raise ValueError("the scale is out of range")
        matrix = {number: [row - start for row in columns[number]] for number in own}
        for _ in _walk(
            typed(block["tree"], list), matrix, [scale * costs[n] for n in own], stop - start, scale * (bound - 1)
        ):
            deadline.check()
        start, total = stop, total + bound
    return total


def _walk(tree: list[Any], matrix: dict[int, list[int]], prices: list[int], rows: int, most: int) -> Iterator[None]:
    """See that no cover costs `most` or less. The tree is in preorder, and the case with the column comes first."""
    place = {number: index for index, number in enumerate(matrix)}
    entries = np.array([row for covered in matrix.values() for row in covered], np.intp)
    ends = np.cumsum([0, *map(len, matrix.values())])
    cases = [(np.zeros(len(matrix), np.int64), np.ones(len(matrix), np.int64))]
    for node in tree:
        least, greatest = cases.pop()
        weights = [typed(weight, int) for weight in node["weights"]]
        if len(weights) != rows or min(weights, default=0) < 0 or sum(weights) * (len(matrix) + 1) > _MOST:
            raise ValueError("the weights are out of range")
        carried = np.diff(np.append(0, np.array(weights, np.int64)[entries].cumsum())[ends])
        reduced = np.array(prices, np.int64) - carried
        spare = most - sum(weights) - int(np.minimum(least * reduced, greatest * reduced).sum())
        if "column" in node:
            column = place[typed(node["column"], int)]
            greatest = np.where(reduced > max(0, spare), least, greatest)
            for value in (0, 1):
                cases.append((least.copy(), greatest.copy()))
                cases[-1][0][column] = cases[-1][1][column] = value
        elif spare >= 0:
            raise ValueError("a leaf leaves room for a cheaper cover")
        yield
    if cases:
        raise ValueError("a case is left open")
