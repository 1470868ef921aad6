"""The one table of concept classes."""

import inspect
from difflib import get_close_matches
from importlib import import_module
from typing import cast

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.custom import defined_at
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


def takes_k(kind: ConceptClass | type[ConceptClass]) -> bool:
    return isinstance(kind, type) and bool(inspect.signature(kind).parameters)


def needs_k(kind: ConceptClass | type[ConceptClass]) -> bool:
    return isinstance(kind, type) and any(x.default is x.empty for x in inspect.signature(kind).parameters.values())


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


def kind_given(name: str) -> ConceptClass | type[ConceptClass]:
    """As `--class` has it: a name, or where a class of the user's own is."""
    return defined_at(name) if ":" in name else kind_named(name)


def class_named(name: str, k: int | None = None) -> ConceptClass:
    """A built-in class, as a result may name it."""
    return _with_k(kind_named(name), name, k)


def class_given(name: str, k: int | None = None) -> ConceptClass:
    return _with_k(kind_given(name), name, k)


def _with_k(kind: ConceptClass | type[ConceptClass], name: str, k: int | None) -> ConceptClass:
    if k is None and needs_k(kind):
        raise InputError(f"{name} needs -k, as in --class {name} -k 2")
    if k is not None and not takes_k(kind):
        raise InputError(f"{name} takes no -k; use --max-size to cap its size, or a class such as k-term-dnf")
    try:
        return kind(*([] if k is None else [k])) if isinstance(kind, type) else kind
    except TypeError as error:
        raise InputError(f"cannot make the class {name}, to which -k gives one argument: {error}") from error


def class_of_run(run: Run) -> ConceptClass:
    return cast(ConceptClass, run.own_class) if run.own_class else class_named(run.concept_class, run.k)


def own(concept_class: ConceptClass) -> ConceptClass | None:
    """The class itself if it is a user's. A result could not tell one with a built-in name from that class."""
    if concept_class.name not in CLASSES:
        return concept_class
    if type(concept_class) is not kind_named(concept_class.name):
        raise InputError(f"{concept_class.name!r} is the name of a built-in class; give yours another")
    return None
