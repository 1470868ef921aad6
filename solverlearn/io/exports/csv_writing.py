"""Writing CSV in which a user's text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

import numpy as np

from solverlearn.core.numbers import parse_decimal
from solverlearn.core.sample import Sample
from solverlearn.io.saving import StrPath, write_atomically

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
