"""A frontier in words and as JSON."""

from itertools import compress
from typing import Any

from solverlearn.classes.table import class_named
from solverlearn.core.outcome import Frontier, Point, tests_of
from solverlearn.core.phrases import amount_text, counted, listed
from solverlearn.output.result_writer import FORMAT_VERSION, amount_json, result_json, tests_json
from solverlearn.output.summary import TextTable


def frontier_json(frontier: Frontier) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "recommended_size": None if frontier.recommended is None else frontier.recommended.size,
        "folds": frontier.folds,
        "ending": frontier.ending,
        "complete": frontier.complete,
        "unfinished": list(frontier.unfinished),
        **tests_json(tests_of(point.outcome for point in frontier.points)),
        "points": list(map(_point_json, frontier.points)),
    }


def frontier_caption(frontier: Frontier) -> str:
    if not frontier.points:
        return f"Undecided: {frontier.ending} before any concept was found."
    run = frontier.points[0].outcome.run
    title = class_named(run.concept_class, run.k).title
    validated = f", and held out in {frontier.folds} folds" if frontier.folds else ""
    least = "fewest errors"
    if run.penalty is not None:
        least = f"least cost (the errors plus {amount_text(run.penalty)} for each condition)"
    return f"The {least} of a {title} of each size on the {counted(run.examples, 'row')}{validated}:"


def frontier_table(frontier: Frontier) -> TextTable:
    """The bound is on the column before it: the errors, or with a penalty the cost."""
    first = frontier.points[0].outcome
    lines = [(f"{first.concept.unit}s", "errors", "cost", "bound", "held out", "")]
    for point in frontier.points:
        goal = point.outcome.objectives[0]
        bound = "proved" if goal.lower_bound == goal.value else f">= {amount_text(goal.lower_bound)}"
        held_out = "" if point.held_out is None else amount_text(point.held_out)
        mark = "<- recommended" if point is frontier.recommended else ""
        lines.append((f"{point.size:,}", amount_text(point.errors), amount_text(goal.value), bound, held_out, mark))
    shown = (True, True, first.run.penalty is not None, True, frontier.folds, True)
    return tuple(tuple(compress(line, shown)) for line in lines)


def frontier_ending(frontier: Frontier) -> list[str]:
    """Why the table ends, and what the search did not get to."""
    last = frontier.points[-1]
    unit = last.outcome.concept.unit
    lines = [f"Stopped at {counted(last.size, unit)}: {frontier.ending}."]
    skipped = ["any larger size"] * frontier.cut_off
    if frontier.folds and last.held_out is None:
        skipped.append(f"cross-validation at {counted(last.size, unit)}")
    if skipped:
        lines.append(f"Not reached: {listed(skipped)}.")
    if frontier.unfinished:
        first, final = frontier.unfinished[0], frontier.unfinished[-1]
        is_run = len(frontier.unfinished) > 2 and frontier.unfinished == tuple(
            point.size for point in frontier.points if first <= point.size <= final
        )
        sizes = f"{first:,} to {final:,}" if is_run else listed(frontier.unfinished)
        lines.append(f"Searches were cut short at {sizes} {unit}{'s' * (final > 1)}, so those figures may yet change.")
    return lines


def frontier_advice(frontier: Frontier) -> str:
    """The recommendation with its grounds, which are only as wide as what was tried."""
    best, more = frontier.recommended, "A longer --time-limit may find better."
    if best is None:
        return f"Undecided: nothing tried so far predicts better than a constant. {more}"
    size = counted(best.size, best.outcome.concept.unit)
    if frontier.complete:
        why = (
            "that predicts about as well as any"
            if frontier.folds
            else "with the fewest errors, and not cross-validated"
        )
        return f"Recommended: {size}, the smallest size {why}."
    if best.held_out is None:
        return f"Recommended for now: {size}, which has the fewest errors so far, but is not cross-validated. {more}"
    if sum(point.held_out is not None for point in frontier.points) == 1:
        return f"Recommended for now: {size}, the only size that was cross-validated. {more}"
    return f"Recommended for now: {size}, the smallest size that is close to the best held-out figure so far. {more}"


def _point_json(point: Point) -> dict[str, Any]:
    amounts = {name: amount_json(getattr(point, name)) for name in ("errors", "lower_bound", "held_out")}
    return {"size": point.size, **amounts, "result": result_json(point.outcome)}
