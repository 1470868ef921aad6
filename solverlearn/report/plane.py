"""The rows as points in a plane, with the region that a concept accepts: a box, a ball, a line, or any other."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.concept import Concept
from solverlearn.core.evaluation import Floats
from solverlearn.core.expression import features
from solverlearn.core.outcome import Found, Outcome, Refuted
from solverlearn.core.phrases import printable
from solverlearn.core.sample import Frame, Sample
from solverlearn.report.figures import BLUE, INK, ORANGE, Picture, embedded, new_figure, shortened

_PIXELS = 400
_MOST_POINTS = 3000
_LARGEST = 1e100


def plane_picture(outcome: Outcome, sample: Sample) -> Picture | None:
    """None unless two columns of numbers tell the whole story."""
    pair = _axes_for(outcome, sample)
    if pair is None:
        return None
    placed = np.flatnonzero((pair[0].codes != MISSING) & (pair[1].codes != MISSING))
    xs, ys = (column.floats() for column in pair)
    if not len(placed) or max(np.abs(xs).max(), np.abs(ys).max()) > _LARGEST:
        return None
    blamed = outcome.misclassified if isinstance(outcome, Found) else ()
    blamed = outcome.certificate.rows if isinstance(outcome, Refuted) else blamed
    ringed = placed[np.isin(sample.rows[placed], blamed)][:_MOST_POINTS]
    shown = np.union1d(np.random.default_rng(0).permutation(placed)[:_MOST_POINTS], ringed)
    with new_figure(4.6, 4.6) as figure:
        axes, extent = figure.subplots(), (_extent(xs[placed]), _extent(ys[placed]))
        area, many = (22 if len(shown) < 300 else 8), len(shown) > 500
        for label, colour, marker in ((True, BLUE, "o"), (False, ORANGE, "^")):
            rows = shown[sample.labels[shown] == label]
            name = shortened(printable(f"{sample.target.name} = {sample.target.label(label)}"), 26)
            # A legend hides a label that starts with an underscore.
            axes.scatter(xs[rows], ys[rows], area, colour, marker=marker, lw=0, label=f" {name}", rasterized=many)
        if len(ringed):
            name = " misclassified" if isinstance(outcome, Found) else " witness"
            axes.scatter(xs[ringed], ys[ringed], 5 * area, "none", edgecolors=INK, label=name, rasterized=many)
        handles = axes.get_legend_handles_labels()[0]
        if isinstance(outcome, Found):
            _shade(axes, outcome.concept, pair, extent)
            handles.append(Patch(facecolor=(BLUE, 0.14), edgecolor=BLUE, label=" accepted"))
        x_name, y_name = (shortened(printable(column.name), 40) for column in pair)
        axes.set(xlim=extent[0], ylim=extent[1], xlabel=x_name, ylabel=y_name)
        for axis, column in zip((axes.xaxis, axes.yaxis), pair, strict=True):
            if moment := column.numbers.moment:
                ticks = [column.numbers[0], column.numbers[len(column.numbers) - 1]]
                axis.set_ticks(list(map(float, ticks)), [moment(tick).text for tick in ticks])
        if 0.5 < np.ptp(extent[0]) / np.ptp(extent[1]) < 2:
            axes.set_aspect("equal")
        figure.legend(handles=handles, loc="outside lower center", ncols=2, fontsize=9)
        part = f"{len(shown):,} of the {len(sample):,} rows" if len(shown) < len(sample) else "The rows"
        region = ", and the region that the concept accepts" if isinstance(outcome, Found) else ""
        return Picture(embedded(figure), f"{part} as points{region}.")


def _axes_for(outcome: Outcome, sample: Sample) -> tuple[Column, Column] | None:
    """The only two columns; or the numbers that a concept reads, with another to spread them out if it reads one."""
    columns = sample.frame.columns
    if len(columns) != 2 and isinstance(outcome, Found):
        read = features(outcome.concept.expression)
        spare = [column.name for column in columns if column.kind is Kind.NUMBER and column.name not in read]
        columns = tuple(map(sample.frame.column, read + spare[: len(read) == 1]))
    if len(columns) != 2 or any(column.kind is not Kind.NUMBER for column in columns):
        return None
    return columns[0], columns[1]


def _extent(values: Floats) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    margin = max(0.06 * (high - low), 1e-9 * abs(high), 1e-100) if high > low else max(0.5, abs(high) / 10)
    return low - margin, high + margin


def _shade(axes: Axes, concept: Concept, pair: tuple[Column, Column], extent: tuple[tuple[float, float], ...]) -> None:
    """The concept itself is asked about every pixel, so the picture needs to know nothing of its class."""
    xs, ys = np.meshgrid(*(np.linspace(low, high, _PIXELS) for low, high in extent))
    columns = (Column.of_floats(column.name, grid.ravel()) for column, grid in zip(pair, (xs, ys), strict=True))
    accepted = concept.predict(Frame(tuple(columns), xs.size)).reshape(xs.shape).astype(float)
    axes.contourf(xs, ys, accepted, [0.5, 1.5], colors=[BLUE], alpha=0.14, zorder=0)
    if accepted.min() < accepted.max():
        axes.contour(xs, ys, accepted, [0.5], colors=[BLUE], linewidths=1.2, zorder=0)
