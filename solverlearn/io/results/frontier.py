"""A frontier in words and as JSON."""

from typing import Any

from solverlearn.classes.table import class_named
from solverlearn.core.frontier import Frontier, Point
from solverlearn.core.phrases import amount_text, counted
from solverlearn.io.results.writing import amount_json, result_json, version_of
from solverlearn.io.summary import TextTable


def frontier_json(frontier: Frontier) -> dict[str, Any]:
    return {
        "format_version": max((version_of(point.outcome) for point in frontier.points), default=1),
        "recommended_size": None if frontier.recommended is None else frontier.recommended.size,
        "folds": frontier.folds,
        "ending": frontier.ending,
        "points": list(map(_point_json, frontier.points)),
    }


def frontier_caption(frontier: Frontier) -> str:
    if not frontier.points:
        return f"Undecided: {frontier.ending} before any concept was found."
    run = frontier.points[0].outcome.run
    title = class_named(run.concept_class, run.k).title
    validated = f", and held out in {frontier.folds} folds" if frontier.folds else ""
    return f"The fewest errors of a {title} of each size on the {counted(run.examples, 'row')}{validated}:"


def frontier_table(frontier: Frontier) -> TextTable:
    lines = [(f"{frontier.points[0].outcome.concept.unit}s", "errors", "bound", "held out", "")]
    for point in frontier.points:
        bound = "proved" if point.lower_bound == point.errors else f">= {amount_text(point.lower_bound)}"
        held_out = "" if point.held_out is None else amount_text(point.held_out)
        mark = "<- recommended" if point is frontier.recommended else ""
        lines.append((f"{point.size:,}", amount_text(point.errors), bound, held_out, mark))
    return tuple(line if frontier.folds else line[:3] + line[4:] for line in lines)


def frontier_notes(frontier: Frontier) -> list[str]:
    """Why the table ends, and why its recommendation."""
    assert frontier.recommended is not None
    unit = frontier.recommended.outcome.concept.unit
    why = "that predicts about as well as any" if frontier.folds else "with the fewest errors, and not cross-validated"
    return [
        f"Stopped at {counted(frontier.points[-1].size, unit)}: {frontier.ending}.",
        f"Recommended: {counted(frontier.recommended.size, unit)}, the smallest size {why}.",
    ]


def _point_json(point: Point) -> dict[str, Any]:
    amounts = {name: amount_json(getattr(point, name)) for name in ("errors", "lower_bound", "held_out")}
    return {"size": point.size, **amounts, "result": result_json(point.outcome)}
