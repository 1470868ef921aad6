"""A sample as ranked columns, on which a condition is a comparison and needs no column of bits.

A formula is always an OR of terms here. A CNF is the OR of the rows that its clauses rule out, with the labels flipped.
"""

from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import NamedTuple

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Flags
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.concept import Concept
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import Literal, Op, Or
from solverlearn.core.numbers import cut_between
from solverlearn.core.problem import Problem, groups_of
from solverlearn.reductions.literals import is_two_valued, is_variable
from solverlearn.search.rules.histograms import ABOVE, IS, IS_NOT, UP_TO, Bins, Octets
from solverlearn.search.state import SearchState
from solverlearn.solvers.kernels import Ints

_KINDS = {Op.GT: ABOVE, Op.GE: ABOVE, Op.LE: UP_TO, Op.LT: UP_TO}
_KINDS |= {Op.EQ: IS, Op.MISSING: IS, Op.NE: IS_NOT, Op.PRESENT: IS_NOT}


class Condition(NamedTuple):
    column: int
    kind: int
    level: int


RankedRule = list[Condition]


class RankedColumns:
    """A cell's level is 0 if it is missing, and else its rank from 1 among the values that may be told apart."""

    def __init__(self, problem: Problem) -> None:
        assert problem.grammar is not None
        self.problem, self.grammar, sample = problem, problem.grammar, problem.sample
        self.columns = sorted(sample.frame.columns, key=level_count)  # The exact search is quickest in this order.
        self._places = {column.name: place for place, column in enumerate(self.columns)}
        self.count = len(sample)
        self.levels = np.zeros((len(self.columns), 64 * max(1, -(-self.count // 64))), np.int32)
        for line, column in zip(self.levels, self.columns, strict=True):
            codes = column.codes
            line[: self.count] = (
                codes if column.cuts is None else np.where(codes < 0, MISSING, column.cuts.searchsorted(codes))
            )
            line[: self.count] += 1
        self.labels: Flags = sample.labels ^ self.grammar.clauses
        required = evaluate(Or(tuple(map(self.grammar.reach, self.grammar.required))), sample.frame)
        weights, settled = sample.weights.array(self.count), bits.unpack(required, self.count)
        self.weights: Ints = weights * ~settled
        """0 for the rows that a required rule has settled."""
        self.forced_errors = int(weights[settled & ~self.labels].sum())

    def binned(self, most: int, blurred: bool = False) -> Bins:
        """About `most` bins for each numeric column, and one for each category."""
        of_cell = np.zeros((self.count, len(self.columns)), np.int32)
        tops, kinds, starts = [np.zeros(1, np.int64)], [np.zeros(1, np.uint8)], [1]
        for place, column in enumerate(self.columns):
            levels = self.levels[place, : self.count]
            rows = np.bincount(levels, minlength=1 + level_count(column))
            tops.append(_tops(rows, most) if column.kind is Kind.NUMBER else np.arange(len(rows)))
            kinds.append(self._kinds(place, len(tops[-1])))
            of_cell[:, place] = (
                np.repeat(np.arange(len(tops[-1]), dtype=np.int32), np.diff(tops[-1], prepend=-1))[levels] + starts[-1]
            )
            starts.append(starts[-1] + len(tops[-1]))
        top = np.concatenate(tops)
        wide = np.diff(top, prepend=0) > 1 if blurred else np.zeros(0, np.bool_)
        labels, weights = self.labels.view(np.uint8), self.weights.astype(np.float64)
        return Bins(
            of_cell,
            np.array(starts),
            top,
            np.concatenate(kinds),
            wide.view(np.uint8),
            labels,
            weights,
            self.grammar.clauses,
        )

    def passing(self, condition: Condition) -> Flags:
        levels = self.levels[condition.column, : self.count]
        if condition.kind in (IS, IS_NOT):
            passes: Flags = (levels == condition.level) == (condition.kind == IS)
            return passes
        return np.where(levels == 0, self.grammar.clauses, (levels > condition.level) == (condition.kind == ABOVE))

    def tightest(self, row: int) -> Iterator[Condition]:
        """Allowed conditions that the row passes. Each other one that it passes is implied by one of these."""
        for place, column in enumerate(self.columns):
            level, tests = int(self.levels[place, row]), []
            if level and column.kind is Kind.NUMBER:
                tests += [(ABOVE, level - 1)] * (level > 1) + [(UP_TO, level)] * (level < level_count(column))
            else:
                tests.append((IS, level))
            tests += [(IS_NOT, 0)] * bool(level and column.may_be_missing)
            conditions = (Condition(place, *test) for test in tests)
            yield from (each for each in conditions if self.grammar.allows(self._literal(each), column))

    def concept(self, rules: Iterable[RankedRule]) -> Concept:
        """The required rules and these."""
        groups = (tuple(dict.fromkeys(map(self._literal, sorted(rule)))) for rule in rules)
        return self.problem.concept_class.form(self.grammar.formula(tuple(groups)))

    def rules_of(self, concept: Concept) -> list[RankedRule]:
        """Without the required rules, and without any that has a condition which is not open here."""
        required = set(map(frozenset, self.grammar.required))
        rules = (list(map(self._condition, group)) for group in groups_of(concept) if frozenset(group) not in required)
        return [list(filter(None, rule)) for rule in rules if None not in rule]

    def _literal(self, condition: Condition) -> Literal:
        column, kind, level = self.columns[condition.column], condition.kind ^ self.grammar.clauses, condition.level
        if kind in (ABOVE, UP_TO):
            low = level - 1 if column.cuts is None else int(column.cuts[level - 1])
            below, above = column.numbers[low], column.numbers[low + 1]
            if self.grammar.closed:
                return Literal(column.name, Op.GE, above) if kind == ABOVE else Literal(column.name, Op.LE, below)
            return Literal(column.name, Op.GT if kind == ABOVE else Op.LE, cut_between(below, above))
        if not level:
            return Literal(column.name, Op.MISSING if kind == IS else Op.PRESENT)
        if kind == IS_NOT and is_two_valued(column):
            kind, level = IS, 3 - level
        value = level - 1 if column.kind is Kind.BOOLEAN else column.levels[level - 1]
        return Literal(column.name, Op.EQ if kind == IS else Op.NE, value)

    def _condition(self, literal: Literal) -> Condition | None:
        place, kind, value = self._places[literal.feature], _KINDS[literal.op] ^ self.grammar.clauses, literal.value
        column = self.columns[place]
        if value is None:
            return Condition(place, kind, 0)
        if isinstance(value, Decimal) and column.kind is Kind.NUMBER:
            below = column.numbers.count_below(value, inclusive=literal.op in (Op.LE, Op.GT))
            level = below if column.cuts is None else int(column.cuts.searchsorted(below))
            return Condition(place, kind, level) if 0 < level < level_count(column) else None
        values = (0, 1) if column.kind is Kind.BOOLEAN else column.levels
        return (
            Condition(place, kind, 1 + values.index(value)) if isinstance(values, tuple) and value in values else None
        )

    def _kinds(self, place: int, bins: int) -> Octets:
        column, grammar = self.columns[place], self.grammar

        def allowed(level: int, *kinds: int) -> int:
            literals = {kind: self._literal(Condition(place, kind, level)) for kind in kinds}
            fitting = (kind for kind, literal in literals.items() if grammar.allows(literal, column))
            return sum(1 << kind for kind in fitting if not grammar.monotone or is_variable(literals[kind], frame))

        frame, kinds = self.problem.sample.frame, np.zeros(bins, np.uint8)
        if column.kind is Kind.NUMBER:
            kinds[1:] = allowed(1, ABOVE, UP_TO) if level_count(column) > 1 else 0
        elif len(column.levels) == 2:
            kinds[1:] = [allowed(level, IS, *[IS_NOT] * column.may_be_missing) for level in (1, 2)]
        elif len(column.levels):
            kinds[1:] = allowed(1, IS, IS_NOT)
        kinds[0] = allowed(0, IS, IS_NOT) if column.may_be_missing else 0
        return kinds


def ranked_columns(state: SearchState) -> RankedColumns:
    return RankedColumns(state.problem)


def level_count(column: Column) -> int:
    return max(1, len(column.levels) if column.cuts is None else len(column.cuts) + 1)


def _tops(rows: Ints, most: int) -> Ints:
    """The highest level of each bin. Bins are even in rows and in levels alike, and a common level has its own."""
    if len(rows) - 1 <= most:
        return np.arange(len(rows))
    mass = rows[1:] / max(1, rows[1:].sum()) + 1 / (len(rows) - 1)
    ends = 1 + mass.cumsum().searchsorted(np.arange(1, most) * (mass.sum() / most))
    common = 1 + np.flatnonzero(mass > 2 / most)
    return np.unique(np.concatenate([[0, len(rows) - 1], ends, common, common - 1]))
