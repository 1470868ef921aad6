"""How well concepts predict, in words and tables: one on labelled rows, or one of each size in a frontier."""

from collections.abc import Mapping
from itertools import compress
from typing import Any

from solverlearn.classes.table import class_of_run
from solverlearn.core.outcome import Confusion, Frontier, Point, tests_of
from solverlearn.core.phrases import amount_text, counted, listed, plural, printable
from solverlearn.output.result_writer import FORMAT_VERSION, amount_json, result_json, tests_json
from solverlearn.output.summary import TextTable
from solverlearn.pac.guarantee import binomial_interval


def report_lines(confusion: Confusion, noun: str, alone: bool = True) -> list[str]:
    """For the terminal. `noun` says what the rows are. One output among several gets a single line."""
    errors = f"{counted(confusion.errors, 'error')} in {counted(confusion.rows, noun)}"
    errors += f" ({_share(confusion.errors / confusion.rows)})"
    if not alone:
        return [f"{printable(confusion.target)}: {errors}"]
    table = confusion_table(confusion)
    first, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    constant = f"always saying {confusion.commonest!r} would get {_share(confusion.constant_accuracy)}"
    whose = "Mean over the labels" if confusion.positive is None else f"For {confusion.positive!r}"
    return [
        errors,
        *("  ".join([title.ljust(first), *map(str.rjust, cells, widths)]) for title, *cells in table),
        f"Accuracy {_share(confusion.accuracy)}, where {constant}",
        f"{whose}: precision {_share(confusion.precision)}, recall {_share(confusion.recall)}",
        true_error(confusion),
    ]


def true_error(confusion: Confusion, rows: str = "these rows") -> str:
    rate = binomial_interval(confusion.errors, confusion.rows)
    return f"If {rows} are new and i.i.d., the true error is {rate}, with 95% confidence"


def confusion_table(confusion: Confusion) -> TextTable:
    """With several labels, each one's precision and recall too."""
    labels, several = confusion.labels, confusion.positive is None
    lines = [("actual \\ predicted", *map(printable, labels), *("precision", "recall") * several)]
    for actual in dict.fromkeys([*labels, *confusion.actual]):
        counts = (f"{confusion.counts.get((actual, label), 0):,}" for label in labels)
        shares = _share(confusion.precision_of(actual)), _share(confusion.recall_of(actual))
        lines.append((printable(actual), *counts, *shares * several))
    return tuple(lines)


def figures_table(confusions: Mapping[str, Confusion]) -> TextTable:
    """A line for each set of rows, by its name."""
    lines: list[tuple[str, ...]] = [("", "rows", "errors", "accuracy", "a constant's", "precision", "recall")]
    for name, each in confusions.items():
        shares = each.accuracy, each.constant_accuracy, each.precision, each.recall
        lines.append((name, f"{each.rows:,}", f"{each.errors:,}", *map(_share, shares)))
    return tuple(lines)


def figures_key(confusion: Confusion) -> str:
    """What the columns of `figures_table` mean."""
    label = "a label" if confusion.positive is None else repr(confusion.positive)
    return (
        "The constant always says the commonest label. "
        f"Precision is how often a prediction of {label} is right, and recall how many of the rows with that label "
        f"are found{'; both are means over the labels' * (confusion.positive is None)}."
    )


def _share(share: float | None) -> str:
    """Rounding never turns a few errors into none, or a few hits."""
    if share is None:
        return "n/a"
    return ">99.9%" if 0.9995 <= share < 1 else "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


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
    title = class_of_run(run).title
    validated = f", and held out in {frontier.folds} folds" if frontier.folds else ""
    least = "fewest errors"
    if run.penalty is not None:
        least = f"least cost (the errors plus {amount_text(run.penalty)} for each condition)"
    return f"The {least} of a {title} of each size on the {counted(run.examples, 'row')}{validated}:"


def frontier_table(frontier: Frontier) -> TextTable:
    """The bound is on the column before it: the errors, or with a penalty the cost."""
    first = frontier.points[0].outcome
    lines = [(plural(first.concept.unit), "errors", "cost", "bound", "held out", "")]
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
