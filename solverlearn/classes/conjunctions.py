"""Conjunctions and disjunctions, monotone or not."""

from dataclasses import dataclass

from solverlearn.classes.base import Route
from solverlearn.classes.elimination import conjunctive_routes
from solverlearn.classes.normal_forms import Clause, NormalFormClass, Term
from solverlearn.core.concept import Concept
from solverlearn.core.expression import Literal, atoms
from solverlearn.core.sample import Frame
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements, DeMorgan
from solverlearn.reductions.literals import is_variable


@dataclass(frozen=True)
class _Monotone(NormalFormClass):
    def contains(self, concept: Concept, frame: Frame) -> bool:
        monotone = all(isinstance(x, Literal) and is_variable(x, frame) for x in atoms(concept.expression))
        return super().contains(concept, frame) and monotone


@dataclass(frozen=True)
class MonotoneConjunction(_Monotone):
    """An AND of variables, such as `x2 & x5`."""

    name = "monotone-conjunction"
    summary = "AND of variables"
    form = Term

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes("direct", Binarise())


@dataclass(frozen=True)
class Conjunction(NormalFormClass):
    """An AND of literals, such as `x3 & ~x4`."""

    name = "conjunction"
    summary = "AND of literals"
    form = Term

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes("reduction", Binarise().then(AppendComplements()))


@dataclass(frozen=True)
class MonotoneDisjunction(_Monotone):
    """An OR of variables."""

    name = "monotone-disjunction"
    summary = "OR of variables"
    form = Clause

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes("reduction", Binarise().then(DeMorgan()))


@dataclass(frozen=True)
class Disjunction(NormalFormClass):
    """An OR of literals."""

    name = "disjunction"
    summary = "OR of literals"
    form = Clause

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes("reduction", Binarise().then(AppendComplements()).then(DeMorgan()))
