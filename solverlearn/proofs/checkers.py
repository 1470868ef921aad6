"""Checkers of the evidence that needs no formula. They share no code with the searches that find it.

Each is given the table of a certificate's rows, and says whether surely no concept keeps the problem's constraints.

`listing` and `set-cover` evidence is a chart: some `rows`, and `columns` that each cover a few of them with so many
`literals`. Every real choice must do no better than one of the columns, and `charts` bounds a cover by those.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from operator import and_
from typing import Any

import numpy as np

from solverlearn.classes.saved import typed
from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import atoms
from solverlearn.core.problem import Constraints, Problem
from solverlearn.core.tables import BitTable, Table
from solverlearn.proofs.branch_and_price import tree_holds
from solverlearn.proofs.charts import affordable, exceeds_caps
from solverlearn.proofs.heavy_terms import TermSpace

Evidence = Mapping[str, Any]


def weights_hold(table: BitTable, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    """If no term carries more than its allowance, then terms within the caps cannot carry the whole weight."""
    return problem.constraints.errors == 0 and _gap(TermSpace(table, deadline), evidence, problem.constraints) < 0


def listing_holds(table: BitTable, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    """The rows are positives. With `duals`, only the terms that fall short of them by the gap at most need a column."""
    terms, caps = TermSpace(table, deadline), problem.constraints
    rows = _chosen(terms.positives, evidence["rows"])
    price = 0 if any(evidence["literals"]) else None
    if duals := evidence.get("duals"):
        allowance = duals["per_term"] - _gap(terms, duals, caps) - 1
        weighted = list(zip(terms.positives, duals["weights"], strict=True))
        needed = terms.heavier_than(allowance, weighted, duals["per_literal"] or price)
    else:
        needed = terms.heavier_than(0, [(row, 1) for row in rows], price)
    true_on, everything = bits.transpose(rows, terms.variables), bits.everything(len(rows))
    covers = ((reduce(and_, map(true_on.__getitem__, bits.members(t)), everything), t.bit_count()) for t in needed)
    return _chart_holds(evidence, covers, caps, deadline)


def set_cover_holds(table: BitTable, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    """The rows are negatives. A conjunction must reject each by a variable that is true on every positive."""
    rows = _chosen(bits.members(table.negatives), evidence["rows"])
    kept = [v for v, column in enumerate(table.columns) if not table.positives & ~column]
    rejected = bits.select([table.everything ^ table.columns[v] for v in kept], table.count, rows)
    widths = (len(list(atoms(table.variables[v]))) for v in kept)
    return _chart_holds(evidence, zip(rejected, widths, strict=True), problem.constraints, deadline)


def _gap(terms: TermSpace, duals: Evidence, caps: Constraints) -> int:
    """What terms within the caps are allowed, less the whole weight. ValueError if a term carries too much."""
    weights = [typed(weight, int) for weight in duals["weights"]]
    gap = affordable(duals, caps) - sum(weights)
    weighted = list(zip(terms.positives, weights, strict=True))
    if next(terms.heavier_than(duals["per_term"], weighted, duals["per_literal"] or None), None) is not None:
        raise ValueError("a term carries more than its allowance")
    return gap


def _chosen(items: Sequence[int], places: Any) -> list[int]:
    if not all(0 <= typed(place, int) < len(items) for place in typed(places, list)):
        raise ValueError("there is no such row")
    return [items[place] for place in places]


def _chart_holds(
    evidence: Evidence, choices: Iterable[tuple[Bits, int]], caps: Constraints, deadline: Deadline
) -> bool:
    """Each of the choices is the rows that it covers, and its number of literals."""
    count, lengths = len(evidence["rows"]), [typed(length, int) for length in evidence["literals"]]
    columns = [sorted(set(_chosen(range(count), rows))) for rows, _ in zip(evidence["columns"], lengths, strict=True)]
    if caps.errors != 0 or min(lengths, default=0) < 0:
        return False
    holders = bits.transpose(list(map(bits.of, columns)), count)
    no_longer: dict[int, Bits] = {}
    for cover, length in choices:
        deadline.check()
        if length not in no_longer:
            no_longer[length] = bits.pack(np.array(lengths) <= length)
        if cover and not reduce(and_, map(holders.__getitem__, bits.members(cover)), no_longer[length]):
            return False
    return exceeds_caps(evidence, columns, lengths, count, caps, deadline)


def _clash(table: Table, evidence: Evidence, problem: Problem, deadline: Deadline) -> bool:
    return problem.constraints.errors is not None and table.merged.unavoidable > problem.constraints.errors


def must_all_be_right(table: Table, rows: Sequence[int], errors: int | None) -> bool:
    """Whether to get any of the rows wrong, on top of the errors that contradictions force, is to pass the cap."""
    if errors is None or table.sample.target.many or not all(0 <= row < table.count for row in rows):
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
    "weights": weights_hold,
    "branch-and-price": tree_holds,
    "listing": listing_holds,
    "set-cover": set_cover_holds,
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
