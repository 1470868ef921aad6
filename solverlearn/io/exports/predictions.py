"""Predictions as CSV, and against the labels that a file holds."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.column import MISSING, Column
from solverlearn.core.phrases import counted, printable
from solverlearn.core.precedence import Decision, Predictions
from solverlearn.core.scores import score_text, scores
from solverlearn.core.tabular.cells import Cells
from solverlearn.core.tabular.labels import find_label
from solverlearn.io.exports.csv_writing import csv_text, spreadsheet_text

_BLOCK_ROWS = 1000


def predictions_csv(
    made: Mapping[str, Predictions], identifier: tuple[str, Cells] | None = None, score: bool = False
) -> Iterator[str]:
    """For one target, the label and its rule. For a PLA's outputs, their bits in a row, and then each by itself.

    Then comes something to join on: the file's identifier, or else the row's number. Scores come last.
    """

    def cells(texts: Sequence[str], each: Predictions) -> NDArray[np.object_]:
        return np.array(list(map(spreadsheet_text, texts)), object)[each.fired]

    labels = [cells(each.labels, each) for each in made.values()]
    if len(made) == 1:
        titles, columns = ["rule"], [*labels, *(cells(each.rules, each) for each in made.values())]
    else:
        titles, columns = list(map(spreadsheet_text, made)), [np.sum(labels, axis=0), *labels]
    if identifier is None:
        key, keys = "row", np.arange(1, len(labels[0]) + 1).astype(object)
    else:
        key, given = identifier
        keys = np.array(list(map(spreadsheet_text, given.texts)), object)[given.codes]
    scored = {"score" if len(made) == 1 else f"score {name}": each for name, each in made.items() if score}
    while key in ("prediction", *titles, *scored):
        key += "'"
    columns += [keys, *(cells(list(map(score_text, scores(each.decision))), each) for each in scored.values())]
    yield csv_text([["prediction", *titles, spreadsheet_text(key), *scored]])
    for start in range(0, len(labels[0]), _BLOCK_ROWS):
        yield csv_text(zip(*(column[start : start + _BLOCK_ROWS] for column in columns), strict=True))


def confusion(decision: Decision, made: Predictions, actual: Column) -> Counter[tuple[str, str]]:
    """How many rows have each pair of an actual and a predicted label."""
    labels, fired = made.labels, made.fired
    spelled = actual.level_texts()
    one_against_rest = len(decision.outcomes) == 1 and decision.outcomes[0].run.target.negative is None
    meant = [decision.default] * len(spelled) if one_against_rest else spelled.copy()
    for label in decision.labels:
        if (found := find_label(label, spelled)) is not None:
            meant[found] = label
    known = actual.codes != MISSING
    pairs, sizes = np.unique(actual.codes[known].astype(np.int64) * len(labels) + fired[known], return_counts=True)
    counts: Counter[tuple[str, str]] = Counter()
    for pair, size in zip(pairs.tolist(), sizes.tolist(), strict=True):
        counts[meant[pair // len(labels)], labels[pair % len(labels)]] += size
    return counts


def unseen_labels(decision: Decision, actual: Column, trained: Sequence[str]) -> list[str]:
    """The file's labels that training did not have. `trained` lists all that it had, if that is known."""
    is_open = len(decision.outcomes) == 1 and decision.outcomes[0].run.target.negative is None
    if is_open and not trained:
        return []
    spelled = actual.level_texts()
    seen = {find_label(label, spelled) for label in (*decision.labels, *trained)}
    return [label for code, label in enumerate(spelled) if code not in seen]


def error_count(counts: Counter[tuple[str, str]]) -> int:
    return sum(count for (actual, predicted), count in counts.items() if actual != predicted)


def errors_text(counts: Counter[tuple[str, str]]) -> str:
    errors = error_count(counts)
    return f"{counted(errors, 'error')} in {counted(counts.total(), 'labelled row')} ({errors / counts.total():.1%})"


def confusion_text(counts: Counter[tuple[str, str]], labels: Sequence[str]) -> str:
    actual = dict.fromkeys([*labels, *sorted(label for label, _ in counts)])
    lines = [["actual \\ predicted", *map(printable, labels)]]
    lines += [[printable(row), *(f"{counts[row, label]:,}" for label in labels)] for row in actual]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join("  ".join([title.ljust(first), *map(str.rjust, cells, widths)]) for title, *cells in lines)
