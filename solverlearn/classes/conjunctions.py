"""Conjunctions and disjunctions, monotone or not."""

import math
from dataclasses import replace

from solverlearn.classes.base import Route
from solverlearn.classes.capacity import Capacity, Quantity, log_terms
from solverlearn.classes.normal_forms import Clause, NormalFormClass, Term
from solverlearn.classes.planting import Seedbed
from solverlearn.classes.rule_route import rule_route
from solverlearn.core.concept import Concept
from solverlearn.core.expression import Literal, atoms
from solverlearn.core.problem import Grammar
from solverlearn.core.sample import Frame, Sample
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import ConjunctionEncoding
from solverlearn.reductions.base import Reduction
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements, AppendConstants, DeMorgan
from solverlearn.reductions.literals import is_variable
from solverlearn.search.rules import searches
from solverlearn.search.sat import SatSolver

_PLANTED_LITERALS = 3
_VARIABLES = Binarise(monotone=True)
_LITERALS = Binarise().then(AppendComplements())
_FALSE = AppendConstants(False)


def conjunctive_routes(name: str, reduction: Reduction[Sample, BitTable], grammar: Grammar) -> tuple[Route, Route]:
    """The polynomial route of a class that reduces to monotone conjunctions, and its twin through SAT."""
    solver = SatSolver(ConjunctionEncoding)
    return rule_route(name, reduction, solver, searches.CONJUNCTION_SEARCHES, grammar), Route("sat", reduction, solver)


class _Monotone(NormalFormClass):
    @property
    def grammar(self) -> Grammar:
        return replace(super().grammar, monotone=True)

    def contains(self, concept: Concept, frame: Frame) -> bool:
        monotone = all(isinstance(x, Literal) and is_variable(x, frame) for x in atoms(concept.expression))
        return super().contains(concept, frame) and monotone

    def capacity(self, n: int) -> Capacity:
        return Capacity(Quantity(n * math.log(2), "n * log(2)"), Quantity(n, "n"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        return self._concept([bed.variables(size or _PLANTED_LITERALS)])


class _Signed(NormalFormClass):
    def capacity(self, n: int) -> Capacity:
        return Capacity(log_terms(n), Quantity(max(n, 2), "Max(n, 2)"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        return self._concept([bed.literals(size or _PLANTED_LITERALS)])


class MonotoneConjunction(_Monotone):
    """An AND of variables, such as `x2 & x5`."""

    name = "monotone-conjunction"
    summary = "AND of variables"
    form = Term

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes("direct", _VARIABLES.then(_FALSE), self.grammar)


class Conjunction(_Signed):
    """An AND of literals, such as `x3 & ~x4`."""

    name = "conjunction"
    summary = "AND of literals"
    form = Term

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes("reduction", _LITERALS.then(_FALSE), self.grammar)


class MonotoneDisjunction(_Monotone):
    """An OR of variables."""

    name = "monotone-disjunction"
    summary = "OR of variables"
    form = Clause

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes("reduction", _VARIABLES.then(DeMorgan()).then(_FALSE), self.grammar)


class Disjunction(_Signed):
    """An OR of literals."""

    name = "disjunction"
    summary = "OR of literals"
    form = Clause

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes("reduction", _LITERALS.then(DeMorgan()).then(_FALSE), self.grammar)
