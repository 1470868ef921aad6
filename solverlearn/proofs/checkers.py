"""Checkers of the evidence that needs no formula. They share no code with a search.

Each is given the table of a certificate's rows, and says whether surely no concept keeps the problem's constraints.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

from solverlearn.classes.saved import typed
from solverlearn.core import bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Problem
from solverlearn.core.tables import BitTable, Table

Evidence = Mapping[str, Any]


def _clash(table: Table, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    return problem.constraints.errors is not None and table.merged.unavoidable > problem.constraints.errors


def must_all_be_right(table: Table, rows: Sequence[int], errors: int | None) -> bool:
    """Whether to get any of the rows wrong, on top of the errors that contradictions force, is to pass the cap."""
    if errors is None or not all(0 <= row < table.count for row in rows):
        return False
    margins = (int(table.merged.margins[table.merged.groups[row]]) * (1 if table.labels[row] else -1) for row in rows)
    return all(margin > 0 and table.merged.unavoidable + margin > errors for margin in margins)


def _forced(table: BitTable, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    caps = problem.constraints
    positives = table.positives
    accepted = table.negatives
    for column in table.columns:
        if not positives & ~column:
            accepted &= column
    return caps.errors == 0 and accepted != 0


def _stuck(table: BitTable, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    caps = problem.constraints
    tests = [table.everything, *filter(None, table.columns)]
    return caps.errors == 0 and all(rows & table.positives and rows & table.negatives for rows in tests)


def _clique(table: BitTable, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    caps = problem.constraints
    members = bits.members(table.positives)
    too_many = caps.size is not None and len(members) > caps.size
    return caps.errors == 0 and too_many and _is_clique(table.columns, table.negatives, members)


def _weights(table: BitTable, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    """If no term carries more than its allowance, then terms within the caps cannot carry the whole weight."""
    caps = problem.constraints
    weights = dict(zip(bits.members(table.positives), evidence["weights"], strict=True))
    per_term, per_literal = evidence["per_term"], evidence["per_literal"]
    if caps.errors != 0 or min(typed(number, int) for number in [per_term, per_literal, *weights.values()]) < 0:
        return False
    if (per_term and caps.size is None) or (per_literal and caps.literals is None):
        return False
    affordable = per_term * (caps.size or 0) + per_literal * (caps.literals or 0)
    return sum(weights.values()) > affordable and _no_term_outweighs(
        table.columns, table.negatives, weights, per_term, per_literal, deadline
    )


def _leaves(table: BitTable, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    """A leaf is an AND of tests and failed tests, so rows that no such AND can take together need a leaf each."""
    caps, depth = problem.constraints, problem.concept_class.parameter
    members = [typed(row, int) for row in evidence["members"]]
    if caps.errors != 0 or not all(0 <= row < table.count for row in members):
        return False
    splits = len(members) - 1
    too_deep = depth is not None and max(0, splits).bit_length() > depth
    too_large = caps.size is not None and 2 * splits + 1 > caps.size
    too_many = caps.literals is not None and splits > caps.literals
    conditions = [*table.columns, *(table.everything ^ column for column in table.columns)]
    return (too_deep or too_large or too_many) and all(
        _is_clique(conditions, table.everything ^ side, [row for row in members if side >> row & 1])
        for side in (table.positives, table.negatives)
    )


def _parity_sum(table: BitTable, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    """Adding all the rows modulo 2 cancels every variable and the constant, but not the label."""
    cancels = all(column.bit_count() % 2 == 0 for column in [table.everything, *table.columns])
    return problem.constraints.errors == 0 and cancels and table.positives.bit_count() % 2 == 1


BY_KIND: dict[str | None, Callable[[Any, Evidence, Problem, Deadline], bool]] = {
    "clash": _clash,
    "forced": _forced,
    "stuck": _stuck,
    "clique": _clique,
    "weights": _weights,
    "leaves": _leaves,
    "parity-sum": _parity_sum,
}


def farkas_residue(vectors: Sequence[Sequence[Fraction]], multipliers: Sequence[Fraction]) -> list[int] | None:
    """The places at which a combination of vectors is not zero; None unless the multipliers are all positive.

    If a · z > 0 for each vector, then z is non-zero at one of those places.
    """
    if not multipliers or len(multipliers) != len(vectors) or min(multipliers) <= 0:
        return None
    return [
        place
        for place, entries in enumerate(zip(*vectors, strict=True))
        if sum(multiplier * entry for multiplier, entry in zip(multipliers, entries, strict=True))
    ]


def _is_clique(columns: Sequence[int], negatives: int, members: Sequence[int]) -> bool:
    """Whether every two members conflict: the variables true on both accept a negative."""
    true_on = {row: {v for v, column in enumerate(columns) if column >> row & 1} for row in members}
    for a, b in combinations(members, 2):
        accepted = negatives
        for variable in true_on[a] & true_on[b]:
            accepted &= columns[variable]
        if not accepted:
            return False
    return len(true_on) == len(members)


def _no_term_outweighs(
    columns: Sequence[int],
    negatives: int,
    weights: Mapping[int, int],
    allowance: int,
    per_variable: int,
    deadline: Deadline,
) -> bool:
    """Whether each AND that rejects all negatives covers a weight of `allowance + per_variable * length` at most."""
    planes = [
        sum(1 << row for row, weight in weights.items() if weight >> place & 1)
        for place in range(max(weights.values(), default=0).bit_length())
    ]

    def weigh(rows: int) -> int:
        return sum((rows & plane).bit_count() << place for place, plane in enumerate(planes))

    def children(heavy: int, accepted: int, open_columns: list[int], limit: int) -> Iterator[_PartialTerm]:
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
    stack: list[Iterator[_PartialTerm]] = [iter([(weighted, negatives, list(set(columns)), allowance)])]
    while stack:
        deadline.check()
        node = next(stack[-1], None)
        if node is None:
            stack.pop()
        elif not node[1]:
            return False
        else:
            stack.append(children(*node))
    return True


_PartialTerm = tuple[int, int, list[int], int]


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
