"""Predictions as CSV."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.precedence import Predictions
from solverlearn.core.scores import score_text, scores
from solverlearn.core.tabular.cells import Cells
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
