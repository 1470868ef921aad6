"""The notations of lectures: `01101 +`, one example a line, or with arrows, in tuples, label first or numbered.

Every text file is shown to these functions, so a pattern is compiled only once a line has passed a cheap test.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, quoted
from solverlearn.data.cells import RawTable, cleaned, gathered
from solverlearn.data.layout import ReadRequest, is_rule
from solverlearn.data.source import lines_of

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


_OPENERS, _CLOSERS = "(<⟨[{", ")>⟩]}"
ARROWS = ("->", "=", "→", "↦", "⇒", "⟶")
_PUNCTUATION = _OPENERS + _CLOSERS + '"|:;'

_OPEN, _CLOSE = r"[(<⟨\[]\s*+", r"\s*+[)>⟩\]]"
_SEPARATE = r"[01](?:[\s,;]*+[01])*"
_NUMBER = r"(?:\(?(?:\d++|[a-z])[.):]\s++|[a-zA-Z]_?\d++\s*+[:=]\s*+)?"
_LINK = r"\s*+(?:\|?-++>|=++>?|[→↦⇒⟶,;:|])\s*+|\s++|(?<=[)>⟩\]])"
_LABEL = r"[-+−\u2013]1?|\w++"
_LABEL_LAST = (
    rf"{_NUMBER}[a-z]?(?P<outer>{_OPEN})?(?P<bits>{_OPEN}{_SEPARATE}{_CLOSE}|{_SEPARATE})"
    rf"(?:{_LINK})(?P<label>{_LABEL})(?(outer){_CLOSE})[,;.]?"
)
_UNLABELLED = rf"{_NUMBER}(?P<bits>{_OPEN}{_SEPARATE}{_CLOSE}|{_SEPARATE})(?P<label>),?"
_LABEL_FIRST = (
    rf"{_NUMBER}(?P<label>[-+−\u2013]1?(?=\D)|[01](?=\s[01]{{3}}))(?:{_LINK})"
    rf"(?P<bits>{_OPEN}{_SEPARATE}{_CLOSE}|[01]{{2,}}+)"
)


def example_in(line: str) -> tuple[str, str, bool] | None:
    """The bits, the label if there is one, and whether the label came first."""
    first, *rest = line.split(None, 1) or [" "]
    marked = first[0] in _OPENERS or first[-1] in ".):" or any(arrow in line for arrow in ARROWS)
    match = (re.fullmatch(_LABEL_LAST, line) or re.fullmatch(_UNLABELLED, line)) if marked else None
    if not match and (marked or (rest and len(first) <= 2)):
        match = re.fullmatch(_LABEL_FIRST, line)
    if not match:
        return None
    return re.sub("[^01]", "", match["bits"]), match["label"], match.start("label") < match.start("bits")


def members(line: str) -> list[str]:
    """The pairs of a set such as `S = {(01, +), (10, -)}`; any other line by itself."""
    if line.count("(") < 2 and "{" not in line and "}" not in line:
        return [line]
    inner = re.sub(r"^(\w+\s*=\s*)?\{|\}\.?$", "", line).strip()
    pairs = re.split(r"(?<=\))\s*[,;]\s*(?=\()", inner) if inner else []
    return pairs if all((each := example_in(pair)) and each[1] for pair in pairs) else [line]


def without_tuples(text: bytes) -> bytes:
    """With each point such as `(0, 1.5)` as a row of a table, whether it has its own line or is one of a set."""
    point = rb"\(([-+\d.eE ]++[,;][-+\d.eE ,;]++)\)"
    points = rb"(?m)^ *+(?:\w++ *+= *+)?\{? *+(?:%b[ ,]*+)++\}?\.? *$" % point
    return re.sub(points, lambda line: b"\n".join(re.findall(point, line[0])), text)


def refuse_near_misses(lines: Sequence[str]) -> None:
    """Read as a table, such lines would give a verdict about brackets, or about 0110 as the number 110."""
    near = [line for line in lines if _is_notation(line[:300])]
    if 2 * len(near) <= len(lines):
        runs = {line: run for line in lines if (run := _run_of_bits(line))}
        strings = set(runs.values())
        alike = len(strings) > 1 and len(set(map(len, strings))) == 1 and min(strings)[0] == "0"
        near = [line for line in lines if line in runs] if alike and all(map(runs.get, lines[2:])) else []
    if 2 * len(near) > len(lines):
        raise InputError(
            f"cannot read {quoted(near[0])} as an example: write it as 0110 +, or numbers as 2.5 3 + "
            "(--input-format csv reads a table)"
        )


def _is_notation(line: str) -> bool:
    """Whether it is a tuple of numbers, or numbers, an arrow and a word."""
    if line[0] in _OPENERS and "\t" not in line and ";" not in line:
        inside = line.lstrip(_OPENERS + " ").translate(dict.fromkeys(map(ord, _CLOSERS), "\n")).partition("\n")[0]
        return inside.lstrip("+-−")[:1].isdigit() and ("," in inside or " " in inside)
    for arrow in ARROWS:
        before, found, after = line.partition(arrow)
        if found and before and not before.strip("0123456789+-−., "):
            label = after.lstrip("> ")
            return label in ("+", "-", "−") or (before[-1] == " " and label.lstrip("+-−").isalnum())
    return False


def _run_of_bits(line: str) -> str | None:
    """The one word of three bits or more in a line of few words."""
    if line.count(",") > 3:
        return None
    commas_separate = not any(mark in line for mark in ';\t"')
    words = line.translate(dict.fromkeys(map(ord, _PUNCTUATION + "," * commas_separate), " ")).split()
    runs = [word for word in words if len(word) > 2 and not word.strip("01")]
    return runs[0] if len(runs) == 1 and len(words) <= 4 else None
