"""Turning a solver's word into a clausal proof."""

from dataclasses import replace

from solverlearn.core import limits
from solverlearn.core.board import Caps
from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Certificate
from solverlearn.core.sample import Sample
from solverlearn.core.tables import BitTable
from solverlearn.engine.evidence import CLAUSAL, formula_of, table_of
from solverlearn.engine.request import Request
from solverlearn.solvers.sat import Sat


def certified(
    certificate: Certificate, sample: Sample, request: Request, caps: Caps, deadline: Deadline
) -> Certificate:
    """The certificate with evidence that nothing within the caps fits its rows."""
    if certificate.kind is not None:
        return certificate
    route = request.concept_class.reference_route(request.route.name)
    table = table_of(certificate, sample, route, caps, deadline)
    sat = Sat(deadline, with_proof=True, width=len(table.columns) if isinstance(table, BitTable) else 0)
    sat.add(formula_of(table, route, caps, certificate.evidence))
    while (satisfiable := sat.advance()) is None:
        limits.require(sat.proof_bytes, limits.PROOF_BYTES, "bytes in a proof")
    limits.require(sat.proof_bytes, limits.PROOF_BYTES, "bytes in a proof")
    if satisfiable:
        raise AssertionError("a claimed bound turned out to be false while it was being certified")
    return replace(certificate, kind=CLAUSAL, evidence={**certificate.evidence, "proof": sat.proof()})
