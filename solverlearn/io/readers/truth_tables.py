"""Tables as they are drawn on a board: `x1 x2 | y`, and `# x1 x2 y` above numbered rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from solverlearn.core.labels import truth
from solverlearn.io.readers.layout import Record
from solverlearn.io.readers.source import lines_of
from solverlearn.io.readers.spellings import is_number
from solverlearn.io.readers.table import Table


def grouped_columns(head: Sequence[Record], width: int) -> dict[int, int]:
    """The columns in which each cell holds several values, with how many."""
    rows = [cells for _, cells in head if len(cells) == width]
    groups = {}
    for index, cells in enumerate(zip(*rows, strict=True)):
        title, *body = cells if len(cells) > 1 else cells * 2
        sizes = [len(_words(cell)) for cell in body]
        size = max(sizes, key=sizes.count)
        if size < 2:
            continue
        words = [word for cell in body for word in _words(cell)]
        truths = sum(truth(word) is not None for word in words)
        named = len(_words(title)) == size
        if all(map(is_number, body)):  # `1 200` and `0,1` are numbers, except under `x1,x2`
            fits = named and truths == len(words) and "," in title and not is_number(title)
        else:  # A slip in a truth table is to be reported, so it must not keep the column whole.
            fits = 5 * truths >= 4 * len(words) or (named and all(map(is_number, words)))
        if fits and 2 * sizes.count(size) > len(sizes):
            groups[index] = size
    return groups


def ungrouped(records: Iterable[Record], groups: dict[int, int]) -> Iterator[Record]:
    """With a cell for each value. One name above a group is numbered: `x` gives `x1`, `x2`."""
    for line, cells in records:
        parts = []
        for index, cell in enumerate(cells):
            words = _words(cell) if index in groups else [cell]
            if (
                index in groups
                and len(cells) > 1
                and len(words) == 1
                and words[0].isalpha()
                and truth(words[0]) is None
            ):
                words = [f"{words[0]}{number + 1}" for number in range(groups[index])]
            parts += words
        yield line, parts


def with_sides(table: Table, groups: dict[int, int], last: int) -> Table:
    """If the `last` column was a group, it holds a circuit's outputs (`a b | sum carry`) or inputs (`y | a b`)."""
    if last not in groups:
        return table
    used = [index for index in range(len(table.columns)) if not table.is_filler(index)]
    if len(groups) > 1:
        end = used[-1] + 1
        return replace(
            table, columns=table.columns[:end], names=table.names and table.names[:end], outputs=groups[last]
        )
    label_first = len(used) == groups[last] + 1 and len(table.columns[used[0]].texts) <= 2
    return replace(table, label=used[0]) if label_first else table


def with_hash_as_name(text: str) -> str:
    """A `#` that heads the row numbers is put in quotes, so that its line is no comment."""
    start = 0
    lines = list(islice(lines_of(text), 12))
    for number, line in enumerate(lines):
        names = line.split()
        if names[:1] == ["#"]:
            rows = [cells for below in lines[number + 1 :] if (cells := below.split()) and below.strip("-+= ")][:3]
            counts = [cells[0] for cells in rows] in (["0", "1", "2"], ["1", "2", "3"])
            if counts and all(len(cells) == len(names) for cells in rows) and not any(map(is_number, names)):
                return text[:start] + text[start:].replace("#", '"#"', 1)
        start += len(line) + 1
    return text


def _words(cell: str) -> list[str]:
    return cell.replace(",", " ").split()
