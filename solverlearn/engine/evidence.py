"""What a certificate's evidence means. Certifying and verifying both go through here; no solver does."""

from collections.abc import Iterable, Mapping
from typing import Any

from solverlearn.checking.clausal import refutes
from solverlearn.checking.sums import farkas_residue
from solverlearn.classes import clashes
from solverlearn.classes.base import Route
from solverlearn.classes.saved import fraction_from, typed
from solverlearn.core.board import Caps, Context
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Certificate
from solverlearn.core.sample import Sample
from solverlearn.encoding.cnf import Clause
from solverlearn.encoding.linear import Conflict, LinearEncoding
from solverlearn.encoding.question import clauses_of

CLAUSAL = "clausal"


def table_of(certificate: Certificate, sample: Sample, route: Route, caps: Caps, deadline: Deadline) -> Any:
    """The reduced table of the certificate's rows, rebuilt from the data."""
    return route.reduction_for(caps).apply(sample.take(certificate.rows), Context(deadline)).image


def formula_of(table: Any, route: Route, caps: Caps, evidence: Mapping[str, Any]) -> Iterable[Clause]:
    """The CNF that is unsatisfiable only if no concept within the caps fits the table."""
    encoding = route.problem.encode(table, caps)
    if isinstance(encoding, LinearEncoding):
        return encoding.skeleton([_conflict(encoding, saved) for saved in evidence["conflicts"]], caps)
    order = evidence.get("order")
    if order is not None and sorted(typed(row, int) for row in order) != list(range(table.count)):
        raise ValueError("the order does not list each row once")
    return clauses_of(encoding, caps.errors, order)


def holds(certificate: Certificate, sample: Sample, route: Route, caps: Caps) -> bool:
    """Whether the evidence proves that no concept within the caps fits. Malformed evidence proves nothing."""
    table, evidence = table_of(certificate, sample, route, caps, Deadline()), certificate.evidence
    try:
        if certificate.kind in (CLAUSAL, "farkas"):
            return refutes(formula_of(table, route, caps, evidence), evidence.get("proof", ()))
        check = {clashes.KIND: clashes.check_clashes, **route.problem.checks}[str(certificate.kind)]
        return check(table, evidence, caps)
    except (AttributeError, KeyError, TypeError, ValueError):
        return False


def _conflict(encoding: LinearEncoding, saved: Any) -> Conflict:
    multipliers = {typed(row, int): fraction_from(multiplier) for row, multiplier in saved}
    if not all(row in encoding.fixed or 0 <= row < encoding.table.count for row in multipliers):
        raise ValueError("a multiplier is for no row")
    residue = farkas_residue([encoding.vector(row) for row in multipliers], list(multipliers.values()))
    if residue is None or encoding.dimension in residue:
        raise ValueError("the multipliers are not positive, or do not cancel the threshold")
    return Conflict(multipliers, tuple(residue))
