"""Other ways in which lectures write an example: with arrows, in tuples, label first or numbered.

Every text file is shown to these functions, so a pattern is compiled only once a line has passed a cheap test.
"""

import re
from collections.abc import Sequence

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import quoted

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
