"""A second process that runs some of the methods. It lives only as long as its pipe to the first one."""

import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from solverlearn.core.deadline import Deadline
from solverlearn.cover.instance import Instance
from solverlearn.cover.ledger import Ledger, News
from solverlearn.cover.turns import Role, Turns, compiled_methods


@dataclass(frozen=True)
class Assignment:
    instance: Instance
    ledger: Ledger
    role: Role
    seed: int


class Worker:
    """A fresh interpreter, as with multiprocessing's "spawn", but one that never re-imports the caller's script."""

    def __init__(self, assignment: Assignment, deadline: Deadline) -> None:
        self.role = assignment.role
        self._inbox: queue.SimpleQueue[News] = queue.SimpleQueue()
        self._outbox: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._outbox.put(pickle.dumps(assignment))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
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
        self._threads = [
            threading.Thread(target=self._receive, daemon=True),
            threading.Thread(target=self._transmit, args=(deadline,), daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    @property
    def alive(self) -> bool:
        return self._threads[0].is_alive()

    def send(self, news: News) -> None:
        self._outbox.put(pickle.dumps(news))

    def news(self) -> Iterator[News]:
        while not self._inbox.empty():
            yield self._inbox.get()

    def stop(self) -> None:
        self._process.kill()
        self._outbox.put(b"")
        for thread in self._threads:
            thread.join()

    def _receive(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as pipe:
            for news in _messages(pipe):
                self._inbox.put(news)

    def _transmit(self, deadline: Deadline) -> None:
        """Also ends the worker at the deadline, in case the search that would is stuck in the compiler."""
        assert self._process.stdin is not None
        with suppress(OSError), self._process.stdin as pipe:
            while not deadline.passed:
                with suppress(queue.Empty):
                    if not pipe.write(self._outbox.get(timeout=0.05)):
                        break
                    pipe.flush()
        self._process.kill()
        self._process.wait()


def serve() -> None:
    """The worker's own main function."""
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # Where these are installed numba imports them, for a third of its start-up time. No kernel needs them.
    sys.modules.update(dict.fromkeys(("scipy", "yaml")))  # type: ignore[arg-type]
    messages = _messages(sys.stdin.buffer)
    assignment: Assignment = next(messages)
    inbox: queue.SimpleQueue[News] = queue.SimpleQueue()

    def listen() -> None:
        for news in messages:
            inbox.put(news)
        os._exit(0)

    def publish(news: News) -> None:
        pickle.dump(news, results)
        results.flush()

    threading.Thread(target=listen, daemon=True).start()
    ledger = assignment.ledger
    ledger.publish = publish
    turns = Turns()
    turns.join(*compiled_methods(assignment.role, assignment.instance, ledger, assignment.seed, Deadline()))
    try:
        while not ledger.settled and turns.take_one():
            while not inbox.empty():
                ledger.record(inbox.get(), publish=False)
    finally:
        os._exit(0)


def _messages(pipe: IO[bytes]) -> Iterator[Any]:
    with suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)
