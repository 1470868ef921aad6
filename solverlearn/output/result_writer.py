"""Outcomes as JSON. Every later release must go on reading what this writes; see `result_reader`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from solverlearn.classes.saved import literals_json
from solverlearn.core.column import Kind
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError
from solverlearn.core.expression import parts_of
from solverlearn.core.outcome import (
    Amount,
    Certificate,
    Confusion,
    Found,
    Gap,
    Objective,
    Outcome,
    Refuted,
    Run,
    Unknown,
    distinct,
    tests_of,
)
from solverlearn.core.sample import Target
from solverlearn.core.version import __version__
from solverlearn.formulas.sympy_terms import sympy_text
from solverlearn.output.files import StrPath, write_atomically
from solverlearn.output.shortest import with_shortest

FORMAT_VERSION = 3
_ASSUMPTION = "rows are independent draws from one distribution; class and columns were chosen beforehand"
SIDES = ("negative", "positive")
_WORST_FIRST = ("none", "unknown", "found")


def save(outcomes: Outcome | Sequence[Outcome] | Mapping[Any, Outcome], path: StrPath) -> None:
    """Write an outcome, or one for each label, as a JSON file that `load`, `verify` and `predict` read."""
    given = distinct(outcomes)
    several = [given] if isinstance(given, Outcome) else given
    if not (isinstance(several, Sequence) and several and all(isinstance(each, Outcome) for each in several)):
        raise InputError("save takes an outcome, a list of outcomes or an estimator's outcomes_, and then a path")

    write_atomically(path, json_text(document(with_shortest(several, Deadline()))))


def document(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """One result; or for several labels or outputs, a summary with one result each under "results"."""
    results = list(map(result_json, outcomes))
    if len(results) == 1:
        return results[0]
    return {
        "format_version": FORMAT_VERSION,
        **{key: results[0][key] for key in ("class", "k", "method")},
        "status": min((result["status"] for result in results), key=_WORST_FIRST.index),
        "optimal": all(result["optimal"] for result in results),
        **tests_json(
            [test for test in tests_of(outcomes) if test.positive is None and not outcomes[0].run.target.many]
        ),
        "results": results,
    }


def json_text(data: dict[str, Any] | list[dict[str, Any]]) -> str:
    """One field, or one result, a line: readable at the top, and compact however long a proof is."""
    if isinstance(data, list):
        return "[\n" + ",\n".join(map(json.dumps, data)) + "\n]\n"
    return "{\n" + ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in data.items()) + "\n}\n"


def status_of(outcome: Outcome) -> str:
    return {Found: "found", Refuted: "none", Unknown: "unknown"}[type(outcome)]


def result_json(outcome: Outcome) -> dict[str, Any]:
    run = outcome.run
    head = {"format_version": FORMAT_VERSION, "class": run.concept_class, "k": run.k, "method": run.method}
    body: dict[str, Any] = {"status": status_of(outcome), "proper": None, "optimal": False}
    body |= {"formula": None, "simplified": None, "size": None, "literals": None, "errors": None}
    body |= {"objectives": [], "concept": None}
    match outcome:
        case Found():
            body |= _found(outcome)
        case Refuted(certificate):
            witness = {"rows": list(certificate.rows), "reason": certificate.reason, "minimal": certificate.minimal}
            body |= {"witness": witness, "certificate": _certificate(certificate), "refuted_by": outcome.refuted_by}
        case Unknown(reason):
            body |= {"reason": reason} | _undecided(outcome)
    return head | body | _run(run)


def _found(found: Found) -> dict[str, Any]:
    concept = found.concept
    formula = _formula(concept)
    fields: dict[str, Any] = {
        "proper": found.proper,
        "optimal": found.optimal,
        "formula": formula,
        "simplified": formula
        if concept.shortest is concept.expression
        else concept.shortest and sympy_text(concept.shortest),
        "size": concept.size,
        "literals": concept.literals,
        "errors": amount_json(found.errors),
        "objectives": list(map(_objective, found.objectives)),
        "concept": concept.to_json(),
        "found_by": found.found_by,
    }
    if concept.domain is not None:
        fields["domain"] = {
            name: {"missing": values.may_be_missing, "categories": values.categories and list(values.categories)}
            for name, values in concept.domain.items()
            if values.kind is not Kind.BOOLEAN
        }
    if not found.proper:
        fields["found_in"] = found.found_in
    if (obstacle := found.obstacle) is not None:
        witness = {"rows": list(map(dict, obstacle.rows)), "reason": obstacle.certificate.reason}
        fields["obstacle"] = witness | {"certificate": _certificate(obstacle.certificate)}
    if found.run.max_errors != 0:
        fields["misclassified"] = list(found.misclassified)
    if found.test is not None and (found.test.positive is not None or found.run.target.many):
        fields |= tests_json([found.test])
    if (held := found.held_out) is not None:
        shares = {"accuracy": held.accuracy, "constant_accuracy": held.constant_accuracy}
        fields["held_out"] = {"rows": amount_json(held.rows), "errors": amount_json(held.errors), **shares}
        fields["held_out"] |= {} if held.auc is None else {"auc": held.auc}
    if found.counts:
        fields["counts"] = [list(map(amount_json, pair)) for pair in found.counts]
    if found.guarantee is not None:
        fields["guarantee"] = {**asdict(found.guarantee), "vacuous": found.guarantee.vacuous, "assumes": _ASSUMPTION}
    if found.alternatives is not None:
        fields["alternatives"] = [other.to_json() for other in found.alternatives.concepts]
        fields["alternatives_complete"] = found.alternatives.complete
        fields["disagreement"] = found.alternatives.disagreement
    if found.primes is not None:
        fields["primes"] = [sympy_text(prime.expression) for prime in found.primes]
        fields["prime_details"] = [
            {
                "literals": literals_json(parts_of(prime.expression)),
                "outputs": prime.outputs,
                "essential": prime.essential,
            }
            for prime in found.primes
        ]
    return fields


def _formula(concept: Concept) -> str | dict[str, str]:
    return {name: sympy_text(each.expression) for name, each in concept.outputs.items()} or sympy_text(
        concept.expression
    )


def tests_json(tests: Sequence[Confusion]) -> dict[str, Any]:
    """The field for the one test of a column, if there was one."""
    if not tests:
        return {}
    [confusion] = tests
    names = "rows", "errors", "accuracy", "constant_accuracy", "precision", "recall"
    table: dict[str, dict[str, int]] = {}
    for (actual, predicted), count in confusion.counts.items():
        table.setdefault(actual, {})[predicted] = count
    return {"test": {name: getattr(confusion, name) for name in names} | {"confusion": table}}


def _undecided(unknown: Unknown) -> dict[str, Any]:
    """Under names of their own, lest a reader take the closest concept for one that fits."""
    fields = {} if unknown.gap is None else {"gap": _objective(unknown.gap)}
    if (concept := unknown.closest) is not None:
        measures = {"formula": _formula(concept), "size": concept.size, "literals": concept.literals}
        fields["closest"] = {**measures, "concept": concept.to_json()}
    return fields


def _objective(objective: Objective | Gap) -> dict[str, Any]:
    reached = "value" if isinstance(objective, Objective) else "upper_bound"
    fields = {
        "name": objective.name,
        reached: amount_json(getattr(objective, reached)),
        "lower_bound": amount_json(objective.lower_bound),
        "bound_by": objective.bound_by,
    }
    if objective.certified_bound is not None:
        fields["certified_bound"] = amount_json(objective.certified_bound)
    if objective.certificate is not None:
        return {**fields, "certificate": _certificate(objective.certificate)}
    return fields


def _certificate(certificate: Certificate) -> dict[str, Any] | None:
    return None if certificate.kind is None else {**vars(certificate), "rows": list(certificate.rows)}


def _run(run: Run) -> dict[str, Any]:
    fields = {
        "seconds": round(run.seconds, 3),
        "max_errors": amount_json(run.max_errors),
        "max_size": run.max_size,
        "max_cuts": run.max_cuts,
        "target": _target(run.target),
        "examples": run.examples,
        "positives": run.positives,
        "columns": dict(run.columns),
        "reading": dict(run.reading),
        "problem_size": dict(run.problem_size),
        "history": [[round(b.seconds, 3), b.goal, amount_json(b.lower), amount_json(b.upper)] for b in run.history],
        "searches": list(run.searches),
        "solverlearn": __version__,
    }
    if run.own_class:
        fields["own_class"] = True
    if run.constraints:
        fields["constraints"] = dict(run.constraints)
    if run.penalty is not None:
        fields |= {"penalty": amount_json(run.penalty), "penalty_folds": run.penalty_folds}
    if run.class_weight is not None:
        fields["class_weight"] = dict(zip(run.target.many or SIDES, map(str, run.class_weight), strict=True))
    return {**fields, "steps": list(map(asdict, run.steps))} if run.steps else fields


def _target(target: Target) -> dict[str, Any]:
    sides = {"positive": target.positive, "negative": target.negative}
    return {"name": target.name} | ({"labels": list(target.many)} if target.many else sides)


def amount_json(amount: Amount | None) -> int | str | None:
    """A whole number as it is, and any other weight as an exact string such as "7/2"."""
    return amount if amount is None or isinstance(amount, int) else str(amount)
