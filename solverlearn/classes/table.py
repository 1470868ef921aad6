"""The one table of concept classes."""

from dataclasses import MISSING, fields
from difflib import get_close_matches

from solverlearn.classes.ball import Ball
from solverlearn.classes.base import ConceptClass
from solverlearn.classes.bounded_width import KCNF, KDNF
from solverlearn.classes.conjunctions import Conjunction, Disjunction, MonotoneConjunction, MonotoneDisjunction
from solverlearn.classes.decision_list import DecisionList
from solverlearn.classes.decision_tree import DecisionTree
from solverlearn.classes.dnf import CNF, DNF, KClauseCNF, KTermDNF
from solverlearn.classes.halfspace import Halfspace
from solverlearn.classes.parity import Parity
from solverlearn.classes.rectangle import Rectangle
from solverlearn.core.errors import InputError

CLASSES: list[type[ConceptClass]] = [
    MonotoneConjunction,
    Conjunction,
    MonotoneDisjunction,
    Disjunction,
    KCNF,
    KDNF,
    KTermDNF,
    KClauseCNF,
    DNF,
    CNF,
    DecisionList,
    DecisionTree,
    Parity,
    Rectangle,
    Halfspace,
    Ball,
]


def takes_k(kind: type[ConceptClass]) -> bool:
    return bool(fields(kind))


def needs_k(kind: type[ConceptClass]) -> bool:
    return any(field.default is MISSING for field in fields(kind))


def kind_named(name: str) -> type[ConceptClass]:
    kinds = {kind.name: kind for kind in CLASSES}
    if name not in kinds:
        close = get_close_matches(name.lower(), kinds, 1)
        k, _, rest = name.lower().partition("-")
        if k.isdecimal() and f"k-{rest}" in kinds:
            close = [f"k-{rest} -k {k}"]
        hint = f"did you mean {close[0]}? " if close else ""
        raise InputError(f"there is no class {name!r}; {hint}`solverlearn classes` lists them")
    return kinds[name]


def class_named(name: str, k: int | None = None) -> ConceptClass:
    kind = kind_named(name)
    if k is None and needs_k(kind):
        raise InputError(f"{name} needs -k, as in --class {name} -k 2")
    if k is not None and not takes_k(kind):
        raise InputError(f"{name} takes no -k; use --max-size to cap its size, or a class such as k-term-dnf")
    return kind(*([] if k is None else [k]))
