"""Refutations, and shrinking one to a few rows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from solverlearn.classes.base import Route
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Context, Problem
from solverlearn.core.tables import Table
from solverlearn.search.contradictions import first_contradiction
from solverlearn.search.state import SearchState


def refute(problem: Problem, route: Route, context: Context) -> Certificate | None:
    """Why no concept keeps the problem's constraints; None if one does."""
    state = SearchState(replace(problem, objective=()), route.deferred(problem, context), context)
    route.solve(state)
    return refutation_of(state, route)


def refutation_of(state: SearchState, route: Route) -> Certificate | None:
    if state.refutation is None:
        return None
    certificate = route.reduction.lift_refutation(state.refutation.certificate())
    # A search's own word on minimality ignores a cap on the size, under which fewer rows may do.
    return certificate if state.constraints.size is None else replace(certificate, minimal=False)


def smaller_witnesses(
    certificate: Certificate, problem: Problem, route: Route, context: Context
) -> Iterator[Certificate]:
    """Ever smaller witnesses, ending with one from which no row can be dropped. Halves go first, single rows last."""
    sample = problem.sample
    if problem.constraints.errors == 0 and (pair := first_contradiction(Table(sample, sample.positives))):
        certificate = pair
        yield certificate
    if certificate.minimal or needs_all_rows(problem):
        return
    needed: set[int] = set()
    chunk = len(certificate.rows) + 1
    while chunk > 1:
        chunk = min(chunk, len(certificate.rows)) // 2 or 1
        waiting = [row for row in certificate.rows if row not in needed]
        while waiting:
            tried, waiting = set(waiting[:chunk]), waiting[chunk:]
            rest = [row for row in certificate.rows if row not in tried]
            if smaller := refute(replace(problem, sample=sample.take(rest)), route, context.aside()):
                certificate = among(smaller, rest)
                yield certificate
                waiting = sorted(set(waiting) & set(certificate.rows))
            elif len(tried) == 1:
                needed |= tried
    yield replace(certificate, minimal=route.outputs is None)  # Fewer rows may defeat the class that was asked for.


def needs_all_rows(problem: Problem) -> bool:
    """Support is counted on the whole sample, so a search on fewer rows would answer another question."""
    return problem.constraints.support > 0


def among(certificate: Certificate, rows: Sequence[int]) -> Certificate:
    """A certificate about positions in `rows`, restated in terms of those rows."""
    return replace(certificate, rows=tuple(int(rows[position]) for position in certificate.rows))
