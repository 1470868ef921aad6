"""Line charts, and the set-up of matplotlib for every picture.

Text stays text, the same figure gives the same bytes, and no global state is touched.
"""

import base64
import io
import math
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib.axis
import matplotlib.style
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from solverlearn.lab.trials import Axis, Plot
from solverlearn.output.files import StrPath, write_atomically

BLUE, ORANGE, GREEN, INK, GREY = "#0072b2", "#d55e00", "#009e73", "#1d2330", "#6b7280"
"""Okabe and Ito's colours, which colour-blind readers can tell apart."""

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "solverlearn",
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
}
_DRAWING = threading.Lock()
"""Matplotlib's style and caches are shared by all threads."""
_UNDATED: dict[str, Any] = {
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None},
    "png": {"Software": None},
}


@dataclass(frozen=True)
class Picture:
    """`source` is a data address. `least_width`, in pixels, is where a page should scroll instead of shrinking it."""

    source: str
    caption: str
    least_width: int = 0


@contextmanager
def new_figure(width: float, height: float) -> Iterator[Figure]:
    """Draw and render inside this block, where the style holds."""
    with _DRAWING, matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        # An SVG keeps text as text, so a glyph that matplotlib lacks is the browser's to find.
        warnings.filterwarnings("ignore", "Glyph .* missing|.*constrained_layout not applied")
        yield Figure(figsize=(width, height))


def rendered(figure: Figure, form: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=form, dpi=110, metadata=_UNDATED[form])
    return file.getvalue()


def embedded(figure: Figure) -> str:
    """As the source of an <img>, in which a browser runs nothing."""
    return "data:image/svg+xml;base64," + base64.b64encode(rendered(figure, "svg")).decode()


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


_WIDTH, _HEIGHT = 4.6, 3.4
_LOOKS: list[dict[str, Any]] = [
    {"color": BLUE, "marker": "o", "markersize": 4, "linewidth": 2},
    {"color": ORANGE, "marker": "s", "markersize": 7.5, "fillstyle": "none", "linestyle": (0, (3, 2.5))},
    {"color": GREEN, "marker": "D", "markersize": 9.5, "fillstyle": "none", "linestyle": (0, (1, 1.5))},
]
"""Each later curve has gaps in its line and a larger, hollow marker, so that those below show through."""


def write_charts(path: StrPath, charts: Sequence[Plot]) -> None:
    """Side by side, in the format that the file's ending names."""
    with new_figure(_WIDTH * len(charts), _HEIGHT) as figure:
        for axes, chart in zip(figure.subplots(1, len(charts), squeeze=False)[0], charts, strict=True):
            _draw(axes, chart)
        write_atomically(path, rendered(figure, Path(path).suffix[1:].lower()))


def chart_picture(chart: Plot, caption: str) -> Picture:
    with new_figure(_WIDTH, _HEIGHT) as figure:
        _draw(figure.subplots(), chart)
        return Picture(embedded(figure), caption)


def _draw(axes: Axes, chart: Plot) -> None:
    looks, bounds = cycle(_LOOKS), [each for each in chart.series if each.style == "bound"]
    inks = cycle([INK] if len(bounds) == 1 else [BLUE, ORANGE])
    for series in chart.series:
        points = [(x, y) for x, y in series.points if y > 0 or not chart.y.log]
        xs, ys = [x for x, _ in points], [math.nan if x in series.cut_off else y for x, y in points]
        if series.style == "bound":
            axes.plot(xs, ys, "--", color=next(inks), linewidth=1.2, label=series.name, zorder=3, clip_on=False)
            continue
        look, steps = next(looks), "steps-post" if series.style == "steps" else "default"
        axes.plot(xs, ys, drawstyle=steps, label=series.name, clip_on=False, **look)
        if series.spread:
            at, lows, highs = zip(*series.spread, strict=True)
            axes.fill_between(at, lows, highs, color=look["color"], alpha=0.13, linewidth=0)
        if late := [point for point in points if point[0] in series.cut_off]:
            axes.plot(*zip(*late, strict=True), "^", color=look["color"], markersize=8, clip_on=False)
    if any(series.spread for series in chart.series):
        axes.fill_between([], [], color=GREY, alpha=0.2, linewidth=0, label="range of trials")
    if any(series.cut_off for series in chart.series):
        axes.plot([], [], "^", color=GREY, markersize=8, label="timed out: more")
    for name, y in chart.levels.items():
        axes.axhline(y, color=GREY, linestyle=":", linewidth=1.2, label=name)
    for name, x in chart.marks.items():
        axes.axvline(x, color=GREY, linestyle="-.", linewidth=1, label=name)
    axes.set(title=chart.title, xlabel=chart.x.label, ylabel=chart.y.label)
    drawn = any(y > 0 for series in chart.series for _, y in series.points)
    axes.set(xscale="log" if chart.x.log else "linear", yscale="log" if chart.y.log and drawn else "linear")
    if not chart.y.log:
        top = axes.get_ylim()[1] if drawn else 1
        axes.set_ylim(-0.04 * top, top)  # A curve at 0 stays clear of the axis.
    _mark(axes.xaxis, chart.x)
    _mark(axes.yaxis, chart.y)
    axes.grid(axis="y")
    handles, names = axes.get_legend_handles_labels()
    names = [textwrap.fill(name, 28) for name in names]  # Lest two legends meet.
    columns = 2 if any(len(series.name) > 15 for series in chart.series) else 3
    axes.legend(handles, names, loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=columns, fontsize=9)


def _mark(drawn: matplotlib.axis.Axis, axis: Axis) -> None:
    """Plain numbers, since matplotlib's own logarithmic labels are mathtext."""
    low, high = drawn.get_view_interval()
    if drawn.get_scale() == "log":
        drawn.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high / low < 500 else (1,)))
        drawn.set_minor_formatter(ticker.NullFormatter())
    else:
        drawn.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10], integer=axis.unit == "count"))
    share = axis.unit == "share"
    drawn.set_major_formatter(ticker.FuncFormatter(lambda v, _: f"{100 * v:.6g}%" if share else f"{v:,.7g}"))
