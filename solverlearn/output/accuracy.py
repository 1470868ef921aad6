"""How well predictions match the labels, in words and tables. All text here is plain."""

from collections.abc import Mapping

from solverlearn.core.outcome import Confusion
from solverlearn.core.phrases import counted, printable
from solverlearn.output.summary import TextTable
from solverlearn.pac.binomial import binomial_interval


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
