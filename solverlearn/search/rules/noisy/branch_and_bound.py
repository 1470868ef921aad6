"""Exact searches for the fewest errors: a branch and bound for one term, and another for several.

For one term, sort the variables by the positives that they lose. Each branch takes one variable, and leaves only those
before it open. Its terms lose at least that variable's positives, and accept at least the negatives that pass it and
all the open variables, which bounds their errors.

For several, each positive in turn joins the group of some term or is given up; `kernels.grouping` has the details.
"""

import heapq
from functools import partial
from typing import NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.problem import Constraints
from solverlearn.search.base import Sliced, Slices, exhausted
from solverlearn.search.deepening import ascend
from solverlearn.search.rules.noisy.formulas import Formulas, winners_of, winners_table
from solverlearn.search.rules.noisy.scoring import Ints

_SECONDS_PER_NODE = 1e-4
_SECONDS_PER_WORD = 5e-9
_BLOCK_WORDS = 500_000
_MOST_STEPS_A_NODE = 100_000_000
BEFORE_COMPILED = 0.06
"""The effort that the other searches get before one that needs the compiler joins in."""


class _Prefix(NamedTuple):
    term: list[int]
    candidates: Ints


def branch_and_bound(formulas: Formulas) -> Slices:
    yield from ascend(formulas.state, partial(_decide_one_term, formulas))
    if not formulas.one_term:
        yield BEFORE_COMPILED
        yield from ascend(formulas.state, partial(_decide_by_grouping, formulas))


def _decide_one_term(formulas: Formulas, constraints: Constraints) -> Sliced[bool]:
    """For an OR of one term too, once the empty formula has been offered."""
    table = formulas.table
    if constraints.errors is None or not (formulas.one_term or constraints.size in (0, 1)):
        return False
    waiting = [_Prefix([], np.arange(len(table.columns)))] if formulas.one_term or constraints.size else []
    while waiting:
        node = waiting.pop()
        if formulas.errors([node.term]) <= constraints.errors:
            formulas.offer([node.term])
            return True
        waiting += yield from _children(formulas, node, constraints, constraints.errors)
    formulas.state.rule_out(constraints, exhausted(range(table.count)))
    return True


def _children(formulas: Formulas, node: _Prefix, constraints: Constraints, most_errors: int) -> Sliced[list[_Prefix]]:
    table, total, candidates = formulas.table, formulas.table.sample.weights.total, node.candidates
    room = constraints.size - len(node.term) if formulas.one_term and constraints.size is not None else None
    if constraints.literals is not None:
        candidates = candidates[formulas.widths[candidates] <= constraints.literals - formulas.widths[node.term].sum()]
        room = min(constraints.literals - len(node.term), len(candidates) if room is None else room)
    if room == 0 or not len(candidates):
        return []
    rows = table.covered(node.term)
    step = 1 + _BLOCK_WORDS // (1 + formulas.scoring.layers.size)
    effort = _SECONDS_PER_NODE / 2 + min(step, len(candidates)) * formulas.scoring.layers.size * _SECONDS_PER_WORD
    parts = []
    for start in range(0, len(candidates), step):
        parts.append(formulas.scoring.kept(candidates[start : start + step], rows))
        yield effort
    goods, bads = np.concatenate(parts, axis=1)
    losses, bad = total(table.positives) - goods, total(rows & table.negatives)
    useful = np.flatnonzero((losses <= most_errors) & (bads < bad))
    useful = useful[np.lexsort((-bads[useful], losses[useful]))]
    candidates, losses, gains = candidates[useful], losses[useful], bad - bads[useful]
    free = int(np.count_nonzero(losses == total(table.positives & ~rows)))
    if room is None and free:
        taken = candidates[:free].tolist()
        return [_Prefix(node.term + taken, candidates[free:])]
    children, accepted = [], rows & table.negatives
    largest: list[int] = []  # The gains of the best variables so far, as many as a child has room for.
    by_largest = 0
    for place, (variable, loss, gain) in enumerate(np.column_stack([candidates, losses, gains]).tolist()):
        accepted &= table.columns[variable]
        if (room is None or loss + bad - gain - by_largest <= most_errors) and loss + total(accepted) <= most_errors:
            children.append(_Prefix([*node.term, variable], candidates[:place]))
        if room is not None:
            heapq.heappush(largest, gain)
            by_largest += gain - (heapq.heappop(largest) if len(largest) == room else 0)
    yield _SECONDS_PER_NODE / 2 + len(candidates) * (5e-7 + table.count * 1e-10)
    return children if room is not None else children[::-1]


def _decide_by_grouping(formulas: Formulas, constraints: Constraints) -> Sliced[bool]:
    from solverlearn.search.rules import groups as grouping
    from solverlearn.solvers.kernels import SECONDS_PER_STEP, SLICE

    table, most_terms, most_errors = formulas.table, constraints.size, constraints.errors
    steps = table.positives.bit_count() * table.words.size
    if most_terms is None or most_errors is None or constraints.literals is not None or steps > _MOST_STEPS_A_NODE:
        return False
    winners = formulas.state.shared(winners_table)
    positives = winners.positives.bit_count()
    search = grouping.grouping_for(
        winners.words,
        bits.to_words(winners.rows[:positives], len(table.columns)),
        np.abs(table.merged.margins[table.merged.groups[winners_of(table)]]),
        min(most_terms, positives),
        most_errors - table.merged.unavoidable,
    )
    status = grouping.PAUSED
    while status == grouping.PAUSED:
        before = int(search.state[grouping.WORK])
        status = grouping.group(search, SLICE)
        yield (int(search.state[grouping.WORK]) - before) * SECONDS_PER_STEP
    if status == grouping.FOUND:
        depths = search.nodes[search.state[grouping.DEPTH], grouping.CHANGED :]
        formulas.offer([bits.members(term) for term in bits.from_words(search.shared[depths[depths > 0]])])
    elif status == grouping.EXHAUSTED:
        formulas.state.rule_out(constraints, exhausted(range(table.count)))
    return status in (grouping.FOUND, grouping.EXHAUSTED)
