"""LIBSVM's sparse format: a label, then `index:value` for each feature that is not 0."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from solverlearn.core.column import Kind
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import quoted
from solverlearn.data.cells import Cells, RawTable, factorize, gathered, require_room
from solverlearn.data.layout import ReadRequest
from solverlearn.data.source import lines_of

_START = re.compile(r"[^\s:,;]+\s+(qid:\d+|\d+:[^\s:,;]+)(\s+\d+:[^\s,;]+|\s*#|\s*$)")


def is_libsvm(lines: Sequence[str]) -> bool:
    with_features = [line for line in lines if len(line.partition("#")[0].split()) > 1]
    return bool(with_features and _START.match(with_features[0]))


def read_libsvm(text: bytes, request: ReadRequest) -> RawTable:
    labels: list[list[str]] = []
    lines: list[int] = []
    given: dict[int, tuple[list[int], list[str]]] = defaultdict(lambda: ([], []))
    spellings: dict[str, str] = {}  # so that equal values share their memory
    highest = 0
    for number, line in enumerate(lines_of(text), 1):
        words = line.partition("#")[0].split()
        if not words:
            continue
        row = len(lines)
        if ":" in words[0]:
            words.insert(0, "")
        for word in words[1:]:
            index, _, value = word.partition(":")
            if index == "qid":
                continue
            if not (value and index.isdecimal() and len(index) < 19):
                raise InputError(f"row {row + 1} (line {number}): expected index:value, but found {quoted(word)}")
            rows, values = given[int(index)]
            if rows and rows[-1] == row:
                raise InputError(f"row {row + 1} (line {number}) gives feature {index} twice")
            rows.append(row)
            values.append(spellings.setdefault(value, value))
            highest = max(highest, int(index))
        labels.append(words[:1])
        lines.append(number)
        require_room(len(lines), highest + 1)
    indices = range(0 if 0 in given else 1, highest + 1)
    columns = [_cells(len(lines), *given[index]) for index in indices]
    names = [*(f"x{index}" for index in indices), "y"]
    return RawTable([*columns, *gathered(labels, 1)], names, np.array(lines), "LIBSVM", label=len(columns), sparse=True)


def _cells(count: int, rows: Sequence[int], texts: Sequence[str]) -> Cells:
    """A column that holds 0 wherever it is not given."""
    distinct, given = factorize([*["0"] * (len(rows) < count), *texts])
    codes = np.zeros(count, given.dtype)
    codes[list(rows)] = given[len(given) - len(texts) :]
    return Cells(distinct, codes, Kind.NUMBER)
