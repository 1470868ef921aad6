"""Heuristic halfspaces for data that none separates.

Logistic regression gives a first direction. Rows far on the wrong side then count less and less, which bends the loss
towards the number of errors. Each direction is offered with its best threshold.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.evaluation import Floats
from solverlearn.core.problem import Context
from solverlearn.search.linear.hitting_sets import separator_of
from solverlearn.search.state import SearchState

_STARTS = 12
_ROUNDS = 60


def fit_by_regression(state: SearchState) -> None:
    """Good halfspaces from smooth losses, tidied to small whole weights on the rows that they get right."""
    separator = state.shared(separator_of)
    encoding = separator.encoding
    weights = state.table.sample.weights.array(state.table.count)
    for sign in (1, -1):
        nothing = separator.rounded(np.zeros(encoding.dimension), encoding.signs == sign)
        if nothing is not None:
            state.offer(encoding.decode(nothing))
    most = state.constraints.single_literals
    for direction, right in _directions(separator.scaled, encoding.signs, weights, most, state.context):
        z = separator.rounded(separator.unscaled(direction, range(len(direction))), right)
        if z is not None:
            state.offer(encoding.decode(z))
        if state.closed:
            return


def _directions(
    points: Floats, signs: Floats, weights: NDArray[np.int64], most_weights: int | None, context: Context
) -> Iterator[tuple[Floats, Flags]]:
    """Ever better directions, each with the rows that its best threshold gets right."""
    if not len(points) or most_weights == 0:
        return
    rng = np.random.default_rng(context.seed)
    spread = points.std(axis=0) + 1e-12
    standard = (points - points.mean(axis=0)) / spread
    fewest = np.inf
    for start in range(_STARTS):
        emphasis = weights / weights.mean() * (rng.exponential(size=len(points)) if start else 1)
        used = _chosen_coordinates(standard, signs, emphasis, most_weights, context)
        vectors = np.column_stack([standard[:, used], -np.ones(len(points))]) * signs[:, None]
        z = np.zeros(vectors.shape[1])
        for step in range(_ROUNDS):
            context.deadline.check()
            if step >= 8:
                emphasis = weights / weights.mean() * _logistic(vectors @ z + 8 * 0.93**step)
            z = _newton_step(vectors, emphasis, z)
            direction = np.zeros(points.shape[1])
            direction[used] = z[:-1] / spread[used]
            right = _best_split(points @ direction, signs, weights)
            if weights[~right].sum() < fewest:
                fewest = weights[~right].sum()
                yield direction, right


def _chosen_coordinates(
    points: Floats, signs: Floats, emphasis: Floats, most: int | None, context: Context
) -> list[int]:
    """Forward selection: add the coordinate that best explains what is still wrong."""
    if most is None or most >= points.shape[1]:
        return list(range(points.shape[1]))
    used: list[int] = []
    pull = signs * emphasis
    while len(used) < most:
        context.deadline.check()
        gains = np.abs(pull @ points)
        gains[used] = -1
        used.append(int(gains.argmax()))
        vectors = np.column_stack([points[:, used], -np.ones(len(points))]) * signs[:, None]
        z = np.zeros(len(used) + 1)
        for _ in range(6):
            z = _newton_step(vectors, emphasis, z)
        pull = signs * emphasis * _logistic(-vectors @ z)
    return used


def _logistic(x: Floats) -> Floats:
    values: Floats = (1 + np.tanh(x / 2)) / 2
    return values


def _newton_step(vectors: Floats, emphasis: Floats, z: Floats) -> Floats:
    ridge = 1e-3
    doubt = _logistic(-vectors @ z)
    curvature = (vectors.T * (emphasis * (doubt * (1 - doubt) + 1e-3))) @ vectors + ridge * np.identity(len(z))
    step: Floats = np.linalg.solve(curvature, vectors.T @ (emphasis * doubt) - ridge * z).astype(np.float64)
    return z + step


def _best_split(scores: Floats, signs: Floats, weights: NDArray[np.int64]) -> Flags:
    """The rows that the best threshold on these scores gets right."""
    order = np.argsort(scores)
    ranked = np.append(scores[order], np.inf)
    extra_errors = np.append(0, np.cumsum((signs * weights)[order]))
    extra_errors[1:][np.diff(ranked) <= 1e-9 * np.abs(scores).max()] = np.inf
    right: Flags = (scores >= ranked[extra_errors.argmin()]) == (signs > 0)
    return right
