"""Halfspaces, w · x > b; their intersections; and balls, |x - c|^2 <= r^2, which reduce to halfspaces."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self

from solverlearn.classes.base import Capacity, ConceptClass, Quantity, Route, Seedbed
from solverlearn.classes.saved import AnyFormula, fraction_from, pairs_from, pairs_json
from solverlearn.core.concept import Concept, Layout, Rule
from solverlearn.core.expression import (
    TRUE,
    And,
    Expression,
    Linear,
    Literal,
    Not,
    Op,
    Sphere,
    atoms,
    feature_of,
    parts_of,
)
from solverlearn.core.sample import Frame
from solverlearn.formulas.rewriting import operands
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements
from solverlearn.reductions.geometric import Embed, LiftToParaboloid, coordinates_of
from solverlearn.search.base import Search
from solverlearn.search.boosting import boost
from solverlearn.search.contradictions import CONTRADICTIONS
from solverlearn.search.halfspaces import LpSolver
from solverlearn.search.intersections import search_by_colours


class LinearThreshold(Concept):
    unit = "weight"
    expression: Linear

    @property
    def size(self) -> int:
        return len(self.expression.weights)

    def identity(self) -> Hashable:
        """Weights can always be nudged, so only the choice of coordinates makes two halfspaces different."""
        return frozenset(atoms(self.expression))

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        if isinstance(expression, Literal) and isinstance(expression.value, Decimal) and expression.op is Op.GT:
            expression = Linear(((expression.feature, Fraction(1)),), Fraction(expression.value))
        elif isinstance(expression, Literal) and expression == Literal(expression.feature, Op.EQ, 1):  # as is x > 0.5
            expression = Linear(((expression.feature, Fraction(1)),), Fraction(1, 2))
        return (
            cls(expression)
            if isinstance(expression, Linear) and len(dict(expression.weights)) == len(expression.weights)
            else None
        )

    def to_json(self) -> dict[str, Any]:
        return {**pairs_json("weights", self.expression.weights), "threshold": str(self.expression.threshold)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(Linear(pairs_from("weights", data), fraction_from(data["threshold"])))


class _HalfspaceOfLiterals(ConceptClass):
    """What boosting returns. It is a halfspace in the user's columns unless it weighs a threshold on one."""

    name = "halfspace-of-literals"
    summary = "weighted vote of literals"
    form = LinearThreshold

    def routes(self) -> tuple[Route, ...]:
        literals = Binarise(every_cut=True).then(AppendComplements(only_new=True))
        return (Route("boosting", literals, None, (Search("boosting", boost),), exact=False, outputs=self),)


class Halfspace(ConceptClass):
    """w · x > b on the positives and w · x < b on the negatives, decided exactly on the decimals as written."""

    name = "halfspace"
    summary = "weighted sum above a threshold"
    form = LinearThreshold
    geometric = True

    def constants(self, frame: Frame) -> Iterable[Concept]:
        return (LinearThreshold(Linear((), Fraction(threshold))) for threshold in (1, -1))

    def capacity(self, n: int) -> Capacity:
        return Capacity(vc_dimension=Quantity(n + 1, "n + 1"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        columns = bed.columns(size or len(bed.names))
        weights = tuple((name, Fraction(bed.rng.choice((-1, 1)) * bed.rng.randint(1, 9))) for name in columns)
        return LinearThreshold(Linear(weights, Fraction(bed.rng.choice((-1, 1)), 2)))

    def contains(self, concept: Concept, frame: Frame) -> bool:
        native = all(c in coordinates_of(frame.column(feature_of(c))) for c in atoms(concept.expression))
        return super().contains(concept, frame) and native

    def routes(self) -> tuple[Route, ...]:
        return Route("lp", Embed(), LpSolver()), *_HalfspaceOfLiterals().routes()


class Polytope(AnyFormula):
    """An AND of weighted sums. Its literals are their weights."""

    unit = "halfspace"
    layout = Layout.ALL

    @property
    def size(self) -> int:
        return len(parts_of(self.expression))

    def rules(self) -> tuple[Rule, ...]:
        return tuple(Rule(side, Not(side), False) for side in parts_of(self.expression))

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        sides = list(map(LinearThreshold.written, operands(expression, And)))
        return None if None in sides else cls(And(tuple(side.expression for side in sides if side)))


@dataclass(frozen=True)
class Halfspaces(ConceptClass):
    """The rows that lie in all of at most k halfspaces."""

    k: int

    name = "halfspaces"
    summary = "intersection of at most k halfspaces"
    form = Polytope
    geometric = True

    @property
    def title(self) -> str:
        return f"{self.k}-halfspace intersection"

    @property
    def size_limit(self) -> int:
        return self.k

    def constants(self, frame: Frame) -> Iterable[Concept]:
        return Polytope(TRUE), Polytope(And((Linear((), Fraction(1)),)))

    def capacity(self, n: int) -> Capacity:
        """Blumer, Ehrenfeucht, Haussler and Warmuth, "Learnability and the Vapnik-Chervonenkis dimension", 1989."""
        dimension = 2 * (n + 1) * self.k * math.log2(3 * self.k)
        return Capacity(vc_dimension=Quantity(dimension, "2 * (n + 1) * k * log(3 * k) / log(2)"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        """Each side leaves the origin inside."""
        sides = (Halfspace().plant(bed, None).expression for _ in range(min(size or self.k, self.k)))
        return Polytope(
            And(tuple(Linear(side.weights, -Fraction(self.k)) for side in sides if isinstance(side, Linear)))
        )

    def contains(self, concept: Concept, frame: Frame) -> bool:
        sides = parts_of(concept.expression)
        are_linear = all(isinstance(x, Linear) and Halfspace().contains(LinearThreshold(x), frame) for x in sides)
        return isinstance(concept.expression, And) and are_linear and super().contains(concept, frame)

    def routes(self) -> tuple[Route, ...]:
        return (Route("sat-lp", Embed(), None, (CONTRADICTIONS, Search("colouring", search_by_colours))),)


class CentreAndRadius(Concept):
    unit = "dimension"
    expression: Sphere

    @property
    def size(self) -> int:
        return len(self.expression.centre)

    @classmethod
    def written(cls, expression: Expression) -> Self | None:
        return (
            cls(expression)
            if isinstance(expression, Sphere) and len(dict(expression.centre)) == len(expression.centre)
            else None
        )

    def to_json(self) -> dict[str, Any]:
        return {**pairs_json("centre", self.expression.centre), "radius_squared": str(self.expression.radius_squared)}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Self:
        return cls(Sphere(pairs_from("centre", data), fraction_from(data["radius_squared"])))


class Ball(ConceptClass):
    """The points within some distance of a centre."""

    name = "ball"
    summary = "points within a distance of a centre"
    form = CentreAndRadius
    has_size = False
    geometric = True

    def constants(self, frame: Frame) -> Iterable[Concept]:
        """The origin alone."""
        centre = tuple((coordinate, Fraction(0)) for column in frame.columns for coordinate in coordinates_of(column))
        return (CentreAndRadius(Sphere(centre, Fraction(0))),)

    def capacity(self, n: int) -> Capacity:
        return Capacity(vc_dimension=Quantity(n + 1, "n + 1"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        """The unit ball."""
        return CentreAndRadius(Sphere(tuple((name, Fraction(0)) for name in bed.names), Fraction(1)))

    def contains(self, concept: Concept, frame: Frame) -> bool:
        space = Counter(coordinate for column in frame.columns for coordinate in coordinates_of(column))
        real = isinstance(concept, CentreAndRadius) and concept.expression.radius_squared >= 0
        return real and Counter(atoms(concept.expression)) == space

    def routes(self) -> tuple[Route, ...]:
        return (Route("reduction", Embed().then(LiftToParaboloid()), LpSolver()),)
