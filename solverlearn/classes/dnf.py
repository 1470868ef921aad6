"""DNF and CNF, with or without a bound on the number of terms or clauses."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from solverlearn.checking.covers import is_clique, no_term_outweighs
from solverlearn.classes.base import ConceptClass, Problem, Route
from solverlearn.classes.bounded_width import KCNF, KDNF
from solverlearn.classes.capacity import Capacity, Quantity, all_functions, log_terms
from solverlearn.classes.clashes import outvoted, settle_clashes
from solverlearn.classes.elimination import CONJUNCTION, eliminate
from solverlearn.classes.normal_forms import AndOfClauses, NormalFormClass, OrOfTerms
from solverlearn.classes.planting import Seedbed
from solverlearn.classes.saved import typed
from solverlearn.core import bits, limits
from solverlearn.core.board import Board, Caps, Goal
from solverlearn.core.concept import Concept
from solverlearn.core.sample import Sample
from solverlearn.core.tables import BitTable
from solverlearn.cover.search import offer_greedy, search_cover
from solverlearn.encoding.terms import TermsEncoding, formula_of
from solverlearn.reductions.base import Reduction
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements, DeMorgan, Inclusion

_LITERALS = Binarise().then(AppendComplements())
_FLIPPED = _LITERALS.then(DeMorgan())


def memorise(table: BitTable, board: Board) -> None:
    """One term for each positive, holding every literal that is true on it."""
    positives = [table.rows[row] for row in bits.members(table.positives)]
    rows = [positives[first] for first in bits.firsts(positives)]
    literals = sum(row.bit_count() for row in rows)
    limits.require(literals, limits.ENCODING_LITERALS // 10, "memorised literals")
    pairs = len(table.columns) // 2
    board.offer(formula_of(table, [sorted(bits.members(row), key=lambda v: v % pairs) for row in rows]))


def greedy_answer(table: BitTable, board: Board) -> None:
    """Give a minimising search something to return if time runs out."""
    if board.goal is not None:
        offer_greedy(table, board, outvoted(table))


def check_clique(table: BitTable, evidence: Mapping[str, Any], caps: Caps) -> bool:
    members = bits.members(table.positives)
    too_many = caps.size is not None and len(members) > caps.size
    return caps.errors == 0 and too_many and is_clique(table.columns, table.negatives, members)


def check_weights(table: BitTable, evidence: Mapping[str, Any], caps: Caps) -> bool:
    """If no term carries more than its allowance, then terms within the caps cannot carry the whole weight."""
    weights = dict(zip(bits.members(table.positives), evidence["weights"], strict=True))
    per_term, per_literal = evidence["per_term"], evidence["per_literal"]
    if caps.errors != 0 or min(typed(number, int) for number in [per_term, per_literal, *weights.values()]) < 0:
        return False
    if (per_term and caps.size is None) or (per_literal and caps.literals is None):
        return False
    affordable = per_term * (caps.size or 0) + per_literal * (caps.literals or 0)
    return sum(weights.values()) > affordable and no_term_outweighs(
        table.columns, table.negatives, weights, per_term, per_literal
    )


_COVER = Problem(TermsEncoding, {"clique": check_clique, "weights": check_weights}, enough_size=lambda rows: rows)
_TEXTBOOK = Problem(partial(TermsEncoding, plain=True), enough_size=lambda rows: rows)


def _exact_routes(reduction: Reduction[Sample, BitTable]) -> tuple[Route, Route]:
    def noisy(table: BitTable, board: Board) -> None:
        if board.caps.errors != 0:
            from solverlearn.cover.noisy.search import search_noisy

            search_noisy(table, board, outvoted(table))

    return (
        Route("sat", reduction, _COVER, (settle_clashes, search_cover, noisy)),
        Route("sat-plain", reduction, _TEXTBOOK, (settle_clashes, greedy_answer), lazy=False),
    )


def _memorising_route(reduction: Reduction[Sample, BitTable]) -> Route:
    return Route("memorize", reduction, _COVER, (settle_clashes, memorise), exact=False, simplifies=False)


class _AnyCount(NormalFormClass):
    def capacity(self, n: int) -> Capacity:
        return all_functions(n)

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        return self._concept(bed.groups(size or 3))


class DNF(_AnyCount):
    """An OR of any number of terms. Unless told otherwise, it is learned with the fewest."""

    name = "dnf"
    summary = "OR of any number of terms"
    form = OrOfTerms
    default_goals = (Goal.SIZE,)

    def routes(self) -> tuple[Route, ...]:
        return *_exact_routes(_LITERALS), _memorising_route(_LITERALS)


class CNF(_AnyCount):
    """An AND of any number of clauses. Unless told otherwise, it is learned with the fewest."""

    name = "cnf"
    summary = "AND of any number of clauses"
    form = AndOfClauses
    default_goals = (Goal.SIZE,)

    def routes(self) -> tuple[Route, ...]:
        return *_exact_routes(_FLIPPED), _memorising_route(_FLIPPED)


@dataclass(frozen=True)
class _BoundedCount(NormalFormClass):
    k: int

    @property
    def size_limit(self) -> int:
        return self.k

    def capacity(self, n: int) -> Capacity:
        each, formula = log_terms(n)
        return Capacity(Quantity(self.k * each, f"k * {formula}"))

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        return self._concept(bed.groups(size or self.k))

    def _improper_route(self, larger: ConceptClass) -> Route:
        reduction = larger.route(None).reduction.then(Inclusion(self.title, larger.title))
        return Route("reduction", reduction, CONJUNCTION, (eliminate,), exact=False, outputs=larger)


class KTermDNF(_BoundedCount):
    """An OR of at most k terms of any length. Finding a consistent one is NP-hard from k = 2."""

    name = "k-term-dnf"
    summary = "OR of at most k terms of any length"
    form = OrOfTerms

    def routes(self) -> tuple[Route, ...]:
        return *_exact_routes(_LITERALS), self._improper_route(KCNF(self.k))


class KClauseCNF(_BoundedCount):
    """An AND of at most k clauses of any length."""

    name = "k-clause-cnf"
    summary = "AND of at most k clauses of any length"
    form = AndOfClauses

    def routes(self) -> tuple[Route, ...]:
        return *_exact_routes(_FLIPPED), self._improper_route(KDNF(self.k))
