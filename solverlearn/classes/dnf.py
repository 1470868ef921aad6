"""DNF and CNF, with or without a bound on the number of terms or clauses."""

from dataclasses import dataclass
from functools import partial

from solverlearn.classes.base import Capacity, ConceptClass, Quantity, Route, Seedbed, all_functions, log_terms
from solverlearn.classes.conjunctions import KCNF, KDNF
from solverlearn.classes.normal_forms import AndOfClauses, NormalForm, NormalFormClass, OrOfTerms
from solverlearn.classes.rule_route import rule_route
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import CUBES, BooleanFunction
from solverlearn.core.deadline import Deadline
from solverlearn.core.problem import SIZE, Grammar, Problem
from solverlearn.core.sample import Sample
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import TermsEncoding
from solverlearn.reductions.base import Reduction
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements, DeMorgan, Inclusion, Polarity
from solverlearn.search.cubes.primes import explain_chart
from solverlearn.search.cubes.searches import CUBE_SEARCHES, CubeSolver, made_sparse
from solverlearn.search.rules import searches
from solverlearn.search.sat import SatSolver

_LITERALS = Binarise().then(AppendComplements())
_FLIPPED = _LITERALS.then(DeMorgan())


_SOLVER = SatSolver(TermsEncoding, size_per_row=1, suits=searches.is_beyond_covering)
_TEXTBOOK = SatSolver(partial(TermsEncoding, plain=True), size_per_row=1, lazy=False)


def _exact_routes(reduction: Reduction[Sample, BitTable], grammar: Grammar) -> tuple[Route, Route]:
    return (
        rule_route("sat", reduction, _SOLVER, searches.DNF_SEARCHES, grammar),
        Route("sat-plain", reduction, _TEXTBOOK, searches.TEXTBOOK_SEARCHES),
    )


def _memorising_route(reduction: Reduction[Sample, BitTable]) -> Route:
    return Route("memorize", reduction, _SOLVER, searches.MEMORISING_SEARCHES, exact=False, simplifies=False)


def _checking_seconds(problem: Problem) -> float:
    """A large cover takes a while to tidy and check, in proportion to the marks of the function's own."""
    function = problem.sample
    assert isinstance(function, BooleanFunction)
    return 3e-5 * len(function.outputs) * sum(len(cover or ()) for cover in (function.on, function.off))


class _TwoLevel(NormalFormClass):
    def route_for_cubes(self) -> Route:

        return Route(
            CUBES,
            Polarity(self.form is OrOfTerms),
            CubeSolver(),
            CUBE_SEARCHES,
            finishing_seconds=_checking_seconds,
            brings_evidence=True,
            explains=explain_chart,
        )

    def simplify(self, concept: Concept, sample: Sample, deadline: Deadline) -> Concept:
        if not isinstance(sample, BooleanFunction):
            return super().simplify(concept, sample, deadline)
        if not (concept.outputs and isinstance(concept, NormalForm)):
            return concept

        function = sample if self.form is OrOfTerms else sample.complement()
        return concept.from_cover(made_sparse(function, concept.cover(sample), deadline), sample)


class _AnyCount(_TwoLevel):
    def capacity(self, n: int) -> Capacity:
        return all_functions(n)

    def plant(self, bed: Seedbed, size: int | None) -> Concept:
        return self._concept(bed.groups(size or 3))


class DNF(_AnyCount):
    """An OR of any number of terms. Unless told otherwise, it is learned with the fewest."""

    name = "dnf"
    summary = "OR of any number of terms"
    form = OrOfTerms
    default_objective = (SIZE,)

    def routes(self) -> tuple[Route, ...]:
        return *_exact_routes(_LITERALS, self.grammar), _memorising_route(_LITERALS)


class CNF(_AnyCount):
    """An AND of any number of clauses. Unless told otherwise, it is learned with the fewest."""

    name = "cnf"
    summary = "AND of any number of clauses"
    form = AndOfClauses
    default_objective = (SIZE,)

    def routes(self) -> tuple[Route, ...]:
        return *_exact_routes(_FLIPPED, self.grammar), _memorising_route(_FLIPPED)


@dataclass(frozen=True)
class _BoundedCount(_TwoLevel):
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
        route = larger.route(None)
        reduction = Inclusion(self.title, larger.title).then(route.reduction)
        return Route(
            "reduction", reduction, route.solver, (searches.ELIMINATION,), exact=False, outputs=larger, returns=True
        )


class KTermDNF(_BoundedCount):
    """An OR of at most k terms of any length. Finding a consistent one is NP-hard from k = 2."""

    name = "k-term-dnf"
    summary = "OR of at most k terms of any length"
    form = OrOfTerms

    def routes(self) -> tuple[Route, ...]:
        return *_exact_routes(_LITERALS, self.grammar), self._improper_route(KCNF(self.k))


class KClauseCNF(_BoundedCount):
    """An AND of at most k clauses of any length."""

    name = "k-clause-cnf"
    summary = "AND of at most k clauses of any length"
    form = AndOfClauses

    def routes(self) -> tuple[Route, ...]:
        return *_exact_routes(_FLIPPED, self.grammar), self._improper_route(KDNF(self.k))
