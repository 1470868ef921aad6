"""Turning a search's word into a clausal proof, by solving the certificate's rows afresh."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import LimitError
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Problem
from solverlearn.proofs.evidence import CLAUSAL, cnf_of, version_for
from solverlearn.proofs.frozen import BY_CLASS
from solverlearn.search.state import SearchState
from solverlearn.solvers.sat import Sat

_BOUNDS_TRIED = 12
_SHARE_OF_THE_BEST = 0.75


def certified_bounds(state: SearchState, deadline: Deadline) -> Iterator[tuple[int, Certificate]]:
    """Bounds with their certificates, the best last. If the state's own is out of reach, earlier ones stand in."""

    def attempt(lower: int, certificate: Certificate, share: float) -> tuple[int, Certificate]:
        below = state.problem.capped(state.measure, lower - 1)
        return lower, certified(certificate, below, deadline.within(share * deadline.remaining))

    doubted = []
    for lower, build, _ in reversed(state.bounds[-_BOUNDS_TRIED:]):
        if (certificate := checkable(build(), state.problem)).kind is not None:
            yield lower or 0, certificate
            break
        doubted.append((lower or 0, certificate))
    if doubted:
        with suppress(OutOfTime, LimitError):
            yield attempt(*doubted[0], _SHARE_OF_THE_BEST if doubted[1:] else 1)
            return
    with suppress(OutOfTime, LimitError):
        for weaker in reversed(doubted[1:]):
            yield attempt(*weaker, 1)


def certified(certificate: Certificate, problem: Problem, deadline: Deadline) -> Certificate:
    """The certificate with evidence that no concept keeps the problem's constraints on its rows."""
    if (certificate := checkable(certificate, problem)).kind is not None:
        return certificate
    certificate = replace(certificate, encoding=version_for(problem))
    sat = Sat(deadline, with_proof=True)
    sat.add(cnf_of(certificate, problem, deadline))
    if sat.satisfiable():
        raise AssertionError("a claimed bound turned out to be false while it was being certified")
    return replace(certificate, kind=CLAUSAL, evidence={**certificate.evidence, "proof": sat.proof})


def checkable(certificate: Certificate, problem: Problem) -> Certificate:
    """A search's evidence refers to a frozen table, so it cannot be checked where there is no such table."""
    is_frozen = problem.concept_class.name in BY_CLASS and not problem.sample.target.many
    if is_frozen or certificate.kind in (None, CLAUSAL, "clash", "farkas"):
        return certificate
    return replace(certificate, kind=None, evidence={k: v for k, v in certificate.evidence.items() if k == "majority"})
