"""The halfspace LP in floats, through PuLP on HiGHS. Its answers are only hints for the exact code."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import Floats
from solverlearn.solvers.handover import pulp_sum
from solverlearn.solvers.highs import obey, status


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
