"""A second process that exchanges messages with this one, and lives only as long as its deadline and its pipe."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, NamedTuple

from solverlearn.core.deadline import CLOCK, Deadline

_TICK_SECONDS = 0.05
_ENDED = object()
_RUNNING: dict["Child", Deadline] = {}


class _ClockNews(NamedTuple):
    """While a child compiles a kernel, its parent's deadlines wait too."""

    is_stopped: bool


class Child:
    """A fresh interpreter, as with multiprocessing's "spawn", but one that never re-imports the caller's script."""

    def __init__(self, main: Callable[[], None], deadline: Deadline) -> None:
        """`main` is a module's function, which starts by calling `parent`."""
        self._inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {main.__module__} import {main.__name__} as main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)),
                "OPENBLAS_NUM_THREADS": "1",
            },
            start_new_session=True,  # Ctrl-C is for the first process to handle.
        )
        self._receiver = threading.Thread(target=self._receive, daemon=True)
        self._receiver.start()
        _RUNNING[self] = deadline
        threading.Thread(target=self._transmit, args=(deadline,), daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._receiver.is_alive()

    def send(self, message: object) -> None:
        self._outbox.put(pickle.dumps(message))

    def arrived(self) -> Iterator[Any]:
        """The messages so far, without waiting."""
        with suppress(EOFError):
            while not self._inbox.empty():
                yield self.reply()

    def reply(self) -> Any:
        """Wait for the next message. EOFError if the process has ended, as it does at the deadline."""
        message = self._inbox.get()
        if message is _ENDED:
            self._inbox.put(_ENDED)
            raise EOFError
        return message

    def dismiss(self) -> None:
        """Have it stopped soon. Unlike `stop` this takes no lock, so the garbage collector may call it."""
        self._outbox.put(b"")

    def stop(self) -> None:
        self._process.kill()
        self.dismiss()
        self._process.wait()
        _RUNNING.pop(self, None)

    def _receive(self) -> None:
        assert self._process.stdout is not None
        try:
            with self._process.stdout as pipe:
                for message in _messages(pipe):
                    if isinstance(message, _ClockNews):
                        CLOCK.hold(self, message.is_stopped)
                    else:
                        self._inbox.put(message)
        finally:
            CLOCK.hold(self, False)
            self._inbox.put(_ENDED)

    def _transmit(self, deadline: Deadline) -> None:
        """Also ends the process at the deadline, in case its owner is waiting for it or busy elsewhere."""
        assert self._process.stdin is not None
        with suppress(OSError), self._process.stdin as pipe:
            while not deadline.passed:
                with suppress(queue.Empty):
                    if not pipe.write(self._outbox.get(timeout=_TICK_SECONDS)):
                        break
                    pipe.flush()
        self.stop()


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def stop_overdue() -> None:
    """Return only when every child whose deadline has passed is gone."""
    for child, deadline in _RUNNING.copy().items():
        if deadline.passed:
            child.stop()


def parent() -> tuple[Iterator[Any], Callable[[object], None]]:
    """In a child: the messages from its parent, and a function that sends one back."""
    inward, outward = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for a message.
    # On Windows, a library that looks at standard input as it loads would wait for the thread that is reading it.
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)

    def send(message: object) -> None:
        try:
            outward.write(pickle.dumps(message))
            outward.flush()
        except OSError:  # The parent is gone. Windows says so with EINVAL, not with a broken pipe.
            os._exit(0)

    CLOCK.listeners.append(lambda is_stopped: send(_ClockNews(is_stopped)))
    return _messages(inward), send


def skip_optional_imports() -> None:
    """In a child: numba would spend a third of its start-up on importing these, and no kernel needs them."""
    sys.modules.update(dict.fromkeys(("scipy", "yaml")))  # type: ignore[arg-type]


def listen(messages: Iterator[Any]) -> queue.SimpleQueue[Any]:
    """In a busy child: collect the remaining messages in the background, and exit when the parent's pipe closes."""
    inbox: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def collect() -> None:
        for message in messages:
            inbox.put(message)
        os._exit(0)

    threading.Thread(target=collect, daemon=True).start()
    return inbox


def _messages(pipe: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
