"""Checking a lower bound on a set cover: a tree of cases, with whole weights on the rows at each node.

Whatever the weights, a cover costs at least their sum, plus for each of its columns the cost less the weight that it
covers. So a node is closed if that is too much even with every column that would lower it, and a column is ruled out
below a node if it alone would make it too much. Where the size or the literals are `capped`, a node may also put a
`price` on each unit of those, and gives back what the cap would cost.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from solverlearn.classes.saved import typed
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Constraints

_MOST = 2**61


def affordable(prices: Mapping[str, Any], caps: Constraints) -> int:
    """The most that a concept within the caps can cost, at the prices `per_term` and `per_literal`."""
    priced = (typed(prices["per_term"], int), caps.size), (typed(prices["per_literal"], int), caps.literals)
    if any(price < 0 or (price and cap is None) for price, cap in priced):
        raise ValueError("a price is negative, or on something without a cap")
    return sum(price * (cap or 0) for price, cap in priced)


def exceeds_caps(
    evidence: Mapping[str, Any],
    columns: Sequence[Sequence[int]],
    lengths: Sequence[int],
    rows: int,
    caps: Constraints,
    deadline: Deadline,
) -> bool:
    """Whether no columns within the caps cover the rows, by the evidence's prices. Each has so many literals."""
    most = affordable(evidence, caps)
    costs = [evidence["per_term"] + evidence["per_literal"] * length for length in lengths]
    sides = {None: None, "size": ([1] * len(lengths), caps.size), "literals": (lengths, caps.literals)}
    return bound_shown(evidence, columns, costs, rows, deadline, sides[evidence.get("capped")]) > most


def bound_shown(
    evidence: Mapping[str, Any],
    columns: Sequence[Sequence[int]],
    costs: Sequence[int],
    rows: int,
    deadline: Deadline,
    side: tuple[Sequence[int], int | None] | None = None,
) -> int:
    """The least cost of covering the rows, as far as the evidence shows. Raises ValueError where it fails.

    Each column lists its rows, ascending. The `blocks` take the rows in turn, and no column may reach into two.
    `side` gives each column a size, which is not negative, and a cap on their sum.
    """
    sizes, cap = side or ([0] * len(columns), 0)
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
        prices, capped = [scale * costs[number] for number in own], ([sizes[number] for number in own], typed(cap, int))
        for _ in _walk(typed(block["tree"], list), matrix, prices, capped, stop - start, scale * (bound - 1)):
            deadline.check()
        start, total = stop, total + bound
    return total


def _walk(
    tree: list[Any],
    matrix: dict[int, list[int]],
    prices: list[int],
    capped: tuple[list[int], int],
    rows: int,
    most: int,
) -> Iterator[None]:
    """See that no cover costs `most` or less. The tree is in preorder, and the case with the column comes first."""
    place = {number: index for index, number in enumerate(matrix)}
    entries = np.array([row for covered in matrix.values() for row in covered], np.intp)
    ends = np.cumsum([0, *map(len, matrix.values())])
    sizes, cap = capped
    cases = [(np.zeros(len(matrix), np.int64), np.ones(len(matrix), np.int64))]
    for node in tree:
        least, greatest = cases.pop()
        weights = [typed(weight, int) for weight in node["weights"]]
        if len(weights) != rows or min(weights, default=0) < 0 or sum(weights) * (len(matrix) + 1) > _MOST:
            raise ValueError("the weights are out of range")
        if not 0 <= (price := typed(node.get("price", 0), int)) <= _MOST // (sum(sizes) + 1):
            raise ValueError("the price is out of range")
        carried = np.diff(np.append(0, np.array(weights, np.int64)[entries].cumsum())[ends])
        reduced = np.array(prices, np.int64) + price * np.array(sizes, np.int64) - carried
        spare = most + price * cap - sum(weights) - int(np.minimum(least * reduced, greatest * reduced).sum())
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
