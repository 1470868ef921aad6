"""The searches for halfspaces and balls: linear programming, hitting sets of its conflicts, and regression for noise.

A MILP picks the coordinates to use and the rows to give up. The exact LP then either separates the rest, or
returns a conflict that every later pick must resolve. No big-M is involved. The conflicts are exact, but the
MILP's bound over them rests on HiGHS's floats until it is certified.

This is the implicit hitting set scheme of Davies and Bacchus, "Solving MAXSAT by solving a sequence of simpler SAT
instances", CP 2011, with an LP in place of SAT.

Logistic regression gives a first direction. Rows far on the wrong side then count less and less, which bends the loss
towards the number of errors. Each direction is offered with its best threshold.
"""

import random
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Flags
from solverlearn.core.evaluation import Floats
from solverlearn.core.expression import atoms
from solverlearn.core.outcome import Certificate, Step
from solverlearn.core.phrases import counted
from solverlearn.core.problem import ERRORS, LITERALS, SIZE, Candidate, Constraints, Context
from solverlearn.core.tables import PointTable
from solverlearn.encodings.linear import FIXED, Conflict, LinearEncoding, Programme
from solverlearn.search.base import LAST, Search, Solver, allows_errors
from solverlearn.search.state import SearchState
from solverlearn.solvers.highs import Hit, HittingSet
from solverlearn.solvers.sat import SolverLost
from solverlearn.solvers.separation import Separator

_FIRST_CONFLICTS = 4


def separator_of(state: SearchState) -> Separator:
    return Separator(LinearEncoding(state.table), state.deadline)


def search_by_conflicts(state: SearchState) -> None:
    separator = state.shared(separator_of)
    ConflictSearch(state).run()
    unknowns = separator.encoding.dimension + 1
    state.context.problem_size.update(variables=unknowns, constraints=len(separator.working))
    state.context.explain(
        lambda: (
            f"The LP has {counted(unknowns, 'unknown')} and one constraint a row. After "
            f"{counted(separator.solves, 'solve')} on {len(separator.working)} of the rows, its answer was checked "
            "on all of them in exact arithmetic."
        )
    )


class ConflictSearch:
    """The MILP's elements are the coordinates, followed by the rows that have been in a conflict."""

    def __init__(self, state: SearchState) -> None:
        self._separator, self._state, self._constraints = state.shared(separator_of), state, state.constraints
        self._encoding = self._separator.encoding
        self._conflicts: list[Conflict] = []
        self._rng = random.Random(state.context.seed)
        self._weights = state.table.sample.weights.array(state.table.count)
        self._sparse = state.constraints.single_literals is not None or state.cost in (SIZE, LITERALS)
        self.avoided: list[list[int]] = []
        """Sets of coordinates that must not all be used."""

    def run(self) -> None:
        state = self._state
        dimension = self._encoding.dimension
        self._repair(list(range(dimension)), set())
        while not state.closed:
            lower, pick = self._pick()
            if lower is None:
                state.refute(self._certificate)
                return
            if state.cost is not None:
                state.prove(state.cost, lower, self._certificate)
            state.deadline.check()
            if pick is not None and not state.closed:
                self._repair(*pick)

    def next_concept(self) -> Candidate | None:
        """A concept within the constraints that uses none of the avoided sets; None if there is none."""
        while True:
            lower, pick = self._pick()
            self._state.deadline.check()
            if lower is None:
                return None
            if pick is None:
                raise SolverLost("HiGHS ended without an answer")
            known = len(self._conflicts)
            candidate = self._repair(*pick)
            if len(self._conflicts) == known:
                return candidate

    def _pick(self) -> tuple[int | None, tuple[list[int], set[int]] | None]:
        """A bound on the goal, and the best coordinates and dropped rows that resolve all known conflicts."""
        dimension, constraints = self._encoding.dimension, self._constraints
        rows = sorted({row for conflict in self._conflicts for row in conflict.rows}) if constraints.errors != 0 else []
        element = {row: dimension + i for i, row in enumerate(rows)}
        sizes = [1] * dimension + [0] * len(rows)
        errors = [0] * dimension + self._weights[rows].tolist()
        if (most := self._most_errors()) is not None:  # A row that is too heavy to drop need not strain the floats.
            errors = [min(weight, most + 1) for weight in errors]
        milp = HittingSet(errors if self._state.cost == ERRORS or not self._sparse else sizes, self._state.deadline)
        milp.limit(sizes, constraints.single_literals)
        milp.limit(errors, constraints.errors)
        for coordinates in self.avoided:
            milp.limit([j in coordinates for j in range(len(sizes))], len(coordinates) - 1)
        for conflict in self._conflicts:
            milp.require_one_of([*conflict.coordinates, *(element[row] for row in conflict.rows if row in element)])
        hit = self._solved_exactly(milp, errors)
        if hit.chosen is None:
            return hit.lower, None
        used = [j for j in hit.chosen if j < dimension] if self._sparse else list(range(dimension))
        return hit.lower, (used, {rows[j - dimension] for j in hit.chosen if j >= dimension})

    def _best_to_beat(self) -> Candidate | None:
        return self._state.incumbent if self._state.cost == ERRORS else None

    def _most_errors(self) -> int | None:
        best = self._best_to_beat()
        return self._constraints.errors if best is None else best.errors - 1

    def _solved_exactly(self, milp: HittingSet, errors: Sequence[int]) -> Hit:
        """Among large weights, floats blur a cap or a bound. So bar each pick whose exact errors are no use."""
        best, most = self._best_to_beat(), self._most_errors()
        while True:
            hit = milp.solve()
            if best is not None and (hit.lower is None or hit.lower >= best.errors):
                return Hit(None, best.errors)
            dropped = {j for j in hit.chosen or () if errors[j]}
            if hit.chosen is None or most is None or sum(errors[j] for j in dropped) <= most:
                return hit
            if self._state.deadline.passed:
                return Hit(None, hit.lower)
            milp.limit([j in dropped for j in range(len(errors))], len(dropped) - 1)

    def _repair(self, used: list[int], dropped: set[int]) -> Candidate | None:
        """Resolve one conflict after another until the rest separates. Each is a new constraint for the MILP."""
        active = np.ones(len(self._weights), bool)
        active[list(dropped)] = False
        enough = len(self._conflicts) + max(_FIRST_CONFLICTS, len(self._conflicts) // 2)
        while isinstance(answer := self._separator.separate(active, used), Conflict):
            self._conflicts.append(answer)
            more_rows = self._constraints.errors != 0 and (self._state.cost == ERRORS or self._rng.random() < 0.5)
            if answer.coordinates and not more_rows:
                used = sorted([*used, self._rng.choice(answer.coordinates)])
            elif self._constraints.errors != 0:
                active[self._likeliest_error(answer)] = False
            else:
                if not answer.coordinates and not self._encoding.fixed:
                    self._state.context.explain(lambda: _equal_averages(answer, self._encoding))
                self._state.refute(self._certificate)
                return None
            if len(self._conflicts) >= enough:  # On noisy data the end may be far off, and the bound should not wait.
                return None
        return self._state.offer(self._encoding.decode(answer))

    def _likeliest_error(self, conflict: Conflict) -> int:
        wrong = 0 if self._state.incumbent is None else self._state.incumbent.wrong
        return max(conflict.rows, key=lambda row: (wrong >> row & 1) / 2 + self._rng.random())

    def _certificate(self) -> Certificate:
        conflicts = self._conflicts
        if self._constraints.errors == 0 and conflicts and not conflicts[-1].coordinates:
            return _farkas(conflicts[-1], self._encoding)
        position = {row: i for i, row in enumerate(sorted({row for c in conflicts for row in c.rows}))}
        reason = "These rows hold more conflicts than so few weights and errors can resolve."
        return Certificate(tuple(position), reason, evidence={"conflicts": saved_conflicts(conflicts, position)})


def _farkas(conflict: Conflict, encoding: LinearEncoding) -> Certificate:
    reason = "One point is a weighted average of the positive rows here, and of the negative ones too."
    if encoding.fixed:
        reason = reason.removesuffix(".") + ", and the negative ones lie no further from it."
    position = {row: i for i, row in enumerate(conflict.rows)}
    evidence = {"conflicts": saved_conflicts([conflict], position)}
    return Certificate(tuple(position), reason, "farkas", evidence, minimal=not encoding.fixed)


def _equal_averages(conflict: Conflict, encoding: LinearEncoding) -> Step:
    table, total = encoding.table, sum(conflict.multipliers.values())
    lines = [
        (str(table.sample.rows[row]), "+" if table.labels[row] else "-", str(2 * conflict.multipliers[row] / total))
        for row in conflict.rows
    ]
    text = "With these weights, the positives and the negatives average to one point, which cannot lie on both sides:"
    return Step(text, (("row", "label", "weight"), *lines))


def saved_conflicts(conflicts: Sequence[Conflict], position: dict[int, int]) -> list[list[list[Any]]]:
    return [
        [[row if row == FIXED else position[row], str(multiplier)] for row, multiplier in conflict.multipliers.items()]
        for conflict in conflicts
    ]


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


class LpSolver(Solver):
    @property
    def searches(self) -> Sequence[Search]:
        return Search("regression", fit_by_regression, allows_errors), Search("LP", search_by_conflicts, after=LAST)

    def solutions(self, state: SearchState) -> Iterator[Candidate]:
        search = ConflictSearch(state)
        while candidate := search.next_concept():
            yield candidate
            search.avoided.append([state.table.coordinates.index(c) for c in atoms(candidate.concept.expression)])

    def as_programme(self, table: PointTable, constraints: Constraints) -> Programme | None:
        """Only the plain LP, in which a strict inequality becomes ">= 1", since any solution can be scaled."""
        if constraints != Constraints():
            return None
        encoding = LinearEncoding(table)
        vectors = map(encoding.vector, [*range(table.count), *encoding.fixed])
        rows = [([(j, a) for j, a in enumerate(vector, 1) if a], 1) for vector in vectors]
        return Programme(encoding.dimension + 1, list(enumerate(encoding.meanings, 1)), False, rows)
