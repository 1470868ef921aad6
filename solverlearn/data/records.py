"""Tables whose columns come with names and types: Parquet, and JSON Lines."""

import json
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import quoted
from solverlearn.data.cells import RawTable, cleaned, gathered, require_room
from solverlearn.data.frames import table_of
from solverlearn.data.layout import ReadRequest
from solverlearn.data.source import lines_of, unpacking

PARQUET = b"PAR1\x15"


def read_parquet(data: bytes) -> RawTable:
    """The index of the data frame that was saved is no column, unless it has a name."""
    import pyarrow.parquet

    with unpacking("Parquet file"):
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data))
        require_room(file.metadata.num_rows, file.metadata.num_columns)
        stored = file.read([name for name in file.schema_arrow.names if not name.startswith("__index_level_")])
    for name in (each.name for each in stored.schema if pyarrow.types.is_nested(each.type)):
        raise InputError(f"column {quoted(name)} holds lists or records, and not single values")
    table = table_of(stored)
    columns = [each if each.numbers else replace(each, texts=list(map(cleaned, each.texts))) for each in table.columns]
    return RawTable(columns, table.names, np.arange(1, table.count + 1), "Parquet")


def is_json_lines(lines: Sequence[str]) -> bool:
    return len(lines) > 1 and all(line.startswith('{"') and line.endswith("}") for line in lines)


def read_json_lines(text: bytes, request: ReadRequest) -> RawTable:
    """A key that a line lacks is a missing cell. Numbers stay as they are written, so that none is rounded."""
    rows = {number: _record(line, number) for number, line in enumerate(lines_of(text), 1) if line.strip()}
    if not (names := list(dict.fromkeys(name for row in rows.values() for name in row))):
        raise InputError("the file is empty")
    if names[-1] not in next(iter(rows.values())) and request.options.target is None and not request.names:
        raise InputError(f"the first line lacks {quoted(names[-1])}, so name the key of the labels with --target")
    columns = gathered(([row.get(name, "") for name in names] for row in rows.values()), len(names))
    return RawTable(columns, names, np.array(list(rows)), "JSON Lines")


def _record(line: str, number: int) -> dict[str, str]:
    try:
        pairs = json.loads(line, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=tuple)
    except (ValueError, RecursionError):
        pairs = None
    if not isinstance(pairs, tuple) or len(dict(pairs)) < len(pairs):
        raise InputError(f"line {number} is not one JSON object with distinct keys")
    for name in (name for name, value in pairs if isinstance(value, list | tuple)):
        raise InputError(f"line {number}: {quoted(name)} holds a list or a record, and not a single value")
    return {name: "" if value is None else value if type(value) is str else json.dumps(value) for name, value in pairs}
