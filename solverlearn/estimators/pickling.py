"""How estimators are pickled, and the one table of the names in released pickles.

A fitted estimator pickles its concepts as the text of a result file, which has a version and names no class. The first
release pickled the objects themselves, which `old_names` lets pickle find. They are read back through a result of
format 1.
"""

import json
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

from sklearn.base import BaseEstimator

from solverlearn.classes.conjunctions import (
    KCNF,
    KDNF,
    Box,
    Conjunction,
    Disjunction,
    MonotoneConjunction,
    MonotoneDisjunction,
    Rectangle,
)
from solverlearn.classes.decision_list import DecisionList, RuleList
from solverlearn.classes.decision_tree import BranchingTree, DecisionTree
from solverlearn.classes.dnf import CNF, DNF, KClauseCNF, KTermDNF
from solverlearn.classes.halfspace import Ball, CentreAndRadius, Halfspace, LinearThreshold
from solverlearn.classes.normal_forms import AndOfClauses, Clause, OrOfTerms, Term
from solverlearn.classes.parity import Parity, ParityFormula
from solverlearn.classes.table import class_named
from solverlearn.core.decision import Decision
from solverlearn.core.errors import InputError
from solverlearn.core.expression import And, Cases, Linear, Literal, Not, Op, Or, Sphere, Xor
from solverlearn.core.outcome import Found, Outcome, distinct
from solverlearn.output.result_reader import Json, outcomes_in, parse_document
from solverlearn.output.result_writer import amount_json, document


class _Fields:
    """Stands in for a part of a result. Only its pickled fields are read, by `pickling`."""


def _named(*classes: type) -> dict[str, type]:
    return {each.__name__: each for each in classes}


# A released module, and for each name that it had, today's class. Never change a key.
_OLD_NAMES: dict[str, dict[str, type]] = {
    "classes.ball": _named(Ball, CentreAndRadius),
    "classes.bounded_width": _named(KCNF, KDNF),
    "classes.conjunctions": _named(Conjunction, Disjunction, MonotoneConjunction, MonotoneDisjunction),
    "classes.decision_list": _named(DecisionList, RuleList),
    "classes.decision_tree": _named(BranchingTree, DecisionTree),
    "classes.dnf": _named(CNF, DNF, KClauseCNF, KTermDNF),
    "classes.halfspace": _named(Halfspace, LinearThreshold),
    "classes.normal_forms": _named(AndOfClauses, Clause, OrOfTerms, Term),
    "classes.parity": _named(Parity, ParityFormula),
    "classes.rectangle": _named(Box, Rectangle),
    "core.expression": _named(And, Cases, Linear, Literal, Not, Op, Or, Sphere, Xor),
    "core.outcome": dict.fromkeys(["Bounds", "Found", "Guarantee", "Objective", "Run"], _Fields),
    "core.precedence": {"Decision": _Fields},
    "core.sample": {"Target": _Fields},
}


def restore_old_names() -> None:
    """Put each name where pickle looks for it. A pickle names its estimator first, and importing that calls this."""
    for path, classes in _OLD_NAMES.items():
        location = f"solverlearn.{path}"
        try:
            module = import_module(location)
        except ModuleNotFoundError:
            module = sys.modules[location] = ModuleType(location)
        for name, today in classes.items():
            vars(module).setdefault(name, today)


_SOURCE = "the pickled estimator"


class PickledAsResult(BaseEstimator):  # type: ignore[misc]
    """An estimator whose concepts are in `_decision`, and again by label in `outcomes_`."""

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if (decision := state.pop("_decision", None)) is not None:
            state["_result"] = json.dumps(document(decision.outcomes)), decision.default, list(state.pop("outcomes_"))
        if outcomes := _outcomes_given(state.get("start")):
            state |= {"start": None, "_start": json.dumps(document(outcomes))}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if "_start" in state:
            state["start"] = outcomes_in(parse_document(state.pop("_start"), _SOURCE), _SOURCE)
        if "_result" in state:
            text, default, labels = state.pop("_result")
            state |= _fitted(parse_document(text, _SOURCE), default, labels)
        elif (released := state.get("_decision")) is not None:
            results = list(map(_released_result, vars(released)["outcomes"]))
            state |= _fitted({"results": results}, vars(released)["default"], list(state["outcomes_"]))
        super().__setstate__(state)


def _outcomes_given(start: Any) -> list[Outcome]:
    """Those in the parameter `start`, which may as well be a path, or anything at all before `fit` has checked it."""
    start = distinct(start)
    several = list(start) if isinstance(start, list | tuple) else [start]
    return several if all(isinstance(each, Outcome) for each in several) else []


def _fitted(result: Json, default: str, labels: list[Any]) -> dict[str, Any]:
    outcomes = tuple(each for each in outcomes_in(result, _SOURCE) if isinstance(each, Found))
    by_label = [each for each in outcomes for _ in each.run.target.many or [None]]
    if len(by_label) != len(labels):
        raise InputError(f"{_SOURCE} is damaged: a label has no concept")
    return {"_decision": Decision("y", outcomes, default), "outcomes_": dict(zip(labels, by_label, strict=True))}


def _released_result(released: object) -> Json:
    """The first release's `Found` in format 1. Only the pickled fields are read, whatever the classes have become."""
    found = vars(released)
    run = vars(found["run"])
    form = class_named(run["concept_class"], run["k"]).output_class(run["method"]).form
    return {
        **run,
        "format_version": 1,
        "class": run["concept_class"],
        "status": "found",
        "proper": found["found_in"] is None,
        "found_in": found["found_in"],
        "concept": form(vars(found["concept"])["expression"]).to_json(),
        "errors": amount_json(found["errors"]),
        "misclassified": list(found["misclassified"]),
        "objectives": [
            {"name": each["name"], "value": amount_json(each["value"]), "lower_bound": amount_json(each["lower_bound"])}
            for each in map(vars, found["objectives"])
        ],
        "guarantee": found["guarantee"] and vars(found["guarantee"]),
        "target": vars(run["target"]),
        "max_errors": amount_json(run["max_errors"]),
        "history": [
            [each["seconds"], each["goal"], amount_json(each["lower"]), amount_json(each["upper"])]
            for each in map(vars, run["history"])
        ],
    }
