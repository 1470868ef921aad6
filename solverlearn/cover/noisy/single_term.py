"""Deciding caps for one term, by a branch and bound that needs no compiler.

Order the variables by the positives that they lose, and branch on the last that the term has. It loses at least
that variable's positives, and accepts at least the negatives that all variables up to there accept.
"""

import heapq
from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from solverlearn.core.board import Caps
from solverlearn.cover.noisy.climbing import Decision
from solverlearn.cover.noisy.scoring import Ints
from solverlearn.cover.noisy.task import Task

_SECONDS_PER_NODE = 1e-4
_SECONDS_PER_WORD = 5e-9
_BLOCK_WORDS = 500_000


class _Node(NamedTuple):
    term: list[int]
    candidates: Ints


def decide_one_term(task: Task, caps: Caps) -> Decision:
    """For an OR of one term too, once the empty formula has been offered."""
    table = task.table
    if caps.errors is None or not (task.one_term or caps.size in (0, 1)):
        return False
    waiting = [_Node([], np.arange(len(table.columns)))] if task.one_term or caps.size else []
    while waiting:
        node = waiting.pop()
        if task.errors([node.term]) <= caps.errors:
            task.offer([node.term])
            return True
        waiting += yield from _children(task, node, caps, caps.errors)
    task.rule_out(caps)
    return True


def _children(task: Task, node: _Node, caps: Caps, most_errors: int) -> Generator[float, None, list[_Node]]:
    table, total, candidates = task.table, task.table.sample.weights.total, node.candidates
    room = caps.size - len(node.term) if task.one_term and caps.size is not None else None
    if caps.literals is not None:
        candidates = candidates[task.widths[candidates] <= caps.literals - task.widths[node.term].sum()]
        room = min(caps.literals - len(node.term), len(candidates) if room is None else room)
    if room == 0 or not len(candidates):
        return []
    rows = table.covered(node.term)
    step = 1 + _BLOCK_WORDS // (1 + task.scoring.layers.size)
    effort = _SECONDS_PER_NODE / 2 + min(step, len(candidates)) * task.scoring.layers.size * _SECONDS_PER_WORD
    parts = []
    for start in range(0, len(candidates), step):
        parts.append(task.scoring.kept(candidates[start : start + step], rows))
        yield effort
    goods, bads = np.concatenate(parts, axis=1)
    losses, bad = total(table.positives) - goods, total(rows & table.negatives)
    useful = np.flatnonzero((losses <= most_errors) & (bads < bad))
    useful = useful[np.lexsort((-bads[useful], losses[useful]))]
    candidates, losses, gains = candidates[useful], losses[useful], bad - bads[useful]
    free = int(np.count_nonzero(losses == total(table.positives & ~rows)))
    if room is None and free:
        taken = candidates[:free].tolist()
        return [_Node(node.term + taken, candidates[free:])]
    children, accepted = [], rows & table.negatives
    largest: list[int] = []  # The gains of the best variables so far, as many as a child has room for.
    by_largest = 0
    for place, (variable, loss, gain) in enumerate(np.column_stack([candidates, losses, gains]).tolist()):
        accepted &= table.columns[variable]
        if (room is None or loss + bad - gain - by_largest <= most_errors) and loss + total(accepted) <= most_errors:
            children.append(_Node([*node.term, variable], candidates[:place]))
        if room is not None:
            heapq.heappush(largest, gain)
            by_largest += gain - (heapq.heappop(largest) if len(largest) == room else 0)
    yield _SECONDS_PER_NODE / 2 + len(candidates) * (5e-7 + table.count * 1e-10)
    return children if room is not None else children[::-1]
