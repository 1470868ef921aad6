"""Lazy SAT for a smallest DNF, with the rows of a clique pinned to the first terms.

The encoding is that of Kamath, Karmarkar, Ramakrishnan and Resende, "A continuous approach to inductive inference",
Mathematical Programming 57, 1992. Pinning a clique breaks the symmetry among terms, as it does in graph colouring.
"""

from collections.abc import Iterator
from functools import partial, reduce
from operator import and_

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import Cube
from solverlearn.core.phrases import counted
from solverlearn.core.problem import Constraints
from solverlearn.encodings.terms import TermsEncoding, implied_neighbours
from solverlearn.encodings.variables import Model, SatClause
from solverlearn.search.base import Sliced, Slices
from solverlearn.search.deepening import ascend
from solverlearn.search.rules.covering import Covering
from solverlearn.search.rules.instance import Side
from solverlearn.search.sat import LazySat
from solverlearn.search.state import LazyCertificate, SearchState

_STRETCHES = 300
_GROWTH = 5
_FEW_POSITIVE_LITERALS = 1_000
_FEW_NEGATIVE_LITERALS = 3_000
_MOST_VARIABLES = 400_000
_MOST_LITERALS = 6_000_000


def search_by_sat(state: SearchState) -> Slices:
    return ascend(state, _PinnedSat(state.shared(Covering)).decide)


class _PinnedSat(LazySat):
    conflicts = 1_500
    encoding: TermsEncoding

    def __init__(self, covering: Covering) -> None:
        instance, table = covering.instance, covering.table
        rows = _all_if_cheap(instance.positives, _FEW_POSITIVE_LITERALS)
        rows += _all_if_cheap(instance.negatives, _FEW_NEGATIVE_LITERALS)
        encode = partial(TermsEncoding, weaker=implied_neighbours(table, only_thresholds=False))
        super().__init__(covering.state, table, encode, rows)
        self._covering, self._instance = covering, instance
        self._clique: list[int] = []
        self._proved = 0

    def decide(self, constraints: Constraints) -> Sliced[bool]:
        """It starts again whenever the clique grows."""
        terms = min(cap for cap in (constraints.size, constraints.literals) if cap is not None)
        while terms * self._instance.literals <= _MOST_VARIABLES:
            self._clique = self._covering.clique
            for effort in super().decide(constraints):
                # Where the LP has overtaken it, SAT is unlikely to catch up.
                yield effort * (20 if self.state.lower > max(self._proved, len(self._covering.clique)) else 1)
                if self.sat.literals > _MOST_LITERALS:
                    return False
                if self._clique is not self._covering.clique:
                    break
            else:
                return True
        return False

    def clauses(self) -> Iterator[SatClause]:
        pinned = [self._instance.positives.origins[positive] for positive in self._clique]
        self.rows = list(dict.fromkeys([*pinned, *self._rows_labelled(True), *self._rows_labelled(False)]))
        yield from self.encoding.fixed
        yield from (clause for row in pinned for clause in self.encoding.pin(row))
        yield from self.encoding.hard(self.rows[len(pinned) :])

    def counterexamples(self, model: Model) -> Sliced[list[int]]:
        """Negatives that are let in, or else positives that no term can stretch to."""
        positives, negatives, terms = self._instance.positives, self._instance.negatives, self._terms(model)
        if added := dict.fromkeys(bits.lowest(rows) for term in terms if (rows := negatives.covered(term))):
            return [negatives.origins[negative] for negative in added]
        uncovered = positives.everything
        for term in terms:
            uncovered &= ~positives.covered(term)
        if self._covering.counts_literals:
            misfits = bits.members(uncovered & -uncovered)
        else:
            misfits = yield from self._stretch(terms, uncovered)
        if not misfits:
            self._covering.offer([term for term in terms if positives.covered(term)])
        return [positives.origins[positive] for positive in misfits]

    def certificate(self) -> LazyCertificate:
        covering, clique = self._covering, self._clique
        positives, negatives = self._rows_labelled(True), self._rows_labelled(False)
        return lambda: covering.exhausted(positives + sorted({*negatives, *covering.separating_rows(clique)}))()

    def conclude(self, satisfiable: bool) -> None:
        target = self.constraints.cap(self.state.measure) or 0
        if not satisfiable:
            self._proved = target + 1
            self.state.context.explain(
                lambda: (
                    f"With {counted(target, 'literal' if self._covering.counts_literals else 'term')}, the CNF for "
                    f"just {len(self._rows_labelled(True))} positive and {len(self._rows_labelled(False))} negative "
                    f"rows, of {counted(self.sat.clauses, 'clause')}, is unsatisfiable."
                )
            )

    def _rows_labelled(self, label: bool) -> list[int]:
        rows: list[int] = np.compress(self.table.labels[self.rows] == label, self.rows).tolist()
        return rows

    def _terms(self, model: Model) -> list[Cube]:
        """Where length is free, the most specific terms that split the positives as the model does."""
        if self._covering.counts_literals:
            return [bits.of(term) for term in self.encoding.terms(model)]
        groups = [self.rows[j : j + 1] if j < len(self._clique) else [] for j in range(len(self.encoding.has))]
        for row, covers in self.encoding.covers.items():
            groups[next(j for j, cover in enumerate(covers) if cover in model)].append(row)
        every_literal = bits.everything(self._instance.literals)
        return [reduce(and_, map(self.table.rows.__getitem__, group), every_literal) for group in groups]

    def _stretch(self, terms: list[Cube], uncovered: Bits) -> Sliced[list[int]]:
        """Stretch the terms, in place, over the farthest positives first. Returns a few that fit in none."""
        positives, negatives = self._instance.positives, self._instance.negatives
        if not terms:
            return [0]
        distances = np.array([positives.distances(term) for term in terms])
        nearest = distances.min(axis=0)
        misfits: list[int] = []
        most = (len(self._clique) + len(self.encoding.covers)) // _GROWTH
        for tried in range(_STRETCHES):
            if not uncovered or len(misfits) > most or (misfits and tried > 20):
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


def _all_if_cheap(side: Side, most: int) -> list[int]:
    """The rows to start with: all, if they have so few false literals that fetching them one by one takes longer."""
    false = sum(len(side.columns) - row.bit_count() for row in side.rows[: most + 2])
    return side.origins.copy() if false <= most else []
