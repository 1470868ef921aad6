"""Covers by colouring the graph of conflicts between positives, where pairs say nearly everything.

Positives that fit in one term never conflict. With many sparse negatives the converse mostly holds too, and a cover is
then a colouring. A colour whose positives do not fit in one term adds an edge to the graph. The search is that of Hertz
and de Werra, "Using tabu search techniques for graph coloring", Computing 39, 1987.
"""

import random

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Flags
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.rules import tabu as recolouring
from solverlearn.search.rules.conflicts import Conflicts
from solverlearn.search.rules.covering import Covering
from solverlearn.search.rules.instance import Instance
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE

_MOST_POSITIVES = 4_000
_TRIALS = 8
_FAILURES = 2
_FIRST_ATTEMPT = 0.05
_GROWTH = 1.3


def search_by_colouring(state: SearchState) -> Slices:
    """By turns it tries as few colours as could do, which is often easiest, and fewer than the best cover has."""
    covering, conflicts, rng = state.shared(Covering), state.shared(Conflicts), random.Random(state.context.seed)
    count = len(covering.instance.positives.rows)
    if count > _MOST_POSITIVES or not (yield from _pairs_suffice(covering.instance, conflicts, rng)):
        return
    rivals = []
    for positive in range(count):
        rivals.append(conflicts[positive])
        yield conflicts.spent()
    graph = bits.to_flags(rivals, count)
    graph, patience = graph | graph.T, _FIRST_ATTEMPT
    while True:
        fewest = state.lower if state.cost else state.constraints.size or 0
        yield from _colour(covering, graph, fewest, patience / 2, rng)
        stride = 1
        while stride and covering.upper - stride >= fewest:
            coloured = yield from _colour(covering, graph, covering.upper - stride, patience, rng, warm=True)
            stride = max(1, min(2 * stride, (covering.upper - fewest) // 2)) if coloured else min(1, stride - 1)
        patience *= _GROWTH


def _pairs_suffice(instance: Instance, conflicts: Conflicts, rng: random.Random) -> Sliced[bool]:
    """Whether most groups that are grown at random, without a conflict, fit in one term."""
    failures = 0
    for _ in range(_TRIALS):
        term, others = bits.everything(instance.literals), instance.positives.everything
        while others and not instance.negatives.covered(term):
            newcomer = rng.choice(bits.members(others))
            term &= instance.positives.rows[newcomer]
            others &= ~conflicts[newcomer] & ~instance.positives.covered(term)
            yield conflicts.spent() + 2e-7 * instance.literals
        failures += bool(instance.negatives.covered(term))
        if failures > _FAILURES:
            return False
    return True


def _colour(
    covering: Covering, graph: Flags, palette: int, patience: float, rng: random.Random, warm: bool = False
) -> Sliced[bool]:
    """Whether it got a cover by so many terms. A warm start keeps the best cover's largest terms."""
    instance = covering.instance
    colours = np.array(rng.choices(range(max(1, palette)), k=len(graph)))
    if warm:
        largest = sorted(map(instance.positives.covered, covering.terms), key=int.bit_count, reverse=True)[:palette]
        for colour, rows in enumerate(largest):
            colours[bits.members(rows)] = colour
    colouring = None
    while patience > 0 and 0 < palette < covering.upper:
        effort = 1e-5
        if colouring is None:
            edges = np.append(0, graph.sum(axis=1).cumsum()), np.flatnonzero(graph) % len(graph)
            colouring = recolouring.colouring_for(*edges, colours, palette, rng.getrandbits(32))
            effort += 1e-4 + 1e-9 * graph.size + 2e-8 * len(edges[1])
        work = colouring.state[recolouring.WORK]
        if recolouring.recolour(colouring, SLICE):
            groups = [np.flatnonzero(colours == colour).tolist() for colour in set(colours.tolist())]
            misfits = [group for group in groups if instance.negatives.covered(instance.closure(group))]
            effort += 2e-4 + 3e-6 * len(graph) + sum(5e-5 + 1e-6 * len(group) ** 2 for group in misfits)
            if not misfits:
                covering.offer(list(map(instance.closure, groups)))
                yield effort + 1e-6 * palette * instance.literals
                return True
            for one, other in (_culprits(instance, group, rng) for group in misfits):
                graph[one, other] = graph[other, one] = True
        effort += (colouring.state[recolouring.WORK] - work) * SECONDS_PER_STEP
        colouring = colouring if colouring.state[recolouring.CLASHES] else None
        patience -= effort
        yield effort
    yield 1e-4
    return False


def _culprits(instance: Instance, group: list[int], rng: random.Random) -> list[int]:
    """Two of a few positives that do not fit in one term, though any fewer of them do."""
    for member in group.copy():
        if group[2:] and instance.negatives.covered(instance.closure(each for each in group if each != member)):
            group.remove(member)
    return rng.sample(group, 2)
