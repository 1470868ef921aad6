"""For each family of concepts, the CNF that is unsatisfiable only if none within the caps fits a table.

Each encoder adds its fixed clauses to a `Cnf`, and returns the function that gives a row's own clauses.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise, product

import numpy as np

from solverlearn.core import limits
from solverlearn.core.expression import Literal, Op, atoms
from solverlearn.core.problem import Constraints
from solverlearn.core.tables import BitTable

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
