"""Pictures of a concept: the region that it accepts in a plane, a tree, and Karnaugh maps."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, groupby, product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import FancyBboxPatch, Patch

from solverlearn.classes.normal_forms import NormalForm
from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.concept import Concept, Layout
from solverlearn.core.cubes import BooleanFunction, Cube, cube_from, opposite
from solverlearn.core.evaluation import Floats, evaluate
from solverlearn.core.expression import Cases, Expression, Ruling, atoms, features, verdict_of
from solverlearn.core.outcome import Found, Outcome, Refuted
from solverlearn.core.phrases import counted, phrase, printable
from solverlearn.core.sample import Frame, Sample
from solverlearn.report.charts import BLUE, GREEN, GREY, INK, ORANGE, Picture, embedded, new_figure, shortened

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
        for label, marker in zip(sample.target.listed, cycle("o^sDvP"), strict=False):
            rows, colour = shown[sample.labels[shown] == sample.target.rulings.index(label)], _colour(label, sample)
            name = shortened(printable(f"{sample.target.name} = {sample.target.label(label)}"), 26)
            # A legend hides a label that starts with an underscore.
            axes.scatter(xs[rows], ys[rows], area, colour, marker=marker, lw=0, label=f" {name}", rasterized=many)
        if len(ringed):
            name = " misclassified" if isinstance(outcome, Found) else " witness"
            axes.scatter(xs[ringed], ys[ringed], 5 * area, "none", edgecolors=INK, label=name, rasterized=many)
        handles = axes.get_legend_handles_labels()[0]
        if isinstance(outcome, Found):
            _shade(axes, outcome.concept, pair, extent, sample)
            handles += [Patch(facecolor=(BLUE, 0.14), edgecolor=BLUE, label=" accepted")] * (not sample.target.many)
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
        region = ", and each label's region" if sample.target.many else ", and the region that the concept accepts"
        region *= isinstance(outcome, Found)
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


def _shade(
    axes: Axes, concept: Concept, pair: tuple[Column, Column], extent: tuple[tuple[float, float], ...], sample: Sample
) -> None:
    """The concept itself is asked about every pixel, so the picture needs to know nothing of its class."""
    xs, ys = np.meshgrid(*(np.linspace(low, high, _PIXELS) for low, high in extent))
    columns = (Column.of_floats(column.name, grid.ravel()) for column, grid in zip(pair, (xs, ys), strict=True))
    predicted = concept.predict(Frame(tuple(columns), xs.size)).reshape(xs.shape)
    for label in sample.target.many or [True]:
        accepted, colour = (predicted == label).astype(float), _colour(label, sample)
        axes.contourf(xs, ys, accepted, [0.5, 1.5], colors=[colour], alpha=0.14, zorder=0)
        if accepted.min() < accepted.max():
            axes.contour(xs, ys, accepted, [0.5], colors=[colour], linewidths=1.2, zorder=0)


def _colour(label: Ruling, sample: Sample) -> str:
    return _COLOURS[sample.target.listed.index(label) % (len(_COLOURS) - 1)]


_MOST_LITERALS = 40
_LINE = 16
_COLUMN_INCHES, _LEVEL_INCHES = 0.68, 0.95


@dataclass
class _DrawnNode:
    text: str
    colour: str
    depth: int
    children: list["_DrawnNode"] = field(default_factory=list)
    x: float = 0


def tree_picture(found: Found, sample: Sample) -> Picture | None:
    """None for another form of concept, or for one too large to take in."""
    expression = found.concept.expression
    if found.concept.layout is not Layout.STEPS or not 0 < sum(1 for _ in atoms(expression)) <= _MOST_LITERALS:
        return None
    nodes = _in_order(_grown(expression, sample, bits.everything(len(sample)), 0))
    for position, node in enumerate(nodes):
        node.x = position
    columns, levels = len(nodes) + 1.2, max(node.depth for node in nodes) + 1
    with new_figure(columns * _COLUMN_INCHES, levels * _LEVEL_INCHES) as figure:
        figure.set_layout_engine("none")
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-1.1, len(nodes) + 0.1), ylim=(levels - 0.5, -0.5))
        axes.set_axis_off()
        for node in nodes:
            _draw_node(axes, node)
        caption = f"The tests that decide {printable(sample.target.name)}, and the rows that reach each leaf."
        return Picture(embedded(figure), caption, round(columns * _COLUMN_INCHES * 72))


def _grown(expression: Expression, sample: Sample, rows: Bits, depth: int) -> _DrawnNode:
    if isinstance(expression, Cases) and not expression.branches:
        return _grown(expression.otherwise, sample, rows, depth)
    if isinstance(expression, Cases):
        (test, result), *later = expression.branches
        passing = rows & evaluate(test, sample.frame)
        outcomes = (result, passing), (Cases(tuple(later), expression.otherwise), rows ^ passing)
        children = [_grown(part, sample, reached, depth + 1) for part, reached in outcomes]
        return _DrawnNode(_wrapped(phrase(test), 3), INK, depth, children)
    label = verdict_of(expression)
    wrong = (rows & ~sample.rows_of[label]).bit_count()
    counts = counted(rows.bit_count(), "row") + f"\n{wrong:,} wrong" * bool(wrong)
    return _DrawnNode(f"{_wrapped(printable(sample.target.label(label)), 2)}\n{counts}", _colour(label, sample), depth)


def _wrapped(text: str, lines: int) -> str:
    return textwrap.fill(text, _LINE, max_lines=lines, placeholder="…", break_on_hyphens=False)


def _in_order(node: _DrawnNode) -> list[_DrawnNode]:
    """Left to right. Two nodes of one level always have an ancestor between them, so they cannot touch."""
    return [*_in_order(node.children[0]), node, *_in_order(node.children[1])] if node.children else [node]


def _draw_node(axes: Axes, node: _DrawnNode) -> None:
    centred = {"ha": "center", "va": "center"}
    for answer, child in zip(("yes", "no"), node.children, strict=False):
        axes.plot([node.x, child.x, child.x], [node.depth, node.depth, child.depth], color=GREY, lw=1, zorder=1)
        paper = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(child.x, node.depth + 0.48, answer, centred, fontsize=8, color=GREY, bbox=paper)
    fill = "white" if node.children else [0.86 + 0.14 * part for part in to_rgb(node.colour)]
    box = {"boxstyle": "round,pad=0.35", "facecolor": fill, "edgecolor": node.colour}
    axes.text(node.x, node.depth, node.text, centred, fontsize=8.5, color=INK, bbox=box)


_MOST_INPUTS = 6
_MOST_MAPS = 12
_COLOURS = (BLUE, ORANGE, GREEN, "#cc79a7", "#e69f00", "#56b4e9", INK)
_DASHES = ("solid", "dashed", "dotted", "dashdot", (0, (5, 1, 1, 1, 1, 1)))
_CELL_INCHES, _LINE_INCHES = 0.55, 0.22


def karnaugh_pictures(concept: Concept, function: BooleanFunction) -> list[Picture]:
    """One for each of the first outputs; none for a function of many inputs."""
    if not 0 < len(function.names) <= _MOST_INPUTS:
        return []
    outputs = concept.outputs or {function.outputs[0]: concept}
    return [_picture(own, function.over(function.names, [name])) for name, own in [*outputs.items()][:_MOST_MAPS]]


def _picture(concept: Concept, function: BooleanFunction) -> Picture:
    assert isinstance(concept, NormalForm)
    names, half = [shortened(printable(name), 12) for name in function.names], len(function.names) // 2
    down, across = _gray(half), _gray(len(names) - half)
    width, legend = max(len(across), 4) * _CELL_INCHES + 1.4, concept.size * _LINE_INCHES
    with new_figure(width, len(down) * _CELL_INCHES + 1.2 + legend) as figure:
        axes = figure.add_subplot(xlim=(0, len(across)), ylim=(len(down), 0), aspect="equal")
        _draw_cells(axes, function, down, across)
        axes.set(xlabel=", ".join(names[half:]), ylabel=", ".join(names[:half]))
        rings = []
        for number, group in enumerate(concept.groups):
            (cube,) = concept.of([group]).cover(function)
            rows = [not cube & opposite(cube_from(code)) for code in down]
            columns = [not cube & opposite(cube_from("-" * half + code)) for code in across]
            rings.append(_draw_ring(axes, rows, columns, number))
        terms: list[Expression] = [concept.inner(group) for group in concept.groups]
        if rings:
            figure.legend(
                rings, [shortened(phrase(term), 56) for term in terms], loc="outside lower center", fontsize=9
            )
        unit = concept.unit
        caption = f"The Karnaugh map of {printable(function.outputs[0])}. Rings of one colour and line are one {unit}."
        return Picture(embedded(figure), caption + " X is a don't-care." * bool(function.free or function.off))


def _gray(bits: int) -> list[str]:
    """Neighbours differ in one bit, and so do the first and the last."""
    return [f"{number ^ number >> 1:0{bits}b}"[:bits] for number in range(2**bits)]


def _draw_cells(axes: Axes, function: BooleanFunction, down: Sequence[str], across: Sequence[str]) -> None:
    for (y, high), (x, low) in product(enumerate(down), enumerate(across)):
        row: Cube = cube_from(high + low)
        value = next((str(int(each)) for each in (False, True) if any(function.where(each, row, 1))), "X")
        axes.text(x + 0.5, y + 0.52, value, ha="center", va="center", size=12, color=GREY if value == "0" else INK)
        axes.text(x + 0.5, y + 0.76, str(int(high + low, 2)), ha="center", va="center", size=5.5, color=GREY)
    for axis, codes in (axes.xaxis, across), (axes.yaxis, down):
        axis.set_ticks([place + 0.5 for place in range(len(codes))], codes)
        axis.set_ticks(range(len(codes) + 1), minor=True)
    axes.xaxis.tick_top()
    axes.xaxis.set_label_position("top")
    axes.tick_params(which="both", length=0)
    axes.set_axisbelow(True)
    axes.grid(which="minor")
    axes.spines[:].set_visible(True)


def _draw_ring(axes: Axes, rows: Sequence[bool], columns: Sequence[bool], number: int) -> FancyBboxPatch:
    inset, colour = 0.05 + 0.035 * (number % 4), _COLOURS[number % len(_COLOURS)]
    for (top, bottom), (left, right) in product(_runs(rows), _runs(columns)):
        ring = FancyBboxPatch(
            (left + inset, top + inset),
            right - left - 2 * inset,
            bottom - top - 2 * inset,
            boxstyle="round,pad=0,rounding_size=0.25",
            edgecolor=colour,
            facecolor=(colour, 0.07),
            linewidth=1.5,
            linestyle=_DASHES[number // len(_COLOURS) % len(_DASHES)],
        )
        axes.add_patch(ring)
    return ring


def _runs(inside: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """The stretches of a ring along one side. One that goes on at the far edge runs off the map, and so stays open."""
    wraps = inside[0] and inside[-1] and not all(inside)
    for holds, places in groupby(range(len(inside)), inside.__getitem__):
        if holds:
            start, stop = (run := list(places))[0], run[-1] + 1
            yield start - (wraps and start == 0), stop + (wraps and stop == len(inside))
