"""Slices for a recursive search, which cannot pause: it is cut off and restarted, with an ever larger budget.

It remembers what it has settled, so it soon gets back to where it was, and then prunes with the newest incumbent.
"""

from collections.abc import Callable
from contextlib import suppress

from solverlearn.search.base import Slices
from solverlearn.search.state import SearchState

MEMORY_BYTES = 300_000_000
"""Roughly what one search may remember."""

_FIRST_BUDGET = 20_000
_SECONDS_PER_STEP = 1e-6


class _CutOff(Exception):
    pass


class Budget:
    """Steps of about a microsecond. Searches that share a memory share one, by `state.shared(Budget)`."""

    def __init__(self, state: SearchState) -> None:
        self._state = state
        self.deadline = state.deadline
        self.left = 0
        self.spent = 0
        state.listeners.append(self._end_if_closed)

    def spend(self, steps: int) -> None:
        self.deadline.check()
        if self.left < 0:
            raise _CutOff
        self.left -= steps
        self.spent += steps

    def slices(self, attempt: Callable[[], bool], share: float = 1) -> Slices:
        """Repeat an attempt until it returns False. It gets `share` times the work of another search."""
        budget = _FIRST_BUDGET
        while True:
            self.left = int(budget * share)
            with suppress(_CutOff):
                while not self._state.closed:
                    if not attempt():
                        return
            yield budget * _SECONDS_PER_STEP
            budget += budget // 2

    def _end_if_closed(self, news: object) -> None:
        if self._state.closed:
            self.left = -1
