"""SAT with a counter of the misclassified rows, for one cap at a time. It gives up where the formula is too large."""

from solverlearn.core.problem import Constraints
from solverlearn.encodings.terms import ConjunctionEncoding, TermsEncoding
from solverlearn.search.ascent import ascend
from solverlearn.search.base import Sliced, Slices, reluctant
from solverlearn.search.rules.noisy.formulas import Formulas
from solverlearn.search.sat import LazySat

_MOST_LITERALS = 4_000_000
_SECONDS_PER_LITERAL = 1e-6
_SECONDS_PER_CONFLICT = 4e-5
_HANDICAP = 2
"""SAT counts errors badly, so its effort is charged so many times."""


def search_by_sat(formulas: Formulas) -> Slices:
    table = formulas.table
    sat = LazySat(
        formulas.state, table, ConjunctionEncoding if formulas.one_term else TermsEncoding, range(table.count)
    )
    sat.conflicts = 300

    def decide(constraints: Constraints) -> Sliced[bool]:
        literals = _literals(formulas, constraints)
        if literals > _MOST_LITERALS:
            return False
        yield literals * _SECONDS_PER_LITERAL  # Paid beforehand, since encoding cannot pause.
        for effort in sat.decide(constraints):
            yield effort + sat.conflicts * _SECONDS_PER_CONFLICT
        return True

    return reluctant(ascend(formulas.state, decide), _HANDICAP)


def _literals(formulas: Formulas, constraints: Constraints) -> int:
    """Roughly, the size of the CNF: its rows, and its counters."""
    table = formulas.table
    limits = [table.positives.bit_count(), constraints.size, constraints.literals]
    terms = 1 if formulas.one_term else max(1, min(limit for limit in limits if limit is not None))
    counted = (constraints.literals or 0) + ((constraints.size or 0) if formulas.one_term else 0)
    errors = min(constraints.errors or 0, table.count)
    return terms * len(table.columns) * (table.count + 6 * counted) + 6 * errors * table.count
