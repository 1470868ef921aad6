"""Running a kernel in the interpreter until it proves to be hot, so that small work never waits for numba."""

import time
from collections import defaultdict
from typing import TypeVar

from solverlearn.core.deadline import Deadline
from solverlearn.jit.kernel import Kernel

_State = TypeVar("_State")

PAUSED = 0
"""What a kernel returns when it has used up its steps. Called again, it goes on."""
INTERPRETED_SECONDS = 0.3
"""About what it takes to import numba and load a kernel."""
_INTERPRETED_STEPS = 20_000
_COMPILED_STEPS = 20_000_000

_interpreted: dict[str, float] = defaultdict(float)


def run_tiered(kernel: Kernel[[_State, int], int], state: _State, deadline: Deadline) -> int:
    """Call a kernel with its whole state and a number of steps, until it returns anything but PAUSED."""
    while True:
        deadline.check()
        if _interpreted[kernel.name] < INTERPRETED_SECONDS:
            start = time.monotonic()
            result = kernel.function(state, _INTERPRETED_STEPS)
            _interpreted[kernel.name] += time.monotonic() - start
        else:
            result = kernel(state, _COMPILED_STEPS)
        if result != PAUSED:
            return result
