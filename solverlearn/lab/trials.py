"""What all experiments share: seeded trials that are dealt out as tasks, summaries, and plots as plain data."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Literal

import numpy as np

from solverlearn.classes.base import ConceptClass
from solverlearn.core import limits
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import percent
from solverlearn.core.problem import Context
from solverlearn.core.sample import Sample
from solverlearn.engine.learn import learn
from solverlearn.engine.options import problem_of, require_seconds, require_whole
from solverlearn.engine.witness import refute
from solverlearn.lab.comparison import warm_up
from solverlearn.lab.generators import Distribution, natural_distribution, planted_concept, require_room
from solverlearn.lab.runner import Row, Task, task_key
from solverlearn.output.result_writer import status_of
from solverlearn.output.summary import TextTable
from solverlearn.solvers.supervise import supervise


@dataclass(frozen=True)
class Series:
    """A "bound" is drawn dashed, and "steps" hold each value until the next."""

    name: str
    points: Sequence[tuple[float, float]]
    style: Literal["measured", "bound", "steps"] = "measured"
    spread: Sequence[tuple[float, float, float]] = ()
    """At each x, the least and the greatest of the trials."""
    cut_off: Collection[float] = ()
    """Where time-outs make a point only a lower bound."""


@dataclass(frozen=True)
class Axis:
    label: str
    unit: Literal["count", "share", "seconds"] = "count"
    log: bool = False

    def text(self, value: float) -> str:
        if self.unit == "share":
            return percent(value) if value == 0 or value >= 1e-4 else "<0.01%"
        return f"{value:.3f}" if self.unit == "seconds" else f"{round(value, 1):,.10g}"


@dataclass(frozen=True)
class Plot:
    """`levels` and `marks` are named horizontal and vertical lines."""

    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    levels: Mapping[str, float] = field(default_factory=dict)
    marks: Mapping[str, float] = field(default_factory=dict)

    @property
    def heading(self) -> str:
        """For the table, which has no axis to say what its numbers are."""
        same = self.y.label.startswith(self.title.lower())
        return self.y.label.capitalize() if same else f"{self.title} ({self.y.label})"

    def table(self) -> TextTable:
        """One line for each measurement; a bound may be drawn through more points."""
        values = [{x: ">" * (x in each.cut_off) + self.y.text(y) for x, y in each.points} for each in self.series]
        measured = {x for series in self.series if series.style != "bound" for x, _ in series.points}
        lines = [(self.x.text(x), *(column.get(x, "") for column in values)) for x in sorted(measured)]
        return (self.x.label, *(series.name for series in self.series)), *lines


FIT_COLUMNS = ("verdict", "size", "training_errors", "true_error", "exact", "seconds")
TEXTBOOK_SAT = "sat-plain"
"""One formula for the whole sample, so that a time is the solver's and no shortcut's."""
_MOST_TRIALS = 1_000_000


@dataclass(frozen=True)
class Experiment(ABC):
    """Trials at each value of one setting. The fields are the settings; `time_limit` is for each fit."""

    trials: int = 20
    seed: int = 0
    time_limit: float = 10

    name: ClassVar[str]
    question: ClassVar[str]
    columns: ClassVar[tuple[str, ...]]
    """The CSV's header. It starts with the setting that varies and with "trial"."""
    trials_a_task: ClassVar[int] = 1

    def __post_init__(self) -> None:
        require_whole("--trials", self.trials, 1)
        require_whole("--seed", self.seed, 0)
        require_seconds(self.time_limit)
        self.check()
        limits.require(self.trials * len(self.values), _MOST_TRIALS, "trials in all")

    @abstractmethod
    def check(self) -> None:
        """Refuse bad settings now, not in a worker."""

    @property
    @abstractmethod
    def values(self) -> Sequence[Any]: ...

    @property
    @abstractmethod
    def description(self) -> str:
        """What is done, in a sentence."""

    @abstractmethod
    def trial(self, value: Any, rng: np.random.Generator) -> Iterable[Row]:
        """Trials of the same number get the same random numbers at every value, which makes curves smoother."""

    @abstractmethod
    def charts(self, rows: Sequence[Row]) -> list[Plot]: ...

    def tasks(self) -> dict[str, Task]:
        """Early trials of every value come first, so that an interrupted run already has whole curves."""
        settings = [getattr(self, field.name) for field in fields(self) if field.name != "trials"]
        starts = range(0, self.trials, self.trials_a_task)
        batches = (range(start, min(start + self.trials_a_task, self.trials)) for start in starts)
        return {
            task_key(self.name, settings, value, batch): _Batch(self, value, batch)
            for batch in batches
            for value in self.values
        }

    def curve(
        self, rows: Sequence[Row], column: str, summary: Callable[[list[Any]], Any] = np.mean, **where: object
    ) -> list[tuple[float, float]]:
        """A summary of one column at each value, over the rows that match and have it."""
        groups: dict[float, list[Any]] = {}
        for row in rows:
            if row[column] is not None and all(row[name] == wanted for name, wanted in where.items()):
                groups.setdefault(row[self.columns[0]], []).append(row[column])
        return [(value, float(summary(cells))) for value, cells in sorted(groups.items())]

    def series(
        self, name: str, rows: Sequence[Row], column: str, summary: Callable[[list[Any]], Any], **where: object
    ) -> Series:
        """The curve with its spread. A fit that ran out of time would have taken longer than its seconds."""
        points, lows, highs = (self.curve(rows, column, each, **where) for each in (summary, min, max))
        longer = [row | {"seconds": 1e9} if row["verdict"] == "unknown" else row for row in rows]
        cut_off = {x for x, _ in set(points) - set(self.curve(longer, column, summary, **where))}
        spread = [(x, low, high) for (x, low), (_, high) in zip(lows, highs, strict=True)]
        if refused := self.curve(rows, "verdict", len, **where, verdict="refused"):
            name += f", refused from {refused[0][0]:,}"
        return Series(name, points, spread=spread, cut_off=cut_off)

    def fit(self, world: "World", sample: Sample, concept_class: ConceptClass, **request: Any) -> Row:
        """Learn, and measure the concept against the planted one."""
        warm_up(concept_class, request.get("method"))
        outcome = learn(sample, concept_class, time_limit=self.time_limit, jobs=1, **request)
        row = dict.fromkeys(FIT_COLUMNS) | {"verdict": status_of(outcome), "seconds": outcome.run.seconds}
        if isinstance(outcome, Found):
            concept = outcome.concept
            error = world.distribution.true_error(concept.expression, world.target.expression, world.rng.spawn(1)[0])
            row |= {"size": concept.size, "training_errors": outcome.errors}
            row |= {"true_error": error.value, "exact": error.exact}
            if outcome.objectives and not outcome.optimal:
                row["verdict"] = "unproved"
        return row

    def decide(self, sample: Sample, concept_class: ConceptClass, method: str) -> Row:
        """Time the verdict alone: `learn` would go on to simplify the concept or shrink the witness."""
        warm_up(concept_class, method)
        problem, route = problem_of(sample, concept_class, {"method": method}), concept_class.route(method)
        deadline = Deadline(self.time_limit)
        verdicts = ["unknown"]
        try:
            supervise(
                lambda: verdicts.append("none" if refute(problem, route, Context(deadline)) else "found"), deadline
            )
        except LimitError:
            return {"verdict": "refused", "seconds": None}
        return {"verdict": verdicts[-1], "seconds": deadline.elapsed}


class World:
    """A planted concept, and the uniform distribution that its examples come from."""

    def __init__(self, concept_class: ConceptClass, n: int, rng: np.random.Generator, size: int | None = None) -> None:
        self.rng = rng
        self.distribution: Distribution = natural_distribution(concept_class, n)
        self.target: Concept = planted_concept(concept_class, self.distribution, rng, size)

    def draw(self, count: int, noise: float = 0) -> Sample:
        return self.distribution.draw(self.target.expression, count, self.rng, noise)


@dataclass(frozen=True)
class _Batch:
    experiment: Experiment
    value: Any
    trials: range

    def run(self) -> list[Row]:
        return list(self._rows(lambda rng: self.experiment.trial(self.value, rng)))

    def lost(self) -> list[Row]:
        return list(self._rows(lambda _: [{"verdict": "lost"}]))

    def _rows(self, trial: Callable[[np.random.Generator], Iterable[Row]]) -> Iterator[Row]:
        columns = self.experiment.columns
        for number in self.trials:
            for row in trial(np.random.default_rng([self.experiment.seed, number])):
                yield dict.fromkeys(columns) | {columns[0]: self.value, "trial": number + 1} | row


def require_sizes(n: Sequence[int], samples: Sequence[int]) -> None:
    for flag, values in (("-n", n), ("--samples", samples)):
        for value in values:
            require_whole(flag, value, 1)
    require_room(max(samples, default=1), max(n))


def only(flag: str, values: Sequence[int]) -> int:
    """The value of a setting that another experiment varies."""
    if len(values) != 1:
        raise InputError(f"this experiment takes one value for {flag}, not {len(values)}")
    return values[0]


def share_found(verdicts: list[str]) -> float:
    return verdicts.count("found") / len(verdicts)


def caveats(rows: Sequence[Row]) -> list[str]:
    """What a reader must know before trusting the curves."""
    verdicts = [row["verdict"] for row in rows]
    counts = {
        "ended undecided or unproved; a larger --time-limit may change the curves": sum(
            map(verdicts.count, ("unknown", "unproved"))
        ),
        "were refused as too large, and have no point on the curves": verdicts.count("refused"),
        "were lost with their worker process": verdicts.count("lost"),
        "have a true error that is estimated from fresh examples": sum(row.get("exact") is False for row in rows),
    }
    return [f"{count:,} of the {len(rows):,} fits {what}." for what, count in counts.items() if count]
