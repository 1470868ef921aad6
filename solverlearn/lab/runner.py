"""Running many independent tasks, on local processes or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any

from solverlearn.core.errors import InputError
from solverlearn.engine.options import require_whole
from solverlearn.lab.cluster import run_on_cluster
from solverlearn.lab.tasks import Finished, Task
from solverlearn.solvers.child import available_cores

_TICK_SECONDS = 0.2
_ATTEMPTS = 2


def run_tasks(
    tasks: Mapping[str, Task],
    jobs: int | None,
    scheduler: str | None,
    tick: Callable[[], None] = lambda: None,
    notify: Callable[[str], None] = lambda _: None,
) -> Generator[Finished, None, None]:
    """Each task's key and rows, as they finish. Closing the generator ends the local workers."""
    require_runner(jobs, scheduler)
    workers = min(jobs or available_cores(), len(tasks))
    if scheduler is not None:
        yield from run_on_cluster(tasks, scheduler, tick, notify)
    elif jobs == 1 or len(tasks) == 1:
        yield from ((key, task.run()) for key, task in tasks.items())
    else:
        yield from _run_on_processes(tasks, workers, tick)


def require_runner(jobs: int | None, scheduler: str | None) -> None:
    require_whole("--jobs", jobs, 1)
    if jobs is not None and scheduler is not None:
        raise InputError("--jobs counts local processes, and --scheduler uses a cluster's workers; keep one")


def _run_on_processes(tasks: Mapping[str, Task], workers: int, tick: Callable[[], None]) -> Iterator[Finished]:
    """One pool for each worker, since a pool breaks as a whole: a crash then costs one attempt at one task."""
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pools: list[ProcessPoolExecutor] = []
    idle: list[ProcessPoolExecutor] = []
    running: dict[Future[Any], tuple[ProcessPoolExecutor, str, int]] = {}
    waiting = [(key, 1) for key in reversed(list(tasks))]
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                if not idle:
                    pools.append(ProcessPoolExecutor(1, context, _follow_parent, (lifeline,)))
                    idle.append(pools[-1])
                pool = idle.pop()
                with suppress(BrokenProcessPool), _deaf_children():
                    future = pool.submit(tasks[waiting[-1][0]].run)
                    running[future] = (pool, *waiting.pop())
            tick()
            for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
                pool, key, attempt = running.pop(future)
                if not isinstance(future.exception(), BrokenProcessPool):
                    idle.append(pool)
                    yield key, future.result()
                elif attempt < _ATTEMPTS:
                    waiting.append((key, attempt + 1))
                else:
                    yield key, tasks[key].lost()
    finally:
        held.close()
        for pool in pools:
            pool.shutdown()
        lifeline.close()


def _follow_parent(lifeline: Connection) -> None:
    """End this worker when the pipe closes, which it does however the parent ends. Ctrl-C is the parent's affair."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _deaf_children() -> Iterator[None]:
    """A process started in here inherits a blocked Ctrl-C, which would otherwise print a traceback as it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
