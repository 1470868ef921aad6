"""The one table of concept classes."""

from dataclasses import MISSING, fields
from difflib import get_close_matches
from importlib import import_module
from typing import cast

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.custom import class_at
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Run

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
    "formula": "formula.Formula",
    "xor-formula": "formula.XorFormula",
    "decision-list": "decision_list.DecisionList",
    "decision-tree": "decision_tree.DecisionTree",
    "parity": "parity.Parity",
    "m-of-n": "m_of_n.MOfN",
    "rectangle": "conjunctions.Rectangle",
    "halfspace": "halfspace.Halfspace",
    "halfspaces": "halfspace.Halfspaces",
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


def class_given(name: str, k: int | None = None) -> ConceptClass:
    """As `--class` has it: a name, or where a class of the user's own is."""
    return class_at(name, k) if ":" in name else class_named(name, k)


def class_of_run(run: Run) -> ConceptClass:
    return cast(ConceptClass, run.own_class) if run.own_class else class_named(run.concept_class, run.k)


def own(concept_class: ConceptClass) -> ConceptClass | None:
    """The class itself if it is a user's. A result could not tell one with a built-in name from that class."""
    if concept_class.name not in CLASSES:
        return concept_class
    if type(concept_class) is not kind_named(concept_class.name):
        raise InputError(f"{concept_class.name!r} is the name of a built-in class; give yours another")
    return None
