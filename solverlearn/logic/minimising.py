"""Covers with few literals, from sympy or from the portfolio."""

from contextlib import suppress
from typing import Any

import numpy as np

from solverlearn.classes.dnf import DNF
from solverlearn.core.bits import Flags
from solverlearn.core.cubes import CUBES, BooleanFunction, Cover, cube_from
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.expression import Literal, atoms, parts_of
from solverlearn.core.phrases import phrase
from solverlearn.core.problem import LITERALS, Context
from solverlearn.logic.truth_table import SYMPY_TESTS, Implicant, TruthTable
from solverlearn.search.base import Search
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.state import SearchState
from solverlearn.symbolic.conversion import sympy_cover

_SYMPY_SECONDS = 1.0
"""Its import cannot be stopped, so it needs this much time to be left."""
_EFFORT, _UNASKED_EFFORT = 1.0, 0.1


def least_cover(table: TruthTable, value: bool, deadline: Deadline, is_asked: bool) -> list[Implicant] | None:
    if len(table.tests) <= SYMPY_TESTS and deadline.remaining > _SYMPY_SECONDS:
        return by_sympy(table, value)
    return by_search(table, value, _EFFORT if is_asked else _UNASKED_EFFORT, deadline.within(deadline.remaining / 2))


def by_sympy(table: TruthTable, value: bool) -> list[Implicant]:
    """Its result depends on the order of the variables, so they go in the order that `simplify_logic` gives them."""
    places = sorted(range(len(table.tests)), key=lambda place: phrase(table.tests[place][True]))

    def rows(flags: Flags) -> list[list[int]]:
        return sorted([row >> place & 1 for place in places] for row in np.flatnonzero(flags).tolist())

    terms = sympy_cover(len(places), rows(table.where[True]), rows(~(table.where[0] | table.where[1])), value)
    return [_implicant({places[i]: bit for i, bit in term.items()}) for term in terms]


def by_search(table: TruthTable, value: bool, effort: float, deadline: Deadline) -> list[Implicant] | None:
    """The best cover once each search has had this effort, which is counted so that the answer can be repeated."""
    width, possible = len(table.tests), table.where[0] | table.where[1]

    def cover(flags: Flags) -> Cover:
        return {cube_from(f"{row:0{width}b}"[::-1]): 1 for row in np.flatnonzero(flags).tolist()}

    names, own, other = list(map(str, range(width))), table.where[value], table.where[not value]
    listed: dict[str, Any] = {"on": cover(own)} if own.sum() <= other.sum() else {"off": cover(other)}
    function = BooleanFunction(names, ["y"], free=cover(~possible), **listed)
    problem, route, context = DNF().problem(function, CUBES, [LITERALS]), DNF().route(CUBES), Context(deadline)
    state = SearchState(problem, route.reduced(problem, context), context)
    with suppress(OutOfTime):
        run_portfolio([*route.portfolio, Search("limit", _stop, after=effort)], state)
    if state.incumbent is None:
        return None
    terms = map(atoms, parts_of(state.incumbent.concept.expression))
    found = [{int(x.feature): x.value == 1 for x in term if isinstance(x, Literal)} for term in terms]
    return list(map(_implicant, found))


def _stop(state: SearchState) -> None:
    """Effort is counted and not timed, so the answer can be repeated."""
    raise OutOfTime


def _implicant(values: dict[int, bool]) -> Implicant:
    return Implicant(sum(1 << place for place in values), sum(bit << place for place, bit in values.items()))
