"""Which searches for rules there are, what each supports, and when it joins in.

Those that need no compiler start alone, since they settle most problems.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from solverlearn.core.problem import (
    ERRORS,
    LITERALS,
    PENALISED,
    SIZE,
    Candidate,
    Constraint,
    CostCap,
    Problem,
    RuleConstraint,
)
from solverlearn.encodings.terms import ConjunctionEncoding, TermsEncoding
from solverlearn.search.base import LAST, Search, Slices, allows_errors, error_free
from solverlearn.search.contradictions import CONTRADICTIONS, by_majority
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.rules.annealing import search_by_annealing
from solverlearn.search.rules.branch_and_price import search_by_lp
from solverlearn.search.rules.column_bounds import (
    begin_with_the_given,
    find_an_uncovered_row,
    grow_a_clique,
    short_rules,
)
from solverlearn.search.rules.column_generation import bound_by_balance, search_by_literal_lp
from solverlearn.search.rules.conflict_graph import explain_clique, grow_cliques, search_by_colouring
from solverlearn.search.rules.conjunctions import eliminate, shorten
from solverlearn.search.rules.fewest_errors import BEFORE_COMPILED, branch_and_bound
from solverlearn.search.rules.greedy_cover import cover_greedily, memorise, polish
from solverlearn.search.rules.growth import search_locally
from solverlearn.search.rules.instance import BRANCHING, LISTED
from solverlearn.search.rules.listing import bound_by_listing, cover_by_weighting
from solverlearn.search.rules.rule_induction import (
    Formulas,
    or_of_terms,
    search_greedily,
    single_term,
    winners_of,
    winners_table,
)
from solverlearn.search.rules.rule_sat import cover_each_positive, search_by_pinned_sat, search_by_sat
from solverlearn.search.rules.single_rule import bound_by_single_rules
from solverlearn.search.sat import SatSolver
from solverlearn.search.state import LazyCertificate, LowerBound, News, SearchState

_BEFORE_KERNELS = 0.4
_BEFORE_SAMPLING = 1.0
_BEFORE_HELPING = 1.6
_BEFORE_BOUNDING = 0.11
_NARROW_GAP = 2
_MOST_WORKERS = 7
_LP = "covering LP"
_TINY_ROWS = 24
"""With errors allowed, so few rows are left to the route's solver."""


def is_beyond_covering(problem: Problem) -> bool:
    """What is left to the route's own SAT solver."""
    return not _is_covering(problem)


def _is_covering(problem: Problem) -> bool:
    """Whether the covering searches settle it: no error is allowed, and no earlier cost has capped the literals."""
    plain = problem.cost in (None, SIZE, LITERALS, ERRORS) and not problem.constraints.further
    return plain and error_free(problem) and problem.constraints.literals is None


def _counts_terms(problem: Problem) -> bool:
    return _is_covering(problem) and problem.cost in (None, SIZE)


def _counts_literals(problem: Problem) -> bool:
    return _is_covering(problem) and problem.cost == LITERALS


def _gap_is_narrow(state: SearchState) -> bool:
    return (state.upper or 0) - state.lower <= _NARROW_GAP


def _yielding_to_the_proof(state: SearchState) -> float:
    """Within a narrow gap the cover is likely the best already, and the cores are better spent on the proof."""
    return (100 if BRANCHING in state.notes else 20) if _gap_is_narrow(state) else 1


def _yielding_until_listed(state: SearchState) -> float:
    """Once the LP has left a narrow gap without the list, the list is hardly worth making."""
    return 1 if LISTED in state.notes else _yielding_to_the_proof(state)


def _at_a_tree(state: SearchState) -> float:
    """A second copy of the LP helps only when there is about to be a branch-and-price tree to share."""
    lp_has_spoken = any(bound.search == _LP for bound in state.bounds)
    return 0 if BRANCHING in state.notes or (lp_has_spoken and _gap_is_narrow(state)) else LAST


def _counting_badly(state: SearchState) -> float:
    """SAT is slow to count errors."""
    return 2


def _never(state: SearchState) -> float:
    return LAST


def _sat_with_errors(formulas: Formulas) -> Slices:
    encode = ConjunctionEncoding if formulas.one_term else TermsEncoding
    return search_by_sat(encode, formulas.one_term, formulas.state)


def _in_the_grammar(constraint: Constraint) -> bool:
    return isinstance(constraint, RuleConstraint | CostCap)


def _is_not_tiny(problem: Problem) -> bool:
    return len(problem.sample) > _TINY_ROWS


def _may_leave_a_row_uncovered(problem: Problem) -> bool:
    return error_free(problem) and _is_not_tiny(problem) and problem.grammar is not None and not problem.grammar.single


def _may_have_a_clique(problem: Problem) -> bool:
    grammar = problem.grammar
    return _counts_terms(problem) and grammar is not None and not (grammar.single or grammar.longest)


def _bounds_errors(problem: Problem) -> bool:
    return short_rules(problem) is not None and (problem.cost is None or problem.cost.errors > 0)


def _is_worth_turns(problem: Problem) -> bool:
    """A few rows are left to the route's solver; but SAT alone is slow to find a cheap formula even there."""
    return _is_not_tiny(problem) or (problem.cost is not None and problem.cost.name == PENALISED)


def _is_worth_annealing(problem: Problem) -> bool:
    """Whether it is so beside the searches on bits. For an exact fit without constraints, those do better."""
    return _is_worth_turns(problem) and (allows_errors(problem) or bool(problem.demands))


def _until_the_table(unless: Callable[[Problem], object] = lambda problem: False) -> Callable[[SearchState], float]:
    """The handicap of a search on columns that leaves its job to those on bits as soon as they can run."""
    return lambda state: 1 if state.table_effort or unless(state.problem) else math.inf


def with_column_searches(on_bits: Iterable[Search], keep_constraints: bool) -> tuple[Search, ...]:
    """They read the sample's own columns and the problem's grammar, so they serve every class of rules."""
    search = partial(Search, on_columns=True, honours=lambda each: keep_constraints and _in_the_grammar(each))
    for_constraints = _until_the_table(unless=lambda problem: problem.demands)
    for_noise = _until_the_table(unless=_is_worth_annealing)

    def for_each_rule(state: SearchState) -> float:
        """One rule bounds several only weakly."""
        return for_noise(state) * (short_rules(state.problem) or (1, 1))[0]

    return (
        search("given rules", begin_with_the_given, handicap=for_constraints),
        search(CONTRADICTIONS.name, CONTRADICTIONS.run, handicap=_until_the_table()),
        *on_bits,
        search(
            "uncovered row", find_an_uncovered_row, _may_leave_a_row_uncovered, patience=1.0, handicap=for_constraints
        ),
        search("clique", grow_a_clique, _may_have_a_clique, patience=0.05, handicap=_until_the_table()),
        search("annealing", search_by_annealing, after=BEFORE_COMPILED, handicap=for_noise),
        search("single rules", bound_by_single_rules, _bounds_errors, after=_BEFORE_BOUNDING, handicap=for_each_rule),
    )


def constrained_searches(solver: SatSolver) -> tuple[Search, ...]:
    """The searches on bits for the problems that suit this solver: those with constraints on rules, or a penalty."""

    def asks_for_a_fit(problem: Problem) -> bool:
        return solver.suits(problem) and _is_not_tiny(problem) and error_free(problem)

    def takes_turns(problem: Problem) -> bool:
        return solver.suits(problem) and _is_worth_turns(problem)

    return (
        replace(CONTRADICTIONS, suits=solver.suits, honours=_in_the_grammar),
        Search("rule by rule", partial(cover_each_positive, solver.encode), asks_for_a_fit, solver.expresses),
        Search(
            "SAT", partial(search_by_sat, solver.encode, False), takes_turns, solver.expresses, handicap=_counting_badly
        ),
    )


def _on(
    formulas: Callable[[SearchState], Formulas], run: Callable[[Formulas], Slices | None], state: SearchState
) -> Slices | None:
    shared = state.shared(formulas)
    return run(shared) if state.table.columns and not state.closed else None


def _noisy_searches(formulas: Callable[[SearchState], Formulas]) -> tuple[Search, ...]:
    def large(problem: Problem) -> bool:
        return allows_errors(problem) and _is_not_tiny(problem)

    return (
        Search("greedy growth", partial(_on, formulas, search_greedily), allows_errors),
        Search("branch and bound", partial(_on, formulas, branch_and_bound), large),
        Search("SAT with errors", partial(_on, formulas, _sat_with_errors), large, handicap=_counting_badly),
    )


DNF_SEARCHES: tuple[Search, ...] = (
    CONTRADICTIONS,
    Search(
        "fewest terms first",
        lambda state: any_within_the_cap(DNF_SEARCHES, state),
        lambda p: _is_covering(p) and not _counts_terms(p),
    ),
    Search("greedy cover", cover_greedily, _counts_terms),
    Search("shortening", polish, _counts_literals),
    Search("clique", grow_cliques, _counts_terms),
    Search("pinned SAT", search_by_pinned_sat, lambda p: _counts_terms(p) or _counts_literals(p)),
    Search("tabu colouring", search_by_colouring, _counts_terms, after=_BEFORE_KERNELS / 2, patience=0.2),
    Search(
        "listing", bound_by_listing, _counts_terms, after=_BEFORE_KERNELS, patience=1.0, handicap=_yielding_until_listed
    ),
    Search(
        "row weighting",
        cover_by_weighting,
        _counts_terms,
        after=_BEFORE_SAMPLING,
        patience=3.0,
        handicap=_yielding_to_the_proof,
    ),
    Search("balanced weights", bound_by_balance, _counts_terms, after=_BEFORE_KERNELS, workers=1, helps_after=_never),
    Search(_LP, search_by_lp, _counts_terms, after=_BEFORE_KERNELS, workers=1, helps_after=_at_a_tree),
    Search(
        "local search",
        search_locally,
        _counts_terms,
        after=_BEFORE_KERNELS,
        workers=_MOST_WORKERS,
        helps_after=lambda state: _BEFORE_HELPING,
    ),
    Search("literal LP", search_by_literal_lp, _counts_literals, after=_BEFORE_KERNELS, workers=1, helps_after=_never),
    Search("clique", explain_clique, _counts_terms, polishes=True),
    Search("polishing", polish, _is_covering, polishes=True),
    Search(
        "majority",
        lambda state: fit_the_majority(DNF_SEARCHES, state),
        lambda p: bool(p.constraints.errors) and p.cost != ERRORS,
    ),
    *_noisy_searches(or_of_terms),
)
"""Those that have had equal effort go in this order, and so are their kernels compiled: pricing, the slowest, is early.

The greedy cover must precede all that use `Covering`.
"""
TEXTBOOK_SEARCHES = (CONTRADICTIONS, Search("greedy cover", cover_greedily, lambda p: p.cost is not None))
"""For a plain SAT encoding, which should have something to return if time runs out."""
MEMORISING_SEARCHES = (CONTRADICTIONS, Search("memorising", memorise))

ELIMINATION = Search("elimination", eliminate)
CONJUNCTION_SEARCHES = (ELIMINATION, Search("set cover", shorten, error_free), *_noisy_searches(single_term))


def any_within_the_cap(searches: Sequence[Search], state: SearchState) -> None:
    """Before anything else is minimised under a cap on the terms, the searches for few terms must meet that cap."""
    if state.incumbent is None:
        inner = state.prerequisite = state.subproblem(replace(state.problem, objective=()), state.table)

        def pass_on(news: News) -> None:
            if isinstance(news, Candidate):
                state.receive(news)
            elif news is inner.refutation:
                state.receive(news._replace(value=None))

        inner.listeners.append(pass_on)
        run_portfolio(searches, inner)


def fit_the_majority(searches: Sequence[Search], state: SearchState) -> None:
    """With no error to spare beyond the unavoidable ones, this is an error-free problem on the rows that outvote."""
    merged, cap = state.table.merged, state.constraints.errors or 0
    margins = abs(merged.margins[merged.margins != 0])
    if not len(margins) or cap >= merged.unavoidable + margins.min():
        return
    table, rows = state.shared(winners_table), winners_of(state.table)
    inner = state.subproblem(replace(state.problem.capped(ERRORS, 0), sample=table.sample), table)

    def lifted(certificate: LazyCertificate) -> LazyCertificate:
        return lambda: by_majority(certificate(), state.table, rows)

    def pass_on(news: News) -> None:
        if isinstance(news, Candidate):
            state.offer_concept(news.concept, news.search)
        elif isinstance(news, LowerBound):
            state.receive(news._replace(certificate=lifted(news.certificate)))

    if state.incumbent is not None:
        inner.offer_concept(state.incumbent.concept, state.incumbent.search)
    inner.listeners.append(pass_on)
    run_portfolio(searches, inner)
