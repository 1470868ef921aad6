"""The moves of tabu colouring: give a vertex that clashes another colour, and bar its way back for a while."""

from typing import NamedTuple

import numpy as np

from solverlearn.core.bits import Words
from solverlearn.solvers.kernels import Ints, below, inlined, kernel, random_state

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
