"""SAT on a few rows at a time, with a clique pinned to the first terms."""

from collections.abc import Generator
from itertools import pairwise

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.board import Caps, Context
from solverlearn.core.errors import LimitError
from solverlearn.core.phrases import counted
from solverlearn.core.tables import BitTable
from solverlearn.cover.instance import Instance, Side, Term
from solverlearn.cover.ledger import Exhaustion, Ledger, Method
from solverlearn.encoding.cnf import Model
from solverlearn.encoding.terms import NONE, TermsEncoding
from solverlearn.solvers.sat import Sat

_STRETCHES = 300
_GROWTH = 5
_FEW_POSITIVE_LITERALS = 1_000
_FEW_NEGATIVE_LITERALS = 3_000
_MOST_VARIABLES = 400_000
_MOST_LITERALS = 6_000_000


class LazySat:
    """Asks for as little as the lower bound allows: a cover is then optimal, and a failure raises the bound."""

    def __init__(self, table: BitTable, instance: Instance, ledger: Ledger, context: Context) -> None:
        self._table, self._instance, self._ledger, self._context = table, instance, ledger, context
        self._weaker = _chains(table)
        self._positives = _all_if_cheap(instance.positives, _FEW_POSITIVE_LITERALS)
        self._negatives = _all_if_cheap(instance.negatives, _FEW_NEGATIVE_LITERALS)
        self._proved = 0

    def run(self) -> Method:
        ledger = self._ledger
        try:
            while True:
                for effort in self._decide(self._target()):
                    # Where the LP has overtaken it, SAT is unlikely to catch up.
                    overtaken = ledger.lower > max(self._proved, len(ledger.clique))
                    yield effort * (20 if overtaken else 1)
        except LimitError:
            return

    def _target(self) -> int:
        return self._ledger.lower if self._ledger.wanted is None else self._ledger.wanted

    def _decide(self, target: int) -> Method:
        instance, ledger = self._instance, self._ledger
        caps = Caps(ledger.most_terms, target) if ledger.counts_literals else Caps(target)
        if min(target, caps.size or target) * instance.literals > _MOST_VARIABLES:
            raise LimitError
        clique, origins = list(ledger.clique), instance.positives.origins
        self._positives = positives = list(dict.fromkeys(clique + self._positives))
        encoding = TermsEncoding(self._table, caps, weaker=self._weaker)
        sat = Sat(self._context.deadline)
        sat.add(encoding.fixed)
        sat.add(clause for positive in clique for clause in encoding.pin(origins[positive]))
        sat.add(encoding.hard(origins[positive] for positive in positives[len(clique) :]))
        sat.add(encoding.hard(instance.negatives.origins[negative] for negative in self._negatives))
        spent = 0.0
        while self._target() == target and len(ledger.clique) == len(clique):
            if sat.literals > _MOST_LITERALS:
                raise LimitError
            answer = sat.advance(conflicts=1500)
            self._context.problem_size.update(variables=encoding.variables.count, clauses=sat.clauses)
            if answer is False:
                self._proved = target + 1
                ledger.prove(target + 1, Exhaustion(list(positives), list(self._negatives), len(clique)))
                self._context.explain(lambda: self._failure(target, sat))
            elif answer:
                rows = yield from self._counterexamples(self._terms(encoding, sat.model(), len(clique)))
                sat.add(encoding.hard(rows))
                spent -= 1.5e-7 * encoding.variables.count
            effort = 2.2e-7 * sat.propagations + 6e-7 * sat.literals
            yield effort - spent + 1e-4
            spent = effort

    def _terms(self, encoding: TermsEncoding, model: Model, pinned: int) -> list[Term]:
        """Where length is free, the most specific terms that split the positives as the model does."""
        if self._ledger.counts_literals:
            return [bits.of(term) for term in encoding.terms(model)]
        groups = [self._positives[j : j + 1] if j < pinned else [] for j in range(len(encoding.has))]
        for positive in self._positives[pinned:]:
            covers = encoding.covers[self._instance.positives.origins[positive]]
            groups[next(j for j, cover in enumerate(covers) if cover in model)].append(positive)
        return [self._instance.closure(group) for group in groups]

    def _counterexamples(self, terms: list[Term]) -> Generator[float, None, list[int]]:
        """The table rows to add: negatives that are let in, or else a positive that no term can stretch to."""
        positives, negatives = self._instance.positives, self._instance.negatives
        if added := list(dict.fromkeys(bits.lowest(rows) for term in terms if (rows := negatives.covered(term)))):
            self._negatives += added
            return [negatives.origins[negative] for negative in added]
        uncovered = positives.everything
        for term in terms:
            uncovered &= ~positives.covered(term)
        if self._ledger.counts_literals:
            misfits = bits.members(uncovered & -uncovered)
        else:
            misfits = yield from self._stretch(terms, uncovered)
        if not misfits:
            self._ledger.offer([term for term in terms if positives.covered(term)])
        self._positives += misfits
        return [positives.origins[positive] for positive in misfits]

    def _stretch(self, terms: list[Term], uncovered: Bits) -> Generator[float, None, list[int]]:
        """Stretch the terms, in place, over the farthest positives first. Returns a few that fit in none."""
        positives, negatives = self._instance.positives, self._instance.negatives
        if not terms:
            return [0]
        distances = np.array([positives.distances(term) for term in terms])
        nearest = distances.min(axis=0)
        misfits: list[int] = []
        for tried in range(_STRETCHES):
            if not uncovered or len(misfits) > len(self._positives) // _GROWTH or (misfits and tried > 20):
                break
            farthest = int((nearest * bits.unpack(uncovered, len(nearest))).argmax())
            uncovered ^= 1 << farthest
            order, row = distances[:, farthest].argsort(kind="stable").tolist(), positives.rows[farthest]
            rank = next((rank for rank, j in enumerate(order) if not negatives.covered(terms[j] & row)), len(order))
            if rank < len(order):
                terms[order[rank]] &= row
                uncovered &= ~positives.covered(terms[order[rank]])
            else:
                misfits.append(farthest)
            yield 2e-5 + 2e-9 * len(nearest) + (rank + 2) * terms[0].bit_count() * 1.2e-7
        return misfits or bits.members(uncovered & -uncovered)

    def _failure(self, target: int, sat: Sat) -> str:
        return (
            f"With {counted(target, 'literal' if self._ledger.counts_literals else 'term')}, the CNF for just "
            f"{len(self._positives)} positive and {len(self._negatives)} negative rows, of "
            f"{counted(sat.clauses, 'clause')}, is unsatisfiable."
        )


def _all_if_cheap(side: Side, most: int) -> list[int]:
    """The rows to start with: all, if they have so few false literals that fetching them one by one takes longer."""
    false = sum(len(side.columns) - row.bit_count() for row in side.rows[: most + 2])
    return list(range(len(side.rows))) if false <= most else []


def _chains(table: BitTable) -> list[int]:
    """Neighbouring variables of which one implies the other on every row, as thresholds do however they are named."""
    weaker = [NONE] * len(table.columns)
    for (i, a), (j, b) in pairwise(enumerate(table.columns)):
        if a & b == a:
            weaker[i] = j
        elif a & b == b:
            weaker[j] = i
    return weaker
