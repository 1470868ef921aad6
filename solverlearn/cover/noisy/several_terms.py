"""Deciding caps on terms and errors by the branch and bound over groups of positives."""

from solverlearn.core import bits
from solverlearn.core.board import Caps
from solverlearn.cover.kernels.grouping import (
    CHANGED,
    DEPTH,
    EXHAUSTED,
    FOUND,
    PAUSED,
    WORK,
    group,
    grouping_for,
)
from solverlearn.cover.kernels.words import SECONDS_PER_STEP, SLICE
from solverlearn.cover.noisy.climbing import Decision
from solverlearn.cover.noisy.task import Task

_MOST_STEPS_A_NODE = 100_000_000


def decide_by_grouping(task: Task, caps: Caps) -> Decision:
    table = task.table
    steps = table.positives.bit_count() * table.words.size
    if caps.size is None or caps.errors is None or caps.literals is not None or steps > _MOST_STEPS_A_NODE:
        return False
    votes = task.votes
    search = grouping_for(
        votes.table.words,
        bits.to_words(votes.table.rows[: votes.table.positives.bit_count()], len(table.columns)),
        votes.margins,
        min(caps.size, votes.table.positives.bit_count()),
        caps.errors - votes.floor,
    )
    status = PAUSED
    while status == PAUSED:
        before = int(search.state[WORK])
        status = group(search, SLICE)
        yield (int(search.state[WORK]) - before) * SECONDS_PER_STEP
    if status == FOUND:
        depths = search.nodes[search.state[DEPTH], CHANGED:]
        task.offer([bits.members(term) for term in bits.from_words(search.shared[depths[depths > 0]])])
    elif status == EXHAUSTED:
        task.rule_out(caps)
    return status in (FOUND, EXHAUSTED)
