"""Exact pricing: the terms that reject all negatives and carry more weight than they are allowed.

The search branches on an accepted negative, with a branch for each literal that rejects it, and prunes by the weight
that is still covered. A literal that loses little leaves a large search below it, so the negative is one with few such.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Words
from solverlearn.search.rules.instance import Instance
from solverlearn.solvers.kernels import NOTHING, ONE, Ints, TwoD, bit, first, inlined, kernel, list_members, popcount

DEPTH, FOUND, ALLOWANCE, PER_LITERAL, MODE, WORK, HELD = range(7)
HEAVIEST, UNHELD, MINIMAL = range(3)
"""HEAVIEST raises the allowance to each term found. The others list terms above it: UNHELD those whose positives no
known term covers, and MINIMAL those with no idle literal."""
TOTAL_WEIGHT = 2**30
_FRESH = -2
_NEGATIVES_TRIED = 128
_SPARSE = 0.875
"""Negatives are sparse if so many of the literals let them through."""


class Pricing(NamedTuple):
    """A depth-first search that can pause. The arrays from `carried` on have a line for each depth."""

    weights: Ints
    charges: TwoD[NDArray[np.int32]]
    """The weight that each weighted row loses to each literal."""
    weighted_columns: TwoD[Words]
    positive_rows: TwoD[Words]
    positive_columns: TwoD[Words]
    negative_columns: TwoD[Words]
    negative_rows: TwoD[Words]
    members: Ints
    cheap: TwoD[Words]
    """The literals that lose less than a half of the present slack, and those that lose less than a fifth."""
    found: TwoD[Words]
    state: Ints
    carried: TwoD[Words]
    covered: TwoD[Words]
    accepted: TwoD[Words]
    urgent: TwoD[Words]
    """The negatives that a literal which is no longer allowed would reject. Kept only where negatives are sparse."""
    taken: TwoD[Words]
    allowed: TwoD[Words]
    barred: TwoD[Words]
    """The literals of earlier branches, under which every term that has one was met."""
    branches: TwoD[Words]
    weight: Ints
    losses: TwoD[NDArray[np.int32]]
    path: Ints


def pricing_for(
    instance: Instance, weighted: Sequence[tuple[Bits, int]], allowance: int, per_literal: int, mode: int, room: int
) -> Pricing:
    """`weighted` pairs a row's literals with its weight, TOTAL_WEIGHT in all at most. `found` has so much room."""
    positives, negatives, literals = instance.positives, instance.negatives, instance.literals
    depths = min(literals, len(negatives.rows)) + 2

    def stack(count: int, full: bool) -> Words:
        words = np.zeros((depths, max(1, (count + 63) // 64)), np.uint64)
        words[0] = bits.to_words([bits.everything(count) * full], count)[0]
        return words

    weights = np.array([weight for _, weight in weighted], np.int64)
    true = bits.to_flags([row for row, _ in weighted], literals)
    charges = np.zeros((len(weighted), -(-literals // 32) * 32), np.int32)
    charges[:, :literals] = ~true * weights[:, None].astype(np.int32)
    losses, weight = np.zeros((depths, charges.shape[1]), np.int32), np.zeros(depths, np.int64)
    losses[0], weight[0] = charges.sum(axis=0), weights.sum()
    is_sparse = sum(map(int.bit_count, negatives.columns)) > _SPARSE * literals * len(negatives.rows)
    return Pricing(
        weights,
        charges,
        bits.flags_to_words(np.ascontiguousarray(true.T)),
        positives.row_words,
        positives.column_words,
        negatives.column_words,
        negatives.row_words,
        np.zeros(len(positives.rows), np.int64),
        np.zeros((2, negatives.row_words.shape[1]), np.uint64),
        np.zeros((room, negatives.row_words.shape[1]), np.uint64),
        np.array([_FRESH, 0, allowance, per_literal, mode, 0, 0], np.int64),
        stack(len(weighted), True),
        stack(len(positives.rows) if mode == UNHELD else 0, True),
        stack(len(negatives.rows), True),
        np.zeros((depths, len(negatives.everything_words) * is_sparse), np.uint64),
        stack(literals, False),
        stack(literals, True),
        stack(literals, False),
        stack(literals, False),
        weight,
        losses,
        np.zeros(depths, np.int64),
    )


@inlined
def _disallow(p: Pricing, depth: int, literal: int) -> None:
    p.allowed[depth, literal >> 6] &= ~bit(literal)
    for w in range(p.urgent.shape[1]):
        p.urgent[depth, w] |= ~p.negative_columns[literal, w]


@inlined
def _descend(p: Pricing, depth: int) -> bool:
    """Set up the child for the branch that loses the least, if one is left."""
    literal, loss = -1, p.weight[depth] - p.state[ALLOWANCE] - p.state[PER_LITERAL] * (depth + 1)
    left = 0
    for x in range(p.branches.shape[1]):
        word = p.branches[depth, x]
        left += popcount(word)
        while word:
            candidate = 64 * x + first(word)
            word &= word - ONE
            if p.losses[depth, candidate] < loss:
                literal, loss = candidate, p.losses[depth, candidate]
    if literal < 0:
        return False
    child = depth + 1
    p.branches[depth, literal >> 6] &= ~bit(literal)
    for w in range(p.urgent.shape[1]):
        p.urgent[child, w] = p.urgent[depth, w]
    _disallow(p, depth, literal)
    p.path[depth], p.weight[child] = literal, p.weight[depth] - loss
    for x in range(p.allowed.shape[1]):
        p.allowed[child, x], p.barred[child, x] = p.allowed[depth, x], p.barred[depth, x]
        p.taken[child, x], p.branches[child, x] = p.taken[depth, x], NOTHING
    p.taken[child, literal >> 6] |= bit(literal)
    p.barred[depth, literal >> 6] |= bit(literal)
    for w in range(p.covered.shape[1]):
        p.covered[child, w] = p.covered[depth, w] & p.positive_columns[literal, w]
    for w in range(p.accepted.shape[1]):
        p.accepted[child, w] = p.accepted[depth, w] & p.negative_columns[literal, w]
    losses, before = p.losses[child], p.losses[depth]
    for i in range(len(losses)):
        losses[i] = before[i]
    rows = 1
    for w in range(p.carried.shape[1]):
        p.carried[child, w] = p.carried[depth, w] & p.weighted_columns[literal, w]
        lost = p.carried[depth, w] ^ p.carried[child, w]
        while lost:
            charges = p.charges[64 * w + first(lost)]
            lost &= lost - ONE
            rows += 1
            for i in range(len(losses)):
                losses[i] -= charges[i]
    p.state[WORK] += 80 + p.covered.shape[1] + p.urgent.shape[1] + p.accepted.shape[1] + rows * (8 + len(losses) // 12)
    if left > 1 and not p.state[PER_LITERAL] and p.state[MODE] != MINIMAL:
        _disallow_stronger(p, depth, loss)
    return True


@inlined
def _keep_only(p: Pricing, depth: int, x: int, kept: np.uint64) -> None:
    newly = p.allowed[depth, x] & ~kept if p.urgent.shape[1] else NOTHING
    p.allowed[depth, x] &= kept
    p.branches[depth, x] &= kept
    while newly:
        _disallow(p, depth, 64 * x + first(newly))
        newly &= newly - ONE


@inlined
def _disallow_stronger(p: Pricing, depth: int, loss: int) -> None:
    """A literal that loses all that the branch just taken loses, as a tighter threshold does, belongs under it."""
    child = depth + 1
    for x in range(p.allowed.shape[1]):
        stronger = NOTHING
        before, after = p.losses[depth, 64 * x : 64 * x + 64], p.losses[child, 64 * x : 64 * x + 64]
        for i in range(len(before)):
            stronger |= np.uint64(before[i] - after[i] == loss) << np.uint64(i)
        stronger &= p.allowed[depth, x]
        for w in range(p.covered.shape[1]):
            lost = p.covered[depth, w] ^ p.covered[child, w]
            while lost and stronger:
                stronger &= ~p.positive_rows[64 * w + first(lost), x]
                lost &= lost - ONE
        _keep_only(p, depth, x, ~stronger)
    p.state[WORK] += p.allowed.shape[1] * (20 + 4 * p.covered.shape[1])


@inlined
def _loses_nothing(p: Pricing, depth: int, literal: int) -> bool:
    if p.losses[depth, literal] or p.state[PER_LITERAL] or p.state[MODE] == MINIMAL:
        return False
    lost = NOTHING
    for w in range(p.covered.shape[1]):
        lost |= p.covered[depth, w] & ~p.positive_columns[literal, w]
    return not lost


@inlined
def _settle_literals(p: Pricing, depth: int) -> bool:
    """Disallow the literals that lose too much and take the free ones; False if a barred one is free."""
    spare = p.weight[depth] - p.state[ALLOWANCE] - p.state[PER_LITERAL] * (depth + 1)
    slack = np.int32(min(max(0, spare), TOTAL_WEIGHT + 1))  # Like the losses, so that they are compared in vectors.
    half, fifth = np.int32(slack // 2), np.int32(slack // 5)
    for x in range(p.allowed.shape[1]):
        costly = free = cheap = cheaper = NOTHING
        losses = p.losses[depth, 64 * x : 64 * x + 64]
        for i in range(len(losses)):
            costly |= np.uint64(losses[i] >= slack) << np.uint64(i)
            free |= np.uint64(losses[i] == 0) << np.uint64(i)
            cheap |= np.uint64(losses[i] < half) << np.uint64(i)
            cheaper |= np.uint64(losses[i] < fifth) << np.uint64(i)
        p.cheap[0, x], p.cheap[1, x] = cheap, cheaper
        _keep_only(p, depth, x, ~costly)
        free &= p.allowed[depth, x] | p.barred[depth, x]
        p.state[WORK] += 20 + popcount(free) * (4 + p.accepted.shape[1] + p.covered.shape[1])
        while free:
            literal = 64 * x + first(free)
            free &= free - ONE
            if _loses_nothing(p, depth, literal):
                if p.barred[depth, x] & bit(literal):
                    return False
                p.allowed[depth, x] &= ~bit(literal)
                p.taken[depth, x] |= bit(literal)
                for w in range(p.accepted.shape[1]):
                    p.accepted[depth, w] &= p.negative_columns[literal, w]
    return True


@inlined
def _choose_branches(p: Pricing, depth: int) -> int:
    """Branch on the hardest of the first accepted negatives. Returns how easy it is to reject, or -1 if there is none.

    The urgent ones come first. Or a literal that is forced would be found late or soon by the order of the rows.
    """
    hardest, least, seen, w, urgent = -1, 1 << 30, 0, 0, NOTHING
    for v in range(p.urgent.shape[1]):
        urgent |= p.urgent[depth, v] & p.accepted[depth, v]
    while w < p.accepted.shape[1] and least > 1 and seen < _NEGATIVES_TRIED:
        word = p.accepted[depth, w] & (p.urgent[depth, w] if urgent else ~NOTHING)
        seen += popcount(word)
        while word:
            negative = 64 * w + first(word)
            word &= word - ONE
            count = cheap = 0
            for x in range(p.allowed.shape[1]):
                rejecting = p.allowed[depth, x] & ~p.negative_rows[negative, x]
                count += popcount(rejecting)
                cheap += 3 * popcount(rejecting & p.cheap[0, x]) + 8 * popcount(rejecting & p.cheap[1, x])
            ease = count + cheap if count > 1 else count
            if ease < least:
                hardest, least = negative, ease
        w += 1
    p.state[WORK] += w + seen * (2 + 2 * p.allowed.shape[1])
    if hardest < 0:
        return -1
    for x in range(p.allowed.shape[1]):
        p.branches[depth, x] = p.allowed[depth, x] & ~p.negative_rows[hardest, x]
    return least


@inlined
def _has_idle_literal(p: Pricing, depth: int) -> bool:
    """Whether a literal on the path rejects no negative that the others let through."""
    for skipped in range(depth - 1):
        alone, w = NOTHING, 0
        while not alone and w < p.accepted.shape[1]:
            alone = p.accepted[skipped, w] & ~p.negative_columns[p.path[skipped], w]
            for level in range(skipped + 1, depth):
                alone &= p.negative_columns[p.path[level], w]
            w += 1
        p.state[WORK] += w * (depth - skipped)
        if not alone:
            return True
    return False


@inlined
def _is_held(p: Pricing, holders: Words, depth: int) -> bool:
    """Whether one known term covers all that this node does. `holders` has, for each positive, a bit for each."""
    count = list_members(p.covered[depth], p.members, 0)
    p.state[WORK] += count
    for start in range(0, (p.state[HELD] + 63) // 64, 4):
        a = b = c = d = ~NOTHING
        i = 0
        while i < count and (i & 3 or a | b | c | d):
            words = holders[p.members[i]]
            a, b, c, d = a & words[start], b & words[start + 1], c & words[start + 2], d & words[start + 3]
            i += 1
        p.state[WORK] += 4 + 2 * i
        if a | b | c | d:
            return True
    return False


@kernel
def price(p: Pricing, holders: TwoD[Words], work: int) -> bool:
    """Search on until the work is done or `found` is full; return whether the search is complete."""
    depth, stop = p.state[DEPTH], p.state[WORK] + work
    while depth == _FRESH or (depth >= 0 and p.state[WORK] < stop and p.state[FOUND] < len(p.found)):
        if depth != _FRESH and not _descend(p, depth):
            depth -= 1
            continue
        depth = 0 if depth == _FRESH else depth + 1
        branches = _choose_branches(p, depth) if _settle_literals(p, depth) else 0
        if (
            not branches
            or (p.state[MODE] == MINIMAL and _has_idle_literal(p, depth))
            or (p.state[MODE] == UNHELD and branches < 0 and _is_held(p, holders, depth))
        ):
            depth -= 1
        elif branches < 0:
            for x in range(p.found.shape[1]):
                p.found[p.state[FOUND], x] = p.taken[depth, x]
            p.state[FOUND] += 1
            if p.state[MODE] == HEAVIEST:
                p.state[ALLOWANCE] = p.weight[depth] - p.state[PER_LITERAL] * depth
    p.state[DEPTH] = depth
    return bool(depth < 0)
