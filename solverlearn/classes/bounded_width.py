"""k-CNF and k-DNF: any number of clauses or terms, each of at most k literals."""

import math
from dataclasses import dataclass, replace

from solverlearn.classes.base import Route
from solverlearn.classes.capacity import Capacity, Quantity, short_terms
from solverlearn.classes.conjunctions import conjunctive_routes
from solverlearn.classes.normal_forms import AndOfClauses, NormalForm, NormalFormClass, OrOfTerms
from solverlearn.classes.planting import Seedbed
from solverlearn.core.concept import Concept
from solverlearn.core.expression import Or
from solverlearn.core.problem import Grammar
from solverlearn.core.sample import Frame
from solverlearn.core.tables import BitTable
from solverlearn.reductions.base import Reduction
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements, AppendConstants, DeMorgan, Expand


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
