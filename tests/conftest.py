import logging
import math
import os
import signal
import time
from types import SimpleNamespace

import pytest

from solverlearn.solvers.kernels import KERNELS

# Many tests start the command afresh, and without bytecode each start compiles the whole package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
# A shell starts a background job with Ctrl-C ignored, and the tests that send it would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_make_parametrize_id(val, argname):
    """Archives hold the time at which they were made, and parallel workers must collect the same ids."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True, scope="session")
def declared_signatures():
    """A call with other types than a kernel's annotations give would be compiled apart, with the clock running."""
    yield
    for name, kernel in KERNELS.items():
        assert kernel.dispatcher is None or len(kernel.dispatcher.signatures) == 1, name


@pytest.fixture(autouse=True)
def slow_clock(monkeypatch):
    """Deadlines run a hundred times slower, so that no limit or inner budget passes on a busy machine by chance."""
    monkeypatch.setattr("solverlearn.core.deadline.time", SimpleNamespace(monotonic=lambda: time.monotonic() / 100))


@pytest.fixture
def real_clock(slow_clock, monkeypatch):
    """For a search that is meant to end at its time limit."""
    monkeypatch.setattr("solverlearn.core.deadline.time", time)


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
    monkeypatch.setattr("solverlearn.solvers.kernels.INTERPRETED_SECONDS", seconds)
