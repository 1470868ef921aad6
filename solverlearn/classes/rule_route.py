"""The one route of the classes of rules: searches on the sample's columns, and others on a table of bits."""

import math
from collections.abc import Sequence
from functools import partial

from solverlearn.classes.base import Route, Variant
from solverlearn.core import limits
from solverlearn.core.column import Kind
from solverlearn.core.problem import ERRORS, Grammar, Problem
from solverlearn.core.sample import Sample
from solverlearn.core.tables import BitTable
from solverlearn.encodings.terms import RulesEncoding
from solverlearn.reductions.base import Reduction
from solverlearn.reductions.binarise import Binarise
from solverlearn.reductions.boolean import AppendComplements, AppendConstants, DeMorgan
from solverlearn.reductions.literals import gaps
from solverlearn.search.base import Search
from solverlearn.search.rules.searches import constrained_searches, with_column_searches
from solverlearn.search.sat import SatSolver

NOISY_BITS = 20_000_000
"""Beyond this, the searches on bits prove next to nothing where errors are allowed, and only take time."""
_SECONDS_A_VARIABLE, _SECONDS_A_BIT = 8e-6, 3e-9
_LEAST_TO_DEFER = 0.6
"""A table that is built sooner is not worth the wait for a kernel."""
_BITS_A_CELL = 64
"""What the searches on columns keep of each cell."""


def rule_route(
    name: str, reduction: Reduction[Sample, BitTable], solver: SatSolver, searches: Sequence[Search], grammar: Grammar
) -> Route:
    """A route with these searches on bits, those on columns, and for several rules all that constraints need."""
    variants: tuple[Variant, ...] = ()
    if not grammar.single:
        # Under constraints every threshold counts: one inside a run of negatives may give a rule its support.
        literals = Binarise(every_cut=True).then(AppendComplements())
        if grammar.clauses:
            literals = literals.then(DeMorgan())
        if grammar.shortest:  # Without an empty rule, only a threshold at a column's end reaches every row.
            literals = literals.then(AppendConstants(True, both_ways=True))
        applies = partial(_is_constrained, solver)
        keeping = SatSolver(partial(RulesEncoding, grammar), size_per_row=1, suits=applies)
        variants = (Variant(applies, literals, keeping),)
        searches = (*searches, *constrained_searches(keeping))
    portfolio = with_column_searches(searches, keep_constraints=not grammar.single)
    return Route(name, reduction, solver, portfolio, variants=variants, table_effort=partial(_table_effort, grammar))


def _is_constrained(solver: SatSolver, problem: Problem) -> bool:
    """Whether it takes the encoding that knows the grammar to keep what the problem demands."""
    return not all(map(solver.expresses, problem.demands)) and all(map(RulesEncoding.expresses, problem.demands))


def _table_effort(grammar: Grammar, problem: Problem) -> float:
    """The effort of building a column of bits for each variable: 0 if that is cheap, and infinite if it is in vain."""
    sample, caps, columns = problem.sample, problem.constraints, problem.sample.frame.columns
    eliminates = caps.errors == 0 and not problem.demands and (grammar.single or grammar.longest)
    if eliminates and (grammar.longest or grammar.closed):  # No search on columns could say "none".
        return 0
    width = 1 if problem.demands else grammar.longest or 1
    memorises = caps.errors == 0 or (problem.cost == ERRORS and caps.size is None and width == 1)
    numeric = any(column.kind is Kind.NUMBER for column in columns)
    room = limits.TABLE_BITS if memorises or (width == 1 and not numeric) else min(NOISY_BITS, limits.TABLE_BITS)
    most = min(limits.LITERALS, room // max(1, len(sample)))

    def effort(tests: int) -> float:
        variables = sum(math.comb(2 * tests, length) for length in range(1, min(width, 20) + 1))
        if variables > most:
            return math.inf
        seconds = variables * (_SECONDS_A_VARIABLE + _SECONDS_A_BIT * len(sample))
        return 0 if eliminates or seconds < _LEAST_TO_DEFER or variables <= _BITS_A_CELL * len(columns) else seconds

    if not effort(sum(len(column.levels) + 1 for column in columns)):
        return 0
    tests = 0
    for column in columns:
        categories = len(column.levels) * (column.kind is Kind.CATEGORY)
        tests += 1 + categories + len(gaps(column, None if problem.demands else sample.labels))
        if effort(tests) == math.inf:
            break
    return effort(tests)
