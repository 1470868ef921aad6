"""The portfolio: all the searches that support a problem, run on one shared state until it is closed.

No one search wins everywhere, so they take turns. With more than one job, some also run in workers: other
processes, each with a copy of the state, which trade news with the original.
"""

import logging
import math
import os
import pickle
import time
import traceback
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from solverlearn.core.deadline import OutOfTime
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Candidate
from solverlearn.search.base import LAST, WAIT, Search, Slices
from solverlearn.search.scheduler import Runner, Scheduler
from solverlearn.search.state import LowerBound, News, SearchState
from solverlearn.solvers.child import Child, listen, parent, skip_optional_imports

log = logging.getLogger(__name__)

_POLISHING_SECONDS = 0.15
_IDLE_SECONDS = 0.01
_WORKERS_EARLIER = 0.3
"""Workers start at this share of a search's `after`, since they take a while and cost this process nothing."""
_ALL_COPIES_BYTES = 100_000_000
"""A second worker starts only while the pickled states take less than this between them."""


def run_portfolio(searches: Iterable[Search], state: SearchState, effort: float = math.inf) -> None:
    """Return when the state is closed, or every search has ended or has had more than `effort`.

    Effort is counted and not timed, so such a run can be repeated. OutOfTime is raised if the deadline comes first.
    A search that fails or passes a limit costs only its own share. Its exception is raised if the others find nothing.
    """
    able = [search for search in searches if search.supports(state.problem)]
    _Portfolio([search for search in able if search.on_columns or state.table_effort < math.inf], state, effort).run()


def scheduler_for(searches: Iterable[Search], state: SearchState, delegated: Container[str] = ()) -> Scheduler:
    """The searches as tasks, which any news wakes. `delegated` names those that a worker is running at the time.

    The searches on columns get a head start of as much effort as the table takes to build.
    """

    def start(search: Search) -> float:
        return search.after + (0 if search.on_columns else state.table_effort)

    def turns(search: Search) -> Slices:
        while (delay := search.helps_after(state) if search.name in delegated else 0) == LAST:
            yield WAIT
        if delay:
            yield delay
        if search.name not in state.context.searches:
            state.context.searches.append(search.name)
        state.searching, state.helping = search.name, search.name in delegated
        if not search.on_columns:
            _ = state.table  # The first to need it builds it.
        for effort in search.run(state) or ():
            yield effort
            state.searching, state.helping = search.name, search.name in delegated

    def gap() -> tuple[int, int | None]:
        return state.lower, state.upper

    scheduler = Scheduler(
        Runner(turns(search), start(search), search.patience, gap, partial(search.handicap, state))
        for search in searches
    )
    state.listeners.append(lambda news: scheduler.wake())
    return scheduler


class _Portfolio:
    def __init__(self, searches: list[Search], state: SearchState, effort: float) -> None:
        self._state, self._most_effort = state, effort
        self._polishers = [search for search in searches if search.polishes]
        self._delegated: set[str] = set()
        self._scheduler = scheduler_for([each for each in searches if not each.polishes], state, self._delegated)
        self._to_delegate = [search for search in searches if search.workers and state.context.jobs > 1]
        self._head_start = state.table_effort
        self._workers: list[Worker] = []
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
            if search.on_columns or not state.table_effort:
                state.searching = search.name
                with self._outliving_failure():
                    search.run(state)
        for failure in self._failures[:1]:
            if not state.closed and (state.incumbent is None or isinstance(failure, OutOfTime)):
                raise failure

    def _step(self) -> bool:
        """Take in the news from workers, and give one turn. False once nobody has anything left to do."""
        self._state.deadline.check()
        for worker in self._workers.copy():
            self._hear(worker)
        effort = self._scheduler.next_effort
        if effort is None or self._state.closed:
            waiting = bool(self._workers) and not self._state.closed
            time.sleep(_IDLE_SECONDS * waiting)
            return waiting
        if effort > self._most_effort:
            return False
        if any(effort >= self._workers_start(search) for search in self._to_delegate):
            self._workers, self._to_delegate = _start_workers(self._to_delegate, self._state), []
            self._update_delegated()
        with self._outliving_failure():
            self._scheduler.take_turn()
        return True

    def _workers_start(self, search: Search) -> float:
        return (0 if search.on_columns else self._head_start) + max(search.alone, search.after * _WORKERS_EARLIER)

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
        self._delegated.clear()
        self._delegated.update(name for worker in self._workers for name in worker.searches)


class _Failure(NamedTuple):
    summary: str
    traceback: str


class Worker:
    """The first process's end of a worker."""

    def __init__(self, searches: Sequence[Search], state: SearchState, pickled_state: bytes, seed: int) -> None:
        self.searches = [search.name for search in searches]
        self._state = state
        self._child = Child(serve, state.deadline)
        self._child.send((pickled_state, pickle.dumps([(x.name, x.run, x.on_columns) for x in searches]), seed))
        state.listeners.append(self._tell)

    @property
    def alive(self) -> bool:
        return self._child.alive

    def deliver(self) -> None:
        """Give the state what has arrived."""
        state, arrived = self._state, list(self._child.arrived())
        # Concepts can come faster than they are measured again, and the last is the best.
        last = next((news for news in reversed(arrived) if isinstance(news, Candidate)), None)
        for news in arrived:
            state.deadline.check()
            if isinstance(news, _Failure):
                log.warning("A worker failed, and the search goes on without it: %s", news.summary)
                log.debug("Its traceback:\n%s", news.traceback)
            elif not isinstance(news, Candidate):
                state.receive(news)
            elif news is last:
                state.offer_concept(news.concept, news.search)

    def stop(self) -> None:
        self._state.listeners.remove(self._tell)
        self._child.stop()

    def _tell(self, news: News) -> None:
        self._child.send(news._replace(certificate=_left_behind) if isinstance(news, LowerBound) else news)


def _start_workers(searches: Sequence[Search], state: SearchState) -> list[Worker]:
    """As many as the jobs, the searches and the memory allow. The n-th runs the searches that ask for n or more."""
    workers: list[Worker] = []
    try:
        if not all(search.on_columns for search in searches):
            _ = state.table
        pickled = pickle.dumps(state)
        most = min(state.context.jobs - 1, max(s.workers for s in searches), 1 + _ALL_COPIES_BYTES // len(pickled))
        for number in range(1, most + 1):
            own = [search for search in searches if search.workers >= number]
            workers.append(Worker(own, state, pickled, state.context.seed + number))
            state.context.searches += [search.name for search in own if search.name not in state.context.searches]
    except Exception as failure:  # No room for a process, or a class that cannot be pickled.
        log.warning("A worker could not start, and the search goes on without it: %r", failure)
    return workers


def serve() -> None:
    """The worker's own main function. It ends when its searches have, or when its pipe closes."""
    messages, send = parent()
    skip_optional_imports()
    try:
        pickled_state, pickled_searches, seed = next(messages)
        state: SearchState = pickle.loads(pickled_state)
        state.context.seed = seed
        searches = [Search(name, run, on_columns=flag) for name, run, flag in pickle.loads(pickled_searches)]
        scheduler = scheduler_for(searches, state)
        inbox, publish = listen(messages), partial(_publish, send)
        while not state.closed and scheduler.next_effort is not None:
            state.listeners.append(publish)
            scheduler.take_turn()
            state.listeners.remove(publish)
            while not inbox.empty():
                state.receive(inbox.get())
    except Exception as failure:
        send(_Failure(repr(failure), traceback.format_exc()))
    finally:
        os._exit(0)


def _publish(send: Callable[[object], None], news: News) -> None:
    """A certificate is built at once, since the worker may be gone when it is wanted."""
    send(news._replace(certificate=partial(_built, news.certificate())) if isinstance(news, LowerBound) else news)


def _built(certificate: Certificate) -> Certificate:
    return certificate


def _left_behind() -> Certificate:
    raise AssertionError("only the first process certifies")
