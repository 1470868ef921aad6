"""Lazy SAT for formulas of rules, one cap at a time and in turns with the other searches.

For a smallest DNF, the rows of a clique are pinned to the first terms. The encoding is that of Kamath, Karmarkar,
Ramakrishnan and Resende, "A continuous approach to inductive inference", Mathematical Programming 57, 1992. Pinning a
clique breaks the symmetry among terms, as it does in graph colouring.
"""

from collections.abc import Iterator
from functools import partial, reduce
from itertools import takewhile
from operator import and_

import numpy as np

from solverlearn.core import bits
from solverlearn.core.bits import Bits
from solverlearn.core.cubes import Cube
from solverlearn.core.phrases import counted
from solverlearn.core.problem import ERRORS, SIZE, Constraints, RuleConstraint
from solverlearn.encodings.terms import TermsEncoding, implied_neighbours
from solverlearn.encodings.variables import Model, SatClause
from solverlearn.search.base import Sliced, Slices, unproved
from solverlearn.search.deepening import ascend
from solverlearn.search.rules.instance import Covering, Side
from solverlearn.search.sat import Encoder, LazySat
from solverlearn.search.state import LazyCertificate, SearchState
from solverlearn.solvers.sat import Sat

_STRETCHES = 300
_GROWTH = 5
_FEW_POSITIVE_LITERALS = 1_000
_FEW_NEGATIVE_LITERALS = 3_000
_MOST_VARIABLES = 400_000
_MOST_PINNED_LITERALS = 6_000_000


def search_by_pinned_sat(state: SearchState) -> Slices:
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
                if self.sat.literals > _MOST_PINNED_LITERALS:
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


_MOST_LITERALS = 4_000_000
_LAZY_ROWS = 20
_SECONDS_PER_LITERAL = 1e-6
_SECONDS_PER_CONFLICT = 4e-5


def search_by_sat(encode: Encoder, one_term: bool, state: SearchState) -> Slices:
    table = state.table
    sat = LazySat(state, table, encode, () if state.constraints.errors == 0 else range(table.count))
    sat.conflicts = 300

    def decide(constraints: Constraints) -> Sliced[bool]:
        if not one_term and (constraints.size or 0) > table.positives.bit_count() + state.problem.required:
            constraints = constraints.capped(SIZE, None)  # No positive needs a second term, so a "no" is final.
        literals = _literals(state, one_term, constraints)
        if literals > _MOST_LITERALS:
            return False
        literals += _support_literals(state) * min(1 if constraints.size is None else constraints.size, table.count)
        yield literals * _SECONDS_PER_LITERAL  # Paid beforehand, since encoding cannot pause.
        for effort in sat.decide(constraints):
            yield effort + sat.conflicts * _SECONDS_PER_CONFLICT
        return True

    # Raising a cap on literals never shows that the constraints leave no formula at all.
    if state.problem.demands and state.measure not in (SIZE, ERRORS):
        yield from takewhile(lambda _: state.incumbent is None, decide(state.constraints))
    yield from ascend(state, decide)


def cover_each_positive(encode: Encoder, state: SearchState) -> Slices:
    """Some formula fits just if each positive has an allowed rule that holds on it and on no negative."""
    yield _support_literals(state) * _SECONDS_PER_LITERAL
    if state.incumbent is not None:
        return
    table, further = state.table, tuple(each for each in state.constraints.further if isinstance(each, RuleConstraint))
    encoding = encode(table, Constraints(size=state.problem.required + 1, further=further))
    assert isinstance(encoding, TermsEncoding)
    sat, negatives, rules = Sat(state.deadline), list[int](), []
    sat.add(encoding.clauses(()))
    missed = table.positives
    while missed and state.incumbent is None:
        row = bits.lowest(missed)
        demands, definitions = encoding.group(row)
        sat.add(definitions)
        while demands:
            if not sat.satisfiable(demands[0]):
                reason = "Every rule that the constraints allow gets one of these rows wrong."
                state.refute(unproved(reason, [row, *negatives]))
                return
            (term,) = encoding.terms(sat.model())
            yield 1e-4 + _SECONDS_PER_LITERAL * encoding.variables.count
            if not (accepted := table.covered(term) & table.negatives):
                rules.append(encoding.shortened(term))
                missed &= ~table.covered(rules[-1])
                break
            negatives.append(bits.lowest(accepted))
            sat.add(encoding.hard(negatives[-1:]))
        missed &= ~(1 << row)
    if not missed:
        state.offer(encoding.formula(rules))


def _support_literals(state: SearchState) -> int:
    """Roughly, what counting one term's support adds to the CNF. It speaks of all rows, even where they join lazily."""
    table, grammar = state.table, state.problem.grammar
    return table.count * (len(table.columns) + min(table.count, 3_000)) if grammar and grammar.support else 0


def _literals(state: SearchState, one_term: bool, constraints: Constraints) -> int:
    """Roughly, the size of the CNF: its rows, and its counters."""
    table, cost = state.table, state.measure
    limits = [table.positives.bit_count(), constraints.size, constraints.literals]
    errors, counted = constraints.errors or 0, (constraints.literals or 0) + (constraints.size or 0) * one_term
    if cost.errors and cost.literals and (cap := constraints.cap(cost)) is not None:
        limits.append(1 + cap // cost.literals)
        errors, counted = cap // cost.errors, min(50, cap // cost.literals)
    terms = 1 if one_term else max(1, min(limit for limit in limits if limit is not None))
    rows = min(table.count, _LAZY_ROWS) if constraints.errors == 0 else table.count
    return int(terms * len(table.columns) * (rows + 6 * counted) + 6 * min(errors, table.count) * table.count)
