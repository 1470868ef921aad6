"""Checking `branch-and-price` evidence: a tree of cases, in none of which few enough terms cover the positives.

If any k terms cover them, then k maximal ones do. The certificate's positives are numbered from 0. The steps
of the `tree` are in preorder, and each is about the case at hand:

- A `split` makes two cases: that one of the terms covers a group of positives, and that none does.
- Any other step puts `weights` on `groups` that some term must cover, and says that no term of the case carries more
  than `per_term`. Each of the k terms must then carry what the others cannot, so only such terms stay in the case.
  The first of these steps on a path lists them. At a `leaf`, no k of those that stay cover everything.

An exhaustive search finishes a case. Weights on the rows keep it short. If k sets are to cover rows of some weight, and
none gains more than a certain weight, then each must gain what the other k - 1 cannot.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solverlearn.classes.saved import typed
from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags, Words
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Problem
from solverlearn.core.tables import BitTable
from solverlearn.proofs.heavy_terms import LARGEST, TermSpace
from solverlearn.solvers.kernels import PAUSED, TwoD, first, inlined, kernel, run_tiered

_COVERED, _EXHAUSTED = 1, 2
_DEPTH, _STEPS = range(2)
_ONE, _NONE = np.uint64(1), np.uint64(0)


class _Choices(NamedTuple):
    sets: TwoD[Words]
    weights: NDArray[np.int64]
    """For the first rows, up to a whole word."""
    holders: NDArray[np.int64]
    counters: NDArray[np.int64]
    # The rest have a line for each depth.
    uncovered: TwoD[Words]
    weight: NDArray[np.int64]
    row: NDArray[np.int64]
    """The row for which a set is being chosen; -1 until it is picked."""
    length: NDArray[np.int64]
    open: TwoD[NDArray[np.int64]]
    gains: TwoD[NDArray[np.int64]]


def can_cover(holds: Flags, weights: NDArray[np.int64], most: int, deadline: Deadline) -> bool:
    """Whether `most` sets cover all the rows. `holds` has a line for each row, and the first rows have the weights.

    The weights are not negative, and their sum times the number of rows fits in 64 bits.
    """
    rows, sets = holds.shape
    depths = min(max(0, most), rows, sets) + 1
    choices = _Choices(
        bits.flags_to_words(holds.T),
        np.append(weights, np.zeros(-len(weights) % 64, np.int64)),
        np.zeros(rows, np.int64),
        np.zeros(2, np.int64),
        bits.to_words([bits.everything(rows)] * depths, rows),
        np.full(depths, weights.sum()),
        np.full(depths, -1),
        np.full(depths, sets),
        np.zeros((depths, sets), np.int64),
        np.zeros((depths, sets), np.int64),
    )
    choices.open[0], choices.gains[0] = np.arange(sets), np.einsum("r,rs->s", weights, holds[: len(weights)])
    return run_tiered(_choose, choices, deadline) == _COVERED


@inlined
def _scarcest_row(c: _Choices, depth: int) -> int:
    """The uncovered row that the fewest open sets hold, or -1 if all are covered."""
    uncovered, scarcest = c.uncovered[depth], -1
    for i in range(c.length[depth]):
        own = c.sets[c.open[depth, i]]
        for w in range(len(uncovered)):
            word = own[w] & uncovered[w]
            while word:
                c.holders[64 * w + first(word)] += 1
                word &= word - _ONE
    fewest = c.length[depth] + 1
    for w in range(len(uncovered)):
        word = uncovered[w]
        while word:
            row = 64 * w + first(word)
            word &= word - _ONE
            if c.holders[row] < fewest:
                scarcest, fewest = row, c.holders[row]
            c.holders[row] = 0
    c.counters[_STEPS] += (8 + c.length[depth]) * (10 + len(c.holders) // 8)
    return scarcest


@inlined
def _take(c: _Choices, depth: int) -> bool:
    """Set up the next depth with an open set that holds the row, if there is one. It is then open no longer."""
    row, sets, gains, below, best = c.row[depth], c.open[depth], c.gains[depth], depth + 1, -1
    most, last = 0, c.length[depth] - 1
    for i in range(last + 1):
        most = max(most, gains[i])
        if c.sets[sets[i], row >> 6] >> np.uint64(row & 63) & _ONE and (best < 0 or gains[i] > gains[best]):
            best = i
    if best < 0:
        return False
    taken, c.weight[below] = c.sets[sets[best]], c.weight[depth] - gains[best]
    sets[best], gains[best], c.length[depth] = sets[last], gains[last], last
    for w in range(len(taken)):
        c.uncovered[below, w] = c.uncovered[depth, w] & ~taken[w]
    least, kept = c.weight[below] - (len(c.row) - below - 2) * most, 0
    for i in range(last):
        gain, w = gains[i], 0
        while gain >= least and 64 * w < len(c.weights):
            word = c.sets[sets[i], w] & taken[w] & c.uncovered[depth, w]
            while word:
                gain -= c.weights[64 * w + first(word)]
                word &= word - _ONE
            w += 1
        if gain >= least:
            c.open[below, kept], c.gains[below, kept] = sets[i], gain
            kept += 1
    c.row[below], c.length[below] = -1, kept
    c.counters[_STEPS] += 20 + 20 * last
    return True


@kernel
def _choose(c: _Choices, steps: int) -> int:
    stop = c.counters[_STEPS] + steps
    while c.counters[_DEPTH] >= 0:
        depth = c.counters[_DEPTH]
        if c.counters[_STEPS] > stop:
            return PAUSED
        if c.row[depth] < 0:
            c.row[depth] = _scarcest_row(c, depth)
            if c.row[depth] < 0:
                return _COVERED
        c.counters[_DEPTH] += 1 if depth + 1 < len(c.row) and _take(c, depth) else -1
    return _EXHAUSTED


_WORDS_AT_ONCE = 1 << 16


class _Assumptions(NamedTuple):
    """Groups, each as the variables that its positives share; and once they are listed, the terms that are left."""

    required: tuple[Bits, ...] = ()
    forbidden: tuple[Bits, ...] = ()
    terms: Words | None = None


def tree_holds(table: BitTable, evidence: Mapping[str, Any], problem: Problem, deadline: Deadline) -> bool:
    most = problem.constraints.size
    if problem.constraints.errors != 0 or most is None:
        return False
    terms, cases = TermSpace(table, deadline), [_Assumptions()]
    for step in typed(evidence["tree"], list):
        deadline.check()
        case = cases.pop()
        if "split" in step:
            group = terms.shared_by(step["split"])
            avoiding = None if case.terms is None else case.terms[~_covering(case.terms, [group], terms)[0]]
            cases.append(_Assumptions(case.required, (*case.forbidden, group), avoiding))
            cases.append(case._replace(required=(*case.required, group)))
            continue
        groups, weights = list(map(terms.shared_by, step["groups"])), [typed(w, int) for w in step["weights"]]
        demanded = {*terms.positives, *case.required}
        per_term, total = typed(step["per_term"], int), sum(weights)
        in_range = (
            min([per_term, *weights]) >= 0 and max(per_term, total) * (len(demanded) + len(groups) + 1) <= LARGEST
        )
        if not in_range or len(groups) != len(weights) or not demanded.issuperset(groups):
            return False
        least, left = max(0, total - max(0, most - 1) * per_term), case.terms
        if left is None:
            weighted = list(zip(groups, weights, strict=True))
            heavy = terms.heavier_than(min(least - 1, per_term), weighted, forbidden=case.forbidden)
            left = bits.to_words(list(heavy), terms.variables)
        loads = np.einsum("g,gt->t", np.array(weights, np.int64), _covering(left, groups, terms))
        if loads.max(initial=0) > per_term:
            return False
        left = left[loads >= least]
        if not typed(step.get("leaf", False), bool):
            cases.append(case._replace(terms=left))
            continue
        rows = [*groups, *sorted(demanded.difference(groups))]
        if can_cover(_covering(left, rows, terms), np.array(weights, np.int64), most, deadline):
            return False
    return not cases


def _covering(some: Words, rows: Sequence[Bits], terms: TermSpace) -> Flags:
    """For each row, which of some terms cover it."""
    lacking, covering = ~bits.to_words(rows, terms.variables), np.ones((len(rows), len(some)), np.bool_)
    step = 1 + _WORDS_AT_ONCE // (1 + len(some))
    for start in range(0, len(rows), step):
        for word in range(some.shape[1]):
            covering[start : start + step] &= lacking[start : start + step, word, None] & some[:, word] == 0
    return covering
