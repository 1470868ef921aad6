"""Consistent against agnostic learning as labels are flipped."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF
from solverlearn.classes.table import class_named
from solverlearn.lab.charts import Axis, Plot, Series
from solverlearn.lab.experiments.base import FIT_COLUMNS, Experiment, World, only, require_sizes, share_found
from solverlearn.lab.tasks import Row


@dataclass(frozen=True)
class Noise(Experiment):
    """A class either refuses a flipped label or, if it is as rich as DNF, learns it too."""

    class_name: str = "conjunction"
    n: tuple[int, ...] = (16,)
    k: int | None = None
    size: int | None = None
    samples: tuple[int, ...] = (120,)
    noise: tuple[float, ...] = (0, 0.01, 0.02, 0.05, 0.1, 0.15, 0.2)

    name = "noise"
    question = "What do wrong labels do to a learner?"
    columns = ("noise", "trial", "learner", *FIT_COLUMNS)
    trials_a_task = 5

    @property
    def _class(self) -> ConceptClass:
        return class_named(self.class_name, self.k)

    def check(self) -> None:
        require_sizes(self.n, [only("--samples", self.samples)])
        world = World(self._class, only("-n", self.n), np.random.default_rng(0), self.size)
        for rate in self.noise:
            world.draw(1, rate)

    @property
    def values(self) -> Sequence[float]:
        return self.noise

    @property
    def description(self) -> str:
        return (
            f"Each of {self.trials:,} trials plants a {self._class.title} on {self.n[0]} features and flips labels "
            f"among {self.samples[0]:,} uniform examples. True error is measured against the planted concept."
        )

    def trial(self, value: float, rng: np.random.Generator) -> Iterator[Row]:
        world = World(self._class, self.n[0], rng, self.size)
        sample = world.draw(self.samples[0], value)
        yield {"learner": "consistent"} | self.fit(world, sample, self._class, minimize=())
        yield {"learner": "consistent-dnf"} | self.fit(world, sample, DNF(), minimize=())
        yield {"learner": "agnostic"} | self.fit(world, sample, self._class, minimize="errors", max_size=self.size)

    def charts(self, rows: Sequence[Row]) -> list[Plot]:
        title, x = self._class.title, Axis("labels flipped", "share")
        names = {
            "agnostic": f"{title}, fewest errors",
            "consistent-dnf": "any consistent DNF",
            "consistent": f"consistent {title}",
        }
        errors = [Series(names[each], self.curve(rows, "true_error", learner=each)) for each in list(names)[:2]]
        answers = [row | {"verdict": "none" if row["true_error"] is None else "found"} for row in rows]
        found = [Series(name, self.curve(answers, "verdict", share_found, learner=key)) for key, name in names.items()]
        return [
            Plot("Trials that give a concept", x, Axis("share of trials", "share"), found),
            Plot("True error", x, Axis("true error, mean", "share"), errors),
        ]
