"""A chart as plain data, which a terminal can show as a table and `report` can draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from solverlearn.core.phrases import percent
from solverlearn.output.summary import TextTable


@dataclass(frozen=True)
class Series:
    """A "bound" is drawn dashed, and "steps" hold each value until the next."""

    name: str
    points: Sequence[tuple[float, float]]
    style: Literal["measured", "bound", "steps"] = "measured"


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
        values = [dict(series.points) for series in self.series]
        measured = {x for series in self.series if series.style != "bound" for x, _ in series.points}
        lines = [
            (self.x.text(x), *(self.y.text(column[x]) if x in column else "" for column in values))
            for x in sorted(measured)
        ]
        return (self.x.label, *(series.name for series in self.series)), *lines
