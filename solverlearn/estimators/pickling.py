"""How estimators are pickled.

A fitted estimator pickles its concepts as the text of a result file, which has a version and names no class. The first
release pickled the objects themselves, which `old_names` lets pickle find. They are read back through a result of
format 1.
"""

import json
from collections.abc import Mapping
from typing import Any

from sklearn.base import BaseEstimator

from solverlearn.classes.table import class_named
from solverlearn.core.decision import Decision
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Found, Outcome
from solverlearn.output.result_reader import Json, outcomes_in, parse_document
from solverlearn.output.result_writer import amount_json, document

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
    start = list(start.values()) if isinstance(start, Mapping) else start
    several = list(start) if isinstance(start, list | tuple) else [start]
    return several if all(isinstance(each, Outcome) for each in several) else []


def _fitted(result: Json, default: str, labels: list[Any]) -> dict[str, Any]:
    outcomes = tuple(each for each in outcomes_in(result, _SOURCE) if isinstance(each, Found))
    if len(outcomes) != len(labels):
        raise InputError(f"{_SOURCE} is damaged: a label has no concept")
    return {"_decision": Decision("y", outcomes, default), "outcomes_": dict(zip(labels, outcomes, strict=True))}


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
