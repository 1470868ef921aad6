"""Checkers of lower bounds on an OR of ANDs of variables. Sets of rows are Python integers."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations


def is_clique(columns: Sequence[int], negatives: int, members: Sequence[int]) -> bool:
    """Whether every two members conflict: the variables true on both accept a negative."""
    true_on = {row: {v for v, column in enumerate(columns) if column >> row & 1} for row in members}
    for a, b in combinations(members, 2):
        accepted = negatives
        for variable in true_on[a] & true_on[b]:
            accepted &= columns[variable]
        if not accepted:
            return False
    return len(true_on) == len(members)


def no_term_outweighs(
    columns: Sequence[int], negatives: int, weights: Mapping[int, int], allowance: int, per_variable: int
) -> bool:
    """Whether each AND that rejects all negatives covers a weight of `allowance + per_variable * length` at most."""
    planes = [
        sum(1 << row for row, weight in weights.items() if weight >> place & 1)
        for place in range(max(weights.values(), default=0).bit_length())
    ]

    def weigh(rows: int) -> int:
        return sum((rows & plane).bit_count() << place for place, plane in enumerate(planes))

    def children(heavy: int, accepted: int, open_columns: list[int], limit: int) -> Iterator[_Node]:
        """Some variable must reject the negative that the fewest can; each branch bars the ones before it."""
        limit += per_variable
        useful = [column for column in open_columns if accepted & ~column and weigh(heavy & column) > limit]
        scarce = _least_rejected(useful, accepted)
        rejecting = sorted((c for c in useful if not c & scarce), key=lambda c: -(heavy & c).bit_count())
        others = [column for column in useful if column & scarce]
        for i, column in enumerate(rejecting):
            yield heavy & column, accepted & column, rejecting[i + 1 :] + others, limit

    weighted = sum(1 << row for row in weights)
    if weigh(weighted) <= allowance:
        return True
    stack: list[Iterator[_Node]] = [iter([(weighted, negatives, list(set(columns)), allowance)])]
    while stack:
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
        elif not node[1]:
            return False
        else:
            stack.append(children(*node))
    return True


_Node = tuple[int, int, list[int], int]


def _least_rejected(columns: Sequence[int], rows: int) -> int:
    """One of the rows that is false in the fewest columns, found by counting in binary across all rows at once."""
    digits = [0] * len(columns).bit_length()
    for column in columns:
        carry, place = rows & ~column, 0
        while carry:
            digits[place], carry = digits[place] ^ carry, digits[place] & carry
            place += 1
    for digit in reversed(digits):
        rows = rows & ~digit or rows
    return rows & -rows
