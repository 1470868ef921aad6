"""Loading saved results. A result file is data: nothing in it is run, and every field is checked."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from solverlearn.classes.constraints import constraints_named
from solverlearn.classes.custom import AbsentClass
from solverlearn.classes.saved import fraction_from, literals_from, typed
from solverlearn.classes.table import class_of_run, own
from solverlearn.core import limits
from solverlearn.core.column import Kind
from solverlearn.core.concept import Concept, Layout
from solverlearn.core.cubes import CUBES
from solverlearn.core.domain import Domain, Values
from solverlearn.core.errors import InputError
from solverlearn.core.expression import And, Expression, Or, features
from solverlearn.core.outcome import (
    Alternatives,
    Amount,
    Bounds,
    Certificate,
    Found,
    Gap,
    Guarantee,
    HeldOut,
    Objective,
    Obstacle,
    Outcome,
    Prime,
    Refuted,
    Run,
    Step,
    Unknown,
)
from solverlearn.core.problem import MEASURES, PENALISED
from solverlearn.core.sample import ClassWeight, Target
from solverlearn.formulas.parser import parse
from solverlearn.output.files import StrPath
from solverlearn.output.result_writer import FORMAT_VERSION, SIDES

Json = Mapping[str, Any]


def load(path: StrPath) -> Outcome:
    """The outcome in a result file."""
    first, *others = load_all(path)
    if others:
        raise InputError(f"{path} holds {len(others) + 1} results, one for each label or output: use load_all")
    return first


def load_all(path: StrPath) -> tuple[Outcome, ...]:
    """The outcomes in a result file: one, or one for each label or output."""
    return outcomes_in(read_document(path), path)


def read_document(path: StrPath) -> Json:
    try:
        with Path(path).open("rb") as file:
            limits.require(Path(path).stat().st_size, limits.RESULT_BYTES, f"bytes in {path}")
            text = file.read(limits.RESULT_BYTES)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    return parse_document(text, path)


def parse_document(text: str | bytes, path: StrPath) -> Json:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a result that was saved as JSON: {error}") from None
    version = document.get("format_version") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise InputError(f"{path} is not a result saved by `learn`: it has no format_version")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format_version {version}; this release reads up to {FORMAT_VERSION}, so upgrade")
    if "points" in document:
        raise InputError(f"{path} is a whole frontier; `frontier -o` saves the recommended result")
    return dict(document)


def results_in(document: Json) -> list[Json]:
    return list(typed(document.get("results", [document]), list))


def outcomes_in(document: Json, path: StrPath) -> tuple[Outcome, ...]:
    try:
        first, *others = map(_outcome, results_in(document))
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks the field {error}") from None
    except (AttributeError, TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    return first, *others


def _outcome(data: Json) -> Outcome:
    run = _run(data)
    match data["status"]:
        case "found":
            return _found(data, run)
        case "none":
            witness = _certificate({**data["witness"], "kind": None, "evidence": {}})
            certificate = _certificate(data["certificate"]) if data.get("certificate") else witness
            if certificate.rows != witness.rows:
                raise ValueError("the witness and the certificate name different rows")
            return Refuted(certificate, run=run, refuted_by=_optional(data.get("refuted_by"), str))
        case "unknown":
            return _unknown(data, run)
    raise ValueError(f"{data['status']!r} is no status")


def _concept(data: Json, run: Run, proper: bool = False) -> Concept:
    asked = class_of_run(run)
    concept = (asked if proper else asked.output_class(run.method)).form.from_json(data)
    if concept.outputs and run.method != CUBES:
        raise ValueError("only a function can have several outputs")
    if not concept.speaks_of(run.target):
        raise ValueError("the concept's labels are not the target's")
    for name in features(concept.expression):
        if name not in run.columns:
            raise ValueError(f"the concept reads {name!r}, which is not among the columns")
    return concept


def _unknown(data: Json, run: Run) -> Unknown:
    gap = None if data.get("gap") is None else _gap(data["gap"], data["gap"]["upper_bound"])
    closest = None if data.get("closest") is None else _concept(data["closest"]["concept"], run)
    if (closest is None) != (gap is None or gap.upper_bound is None):
        raise ValueError("an upper bound and the closest concept go together")
    return Unknown(typed(data["reason"], str), gap=gap, closest=closest, run=run)


def _found(data: Json, run: Run) -> Found:
    proper = typed(data["proper"], bool)
    concept, *others = (_concept(each, run, proper) for each in [data["concept"], *data.get("alternatives", [])])
    alternatives = None
    if "alternatives" in data:
        row = data["disagreement"] and {name: _optional(cell, str) for name, cell in data["disagreement"].items()}
        alternatives = Alternatives(tuple(others), typed(data["alternatives_complete"], bool), row or None)
    return Found(
        replace(concept, domain=_domain(data.get("domain"), concept, run), shortest=_shortest(data, concept)),
        tuple(map(_objective, data["objectives"])),
        _amount(data["errors"]),
        _rows(data.get("misclassified", [])),
        None if proper else typed(data["found_in"], str),
        alternatives,
        counts=tuple(tuple(map(_amount, typed(each, list))) for each in typed(data.get("counts", []), list)),
        held_out=_held_out(data["held_out"]) if data.get("held_out") else None,
        guarantee=_guarantee(data["guarantee"]) if data.get("guarantee") else None,
        found_by=_optional(data.get("found_by"), str),
        obstacle=_obstacle(data["obstacle"]) if data.get("obstacle") else None,
        primes=tuple(_prime(each, concept) for each in data["prime_details"]) if "prime_details" in data else None,
        run=run,
    )


def _obstacle(data: Json) -> Obstacle:
    rows = tuple({name: _optional(cell, str) for name, cell in row.items()} for row in typed(data["rows"], list))
    bare = Certificate(tuple(range(1, len(rows) + 1)), typed(data["reason"], str))
    return Obstacle(rows, _certificate(data["certificate"]) if data["certificate"] else bare)


def _domain(data: Json | None, concept: Concept, run: Run) -> Domain:
    """Where a result does not say, a number may be missing, and there may be any category."""

    def values(name: str, kind: Kind) -> Values:
        if data is None or kind is Kind.BOOLEAN:
            return Values(kind, kind is Kind.NUMBER)
        categories = _optional(data[name]["categories"], list)
        return Values(kind, typed(data[name]["missing"], bool), tuple(typed(x, str) for x in categories or ()) or None)

    return {name: values(name, Kind(run.columns[name])) for name in features(concept.expression)}


def _shortest(data: Json, concept: Concept) -> Expression | None:
    text = data.get("simplified")
    if text is None or text == data.get("formula"):
        return None if text is None else concept.expression

    return parse(typed(text, str), features(concept.expression)).expression


def _prime(data: Json, concept: Concept) -> Prime:
    expression = (Or if concept.layout is Layout.ALL else And)(literals_from(data["literals"]))
    return Prime(expression, tuple(typed(name, str) for name in data["outputs"]), typed(data["essential"], bool))


def _guarantee(data: Json) -> Guarantee:
    epsilon, delta = float(data["epsilon"]), float(data["delta"])
    if not (0 <= epsilon <= 1 and 0 < delta < 1):
        raise ValueError("the guarantee's epsilon and delta must be probabilities")
    return Guarantee(_optional(data["bound"], str), epsilon, delta, typed(data["basis"], str))


def _held_out(data: Json) -> HeldOut:
    auc = None if data.get("auc") is None else float(data["auc"])
    figures = HeldOut(_amount(data["rows"]), _amount(data["errors"]), float(data["constant_accuracy"]), auc)
    if not (figures.rows and all(0 <= x <= 1 for x in (figures.accuracy, figures.constant_accuracy, auc or 0))):
        raise ValueError("the held-out figures must be shares")
    return figures


def _objective(data: Json) -> Objective:
    gap = _gap(data, None)
    return Objective(
        gap.name, _amount(data["value"]), gap.lower_bound, gap.certificate, gap.certified_bound, gap.bound_by
    )


def _gap(data: Json, upper_bound: Any) -> Gap:
    certificate = _certificate(data["certificate"]) if data.get("certificate") else None
    upper, weaker = (None if each is None else _amount(each) for each in (upper_bound, data.get("certified_bound")))
    search = _optional(data.get("bound_by"), str)
    return Gap(_cost(data["name"]), _amount(data["lower_bound"]), upper, certificate, weaker, search)


def _certificate(data: Json) -> Certificate:
    reason, kind, evidence = typed(data["reason"], str), _optional(data["kind"], str), typed(data["evidence"], dict)
    minimal, encoding = typed(data["minimal"], bool), typed(data.get("encoding", 1), int)
    return Certificate(_rows(data["rows"]), reason, kind, evidence, minimal, encoding)


def _run(data: Json) -> Run:
    target = _target(data["target"])
    run = Run(
        typed(data["class"], str),
        _count(data["k"]),
        typed(data["method"], str),
        target,
        typed(data["examples"], int),
        typed(data["positives"], int),
        {name: Kind(kind).value for name, kind in data["columns"].items()},
        typed(data["reading"], dict),
        None if data["max_errors"] is None else _amount(data["max_errors"]),
        _count(data["max_size"]),
        _count(data["max_cuts"]) or None,
        float(data["seconds"]),
        {name: typed(count, int) for name, count in data["problem_size"].items()},
        tuple(
            Bounds(float(seconds), _cost(goal), _amount(lower), None if upper is None else _amount(upper))
            for seconds, goal, lower, upper in data["history"]
        ),
        tuple(
            Step(typed(step["text"], str), tuple(tuple(map(str, line)) for line in step["table"]))
            for step in data.get("steps", [])
        ),
        tuple(typed(name, str) for name in typed(data.get("searches", []), list)),
        tuple(typed(data.get("constraints", {}), dict).items()),
        penalty=None if data.get("penalty") is None else _amount(data["penalty"]),
        penalty_folds=_count(data.get("penalty_folds")),
        class_weight=_class_weight(data["class_weight"], target) if data.get("class_weight") else None,
        own_class=own(AbsentClass(data["class"], data["k"])) if data.get("own_class") else None,
    )
    constraints_named(run.constraints)
    _rows(run.reading.get("test_rows", []))
    class_of_run(run).route(run.method)
    return run


def _target(data: Json) -> Target:
    if "labels" not in data:
        return Target(typed(data["name"], str), typed(data["positive"], str), _optional(data["negative"], str))
    labels = tuple(typed(label, str) for label in typed(data["labels"], list))
    if not 2 < len(set(labels)) == len(labels):
        raise ValueError("the target's labels are too few, or repeated")
    return Target(typed(data["name"], str), "", "", labels)


def _class_weight(data: Json, target: Target) -> ClassWeight:
    weights = tuple(fraction_from(_amount(data[label])) for label in target.many or SIDES)
    if not all(weights):
        raise ValueError("a class weight must be above 0")
    return weights


def _optional(value: Any, kind: type) -> Any:
    return None if value is None else typed(value, kind)


def _cost(name: Any) -> str:
    if name not in (*MEASURES, PENALISED):
        raise ValueError(f"{name!r} is no goal")
    return str(name)


def _count(value: Any) -> int | None:
    if value is not None and not 0 <= typed(value, int) <= limits.SIZE_CAP:
        raise ValueError(f"{value} is no count")
    return value  # type: ignore[no-any-return]


def _rows(data: Any) -> tuple[int, ...]:
    return tuple(typed(row, int) for row in typed(data, list))


def _amount(value: Any) -> Amount:
    number = fraction_from(value)
    if not 0 <= number < 10**400:
        raise ValueError(f"{value} is no amount")
    return number.numerator if number.denominator == 1 else number
