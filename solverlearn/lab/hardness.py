"""The reductions that make learning NP-hard, and the graphs, hypergraphs and set systems that they start from."""

import inspect
import math
import os
import random
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.concept import Concept
from solverlearn.core.errors import InputError
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import And, Literal, Op, Or, parts_of
from solverlearn.core.phrases import listed, printable
from solverlearn.core.sample import Sample
from solverlearn.data.source import Source, content, decoded, lines_of, naming
from solverlearn.lab.generators import frame_of_bits, labelled, require_room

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


Family = Callable[..., Hypergraph]


def mycielski(n: int) -> Hypergraph:
    """DIMACS's myciel<n>: it has no triangle, yet needs n + 1 colours."""
    order, edges = 2, [(0, 1)]
    for _ in range(n - 1):
        require_room(3 * len(edges) + 3 * order + 1, 2 * order + 1)
        shadows = [pair for u, v in edges for pair in ((u, v + order), (v, u + order))]
        edges = [*edges, *shadows, *((order + v, 2 * order) for v in range(order))]
        order = 2 * order + 1
    return Hypergraph.of(order, sorted(edges))


def queen(n: int) -> Hypergraph:
    """The squares of an n by n board, joined where queens attack each other."""
    require_room(n * n + n * (n - 1) * (5 * n - 1) // 3, n * n)
    pairs = combinations(product(range(n), repeat=2), 2)
    attacks = ((a * n + b, c * n + d) for (a, b), (c, d) in pairs if a == c or b == d or c - a == abs(d - b))
    return Hypergraph.of(n * n, attacks)


def cycle(n: int) -> Hypergraph:
    if n < 3:
        raise InputError("a cycle has at least 3 vertices")
    require_room(2 * n, n)
    return Hypergraph.of(n, ((v, (v + 1) % n) for v in range(n)))


def complete(n: int, size: int = 2) -> Hypergraph:
    """Every set of `size` vertices is an edge."""
    require_room(n + _choose(n, size), n)
    return Hypergraph.of(n, combinations(range(n), size) if size <= n else ())


def kneser(n: int, k: int) -> Hypergraph:
    """The sets of k among n, joined where disjoint. It needs n - 2k + 2 colours; n = 5, k = 2 is Petersen's graph."""
    if 2 * k > n:
        raise InputError("a Kneser graph needs n of at least 2k")
    order = _choose(n, k)
    require_room(order + order * _choose(n - k, k) // 2, order)
    number = {members: index for index, members in enumerate(combinations(range(n), k))}
    pairs = ((u, number[b]) for a, u in number.items() for b in combinations(sorted(set(range(n)) - set(a)), k))
    return Hypergraph.of(order, ((u, v) for u, v in pairs if u < v))


def random_sets(n: int, m: int, size: int = 2, *, seed: int = 0) -> Hypergraph:
    """m different sets of `size` among n vertices, chosen uniformly."""
    require_room(n + m, n)
    if m > _choose(n, size):
        raise InputError(f"{n:,} vertices have only {_choose(n, size):,} different sets of {size:,}")
    rng, edges = random.Random(seed), set[tuple[int, ...]]()
    while len(edges) < m:
        edges.add(tuple(sorted(rng.sample(range(n), size))))
    return Hypergraph.of(n, sorted(edges))


def fano() -> Hypergraph:
    """The seven lines of the Fano plane: the smallest family of triples that cannot be split."""
    return Hypergraph.of(7, (((v + step) % 7 for step in (0, 1, 3)) for v in range(7)))


def affine_lines(d: int) -> Hypergraph:
    """The lines of d-dimensional space over GF(3): a Steiner triple system on 3^d points."""
    order = 3 ** min(d, 20)
    require_room(order + order * (order - 1) // 6, order)

    def third(a: int, b: int) -> int:
        return sum(-(a // 3**i + b // 3**i) % 3 * int(3**i) for i in range(d))

    return Hypergraph.of(order, ((a, b, c) for a, b in combinations(range(order), 2) if (c := third(a, b)) > b))


def steiner_cover(d: int) -> Hypergraph:
    """Cover the triples of `affine_lines(d)` by points. For d = 2, 3 and 4 that takes 5, 18 and 61."""
    lines = affine_lines(d)
    through: list[list[int]] = [[] for _ in lines.vertices]
    for index, line in enumerate(lines.edges):
        for point in line:
            through[point].append(index)
    return Hypergraph.of(len(lines.edges), through)


def greedy_trap(k: int) -> Hypergraph:
    """Two sets cover everything, but always taking the set that covers the most takes k others."""
    order = 2 ** (min(k, 40) + 1) - 2
    require_room(order + 1, k + 2)
    blocks = (range(2**i - 2, 2 ** (i + 1) - 2) for i in range(k, 0, -1))
    return Hypergraph.of(order, [*blocks, range(0, order, 2), range(1, order, 2)])


GRAPHS: dict[str, Family] = {
    "mycielski:N": mycielski,
    "queen:N": queen,
    "cycle:N": cycle,
    "complete:N": complete,
    "kneser:N,K": kneser,
    "random:VERTICES,EDGES": random_sets,
}
HYPERGRAPHS: dict[str, Family] = {
    "fano": fano,
    "steiner:D": affine_lines,
    "complete:N,SIZE": complete,
    "random:VERTICES,EDGES,SIZE": random_sets,
}
SET_SYSTEMS: dict[str, Family] = {
    "steiner:D": steiner_cover,
    "greedy-trap:K": greedy_trap,
    "random:ELEMENTS,SETS,SIZE": random_sets,
}


def named_or_read(
    source: str, families: Mapping[str, Family], read: Callable[[str], Hypergraph], seed: int = 0
) -> Hypergraph:
    """A file, or else a family such as "queen:5"."""
    if source == "-" or os.path.exists(os.path.expanduser(source)):
        return read(source)
    name, _, given = source.partition(":")
    pattern = next((pattern for pattern in families if pattern.partition(":")[0] == name), None)
    if pattern is None:
        raise InputError(f"{source!r} is neither a file nor one of the families {listed(families)}")
    words = given.split(",") if given else []
    whole = all(word.isascii() and word.isdigit() and len(word) < 13 and int(word) for word in words)
    if not whole or len(words) != pattern.count(":") + pattern.count(","):
        raise InputError(f"write {pattern}" + ", with whole numbers from 1" * (":" in pattern) + f", not {source!r}")
    family = families[pattern]
    return family(*map(int, words), **({"seed": seed} if "seed" in inspect.signature(family).parameters else {}))


def _choose(n: int, k: int) -> int:
    limits.require(n, limits.COLUMNS, "vertices")
    return math.comb(n, k)


COLOURING_CLASSES = ("dnf", "k-term-dnf")
COVER_CLASSES = ("monotone-conjunction", "conjunction")
"""The classes whose concepts, bounds and refutations carry back to the source problem."""


@dataclass(frozen=True)
class Solution:
    """Colour classes or the chosen sets, by number; and what is wrong with them as the source problem sees it."""

    parts: Mapping[int, tuple[int, ...]]
    fault: str | None


def colouring_sample(graph: Hypergraph) -> Sample:
    """A positive for each vertex and a negative for each edge, with 0 at its vertices alone.

    A term that accepts all the vertices of an edge accepts the edge too, so the fewest terms are the fewest colours
    that leave no edge in one colour. With two terms and larger edges, this is set splitting.
    """
    order = len(graph.vertices)
    return _zeros_at([*((vertex,) for vertex in range(order)), *graph.edges], order, positives=order)


def cover_sample(system: Hypergraph) -> Sample:
    """A variable for each set, one positive of all ones, and a negative for each element, with 0 at its sets.

    A monotone conjunction rejects an element exactly if it has one of its sets, so the shortest is the smallest cover.
    """
    holding: list[list[int]] = [[] for _ in system.vertices]
    for index, members in enumerate(system.edges):
        for element in members:
            holding[element].append(index)
    return _zeros_at([(), *holding], len(system.edges), positives=1)


def colouring_from(concept: Concept, graph: Hypergraph) -> Solution:
    """Each vertex takes the colour of the first term that accepts its row."""
    formula = concept.expression
    terms = formula.parts if isinstance(formula, Or) else (formula,)
    if not all(isinstance(test, Literal) for term in terms for test in (term.parts if type(term) is And else [term])):
        raise InputError("only a DNF encodes a colouring: learn with --class dnf, or k-term-dnf by its default method")
    frame = colouring_sample(Hypergraph(graph.vertices, ())).frame
    waiting, classes = bits.everything(frame.count), []
    for term in terms:
        if accepted := evaluate(term, frame) & waiting:
            classes.append(tuple(bits.members(accepted)))
            waiting ^= accepted
    return Solution(dict(enumerate(classes, 1)), _colouring_fault(graph, classes))


def cover_from(concept: Concept, system: Hypergraph) -> Solution:
    """Each variable of the conjunction is a chosen set."""
    formula = concept.expression
    variables = {Literal(f"x{number}", Op.EQ, 1): number for number in range(1, len(system.edges) + 1)}
    if isinstance(formula, Or) or not all(part in variables for part in parts_of(formula)):
        raise InputError("only an AND of variables encodes a cover: learn with --class monotone-conjunction")
    chosen = {number: system.edges[number - 1] for each, number in variables.items() if each in parts_of(formula)}
    missed = sorted(set(range(len(system.vertices))).difference(*chosen.values()))
    return Solution(chosen, f"no chosen set holds {system.spelled(missed[:12])}" if missed else None)


def _colouring_fault(graph: Hypergraph, classes: Sequence[Sequence[int]]) -> str | None:
    colour = {vertex: number for number, members in enumerate(classes) for vertex in members}
    if blank := [vertex for vertex in range(len(graph.vertices)) if vertex not in colour]:
        return f"{graph.spelled(blank[:12])} got no colour"
    for edge in graph.edges:
        if len({colour[vertex] for vertex in edge}) < 2:
            return f"all of {graph.spelled(edge)} got one colour"
    return None


def _zeros_at(rows: Sequence[Sequence[int]], width: int, positives: int) -> Sample:
    require_room(len(rows), width)
    lines = np.ones((width, len(rows)), np.bool_)
    for row, zeros in enumerate(rows):
        lines[list(zeros), row] = False
    return labelled(frame_of_bits(lines), np.arange(len(rows)) < positives)
