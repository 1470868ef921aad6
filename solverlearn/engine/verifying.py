"""Checking an outcome against the data, with no solver."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from solverlearn.classes.table import class_named
from solverlearn.core import bits
from solverlearn.core.board import Caps, Goal
from solverlearn.core.concept import Concept
from solverlearn.core.outcome import Amount, Certificate, Found, Outcome, Refuted
from solverlearn.core.phrases import counted, listed
from solverlearn.core.sample import Sample
from solverlearn.engine.evidence import holds
from solverlearn.engine.request import Request
from solverlearn.formats import result
from solverlearn.formats.result_reading import Json, results_in
from solverlearn.reductions.literals import with_fewer_cuts

_RESTATED = ("status", "formula", "size", "literals", "optimal")


class Verdict(StrEnum):
    CHECKED = "checked"
    FALSE = "false"
    NOT_CERTIFIED = "not certified"


@dataclass(frozen=True)
class Claim:
    statement: str
    verdict: Verdict


def verify(outcome: Outcome, sample: Sample) -> tuple[Claim, ...]:
    """Each claim of the outcome, as "checked", "false" or "not certified". Evidence that fails makes a claim false."""
    run = outcome.run
    concept_class = class_named(run.concept_class, run.k)
    request = Request(concept_class, concept_class.route(run.method), (), run.max_errors, run.max_size)
    shape = (len(sample), sample.positives.bit_count(), set(sample.names))
    same = shape == (run.examples, run.positives, set(run.columns))
    data = f"{counted(run.examples, 'row')}, {run.positives:,} positive, and {counted(len(run.columns), 'feature')}"
    claims = [_claim(f"the data has {data}, by the same names", same)]
    if set(run.columns) <= set(sample.names):
        if isinstance(outcome, Found):
            claims += _concept_claims(outcome, sample, request)
            claims += _bound_claims(outcome, sample, request)
        elif isinstance(outcome, Refuted):
            statement = f"no {concept_class.title} fits rows {listed(outcome.certificate.rows, 6)}"
            claims.append(_evidence_claim(statement, outcome.certificate, sample, request, request.caps(sample)))
    return tuple(claims)


def verify_document(document: Json, outcomes: Sequence[Outcome], samples: Sequence[Sample]) -> list[Claim]:
    """The claims of a result file: its outcomes' own, and that the fields which restate them do so truly."""
    claims = []
    for outcome, sample in zip(outcomes, samples, strict=True):
        target = outcome.run.target
        label = f"{target.name} = {target.positive}: " if len(outcomes) > 1 else ""
        claims += [replace(claim, statement=label + claim.statement) for claim in verify(outcome, sample)]
    rewritten = result.document(outcomes)
    pairs = [(document, rewritten), *zip(results_in(document), results_in(rewritten), strict=True)]
    altered = sorted({field for saved, true in pairs for field in _RESTATED if saved.get(field) != true.get(field)})
    return [*claims, _claim(f"the fields {listed(altered or _RESTATED)} agree with the rest", not altered)]


def _claim(statement: str, true: bool) -> Claim:
    return Claim(statement, Verdict.CHECKED if true else Verdict.FALSE)


def _measures(concept: Concept, sample: Sample) -> dict[str, Amount]:
    errors = sample.weights.amount(sample.weights.total(concept.mistakes(sample)))
    return {Goal.SIZE: concept.size, Goal.LITERALS: concept.literals, Goal.ERRORS: errors}


def _concept_claims(found: Found, sample: Sample, request: Request) -> Iterator[Claim]:
    home = request.concept_class if found.proper else request.output_class

    def allowed(concept: Concept) -> bool:
        measured = _measures(concept, sample)
        caps = ((measured[Goal.SIZE], request.max_size), (measured[Goal.ERRORS], request.max_errors))
        return all(cap is None or value <= cap for value, cap in caps)

    measured = _measures(found.concept, sample)
    wrong = tuple(sample.rows[bits.members(found.concept.mistakes(sample))].tolist())
    yield _claim(f"the concept is a {home.title}", home.contains(found.concept, sample.frame))
    right = (measured[Goal.ERRORS], wrong) == (found.errors, found.misclassified) and allowed(found.concept)
    yield _claim(f"it makes {counted(found.errors, 'error')}" + ", on the rows listed" * bool(found.errors), right)
    for goal in found.objectives:
        if goal.name != Goal.ERRORS or goal.value != found.errors:
            yield _claim(f"it has {_quantity(goal.name, goal.value, found)}", measured[goal.name] == goal.value)
    if found.alternatives and found.alternatives.concepts:
        others = found.alternatives.concepts
        distinct = len({concept.identity() for concept in (found.concept, *others)}) == len(others) + 1
        as_good = all(
            home.contains(other, sample.frame)
            and allowed(other)
            and all(_measures(other, sample)[goal.name] <= goal.value for goal in found.objectives)
            for other in others
        )
        yield _claim(
            f"{counted(len(others), 'other concept')} listed, each different and as good", distinct and as_good
        )
    if found.alternatives and found.alternatives.complete:
        yield Claim("there is no further concept as good", Verdict.NOT_CERTIFIED)


def _bound_claims(found: Found, sample: Sample, request: Request) -> Iterator[Claim]:
    caps, cuts = request.caps(sample), found.run.max_cuts
    thinned = sample if cuts is None else with_fewer_cuts(sample, cuts)
    given = [] if cuts is None else [f"at most {counted(cuts, 'cut')} a column"]
    for objective in found.objectives:
        goal = Goal(objective.name)
        unit = sample.weights.unit if goal is Goal.ERRORS else 1
        least = _quantity(goal, objective.lower_bound, found)
        statement = f"every {request.concept_class.title} has at least {least}" + f", given {listed(given)}" * bool(
            given
        )
        if objective.lower_bound > objective.value:
            yield _claim(statement, False)
        elif objective.lower_bound > 0:
            below = caps.at(goal, math.ceil(objective.lower_bound / unit) - 1)
            yield _evidence_claim(statement, objective.certificate, thinned, request, below)
        caps = caps.at(goal, math.floor(objective.value / unit))
        given.append(_quantity(goal, objective.value, found))


def _quantity(goal: str, amount: Amount, found: Found) -> str:
    return counted(amount, found.concept.unit if goal == Goal.SIZE else goal.removesuffix("s"))


def _evidence_claim(
    statement: str, certificate: Certificate | None, sample: Sample, request: Request, caps: Caps
) -> Claim:
    if certificate is None:
        return Claim(statement, Verdict.NOT_CERTIFIED)
    position = {number: index for index, number in enumerate(sample.rows.tolist())}
    if len(position.keys() & certificate.rows) != len(certificate.rows):
        return _claim(statement, False)
    if certificate.kind is None:
        return Claim(statement, Verdict.NOT_CERTIFIED)
    located = replace(certificate, rows=tuple(position[number] for number in certificate.rows))
    route = request.concept_class.reference_route(request.route.name)
    return _claim(f"{statement} ({certificate.kind} evidence)", holds(located, sample, route, caps))
