"""Axis-aligned boxes."""

from dataclasses import replace
from decimal import Decimal

from solverlearn.classes.base import Route, Variant
from solverlearn.classes.capacity import Capacity, Quantity
from solverlearn.classes.conjunctions import conjunctive_routes
from solverlearn.classes.normal_forms import NormalFormClass, Term
from solverlearn.classes.planting import Seedbed
from solverlearn.core.expression import Literal, Op
from solverlearn.core.problem import Grammar
from solverlearn.encodings.terms import ConjunctionEncoding
from solverlearn.reductions.binarise import Sides
from solverlearn.search.base import allows_errors
from solverlearn.search.sat import SatSolver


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
