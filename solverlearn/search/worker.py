"""A worker: another process that runs some searches on a copy of the state, and trades news with the original."""

import logging
import os
import pickle
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import Candidate
from solverlearn.search.base import Search
from solverlearn.search.compiling import awaits_kernels
from solverlearn.search.scheduler import Scheduler
from solverlearn.search.state import LowerBound, News, SearchState
from solverlearn.solvers.child import Child, listen, parent, skip_optional_imports

log = logging.getLogger(__name__)

_ALL_COPIES_BYTES = 100_000_000
"""A second worker starts only while the pickled states take less than this between them."""


class _Failure(NamedTuple):
    summary: str
    traceback: str


class Worker:
    """The first process's end of a worker."""

    def __init__(self, searches: Sequence[Search], state: SearchState, pickled_state: bytes, seed: int) -> None:
        self.searches = [search.name for search in searches]
        self._state = state
        self._child = Child(serve, state.deadline)
        self._child.send((pickled_state, pickle.dumps([(search.name, search.run) for search in searches]), seed))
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


def start_workers(searches: Sequence[Search], state: SearchState) -> list[Worker]:
    """As many as the jobs, the searches and the memory allow. The n-th runs the searches that ask for n or more."""
    workers: list[Worker] = []
    try:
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
        scheduler = Scheduler([Search(*each) for each in pickle.loads(pickled_searches)], state)
        inbox, publish = listen(messages), partial(_publish, send)
        while not state.closed and (scheduler.next_effort is not None or awaits_kernels(state)):
            if scheduler.next_effort is None:
                state.receive(inbox.get())
                continue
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
