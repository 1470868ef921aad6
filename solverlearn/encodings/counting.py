"""Cardinality and weight constraints as clauses."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, pairwise, product

from solverlearn.encodings.variables import SatClause, Variables

_LARGEST_TOTALIZER = 3_000_000


def at_most_one(literals: Sequence[int], variables: Variables) -> list[SatClause]:
    if len(literals) <= 6:
        return [[-a, -b] for a, b in combinations(literals, 2)]
    seen = [variables.new() for _ in literals]
    clauses = [[-literal, so_far] for literal, so_far in zip(literals, seen, strict=True)]
    for (before, after), literal in zip(pairwise(seen), literals[1:], strict=True):
        clauses += [[-before, after], [-before, -literal]]
    return clauses


def at_most(costs: Iterable[tuple[int, int]], cap: int | None, variables: Variables) -> Iterator[SatClause]:
    """The weights of the true literals among (literal, weight) pairs add up to `cap` at most."""
    if cap is None:
        return
    if cap < 0:
        yield []
        return
    pairs = [(literal, weight) for literal, weight in costs if weight]
    yield from ([-literal] for literal, weight in pairs if weight > cap)
    pairs = [pair for pair in pairs if pair[1] <= cap]
    if sum(weight for _, weight in pairs) <= cap:
        return
    clauses_a_literal = cap if all(weight <= 3 for _, weight in pairs) else cap * cap
    small = len(pairs) * clauses_a_literal <= _LARGEST_TOTALIZER
    yield from (_totalizer if small else _adder)(pairs, cap, variables)


def _totalizer(pairs: list[tuple[int, int]], cap: int, variables: Variables) -> Iterator[SatClause]:
    """Merge neighbours level by level; each node has a variable for every sum that it can reach."""
    nodes = [{weight: literal} for literal, weight in pairs]
    while len(nodes) > 1:
        merged = []
        for left, right in zip(nodes[::2], nodes[1::2], strict=False):
            sums: dict[int, int] = {}
            for (a, x), (b, y) in product([(0, 0), *left.items()], [(0, 0), *right.items()]):
                unless = [-literal for literal in (x, y) if literal]
                if a + b > cap:
                    yield unless
                elif a + b and len(nodes) > 2:
                    if a + b not in sums:
                        sums[a + b] = variables.new()
                    yield [*unless, sums[a + b]]
            merged.append(sums)
        nodes = merged + nodes[2 * len(merged) :]


def _adder(pairs: list[tuple[int, int]], cap: int, variables: Variables) -> Iterator[SatClause]:
    """Add in binary and compare: it propagates less than a totalizer, but stays linear in size."""
    places = sum(weight for _, weight in pairs).bit_length()
    summands = [deque(literal for literal, weight in pairs if weight >> place & 1) for place in range(places)]
    digits: list[int] = []
    for waiting in summands:
        while len(waiting) > 1:
            inputs = [waiting.popleft() for _ in range(min(3, len(waiting)))]
            digit, carry = variables.new(), variables.new()
            for values in product((0, 1), repeat=len(inputs)):
                unless = [-x if value else x for x, value in zip(inputs, values, strict=True)]
                yield [*unless, digit if sum(values) % 2 else -digit]
                yield [*unless, carry if sum(values) > 1 else -carry]
            waiting.append(digit)
            if len(digits) + 1 < places:
                summands[len(digits) + 1].append(carry)
        digits.append(waiting[0] if waiting else 0)
    for place, digit in enumerate(digits):
        higher = [digits[above] for above in range(place + 1, places) if cap >> above & 1]
        if digit and not cap >> place & 1 and all(higher):
            yield [-digit, *(-one for one in higher)]
