"""Deciding a linear encoding exactly: an LP in floats proposes, and rationals dispose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

import numpy as np

from solverlearn.core.bits import Flags
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import Floats
from solverlearn.core.numbers import shortest_between
from solverlearn.encodings.linear import FIXED, Conflict, LinearEncoding, integers
from solverlearn.solvers.handover import pulp_sum
from solverlearn.solvers.highs import obey, status


class ExactSimplex:
    """Given integer vectors a, either some z has a · z > 0 for all, or a convex combination of them is zero.

    This is phase one on "sum of y a = 0, sum of y = 1, y >= 0". The basis inverse is kept as integers over one common
    denominator, and the lexicographic ratio test rules out cycling. Vectors can be added between solves.
    """

    def __init__(self, length: int, deadline: Deadline) -> None:
        self._deadline = deadline
        self._columns: list[list[int]] = []
        self._inverse = np.identity(length + 1, dtype=object)
        self._denominator = 1
        self._basis: list[int | None] = [None] * (length + 1)

    def add(self, vector: Sequence[int]) -> None:
        self._columns.append([1, *vector])

    def solve(self) -> list[int] | dict[int, Fraction]:
        """Either z, or the positive multipliers by the order in which their vectors were added."""
        size = len(self._basis)
        columns = np.array(self._columns, dtype=object).reshape(-1, size)
        while True:
            self._deadline.check()
            artificial = [line for line, column in enumerate(self._basis) if column is None]
            if not any(self._inverse[artificial, 0]):
                values = zip(self._basis, self._inverse[:, 0], strict=True)
                return {j: Fraction(value, self._denominator) for j, value in values if j is not None and value}
            prices = self._inverse[artificial].sum(axis=0)
            gains = (columns @ prices).tolist()
            if max(gains, default=0) <= 0:
                return [-price for price in prices[1:]]
            entering = gains.index(max(gains))
            self._pivot(entering, (self._inverse @ columns[entering]).tolist())

    def _pivot(self, entering: int, direction: list[int]) -> None:
        inverse = self._inverse
        leaving, *rivals = (line for line, step in enumerate(direction) if step > 0)
        for line in rivals:
            pairs = zip(inverse[line], inverse[leaving], strict=True)
            differences = (mine * direction[leaving] - best * direction[line] for mine, best in pairs)
            if next(filter(None, differences)) < 0:
                leaving = line
        kept = inverse[leaving].copy()
        crossed = np.outer(np.array(direction, dtype=object), kept)
        self._inverse = (inverse * direction[leaving] - crossed) // self._denominator
        self._inverse[leaving] = kept
        self._denominator = direction[leaving]
        self._basis[leaving] = entering


@dataclass(frozen=True)
class Margin:
    z: Floats
    width: float
    multipliers: Floats


def widest_margin(vectors: Floats, deadline: Deadline) -> Margin | None:
    """Maximise t with a · z >= t for each vector, and all of z but its last entry of L1 norm 1 at most.

    It is always feasible, favours few weights, and where t = 0 its duals are Farkas multipliers.
    """
    import pulp

    class Solver(pulp.HiGHS):  # type: ignore[misc]
        def callSolver(self, problem: Any, **options: Any) -> Any:
            obey(problem.solverModel, deadline)
            return super().callSolver(problem, **options)

    dimension = vectors.shape[1] - 1
    problem = pulp.LpProblem("halfspace", pulp.LpMinimize)
    ups = [problem.add_variable(f"up{j}", 0) for j in range(dimension)]
    downs = [problem.add_variable(f"down{j}", 0) for j in range(dimension)]
    threshold, width = problem.add_variable("threshold"), problem.add_variable("width", None, 1)
    problem += -width
    unknowns = [*ups, *downs, threshold, width]
    lines = np.hstack([vectors[:, :-1], -vectors[:, :-1], vectors[:, -1:], -np.ones((len(vectors), 1))])
    for i, line in enumerate(lines.tolist()):
        problem += pulp_sum([(x, a) for x, a in zip(unknowns, line, strict=True) if a]) >= 0, f"row{i}"
    if dimension:
        problem += pulp_sum([(x, 1) for x in ups + downs]) <= 1, "norm"
    deadline.check()
    problem.solve(Solver(msg=False, gapRel=0, presolve="off"))
    deadline.check()
    if status(problem.solverModel) != "kOptimal":
        return None
    values = np.array([x.value() or 0.0 for x in unknowns])
    multipliers = np.array([problem.get_constraint_by_name(f"row{i}").pi or 0.0 for i in range(len(vectors))])
    z = np.append(values[:dimension] - values[dimension : 2 * dimension], values[-2])
    return Margin(z, float(values[-1]), np.abs(multipliers))


_THIN = 1e-9
_SCALES = [*range(1, 20), *(round(20 * 1.3**step) for step in range(125))]


class Separator:
    """Solves on a few rows and adds violated ones on demand. The rows that mattered are kept for the next question."""

    def __init__(self, encoding: LinearEncoding, deadline: Deadline) -> None:
        self.encoding = encoding
        self.deadline = deadline
        self.working: list[int] = []
        self.solves = 0
        floats = np.nan_to_num(encoding.table.floats, posinf=1e300, neginf=-1e300)
        low, high = (floats.min(axis=0), floats.max(axis=0)) if len(floats) else np.zeros((2, encoding.dimension))
        self._centre = low / 2 + high / 2
        self._spread = np.where(high / 2 > low / 2, high / 2 - low / 2, 1.0)
        self.scaled = (floats - self._centre) / self._spread

    def separate(self, rows: Flags, coordinates: Sequence[int]) -> list[Fraction] | Conflict:
        """A z that is right on these rows and has weights on these coordinates only, or the reason why none is."""
        direction, suspects = self._propose(rows, coordinates)
        z = None if direction is None else self.rounded(self.unscaled(direction, coordinates), rows)
        return self._decide_exactly(rows, coordinates, suspects) if z is None else z

    def unscaled(self, direction: Floats, coordinates: Sequence[int]) -> Floats:
        weights = np.zeros(self.encoding.dimension)
        with np.errstate(all="ignore"):
            weights[list(coordinates)] = direction / self._spread[list(coordinates)]
        return weights

    def rounded(self, weights: Floats, rows: Flags) -> list[Fraction] | None:
        """The smallest whole multiple of the weights that separates the rows, with the shortest threshold."""
        table = self.encoding.table
        few = [row for row in self.working if row != FIXED and rows[row]]
        near = table.floats[few]
        for whole in _whole_multiples(weights, table.last_weight_negative):
            self.deadline.check()
            with np.errstate(all="ignore"):
                if _threshold(near @ whole, table.labels[few]) is None:
                    continue
                threshold = _threshold((table.floats @ whole)[rows], table.labels[rows])
            if threshold is not None:
                z = [*map(Fraction, whole.tolist()), threshold]
                if next(self.encoding.violated(z, rows), None) is None:
                    return z
        return None

    def _propose(self, rows: Flags, coordinates: Sequence[int]) -> tuple[Floats | None, list[int]]:
        """Scaled weights that seem to separate, if any do; and the rows that hold the LP's optimum in place."""
        signs = self.encoding.signs
        points = self.scaled if len(coordinates) == self.encoding.dimension else self.scaled[:, list(coordinates)]
        batch = 2 * len(coordinates) + 10
        working = [row for row in self.working if row != FIXED and rows[row]]
        if not working:
            working = np.flatnonzero(rows)[:: max(1, int(rows.sum()) // (2 * batch))].tolist()
        fixed = np.array([self.encoding.vector(row) for row in self.encoding.fixed], float)
        fixed = fixed.reshape(-1, self.encoding.dimension + 1)[:, [*coordinates, -1]]
        best = np.inf
        while working:
            vectors = np.column_stack([points[working], -np.ones(len(working))]) * signs[working, None]
            self.solves += 1
            margin = widest_margin(np.vstack([vectors, fixed]), self.deadline)
            self.working = working
            if margin is None:
                break
            binding = [row for row, y in zip(working, margin.multipliers, strict=False) if y > _THIN]
            if margin.width < _THIN:
                return None, binding
            margins = np.where(rows, signs * (points @ margin.z[:-1] - margin.z[-1]), np.inf)
            worst = np.setdiff1d(np.flatnonzero(margins < margin.width / 2), working)
            if not len(worst):
                return margin.z[:-1], binding
            if margin.width < 0.999 * best:  # Slack rows go only while the optimum falls, or this could cycle.
                best, working = margin.width, sorted(working, key=margins.__getitem__)[: 2 * batch]
            working = working + worst[np.argsort(margins[worst], kind="stable")[:batch]].tolist()
        return None, working

    def _decide_exactly(self, rows: Flags, coordinates: Sequence[int], start: list[int]) -> list[Fraction] | Conflict:
        encoding, places = self.encoding, [*coordinates, self.encoding.dimension]
        simplex = ExactSimplex(len(places), self.deadline)
        added: list[tuple[int, Fraction]] = []
        waiting = [*encoding.fixed, *start]
        while True:
            for row in waiting:
                full = encoding.vector(row)
                vector = [full[place] for place in places]
                whole = integers(vector)
                added.append((row, next((n / a for n, a in zip(whole, vector, strict=True) if a), Fraction(1))))
                simplex.add(whole)
            answer = simplex.solve()
            if isinstance(answer, dict):
                multipliers = integers([y * added[i][1] for i, y in answer.items()])
                return encoding.conflict({added[i][0]: Fraction(y) for i, y in zip(answer, multipliers, strict=True)})
            by_place = dict(zip(places, integers(list(map(Fraction, answer))), strict=True))
            z = [Fraction(by_place.get(place, 0)) for place in range(encoding.dimension + 1)]
            waiting = list(islice(encoding.violated(z, rows), len(places)))
            if not waiting:
                largest = max(map(abs, z[:-1]), default=0) or 1
                return self.rounded(np.array([float(weight / largest) for weight in z[:-1]]), rows) or z


def _whole_multiples(weights: Floats, last_negative: bool) -> Iterator[Floats]:
    largest = np.abs(weights).max(initial=0)
    if np.isfinite(largest):
        for scale in [0, *_SCALES] if largest else [0]:
            whole = np.round(weights / (largest or 1) * scale)
            if last_negative:
                whole[-1] = min(whole[-1], -1)
            yield whole


def _threshold(scores: Floats, labels: Flags) -> Fraction | None:
    """A short number that seems to lie above the negatives' scores and below the positives'."""
    if not np.isfinite(scores).all():
        return None
    reach = 2 + 2 * np.abs(scores).max(initial=0)
    low, high = scores[~labels].max(initial=-reach), scores[labels].min(initial=reach)
    if not low < high:
        return None
    # Keep clear of both ends, where a float may sit on either side of a short decimal.
    ends = Decimal(float(low + (high - low) / 64)), Decimal(float(high - (high - low) / 64))
    return Fraction(shortest_between(*ends)) if ends[0] < ends[1] else None
