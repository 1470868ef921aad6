"""Building samples of bits, and writing any sample as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from solverlearn.core import limits
from solverlearn.core.arrays import default_names
from solverlearn.core.bits import Flags
from solverlearn.core.column import Column
from solverlearn.core.labels import level_texts
from solverlearn.core.sample import Frame, Sample, Target, assemble
from solverlearn.formats.predictions import spreadsheet_text
from solverlearn.formats.saving import StrPath, write_atomically

_BLOCK_CELLS = 1 << 18


def require_room(rows: int, columns: int) -> None:
    """Refuse to build what could not be read back."""
    limits.require(columns + 1, limits.COLUMNS, "columns")
    limits.require(rows * (columns + 1), limits.CELLS, "cells")


def frame_of_bits(lines: Flags, names: Sequence[str] | None = None) -> Frame:
    """`lines` has one line for each column."""
    return Frame(tuple(map(Column.of_bits, names or default_names(len(lines)), lines)), lines.shape[1])


def labelled(frame: Frame, labels: Flags) -> Sample:
    """The labels go by the name y, or by a longer one if a feature has that."""
    name, taken = "y", {column.name.casefold() for column in frame.columns}
    while name in taken:
        name = "label" if name == "y" else name + "_"
    return assemble(frame, labels, Target(name))


def csv_text(lines: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(lines)
    return text.getvalue()


def csv_pieces(sample: Sample) -> Iterator[str]:
    """A header, then the rows a block at a time, with the label last."""
    columns = sample.frame.columns
    yield csv_text([map(spreadsheet_text, [*sample.names, sample.target.name])])
    spelled = [_spellings(level_texts(column)) for column in columns]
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
