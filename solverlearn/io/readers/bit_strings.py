"""The notation of lectures: `01101 +`, one example a line."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, quoted
from solverlearn.core.tabular.cells import cleaned
from solverlearn.core.tabular.table import RawTable
from solverlearn.io.readers.layout import is_rule
from solverlearn.io.readers.notations import ARROWS, example_in, members
from solverlearn.io.readers.records import gathered
from solverlearn.io.readers.request import ReadRequest
from solverlearn.io.readers.source import lines_of

_SIGNED = re.compile(r"[(<⟨]?([01](?: *+[01])*+)[\s,:;|]*+([-+−\u2013])[)>⟩]?,?")
_CUBE = r"(?=[-xX]*[01])(?:[-01xX]{3,}+(?=\s+[01]$)|[01xX]{2,}+(?=\s+[-+01]$))"
_WORDED = re.compile(rf"([01]{{2,}}+|{_CUBE})(?:[\s,:;|]++([^\s,:;|]+))?")

Example = tuple[str, str, str]
"""The bits, the label, and the form: "signed", "worded", label "first", or "marked" by arrows, brackets or numbers."""


def is_bit_strings(lines: Sequence[str]) -> bool:
    """Whether most lines are examples, in a way that a table of numbers would not be."""
    lines = [member for line in lines if not is_rule(line) for member in members(line)]
    examples = [example for line in lines if (example := _example(line))]
    if 2 * len(examples) <= len(lines):
        return False
    strings, forms = [bits for bits, _, _ in examples], {form for _, _, form in examples}
    if "marked" in forms and max(map(len, strings)) > 1:
        return not _is_numbered_table(lines)
    if forms == {"first"} and len(set(map(len, strings))) == 1 and all(label in "+-−" for _, label, _ in examples):
        return True
    if all(" " in bits or len(bits) == 1 for bits in strings) and not _example(lines[0]):
        return False  # separate cells under a header
    if forms == {"signed"} and _example(lines[0]):
        return (
            len(set(map(len, strings))) == 1
            or min(map(len, strings)) > 4
            or any(bits[0] == "0" and len(bits) > 1 for bits in strings)
        )
    lengths = set(map(len, strings))
    long_enough = 3 if len(lengths) == 1 and _example(lines[0]) and "first" not in forms else 5
    if lengths == {2} and "x" in "".join(strings).lower():  # Unless they are all names, such as x0 and x1.
        return any(bits[0] in "01" for bits in strings)
    return any(re.match("0[01]", bits) for bits in strings) or min(lengths) >= long_enough


def read_bit_strings(text: bytes, request: ReadRequest) -> RawTable:
    titles: list[str] = []
    lines: list[int] = []
    examples = list(_examples(text, titles, lines))
    if not examples:
        raise InputError("no line is an example such as '01101 +'")
    if request.options.target is not None and any(form == "first" for _, _, form in examples):
        raise InputError("the labels are found before the bits as it is, so leave out --target")
    first_bits, first_label, _ = examples[0]
    for row, (bits, label, _) in enumerate(examples):
        place = f"row {row + 1} (line {lines[row]})"
        if len(bits) != len(first_bits):
            raise InputError(f"{place} has {counted(len(bits), 'bit')}, but row 1 has {len(first_bits)}")
        if bool(label) != bool(first_label):
            raise InputError(f"{place} has {'a' if label else 'no'} label, unlike row 1")
    width = len(first_bits) + bool(first_label)
    names = re.findall(r"(?:[^\s,;|(]|\([^()]*\))+", titles[-1]) if titles else []
    names = [name for name in names if name not in ARROWS]
    if request.options.header is False or any(map(str.isdecimal, names)):  # as in "Homework 2, problem 1"
        names = []
    if skipped := titles[: len(titles) - (len(names) == width)]:
        request.notes.append(f"skipped {counted(len(skipped), 'line')} above the examples, from {quoted(titles[0])}")
    columns = gathered(([*bits, label][:width] for bits, label, _ in examples), width)
    return RawTable(columns, names if len(names) == width else None, np.array(lines), "bit strings")


def _is_numbered_table(lines: Sequence[str]) -> bool:
    """Whether a header names the numbering too, as `i x1 x2 y` does above `1. 0 1 +`."""
    if len(lines) < 2 or _example(lines[0]):
        return False
    names, cells = lines[0].split(), lines[1].split()
    single = len(cells) > 2 and all(cell in ("0", "1") for cell in cells[1:-1])
    return single and len(names) == len(cells) and not any(map(str.isdecimal, names))


def _example(line: str) -> Example | None:
    line = line.partition("#")[0].strip()
    if match := _SIGNED.fullmatch(line):
        return match[1], match[2], "signed"
    match = _WORDED.fullmatch(line)
    if match and (not match[2] or match[2].isalnum()):
        return match[1], match[2] or "", "worded" if match[2] else "signed"
    if other := example_in(line):
        bits, label, label_first = other
        return bits, label, "first" if label_first else "marked"
    return (match[1], match[2], "worded") if match else None


def _examples(text: bytes, titles: list[str], lines: list[int]) -> Iterator[Example]:
    pieces = ((number, each) for number, raw in enumerate(lines_of(text), 1) for each in members(cleaned(raw)))
    for number, line in pieces:
        if not line or line.startswith(("#", "```")):
            continue
        if example := _example(line):
            bits, label, form = example
            lines.append(number)
            yield bits.replace(" ", ""), label.replace("−", "-").replace("\u2013", "-"), form
        elif is_rule(line):
            continue
        elif not lines and line[0].isalpha():
            titles.append(line)
        else:
            stray = re.match(r"([01][01 ]*)([^-+\s01])\S*\s", line)
            column = f", column {len(stray[1].replace(' ', '')) + 1}" if stray else ""
            raise InputError(
                f"row {len(lines) + 1} (line {number}){column}: expected bits and a label, but found "
                f"{quoted(line)}; write it as 0110 + (--input-format csv reads a table)"
            )
