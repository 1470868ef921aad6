"""Karnaugh maps of a small function, with each term or clause ringed."""

from collections.abc import Iterator, Sequence
from itertools import groupby, product

from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch

from solverlearn.classes.normal_forms import NormalForm
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import BooleanFunction, Cube, cube_from, opposite
from solverlearn.core.expression import Expression
from solverlearn.core.phrases import phrase, printable
from solverlearn.report.figures import BLUE, GREEN, GREY, INK, ORANGE, Picture, embedded, new_figure, shortened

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
