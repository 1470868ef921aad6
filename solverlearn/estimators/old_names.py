"""The one table of the names in released pickles, which must load wherever their classes have moved since."""

import sys
from importlib import import_module
from types import ModuleType

from solverlearn.classes.ball import Ball, CentreAndRadius
from solverlearn.classes.bounded_width import KCNF, KDNF
from solverlearn.classes.conjunctions import Conjunction, Disjunction, MonotoneConjunction, MonotoneDisjunction
from solverlearn.classes.decision_list import DecisionList, RuleList
from solverlearn.classes.decision_tree import BranchingTree, DecisionTree
from solverlearn.classes.dnf import CNF, DNF, KClauseCNF, KTermDNF
from solverlearn.classes.halfspace import Halfspace, LinearThreshold
from solverlearn.classes.normal_forms import AndOfClauses, Clause, OrOfTerms, Term
from solverlearn.classes.parity import Parity, ParityFormula
from solverlearn.classes.rectangle import Box, Rectangle
from solverlearn.core.expression import And, Cases, Linear, Literal, Not, Op, Or, Sphere, Xor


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
