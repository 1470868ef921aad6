"""Well-known graphs, hypergraphs and set systems, and their names on the command line."""

import inspect
import math
import os
import random
from collections.abc import Callable, Mapping
from itertools import combinations, product

from solverlearn.core import limits
from solverlearn.core.errors import InputError
from solverlearn.core.phrases import listed
from solverlearn.lab.examples import require_room
from solverlearn.lab.hypergraphs import Hypergraph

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
