"""Searches taking turns within one process: the one that has reported the least effort goes next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from solverlearn.search.base import WAIT, Search, Slices
from solverlearn.search.state import News, SearchState


@dataclass
class _Entry:
    search: Search
    spent: float
    slices: Slices | None = None
    waiting: bool = False


class Scheduler:
    def __init__(self, searches: Iterable[Search], state: SearchState) -> None:
        self._state = state
        self._entries = [_Entry(search, search.after) for search in searches]
        self._clock = 0.0
        state.listeners.append(self.wake)

    @property
    def next_effort(self) -> float | None:
        """The effort that every search with work to do has had; None if none has any."""
        return min((entry.spent for entry in self._entries if not entry.waiting), default=None)

    def wake(self, news: News | None = None) -> None:
        for entry in self._entries:
            if entry.waiting:  # Waiting earns no extra turns.
                entry.waiting, entry.spent = False, max(entry.spent, self._clock)

    def take_turn(self) -> None:
        """A search that raises has had its last turn."""
        state = self._state
        entry = min((entry for entry in self._entries if not entry.waiting), key=lambda entry: entry.spent)
        self._clock, state.searching = entry.spent if entry.spent < math.inf else self._clock, entry.search.name
        effort = None
        try:
            if entry.slices is None:
                if entry.search.name not in state.context.searches:
                    state.context.searches.append(entry.search.name)
                entry.slices = entry.search.run(state) or iter(())
            effort = next(entry.slices, None)
        finally:
            if effort is None:
                self._entries.remove(entry)
            elif effort == WAIT:
                entry.waiting = True
            else:
                entry.spent += effort
