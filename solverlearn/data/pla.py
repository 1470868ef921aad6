"""Espresso's PLA format: cubes of inputs, each with a mark for every output.

The type says which sets the marks list: f the rows where an output is 1, d its don't-cares, r the rows where it is 0.
Without r, every unlisted row is a 0, so the whole truth table is built. With r, unlisted rows are unknown.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from solverlearn.core import limits
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, quoted
from solverlearn.data.cells import BITS, Cells, RawTable, default_names, require_room, transposed, unlike
from solverlearn.data.layout import ReadRequest
from solverlearn.data.source import lines_of
from solverlearn.data.truth_tables import WIDE_CURE, CubeMatrix, counting, rows_of_cubes

_TYPES = ("f", "fd", "fr", "fdr")
_INPUT_SYNONYMS = str.maketrans("2", "-")
_OUTPUT_SYNONYMS = str.maketrans("423", "1-~")
_KEYWORDS = (".i", ".o", ".p", ".type", ".mv", ".label", ".symbolic", ".symbolic-output", ".kiss", ".names", ".s", ".r")
"""These change what the cubes mean, so none can be passed over."""
_MARKS = ("0", "1", "-", "~")
_OFF, _ON, _UNKNOWN = 0, 1, 2


@dataclass
class _Pla:
    inputs: int = 0
    outputs: int = 0
    type: str = "fd"
    announced_cubes: int | None = None
    input_names: list[str] | None = None
    output_names: list[str] | None = None
    cubes: list[tuple[str, str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)


def is_pla(lines: Sequence[str]) -> bool:
    return bool(re.match(r"\.(i|o|type|mv|p|model|na|name)\s", lines[0]))


def read_pla(text: bytes, request: ReadRequest) -> RawTable:
    circuit = _parsed(text, request.notes)
    limits.require(circuit.outputs, limits.PLA_OUTPUTS, "outputs")
    limits.require(circuit.inputs * circuit.outputs, 10 * limits.COLUMNS, "inputs times outputs")
    if circuit.announced_cubes not in (None, len(circuit.cubes)):
        request.notes.append(f".p announces {circuit.announced_cubes:,} cubes, but there are {len(circuit.cubes):,}")
    default_outputs = ["y"] if circuit.outputs == 1 else [f"y{n}" for n in range(1, circuit.outputs + 1)]
    input_names = circuit.input_names or unlike(circuit.output_names, default_names(circuit.inputs))
    output_names = circuit.output_names or unlike(circuit.input_names, default_outputs)
    for keyword, names, count in (".ilb", input_names, circuit.inputs), (".ob", output_names, circuit.outputs):
        if len(names) != count:
            raise InputError(f"{keyword} gives {counted(len(names), 'name')} for {counted(count, 'column')}")
    request.pla_type, names, lines = circuit.type, [*input_names, *output_names], np.zeros(0, np.int64)
    if request.keeps_cubes:
        columns, lines = [Cells(_MARKS, codes) for codes in _marks(circuit)], np.array(circuit.lines, np.int64)
    else:
        inputs, outputs = _listed_rows(circuit) if "r" in circuit.type else _truth_table(circuit)
        columns = [*(Cells(BITS, bits) for bits in inputs), *(Cells((*BITS, ""), marks) for marks in outputs)]
    return RawTable(columns, names, lines, f"PLA of type {circuit.type}", outputs=circuit.outputs)


def _parsed(text: bytes, notes: list[str]) -> _Pla:
    circuit, pending, start, naming = _Pla(), "", 0, None
    for number, line in enumerate(lines_of(text), 1):
        line = re.sub(r"(^|\s)#.*", "", line) if "#" in line else line  # A name may hold a #.
        words = line.partition("#")[0].replace("|", " ").split()
        if words[:1] in ([".e"], [".end"]):
            break
        if words and words[0].startswith("."):
            naming = _declare(circuit, line.split(), number, notes)
        elif naming and len(naming[0]) < naming[1] and not set("".join(words)) <= set("01-~234"):
            naming[0].extend(line.split())
        elif words:
            if not circuit.inputs or not circuit.outputs:
                raise InputError(f"line {number}: .i and .o must come before the first cube")
            start = start if pending else number
            pending += "".join(words)  # a long cube may go on in the next line
            if len(pending) >= circuit.inputs + circuit.outputs:
                circuit.cubes.append(_cube(circuit, pending, start))
                circuit.lines.append(start)
                pending = ""
    if pending:
        _cube(circuit, pending, start)
    if not circuit.inputs or not circuit.outputs:
        raise InputError("a PLA needs .i and .o, the numbers of its inputs and outputs")
    return circuit


def _declare(circuit: _Pla, words: list[str], line: int, notes: list[str]) -> tuple[list[str], int] | None:
    """For a list of names, which may go on in the next line, it gives that list and its full length."""
    match words:
        case [".i" | ".o" as keyword, size] if size.isdecimal() and len(size) < 19 and not circuit.cubes:
            require_room(0, int(size))
            setattr(circuit, "inputs" if keyword == ".i" else "outputs", int(size))
        case [".p", size] if size.isdecimal() and len(size) < 19:
            circuit.announced_cubes = int(size)
        case [".type", kind] if kind in _TYPES:
            circuit.type = kind
        case [".ilb", *names]:
            circuit.input_names = names
            return names, circuit.inputs
        case [".ob", *names]:
            circuit.output_names = names
            return names, circuit.outputs
        case [".phase", *phases] if "0" in "".join(phases):
            raise InputError(f"line {line}: .phase asks for an output's complement; delete it, and use --form cnf")
        case [".phase" | ".pair" | ".model", *_]:
            pass  # these direct Espresso's work, and leave the function as it is
        case [keyword, *_] if keyword not in _KEYWORDS:
            notes.append(f"skipped line {line}, for its unknown keyword {quoted(keyword)}")
        case _:
            raise InputError(
                f"line {line}: cannot read {quoted(' '.join(words))}; a PLA here has binary inputs and is of type "
                f"{', '.join(_TYPES)}"
            )
    return None


def _cube(circuit: _Pla, marks: str, line: int) -> tuple[str, str]:
    if len(marks) != circuit.inputs + circuit.outputs:
        wanted = f"{counted(circuit.inputs, 'input')} and {counted(circuit.outputs, 'output')}"
        raise InputError(f"line {line}: the cube does not have {wanted}")
    inputs = marks[: circuit.inputs].translate(_INPUT_SYNONYMS)
    outputs = marks[circuit.inputs :].translate(_OUTPUT_SYNONYMS)
    if stray := re.search("[^-01]", inputs) or re.search("[^-01~]", inputs + outputs):
        raise InputError(f"line {line}, column {stray.start() + 1} of the cube: {stray[0]!r} is not 0, 1 or -")
    return inputs, outputs


def _truth_table(circuit: _Pla) -> tuple[CubeMatrix, CubeMatrix]:
    """One line for each input and one for each output, over all rows in counting order."""
    limits.require(circuit.inputs, limits.PLA_INPUTS, "inputs", WIDE_CURE)
    require_room(2**circuit.inputs, circuit.inputs + circuit.outputs)
    outputs = np.full((circuit.outputs,) + (2,) * circuit.inputs, _OFF, np.int8)
    for mark, value in [("1", _ON), ("-", _UNKNOWN)][: len(circuit.type)]:  # a don't-care wins, as in Espresso
        for cube, marks in circuit.cubes:
            corner = tuple(slice(None) if bit == "-" else int(bit) for bit in cube)
            for output in (index for index, each in enumerate(marks) if each == mark):
                outputs[(output, *corner)] = value
    return counting(circuit.inputs), outputs.reshape(circuit.outputs, -1)


def _marks(circuit: _Pla) -> CubeMatrix:
    """One line for each input and output, with the place in `_MARKS` of each cube's mark."""
    require_room(len(circuit.cubes), circuit.inputs + circuit.outputs)
    text = "".join(cube + marks for cube, marks in circuit.cubes).encode()
    codes = np.frombuffer(text.translate(bytes.maketrans("".join(_MARKS).encode(), bytes(range(4)))), np.int8)
    return transposed(codes.reshape(-1, circuit.inputs + circuit.outputs), np.dtype(np.int8))


def _listed_rows(circuit: _Pla) -> tuple[CubeMatrix, CubeMatrix]:
    """The same over the rows of each cube in turn."""
    cells = _marks(circuit)
    origins, inputs = rows_of_cubes(cells[: circuit.inputs], len(cells))
    marks = cells[circuit.inputs :, origins]
    outputs = marks.clip(max=_UNKNOWN)
    if "d" in circuit.type:
        keys = np.array([point.tobytes() for point in np.packbits(inputs, axis=0).T])
        for values, listed_marks in zip(outputs, marks, strict=True):
            values[np.isin(keys, keys[listed_marks == _UNKNOWN])] = _UNKNOWN
    return inputs, outputs
