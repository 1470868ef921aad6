"""Graphs, hypergraphs and set systems, which are all families of sets, and the files that hold them."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from solverlearn.core.errors import InputError
from solverlearn.core.phrases import printable
from solverlearn.data.source import Source, content, decoded, lines_of, naming
from solverlearn.lab.examples import require_room

_WHOLE = re.compile(r"[0-9]{1,12}")


@dataclass(frozen=True)
class Hypergraph:
    """Each edge lists positions in `vertices`. A set system's elements are vertices, and its sets edges."""

    vertices: tuple[str, ...]
    edges: tuple[tuple[int, ...], ...]

    @staticmethod
    def of(order: int, edges: Iterable[Iterable[int]]) -> "Hypergraph":
        """Vertices are given from 0, and shown from 1."""
        return Hypergraph(tuple(map(str, range(1, order + 1))), tuple(tuple(sorted(set(edge))) for edge in edges))

    def spelled(self, vertices: Iterable[int]) -> str:
        return "{" + ", ".join(printable(self.vertices[vertex]) for vertex in vertices) + "}"


def read_graph(source: Source) -> Hypergraph:
    """A DIMACS .col file. An edge that is listed both ways round counts once."""
    with naming(source):
        order, declared, edges = None, 0, []
        for number, (kind, *rest) in _lines(source):
            if kind == "p" and order is None and len(rest) == 3 and all(map(_WHOLE.fullmatch, rest[1:])):
                order, declared = map(int, rest[1:])
            elif kind == "e" and order is not None and len(rest) in (2, 3) and all(map(_WHOLE.fullmatch, rest[:2])):
                ends = sorted(map(int, rest[:2]))
                if ends[0] < 1 or ends[1] > order:
                    raise InputError(f"line {number}: the vertices are numbered from 1 to {order:,}")
                edges.append((ends[0] - 1, ends[1] - 1))
            elif not kind.startswith("c") and kind != "n":
                expected = "'p edge VERTICES EDGES'" if order is None else "'e VERTEX VERTEX'"
                raise InputError(f"line {number}: a DIMACS graph has {expected} here")
        if not order:
            raise InputError("a DIMACS graph needs a line 'p edge VERTICES EDGES', and a vertex")
        if len(edges) < declared != 2 * len(edges):  # Some published files count each edge twice.
            raise InputError(f"it declares {declared:,} edges but lists {len(edges):,}, so it seems cut short")
        require_room(order + len(set(edges)), order)
        return Hypergraph.of(order, dict.fromkeys(edges))


def read_sets(source: Source) -> Hypergraph:
    """One set a line, its members parted by spaces or commas. A line that starts with # is a comment."""
    with naming(source):
        sets = [words for _, words in _lines(source)]
        if not sets:
            raise InputError("there are no sets; write one a line, as in: 1 2 3")
    vertices = _in_order(list(dict.fromkeys(word for words in sets for word in words)))
    position = {name: index for index, name in enumerate(vertices)}
    return Hypergraph(vertices, tuple(tuple(sorted({position[word] for word in words})) for words in sets))


def _in_order(names: Sequence[str]) -> tuple[str, ...]:
    return tuple(sorted(names, key=int) if all(map(_WHOLE.fullmatch, names)) else names)


def _lines(source: Source) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(lines_of(decoded(content(source))[0]), 1):
        words = re.findall(r"[^\s,{}]+", line)
        if words and not words[0].startswith("#"):
            yield number, words
