"""`verify`: each claim of an outcome, or of a result file, checked against the data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import eq
from typing import Any

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import own
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import (
    Outcome,
)
from solverlearn.core.phrases import listed
from solverlearn.core.sample import Sample
from solverlearn.engine.simplify import functions_again
from solverlearn.formulas.sympy_terms import same_formula
from solverlearn.output import result_writer as writing
from solverlearn.output.result_reader import Json, results_in
from solverlearn.proofs import verifying
from solverlearn.proofs.verifying import Claim, Claims, claim_that

_RESTATED = ("class", "k", "method", "status", "formula", "size", "literals", "optimal")


def verify(outcome: Outcome, sample: Any, concept_class: ConceptClass | None = None) -> Claims:
    """Each claim of the outcome, as "checked", "false" or "not certified". Evidence that fails makes a claim false.

    An outcome of `simplify` is checked against whatever that was given. For a loaded one about a class of your own,
    pass that class too.
    """
    if isinstance(outcome, Outcome):
        outcome = about(concept_class, outcome)
        (sample,) = functions_again(sample, [outcome]) if outcome.run.is_of_a_function else [sample]
    return verifying.verify(outcome, sample)


def about(concept_class: ConceptClass | None, outcome: Outcome) -> Outcome:
    """The outcome with the class that it names, which a result file cannot bring with it."""
    if concept_class is None:
        return outcome
    run = outcome.run
    if not isinstance(concept_class, ConceptClass) or (concept_class.name, concept_class.parameter) != (
        run.concept_class,
        run.k,
    ):
        raise InputError(f"the result is about the class {run.concept_class!r} with k = {run.k}, not {concept_class!r}")
    return replace(outcome, run=replace(run, own_class=own(concept_class)))


def verify_document(document: Json, outcomes: Sequence[Outcome], samples: Sequence[Sample]) -> list[Claim]:
    """The claims of a result file: its outcomes' own, and that the fields which restate them do so truly."""
    claims = []
    for outcome, sample in zip(outcomes, samples, strict=True):
        target = outcome.run.target
        label = f"{target.name} = {target.positive}: " if len(outcomes) > 1 else ""
        claims += [replace(claim, statement=label + claim.statement) for claim in verifying.verify(outcome, sample)]
    rewritten = writing.document(outcomes)
    pairs = [(document, rewritten), *zip(results_in(document), results_in(rewritten), strict=True)]
    altered = sorted({field for saved, true in pairs for field in _disagreements(saved, true)})
    return [*claims, claim_that(f"the fields {listed(altered or _RESTATED)} agree with the rest", not altered)]


def _disagreements(saved: Json, true: Json) -> Iterator[str]:
    for field in _RESTATED:
        if not (same_formula if field == "formula" else eq)(saved.get(field), true.get(field)):
            yield field
    if saved.get("primes") != true.get("primes"):
        yield "primes"
    if "guarantee" in true and saved["guarantee"].get("vacuous") != true["guarantee"]["vacuous"]:
        yield "vacuous"
    if "closest" in true:
        yield from (f"closest.{field}" for field in _disagreements(saved["closest"], true["closest"]))
    if true.get("status") in ("none", "unknown"):
        yield from (
            field
            for field in ("proper", "errors", "objectives", "concept", "simplified")
            if saved.get(field) != true.get(field)
        )
