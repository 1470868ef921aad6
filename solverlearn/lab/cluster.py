"""Running tasks on a Dask cluster that the user has started."""

import logging
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from itertools import islice
from typing import Any

from solverlearn.core.errors import InputError, import_extra
from solverlearn.lab.tasks import Finished, Row, Task

_CONNECT_SECONDS = 5
_TICK_SECONDS = 0.05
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
