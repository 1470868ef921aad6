"""Working through many tasks with a progress line, for `compare` and `experiment`."""

import time
from collections.abc import Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

import typer

from solverlearn.cli.terminal import live_status, notify

if TYPE_CHECKING:
    from solverlearn.lab.journal import Journal
    from solverlearn.lab.tasks import Task

Processes = Annotated[int | None, typer.Option(metavar="N", help="Local processes; by default one for each core.")]
Cluster = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, such as tcp://127.0.0.1:8786.")
]


def work_through(tasks: Mapping[str, "Task"], journal: "Journal", jobs: int | None, scheduler: str | None) -> bool:
    """Run what the journal lacks. False if Ctrl-C cut the work short."""
    from solverlearn.lab.runner import run_tasks

    if journal.done:
        notify(f"Resuming: {len(journal.done):,} of {len(tasks):,} tasks are done already.")
    left, started = {key: task for key, task in tasks.items() if key not in journal.done}, time.monotonic()
    try:
        with live_status() as show:

            def tick() -> None:
                show(time.monotonic() - started, f"{len(journal.done):,} of {len(tasks):,} tasks done")

            with closing(run_tasks(left, jobs, scheduler, tick, notify)) as finished:
                for key, rows in finished:
                    journal.add(key, rows)
                    tick()
    except KeyboardInterrupt:
        advice = "; the same command resumes" if journal.resumable else ""
        notify(f"Interrupted after {len(journal.done):,} of {len(tasks):,} tasks{advice}.")
        return False
    finally:
        journal.close()
    return True
