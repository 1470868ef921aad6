"""The routes that stand in for a class of rules: under constraints, and on a table too large to write as bits."""

import math
from dataclasses import replace
from functools import partial

from solverlearn.classes.base import Route
from solverlearn.core import limits
from solverlearn.core.column import Kind
from solverlearn.core.problem import ERRORS, Grammar, Problem
from solverlearn.encodings.rules import RulesEncoding
from solverlearn.reductions.binarise import Binarise, KeepColumns
from solverlearn.reductions.boolean import AppendComplements, DeMorgan
from solverlearn.reductions.literals import gaps
from solverlearn.search.rules import searches
from solverlearn.search.sat import SatSolver

_NOISY_BITS = 20_000_000
"""Beyond this, the searches on bits prove next to nothing where errors are allowed, and only take time."""


def with_fallbacks(route: Route, grammar: Grammar) -> Route:
    """Under constraints every threshold counts: one inside a run of negatives may give a rule its support."""
    suits = partial(_suits_unconstrained, grammar)
    on_columns = Route(route.name, KeepColumns(), None, searches.COLUMN_SEARCHES)
    if grammar.single:
        return replace(route, suits=suits, fallbacks=(on_columns,))
    literals = Binarise(every_cut=True).then(AppendComplements())
    solver = SatSolver(partial(RulesEncoding, grammar), size_per_row=1)
    reduction = literals.then(DeMorgan()) if grammar.clauses else literals
    fits = partial(_fits_in_bits, 1, every_cut=True)
    on_bits = Route(route.name, reduction, solver, searches.constrained_searches(solver), suits=fits)
    on_columns = replace(on_columns, searches=searches.keeping_the_grammar(on_columns.searches))
    return replace(route, suits=suits, fallbacks=(on_bits, on_columns))


def _suits_unconstrained(grammar: Grammar, problem: Problem) -> bool:
    """Without errors, an expansion or a box is decided at once, and no search on columns could say "none"."""
    if problem.constraints.errors == 0 and (grammar.longest or grammar.closed):
        return True
    return _fits_in_bits(grammar.longest or 1, problem, every_cut=False)


def _fits_in_bits(width: int, problem: Problem, every_cut: bool) -> bool:
    """Whether to build a column of bits for each set of up to `width` literals."""
    sample, caps, columns = problem.sample, problem.constraints, problem.sample.frame.columns
    memorises = caps.errors == 0 or (problem.cost == ERRORS and caps.size is None and width == 1)
    numeric = any(column.kind is Kind.NUMBER for column in columns)
    bits = limits.TABLE_BITS if memorises or (width == 1 and not numeric) else _NOISY_BITS
    most = min(limits.LITERALS, bits // max(1, len(sample)))

    def variables(literals: int) -> int:
        return sum(math.comb(literals, length) for length in range(1, min(width, 20) + 1))

    if variables(2 * sum(len(column.levels) + 1 for column in columns)) <= most:
        return True
    tests = 0
    for column in columns:
        categories = len(column.levels) * (column.kind is Kind.CATEGORY)
        tests += 1 + categories + len(gaps(column, None if every_cut else sample.labels))
        if variables(2 * tests) > most:
            return False
    return True
