"""Core-guided MaxSAT through RC2, reporting its lower bound as it rises."""

import os
import pickle
import threading
from collections.abc import Callable, Iterable, Sequence

from solverlearn.core import limits
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.encodings.variables import Model, SatClause
from solverlearn.solvers.child import Child, listen, parent
from solverlearn.solvers.sat import MANY_LITERALS, MOST_ATTEMPTS, SolverLost, in_batches

Costs = Sequence[tuple[int, int]]
"""Literals, each with what it costs when true."""
BoundReport = Callable[[int], bool]


def cheapest_model(clauses: Iterable[SatClause], costs: Costs, bound: BoundReport, deadline: Deadline) -> Model | None:
    """A model with the least weight of true `costs` literals; None if `bound(lower)` said that it is not needed.

    The clauses must be satisfiable. `costs` is read after them, so that their generator may fill it.
    """
    batches, size = [], 0
    for batch in in_batches(clauses):
        deadline.check()
        size += sum(map(len, batch))
        limits.require(size, limits.ENCODING_LITERALS // 2, "literals in a MaxSAT encoding")
        batches.append(pickle.dumps(batch))
    # Glucose heeds an interrupt only when it restarts, which on a large formula can be many seconds away.
    return (_solve_in_child if size > MANY_LITERALS else _solve)(batches, costs, bound, deadline)


def _solve_in_child(batches: Sequence[bytes], costs: Costs, bound: BoundReport, deadline: Deadline) -> Model | None:
    for _ in range(MOST_ATTEMPTS):
        try:
            child = Child(serve, deadline)
        except OSError:
            return _solve(batches, costs, bound, deadline)
        try:
            child.send((batches, costs))
            while isinstance(answer := child.reply(), int):
                if bound(answer):
                    return None
                deadline.check()
            model: Model = answer
            return model
        except EOFError:
            deadline.check()
        finally:
            child.stop()
    raise SolverLost


def serve() -> None:
    """The child sends each lower bound, and then the model."""
    messages, send = parent()
    batches, costs = next(messages)
    listen(messages)

    def report(lower: int) -> bool:
        send(lower)
        return False

    send(_solve(batches, costs, report, Deadline()))
    os._exit(0)


def _solve(batches: Sequence[bytes], costs: Costs, bound: BoundReport, deadline: Deadline) -> Model | None:

    from pysat.examples.rc2 import RC2, RC2Stratified
    from pysat.formula import WCNF

    formula = WCNF()
    for batch in batches:
        deadline.check()
        formula.extend(pickle.loads(batch))
    for literal, weight in costs:
        formula.append([-literal], weight=weight)

    # Only Glucose can be interrupted. RC2 answers None both then and when infeasible.
    varied = len({weight for _, weight in costs}) > 8
    solver = (RC2Stratified if varied else RC2)(formula, solver="g3", adapt=True, exhaust=False, minz=True)
    process_core = solver.process_core

    def process_and_report() -> None:
        process_core()
        if bound(solver.cost):
            raise _Enough
        deadline.check()

    solver.process_core = process_and_report
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.05):
            if deadline.passed:
                solver.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        model = solver.compute(expect_interrupt=True)
    except _Enough:
        return None
    finally:
        finished.set()
        watcher.join()
    if model is None or deadline.passed:
        raise OutOfTime
    bound(solver.cost)
    return {literal for literal in model if literal > 0}


class _Enough(Exception):
    pass
