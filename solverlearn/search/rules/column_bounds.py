"""Bounds that need no table of bits: what required rules force, a row that no allowed rule covers, and a clique.

A rule for one row may as well use the tightest conditions that the row passes. Some condition must shut out each
negative, so the search takes a negative that is still inside and tries each condition that would. It leaves support
aside, which could only rule out more.
"""

import random
from functools import partial, reduce
from itertools import chain
from operator import and_, or_

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.column import Kind
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Or
from solverlearn.core.problem import ERRORS, LITERALS, SIZE, Cost, Problem
from solverlearn.search.base import Sliced, Slices, error_free, unproved
from solverlearn.search.rules.instance import clique_certificate
from solverlearn.search.rules.ranked_columns import RankedColumns, ranked_columns
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import Ints

_MOST_RULES, _MOST_CONDITIONS = 3, 5


def begin_with_the_given(state: SearchState) -> None:
    """Offer the formulas that take no search: the required rules, alone and beside a rule that always holds.

    Every formula costs what the required rules force, and any but these has at least one more condition.
    """
    problem, grammar, sample = state.problem, state.problem.grammar, state.problem.sample
    assert grammar is not None
    bare = [()] * (not grammar.single) + [((),)] * (not grammar.shortest)
    given = [state.offer_concept(problem.concept_class.form(grammar.formula(each)), state.searching) for each in bare]
    for constant in problem.concept_class.constants(sample.frame):
        if constant.literals and problem.concept_class.contains(constant, sample.frame):
            state.offer_concept(constant, state.searching)
    reached = evaluate(Or(tuple(map(grammar.reach, grammar.required))), sample.frame)
    wrong = reached & (sample.positives if grammar.clauses else ~sample.positives)
    if grammar.required and problem.constraints.size == len(grammar.required):  # No other rule may put a row right.
        wrong = given[0].wrong
    errors, size, literals = sample.weights.total(wrong), len(grammar.required), sum(map(len, grammar.required))

    def forced(cost: Cost) -> int:
        return cost.errors * errors + cost.size * size + cost.literals * literals

    for cost in dict.fromkeys((ERRORS, SIZE, LITERALS, state.measure)):
        reason = "The required rules get these rows wrong." if cost.errors else "The required rules are too many."
        state.prove(cost, forced(cost), unproved(reason, bits.members(wrong) if cost.errors else ()))
    measure = state.measure
    least = min([forced(measure) + measure.size + measure.literals, *map(measure, filter(problem.admits, given))])
    blamed = reduce(or_, (each.wrong & -each.wrong if error_free(problem) else each.wrong for each in given), wrong)
    state.prove(
        measure, least, unproved("Without a further condition, too many of these rows are wrong.", bits.members(blamed))
    )


def short_rules(problem: Problem) -> tuple[int, int] | None:
    """The most rules beside the required ones and the most conditions of each, if both are few enough to bound."""
    grammar, caps = problem.grammar, problem.constraints
    if grammar is None or caps.size is None:
        return None
    rules, longest = (1, caps.size) if grammar.single else (caps.size - len(grammar.required), grammar.longest)
    return (
        (rules, longest) if longest is not None and 0 < rules <= _MOST_RULES and longest <= _MOST_CONDITIONS else None
    )


_SECONDS_A_CONDITION, _SECONDS_A_CELL = 3e-5, 2e-9
_SECONDS_A_STEP, _SECONDS_A_BIT = 3e-6, 1e-10
_STEPS_A_SLICE = 1000
_REASON = "Every rule that the constraints allow gets one of these rows wrong."


def find_an_uncovered_row(state: SearchState) -> Slices:
    columns = state.shared(ranked_columns)
    grammar, negatives = columns.grammar, bits.pack(~columns.labels)
    waiting = bits.pack(columns.labels & (columns.weights > 0))
    if waiting and columns.labels.sum() < grammar.support:
        state.refute(unproved("Any rule with so much support holds on rows of the wrong label.", range(columns.count)))
    # Without a limit on length or direction, the tightest rule fails only on a contradiction.
    while waiting and state.incumbent is None and (grammar.longest or grammar.increasing or grammar.decreasing):
        row = bits.lowest(waiting)
        conditions = [bits.pack(columns.passing(each)) for each in columns.tightest(row)]
        yield (1 + len(conditions)) * (_SECONDS_A_CONDITION + _SECONDS_A_CELL * columns.count)
        search = _PureRule(conditions, negatives, columns.count)
        covered = yield from search.covering(grammar.longest)
        if covered is None:
            state.refute(unproved(_REASON, [row, *bits.members(search.blamed)]))
            return
        waiting &= ~covered


class _PureRule:
    def __init__(self, conditions: list[Bits], negatives: Bits, count: int) -> None:
        self._conditions, self._negatives, self._count, self._steps = conditions, negatives, count, 0
        self.blamed = 0
        """If there is no rule, negatives that suffice to show it."""

    def covering(self, longest: int | None) -> Sliced[Bits | None]:
        """The rows of some rule without negatives, if there is one."""
        everything = bits.everything(self._count)
        tightest = reduce(and_, self._conditions, everything)
        if inside := tightest & self._negatives:
            self.blamed = inside & -inside
            return None
        if longest is None or longest >= len(self._conditions):
            return tightest
        return (yield from self._within(everything, longest, self._conditions))

    def _within(self, rows: Bits, room: int, conditions: list[Bits]) -> Sliced[Bits | None]:
        if not (inside := rows & self._negatives):
            return rows
        self._steps += 1
        if not self._steps % _STEPS_A_SLICE:
            yield _STEPS_A_SLICE * (_SECONDS_A_STEP + _SECONDS_A_BIT * self._count)
        inside = inside & self.blamed or inside  # A negative that is used again keeps the witness small.
        negative = inside & -inside
        self.blamed |= negative
        for condition in [each for each in conditions if not each & negative] if room else ():
            conditions = [each for each in conditions if each is not condition]
            if (found := (yield from self._within(rows & condition, room - 1, conditions))) is not None:
                return found
        return None


def grow_a_clique(state: SearchState) -> Slices:
    """Positives of which no two fit in one rule, so that each needs its own.

    A random positive joins if it conflicts with every member, and replaces one if that is the only exception.
    """
    columns, rng = state.shared(ranked_columns), random.Random(state.context.seed)
    positives, negatives = np.flatnonzero(columns.labels), np.flatnonzero(~columns.labels)
    clique: dict[int, list[int]] = {}
    """For each member, negatives that set it apart from those that came before it."""
    while len(clique) < len(positives):
        newcomer, separating, compatible = int(rng.choice(positives)), [], []
        for member in clique:
            between = yield from _between(columns, member, newcomer, negatives)
            separating += between[:1].tolist()
            compatible += [] if len(between) else [member]
            if len(compatible) > 1:
                break
        else:
            clique = {member: rows for member, rows in clique.items() if member not in compatible}
            clique[newcomer] = separating
            certificate = partial(clique_certificate, list(clique), [*chain(*clique.values())], columns.grammar.clauses)
            state.prove(SIZE, len(clique), certificate)


def _between(columns: RankedColumns, one: int, other: int, rows: Ints) -> Sliced[Ints]:
    """Those of the rows that pass every condition which both these rows pass."""
    effort = 0.0
    for column, line in zip(columns.columns, columns.levels, strict=True):
        (low, high), levels = sorted(line[[one, other]].tolist()), line[rows]
        if column.kind is Kind.NUMBER and low:
            rows = rows[(low <= levels) & (levels <= high)]
        # A missing number is on neither side of a term's threshold, and on both sides of a clause's.
        elif column.kind is not Kind.NUMBER or not high or columns.grammar.clauses:
            rows = rows[(levels == low) | (levels == high)]
        effort += _SECONDS_A_CONDITION + 4 * _SECONDS_A_CELL * len(levels)
        if not len(rows):
            break
    yield effort
    return rows
