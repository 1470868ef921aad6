"""SAT in turns with the other searches, for one cap at a time. It gives up where the formula is too large."""

from itertools import takewhile

from solverlearn.core import bits
from solverlearn.core.problem import ERRORS, SIZE, Constraints, RuleConstraint
from solverlearn.encodings.terms import TermsEncoding
from solverlearn.search.base import Sliced, Slices, reluctant, unproved
from solverlearn.search.deepening import ascend
from solverlearn.search.sat import Encoder, LazySat
from solverlearn.search.state import SearchState
from solverlearn.solvers.sat import Sat

_MOST_LITERALS = 4_000_000
_LAZY_ROWS = 20
_SECONDS_PER_LITERAL = 1e-6
_SECONDS_PER_CONFLICT = 4e-5
_HANDICAP = 2
"""SAT counts errors badly, so its effort is charged so many times."""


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

    def search() -> Slices:
        # Raising a cap on literals never shows that the constraints leave no formula at all.
        if state.problem.demands and state.measure not in (SIZE, ERRORS):
            yield from takewhile(lambda _: state.incumbent is None, decide(state.constraints))
        yield from ascend(state, decide)

    return reluctant(search(), _HANDICAP)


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
