"""Checking an outcome against the data, with no solver."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from operator import eq

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import class_named
from solverlearn.core import bits
from solverlearn.core.board import Caps, Goal
from solverlearn.core.concept import Concept
from solverlearn.core.domain import possible_row
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Literal, atoms
from solverlearn.core.outcome import Amount, Certificate, Found, Outcome, Refuted
from solverlearn.core.phrases import counted, listed, percent
from solverlearn.core.sample import Frame, Sample
from solverlearn.engine.evidence import holds
from solverlearn.engine.request import Request
from solverlearn.io.exports.formula import same_formula
from solverlearn.io.results import writing
from solverlearn.io.results.loading import Json, results_in
from solverlearn.reductions.literals import suits, with_fewer_cuts

_RESTATED = ("class", "k", "method", "status", "formula", "size", "literals", "optimal")
_ROUNDING = 1e-9
"""Another machine's logarithms may differ in their last digits."""


class Verdict(StrEnum):
    CHECKED = "checked"
    FALSE = "false"
    NOT_CERTIFIED = "not certified"


@dataclass(frozen=True)
class Claim:
    """True only if it was checked, so that `all(verify(...))` says that everything is certified."""

    statement: str
    verdict: Verdict

    def __bool__(self) -> bool:
        return self.verdict is Verdict.CHECKED


class Claims(tuple[Claim, ...]):
    """True only if every claim is, lest `assert verify(...)` pass for any result."""

    def __bool__(self) -> bool:
        return all(self)


def verify(outcome: Outcome, sample: Sample) -> Claims:
    """Each claim of the outcome, as "checked", "false" or "not certified". Evidence that fails makes a claim false."""
    if not isinstance(outcome, Outcome) or not isinstance(sample, Sample):
        raise InputError("verify takes an outcome and a sample, as in verify(load(result), read(data))")
    run = outcome.run
    concept_class = class_named(run.concept_class, run.k)
    goals = tuple(Goal(goal.name) for goal in outcome.objectives) if isinstance(outcome, Found) else ()
    request = Request(concept_class, concept_class.route(run.method), goals, run.max_errors, run.max_size)
    shape = (len(sample), sample.positives.bit_count(), set(sample.names))
    same = shape == (run.examples, run.positives, set(run.columns))
    data = f"{counted(run.examples, 'row')}, {run.positives:,} positive, and {counted(len(run.columns), 'feature')}"
    claims = [_claim(f"the data has {data}, by the same names", same)]
    if fault := request.fault():
        # Its evidence may be about another class, in which sizes mean something else.
        claims.append(_claim(f"this can be asked ({fault})", False))
    elif set(run.columns) <= set(sample.names):
        if isinstance(outcome, Found):
            claims += _concept_claims(outcome, sample, request)
            claims += _alternative_claims(outcome, sample, request)
            claims += _bound_claims(outcome, sample, request)
            claims += _guarantee_claims(outcome, sample, request)
        elif isinstance(outcome, Refuted):
            statement = f"no {concept_class.title} fits rows {listed(outcome.certificate.rows, 6)}"
            statement += _given(_caps_text(request))
            claims.append(_evidence_claim(statement, outcome.certificate, sample, request, request.caps(sample)))
        else:
            claims.append(Claim(f"nothing was decided ({outcome.reason})", Verdict.NOT_CERTIFIED))
    return Claims(claims)


def verify_document(document: Json, outcomes: Sequence[Outcome], samples: Sequence[Sample]) -> list[Claim]:
    """The claims of a result file: its outcomes' own, and that the fields which restate them do so truly."""
    claims = []
    for outcome, sample in zip(outcomes, samples, strict=True):
        target = outcome.run.target
        label = f"{target.name} = {target.positive}: " if len(outcomes) > 1 else ""
        claims += [replace(claim, statement=label + claim.statement) for claim in verify(outcome, sample)]
    rewritten = writing.document(outcomes)
    pairs = [(document, rewritten), *zip(results_in(document), results_in(rewritten), strict=True)]
    altered = sorted({field for saved, true in pairs for field in _disagreements(saved, true)})
    return [*claims, _claim(f"the fields {listed(altered or _RESTATED)} agree with the rest", not altered)]


def _disagreements(saved: Json, true: Json) -> Iterator[str]:
    for field in _RESTATED:
        if not (same_formula if field == "formula" else eq)(saved.get(field), true.get(field)):
            yield field
    if "guarantee" in true and saved["guarantee"].get("vacuous") != true["guarantee"]["vacuous"]:
        yield "vacuous"
    if true["status"] != "found":
        yield from (
            field for field in ("proper", "errors", "objectives", "concept") if saved.get(field) != true.get(field)
        )


def _claim(statement: str, true: bool) -> Claim:
    return Claim(statement, Verdict.CHECKED if true else Verdict.FALSE)


def _measures(concept: Concept, sample: Sample) -> dict[str, Amount]:
    errors = sample.weights.amount(sample.weights.total(concept.mistakes(sample)))
    return {Goal.SIZE: concept.size, Goal.LITERALS: concept.literals, Goal.ERRORS: errors}


def _home(found: Found, request: Request) -> ConceptClass:
    return request.concept_class if found.proper else request.output_class


def _belongs(concept: Concept, home: ConceptClass, frame: Frame) -> bool:
    literals = {atom for atom in atoms(concept.expression) if isinstance(atom, Literal)}
    return all(suits(x, frame.column(x.feature)) for x in literals) and home.contains(concept, frame)


def _within_caps(measured: dict[str, Amount], request: Request) -> bool:
    caps = ((measured[Goal.SIZE], request.max_size), (measured[Goal.ERRORS], request.max_errors))
    return all(cap is None or value <= cap for value, cap in caps)


def _concept_claims(found: Found, sample: Sample, request: Request) -> Iterator[Claim]:
    home, measured = _home(found, request), _measures(found.concept, sample)
    wrong = tuple(sample.rows[bits.members(found.concept.mistakes(sample))].tolist())
    title = found.found_in or home.title
    yield _claim(f"the concept is a {title}", title == home.title and _belongs(found.concept, home, sample.frame))
    right = (measured[Goal.ERRORS], wrong) == (found.errors, found.misclassified) and _within_caps(measured, request)
    yield _claim(f"it makes {counted(found.errors, 'error')}" + ", on the rows listed" * bool(found.errors), right)
    for goal in found.objectives:
        if goal.name != Goal.ERRORS or goal.value != found.errors:
            yield _claim(f"it has {_quantity(goal.name, goal.value, found)}", measured[goal.name] == goal.value)


def _alternative_claims(found: Found, sample: Sample, request: Request) -> Iterator[Claim]:
    if found.alternatives is None:
        return

    def as_good(other: Concept) -> bool:
        measured = _measures(other, sample)
        no_worse = all(measured[goal.name] <= goal.value for goal in found.objectives)
        return no_worse and _within_caps(measured, request) and _belongs(other, _home(found, request), sample.frame)

    others = found.alternatives.concepts
    concepts = (found.concept, *others)
    if others:
        distinct = len({concept.identity() for concept in concepts}) == len(concepts)
        statement = f"{counted(len(others), 'other concept')} listed, each different and as good"
        yield _claim(statement, distinct and all(map(as_good, others)))
    if cells := found.alternatives.disagreement:
        row = possible_row(cells, sample.frame)
        answers = set() if row is None else {evaluate(concept.expression, row) for concept in concepts}
        yield _claim("the row given is a possible one, and two of the concepts disagree on it", len(answers) == 2)
    if found.alternatives.complete:
        yield Claim("there is no further concept as good", Verdict.NOT_CERTIFIED)


def _bound_claims(found: Found, sample: Sample, request: Request) -> Iterator[Claim]:
    caps, cuts = request.caps(sample), found.run.max_cuts
    thinned = sample if cuts is None else with_fewer_cuts(sample, cuts)
    given = _caps_text(request) + ([] if cuts is None else [f"at most {counted(cuts, 'cut')} a column"])
    for objective in found.objectives:
        goal = Goal(objective.name)
        unit = sample.weights.unit if goal is Goal.ERRORS else 1
        bounds = [(objective.lower_bound, objective.certificate)]
        if objective.certified_bound is not None:
            bounds = [(objective.lower_bound, None), (objective.certified_bound, objective.certificate)]
        for bound, certificate in bounds:
            statement = (
                f"every {request.concept_class.title} has at least {_quantity(goal, bound, found)}{_given(given)}"
            )
            if bound > objective.value:
                yield _claim(statement, False)
            elif bound > 0:
                below = caps.at(goal, math.ceil(bound / unit) - 1)
                yield _evidence_claim(statement, certificate, thinned, request, below)
        caps = caps.at(goal, math.floor(objective.value / unit))
        given.append(_quantity(goal, objective.value, found))


def _guarantee_claims(found: Found, sample: Sample, request: Request) -> Iterator[Claim]:
    saved = found.guarantee
    if saved is not None and saved.epsilon < 1:
        true = request.guarantee(found.concept, sample, found.concept.mistakes(sample).bit_count())
        most, risk = percent(saved.epsilon, math.ceil), f"{saved.delta:g}"
        statement = f"on new i.i.d. rows it is at most {most} wrong, except with probability {risk}"
        yield _claim(statement, saved.epsilon >= true.epsilon * (1 - _ROUNDING) and saved.delta >= true.delta)


def _caps_text(request: Request) -> list[str]:
    """A claim must show its caps: evidence that nothing of size 0 fits is not a plain "none"."""
    caps = ((request.max_size, request.concept_class.form.unit), (request.max_errors or None, "error"))
    return [f"at most {counted(cap, noun)}" for cap, noun in caps if cap is not None]


def _given(conditions: Sequence[str]) -> str:
    return f", given {listed(conditions)}" if conditions else ""


def _quantity(goal: str, amount: Amount, found: Found) -> str:
    return counted(amount, found.concept.unit if goal == Goal.SIZE else goal.removesuffix("s"))


def _evidence_claim(
    statement: str, certificate: Certificate | None, sample: Sample, request: Request, caps: Caps
) -> Claim:
    if certificate is None:
        return Claim(statement, Verdict.NOT_CERTIFIED)
    # `take` can repeat a row. A certificate may name it as often as the sample has it, and no more: errors add up.
    if Counter(certificate.rows) - Counter(sample.rows.tolist()):
        return _claim(statement, False)
    position = {number: index for index, number in enumerate(sample.rows.tolist())}
    if certificate.kind is None:
        return Claim(statement, Verdict.NOT_CERTIFIED)
    located = replace(certificate, rows=tuple(position[number] for number in certificate.rows))
    route = request.concept_class.reference_route(request.route.name)
    return _claim(f"{statement} ({certificate.kind} evidence)", holds(located, sample, route, caps))
