"""The unit of work that local processes and clusters are given."""

import hashlib
from typing import Any, Protocol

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
