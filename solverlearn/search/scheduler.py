"""Taking turns within one process: of some sliced tasks, the one that has been charged the least effort goes next."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from solverlearn.search.base import Slices

_MOST_CHARGE = 20


@dataclass(frozen=True)
class Runner:
    """Sliced work, and its claim on the turns."""

    slices: Slices
    after: float = 0.0
    """The effort that each of the others gets before this one starts."""
    patience: float = math.inf
    """After so much effort without progress its share is halved, and goes on falling until it makes some."""
    progress: Callable[[], object] = lambda: None
    """A slice has made progress if this is not the same after it as before."""
    handicap: Callable[[], float] = lambda: 1
    """How many times its effort counts at present. An infinite handicap ends it."""


@dataclass(eq=False)
class _Account:
    task: Runner
    spent: float
    waiting: bool = False
    fruitful: float = 0.0
    """Its effort up to its last progress."""
    fruitless: float = 0.0

    def charge(self, effort: float, progressed: bool) -> None:
        """Fruitless effort counts for more and more, so that the turns go to whatever is making progress."""
        self.spent += effort * min(_MOST_CHARGE, 1 + self.fruitless / (self.task.patience + self.fruitful))
        self.fruitless += effort
        if progressed:
            self.fruitful, self.fruitless = self.fruitful + self.fruitless, 0.0


class Scheduler:
    """Tasks that have been charged equally go in the order in which they were given."""

    def __init__(self, tasks: Iterable[Runner]) -> None:
        self._accounts = [_Account(task, task.after) for task in tasks]
        self._clock = 0.0

    @property
    def next_effort(self) -> float | None:
        """The effort that every task with work to do has had; None if none has any."""
        return min((account.spent for account in self._accounts if not account.waiting), default=None)

    def wake(self) -> None:
        """Give turns again to the tasks that yielded `WAIT`. Waiting earns them no extra ones."""
        for account in self._accounts:
            if account.waiting:
                account.waiting, account.spent = False, max(account.spent, self._clock)

    def take_turn(self) -> float:
        """Run one slice, and return its effort. A task that raises has had its last turn."""
        account = min((each for each in self._accounts if not each.waiting), key=lambda each: each.spent)
        if account.spent < math.inf:
            self._clock = account.spent
        task, effort, before = account.task, None, account.task.progress()
        try:
            if (handicap := task.handicap()) < math.inf:
                effort = next(task.slices, None)
        finally:
            if effort is None:
                self._accounts.remove(account)
            elif effort < 0:
                account.waiting = True
            else:
                account.charge(effort * handicap, progressed=task.progress() != before)
        return max(0.0, effort or 0.0)
