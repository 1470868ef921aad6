"""Which method runs when, and where. They share one ledger, and all stop when it is settled.

Cliques and SAT start alone, since they need no compiler and settle most instances. If they have not after a moment,
local search and the LP join: in other processes if there are cores for them, and otherwise in this one.
"""

import copy
import time
from contextlib import ExitStack, suppress

from solverlearn.core.board import Context
from solverlearn.core.tables import BitTable
from solverlearn.cover.clique import grow_cliques
from solverlearn.cover.instance import Instance
from solverlearn.cover.lazy_sat import LazySat
from solverlearn.cover.ledger import Bound, Ledger, News, Weighting
from solverlearn.cover.turns import Role, Turns, compiled_methods

_BEFORE_WORKERS = 0.12
_BEFORE_COMPILED = 0.4
_BEFORE_HELPING = 2.0
_NARROW_GAP = 2
_MOST_WORKERS = 7
_WORKER_CELLS = 200_000_000


def close_gap(table: BitTable, instance: Instance, ledger: Ledger, context: Context) -> None:
    """Run the methods until the ledger is settled."""
    turns = Turns()
    if not ledger.counts_literals:
        turns.join(grow_cliques(instance, ledger, context.seed))
    turns.join(LazySat(table, instance, ledger, context).run())

    def run(until: float) -> bool:
        while not ledger.settled and turns.clock < until and turns.take_one():
            context.deadline.check()
        return not ledger.settled

    cells = instance.literals * table.count
    workers = min(context.jobs - 1, 1 if ledger.counts_literals else _MOST_WORKERS, _WORKER_CELLS // (cells + 1) + 1)
    if run(_BEFORE_WORKERS if workers else _BEFORE_COMPILED):
        context.explain(lambda: "Local search and the covering LP join in.")
        if workers:
            _with_workers(workers, turns, instance, ledger, context)
        else:
            turns.join(*compiled_methods(Role.LOCAL_SEARCH | Role.LP, instance, ledger, context.seed, context.deadline))
            run(float("inf"))


def _with_workers(count: int, turns: Turns, instance: Instance, ledger: Ledger, context: Context) -> None:
    from solverlearn.cover.worker import Assignment, Worker

    post, unpublished = ledger.publish, copy.copy(ledger)
    del unpublished.publish
    roles = [Role.LOCAL_SEARCH | Role.LP, *[Role.LOCAL_SEARCH] * (count - 1)]
    workers: list[Worker] = []
    running, lp_has_spoken = Role(0), False

    def publish(news: News) -> None:
        post(news)
        for worker in workers:
            worker.send(news)

    with ExitStack() as stack:
        for number, role in enumerate(roles, 1):
            with suppress(OSError):
                workers.append(Worker(Assignment(instance, unpublished, role, context.seed + number), context.deadline))
                stack.callback(workers[-1].stop)
        ledger.publish, ledger.backwards = publish, True
        while not ledger.settled:
            context.deadline.check()
            has_lp = any(worker.alive and Role.LP in worker.role for worker in workers)
            for worker in workers:
                for news in worker.news():
                    context.deadline.check()
                    ledger.record(news)
                    lp_has_spoken |= isinstance(news, Bound) and isinstance(news.proof, Weighting)
            branching_ahead = lp_has_spoken and ledger.upper - ledger.lower <= _NARROW_GAP
            wanted = Role(turns.clock > _BEFORE_HELPING)
            if ledger.splits or branching_ahead or not has_lp:  # Share a worker's tree, or stand in for a lost worker.
                wanted = Role.LOCAL_SEARCH | Role.LP
            if not ledger.settled and wanted & ~running:
                if has_lp and not running and not ledger.counts_literals:
                    from solverlearn.cover.branching import load_kernels

                    turns.join(load_kernels())
                turns.join(*compiled_methods(wanted & ~running, instance, ledger, context.seed, context.deadline))
                running |= wanted
            if not ledger.settled and not turns.take_one():
                time.sleep(0.01)
