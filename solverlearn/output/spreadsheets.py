"""Writing CSV in which a user's text stays text.

Predictions as CSV.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.decision import Predictions, score_text, scores
from solverlearn.core.numbers import parse_decimal
from solverlearn.core.sample import Sample
from solverlearn.data.cells import Cells
from solverlearn.output.files import StrPath, write_atomically

_BLOCK_CELLS = 1 << 18
_FORMULA = re.compile(r"\s*[-+=@]+.|[\t\r]", re.DOTALL)


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe. Numbers, `+` and `-` stay as they are."""
    return "'" + text if _FORMULA.match(text) and parse_decimal(text) is None else text


def csv_text(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def csv_pieces(sample: Sample) -> Iterator[str]:
    """A header, then the rows a block at a time, with the label last."""
    columns = sample.frame.columns
    yield csv_text([map(spreadsheet_text, [*sample.names, sample.target.name])])
    spelled = [_spellings(column.level_texts()) for column in columns]
    labels = _spellings(map(sample.target.label, (False, True)))[sample.labels.astype(np.int8)]
    step = max(1, _BLOCK_CELLS // len(columns))
    for start in range(0, len(sample), step):
        block = slice(start, start + step)
        cells = (texts[column.codes[block]] for texts, column in zip(spelled, columns, strict=True))
        yield csv_text(zip(*cells, labels[block], strict=True))


def write_csv(sample: Sample, path: StrPath) -> None:
    write_atomically(path, csv_pieces(sample))


def _spellings(texts: Iterable[str]) -> np.ndarray:
    """Indexed by a cell's code, so that a missing cell gets the last entry."""
    return np.array([*map(spreadsheet_text, texts), "?"], object)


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
