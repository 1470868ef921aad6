"""Checkers of bounds on covers: of the positives by terms, and of the negatives by a conjunction's variables.

`listing` and `set-cover` evidence is a chart: some `rows`, and `columns` that each cover a few of them with so many
`literals`. Every real choice must do no better than one of the columns, and `branching` bounds a cover by those.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from operator import and_
from typing import Any

import numpy as np

from solverlearn.classes.saved import typed
from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.deadline import Deadline
from solverlearn.core.expression import atoms
from solverlearn.core.problem import Constraints, Problem
from solverlearn.core.tables import BitTable
from solverlearn.proofs.branching import affordable, exceeds_caps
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
