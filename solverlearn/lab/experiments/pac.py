"""True error and failure rate against sample size, under the bound."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import class_named
from solverlearn.lab.charts import Axis, Plot, Series
from solverlearn.lab.experiments.base import FIT_COLUMNS, Experiment, World, only, require_sizes
from solverlearn.lab.tasks import Row
from solverlearn.pac.bounds import Bound, bound_for, require_probability

_SHARES = (0.035, 0.07, 0.15, 0.25, 0.35, 0.5, 0.7, 1, 1.5)


@dataclass(frozen=True)
class Pac(Experiment):
    """Without `samples`, the sizes are shares of the one that the bound prescribes."""

    trials: int = 250
    class_name: str = "conjunction"
    n: tuple[int, ...] = (10,)
    k: int | None = None
    size: int | None = None
    samples: tuple[int, ...] = ()
    epsilon: float = 0.1
    delta: float = 0.05

    name = "pac"
    question = "How far below the PAC bound does the true error lie?"
    columns = ("samples", "trial", *FIT_COLUMNS, "failed")
    trials_a_task = 25

    @property
    def _class(self) -> ConceptClass:
        return class_named(self.class_name, self.k)

    @property
    def _bound(self) -> Bound:
        return bound_for(self._class, only("-n", self.n))

    @property
    def _prescribed(self) -> int:
        return self._bound.samples(self.epsilon, self.delta)

    def check(self) -> None:
        require_probability("--epsilon", self.epsilon)
        require_probability("--delta", self.delta)
        prescribed = self._prescribed
        require_sizes(self.n, self.samples or [2 * prescribed])
        World(self._class, only("-n", self.n), np.random.default_rng(0), self.size)

    @property
    def values(self) -> Sequence[int]:
        prescribed = self._prescribed
        return self.samples or sorted({max(1, round(prescribed * share)) for share in _SHARES})

    @property
    def description(self) -> str:
        return (
            f"Each of {self.trials:,} trials plants a {self._class.title} on {self.n[0]} features and learns it from "
            f"uniform examples. The {self._bound.title} asks for {self._prescribed:,} examples to keep the true error "
            f"below {self.epsilon:g} with probability {1 - self.delta:g}."
        )

    def trial(self, value: int, rng: np.random.Generator) -> Iterator[Row]:
        world = World(self._class, self.n[0], rng, self.size)
        row = self.fit(world, world.draw(value), self._class, minimize=())
        yield row | {"failed": row["true_error"] is None or row["true_error"] > self.epsilon}

    def charts(self, rows: Sequence[Row]) -> list[Plot]:
        bound, x = self._bound, Axis("examples", log=True)
        marks = {f"{self._prescribed:,} prescribed": self._prescribed} if self._prescribed <= max(self.values) else {}
        worst = self.curve(rows, "true_error", lambda errors: np.quantile(errors, 1 - self.delta, method="higher"))
        sizes = sorted({*self.values, *map(round, np.geomspace(min(self.values), max(self.values), 100).tolist())})
        errors = [
            Series("mean", self.curve(rows, "true_error")),
            Series(f"{1 - self.delta:g} quantile", worst),
            Series("bound", [(m, min(1, bound.epsilon(m, self.delta))) for m in sizes], "bound"),
        ]
        failures = [
            Series("measured", self.curve(rows, "failed")),
            Series("bound", [(m, bound.delta(m, self.epsilon)) for m in sizes], "bound"),
        ]
        failing = f"Trials with a true error above {self.epsilon:g}"
        return [
            Plot("True error", x, Axis("true error", "share"), errors, {"epsilon": self.epsilon}, marks),
            Plot(failing, x, Axis("share of trials", "share"), failures, {"delta": self.delta}, marks),
        ]
