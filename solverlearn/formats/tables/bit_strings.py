"""The notation of lectures: `01101 +`, one example a line."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted
from solverlearn.formats.tables.source import lines_of
from solverlearn.formats.tables.table import Request, Table, cleaned, gathered, quoted

_SIGNED = re.compile(r"[(<⟨]?([01](?: *+[01])*+)[\s,:;|]*+([-+−\u2013])[)>⟩]?,?")
_WORDED = re.compile(r"([01]{2,}+)(?:[\s,:;]++([^\s,:;]+))?")


def is_bit_strings(lines: Sequence[str]) -> bool:
    """Whether most lines are examples, in a way that a table of numbers would not be."""
    examples = [match for line in lines if (match := _example(line))]
    if 2 * len(examples) <= len(lines):
        return False
    strings = [match[1] for match in examples]
    if all(" " in bits or len(bits) == 1 for bits in strings) and not _example(lines[0]):
        return False  # separate cells under a header
    if all(match.re is _SIGNED or not match[2] for match in examples) and _example(lines[0]):
        return len(set(map(len, strings))) == 1 or any(bits[0] == "0" and len(bits) > 1 for bits in strings)
    lengths = set(map(len, strings))
    long_enough = 3 if len(lengths) == 1 and _example(lines[0]) else 5
    return any(re.match("0[01]", bits) for bits in strings) or min(lengths) >= long_enough


def read_bit_strings(text: str, request: Request) -> Table:
    titles: list[str] = []
    lines: list[int] = []
    examples = list(_examples(text, titles, lines))
    if not examples:
        raise InputError("no line is an example such as '01101 +'")
    first_bits, first_label = examples[0]
    for row, (bits, label) in enumerate(examples):
        place = f"row {row + 1} (line {lines[row]})"
        if len(bits) != len(first_bits):
            raise InputError(f"{place} has {counted(len(bits), 'bit')}, but row 1 has {len(first_bits)}")
        if bool(label) != bool(first_label):
            raise InputError(f"{place} has {'a' if label else 'no'} label, unlike row 1")
    width = len(first_bits) + bool(first_label)
    names = re.split(r"[\s,;]+", titles[-1]) if titles and request.options.header is not False else []
    if skipped := titles[: len(titles) - (len(names) == width)]:
        request.notes.append(f"skipped {counted(len(skipped), 'line')} above the examples, from {quoted(titles[0])}")
    columns = gathered(([*bits, label][:width] for bits, label in examples), width)
    return Table(columns, names if len(names) == width else None, np.array(lines), "bit strings")


def _example(line: str) -> re.Match[str] | None:
    line = line.partition("#")[0].strip()
    return _SIGNED.fullmatch(line) or _WORDED.fullmatch(line)


def _examples(text: str, titles: list[str], lines: list[int]) -> Iterator[tuple[str, str]]:
    for number, raw in enumerate(lines_of(text), 1):
        line = cleaned(raw)
        if not line or line.startswith(("#", "```")):
            continue
        if example := _example(line):
            lines.append(number)
            yield example[1].replace(" ", ""), "-" if example[2] in ("−", "\u2013") else example[2] or ""
        elif not lines and line[0].isalpha():
            titles.append(line)
        else:
            stray = re.match(r"([01][01 ]*)([^-+\s01])\S*\s", line)
            column = f", column {len(stray[1].replace(' ', '')) + 1}" if stray else ""
            raise InputError(
                f"row {len(lines) + 1} (line {number}){column}: expected bits and a label, such as '01101 +', but "
                f"found {quoted(line)} (--input-format csv reads a table)"
            )
