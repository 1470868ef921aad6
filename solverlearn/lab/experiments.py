"""The experiments of a course: PAC bounds, proper and improper learning, a phase transition, memorising, and noise."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.dnf import DNF, KTermDNF
from solverlearn.classes.table import class_named
from solverlearn.core import above, bits
from solverlearn.core.errors import InputError, import_extra
from solverlearn.core.outcome import Reported
from solverlearn.core.phrases import listed
from solverlearn.core.sample import Sample
from solverlearn.lab.generators import frame_of_bits, labelled
from solverlearn.lab.hardness import colouring_sample, random_sets
from solverlearn.lab.runner import Row, run_tasks
from solverlearn.lab.trials import (
    FIT_COLUMNS,
    TEXTBOOK_SAT,
    Axis,
    Experiment,
    Plot,
    Series,
    World,
    caveats,
    only,
    require_sizes,
    share_found,
)
from solverlearn.output.files import StrPath
from solverlearn.output.summary import Report
from solverlearn.pac.bounds import Bound, bound_for, require_probability, samples_needed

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


_FIRST_SAMPLES = 10
_GROWTH = 1.25
_MOST_SAMPLES = 20_000
_TRIPLES_A_VERTEX = 2.15
"""Just past the density at which random triples stop being splittable."""


@dataclass(frozen=True)
class ProperVersusImproper(Experiment):
    """Planted concepts on `n` variables show the price in examples, and hard samples on `vertices` that in time.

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
    def _hard_problem(self) -> str:
        return "splitting" if self.k == 2 else "colouring"

    @property
    def description(self) -> str:
        return (
            f"Each of {self.trials:,} trials plants a {self.k}-term DNF, and gives both learners the same uniform "
            f"examples, a quarter more each time, until the true error is at most {self.epsilon:g}. Planted concepts "
            f"are easy for SAT, so the learners are timed on random {self._hard_problem}, with {self.k} colours."
        )

    def trial(self, value: int, rng: np.random.Generator) -> Iterator[Row]:
        if value in self.n:
            yield from self._planted(value, rng)
        if value in self.vertices:
            edges = round(_edges_a_vertex(self.k) * value)
            graph = random_sets(
                value, min(edges, math.comb(value, 2)), 2 + (self.k == 2), seed=int(rng.integers(2**62))
            )
            sample = colouring_sample(graph)
            for method in ("sat", "reduction", TEXTBOOK_SAT):
                facts = {"instance": self._hard_problem, "method": method, "samples": len(sample)}
                yield facts | self.decide(sample, KTermDNF(self.k), method)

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
        proper, improper = f"{self.k}-term DNF", f"{self.k}-CNF"
        names = {"sat": f"{proper}, default method", "reduction": f"{improper} by reduction"}
        examples = [
            self.series(name, rows, "samples", np.mean, instance="planted", method=x) for x, name in names.items()
        ]
        for method, title in zip(names, (proper, improper), strict=True):
            needed = partial(samples_needed, KTermDNF(self.k), epsilon=self.epsilon, delta=0.05, method=method)
            examples.append(Series(f"PAC bound, {title}", [(n, needed(n)) for n in self.n], "bound"))
        names[TEXTBOOK_SAT] = f"{proper}, textbook CNF"
        times = [
            self.series(name, rows, "seconds", np.median, instance=self._hard_problem, method=x)
            for x, name in names.items()
        ]
        x, time = Axis("variables"), Axis("seconds, median", "seconds", log=True)
        return [
            Plot(f"Examples for a true error of {self.epsilon:g}", x, Axis("examples, mean", log=True), examples),
            Plot(f"Time on random {self._hard_problem}", x, time, times),
        ]


def _edges_a_vertex(colours: int) -> float:
    """About where random graphs stop being colourable, or for two colours random triples splittable."""
    return _TRIPLES_A_VERTEX if colours == 2 else max(0.5, (colours - 0.5) * math.log(colours) - 0.4)


_SHARES_OF_THE_THRESHOLD = (0.3, 0.5, 0.7, 0.8, 0.9, 1, 1.1, 1.2, 1.4, 1.8, 2.5, 3.5, 5)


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
        return self.samples or sorted({min(math.ceil(middle * share), 2**n) for share in _SHARES_OF_THE_THRESHOLD})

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
            self.series("median", rows, "seconds", np.median),
            replace(self.series("0.9 quantile", rows, "seconds", partial(np.quantile, q=0.9)), spread=()),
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
            return [self.series(name, rows, column, np.mean, method=method) for method, name in _LEARNERS.items()]

        x = Axis("examples", log=True)
        return [
            Plot("True error", x, Axis("true error, mean", "share"), means("true_error")),
            Plot("Size", x, Axis("terms, mean", log=True), means("size"), {"planted": self.size}),
        ]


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
        errors = [self.series(names[each], rows, "true_error", np.mean, learner=each) for each in list(names)[:2]]
        answers = [row | {"verdict": "none" if row["true_error"] is None else "found"} for row in rows]
        found = [Series(name, self.curve(answers, "verdict", share_found, learner=key)) for key, name in names.items()]
        return [
            Plot("Trials that give a concept", x, Axis("share of trials", "share"), found),
            Plot("True error", x, Axis("true error, mean", "share"), errors),
        ]


_LISTS = ("n", "samples", "vertices", "noise")
EXPERIMENTS: dict[str, type[Experiment]] = {
    kind.name: kind for kind in (Pac, ProperVersusImproper, PhaseTransition, Memorization, Noise)
}


def experiment_named(name: str, **given: Any) -> Experiment:
    """A setting that is None keeps the experiment's default."""
    kind = EXPERIMENTS.get(name.replace("memorisation", Memorization.name))
    if kind is None:
        raise InputError(f"there is no experiment {name!r}; there are {listed(EXPERIMENTS)}")
    settings = {setting: value for setting, value in given.items() if value is not None}
    known = [each.name for each in fields(kind)]
    if strays := [setting for setting in settings if setting not in known]:
        raise InputError(f"{name} takes no {flag_for(strays[0])}; it takes {listed(map(flag_for, known))}")
    return kind(**settings)


@dataclass(frozen=True)
class Trials(Reported):
    """An experiment's `rows`: one for each fit, as the command writes them."""

    settings: Experiment
    rows: list[Row] = field(repr=False)

    def report(self) -> Report:
        charts = (part for chart in self.settings.charts(self.rows) for part in ("", chart.heading, chart.table()))
        return [self.settings.description, *charts, *(part for each in caveats(self.rows) for part in ("", each))]

    def plot(self, path: StrPath) -> None:
        """As PNG, SVG or PDF, by the file's ending."""
        import_extra("matplotlib", "report", "the plot")
        above("report.charts").write_charts(path, self.settings.charts(self.rows))


def experiment(kind: str, *, jobs: int | None = None, **settings: Any) -> Trials:
    """Run the trials of `solverlearn experiment`. Its flags are the keywords, with `class_name` for --class."""
    given = {name: tuple(np.unique(x).tolist()) if name in _LISTS else x for name, x in settings.items()}
    chosen = experiment_named(kind, **given)
    done = dict(run_tasks(tasks := chosen.tasks(), jobs, None))
    return Trials(chosen, [row for key in tasks for row in done[key]])


def flag_for(setting: str) -> str:
    return f"-{setting}" if len(setting) == 1 else "--" + setting.removesuffix("_name").replace("_", "-")
