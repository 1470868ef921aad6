"""What every part of one run shares."""

from collections.abc import Callable
from dataclasses import dataclass, field

from solverlearn.core.deadline import Deadline
from solverlearn.core.outcome import Bounds, Step


@dataclass
class Context:
    """A run's deadline and settings, and the record that its reductions and searches write."""

    deadline: Deadline
    seed: int = 0
    jobs: int = 1
    explaining: bool = False
    steps: list[Step] = field(default_factory=list)
    problem_size: dict[str, int] = field(default_factory=dict)
    history: list[Bounds] = field(default_factory=list)
    searches: list[str] = field(default_factory=list)
    """The names of the searches that have run, in the order in which they began."""
    uncompiled: set[str] = field(default_factory=set)
    """The kernels that a search has asked for and not yet got."""

    def explain(self, step: Callable[[], Step | str]) -> None:
        if self.explaining:
            made = step()
            self.steps.append(Step(made) if isinstance(made, str) else made)

    def aside(self, seconds: float | None = None) -> "Context":
        """A context for a side job, which leaves no trace in this one's record."""
        return Context(self.deadline.within(seconds), self.seed)
