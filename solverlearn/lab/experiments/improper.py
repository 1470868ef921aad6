"""k-term DNF by SAT against k-CNF by reduction, in examples needed and in time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from solverlearn.classes.dnf import KTermDNF
from solverlearn.lab.charts import Axis, Chart, Series
from solverlearn.lab.experiments.base import FIT_COLUMNS, Experiment, World, require_sizes
from solverlearn.lab.tasks import Row
from solverlearn.pac.bounds import require_probability, samples_needed

_FIRST_SAMPLES = 10
_GROWTH = 1.25
_MOST_SAMPLES = 20_000


@dataclass(frozen=True)
class ProperVersusImproper(Experiment):
    """A row is the first size at which a learner's true error is at most epsilon, with the seconds of that fit."""

    trials: int = 12
    n: tuple[int, ...] = (6, 8, 10, 12, 14, 16)
    k: int = 3
    epsilon: float = 0.1

    name = "proper-vs-improper"
    question = "What does it cost to learn the larger, easier class?"
    columns = ("n", "trial", "method", "samples", *FIT_COLUMNS)

    def check(self) -> None:
        require_probability("--epsilon", self.epsilon)
        require_sizes(self.n, [_MOST_SAMPLES])
        World(KTermDNF(self.k), min(self.n), np.random.default_rng(0))

    @property
    def values(self) -> Sequence[int]:
        return self.n

    @property
    def _learners(self) -> dict[str, str]:
        return {"sat": f"{self.k}-term DNF by SAT", "reduction": f"{self.k}-CNF by reduction"}

    @property
    def description(self) -> str:
        return (
            f"Each of {self.trials:,} trials plants a {self.k}-term DNF, and gives both learners the same uniform "
            f"examples, a quarter more each time, until the true error is at most {self.epsilon:g}."
        )

    def trial(self, value: int, rng: np.random.Generator) -> Iterator[Row]:
        concept_class = KTermDNF(self.k)
        world = World(concept_class, value, rng)
        enough = samples_needed(concept_class, value, epsilon=self.epsilon, delta=1e-6, method="reduction")
        stream = world.draw(min(enough, _MOST_SAMPLES))
        for method in self._learners:
            count = min(_FIRST_SAMPLES, len(stream))
            while True:
                row = self.fit(world, stream.take(np.arange(count)), concept_class, method=method)
                reached = row["true_error"] is not None and row["true_error"] <= self.epsilon
                if reached or row["true_error"] is None or count == len(stream):
                    break
                count = min(round(count * _GROWTH), len(stream))
            yield row | {"method": method} | ({"samples": count} if reached else {"verdict": "unknown"})

    def charts(self, rows: Sequence[Row]) -> list[Chart]:
        def lines(column: str, summary: Callable[[list[Any]], Any]) -> list[Series]:
            learners = self._learners.items()
            return [Series(name, self.curve(rows, column, summary, method=method)) for method, name in learners]

        x, examples, seconds = Axis("variables"), lines("samples", np.mean), lines("seconds", np.median)
        return [
            Chart(f"Examples for a true error of {self.epsilon:g}", x, Axis("examples, mean"), examples),
            Chart("Time to fit those examples", x, Axis("seconds, median", "seconds", log=True), seconds),
        ]
