"""Axis-aligned boxes."""

from dataclasses import dataclass

from solverlearn.classes.base import Route
from solverlearn.classes.elimination import conjunctive_routes
from solverlearn.classes.normal_forms import NormalFormClass, Term
from solverlearn.reductions.binarise import Sides


class Box(Term):
    unit = "side"


@dataclass(frozen=True)
class Rectangle(NormalFormClass):
    """A box in any dimension. The tightest box round the positives is the most specific conjunction of sides."""

    name = "rectangle"
    summary = "axis-aligned box in any dimension"
    form = Box

    def routes(self) -> tuple[Route, ...]:
        return conjunctive_routes("direct", Sides(tightest=True), noisy=Sides(tightest=False))
