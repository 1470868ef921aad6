"""The graph of positives that conflict, since no term takes both without a negative: its cliques and colourings.

A clique is a lower bound that anyone can check, since each of its positives needs a term of its own. A tabu search
looks for a large one, as in Gendreau, Soriano and Salvail, "Solving the maximum clique problem using a tabu search
approach", Annals of Operations Research 41, 1993.

Positives that fit in one term never conflict. With many sparse negatives the converse mostly holds too, and a cover is
then a colouring. A colour whose positives do not fit in one term adds an edge to the graph. The search is that of Hertz
and de Werra, "Using tabu search techniques for graph coloring", Computing 39, 1987.
"""

import random
from typing import NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags, Words
from solverlearn.core.phrases import listed
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.rules.instance import Covering, Instance
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE, Ints, below, inlined, kernel, random_state

_NEAREST = 96
_CHEAP_LITERALS = 2_000
_MOST_WORDS = 50_000


class Conflicts(dict[int, Bits]):
    """For a positive, others that surely conflict with it, worked out on demand from its nearest negatives."""

    def __init__(self, state: SearchState) -> None:
        self._instance = instance = state.shared(Covering).instance
        self._by_word = np.ascontiguousarray(instance.positives.column_words.T)
        self._effort = 0.0

    def spent(self) -> float:
        """The effort since this was last asked."""
        effort, self._effort = self._effort, 0.0
        return effort

    def __missing__(self, positive: int) -> Bits:
        """A partner must share, for each negative, one of the literals that reject it."""
        positives, negatives = self._instance.positives, self._instance.negatives
        distances = negatives.distances(positives.rows[positive])
        # Which of equally near ones come first is chance, so those that are cheap to take are all taken.
        counts = np.bincount(distances)
        wanted = max(_NEAREST, counts[(counts * np.arange(len(counts))).cumsum() <= _CHEAP_LITERALS].sum())
        nearest = distances.argpartition(min(wanted, len(distances) - 1))[:wanted]
        rejecting = positives.row_words[positive] & ~negatives.row_words[nearest]
        literals = np.flatnonzero(bits.words_to_flags(rejecting, self._instance.literals)) % self._instance.literals
        starts = distances[nearest].cumsum() - distances[nearest]
        compatible = np.empty(len(self._by_word), np.uint64)
        step = max(1, _MOST_WORDS // len(literals))
        for at in range(0, len(compatible), step):
            partners = np.bitwise_or.reduceat(self._by_word[at : at + step].take(literals, axis=1), starts, axis=1)
            compatible[at : at + step] = np.bitwise_and.reduce(partners, axis=1)
        self._effort += 5e-5 + negatives.row_words.size * 4e-9 + len(literals) * (1e-8 + len(compatible) * 2e-9)
        self[positive] = positives.everything ^ bits.from_words(compatible[None])[0]
        return self[positive]


_TABU_MOVES = 7
_HEAD_START = 0.006
_LONGEST_START = 0.1


def grow_cliques(state: SearchState) -> Slices:
    """Tabu search: add a positive that conflicts with the whole clique, else swap one in, else start afresh nearby."""
    covering = state.shared(Covering)
    instance, conflicts, rng = covering.instance, state.shared(Conflicts), random.Random(state.context.seed)
    count = len(instance.positives.rows)
    clique: list[int] = []
    recent: list[int] = []
    spent = improved_at = largest = 0.0
    while True:
        for _ in range(10):
            all_members, all_but_one = instance.positives.everything, 0
            for member in clique:
                rivals = conflicts[member]
                all_members, all_but_one = all_members & rivals, all_but_one & rivals | all_members & ~rivals
            swappable = all_but_one & ~bits.of(clique + recent[-_TABU_MOVES:])
            if all_members:
                some = {_any_member(all_members, rng) for _ in range(3)}
                newcomer = max(some, key=lambda p: (conflicts[p] & all_members).bit_count())
            elif swappable and rng.random() > 0.02:
                newcomer = _any_member(swappable, rng)
            else:
                newcomer = rng.randrange(count)
            staying = [member for member in clique if conflicts[member] >> newcomer & 1]
            recent = recent[-_TABU_MOVES:] + sorted(set(clique) - set(staying))
            clique = [*staying, newcomer]
            if len(clique) > len(covering.clique):
                covering.prove_by_clique(clique)
        effort = conflicts.spent() + 1e-4 + len(clique) * 4e-6
        spent += effort
        improved_at = spent if len(covering.clique) > largest else improved_at
        largest = len(covering.clique)
        if spent < _HEAD_START + improved_at < _LONGEST_START:  # So that SAT begins with a good clique.
            yield 0.0
        else:  # Ever fewer turns while nothing improves, and fewer still once another bound is out of reach.
            overtaken = state.lower > len(covering.clique) + 1
            yield effort * (30 if overtaken else 3) * spent / (improved_at + _HEAD_START)


def explain_clique(state: SearchState) -> None:
    """Name the rows, where the final bound is a clique's."""
    if state.context.explaining and state.lower > 1 and len((covering := state.shared(Covering)).clique) == state.lower:
        rows = covering.table.sample.rows[[covering.instance.positives.origins[i] for i in covering.clique]].tolist()
        state.context.explain(lambda: f"No two of rows {listed(sorted(rows))} fit in one term, so each needs its own.")


def _any_member(rows: Bits, rng: random.Random) -> int:
    start = rng.randrange(rows.bit_length())
    return start + bits.lowest(rows >> start)


CLASHES, FEWEST, STEP, WORK = range(4)


class Colouring(NamedTuple):
    starts: Ints
    neighbours: Ints
    colours: Ints
    counts: Ints
    """For each vertex and each colour in turn, how many neighbours have it."""
    barred_until: Ints
    random: Words
    state: Ints


def colouring_for(starts: Ints, neighbours: Ints, colours: Ints, palette: int, seed: int) -> Colouring:
    """`neighbours` has those of each vertex in turn, from `starts`."""
    places = np.arange(len(colours)) * palette
    counts = np.bincount(places.repeat(np.diff(starts)) + colours[neighbours], minlength=len(colours) * palette)
    clashes = counts[places + colours].sum() // 2
    state = np.array([clashes, clashes, 0, 0], np.int64)
    return Colouring(starts, neighbours, colours, counts, np.zeros_like(counts), random_state(seed), state)


@inlined
def _best_move(c: Colouring, palette: int) -> tuple[int, int]:
    """A place in `counts`, by chance among the best, and how many vertices clash."""
    best, lowest, ties, clashing = -1, 1 << 40, 0, 0
    for vertex in range(len(c.colours)):
        own = vertex * palette + c.colours[vertex]
        if c.counts[own]:
            clashing += 1
            for place in range(vertex * palette, (vertex + 1) * palette):
                after = c.state[CLASHES] + c.counts[place] - c.counts[own]
                if after > lowest or place == own:
                    continue
                if c.barred_until[place] <= c.state[STEP] or after < c.state[FEWEST]:
                    ties = ties + 1 if after == lowest else 1
                    best, lowest = best if below(c.random, ties) else place, after
    c.state[WORK] += len(c.colours) + 2 * clashing * palette
    return best, clashing


@kernel
def recolour(c: Colouring, work: int) -> bool:
    """Move until no two neighbours share a colour, which returns True, or until the work is done."""
    stop, palette = c.state[WORK] + work, len(c.counts) // len(c.colours)
    while c.state[CLASHES] and c.state[WORK] < stop:
        c.state[STEP] += 1
        place, clashing = _best_move(c, palette)
        if place >= 0:
            vertex, new = place // palette, place % palette
            old = c.colours[vertex]
            c.colours[vertex] = new
            c.state[CLASHES] += c.counts[place] - c.counts[place - new + old]
            c.state[FEWEST] = min(c.state[FEWEST], c.state[CLASHES])
            c.barred_until[place - new + old] = c.state[STEP] + 1 + below(c.random, 10) + 6 * clashing // 10
            for at in range(c.starts[vertex], c.starts[vertex + 1]):
                c.counts[c.neighbours[at] * palette + old] -= 1
                c.counts[c.neighbours[at] * palette + new] += 1
            c.state[WORK] += 30 + 2 * (c.starts[vertex + 1] - c.starts[vertex])
    return not c.state[CLASHES]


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
            colouring = colouring_for(*edges, colours, palette, rng.getrandbits(32))
            effort += 1e-4 + 1e-9 * graph.size + 2e-8 * len(edges[1])
        work = colouring.state[WORK]
        if recolour(colouring, SLICE):
            groups = [np.flatnonzero(colours == colour).tolist() for colour in set(colours.tolist())]
            misfits = [group for group in groups if instance.negatives.covered(instance.closure(group))]
            effort += 2e-4 + 3e-6 * len(graph) + sum(5e-5 + 1e-6 * len(group) ** 2 for group in misfits)
            if not misfits:
                covering.offer(list(map(instance.closure, groups)))
                yield effort + 1e-6 * palette * instance.literals
                return True
            for one, other in (_culprits(instance, group, rng) for group in misfits):
                graph[one, other] = graph[other, one] = True
        effort += (colouring.state[WORK] - work) * SECONDS_PER_STEP
        colouring = colouring if colouring.state[CLASHES] else None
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
