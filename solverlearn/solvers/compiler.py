"""Processes that compile kernels. On a thread, numba would take the GIL from the searches and could not be stopped.

They belong to no one run, so that a kernel that a short run asked for is there for the next. Each ends once it has
nothing to do, and with this process at the latest.
"""

import atexit
import gc
import os
import pkgutil
import threading
from collections import deque
from concurrent.futures import Future
from contextlib import suppress

from solverlearn.core.deadline import Deadline
from solverlearn.jit.notice import announce
from solverlearn.solvers.child import Child, listen, parent, skip_optional_imports

_IDLE_SECONDS = 1.5
"""A search often wants another kernel soon after, and a new process takes half a second to start."""


class Compilers:
    def __init__(self) -> None:
        self._news = threading.Condition()
        self._queue: deque[tuple[str, Future[bytes]]] = deque()
        self._futures: dict[str, Future[bytes]] = {}
        self._children: set[Child] = set()
        self._threads = self._idle = 0

    def submit(self, name: str, processes: int) -> Future[bytes]:
        """The code of the kernel with this name, which is empty if its process failed. Requests are served in order."""
        with self._news:
            if name not in self._futures:
                announce()
                self._futures[name] = Future()
                self._queue.append((name, self._futures[name]))
                self._news.notify()
                if self._idle < len(self._queue) and self._threads < max(1, processes):
                    self._threads, self._idle = self._threads + 1, self._idle + 1
                    threading.Thread(target=self._tend, daemon=True).start()
            return self._futures[name]

    def stop(self) -> None:
        with self._news:
            while self._queue:
                self._queue.pop()[1].set_result(b"")
            for child in self._children:
                child.stop()

    def _tend(self) -> None:
        """Keep one process busy. It starts under the lock, so that `stop` cannot miss it."""
        child = None
        while True:
            with self._news:
                self._news.wait_for(lambda: self._queue, _IDLE_SECONDS)
                self._idle -= 1
                if not self._queue:
                    self._threads -= 1
                    break
                name, future = self._queue.popleft()
                if child is None:
                    with suppress(OSError):
                        self._children.add(child := Child(serve, Deadline()))
            code = b""
            if child is not None:
                child.send(name)
                with suppress(EOFError):
                    code = child.reply()
            with self._news:
                self._idle += 1
            future.set_result(code)
        if child is not None:
            child.stop()
            with self._news:
                self._children.remove(child)


def serve() -> None:
    """A compiler's own main function. It saves each kernel as soon as that is compiled."""
    messages, send = parent()
    names = listen(messages)
    skip_optional_imports()
    gc.disable()  # Collecting takes a tenth of the time, and frees little.
    while True:
        code = b""
        with suppress(Exception):  # Whoever asked for it will compile it again, and see the error.
            code = pkgutil.resolve_name(names.get()).compile()
        send(code)


COMPILERS = Compilers()
atexit.register(COMPILERS.stop)
if hasattr(os, "register_at_fork"):  # A fork has none of the threads, and must leave the processes alone.
    os.register_at_fork(after_in_child=lambda: Compilers.__init__(COMPILERS))
