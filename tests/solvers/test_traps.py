"""Habits of python-sat, PuLP and HiGHS that the wrappers must hide."""

import numpy as np
import pytest

from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.solvers.hitting import HittingSet
from solverlearn.solvers.margin import widest_margin
from solverlearn.solvers.sat import Sat
from tests.proofs.test_clausal import pigeons


def test_cadical_works_in_slices_whose_budget_is_armed_afresh():
    sat = Sat(Deadline())
    sat.add(pigeons(7))
    assert [sat.advance(conflicts=5) for _ in range(3)] == [None] * 3
    assert not sat.satisfiable()


def test_a_stopped_sat_solver_gives_no_verdict():
    deadline = Deadline()
    sat = Sat(deadline)
    sat.add(pigeons(12))
    sat.advance(conflicts=5)
    deadline.cancel()
    with pytest.raises(OutOfTime):
        sat.satisfiable()


def test_an_empty_formula_has_an_empty_model():
    sat = Sat(Deadline())
    assert sat.satisfiable()
    assert sat.model() == set()


def test_pulp_gives_the_margin_and_on_a_conflict_the_farkas_duals():
    apart = widest_margin(np.array([[3.0, -1], [-1, 1]]), Deadline())
    assert (apart.width, apart.z.tolist()) == (pytest.approx(1), pytest.approx([1, 2]))
    crossed = widest_margin(np.array([[0.0, -1], [-1, 1], [2, -1]]), Deadline())
    assert (crossed.width, crossed.multipliers.tolist()) == (pytest.approx(0), pytest.approx([0.25, 0.5, 0.25]))


class PassesOnceSolving(Deadline):
    """Lets the first check by, so that it is HiGHS that gets interrupted."""

    checked = False

    @property
    def remaining(self):
        return 0 if self.checked else 60

    def check(self):
        super().check()
        self.checked = True


def test_an_interrupted_lp_is_not_optimal_whatever_pulp_says():
    with pytest.raises(OutOfTime):
        widest_margin(np.random.default_rng(0).normal(size=(60, 20)), PassesOnceSolving())


def test_an_interrupted_milp_is_not_infeasible():
    rng = np.random.default_rng(0)
    milp = HittingSet([1] * 80, Deadline(0))
    for _ in range(400):
        milp.require_one_of(rng.choice(80, 4, replace=False).tolist())
    assert milp.solve().lower is not None
