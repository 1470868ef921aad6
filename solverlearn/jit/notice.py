"""Telling a person that kernels are being compiled."""

from collections.abc import Callable

listeners: list[Callable[[], None]] = []
"""Each is called once, on any thread, when this process next has a kernel compiled."""


def announce() -> None:
    while listeners:
        listeners.pop()()
