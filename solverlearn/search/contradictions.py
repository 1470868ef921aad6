"""Contradictions: equal rows with different labels, which no concept of any class can get all right."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import ERRORS
from solverlearn.core.tables import Table
from solverlearn.search.base import Search
from solverlearn.search.state import SearchState

_KIND = "clash"


def first_contradiction(table: Table) -> Certificate | None:
    for group in table.merged.contradictory[:1]:
        reason = "These rows are equal in every feature but have different labels."
        return Certificate(tuple(sorted(table.merged.firsts[:, group].tolist())[:2]), reason, _KIND)
    return None


def bound_by_contradictions(state: SearchState) -> None:
    """Every concept errs on the lighter labels of each contradiction."""
    cap = state.constraints.errors
    if cap == 0 and state.closest is not None and not state.closest.errors:
        return
    # A required rule's threshold may be one that the table lacks, and so tell equal rows apart.
    sample, on_columns = state.problem.sample, state.problem.required or state.table_effort
    table = Table(sample, sample.positives) if on_columns else state.table
    merged = table.merged

    def certificate() -> Certificate:
        reason = "Equal rows with different labels force more errors than are allowed."
        return Certificate(tuple(merged.rows_in(merged.contradictory)), reason, _KIND)

    if cap == 0 and (first := first_contradiction(table)):
        state.refute(lambda: first)
    else:
        state.prove(ERRORS, merged.unavoidable, certificate)


CONTRADICTIONS = Search("contradictions", bound_by_contradictions)


def by_majority(certificate: Certificate, table: Table, winners: Sequence[int]) -> Certificate:
    """From a certificate that some of the `winners` cannot all be right, one for a problem that allows errors.

    It holds wherever the unavoidable errors leave too few to spare for missing any of those rows.
    """
    merged, chosen = table.merged, [winners[position] for position in certificate.rows]
    rows = merged.rows_in(np.union1d(merged.contradictory, merged.groups[chosen]))
    evidence = {**certificate.evidence, "majority": np.searchsorted(rows, chosen).tolist()}
    reason = "Every candidate gets one of these rows wrong, and each weighs more than the errors that are allowed."
    if merged.unavoidable:
        reason = "Equal rows with different labels leave no error to spare, and every candidate makes a further one."
    return replace(certificate, rows=tuple(rows), reason=reason, evidence=evidence, minimal=False)
