import logging
import math
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from solverlearn.engine.precompiling import all_kernels

# Many tests start the command afresh, and without bytecode each start compiles the whole package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell starts a background job with Ctrl-C ignored, and the tests that send it would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_sessionstart(session):
    """With every kernel in the cache, no search waits for one, and so no test depends on how long compiling takes."""
    if not hasattr(session.config, "workerinput"):
        subprocess.run([sys.executable, "-m", "solverlearn", "compile"], stdout=subprocess.DEVNULL, check=False)


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time at which they were made, and parallel workers must collect the same ids."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True, scope="session")
def declared_signatures():
    """A call with other types than a kernel's annotations give would be compiled apart, and hold up every search."""
    yield
    for kernel in all_kernels():
        if "dispatcher" in vars(kernel):
            assert set(kernel.dispatcher.signatures) <= {kernel.dispatcher.declared}, kernel.name


@pytest.fixture(autouse=True)
def slow_clock(monkeypatch):
    """Deadlines run a hundred times slower, so that no limit or inner budget passes on a busy machine by chance."""
    monkeypatch.setattr("solverlearn.core.deadline.time", SimpleNamespace(monotonic=lambda: time.monotonic() / 100))


@pytest.fixture(autouse=True)
def search_failures():
    """The portfolio outlives a search or a worker that raises. A test that expects one clears this list."""
    failures, handler = [], logging.Handler(logging.WARNING)
    handler.emit = lambda record: failures.append(record.getMessage())
    logging.getLogger("solverlearn.search").addHandler(handler)
    yield failures
    logging.getLogger("solverlearn.search").removeHandler(handler)
    assert not failures


@pytest.fixture(params=["interpreted", "compiled"])
def tier(request, monkeypatch):
    """The checkers' kernels run one way throughout. Only the interpreter notices an index that is out of bounds."""
    seconds = math.inf if request.param == "interpreted" else 0
    monkeypatch.setattr("solverlearn.jit.tiered.INTERPRETED_SECONDS", seconds)
