"""Core-guided MaxSAT through RC2, reporting its lower bound as it rises."""

import threading
from collections.abc import Callable, Iterable, Sequence

from solverlearn.core import limits
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.encoding.cnf import Clause, Model


def cheapest_model(
    clauses: Iterable[Clause], costs: Sequence[tuple[int, int]], bound: Callable[[int], bool], deadline: Deadline
) -> Model | None:
    """A model with the least weight of true `costs` literals; None if `bound(lower)` said that it is not needed.

    The clauses must be satisfiable. `costs` is read after them, so that their generator may fill it.
    """
    from pysat.examples.rc2 import RC2, RC2Stratified
    from pysat.formula import WCNF

    formula, size = WCNF(), 0
    for clause in clauses:
        size += len(clause)
        formula.append(clause)
        if len(formula.hard) % 5_000 == 0:
            deadline.check()
            limits.require(size, limits.ENCODING_LITERALS // 2, "literals in a MaxSAT encoding")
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
