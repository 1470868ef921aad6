"""The covering LP by an augmented Lagrangian, which needs no factorisation and so suits thousands of rows.

Each row has a pressure: its dual, plus a penalty times its shortfall. A sweep moves each column's value towards the
point at which the pressures on its rows add up to its cost, and the pressures then become the duals. Yen, Zhong, Hsieh,
Ravikumar and Dhillon, "Sparse linear programming via primal and dual augmented coordinate descent", NIPS 2015.
"""

from solverlearn.solvers.kernels import Floats, Ints, kernel


@kernel
def sweep(
    starts: Ints, entries: Ints, columns: Ints, values: Floats, pushes: Floats, pressures: Floats, penalty: float
) -> None:
    """`pushes` is the part of the pressures that comes from the shortfalls."""
    for column in columns:
        load = 0.0
        for at in range(starts[column], starts[column + 1]):
            load += max(0.0, pressures[entries[at]])
        step = max(-values[column], (load - 1) / (penalty * (starts[column + 1] - starts[column])))
        if step:
            values[column] += step
            for at in range(starts[column], starts[column + 1]):
                pressures[entries[at]] -= penalty * step
                pushes[entries[at]] -= penalty * step
