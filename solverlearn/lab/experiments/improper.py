"""k-term DNF by SAT against k-CNF by reduction, in examples needed and in time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from solverlearn.classes.dnf import KTermDNF
from solverlearn.core.errors import InputError
from solverlearn.lab.charts import Axis, Plot, Series
from solverlearn.lab.experiments.base import FIT_COLUMNS, TEXTBOOK_SAT, Experiment, World, require_sizes
from solverlearn.lab.families import random_sets
from solverlearn.lab.hardness import colouring_sample
from solverlearn.lab.tasks import Row
from solverlearn.pac.bounds import require_probability, samples_needed

_FIRST_SAMPLES = 10
_GROWTH = 1.25
_MOST_SAMPLES = 20_000
_TRIPLES_A_VERTEX = 2.15
"""Just past the density at which random triples stop being splittable."""


@dataclass(frozen=True)
class ProperVersusImproper(Experiment):
    """Planted concepts on `n` variables show the price in examples, and set splitting on `vertices` that in time.

    A planted row is the first size at which a learner's true error is at most epsilon, with the seconds of that fit.
    """

    trials: int = 5
    n: tuple[int, ...] = (6, 8, 10, 12, 14)
    k: int = 3
    epsilon: float = 0.1
    vertices: tuple[int, ...] = (50, 100, 150, 200, 250)

    name = "proper-vs-improper"
    question = "What does it cost to learn the larger, easier class?"
    columns = ("n", "trial", "instance", "method", "samples", *FIT_COLUMNS)

    def check(self) -> None:
        require_probability("--epsilon", self.epsilon)
        require_sizes(self.n, [_MOST_SAMPLES])
        World(KTermDNF(self.k), min(self.n), np.random.default_rng(0))
        if min(self.vertices) < 6:
            raise InputError("--vertices must be at least 6")
        require_sizes(self.vertices, [4 * max(self.vertices)])

    @property
    def values(self) -> Sequence[int]:
        return sorted({*self.n, *self.vertices})

    @property
    def description(self) -> str:
        return (
            f"Each of {self.trials:,} trials plants a {self.k}-term DNF, and gives both learners the same uniform "
            f"examples, a quarter more each time, until the true error is at most {self.epsilon:g}. Planted concepts "
            "are easy for SAT, so both are also timed on random set splitting, the hard case for two terms."
        )

    def trial(self, value: int, rng: np.random.Generator) -> Iterator[Row]:
        if value in self.n:
            yield from self._planted(value, rng)
        if value in self.vertices:
            triples = random_sets(value, round(_TRIPLES_A_VERTEX * value), 3, seed=int(rng.integers(2**62)))
            sample = colouring_sample(triples)
            for method in (TEXTBOOK_SAT, "reduction"):
                facts = {"instance": "splitting", "method": method, "samples": len(sample)}
                yield facts | self.decide(sample, KTermDNF(2), method)

    def _planted(self, n: int, rng: np.random.Generator) -> Iterator[Row]:
        concept_class = KTermDNF(self.k)
        world = World(concept_class, n, rng)
        enough = samples_needed(concept_class, n, epsilon=self.epsilon, delta=1e-6, method="reduction")
        stream = world.draw(min(enough, _MOST_SAMPLES))
        for method in ("sat", "reduction"):
            count = min(_FIRST_SAMPLES, len(stream))
            while True:
                row = self.fit(world, stream.take(np.arange(count)), concept_class, method=method)
                reached = row["true_error"] is not None and row["true_error"] <= self.epsilon
                if reached or row["true_error"] is None or count == len(stream):
                    break
                count = min(round(count * _GROWTH), len(stream))
            ending = {"samples": count} if reached else {"verdict": "unknown"}
            yield row | {"instance": "planted", "method": method} | ending

    def charts(self, rows: Sequence[Row]) -> list[Plot]:
        def both(instance: str, k: int, sat: str, column: str, summary: Callable[[list[Any]], Any]) -> list[Series]:
            names = {sat: f"{k}-term DNF by SAT", "reduction": f"{k}-CNF by reduction"}
            return [
                Series(name, self.curve(rows, column, summary, instance=instance, method=method))
                for method, name in names.items()
            ]

        x, time = Axis("variables"), Axis("seconds, median", "seconds", log=True)
        examples = both("planted", self.k, "sat", "samples", np.mean)
        return [
            Plot(f"Examples for a true error of {self.epsilon:g}", x, Axis("examples, mean"), examples),
            Plot("Time on hard samples", x, time, both("splitting", 2, TEXTBOOK_SAT, "seconds", np.median)),
        ]
