"""The one table of concept classes."""

from dataclasses import MISSING, fields
from difflib import get_close_matches
from importlib import import_module

from solverlearn.classes.base import ConceptClass
from solverlearn.core.errors import InputError

CLASSES = {
    "monotone-conjunction": "conjunctions.MonotoneConjunction",
    "conjunction": "conjunctions.Conjunction",
    "monotone-disjunction": "conjunctions.MonotoneDisjunction",
    "disjunction": "conjunctions.Disjunction",
    "k-cnf": "conjunctions.KCNF",
    "k-dnf": "conjunctions.KDNF",
    "k-term-dnf": "dnf.KTermDNF",
    "k-clause-cnf": "dnf.KClauseCNF",
    "dnf": "dnf.DNF",
    "cnf": "dnf.CNF",
    "decision-list": "decision_list.DecisionList",
    "decision-tree": "decision_tree.DecisionTree",
    "parity": "parity.Parity",
    "rectangle": "conjunctions.Rectangle",
    "halfspace": "halfspace.Halfspace",
    "ball": "halfspace.Ball",
}
"""Where each class is."""


def takes_k(kind: type[ConceptClass]) -> bool:
    return bool(fields(kind))


def needs_k(kind: type[ConceptClass]) -> bool:
    return any(field.default is MISSING for field in fields(kind))


def kind_named(name: str) -> type[ConceptClass]:
    if name not in CLASSES:
        close = get_close_matches(name.lower(), CLASSES, 1)
        k, _, rest = name.lower().partition("-")
        if k.isdecimal() and f"k-{rest}" in CLASSES:
            close = [f"k-{rest} -k {k}"]
        hint = f"did you mean {close[0]}? " if close else ""
        raise InputError(f"there is no class {name!r}; {hint}`solverlearn classes` lists them")
    module, attribute = CLASSES[name].split(".")
    kind: type[ConceptClass] = getattr(import_module(f"solverlearn.classes.{module}"), attribute)
    return kind


def all_kinds() -> list[type[ConceptClass]]:
    return [kind_named(name) for name in CLASSES]


def class_named(name: str, k: int | None = None) -> ConceptClass:
    kind = kind_named(name)
    if k is None and needs_k(kind):
        raise InputError(f"{name} needs -k, as in --class {name} -k 2")
    if k is not None and not takes_k(kind):
        raise InputError(f"{name} takes no -k; use --max-size to cap its size, or a class such as k-term-dnf")
    return kind(*([] if k is None else [k]))
