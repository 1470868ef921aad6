"""Balls: |x - c|^2 <= r^2."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any, Self

from solverlearn.classes.base import ConceptClass, Route
from solverlearn.classes.capacity import Capacity, Quantity
from solverlearn.classes.coordinates import pairs_from, pairs_json
from solverlearn.classes.planting import Seedbed
from solverlearn.classes.saved import fraction_from
from solverlearn.core.concept import Concept
from solverlearn.core.expression import Expression, Sphere, atoms
from solverlearn.core.sample import Frame
from solverlearn.reductions.geometric import Embed, LiftToParaboloid, coordinates_of
from solverlearn.search.linear.solver import LpSolver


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
