"""From the user's columns to points, and from balls to halfspaces."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import numpy as np

from solverlearn.core import limits
from solverlearn.core.column import Column, Kind
from solverlearn.core.evaluation import coordinate_floats, coordinate_value
from solverlearn.core.expression import Coordinate, Expression, Linear, Sphere
from solverlearn.core.phrases import counted
from solverlearn.core.problem import Context
from solverlearn.core.sample import Frame, Sample
from solverlearn.core.tables import PointTable
from solverlearn.reductions.base import Lift, Reduced, Reduction
from solverlearn.reductions.literals import indicators

_SQUARED_LENGTH = "squared length"


def coordinates_of(column: Column) -> list[Coordinate]:
    """A number is itself; a category, or a number's being missing, is 0 or 1."""
    if column.kind is Kind.BOOLEAN:
        return [column.name]
    return [*([column.name] if column.kind is Kind.NUMBER else []), *indicators(column)]


@dataclass(frozen=True)
class Embed(Reduction[Sample, PointTable]):
    def apply(self, source: Sample, context: Context) -> Reduced[PointTable]:
        frame = source.frame
        coordinates = [coordinate for column in frame.columns for coordinate in coordinates_of(column)]
        cure = "--ignore a column with many categories"
        limits.require(len(coordinates) * max(len(source), len(coordinates)), limits.LP_CELLS, "cells in the LP", cure)
        floats = np.empty((len(source), len(coordinates)), order="F")
        for j, coordinate in enumerate(coordinates):
            floats[:, j] = coordinate_floats(coordinate, frame)
        context.problem_size["features"] = len(coordinates)
        context.explain(lambda: f"Each row is a point in {counted(len(coordinates), 'dimension')}.")
        return Reduced(PointTable(source, source.positives, coordinates, floats, partial(_point, coordinates, frame)))


@dataclass(frozen=True)
class LiftToParaboloid(Reduction[PointTable, PointTable]):
    """|x - c|^2 <= r^2 is linear in x and |x|^2, with a negative weight on |x|^2."""

    def apply(self, source: PointTable, context: Context) -> Reduced[PointTable]:
        with np.errstate(all="ignore"):
            floats = np.column_stack([source.floats, np.square(source.floats).sum(axis=1)])
        coordinates = [*source.coordinates, _SQUARED_LENGTH]
        context.problem_size["features"] = len(coordinates)
        context.explain(
            lambda: "Append its squared length to each point: a ball is a halfspace that weighs it below 0."
        )
        exact = partial(_with_squared_length, source)
        table = replace(source, coordinates=coordinates, floats=floats, exact=exact, last_weight_negative=True)
        return Reduced(table, (Lift("complete the square", partial(_sphere, source), _multiplied_out),))


def _point(coordinates: list[Coordinate], frame: Frame, row: int) -> list[Fraction]:
    return [coordinate_value(coordinate, frame, row) for coordinate in coordinates]


def _with_squared_length(source: PointTable, row: int) -> list[Fraction]:
    point = source.exact(row)
    return [*point, sum((x * x for x in point), Fraction(0))]


def _multiplied_out(ball: Expression) -> Expression:
    assert isinstance(ball, Sphere)
    weights = [(coordinate, 2 * at) for coordinate, at in ball.centre if at]
    threshold = sum(at * at for _, at in ball.centre) - ball.radius_squared
    return Linear((*weights, (_SQUARED_LENGTH, Fraction(-1))), threshold)


def _sphere(source: PointTable, hypothesis: Expression) -> Expression:
    assert isinstance(hypothesis, Linear)
    curvature = -hypothesis.weights[-1][1]
    weights = dict(hypothesis.weights[:-1])
    centre = [weights.get(coordinate, Fraction(0)) / (2 * curvature) for coordinate in source.coordinates]
    radius_squared = sum(c * c for c in centre) - hypothesis.threshold / curvature
    if radius_squared < 0:  # An empty ball; a point beyond all the rows does the same.
        beyond = Fraction(2 * int(np.abs(source.floats[:, 0]).max(initial=0)) + 2)
        centre, radius_squared = [beyond] + [Fraction(0)] * (len(centre) - 1), Fraction(0)
    return Sphere(tuple(zip(source.coordinates, centre, strict=True)), radius_squared)
