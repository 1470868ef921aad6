"""Turning a solver's word into a clausal proof."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from solverlearn.core.board import Board, Caps
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import LimitError
from solverlearn.core.outcome import Certificate
from solverlearn.core.sample import Sample
from solverlearn.engine.evidence import CLAUSAL, formula_of, table_of
from solverlearn.engine.request import Request
from solverlearn.solvers.sat import Sat

_BOUNDS_TRIED = 12
_SHARE_OF_THE_BEST = 0.75


def certified_bounds(board: Board, request: Request, deadline: Deadline) -> Iterator[tuple[int, Certificate]]:
    """Bounds with their certificates, the best last. If the board's own is out of reach, earlier ones stand in."""
    doubted = []
    for lower, grounds in reversed(board.proved[-_BOUNDS_TRIED:]):
        if (certificate := grounds()).kind is not None:
            yield lower, certificate
            break
        doubted.append((lower, certificate))

    def attempt(lower: int, certificate: Certificate, share: float) -> tuple[int, Certificate]:
        below, time = board.caps.at(board.measure, lower - 1), deadline.within(share * deadline.remaining)
        return lower, certified(certificate, board.sample, request, below, time)

    if doubted:
        with suppress(OutOfTime, LimitError):
            yield attempt(*doubted[0], _SHARE_OF_THE_BEST if doubted[1:] else 1)
            return
    with suppress(OutOfTime, LimitError):
        for weaker in reversed(doubted[1:]):
            yield attempt(*weaker, 1)


def certified(
    certificate: Certificate, sample: Sample, request: Request, caps: Caps, deadline: Deadline
) -> Certificate:
    """The certificate with evidence that nothing within the caps fits its rows."""
    if certificate.kind is not None:
        return certificate
    route = request.concept_class.reference_route(request.route.name)
    table = table_of(certificate, sample, route, caps, deadline)
    sat = Sat(deadline, with_proof=True)
    sat.add(formula_of(table, route, caps, certificate.evidence))
    if sat.satisfiable():
        raise AssertionError("a claimed bound turned out to be false while it was being certified")
    return replace(certificate, kind=CLAUSAL, evidence={**certificate.evidence, "proof": sat.proof})
