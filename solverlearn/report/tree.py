"""A concept of nested if / else as a tree."""

import textwrap
from dataclasses import dataclass, field

from matplotlib.axes import Axes

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import TRUE, Cases, Expression, atoms, constant
from solverlearn.core.outcome import Found
from solverlearn.core.phrases import counted, phrase, printable
from solverlearn.core.sample import Sample
from solverlearn.report.figures import BLUE, GREY, INK, ORANGE, Picture, embedded, new_figure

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
    if not isinstance(expression, Cases) or not 0 < sum(1 for _ in atoms(expression)) <= _MOST_LITERALS:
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
            _draw(axes, node)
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
    positive = expression == TRUE
    text = printable(sample.target.label(positive)) if expression == constant(positive) else phrase(expression)
    wrong = (rows & (evaluate(expression, sample.frame) ^ sample.positives)).bit_count()
    counts = counted(rows.bit_count(), "row") + f"\n{wrong:,} wrong" * bool(wrong)
    return _DrawnNode(f"{_wrapped(text, 2)}\n{counts}", BLUE if positive else ORANGE, depth)


def _wrapped(text: str, lines: int) -> str:
    return textwrap.fill(text, _LINE, max_lines=lines, placeholder="…", break_on_hyphens=False)


def _in_order(node: _DrawnNode) -> list[_DrawnNode]:
    """Left to right. Two nodes of one level always have an ancestor between them, so they cannot touch."""
    return [*_in_order(node.children[0]), node, *_in_order(node.children[1])] if node.children else [node]


def _draw(axes: Axes, node: _DrawnNode) -> None:
    centred = {"ha": "center", "va": "center"}
    for answer, child in zip(("yes", "no"), node.children, strict=False):
        axes.plot([node.x, child.x, child.x], [node.depth, node.depth, child.depth], color=GREY, lw=1, zorder=1)
        paper = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(child.x, node.depth + 0.48, answer, centred, fontsize=8, color=GREY, bbox=paper)
    fill = {INK: "white", BLUE: "#dcecf5", ORANGE: "#fae9dc"}[node.colour]
    box = {"boxstyle": "round,pad=0.35", "facecolor": fill, "edgecolor": node.colour}
    axes.text(node.x, node.depth, node.text, centred, fontsize=8.5, color=INK, bbox=box)
