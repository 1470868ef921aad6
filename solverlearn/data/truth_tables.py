"""Truth tables as a board or a circuit editor has them: `a b | sum carry`, buses, and lists of minterms."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits, limits
from solverlearn.core.categories import truth
from solverlearn.core.column import Column
from solverlearn.core.errors import LimitError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.phrases import counted, listed, quoted
from solverlearn.core.sample import Frame
from solverlearn.data.cells import BITS, Cells, RawTable, Record, require_room
from solverlearn.data.layout import ReadRequest
from solverlearn.data.spellings import is_number
from solverlearn.formulas.parser import parse

EITHER = ("X", "x", "-")
"""How a truth table says that a bit may be 0 or 1."""
DONT_CARES = (*EITHER, "d", "D", "dc", "DC", "*")
WIDE_CURE = "`simplify`, and `learn` for a DNF or CNF, work on the cubes themselves"

CubeMatrix = NDArray[np.int8]

_SIGNALS = {*BITS, *EITHER}
_BUS = re.compile(r"(.+)\[(\d{1,2})(?:\.\.|:)(\d{1,2})\]")


class TooManyRows(LimitError):
    """Cubes that stand for more rows than can be listed."""


def without_comments(text: bytes) -> bytes:
    """For a table split by spaces, in which a `#` by itself starts a comment, unless it heads the row numbers."""
    if b"#" not in text:
        return text
    heading = re.search(rb"(?m)^ *#((?: +[^\s\d]\S*)+) *\n[-+= \n]*([01])( .*)\n *([12]) .*\n *([23]) ", text)
    if heading and len(heading[1].split()) == len(heading[3].split()) and int(heading[5]) - int(heading[2]) == 2:
        text = text[: heading.start()] + b'"#"' + text[heading.start(1) :]
    return re.sub(rb"(?m)^[ \t]*#+([ \t].*)?$", b"", text)


def without_remarks(text: bytes) -> bytes:
    """Without the comment after a line of bits, as in `0 1 | 1  # on`."""
    return re.sub(rb"(?m)^([-+01xXdD,;| \t]*[-+01xXdD])[ \t]+# .*$", rb"\1", text) if b"# " in text else text


def group_sizes(head: Sequence[Record], width: int) -> list[int]:
    """How many values each column's cells hold; nothing if that is always one."""
    groups = []
    for cells in zip(*(cells for _, cells in head if len(cells) == width), strict=True):
        title, *body = cells if len(cells) > 1 else cells * 2
        sizes = [len(_words(cell)) for cell in body]
        size = max(sizes, key=sizes.count)
        words = [word for cell in body for word in _words(cell)]
        truths = sum(truth(word) is not None or set(word) <= _SIGNALS for word in words)
        named = len(_words(title)) == size
        if all(map(is_number, body)):  # `1 200` and `0,1` are numbers, except under `x1,x2` or `a n[2..0]`
            fits = named and truths == len(words) and ("," in title or "]" in title) and not is_number(title)
        else:  # A slip in a truth table is to be reported, so it must not keep the column whole.
            fits = 5 * truths >= 4 * len(words) or (named and all(map(is_number, words)))
        groups.append(size if size > 1 and fits and 2 * sizes.count(size) > len(sizes) else 1)
    return groups if max(groups, default=1) > 1 else []


def ungrouped(records: Iterable[Record], groups: Sequence[int]) -> Iterator[Record]:
    """With a cell for each value. One name above a group is numbered: `x` gives `x1`, `x2`."""

    def parts(cell: str, size: int) -> list[str]:
        words = _words(cell) if size > 1 else [cell]
        is_name = len(words) == 1 < size and words[0].isalpha() and truth(words[0]) is None
        return [f"{words[0]}{number + 1}" for number in range(size)] if is_name else words

    for line, cells in records:
        is_row = groups and len(cells) == len(groups)
        yield line, [part for pair in zip(cells, groups, strict=True) for part in parts(*pair)] if is_row else cells


def with_outputs(table: RawTable, request: ReadRequest) -> RawTable:
    """A bus as its bits, and all that is right of the bar, or of an empty column, as outputs."""
    layout, used = request.layout, table.used
    if not request.replay and used:
        layout.outputs = _outputs(table, used, layout.groups if layout.delimiter == "|" else [])
    if layout.outputs < 0:
        return replace(table, label=used[0])
    names = list(table.names or [""] * len(table.columns))
    parts = [_bits(name, cells) for name, cells in zip(names, table.columns, strict=True)]
    for index, name in enumerate(names):  # Logisim's CSV gives each bit a column, and names only the first.
        bits = _bus_names(name)
        if (
            bits[1:]
            and table.columns[index].only(_SIGNALS)
            and names[index + 1 : index + len(bits)] == [""] * len(bits[1:])
        ):
            parts[index : index + len(bits)] = [[pair] for pair in zip(bits, table.columns[index:], strict=False)]
    count = layout.outputs or (bool(used) and len(parts[used[-1]]) > 1)
    outputs = [(name, _cared_for(cells)) for i in (used[-count:] if count else ()) for name, cells in parts[i]]
    if len(outputs) == 1 and not table.columns[used[-1]].only(_SIGNALS):
        outputs = []  # a table's labels, which need not be bits
    pairs = [pair for part in parts[: used[-count] if outputs else None] for pair in part] + outputs
    return replace(
        table,
        names=table.names and [name for name, _ in pairs],
        columns=[cells for _, cells in pairs],
        outputs=len(outputs),
    )


def spread(table: RawTable, inputs: Sequence[int], missing: Sequence[str], notes: list[str]) -> RawTable:
    """In a table of bits, an input of X stands for two rows, and is no third value. A row's name may come first."""
    columns = {index: cells for index in inputs if not (cells := table.columns[index]).kind}
    signals = {index: cells for index, cells in columns.items() if cells.only({*_SIGNALS, *missing})}
    is_named = len(signals) > 1 and columns.keys() - signals.keys() == {0} and len(columns[0].texts) == table.count
    texts = {text for cells in signals.values() for text in cells.texts}
    marks = sorted(texts.intersection(EITHER).difference(missing))
    if (len(signals) < len(columns) and not is_named) or texts.isdisjoint(BITS) or not marks:
        return table
    either = {index: flags for index, cells in signals.items() if (flags := cells.holding(marks.__contains__)).any()}
    origins, values = rows_of_cubes(2 * np.array(list(either.values()), np.int8), len(table.columns))
    rows = [cells.take(origins) for cells in table.columns]
    for (index, flags), own in zip(either.items(), values, strict=True):
        cells = table.columns[index]
        meant = [*BITS, *(text for text in cells.texts if text not in _SIGNALS or text in missing)]
        codes = np.array([meant.index(text) if text in meant else 0 for text in cells.texts])[cells.codes]
        rows[index] = Cells(meant, np.where(flags[origins], own, codes[origins]).astype(np.int8))
    notes.append(
        f"{listed(map(quoted, marks))} among bits means both 0 and 1, so {counted(table.count, 'line')} become "
        f"{counted(len(origins), 'row')} (--missing {quoted(marks[0])} makes it an unknown bit, and --categorical "
        "'all' a third value)"
    )
    return replace(table, columns=rows, lines=table.lines[origins] if len(table.lines) else table.lines)


def rows_of_cubes(cubes: CubeMatrix, width: int) -> tuple[NDArray[np.intp], CubeMatrix]:
    """Each row's cube, and the rows. Both matrices have a line for each input, and in a cube a 2 is both 0 and 1."""
    counts = (cubes == 2).sum(axis=0)
    try:
        total = sum(1 << count for count in counts.tolist())
        limits.require(total, max(len(counts), 2**limits.PLA_INPUTS), "rows in the expanded cubes", WIDE_CURE)
        require_room(total, width)
    except LimitError as error:
        raise TooManyRows(error.with_flags) from None
    sizes = 1 << counts
    origins = np.arange(len(sizes)).repeat(sizes)
    rows, starts = cubes.take(origins, axis=1), sizes.cumsum() - sizes
    for cube in np.flatnonzero(counts).tolist():
        rows[cubes[:, cube] == 2, starts[cube] : starts[cube] + sizes[cube]] = counting(counts[cube])
    return origins, rows


def counting(bits: int) -> CubeMatrix:
    return np.indices((2,) * bits, np.int8).reshape(bits, -1)


def _outputs(table: RawTable, used: list[int], groups: Sequence[int]) -> int:
    """How many of the last columns in use; -1 for a label that comes first, as in `y | a b c`."""
    if groups:
        size = groups[[sum(groups[: index + 1]) > used[-1] for index in range(len(groups))].index(True)]
        first = table.columns[used[0]]
        return -1 if len(used) == size + 1 and len(first.texts) <= 2 < table.count and size > 1 else size
    gaps = [index for index in range(used[0], used[-1]) if index not in used]
    are_signals = gaps and all(set(text) <= _SIGNALS for index in used for text in table.columns[index].texts)
    return sum(index > gaps[-1] for index in used) if are_signals else 0


def _bus_names(name: str) -> list[str]:
    if not (bus := _BUS.fullmatch(name)):
        return []
    high, low = int(bus[2]), int(bus[3])
    step = -1 if high > low else 1
    return [f"{bus[1]}[{bit}]" for bit in range(high, low + step, step)]


def _bits(name: str, cells: Cells) -> list[tuple[str, Cells]]:
    names = _bus_names(name)
    if not names or not all(len(text) == len(names) and set(text) <= _SIGNALS for text in cells.texts):
        return [(name, cells)]
    return [(bit, Cells([text[place] for text in cells.texts], cells.codes)) for place, bit in enumerate(names)]


def _cared_for(cells: Cells) -> Cells:
    """An output's don't-cares as missing cells."""
    return replace(cells, texts=["" if x in EITHER else x for x in cells.texts]) if cells.only(_SIGNALS) else cells


def _words(cell: str) -> list[str]:
    return cell.replace(",", " ").split()


_START = re.compile(r"\w+ *\([^()]*\) *= *(([Σ∑Π∏]|sum|prod) *m?|m) *\( *[\d)]", re.IGNORECASE)


def is_minterm_list(lines: Sequence[str]) -> bool:
    return bool(_START.match(lines[0]))


def read_minterm_list(text: bytes, request: ReadRequest) -> RawTable:

    formula = parse(text.decode().strip())
    names = formula.variables
    limits.require(len(names), limits.PLA_INPUTS, "variables in a truth table", "`simplify` takes any number")
    inputs = counting(len(names))
    frame = Frame(tuple(map(Column.of_bits, names, inputs)), 2 ** len(names))
    values, free = (bits.unpack(evaluate(each, frame), frame.count) for each in (formula.expression, formula.dont_care))
    columns = [*(Cells(BITS, codes) for codes in inputs), Cells((*BITS, ""), np.where(free, 2, values).astype(np.int8))]
    return RawTable(columns, [*names, formula.name or "y"], description="minterm list", outputs=1)
