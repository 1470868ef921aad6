"""The portfolio: all the searches that support a problem, run on one shared state until it is closed.

No one search wins everywhere, so they take turns. With more than one job, some also run in workers.
"""

import logging
import math
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import InputError
from solverlearn.search.base import LAST, Search
from solverlearn.search.compiling import Compilations
from solverlearn.search.scheduler import Scheduler
from solverlearn.search.state import SearchState

if TYPE_CHECKING:
    from solverlearn.search.worker import Worker

log = logging.getLogger(__name__)

_POLISHING_SECONDS = 0.15
_IDLE_SECONDS = 0.01
_RESTS_A_TURN = 4
"""While compilers take every core, a turn here is followed by a rest so many times as long."""
_LONGEST_REST = 0.1
"""The turn that imports numba is long, and the search that asked for a kernel should get to use it."""
_WORKERS_EARLIER = 0.3
"""Workers start at this share of a search's `after`, since they take a while and cost this process nothing."""


def run_portfolio(searches: Iterable[Search], state: SearchState, effort: float = math.inf) -> None:
    """Return when the state is closed, or every search has ended or has had more than `effort`.

    Effort is counted and not timed, so such a run can be repeated. OutOfTime is raised if the deadline comes first.
    A search that fails or passes a limit costs only its own share. Its exception is raised if the others find nothing.
    """
    _Portfolio([search for search in searches if search.supports(state.problem)], state, effort).run()


class _Portfolio:
    def __init__(self, searches: list[Search], state: SearchState, effort: float) -> None:
        self._state, self._most_effort = state, effort
        self._polishers = [search for search in searches if search.polishes]
        self._scheduler = Scheduler([search for search in searches if not search.polishes], state)
        self._to_delegate = [search for search in searches if search.workers and state.context.jobs > 1]
        self._workers: list[Worker] = []
        self._compilations = Compilations(state)
        self._rest = Deadline(0)
        self._failures: list[Exception] = []

    def run(self) -> None:
        state, whole = self._state, self._state.deadline
        if self._polishers:
            state.deadline = whole.within(whole.remaining - min(_POLISHING_SECONDS, whole.remaining / 10))
        try:
            while not state.closed and self._step():
                pass
        except OutOfTime as late:
            self._failures.insert(0, late)
        finally:
            state.deadline = whole
            for worker in self._workers:
                worker.stop()
                with suppress(OutOfTime):
                    worker.deliver()
        for search in self._polishers:
            state.searching = search.name
            with self._outliving_failure():
                search.run(state)
        for failure in self._failures[:1]:
            if not state.closed and (state.incumbent is None or isinstance(failure, OutOfTime)):
                raise failure

    def _step(self) -> bool:
        """Take in the news from workers and compilers, and give one turn. False once nobody has anything left to do."""
        self._state.deadline.check()
        for worker in self._workers.copy():
            self._hear(worker)
        self._compilations.deliver()
        effort, compiling = self._scheduler.next_effort, bool(self._compilations.pending)
        resting = self._compilations.take_every_core and not self._rest.passed
        if effort is None or self._state.closed or resting or (effort == LAST and compiling):
            waiting = (bool(self._workers) or compiling) and not self._state.closed
            time.sleep(_IDLE_SECONDS * waiting)
            return waiting
        if effort > self._most_effort:
            return False
        if any(effort >= search.after * _WORKERS_EARLIER for search in self._to_delegate):
            from solverlearn.search.worker import start_workers

            self._workers, self._to_delegate = start_workers(self._to_delegate, self._state), []
            self._update_delegated()
        turn = Deadline()
        with self._outliving_failure():
            self._scheduler.take_turn()
        self._rest = Deadline(min(_RESTS_A_TURN * turn.elapsed, _LONGEST_REST))
        return True

    @contextmanager
    def _outliving_failure(self) -> Iterator[None]:
        try:
            yield
        except (OutOfTime, AssertionError):  # A failed check casts doubt on the state itself.
            raise
        except Exception as failure:
            self._failures.append(failure)
            if not isinstance(failure, InputError):
                log.warning("The search '%s' failed, and the others go on: %r", self._state.searching, failure)
                log.debug("Its traceback:", exc_info=failure)

    def _hear(self, worker: "Worker") -> None:
        """Once it has ended, its searches' copies in this process wait for it no longer."""
        alive = worker.alive  # Asked first, so that its last news is not missed.
        worker.deliver()
        if not alive:
            worker.stop()
            self._workers.remove(worker)
            self._update_delegated()
            self._scheduler.wake()

    def _update_delegated(self) -> None:
        self._state.delegated = {name for worker in self._workers for name in worker.searches}
