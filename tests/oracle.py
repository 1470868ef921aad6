"""Brute force on tiny tables, written without any of the package's code.

For each class it lists every (rows accepted, size, literals) that some concept reaches.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, product
from operator import and_, or_, xor


@dataclass(frozen=True)
class Tiny:
    """Columns of 0/1, of other numbers or of letters, in which None is missing."""

    columns: tuple
    labels: tuple
    weights: tuple | None = None

    @property
    def everything(self):
        return (1 << len(self.labels)) - 1

    def mask(self, flags):
        return sum(1 << row for row, flag in enumerate(flags) if flag)

    def errors(self, accepted, rows=None):
        weights = self.weights or [1] * len(self.labels)
        rows = range(len(self.labels)) if rows is None else rows
        return sum(weights[row] for row in rows if (accepted >> row & 1) != self.labels[row])


def variables_and_opposites(tiny):
    pairs = []
    for cells in tiny.columns:
        seen = sorted({cell for cell in cells if cell is not None})
        if set(cells) <= {0, 1}:
            tested = [1]
        elif seen and isinstance(seen[0], str):
            tested = seen
        else:
            tested = []
            for cut in [-math.inf, *seen]:
                above, below = ([cell is not None and (cell > cut) == side for cell in cells] for side in (True, False))
                pairs.append((tiny.mask(above), tiny.mask(below)))
        for value in tested + [None] * (None in cells):
            equal = tiny.mask(cell == value for cell in cells)
            pairs.append((equal, tiny.everything ^ equal))
    return pairs


def pareto(concepts):
    kept = {}
    for rows, size, literals in sorted(concepts):
        if all(literals < fewer for _, fewer in kept.setdefault(rows, [])):
            kept[rows].append((size, literals))
    return {(rows, *measures) for rows, front in kept.items() for measures in front}


def closure(start, grow):
    reached = pareto(start)
    while (larger := pareto(reached | set(grow(reached)))) != reached:
        reached = larger
    return reached


def joined(parts, join, nothing, most=None):
    """Every join of any number of (rows, literals) parts, or of at most so many."""
    parts = {(rows, literals) for rows, _, literals in pareto((rows, 0, literals) for rows, literals in parts)}

    def longer(reached):
        return ((join(a, b), size + 1, n + m) for (a, size, n), (b, m) in product(reached, parts) if size != most)

    return closure({(nothing, 0, 0)}, longer)


def trees(tiny, tests, depth):
    leaves = {(0, 1, 0), (tiny.everything, 1, 0)}
    reached = leaves
    for _ in range(len(tiny.labels) if depth is None else depth):
        splits = product(set(tests), reached, reached)
        deeper = pareto(leaves | {(t & a | ~t & b, 1 + s + u, 1 + n + m) for t, (a, s, n), (b, u, m) in splits})
        if deeper == reached:
            break
        reached = deeper
    return reached


def strictly_feasible(vectors):
    """Whether some z has a · z > 0 for every a, by Fourier-Motzkin elimination."""
    while vectors and len(next(iter(vectors))):
        ups, downs = [a for a in vectors if a[0] > 0], [a for a in vectors if a[0] < 0]
        mixed = {tuple(x * -b[0] + y * a[0] for x, y in zip(a[1:], b[1:], strict=True)) for a in ups for b in downs}
        vectors = mixed | {a[1:] for a in vectors if a[0] == 0}
    return not vectors


def linear(tiny, ball):
    columns = [[Fraction(str(cell)) for cell in cells] for cells in tiny.columns]
    supports = [s for n in range(len(columns) + 1) for s in combinations(columns, n)]
    fixed = set()
    if ball:
        supports = [(*columns, [sum(x * x for x in point) for point in zip(*columns, strict=True)])]
        fixed = {(*[0] * len(columns), -1, 0)}
    for accepted, support in product(range(tiny.everything + 1), supports):
        signs = [1 if accepted >> row & 1 else -1 for row in range(len(tiny.labels))]
        vectors = {(*(sign * cells[row] for cells in support), -sign) for row, sign in enumerate(signs)}
        if strictly_feasible(vectors | fixed):
            yield accepted, len(support), len(support)


def formulas(tiny, tests, joins):
    """Breadth first, by the number of leaves."""
    levels = [{0, tiny.everything}, {each for rows in tests for each in (rows, tiny.everything ^ rows)}]
    levels[1] -= levels[0]
    known = levels[0] | levels[1]
    while any(levels[len(levels) // 2 :]):
        pairs = (product(levels[small], levels[-small]) for small in range(1, len(levels) // 2 + 1))
        levels.append({join(a, b) for each in pairs for a, b in each for join in joins} - known)
        known |= levels[-1]
    return {(rows, leaves, leaves) for leaves, level in enumerate(levels) for rows in level}


def votes(tiny):
    """A literal may count only once, and there is one threshold between each two values."""
    literals = []
    for cells in tiny.columns:
        seen = sorted({cell for cell in cells if cell is not None})
        pairs = variables_and_opposites(Tiny((cells,), tiny.labels))
        if len(seen) == 2 and isinstance(seen[0], str) and None not in cells:
            pairs = pairs[:1]
        elif not set(cells) <= {0, 1} and not any(isinstance(cell, str) for cell in cells):
            pairs = pairs[1 : max(2, len(seen))] + pairs[len(seen) + 1 :]
        literals += [rows for pair in pairs for rows in pair]
    rows, tallies = range(len(tiny.labels)), {(0,) * len(tiny.labels): 0}
    for literal in literals:
        for tally, size in list(tallies.items()):
            more = [count + (literal >> row & 1) for row, count in zip(rows, tally, strict=True)]
            more = tuple(count - min(more, default=0) for count in more)
            tallies[more] = min(tallies.get(more, size + 1), size + 1)
    return pareto(
        (tiny.mask(count >= m for count in tally), size, size)
        for tally, size in tallies.items()
        for m in range(size + 2)
    )


def concepts(tiny, name, k=None):
    pairs, everything = variables_and_opposites(tiny), tiny.everything
    variables = [(variable, 1) for variable, _ in pairs]
    literals = [(rows, 1) for pair in pairs for rows in pair]

    def groups(join, nothing, least=0, most=None):
        found = [(rows, n) for rows, _, n in joined(literals, join, nothing) if n >= least] + literals
        return [(rows, n) for rows, n in found if most is None or n <= most]

    match name:
        case "monotone-conjunction" | "conjunction":
            return joined(variables if "monotone" in name else literals, and_, everything)
        case "monotone-disjunction" | "disjunction":
            return joined(variables if "monotone" in name else literals, or_, 0)
        case "k-cnf":
            return joined(groups(or_, 0, 1, k), and_, everything)
        case "k-dnf":
            return joined(groups(and_, everything, 1, k), or_, 0)
        case "dnf" | "k-term-dnf":
            return joined(groups(and_, everything), or_, 0, k)
        case "cnf" | "k-clause-cnf":
            return joined(groups(or_, 0), and_, everything, k)
        case "parity":
            return joined(literals, xor, 0) | joined(literals, xor, everything)
        case "decision-list":
            rules = list(product(set(groups(and_, everything, 1, k)), (0, everything)))
            return closure(
                {(0, 0, 0), (everything, 0, 0)},
                lambda reached: (
                    (test & label | ~test & rest, size + 1, n + m)
                    for (rest, size, n), ((test, m), label) in product(reached, rules)
                ),
            )
        case "decision-tree":
            return trees(tiny, [rows for rows, _ in literals], k)
        case "formula" | "xor-formula":
            return formulas(tiny, [rows for rows, _ in literals], [and_, or_, xor][: 2 + ("xor" in name)])
        case "m-of-n":
            return votes(tiny)
        case "halfspaces":
            sides = [(rows, weights) for rows, _, weights in linear(tiny, False)]
            return joined(sides, and_, everything, k)
        case "rectangle":
            return joined(literals, and_, everything)
        case "halfspace" | "ball":
            return pareto(linear(tiny, name == "ball"))
    raise ValueError(f"no oracle for {name}")


def best(tiny, reachable, goals=(), max_errors=0, max_size=None, rows=None):
    """The least values of the goals, most important first, among concepts within the caps; None if there is none."""
    measured = [{"size": s, "literals": n, "errors": tiny.errors(accepted, rows)} for accepted, s, n in reachable]
    within = [
        m
        for m in measured
        if (max_errors is None or m["errors"] <= max_errors) and (max_size is None or m["size"] <= max_size)
    ]
    return min((tuple(m[goal] for goal in goals) for m in within), default=None)
