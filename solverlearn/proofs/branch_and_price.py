"""Checking `branch-and-price` evidence: a tree of cases, in none of which so few terms cover the positives.

If any k terms cover them, then k maximal ones do. The steps are in preorder, and each is about the case at hand:

- A `split` makes two cases: that one of the terms covers a group of positives, and that none does.
- Any other step puts `weights` on `groups` that some term must cover, and says that no term of the case carries more
  than `per_term`. Each of the k terms must then carry what the others cannot, so only such terms stay in the case.
  The first of these steps on a path lists them. At a `leaf`, no k of those that stay cover everything.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from solverlearn.classes.saved import typed
from solverlearn.core import bits
from solverlearn.core.bits import Bits, Flags, Words
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import Problem
from solverlearn.core.tables import BitTable
from solverlearn.proofs.exhaustion import can_cover
from solverlearn.proofs.heavy_terms import LARGEST, TermSpace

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
