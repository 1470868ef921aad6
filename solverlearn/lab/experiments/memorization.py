"""The memorised DNF against the smallest, on new data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from solverlearn.classes.dnf import DNF
from solverlearn.lab.charts import Axis, Plot, Series
from solverlearn.lab.experiments.base import FIT_COLUMNS, Experiment, World, only, require_sizes
from solverlearn.lab.tasks import Row

_LEARNERS = {"memorize": "memorised DNF", "sat": "smallest DNF"}


@dataclass(frozen=True)
class Memorization(Experiment):
    n: tuple[int, ...] = (14,)
    size: int = 3
    samples: tuple[int, ...] = (10, 20, 40, 80, 160, 320, 640)

    name = "memorization"
    question = "Does a smaller formula predict better?"
    columns = ("samples", "trial", "method", *FIT_COLUMNS)
    trials_a_task = 5

    def check(self) -> None:
        require_sizes(self.n, self.samples)
        World(DNF(), only("-n", self.n), np.random.default_rng(0), self.size)

    @property
    def values(self) -> Sequence[int]:
        return self.samples

    @property
    def description(self) -> str:
        return (
            f"Each of {self.trials:,} trials plants a {self.size}-term DNF on {self.n[0]} variables. One learner keeps "
            "a full term for each positive, the other finds the fewest terms; both fit every example."
        )

    def trial(self, value: int, rng: np.random.Generator) -> Iterator[Row]:
        world = World(DNF(), self.n[0], rng, self.size)
        sample = world.draw(value)
        for method in _LEARNERS:
            yield {"method": method} | self.fit(world, sample, DNF(), method=method)

    def charts(self, rows: Sequence[Row]) -> list[Plot]:
        def means(column: str) -> list[Series]:
            return [Series(name, self.curve(rows, column, method=method)) for method, name in _LEARNERS.items()]

        x = Axis("examples", log=True)
        return [
            Plot("True error", x, Axis("true error, mean", "share"), means("true_error")),
            Plot("Size", x, Axis("terms, mean", log=True), means("size"), {"planted": self.size}),
        ]
