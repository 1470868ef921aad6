"""Habits of python-sat, PuLP and HiGHS that the wrappers must hide."""

from concurrent.futures import ThreadPoolExecutor

import highspy
import numpy as np
import pytest

from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.solvers.highs import HittingSet, new_highs, status
from solverlearn.solvers.sat import Sat
from solverlearn.solvers.separation import widest_margin
from tests.proofs.test_drup import pigeons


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


def small_milp(highs):
    """Its optimum is 9, which the presolve of highspy 1.14.0 takes for 15."""
    both = np.arange(2, dtype=np.int32)
    highs.addVars(2, np.zeros(2), np.full(2, 10.0))
    highs.changeColsCost(2, both, np.array([2.0, 3.0]))
    highs.changeColsIntegrality(2, both, np.array([0, 1], np.uint8))
    highs.addRow(4.5, np.inf, 2, both, np.ones(2))
    highs.run()
    return status(highs), highs.getInfo().objective_function_value, highs.getOptionValue("threads")[1]


@pytest.mark.parametrize("taken,threads", [(False, 1), (True, 0)])
def test_highs_gets_one_thread_unless_its_pool_was_sized_before(taken, threads):
    def solve():
        if taken:
            foreign = highspy.Highs()
            foreign.setOptionValue("output_flag", False)
            foreign.setOptionValue("threads", 2)
            small_milp(foreign)
        return small_milp(new_highs(Deadline()))

    with ThreadPoolExecutor(1) as fresh:
        assert fresh.submit(solve).result() == ("kOptimal", pytest.approx(9), threads)


def test_the_faulty_presolve_is_switched_off(monkeypatch):
    monkeypatch.setattr(highspy.Highs, "version", lambda highs: "1.14.0")
    assert new_highs(Deadline()).getOptionValue("presolve")[1] == "off"
