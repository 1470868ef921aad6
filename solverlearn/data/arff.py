"""Weka's ARFF, dense and sparse, with instance weights."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from solverlearn.core.column import Kind
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import counted, quoted
from solverlearn.data.cells import RawTable, cleaned, gathered
from solverlearn.data.layout import ReadRequest
from solverlearn.data.source import lines_of

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[,{{}}]|[^\s,{{}}%]+""")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_KINDS = {**dict.fromkeys(("numeric", "real", "integer"), Kind.NUMBER), "string": Kind.CATEGORY, "date": None}

Lines = Iterator[tuple[int, list[str]]]


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Kind | None
    values: Sequence[str] | None = None

    @property
    def omitted(self) -> str:
        """What a sparse row leaves out: zero, which for a nominal attribute is its first value."""
        return self.values[0] if self.values else "0" if self.kind is Kind.NUMBER else ""


def is_arff(lines: Sequence[str]) -> bool:
    return bool(re.match(r"@(relation|attribute)\s", lines[0], re.IGNORECASE))


def read_arff(text: bytes, request: ReadRequest) -> RawTable:
    lines = _tokenized(text)
    attributes = _attributes(lines)
    numbers: list[int] = []
    *columns, weights = gathered(_rows(lines, attributes, numbers), len(attributes) + 1)
    columns = [replace(cells, kind=attribute.kind) for cells, attribute in zip(columns, attributes, strict=True)]
    names = [attribute.name for attribute in attributes]
    table = RawTable(columns, names, np.array(numbers, np.int64), "ARFF", label=len(names) - 1, missing=())
    for index, (cells, attribute) in enumerate(zip(columns, attributes, strict=True)):
        if attribute.values is not None and (strays := set(cells.texts) - {"", *attribute.values}):
            row = int(cells.holding(strays.__contains__).argmax())
            raise InputError(f"{table.place(row, index)}: {quoted(cells.text(row))} is not among the declared values")
    if set(weights.texts) <= {"1"}:
        return table
    return replace(table, columns=[*columns, weights], names=[*names, "instance weight"], weight=len(names))


def _tokenized(text: bytes) -> Lines:
    for number, line in enumerate(lines_of(text), 1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1].startswith("%"):
            tokens.pop()
        if tokens:
            yield number, tokens


def _value(token: str) -> str:
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return cleaned(re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1]))
    return "" if token == "?" else cleaned(token)


def _values(tokens: Sequence[str]) -> list[str]:
    """Commas separate values where there are any; otherwise spaces do."""
    if "," not in tokens:
        return list(map(_value, tokens))
    groups: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            groups.append([])
        else:
            groups[-1].append(_value(token))
    return list(map(" ".join, groups))


def _attributes(lines: Lines) -> list[_Attribute]:
    attributes: list[_Attribute] = []
    for number, (keyword, *rest) in lines:
        match keyword.lower(), rest:
            case "@relation", _:
                pass
            case "@data", [] if attributes:
                return attributes
            case "@attribute", [name, "{", *values]:
                while values[-1:] != ["}"] and (more := next(lines, None)):
                    values += more[1]
                attributes.append(_Attribute(_value(name), Kind.CATEGORY, _values(values[:-1])))
            case "@attribute", [name, kind, *_] if kind.lower() in _KINDS:
                attributes.append(_Attribute(_value(name), _KINDS[kind.lower()]))
            case _:
                raise InputError(
                    f"line {number}: expected @data, or an @attribute that is numeric, nominal, a string or a date, "
                    f"but found {quoted(' '.join([keyword, *rest]))}"
                )
    raise InputError("the ARFF file has no @data line")


def _rows(lines: Lines, attributes: Sequence[_Attribute], numbers: list[int]) -> Iterator[list[str]]:
    """Each row's values and then its weight; the line numbers go to `numbers`."""
    omitted = [attribute.omitted for attribute in attributes]
    for number, tokens in lines:
        numbers.append(number)
        place, weight = f"row {len(numbers)} (line {number})", "1"
        if len(tokens) > 4 and tokens[-3] == "{" and tokens[-1] == "}":
            weight, tokens = tokens[-2], tokens[: -4 if tokens[-4] == "," else -3]
        values = _filled_in(tokens, omitted, place) if tokens[0] == "{" else _values(tokens)
        if len(values) == len(attributes) + 1 and tokens[-1] == ",":
            values.pop()
        if len(values) != len(attributes):
            declared = counted(len(attributes), "attribute")
            raise InputError(f"{place} has {counted(len(values), 'value')}, but the file declares {declared}")
        yield [*values, weight]


def _filled_in(tokens: Sequence[str], omitted: list[str], place: str) -> list[str]:
    words = [token for token in tokens[1:-1] if token != ","]
    indices = [int(word) if word.isdecimal() and len(word) < 10 else len(omitted) for word in words[::2]]
    if (
        tokens[-1] != "}"
        or len(words) % 2
        or len(set(indices)) < len(indices)
        or max(indices, default=0) >= len(omitted)
    ):
        raise InputError(
            f"{place}: a sparse row is {{index value, ...}}, each index once, from 0 to {len(omitted) - 1}"
        )
    values = omitted.copy()
    for index, word in zip(indices, words[1::2], strict=True):
        values[index] = _value(word)
    return values
