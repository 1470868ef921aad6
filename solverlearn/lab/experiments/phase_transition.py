"""The share of random samples that have a k-term DNF, and the time to tell, as the sample grows."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from solverlearn.classes.dnf import KTermDNF
from solverlearn.core import bits
from solverlearn.core.errors import InputError
from solverlearn.core.sample import Sample
from solverlearn.lab.charts import Axis, Plot, Series
from solverlearn.lab.examples import frame_of_bits, labelled
from solverlearn.lab.experiments.base import TEXTBOOK_SAT, Experiment, only, require_sizes, share_found
from solverlearn.lab.tasks import Row

_SHARES = (0.3, 0.5, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4, 1.8, 2.5, 3.5, 5)


@dataclass(frozen=True)
class PhaseTransition(Experiment):
    """Without `samples`, the sizes lie round 2.5 k log2(n), which is about where the share falls."""

    trials: int = 30
    n: tuple[int, ...] = (20,)
    k: int = 4
    samples: tuple[int, ...] = ()

    name = "phase-transition"
    question = "Which random samples are hard?"
    columns = ("samples", "trial", "verdict", "seconds")
    trials_a_task = 5

    def check(self) -> None:
        KTermDNF(self.k)
        require_sizes([n := only("-n", self.n)], [])
        require_sizes(self.n, self.values)
        if max(self.values) > 2**n:
            raise InputError(f"{n} variables have only {2**n:,} different rows; lower --samples")

    @property
    def values(self) -> Sequence[int]:
        n = self.n[0]
        middle = 2.5 * self.k * math.log2(max(n, 2))
        return self.samples or sorted({min(math.ceil(middle * share), 2**n) for share in _SHARES})

    @property
    def description(self) -> str:
        return (
            f"Each of {self.trials:,} trials labels different random rows of {self.n[0]} bits by coin tosses, and asks "
            f"a SAT solver whether a {self.k}-term DNF fits them."
        )

    def trial(self, value: int, rng: np.random.Generator) -> Iterator[Row]:
        yield self.decide(_coin_tosses(value, self.n[0], rng), KTermDNF(self.k), TEXTBOOK_SAT)

    def charts(self, rows: Sequence[Row]) -> list[Plot]:
        x, found = Axis("examples", log=True), self.curve(rows, "verdict", share_found)
        shares = [Series("found", found)]
        if any(row["verdict"] not in ("found", "none") for row in rows):
            possible = self.curve(rows, "verdict", lambda verdicts: 1 - verdicts.count("none") / len(verdicts))
            shares.append(Series("found or undecided", possible, "bound"))
        times = [
            Series("median", self.curve(rows, "seconds", np.median)),
            Series("0.9 quantile", self.curve(rows, "seconds", lambda seconds: np.quantile(seconds, 0.9))),
        ]
        return [
            Plot(f"Random samples with a {self.k}-term DNF", x, Axis("share of samples", "share"), shares),
            Plot("Time to decide", x, Axis("seconds", "seconds", log=True), times),
        ]


def _coin_tosses(count: int, n: int, rng: np.random.Generator) -> Sample:
    """Rows never repeat, so that no sample is refuted by a mere contradiction. A larger sample extends a smaller."""
    source, rows = random.Random(int(rng.integers(2**62))), dict[int, bool]()
    while len(rows) < count:
        rows.setdefault(source.getrandbits(n), source.random() < 0.5)
    lines = np.ascontiguousarray(bits.to_flags(list(rows), n).T)
    return labelled(frame_of_bits(lines), np.array(list(rows.values())))
