"""The one monotone-conjunction learner, in which every reduction between conjunctive classes ends."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from solverlearn.classes.base import Problem, Route
from solverlearn.core import bits
from solverlearn.core.board import Board, Caps, Goal, Grounds
from solverlearn.core.outcome import Certificate, Step
from solverlearn.core.phrases import counted, listed, phrase
from solverlearn.core.sample import Sample
from solverlearn.core.tables import BitTable
from solverlearn.encoding.terms import ConjunctionEncoding, term_of, width, without_idle_variables
from solverlearn.reductions.base import Reduction

_ROWS_A_ROUND = 200


def most_specific(table: BitTable) -> list[int]:
    """The variables that are true on every positive."""
    positives = table.positives
    return [variable for variable, column in enumerate(table.columns) if column & positives == positives]


def eliminate(table: BitTable, board: Board) -> None:
    """Any conjunction that accepts the positives accepts all that the most specific one does, so test that one."""
    kept = most_specific(table)
    accepted = table.covered(kept) & table.negatives
    board.context.explain(lambda: _eliminations(table, kept))
    if not accepted or board.caps.errors != 0:
        board.offer(term_of(table, kept))
    else:
        board.refute(lambda: _forced(table, bits.lowest(accepted)))


def shorten(table: BitTable, board: Board) -> None:
    """The shortest conjunction is a smallest cover of the negatives by surviving variables: greedy, then a MILP."""
    if board.caps.errors != 0:
        return
    rejects = {v: table.negatives & ~table.columns[v] for v in most_specific(table)}
    if len(rejects) > _ROWS_A_ROUND:
        rejects = _undominated(table, rejects, board)
    variables = list(rejects)
    widths = [width(table.variables[v]) for v in variables]
    costs = dict(zip(variables, widths if board.measure is Goal.LITERALS else [1] * len(variables), strict=True))
    board.offer(term_of(table, _completed(table, [], rejects, costs, board)))
    if board.closed or not variables:
        return
    from solverlearn.solvers.hitting import HittingSet

    cover = HittingSet(list(costs.values()), board.deadline)
    if board.measure is Goal.LITERALS:
        cover.limit([1] * len(variables), board.caps.size)
    else:
        cover.limit(widths, board.caps.literals)
    rejecting = bits.to_words(list(rejects.values()), table.count)
    hardness = np.zeros(table.count, np.int64)
    for rows in rejects.values():
        hardness += bits.unpack(rows, table.count)
    used, missed = table.positives, table.negatives
    while missed and not board.closed:
        for row in sorted(bits.members(missed), key=hardness.__getitem__)[:_ROWS_A_ROUND]:
            cover.require_one_of(np.flatnonzero(rejecting[:, row >> 6] >> np.uint64(row & 63) & 1).tolist())
            used |= 1 << row
        hit = cover.solve()
        if hit.lower is None:
            return
        board.prove(hit.lower, _too_few(used))
        if hit.chosen is None:
            return
        chosen = [variables[i] for i in hit.chosen]
        missed = table.covered(chosen) & table.negatives
        if not board.closed:
            board.offer(term_of(table, _completed(table, chosen, rejects, costs, board)))
        board.deadline.check()


def tolerate_errors(table: BitTable, board: Board) -> None:
    if board.caps.errors != 0:
        from solverlearn.cover.noisy.search import search_one_term

        search_one_term(table, board)


def check_forced(table: BitTable, evidence: Mapping[str, Any], caps: Caps) -> bool:
    positives = table.positives
    accepted = table.negatives
    for column in table.columns:
        if not positives & ~column:
            accepted &= column
    return caps.errors == 0 and accepted != 0


CONJUNCTION = Problem(ConjunctionEncoding, {"forced": check_forced})


def conjunctive_routes(
    name: str, reduction: Reduction[Sample, BitTable], noisy: Reduction[Sample, BitTable] | None = None
) -> tuple[Route, Route]:
    """The polynomial route of a class that reduces to monotone conjunctions, and its twin through SAT."""
    return (
        Route(name, reduction, CONJUNCTION, (eliminate, shorten, tolerate_errors), noisy_reduction=noisy),
        Route("sat", reduction, CONJUNCTION, noisy_reduction=noisy),
    )


def _undominated(table: BitTable, rejects: dict[int, int], board: Board) -> dict[int, int]:
    """Without the variables for which one that is no wider rejects the same negatives."""
    narrowest = sorted(rejects, key=lambda v: width(table.variables[v]))
    first = [narrowest[i] for i in bits.firsts(map(rejects.__getitem__, narrowest))]
    board.deadline.check()
    return {variable: rejects[variable] for variable in first if rejects[variable]}


def _completed(
    table: BitTable, start: list[int], rejects: dict[int, int], costs: dict[int, int], board: Board
) -> list[int]:
    term, accepted = list(start), table.covered(start) & table.negatives
    while accepted:
        board.deadline.check()
        gains = {v: (rows & accepted).bit_count() / costs[v] for v, rows in rejects.items()}
        term.append(max(gains, key=gains.__getitem__))
        accepted &= table.columns[term[-1]]
    return without_idle_variables(table, term)


def _too_few(rows: bits.Bits) -> Grounds:
    return lambda: Certificate(tuple(bits.members(rows)), "No formula that short tells these rows apart.")


def _forced(table: BitTable, negative: int) -> Certificate:
    """The negative, and for each variable that would reject it a positive that rules the variable out."""
    rows = 1 << negative
    for column in table.columns:
        if not column >> negative & 1 and not rows & table.positives & ~column:
            rows |= 1 << bits.lowest(table.positives & ~column)
    others, label, value = ("negative", "positive", "false") if table.flipped else ("positive", "negative", "true")
    number = table.sample.rows[negative]
    reason = f"Every {table.noun} that is {value} on all the {others} rows here is {value} on {label} row {number} too."
    if rows.bit_count() == 1:
        reason = f"Every {table.noun} is {value} on {label} row {number}."
    return Certificate(tuple(bits.members(rows)), reason, "forced")


def _eliminations(table: BitTable, kept: list[int]) -> Step:
    thrown_out: dict[int, list[int]] = {}
    for variable, column in enumerate(table.columns):
        if against := table.positives & ~column:
            thrown_out.setdefault(bits.lowest(against), []).append(variable)

    def names(variables: list[int]) -> str:
        shown = [phrase(table.variables[v]) for v in variables[:12]]
        return listed(shown + [""] * (len(variables) - len(shown))) or "nothing"

    lines = [(str(table.sample.rows[row]), names(variables)) for row, variables in sorted(thrown_out.items())[:16]]
    text = (
        f"Start from the AND of all {counted(len(table.columns), 'variable')}. Each positive row throws out those "
        f"that are 0 in it, which leaves {len(kept):,}; then test the negative rows."
    )
    return Step(text, (("row", "throws out"), *lines, ("left", names(kept))))
