"""Running many independent tasks, on local processes or on a Dask cluster that the user has started."""

import hashlib
import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from itertools import islice
from multiprocessing.connection import Connection
from typing import Any, Protocol

from solverlearn.core.errors import InputError, import_extra
from solverlearn.engine.options import require_whole
from solverlearn.solvers.child import available_cores

_KEY_VERSION = "0.1.0"
"""Fixed, not the release's number: a run must resume after an upgrade."""

Row = dict[str, Any]
"""JSON data."""

Finished = tuple[str, list[Row]]


class Task(Protocol):
    """Picklable, with its own seed and deadline, so that its rows do not depend on where or when it runs."""

    def run(self) -> list[Row]: ...

    def lost(self) -> list[Row]:
        """The rows that stand in if the task keeps taking its worker down with it."""
        ...


def task_key(*facts: object) -> str:
    """A name for the task with these facts, by which an interrupted run knows what it has done."""
    return hashlib.sha256(repr((_KEY_VERSION, facts)).encode()).hexdigest()[:24]


_CONNECT_SECONDS = 5
_TICK_SECONDS = 0.1
_IN_FLIGHT = 512


def run_on_cluster(
    tasks: Mapping[str, Task], address: str, tick: Callable[[], None], notify: Callable[[str], None]
) -> Iterator[Finished]:
    """The scheduler gives a dead worker's tasks to another. Cancelling stops no task, so each keeps its deadline."""
    distributed = import_extra("distributed", "dask", "--scheduler")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # It logs a traceback for what is reported below.
    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://127.0.0.1:8786")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    waiting = iter(tasks.items())
    running: dict[Any, str] = {}
    try:
        if not client.nthreads():
            notify(f"The cluster has no worker yet; waiting for one (dask worker {address}).")
        while True:
            for key, task in islice(waiting, _IN_FLIGHT - len(running)):
                running[client.submit(_run, task, pure=False)] = key
            if not running:
                return
            tick()
            time.sleep(_TICK_SECONDS)
            for future in [future for future in running if future.done()]:
                key = running.pop(future)
                try:
                    rows = future.result()
                except distributed.KilledWorker:
                    rows = tasks[key].lost()
                yield key, rows
    except (CancelledError, OSError) as error:
        raise InputError(f"lost the Dask scheduler at {address} ({type(error).__name__})") from None
    except (ImportError, RuntimeError) as error:
        raise InputError(f"the cluster cannot run the work; has it this version of solverlearn? ({error})") from None
    finally:
        client.close()


def _run(task: Task) -> list[Row]:
    return task.run()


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
