"""Searches taking turns within one process: the one that has reported the least effort goes next."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from solverlearn.search.base import Search, Slices
from solverlearn.search.state import News, SearchState

_MOST_CHARGE = 20


@dataclass
class _Runner:
    search: Search
    spent: float
    slices: Slices | None = None
    waiting: bool = False
    fruitful: float = 0.0
    """Its effort up to the last time that it moved a bound."""
    fruitless: float = 0.0

    def charge(self, effort: float, moved: bool) -> None:
        """Fruitless effort counts for more and more, so that the turns go to whatever is moving a bound."""
        self.spent += effort * min(_MOST_CHARGE, 1 + self.fruitless / (self.search.patience + self.fruitful))
        self.fruitless += effort
        if moved:
            self.fruitful, self.fruitless = self.fruitful + self.fruitless, 0.0


class Scheduler:
    def __init__(self, searches: Iterable[Search], state: SearchState) -> None:
        self._state = state
        self._runners = [_Runner(search, search.after) for search in searches]
        self._clock = 0.0
        state.listeners.append(self.wake)

    @property
    def next_effort(self) -> float | None:
        """The effort that every search with work to do has had; None if none has any."""
        return min((runner.spent for runner in self._runners if not runner.waiting), default=None)

    def wake(self, news: News | None = None) -> None:
        for runner in self._runners:
            if runner.waiting:  # Waiting earns no extra turns.
                runner.waiting, runner.spent = False, max(runner.spent, self._clock)

    def take_turn(self) -> None:
        """A search that raises has had its last turn."""
        state = self._state
        runner = min((runner for runner in self._runners if not runner.waiting), key=lambda runner: runner.spent)
        self._clock, state.searching = runner.spent if runner.spent < math.inf else self._clock, runner.search.name
        effort, gap = None, (state.lower, state.upper)
        try:
            if runner.slices is None:
                if runner.search.name not in state.context.searches:
                    state.context.searches.append(runner.search.name)
                runner.slices = runner.search.run(state) or iter(())
            effort = next(runner.slices, None)
        finally:
            if effort is None:
                self._runners.remove(runner)
            elif effort < 0:
                runner.waiting = True
            else:
                runner.charge(effort, moved=gap != (state.lower, state.upper))
