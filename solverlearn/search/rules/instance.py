"""What the searches for an error-free DNF share: the covering instance, the best cover on it, and its certificates.

The instance is bit sets, without repeated rows or useless variables. A set of positives fits in one term exactly when
the variables that they all share reject every negative. So a k-term DNF is a split of the positives into k such groups.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import combinations, compress
from operator import and_, or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import bits
from solverlearn.core.bits import Bits, Words
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import Cube
from solverlearn.core.evaluation import evaluate
from solverlearn.core.expression import parts_of
from solverlearn.core.outcome import Certificate
from solverlearn.core.problem import LITERALS, SIZE, Candidate
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import formula_of, hypothesis_of, terms_in, without_idle_variables
from solverlearn.search.base import Slices, unproved
from solverlearn.search.covering.chart import Columns, TableChart
from solverlearn.search.covering.set_cover import Proof, SetCover
from solverlearn.search.state import LazyCertificate, SearchState

_FEW_LITERALS = 12
_MOST_PRODUCTS = 2_000_000_000


@dataclass(frozen=True, eq=False)
class Side:
    """The positives, or the negatives: each row's true literals, and each literal's rows."""

    rows: list[Bits]
    columns: list[Bits]
    origins: list[int]
    """Each row's index in the table."""

    @cached_property
    def row_words(self) -> Words:
        return bits.to_words(self.rows, len(self.columns))

    @cached_property
    def _lacking_words(self) -> Words:
        """The rows' false literals, with a line for each word."""
        return np.ascontiguousarray(~self.row_words.T)

    @cached_property
    def column_words(self) -> Words:
        return bits.to_words(self.columns, len(self.rows))

    @cached_property
    def everything(self) -> Bits:
        return bits.everything(len(self.rows))

    @cached_property
    def everything_words(self) -> Words:
        words: Words = bits.to_words([self.everything], len(self.rows))[0]
        return words

    def distances(self, term: Cube) -> NDArray[np.int32]:
        """For each row, how many of the term's literals it lacks."""
        words = bits.to_words([term], len(self.columns)).T
        counts: NDArray[np.int32] = np.bitwise_count(words & self._lacking_words).sum(axis=0, dtype=np.int32)
        return counts

    def covered(self, term: Cube) -> Bits:
        rows, columns = self.everything, self.columns
        if term.bit_count() > _FEW_LITERALS + len(columns) // 32:  # Then a pass over all the columns in C is quicker.
            return reduce(and_, compress(columns, bits.unpack(term, len(columns)).tobytes()), rows)
        while term and rows:
            literal = term.bit_length() - 1
            rows &= columns[literal]
            term ^= 1 << literal
        return rows


@dataclass(frozen=True, eq=False)
class Instance:
    positives: Side
    negatives: Side

    @property
    def literals(self) -> int:
        return len(self.positives.columns)

    def closure(self, group: Iterable[int]) -> Cube:
        """The literals that all these positives share."""
        term = bits.everything(self.literals)
        for positive in group:
            term &= self.positives.rows[positive]
        return term

    def facing(self, positives: Iterable[int]) -> "Instance":
        """The same instance with the negatives nearest to these positives first: they are the hardest to reject."""
        side = self.negatives
        nearness = np.zeros(len(side.rows))
        for positive in positives:
            nearness += np.exp2(-2.0 * side.distances(self.positives.rows[positive]))
        order = np.argsort(-nearness, kind="stable").tolist()
        columns = bits.select(side.columns, len(order), order)
        return replace(self, negatives=Side([side.rows[i] for i in order], columns, [side.origins[i] for i in order]))


def useful_part(table: BitTable) -> BitTable:
    """The table with one of each variable that keeps a positive and rejects a negative."""
    columns = table.columns
    useful = [v for v in bits.firsts(columns) if columns[v] & table.positives and table.negatives & ~columns[v]]
    return _with_only(table, useful)


def needed_part(table: BitTable) -> BitTable:
    """Without each variable whose work is done by others that hold on all its positives. Terms get longer, not more."""
    if len(table.columns) ** 2 * max(64, table.positives.bit_count()) > _MOST_PRODUCTS:
        return table
    true = bits.to_flags(table.columns, table.count).compress(table.labels, axis=1).astype(np.float32)
    implied = bits.from_words(bits.flags_to_words(true @ (1 - true).T == 0))
    kept = bits.everything(len(table.columns))
    for variable in np.argsort(true.sum(axis=1), kind="stable").tolist():
        others = kept & implied[variable] & ~(1 << variable)
        if not table.covered(bits.members(others)) & table.negatives & ~table.columns[variable]:
            kept ^= 1 << variable
    return _with_only(table, bits.members(kept))


def _with_only(table: BitTable, kept: list[int]) -> BitTable:
    return replace(table, variables=[table.variables[v] for v in kept], columns=[table.columns[v] for v in kept])


def instance_of(table: BitTable) -> Instance:
    def side(label: int) -> Side:
        origins = np.sort(table.merged.firsts[label, table.merged.weights[label] > 0]).tolist()
        return Side([table.rows[row] for row in origins], bits.select(table.columns, table.count, origins), origins)

    return Instance(side(1), side(0))


BRANCHING = "branching"
"""A note under this key says that some process has begun a branch-and-price tree."""
LISTED = "listed"
"""And under this one, that every maximal term is known, with good duals."""
_WORDS = {False: ("term", "positive", "negative"), True: ("clause", "negative", "positive")}


@dataclass(frozen=True)
class DualSolution:
    """Whole weights on positives, of which no term should cover more than `per_term + per_literal * length`."""

    weights: dict[int, int]
    per_term: int
    per_literal: int = 0

    @property
    def total(self) -> int:
        return sum(self.weights.values())

    def evidence(self, positives: Sequence[int]) -> dict[str, Any]:
        weights = [self.weights.get(positive, 0) for positive in positives]
        return {"weights": weights, "per_term": self.per_term, "per_literal": self.per_literal}

    def rows(self, instance: Instance) -> list[tuple[Bits, int]]:
        return [(instance.positives.rows[positive], weight) for positive, weight in self.weights.items()]


def clique_certificate(members: Sequence[int], separating: Iterable[int], flipped: bool) -> Certificate:
    """No two of the members fit in one term, since it would accept one of the separating rows."""
    part, label, other = _WORDS[flipped]
    reason = (
        f"Each of the {len(members)} {label} rows here needs a {part} of its own: "
        f"any {part} that decides two of them gets one of the {other} rows wrong."
    )
    return Certificate(tuple(sorted({*members, *separating})), reason, "clique")


def useful_table(state: SearchState) -> BitTable:
    return useful_part(state.table)


class Covering:
    """Ask for it with `state.shared(Covering)`, once the state has some cover. The table has both labels."""

    def __init__(self, state: SearchState) -> None:
        self.state = state
        self.counts_literals = state.cost == LITERALS
        self.counted = LITERALS if self.counts_literals else SIZE
        self.most_terms = state.constraints.size if self.counts_literals else None
        self._useful = state.shared(useful_table)
        self.table = self._useful if self.counts_literals else needed_part(self._useful)
        """Its variables are the instance's literals."""
        self.instance = instance_of(self.table)
        self.clique: list[int] = []
        """The largest known set of positives of which no two fit in one term."""
        place = {variable: i for i, variable in enumerate(self._useful.variables)}
        self._places = [place[variable] for variable in self.table.variables]
        self._shortened: dict[Cube, list[int]] = {}
        self._best: tuple[Candidate | None, list[Cube]] = None, []

    @property
    def upper(self) -> int:
        assert self.state.upper is not None
        return self.state.upper

    @property
    def terms(self) -> list[Cube]:
        """The best cover, whoever found it."""
        closest = self.state.closest
        assert closest is not None
        if self._best[0] is not closest:
            self._best = closest, self._terms_of(closest.concept)
        return self._best[1]

    def cost(self, terms: Sequence[Cube]) -> int:
        return sum(term.bit_count() for term in terms) if self.counts_literals else len(terms)

    def offer(self, terms: Sequence[Cube]) -> None:
        if self.cost(terms) >= self.upper:
            return
        known, upper = self._shortened, self.upper  # One cover differs from the last in a few terms.
        self._shortened = {term: known.get(term) or self._shorten(term) for term in terms}
        self.state.offer(formula_of(self._useful, list(self._shortened.values())))
        if self.upper < upper and not self.counts_literals:
            self._best = self.state.closest, list(self._shortened)

    def prove_by_clique(self, members: list[int]) -> None:
        def certificate() -> Certificate:
            rows = [self.instance.positives.origins[member] for member in members]
            return clique_certificate(rows, self.separating_rows(members), self.table.flipped)

        self.clique = members
        self.state.prove(SIZE, len(members), certificate)

    def prove_by_duals(self, lower: int, duals: DualSolution) -> None:
        (part, label, _), origins = self._words, self.instance.positives.origins

        def certificate() -> Certificate:
            reason = f"The {label} rows here can be weighted so that so few {part}s cannot carry the whole weight."
            rows = [*map(origins.__getitem__, duals.weights), *self.instance.negatives.origins]
            return Certificate(tuple(sorted(rows)), reason, "weights", duals.evidence(sorted(duals.weights)))

        self.state.prove(self.counted, lower, certificate)

    def prove_by_tree(
        self, lower: int, evidence: Callable[[], dict[str, Any] | None], positives: Sequence[int]
    ) -> None:
        """Branch and price found no cover. All the positives come hardest first, in case its tree was not kept."""
        rows = [*map(self.instance.positives.origins.__getitem__, positives), *self.instance.negatives.origins]

        def certificate() -> Certificate:
            word, tree = self.exhausted(rows)(), evidence()
            return word if tree is None else replace(word, kind="branch-and-price", evidence=tree)

        self.state.prove(SIZE, lower, certificate, "branch and price")

    def cover_by(
        self, listed: Sequence[Cube], first: Sequence[int], duals: DualSolution, target: int | None = None
    ) -> Slices:
        """Look for a better cover among the listed terms and the best cover's, starting with the `first` positives.

        With a target, the listed terms are all that the duals leave to a cover within it, and so the bound is proved.
        """
        positives, longest_first = self.instance.positives, sorted([*listed, *self.terms], key=int.bit_count)[::-1]
        shortest = {positives.covered(term): term for term in longest_first}
        terms = list(shortest.values())
        columns = Columns(list(shortest), [term.bit_count() for term in terms], self.counted, self.most_terms)

        def offer(chosen: list[int]) -> None:
            if reduce(or_, map(columns.covers.__getitem__, chosen), 0) == positives.everything:
                self.offer([terms[column] for column in chosen])

        def certificate(proof: Proof, rows: Sequence[int]) -> Certificate:
            named = sorted({*(rows[row] for row in proof.rows), *duals.weights})
            word = self.exhausted([*map(positives.origins.__getitem__, named), *self.instance.negatives.origins])()
            if (evidence := columns.evidence(proof, rows, named)) is None:
                return word
            return replace(word, kind="listing", evidence=evidence | {"duals": duals.evidence(named)})

        def prove(cover: SetCover, rows: Sequence[int]) -> None:
            if target is not None:
                self.state.prove(self.counted, min(cover.lower, target + 1), partial(certificate, cover.proof(), rows))

        enough = math.inf if target is None else target + 1
        chart = TableChart(self.state, columns, positives.everything, first, offer, prove, enough)
        return chart.solve(self.state.deadline)

    def exhausted(self, rows: Sequence[int]) -> LazyCertificate:
        part, label, other = self._words
        reason = f"However the {label} rows here are shared among so few {part}s, one gets a {other} row wrong."
        return unproved(reason, rows)

    def separating_rows(self, clique: Sequence[int]) -> list[int]:
        """A few negative rows of the table that make every two members conflict."""
        chosen, negatives = 0, self.instance.negatives
        for pair in combinations(clique, 2):
            accepted = negatives.covered(self.instance.closure(pair))
            if not accepted & chosen:
                chosen |= accepted & -accepted
        return [negatives.origins[negative] for negative in bits.members(chosen)]

    @property
    def _words(self) -> tuple[str, str, str]:
        return _WORDS[self.table.flipped]

    def _shorten(self, term: Cube) -> list[int]:
        return without_idle_variables(self._useful, [self._places[literal] for literal in bits.members(term)])

    def _terms_of(self, concept: Concept) -> list[Cube]:
        """Where length is free or a literal is foreign, each term becomes all the literals that its positives share.

        A term without any, as a start may have, is then left out.
        """
        table = self.table
        if self.counts_literals and (terms := terms_in(table, hypothesis_of(concept, table))) is not None:
            return list(map(bits.of, terms))
        groups = (evaluate(t, table.sample.frame) & table.positives for t in parts_of(hypothesis_of(concept, table)))
        return [
            bits.of(v for v, column in enumerate(table.columns) if column & group == group) for group in groups if group
        ]
