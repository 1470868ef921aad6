"""A PLA or a truth table as a Boolean function. Its cubes stay cubes, however many rows they stand for."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.bits import Flags
from solverlearn.core.categories import truth
from solverlearn.core.cubes import BooleanFunction, Cover, Cube, cover_from, marks_of, uncovered
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, listed, quoted
from solverlearn.data.cells import RawTable, default_names
from solverlearn.data.formats import read_table
from solverlearn.data.layout import ReadRequest
from solverlearn.data.recipe import DEFAULTS, FILE_OPTIONS, ReadOptions, Recipe
from solverlearn.data.roles import roles_of
from solverlearn.data.truth_tables import DONT_CARES, EITHER, CubeMatrix

_OPEN, _UNSAID = 2, 3
"""What a cell can be besides 0 and 1: both values or a don't-care; and a PLA's mark that says nothing."""


def function_in(data: bytes, options: ReadOptions) -> tuple[BooleanFunction, list[str]]:
    """With it come one line on how the file was understood, and any notices."""
    if options.categorical or options.weight is not None or options.positive is not None:
        raise InputError("cubes are read as bits: leave out --categorical, --weight and --positive")
    request = ReadRequest(options, lambda table: roles_of(table, options).labels[-1], keeps_cubes=True)
    table, notes = read_table(data, request), request.notes
    roles, kind = roles_of(table, options), request.pla_type or "fr"
    inputs, outputs, in_pla = roles.features, roles.labels, request.pla_type is not None
    if in_pla and len(inputs) < len(table.columns) - table.outputs:
        raise InputError("an input of a PLA cannot be left out, or be a target")
    if not in_pla and inputs[1:] and inputs[0] == 0 and _names_rows(table):
        notes.append(f"left out {table.title(inputs.pop(0))}, which names the rows")
    limits.require(table.count, 10 * limits.PLA_CUBES, "cubes")
    signals = (_cells(table, index, EITHER, in_pla) for index in inputs)
    cubes = _sets(np.stack([cells == value for cells in signals for value in (0, 1)], axis=1))
    blank = ("-",) if in_pla else (*DONT_CARES, "", "?", *(options.missing or ()))
    marks = np.stack([_cells(table, index, blank, in_pla) for index in outputs], axis=1)
    if not in_pla and not (marks < _OPEN).any():
        raise InputError(f"there is no 0 or 1 in {table.title(outputs[0])}; --target names the outputs")
    off, on, free = (
        cover_from(zip(cubes, _sets(marks == mark), strict=True)) if letter in kind else None
        for letter, mark in (("r", 0), ("f", 1), ("d", _OPEN))
    )
    stated = {
        name: getattr(options, name) for name in FILE_OPTIONS if getattr(options, name) != getattr(DEFAULTS, name)
    }
    function = BooleanFunction(
        [table.name(index) or name for index, name in zip(inputs, default_names(len(inputs)), strict=True)],
        [table.name(i) or f"y{number if outputs[1:] else ''}" for number, i in enumerate(outputs, 1)],
        on=on,
        off=off,
        free=free,
        reading=stated | {"named": table.names is not None, "target": options.target, "ignore": [*options.ignore]},
    )
    if off is not None:
        _refuse_overlap(function, table, cubes, marks)
        if not in_pla and any(uncovered(0, 1, [function.lookup(dict.fromkeys(cubes, 1))])):
            notes.append("some rows are not listed, and count as don't-cares")
        if not in_pla and (dashed := [table.title(i) for i in outputs if set(table.columns[i].texts) == {"1", "-"}]):
            notes.append(f"'-' is a don't-care, so no row is 0 in {listed(dashed)}")
    sizes = counted(table.count, "cube"), counted(len(inputs), "input"), counted(len(outputs), "output")
    return function, [f"{', '.join(sizes)} ({table.description})", *notes]


def options_in(reading: dict[str, object]) -> ReadOptions:
    """Those with which a function was read."""
    target, ignore = reading.get("target"), reading.get("ignore", [])
    if not isinstance(ignore, list) or not all(isinstance(each, str | int) for each in [target or "", *ignore]):
        raise InputError("the result is damaged: its target and ignored columns have the wrong type")
    return replace(Recipe.from_json(reading).options(), target=target, ignore=tuple(ignore))  # type: ignore[arg-type]


def _names_rows(table: RawTable) -> bool:
    texts = table.columns[0].texts
    return len(texts) == table.count and any(truth(text) is None and text not in EITHER for text in texts)


def _cells(table: RawTable, index: int, open_marks: Sequence[str], in_pla: bool) -> CubeMatrix:
    cells = table.columns[index]
    signs = "+" in cells.texts
    meanings = []
    for code, text in enumerate(cells.texts):
        meaning = _OPEN if text in open_marks and not (signs and text == "-") else truth(text)
        if meaning is None and not in_pla:
            place = table.place(int(np.argmax(cells.codes == code)), index)
            raise InputError(f"{place}: {quoted(text)} is not 0, 1 or X; `learn` takes tables of other values")
        meanings.append(_UNSAID if meaning is None else meaning)
    return np.array(meanings, np.int8)[cells.codes]


def _sets(flags: Flags) -> list[int]:
    return bits.from_words(bits.flags_to_words(flags))


def _refuse_overlap(function: BooleanFunction, table: RawTable, cubes: Sequence[Cube], marks: CubeMatrix) -> None:
    on: Cover = function.on or {}
    for part, output in (found for cube, outputs in on.items() for found in function.where(False, cube, outputs)):
        one, zero = (
            next(row for row in np.flatnonzero(marks[:, output] == value).tolist() if cubes[row] | part == part)
            for value in (1, 0)
        )
        named = [
            f"{marks_of(cubes[row], len(function.names))} (line {table.lines[row] if len(table.lines) else row + 1})"
            for row in (one, zero)
        ]
        raise InputError(
            f"the cubes {named[0]} and {named[1]} overlap, but {quoted(function.outputs[output])} is 1 on the first "
            "and 0 on the second"
        )
