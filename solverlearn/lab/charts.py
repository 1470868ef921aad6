"""A chart as plain data, which a terminal can show as a table and `report` can draw."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from solverlearn.core.phrases import percent
from solverlearn.formats.summary import TextTable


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
        return f"{value:.3f}" if self.unit == "seconds" else f"{value:,.6g}"


@dataclass(frozen=True)
class Chart:
    """`levels` and `marks` are named horizontal and vertical lines."""

    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    levels: Mapping[str, float] = field(default_factory=dict)
    marks: Mapping[str, float] = field(default_factory=dict)

    def table(self) -> TextTable:
        values = [dict(series.points) for series in self.series]
        lines = [
            (self.x.text(x), *(self.y.text(column[x]) if x in column else "" for column in values))
            for x in sorted(set[float]().union(*values))
        ]
        return (self.x.label, *(series.name for series in self.series)), *lines
