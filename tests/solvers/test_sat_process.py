"""Heavy SAT work goes to a process that can be killed."""

import sys
import threading

import psutil
import pytest

import solverlearn as sl
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import LimitError
from solverlearn.proofs.drup import refutes
from solverlearn.solvers import maxsat
from solverlearn.solvers import sat as sat_module
from solverlearn.solvers.child import Child
from solverlearn.solvers.sat import Cadical, Sat
from tests.proofs.test_drup import pigeons
from tests.support import eventually, random_bits

LONG_CLAUSE = list(range(1_000, 5_000))


@pytest.fixture
def children():
    before = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - before


def test_an_easy_formula_starts_no_process(children):
    sat = Sat(Deadline())
    sat.add(pigeons(6))
    assert not sat.satisfiable()
    assert not children()


@pytest.mark.parametrize("threshold", ["MANY_LITERALS", "_LONG_CLAUSE", "_MANY_CONFLICTS"])
def test_a_heavy_formula_moves_whole_and_its_process_ends_with_it(monkeypatch, children, threshold):
    monkeypatch.setattr(sat_module, threshold, 5)
    sat, clauses = Sat(Deadline(), with_proof=True), pigeons(7)
    sat.add(clauses[-2:])
    sat.add(clauses[:-2])
    assert sat.advance(conflicts=5) is None
    assert not sat.satisfiable()
    assert len(children()) == 1
    assert refutes(clauses, sat.proof, Deadline())
    del sat
    assert eventually(lambda: not children())


def test_the_deadline_ends_a_slice_that_would_not_end(children):
    deadline = Deadline()
    sat = Sat(deadline)
    sat.add([LONG_CLAUSE])
    (child,) = children()
    child.suspend()
    threading.Timer(0.1, deadline.cancel).start()
    with pytest.raises(OutOfTime):
        sat.satisfiable()
    assert eventually(lambda: not children())


def test_a_killed_process_is_replaced_once_and_never_gives_a_verdict(children):
    sat = Sat(Deadline())
    sat.add([LONG_CLAUSE, [-1, 2], [-2, -3]])
    children().pop().kill()
    assert sat.satisfiable([1])
    assert sat.model() & {1, 2, 3} == {1, 2}
    assert not sat.satisfiable([1, 3])
    assert eventually(lambda: len(children()) == 1)
    children().pop().kill()
    with pytest.raises(LimitError, match="keeps dying"):
        sat.satisfiable()


def test_where_no_process_can_start_the_answer_is_the_same(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "nothing"))
    sat = Sat(Deadline())
    sat.add([[-1]])
    sat.add([LONG_CLAUSE])
    assert (sat.satisfiable(), sat.satisfiable([1])) == (True, False)


def test_an_interrupted_run_returns_without_its_process(monkeypatch, children):
    def interrupt(_):
        if children():
            raise KeyboardInterrupt

    monkeypatch.setattr(sat_module, "MANY_LITERALS", 5)
    with pytest.raises(sl.Interrupted) as stop:
        sl.learn(sl.Sample(*random_bits(400, 24, seed=0)), method="sat-plain", progress=interrupt)
    assert isinstance(stop.value.outcome, sl.Found)
    assert not children()


def test_a_process_that_dies_as_it_starts_is_replaced(monkeypatch, children):
    reply, deaths = Child.reply, [EOFError]

    def dying(child):
        if deaths:
            child.stop()
            raise deaths.pop()
        return reply(child)

    monkeypatch.setattr(Child, "reply", dying)
    sat = Sat(Deadline())
    sat.add([LONG_CLAUSE])
    assert sat.satisfiable()
    assert len(children()) == 1


@pytest.mark.parametrize(
    "concept_class,method,kind", [(sl.KTermDNF(2), "sat-plain", sl.Unknown), (sl.KCNF(2), "reduction", sl.Found)]
)
def test_a_solver_that_keeps_dying_costs_only_its_share(monkeypatch, concept_class, method, kind):
    def dead(*_):
        raise EOFError

    monkeypatch.setattr(Cadical, "solve", dead)
    monkeypatch.setattr(sat_module, "MOST_ATTEMPTS", 0)
    outcome = sl.learn(sl.Sample([[0, 0, 1], [1, 1, 1], [0, 1, 0]], [1, 1, 0]), concept_class, method=method)
    assert isinstance(outcome, kind)
    assert kind is sl.Found or "keeps dying" in outcome.reason


@pytest.fixture
def large_maxsat(monkeypatch):
    monkeypatch.setattr(maxsat, "MANY_LITERALS", 0)


def cheapest_pairs(bound, deadline=None):
    """One of each of three pairs must be true, and the first is the cheaper."""
    costs = [(1, 1), (2, 5), (3, 2), (4, 5), (5, 3), (6, 5)]
    return maxsat.cheapest_model([[1, 2], [3, 4], [5, 6]], costs, bound, deadline or Deadline())


def test_large_maxsat_reports_its_bounds_from_a_process_that_ends_with_it(large_maxsat, children):
    seen = []
    assert cheapest_pairs(lambda lower: seen.append((lower, len(children())))) == {1, 3, 5}
    assert seen[-1] == (6, 1)
    assert cheapest_pairs(lambda lower: True) is None
    assert not children()


def test_large_maxsat_stops_at_its_deadline(large_maxsat, children):
    deadline = Deadline()
    with pytest.raises(OutOfTime):
        cheapest_pairs(lambda _: deadline.cancel(), deadline)
    assert not children()


def test_large_maxsat_outlives_one_lost_process_and_needs_none(large_maxsat, monkeypatch, tmp_path):
    send, deaths = Child.send, [1]
    monkeypatch.setattr(Child, "send", lambda child, it: child.stop() if deaths and deaths.pop() else send(child, it))
    assert cheapest_pairs(lambda _: False) == {1, 3, 5}
    deaths += [1, 1]
    with pytest.raises(LimitError, match="keeps dying"):
        cheapest_pairs(lambda _: False)
    monkeypatch.setattr(sys, "executable", str(tmp_path / "nothing"))
    assert cheapest_pairs(lambda _: False) == {1, 3, 5}
