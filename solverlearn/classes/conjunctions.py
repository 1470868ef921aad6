"""Conjunctions and disjunctions, and the classes that reduce to a conjunction: k-CNF, k-DNF and rectangles."""

import math
from dataclasses import dataclass, replace
from decimal import Decimal

from solverlearn.classes.base import Capacity, Quantity, Route, Seedbed, Variant, log_terms, short_terms
from solverlearn.classes.normal_forms import AndOfClauses, Clause, NormalForm, NormalFormClass, OrOfTerms, Term
from solverlearn.classes.rule_route import rule_route
from solverlearn.core.concept import Concept
from solverlearn.core.expression import Literal, Op, Or, atoms
from solverlearn.core.problem import Grammar
from solverlearn.core.sample import Frame, Sample
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import ConjunctionEncoding
from solverlearn.reductions.base import Reduction
from solverlearn.reductions.binarise import Binarise, Sides
from solverlearn.reductions.boolean import AppendComplements, AppendConstants, DeMorgan, Expand
from solverlearn.reductions.literals import is_variable
from solverlearn.search.base import allows_errors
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


@dataclass(frozen=True)
class _BoundedWidth(NormalFormClass):
    k: int

    @property
    def grammar(self) -> Grammar:
        return replace(super().grammar, shortest=1, longest=self.k)

    def contains(self, concept: Concept, frame: Frame) -> bool:
        narrow = isinstance(concept, NormalForm) and all(1 <= len(group) <= self.k for group in concept.groups)
        return super().contains(concept, frame) and narrow

    def capacity(self, n: int) -> Capacity:
        count, formula = short_terms(n, self.k)
        return Capacity(Quantity(count * math.log(2), f"log(2) * {formula}"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        return self._concept(bed.groups(size or 1 + 2 ** min(self.k - 1, 8), self.k))

    def _expansion(self, unbounded: str) -> Reduction[BitTable, BitTable]:
        instead = f"use a smaller k, or --class {unbounded} with --method sat, which expands nothing"
        return Expand(self.k, Or, instead).then(AppendConstants(False, as_clauses=True))


class KCNF(_BoundedWidth):
    """An AND of clauses of at most k literals: a monotone conjunction with one variable for each such clause."""

    name = "k-cnf"
    summary = "AND of clauses of at most k literals"
    form = AndOfClauses

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes(
            "reduction", Binarise().then(AppendComplements()).then(self._expansion("cnf")), self.grammar
        )


class KDNF(_BoundedWidth):
    """An OR of terms of at most k literals: the complement of a k-CNF."""

    name = "k-dnf"
    summary = "OR of terms of at most k literals"
    form = OrOfTerms

    def routes(self) -> tuple[Route, ...]:
        flipped = Binarise().then(AppendComplements()).then(DeMorgan())
        return conjunctive_routes("reduction", flipped.then(self._expansion("dnf")), self.grammar)


class Box(Term):
    unit = "side"


class Rectangle(NormalFormClass):
    """A box in any dimension. The tightest box round the positives is the most specific conjunction of sides."""

    name = "rectangle"
    summary = "axis-aligned box in any dimension"
    form = Box
    geometric = True

    @property
    def grammar(self) -> Grammar:
        return replace(super().grammar, closed=True)

    def capacity(self, n: int) -> Capacity:
        return Capacity(vc_dimension=Quantity(2 * n, "2 * n"))

    def plant(self, bed: Seedbed, size: int | None) -> Box:
        """The bounded columns together keep about half of the volume."""
        columns = bed.columns((size + 1) // 2 if size else 3)
        length = 2 * 0.5 ** (1 / len(columns))
        sides = []
        for name in columns:
            low = bed.rng.uniform(-1, 1 - length)
            ends = (round(bed.reach * Decimal(end), 2) for end in (low, low + length))
            sides += [Literal(name, op, end) for op, end in zip((Op.GE, Op.LE), ends, strict=True)]
        return Box.of([tuple(sides[:size])])

    def routes(self) -> tuple[Route, ...]:
        direct, sat = conjunctive_routes("direct", Sides(tightest=False), self.grammar)
        # SAT blames the few rows that it was given, whose own box may need sides that are not the tightest of all.
        eager = SatSolver(ConjunctionEncoding, lazy=False)
        every_side = Variant(allows_errors, direct.reduction)
        return replace(direct, reduction=Sides(tightest=True), solver=eager, variants=(every_side,)), sat
