"""Brute force for formulas, lists and trees under constraints, written without any of the package's code."""

from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise, product
from operator import le
from typing import NamedTuple

import numpy as np

from tests.oracle import Tiny


class Check(NamedTuple):
    """A literal. Its slope is 1 if raising the cell can only make it true, and -1 if only false."""

    text: str
    column: str
    slope: int
    rows: int


def mixed_table(seed, rows):
    """A 0/1 column, numbers, and numbers or letters with missing cells; every other table has weights."""
    rng = np.random.default_rng(seed)

    def cells(alphabet):
        drawn = [*alphabet, *(alphabet[i] for i in rng.integers(len(alphabet), size=rows - len(alphabet)))]
        return tuple(drawn[i] for i in rng.permutation(rows))

    columns = cells((0, 1)), cells((2, 3, 5, 7, 8)), cells(("a", "b", "c", None) if seed % 3 else (2, 4, 6, None))
    planted = [int(a + (b > 4) + (c in ("a", 6)) > 1) for a, b, c in zip(*columns, strict=True)]
    labels = [label ^ (row < seed % 4) for row, label in enumerate(planted)]
    if len(set(labels)) == 1:
        labels[0] ^= 1
    return Tiny(columns, tuple(labels), cells((1, 2, 5)) if seed % 2 else None)


def literals(tiny):
    for number, cells in enumerate(tiny.columns, 1):
        name, seen = f"x{number}", sorted(set(cells) - {None})
        if set(cells) == {0, 1}:
            yield Check(name, name, 1, tiny.mask(cells))
            yield Check(f"~{name}", name, -1, tiny.mask(not cell for cell in cells))
        elif isinstance(seen[0], str):
            for value in seen:
                yield Check(f"{name} == {value}", name, 0, tiny.mask(cell == value for cell in cells))
                yield Check(f"{name} != {value}", name, 0, tiny.mask(cell != value for cell in cells))
        else:
            for cut in ((low + high) / 2 for low, high in pairwise([seen[0] - 1, *seen, seen[-1] + 1])):
                yield Check(f"{name} > {cut}", name, 1, tiny.mask(x is not None and x > cut for x in cells))
                yield Check(f"{name} <= {cut}", name, -1, tiny.mask(x is not None and x <= cut for x in cells))
        if None in cells:
            yield Check(f"{name} is missing", name, 0, tiny.mask(cell is None for cell in cells))
            yield Check(f"{name} is not missing", name, 0, tiny.mask(cell is not None for cell in cells))


def reach(tiny, rule, clauses):
    """The rows on which a term holds, or that a clause rules out."""
    rows = tiny.everything
    for literal in rule:
        rows &= ~literal.rows if clauses else literal.rows
    return rows


def allowed_rules(tiny, clauses, shortest=0, max_conditions=None, min_support=0, increasing=(), decreasing=()):
    """For each set of rows that an allowed rule reaches, its fewest literals."""
    usable = [x for x in literals(tiny) if x.column not in {1: decreasing, 0: (), -1: increasing}[x.slope]]
    lengths, layer = {tiny.everything: 0} if not shortest else {}, {tiny.everything}
    for length in range(1, 1 + (max_conditions or 8)):
        layer = {rows & reach(tiny, [x], clauses) for rows in layer for x in usable}
        lengths = dict.fromkeys(layer, length) | lengths
    return {rows: length for rows, length in lengths.items() if rows.bit_count() >= min_support}


def formulas(tiny, clauses, rules, required=(), most=None):
    """The (rows accepted, size, literals) of enough formulas to hold a best one for any goals."""
    start = 0
    for rule in required:
        start |= reach(tiny, rule, clauses)
    size, fewest = len(required), {}
    layer = {start: sum(map(len, required))}
    while layer and (most is None or size <= most):
        yield from ((tiny.everything ^ rows if clauses else rows, size, count) for rows, count in layer.items())
        fewest, longer, size = fewest | layer, {}, size + 1
        for rows, count in layer.items() if most is None or size <= most else ():
            for more, length in rules.items():
                if count + length < min(longer.get(rows | more, 99), fewest.get(rows | more, 99)):
                    longer[rows | more] = count + length
        layer = longer


def least(tiny, reachable, goals, max_errors=None, penalty=0, class_weight=(1, 1)):
    """The least values of the goals, most important first; None if no formula is within the cap."""
    weights = [w * class_weight[y] for w, y in zip(tiny.weights or [1] * len(tiny.labels), tiny.labels, strict=True)]
    values = []
    for accepted, size, count in reachable:
        errors = sum(w for row, w in enumerate(weights) if (accepted >> row & 1) != tiny.labels[row])
        measures = {"size": size, "literals": count, "errors": errors, "cost": errors + Fraction(penalty) * count}
        if max_errors is None or errors <= max_errors:
            values.append([measures[goal] for goal in goals])
    return min(values, default=None)


def option_sets(names):
    """Each option alone, and each pair."""
    return [*combinations(names, 1), *combinations(names, 2)]


def cases(tiny, tree, k, min_support=0):
    """The (rows accepted, size, literals) of enough lists or trees to hold a best one for any goals."""
    tests = allowed_rules(tiny, False, shortest=1, max_conditions=1 if tree else k)

    def leaves(rows):
        return {(rows, int(tree), 0), (0, int(tree), 0)}

    @cache
    def within(rows, depth):
        found = leaves(rows)
        for test, length in tests.items() if depth else ():
            yes, no = rows & test, rows & ~test
            if min(yes.bit_count(), no.bit_count()) >= max(1, min_support):
                below = depth - 1 if tree and k else depth
                pairs = product(within(yes, below) if tree else leaves(yes), within(no, below))
                found |= {(a | b, s + t + 1, n + m + length) for (a, s, n), (b, t, m) in pairs}
        best = {(tiny.errors(x[0], [r for r in range(len(tiny.labels)) if rows >> r & 1]), *x[1:]): x for x in found}
        return [x for key, x in best.items() if not any(o != key and all(map(le, o, key)) for o in best)]

    return within(tiny.everything, k or 1)
