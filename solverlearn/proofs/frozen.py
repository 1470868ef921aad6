"""Versions 1 and 4 of the encodings that certificates speak of. Nothing here may change what it produces.

A saved proof names SAT variables by number, so it depends on the order in which each variable is made. This file
therefore shares no code with `reductions` and `encodings`, which are free to change. To certify through another
encoding, add a version. For each class there is a table of variables, and a CNF that is unsatisfiable only if no
concept fits.

Version 4 is version 1 for monotone conjunctions and disjunctions, with two more kinds of variable: both of two
categories that are not yes and no, and whether a number is present.
"""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import combinations, pairwise, product
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from solverlearn.core import bits, limits
from solverlearn.core.categories import truth
from solverlearn.core.column import MISSING, Column, Kind
from solverlearn.core.deadline import Deadline
from solverlearn.core.evaluation import coordinate_value
from solverlearn.core.expression import And, Coordinate, Expression, Literal, Not, Op, atoms
from solverlearn.core.problem import Constraints, Problem
from solverlearn.core.sample import Sample
from solverlearn.core.tables import BitTable, PointTable, Table


def variables(sample: Sample, deadline: Deadline, every_cut: bool = False) -> BitTable:
    """Each column's thresholds, and then its indicators."""
    literals: list[Expression] = []
    for column in sample.frame.columns:
        literals += [Literal(column.name, Op.GT, column.numbers[low]) for low in _cuts(column, sample, every_cut)]
        literals += _indicators(column)
    return _table(sample, literals, deadline)


def with_complements(table: BitTable, only_new: bool = False) -> BitTable:
    """A missing number is on neither side of a threshold, so only there is the complement new."""
    frame, added, columns = table.sample.frame, [], []
    for variable, rows in zip(table.variables, table.columns, strict=True):
        assert isinstance(variable, Literal)
        three_valued = variable.op is Op.GT and frame.column(variable.feature).may_be_missing
        if three_valued or not only_new:
            added.append(Not(variable))
            columns.append(
                rows ^ (frame.passing(Literal(variable.feature, Op.PRESENT)) if three_valued else table.everything)
            )
    return replace(table, variables=[*table.variables, *added], columns=[*table.columns, *columns])


def flipped(table: BitTable) -> BitTable:
    return replace(table, positives=table.negatives, columns=[table.everything ^ rows for rows in table.columns])


def expanded(table: BitTable, k: int, clauses: bool, deadline: Deadline) -> BitTable:
    """One variable for each OR, or each AND, of 1 to k literals; an `And` merely lists them. Short ones come first."""
    pairs = len(table.columns) // 2
    lengths = range(1, min(k, pairs) + 1)
    for longest in lengths:
        count = sum(math.comb(pairs, length) << length for length in range(1, longest + 1))
        limits.require(count, limits.EXPANDED_FEATURES, "variables in an expansion")
        limits.require(count * table.count, limits.TABLE_BITS, "bits in an expansion")
    names: list[Expression] = []
    columns = []
    for length in lengths:
        signed = (product(*((2 * j, 2 * j + 1) for j in chosen)) for chosen in combinations(range(pairs), length))
        for places in sorted(each for signs in signed for each in signs):
            deadline.check()
            members = [place // 2 + place % 2 * pairs for place in places]
            names.append(And(tuple(table.variables[member] for member in members)))
            columns.append(reduce(or_ if clauses else and_, (table.columns[member] for member in members)))
    return replace(table, variables=names, columns=columns)


def sides(sample: Sample, deadline: Deadline, tightest: bool) -> BitTable:
    """The sides that a box could have. If no positive may fall outside, only the `tightest` matter."""
    tightest = tightest and all(column.cuts is None for column in sample.frame.columns)
    found: list[Expression] = []
    for column in sample.frame.columns:
        if column.kind is Kind.NUMBER and len(column.levels):
            levels = np.unique(column.codes[sample.labels & (column.codes != MISSING)]).tolist()
            lows, highs = (levels[:1], levels[-1:]) if tightest else (levels, levels)
            if column.cuts is not None:
                lows, highs = [0, *(column.cuts + 1).tolist()], column.cuts.tolist()
            places = [*product([Op.GE], lows), *product([Op.LE], highs), (Op.GT, len(column.levels) - 1)]
            found += [Literal(column.name, op, column.numbers[level]) for op, level in places]
        found += [side for variable in _indicators(column) for side in (variable, Not(variable))]
    table = _table(sample, found, deadline)
    inside = reduce(and_, (rows for rows in table.columns if not table.positives & ~rows), table.negatives)
    for column in sample.frame.columns if tightest and inside else ():  # Those that would shut out a negative.
        if column.kind is Kind.NUMBER and (level := int(column.codes[bits.lowest(inside)])) != MISSING:
            found.append(Literal(column.name, Op.GT, column.numbers[level]))
            found += [Literal(column.name, Op.LE, column.numbers[level - 1])] if level else []
    return _table(sample, found, deadline)


def points(sample: Sample, on_paraboloid: bool) -> PointTable:
    """Exact coordinates only. A ball is a halfspace with a negative weight on one more, the squared length."""
    axes: list[Coordinate] = []
    for column in sample.frame.columns:
        axes += [column.name] * (column.kind is not Kind.CATEGORY)
        axes += _indicators(column) if column.kind is not Kind.BOOLEAN else ()

    def exact(row: int) -> list[Fraction]:
        point = [coordinate_value(axis, sample.frame, row) for axis in axes]
        return [*point, sum((x * x for x in point), Fraction(0))] if on_paraboloid else point

    return PointTable(sample, sample.positives, axes + ["length"] * on_paraboloid, np.empty(0), exact, on_paraboloid)


def _indicators(column: Column) -> Iterator[Literal]:
    if column.kind is Kind.BOOLEAN:
        yield Literal(column.name, Op.EQ, 1)
    elif isinstance(column.levels, tuple):
        skipped = len(column.levels) == 2 and not column.may_be_missing
        yield from (Literal(column.name, Op.EQ, level) for level in column.levels[skipped:])
    if column.may_be_missing or not len(column.levels):
        yield Literal(column.name, Op.MISSING)


def _cuts(column: Column, sample: Sample, every_cut: bool) -> list[int]:
    """The level just below each threshold. A monotone formula has no use for one inside a run of equal labels."""
    if column.kind is not Kind.NUMBER or len(column.levels) < 2:
        return [0] * (column.kind is Kind.NUMBER and len(column.levels))
    allowed = np.arange(len(column.levels) - 1) if column.cuts is None else column.cuts
    present = column.codes != MISSING
    labels: dict[int, set[bool]] = {0: set(), len(allowed): set()}
    for bucket, label in zip(allowed.searchsorted(column.codes[present]).tolist(), sample.labels[present], strict=True):
        labels.setdefault(bucket, set()).add(label)
    buckets = sorted(labels)
    return [
        int(allowed[below])
        for i, below in enumerate(buckets[:-1])
        if every_cut or i in (0, len(buckets) - 2) or len(labels[below] | labels[buckets[i + 1]]) == 2
    ]


def _table(sample: Sample, literals: Sequence[Expression], deadline: Deadline) -> BitTable:
    limits.require(len(literals) * len(sample), limits.TABLE_BITS, "bits in the table of literals by rows")
    everything, columns = bits.everything(len(sample)), []
    for literal in literals:
        deadline.check()
        test = literal.part if isinstance(literal, Not) else literal
        assert isinstance(test, Literal)
        columns.append(sample.frame.passing(test) ^ (0 if test is literal else everything))
    return BitTable(sample, sample.positives, literals, columns)


Clauses = list[list[int]]
RowEncoder = Callable[[int], tuple[Clauses, Clauses]]
"""Clauses that can always be satisfied, and those that hold only if the row is right."""


class Cnf:
    def __init__(self) -> None:
        self.count = 0
        self.fixed: Clauses = []
        self.tests: list[list[int]] = []
        """For each rule of a list or split of a tree, the variables that choose its test."""
        self.homes: list[dict[int, int]] = []
        """For each split of a tree, the variables that choose its place."""

    def new(self) -> int:
        self.count += 1
        return self.count

    def several(self, count: int) -> list[int]:
        limits.require(self.count + count, limits.ENCODING_LITERALS // 5, "SAT variables")
        return [self.new() for _ in range(count)]

    def at_most_one(self, literals: Sequence[int]) -> Clauses:
        if len(literals) <= 6:
            return [[-a, -b] for a, b in combinations(literals, 2)]
        seen = self.several(len(literals))
        links = zip(pairwise(seen), literals[1:], strict=True)
        return [[-x, s] for x, s in zip(literals, seen, strict=True)] + [
            clause for (before, after), x in links for clause in ([-before, after], [-before, -x])
        ]

    def at_most(self, literals: Iterable[int], weights: Iterable[int] | None, cap: int | None) -> Iterator[list[int]]:
        """The true literals weigh `cap` at most. Without weights, each weighs one."""
        if cap is None or cap < 0:
            yield from [[]] * (cap is not None)
            return
        pairs = [(x, 1) for x in literals] if weights is None else list(zip(literals, weights, strict=True))
        yield from ([-x] for x, weight in pairs if weight > cap)
        pairs = [(x, weight) for x, weight in pairs if 0 < weight <= cap]
        if sum(weight for _, weight in pairs) > cap:
            small = len(pairs) * (cap if all(weight <= 3 for _, weight in pairs) else cap * cap) <= 3_000_000
            yield from (self._totalizer if small else self._adder)(pairs, cap)

    def _totalizer(self, pairs: list[tuple[int, int]], cap: int) -> Iterator[list[int]]:
        level = [{0: 0, weight: x} for x, weight in pairs]
        while len(level) > 1:
            above = [{0: 0} for _ in level[1::2]]
            for left, right, sums in zip(level[::2], level[1::2], above, strict=False):
                for a, b in product(left, right):
                    both = [-x for x in (left[a], right[b]) if x]
                    if a + b > cap:
                        yield both
                    elif a + b and len(level) > 2:
                        yield [*both, sums.get(a + b) or sums.setdefault(a + b, self.new())]
            level = above + level[2 * len(above) :]

    def _adder(self, pairs: list[tuple[int, int]], cap: int) -> Iterator[list[int]]:
        places = sum(weight for _, weight in pairs).bit_length()
        queues = [deque(x for x, weight in pairs if weight >> place & 1) for place in range(places + 1)]
        for queue, carries in pairwise(queues):
            while len(queue) > 1:
                inputs, (digit, carry) = [queue.popleft() for _ in range(min(3, len(queue)))], self.several(2)
                for signs in product((1, -1), repeat=len(inputs)):
                    unless, true = [sign * x for sign, x in zip(signs, inputs, strict=True)], signs.count(-1)
                    yield from ([*unless, digit if true % 2 else -digit], [*unless, carry if true > 1 else -carry])
                queue.append(digit)
                carries.append(carry)
        for place in range(places):
            deciding = [queues[place], *(queues[p] for p in range(place + 1, places) if cap >> p & 1)]
            if not cap >> place & 1 and all(deciding):
                yield [-queue[0] for queue in deciding]


def whole(
    cnf: Cnf, table: BitTable, encode_row: RowEncoder, errors: int | None, order: Iterable[int]
) -> Iterator[list[int]]:
    """Without errors, the rows in the given order. With them, each distinct row may be wrong, at its weight."""
    yield from cnf.fixed
    if errors == 0:
        yield from (clause for row in order for part in encode_row(row) for clause in part)
        return
    merged, wrong, weights = table.merged, [], []
    for group, label in product(np.argsort(merged.firsts.min(axis=0)).tolist(), (1, 0)):
        if merged.weights[label, group]:
            wrong.append(cnf.new())
            weights.append(int(merged.weights[label, group]))
            definitions, demands = encode_row(int(merged.firsts[label, group]))
            yield from (*definitions, *([*demand, wrong[-1]] for demand in demands))
    yield from cnf.at_most(wrong, weights, errors)


def conjunction(cnf: Cnf, table: BitTable, caps: Constraints, k: int | None) -> RowEncoder:
    has = cnf.several(len(table.columns))
    cnf.fixed += [*cnf.at_most(has, None, caps.size), *cnf.at_most(has, _widths(table), caps.literals)]

    def encode_row(row: int) -> tuple[Clauses, Clauses]:
        false = [has[variable] for variable in np.flatnonzero(~table.row(row))]
        return [], [[-x] for x in false] if table.labels[row] else [false]

    return encode_row


def terms(cnf: Cnf, table: BitTable, caps: Constraints, k: int | None) -> RowEncoder:
    """Terms can be renumbered, so the i-th positive is covered by one of the first i. And a term with a threshold may
    as well have the weaker one next to it, so a row speaks only of the weakest that it fails."""
    counting = caps.literals is not None
    slots = _least(table.positives.bit_count(), caps.size, None if caps.literals is None else max(1, caps.literals))
    has = np.array(cnf.several(slots * len(table.columns)), np.int64).reshape(slots, len(table.columns))
    spare = [cnf.several(counting) for _ in range(slots)]
    cnf.fixed += cnf.at_most(has.ravel().tolist(), None, caps.literals)
    weaker = np.array([-1] * len(table.columns) if counting else _weaker_thresholds(table), np.intp)
    cnf.fixed += [
        [-term[v], term[weak]] for term in has.tolist() for v, weak in enumerate(weaker.tolist()) if weak >= 0
    ]
    positives = 0

    def encode_row(row: int) -> tuple[Clauses, Clauses]:
        nonlocal positives
        false = ~table.row(row)
        failing = has[:, false & ~np.append(false, False)[weaker]].tolist()
        rejecting = [some + left_out for some, left_out in zip(failing, spare, strict=True)]
        if not table.labels[row]:
            return [], rejecting
        positives += 1
        covers = cnf.several(min(slots, positives))
        return [[-cover, -x] for cover, some in zip(covers, rejecting, strict=False) for x in some], [covers]

    return encode_row


def decision_list(cnf: Cnf, table: BitTable, caps: Constraints, k: int | None) -> RowEncoder:
    most = _least(table.count, len(table.columns), caps.size, caps.literals)
    tests = cnf.tests = [cnf.several(len(table.columns)) for _ in range(most)]
    labels, used = cnf.several(most + 1), cnf.several(most)
    for j, own in enumerate(tests):
        cnf.fixed += [[-used[j], *own], [used[j], -labels[j]], *([used[j], -x] for x in own), *cnf.at_most_one(own)]
    cnf.fixed += [[earlier, -later] for earlier, later in pairwise(used)]
    cnf.fixed += cnf.at_most([x for own in tests for x in own], _widths(table) * most, caps.literals)

    def encode_row(row: int) -> tuple[Clauses, Clauses]:
        sign, true = 1 if table.labels[row] else -1, np.flatnonzero(table.row(row)).tolist()
        reaches, holds = cnf.several(most + 1), cnf.several(most)
        definitions = [[reaches[0]]]
        for j, own in enumerate(tests):
            definitions += [[-holds[j], *(own[v] for v in true)], *([holds[j], -own[v]] for v in true)]
            definitions.append([-reaches[j], holds[j], reaches[j + 1]])
        fired = ([-reaches[j], -holds[j], sign * labels[j]] for j in range(most))
        return definitions, [[-reaches[-1], sign * labels[-1]], *fired]

    return encode_row


def tree(cnf: Cnf, table: BitTable, caps: Constraints, depth: int | None) -> RowEncoder:
    """Split j opens the places 2j + 1 and 2j + 2, and splits take their places breadth first."""
    useful = max(0, table.count - 1) if depth is None or depth >= table.count.bit_length() else 2**depth - 1
    splits = _least(useful, None if caps.size is None else (caps.size - 1) // 2, caps.literals)
    cnf.fixed += [[]] * (splits < 0)
    splits = max(0, splits)
    full = depth is not None and depth <= splits.bit_length() and splits == 2**depth - 1
    per_row = splits * (len(table.columns) + (3 if full else 2 * splits))
    limits.require(per_row * table.count, limits.ENCODING_LITERALS, "literals in the CNF")
    tests = cnf.tests = [cnf.several(len(table.columns)) for _ in range(splits)]
    homes = cnf.homes = [dict(enumerate(cnf.several(1 if full else j + 1), j)) for j in range(splits)]
    labels, used = cnf.several(2 * splits + 1), cnf.several(splits)
    guests = [[home[place] for home in homes if place in home] for place in range(len(labels))]
    for j, home in enumerate(homes):
        for choices in (tests[j], list(home.values())):
            cnf.fixed += [[-used[j], *choices], *([used[j], -x] for x in choices), *cnf.at_most_one(choices)]
        cnf.fixed += [[used[j], -labels[2 * j + 1]], [used[j], -labels[2 * j + 2]]]
        for place, sits in home.items():
            earlier = [used[(place - 1) // 2]] if full else [x for p, x in homes[j - 1].items() if p < place]
            cnf.fixed += [[-sits, -labels[place]], [-sits, *earlier]] if j else [[-sits, -labels[place]]]
    if depth is not None and depth < splits and not full:
        levels = [cnf.several(depth) for _ in homes]
        cnf.fixed.append([levels[0][0]])
        for j, level in product(range(1, splits), range(depth)):
            below = levels[j][level + 1 : level + 2]
            cnf.fixed += [[-sits, -levels[(place - 1) // 2][level], *below] for place, sits in homes[j].items()]

    def encode_row(row: int) -> tuple[Clauses, Clauses]:
        values, at = table.row(row).tolist(), cnf.several(len(labels))
        definitions = [[at[0]]]
        for j, reaches in enumerate(cnf.several(splits)):
            definitions += [[-at[place], -sits, reaches] for place, sits in homes[j].items()]
            for place, value in ((2 * j + 1, True), (2 * j + 2, False)):
                definitions.append(
                    [-reaches, at[place], *(x for x, v in zip(tests[j], values, strict=True) if v != value)]
                )
        right = [[label, *own] if table.labels[row] else [-label] for label, own in zip(labels, guests, strict=True)]
        return definitions, [[-here, *either] for here, either in zip(at, right, strict=True)]

    return encode_row


def parity(cnf: Cnf, table: BitTable, caps: Constraints, k: int | None) -> RowEncoder:
    negated, *has = cnf.several(1 + len(table.columns))
    cnf.fixed += cnf.at_most(has, None, caps.single_literals)
    gates: dict[tuple[int, int], int] = {}

    def encode_row(row: int) -> tuple[Clauses, Clauses]:
        total, definitions = negated, []
        for x in (has[variable] for variable in np.flatnonzero(table.row(row))):
            if (total, x) not in gates:
                out = gates[total, x] = cnf.new()
                definitions += [[-out, total, x], [-out, -total, -x], [out, -total, x], [out, total, -x]]
            total = gates[total, x]
        return definitions, [[total if table.labels[row] else -total]]

    return encode_row


def _least(*caps: int | None) -> int:
    return min(cap for cap in caps if cap is not None)


def _widths(table: BitTable) -> list[int]:
    return [len(list(atoms(variable))) for variable in table.variables]


def _weaker_thresholds(table: BitTable) -> list[int]:
    """For each threshold, the neighbouring one on its column that it implies, or -1."""
    tests = [next(atoms(variable)) for variable in table.variables]
    features = [test.feature if isinstance(test, Literal) and test.op is Op.GT else None for test in tests]
    weaker = [-1] * len(tests)
    for (i, a), (j, b) in pairwise(enumerate(table.columns)):
        if a != b and a & b in (a, b) and features[i] == features[j] is not None:
            strong, weak = (i, j) if a & b == a else (j, i)
            weaker[strong] = weak if weaker[strong] < 0 else weaker[strong]
    return weaker


FormulaEncoder = Callable[[Cnf, BitTable, Constraints, int | None], RowEncoder]


class ClassEncoding(NamedTuple):
    """Without an encoder, the table is one of points. `kinds` are those of its evidence that needs no formula."""

    encoder: FormulaEncoder | None
    kinds: tuple[str, ...] = ()


_CONJUNCTIVE = ClassEncoding(conjunction, ("forced",))
BY_CLASS = {
    **dict.fromkeys(("monotone-conjunction", "conjunction", "monotone-disjunction", "disjunction"), _CONJUNCTIVE),
    **dict.fromkeys(("k-cnf", "k-dnf", "rectangle"), _CONJUNCTIVE),
    **dict.fromkeys(("dnf", "cnf", "k-term-dnf", "k-clause-cnf"), ClassEncoding(terms, ("clique", "weights"))),
    "decision-list": ClassEncoding(decision_list, ("stuck",)),
    "decision-tree": ClassEncoding(tree, ("leaves",)),
    "parity": ClassEncoding(parity, ("parity-sum",)),
    **dict.fromkeys(("halfspace", "halfspaces", "ball"), ClassEncoding(None)),
}


def table_of(problem: Problem, deadline: Deadline) -> Table:
    name, k, sample = problem.concept_class.name, problem.concept_class.parameter or 0, problem.sample
    if BY_CLASS[name].encoder is None:
        return points(sample, on_paraboloid=name == "ball")
    if name == "rectangle":
        return sides(sample, deadline, tightest=problem.constraints.errors == 0)
    negates = name in ("decision-tree", "parity")
    table = variables(sample, deadline, every_cut=negates or name == "decision-list")
    if not name.startswith("monotone"):
        table = with_complements(table, only_new=negates)
    if name in ("monotone-disjunction", "disjunction", "k-dnf", "cnf", "k-clause-cnf"):
        table = flipped(table)
    if name in ("k-cnf", "k-dnf", "decision-list"):
        table = expanded(table, k, name != "decision-list", deadline)
    return table


MONOTONE_CLASSES = ("monotone-conjunction", "monotone-disjunction")


def monotone_table_of(problem: Problem, deadline: Deadline) -> BitTable:
    frame, added = problem.sample.frame, []
    for column in frame.columns:
        if column.kind is Kind.NUMBER and column.may_be_missing:
            added.append(Literal(column.name, Op.PRESENT))
        elif column.kind is Kind.CATEGORY and len(column.levels) == 2 and not column.may_be_missing:
            first, second = column.level_texts()
            if (truth(first), truth(second)) != (False, True):
                added.append(Literal(column.name, Op.EQ, first))
    table = variables(problem.sample, deadline)
    table = replace(table, variables=[*table.variables, *added], columns=[*table.columns, *map(frame.passing, added)])
    return flipped(table) if problem.concept_class.name == "monotone-disjunction" else table
