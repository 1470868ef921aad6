"""A short formula for a concept's function.

It is the shortest of the concept's own formula, an XOR, a DNF and a CNF, each found by the quickest means that serves:
the essential primes, then sympy, and where sympy would stall the portfolio. Each step is skipped if a bound shows that
it cannot help.
"""

import typing
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar, get_args

import numpy as np

from solverlearn.classes.dnf import DNF
from solverlearn.core import limits
from solverlearn.core.bits import Flags
from solverlearn.core.concept import Concept
from solverlearn.core.cubes import CUBES, BooleanFunction, Cover, cube_from
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.domain import frame_for
from solverlearn.core.errors import InputError
from solverlearn.core.expression import (
    And,
    Expression,
    Literal,
    Not,
    Or,
    Xor,
    atoms,
    features,
    has_sum,
    parts_of,
)
from solverlearn.core.outcome import Found, Outcome
from solverlearn.core.phrases import listed, phrase
from solverlearn.core.problem import LITERALS, Context
from solverlearn.core.sample import Frame
from solverlearn.formulas.implicants import SYMPY_TESTS, Implicant, TruthTable
from solverlearn.formulas.parser import parse
from solverlearn.formulas.possible_rows import difference, is_same
from solverlearn.formulas.rewriting import (
    depth,
    dual,
    factored,
    folded,
    independent_groups,
    joined,
    literal_count,
    operands,
)
from solverlearn.formulas.sympy_terms import sympy_cover, sympy_text, to_sympy
from solverlearn.search.base import Search
from solverlearn.search.portfolio import run_portfolio
from solverlearn.search.state import SearchState
from solverlearn.solvers.supervise import supervise

Form = typing.Literal["simplified", "factored"]
_AnOutcome = TypeVar("_AnOutcome", bound=Outcome)
SECONDS = 10
"""For a simplified formula that was asked for."""
STORED = 1024
SHOWN = 30
"""Unless it was asked for, the most literals that are worth a search: for a result file, and for a line of text."""
_UNASKED_SECONDS, _WIDE_SECONDS = 2, 0.2
_UNASKED_SHARE = 0.1
"""Of the time that the run took, in addition to those seconds."""
_WORTH_A_SEARCH = 0.75
_LATE_SECONDS = 0.1
_MOST_FACTORED = 20_000
_LITERALS_A_SECOND = 20_000
_DEEPEST = limits.FORMULA_NESTING // 4


class Unasked(NamedTuple):
    """What keeps a run quick where nobody asked for the formula."""

    literals: int
    """No longer formula is looked for."""
    wide: Deadline
    """After this, nothing that is too wide for sympy is searched."""


def simplified_sympy(concept: Concept) -> Any:

    return to_sympy(shortest(concept, Deadline(SECONDS)))


def in_form(concept: Concept, form: Form | None) -> Expression:
    """Its own expression, its simplified formula, or the shorter of the two with common factors taken out."""
    if form not in (None, *get_args(Form)):
        raise InputError(f"there is no form {form!r}; there are {listed(get_args(Form))}")
    short = concept.expression if form is None else shortest(concept, Deadline(SECONDS))
    if form != "factored" or literal_count(short) > _MOST_FACTORED:
        return short
    frame = frame_for([concept.expression], concept.domain)
    own = [folded(concept.expression, frame)] if concept.literals <= _MOST_FACTORED else []
    best = min((factored(each) for each in (short, *own) if depth(each) <= _DEEPEST), key=_length, default=short)
    return best if best == short or _is_proved(best, concept, frame) else short


def _is_proved(short: Expression, concept: Concept, frame: Frame) -> bool:
    deadline, rows = Deadline(SECONDS), []
    supervise(lambda: rows.append(difference(short, concept.expression, frame, deadline)), deadline)
    return rows == [None]


def with_shortest(outcomes: Sequence[_AnOutcome], deadline: Deadline, within: int | None = STORED) -> list[_AnOutcome]:
    """The outcomes, each concept with its simplified formula. A late run still gets a moment for the small ones."""
    time = Deadline(_LATE_SECONDS) if deadline.remaining < _LATE_SECONDS else deadline
    results, spare = list(outcomes), _UNASKED_SHARE * sum(outcome.run.seconds for outcome in outcomes)
    time = time if within is None else time.within(_UNASKED_SECONDS + spare)
    unasked = None if within is None else Unasked(within, time.within(_WIDE_SECONDS + spare))
    for place, outcome in enumerate(outcomes):
        if isinstance(outcome, Found):
            short = shortest(outcome.concept, time.within(SECONDS), unasked)
            results[place] = replace(outcome, concept=replace(outcome.concept, shortest=short))
    return results


def shortest(concept: Concept, deadline: Deadline, unasked: Unasked | None = None) -> Expression:
    """The best that is found and checked in time; at worst, the concept's own expression."""
    if concept.shortest is not None:
        return concept.shortest
    if concept.names_labels:
        return concept.expression
    checked = [concept.expression]

    def work() -> None:
        frame = frame_for([concept.expression], concept.domain)
        search = deadline.within(0.8 * deadline.remaining)
        short = _Simplifier(frame, search, unasked).whole(concept.expression)
        text = sympy_text(short)
        if short is not concept.expression and text != sympy_text(concept.expression):
            if difference(concept.expression, short, frame, deadline) is not None:
                raise AssertionError("the simplified formula is another function")
            if _is_restated(text, concept):
                checked.append(short)

    if concept.literals <= _LITERALS_A_SECOND * deadline.remaining:
        supervise(work, deadline)
    return checked[-1]


def _is_restated(text: str, concept: Concept) -> bool:
    """Whether `verify` could confirm the text, as it is read back."""

    try:
        return is_same(parse(text, features(concept.expression)).expression, concept.expression, concept.domain)
    except InputError:
        return False


@dataclass(frozen=True)
class _Simplifier:
    frame: Frame
    deadline: Deadline
    unasked: Unasked | None

    def whole(self, expression: Expression) -> Expression:
        own = folded(expression, self.frame)
        own = expression if depth(own) > _DEEPEST else own
        return self._part(own, expression)

    def _part(self, own: Expression, source: Expression) -> Expression:
        """`source` is the same function, with every test that the concept had."""
        if _is_read_once(own) or self.deadline.passed:
            return own
        table = TruthTable.of(source, self.frame)
        if isinstance(own, And | Or) and (table is None or len(table.tests) > SYMPY_TESTS):
            groups = [joined(type(own), [own.parts[i] for i in group]) for group in independent_groups(own.parts)]
            if len(groups) > 1:
                return joined(type(own), [self._part(group, group) for group in groups])
        return own if table is None else self._best(own, table)

    def _best(self, own: Expression, table: TruthTable) -> Expression:
        best = own if (parity := table.parity()) is None or _length(parity) >= _length(own) else parity
        forms = [value for value in (True, False) if _is_two_level(own, Or if value else And)]
        for value in (False, True) if forms == [False] else (True, False):
            # Of equally long formulas, a DNF or a CNF is easier to read than a deeper one.
            wins_ties = best is own and not forms and not isinstance(own, Xor | Not)
            most = min(
                _length(best) - (not wins_ties), self.unasked.literals if self.unasked else limits.MINTERM_LITERALS
            )
            with suppress(OutOfTime):
                if (formula := self._normal_form(table, value, most)) is not None and _length(formula) <= most:
                    best = formula
        return best

    def _normal_form(self, table: TruthTable, value: bool, most: int) -> Expression | None:
        """A DNF for the value True, or a CNF; None if it must have more than `most` literals."""
        least, cover = table.estimate(value, most + 1, self.deadline)
        if least > most:
            return None
        deadline = self.deadline
        if cover is None and self.unasked and len(table.tests) > SYMPY_TESTS:
            if least > _WORTH_A_SEARCH * most or self.unasked.wide.passed:
                return None
            deadline = deadline.within(2 * self.unasked.wide.remaining)
        if cover is None:
            cover = least_cover(table, value, deadline, is_asked=self.unasked is None)
        return None if cover is None else table.formula(cover, value)


def _length(expression: Expression) -> int:
    """A sum is no Boolean formula, so any that is counts as shorter."""
    return limits.MINTERM_LITERALS if has_sum(expression) else literal_count(expression)


def _is_read_once(expression: Expression) -> bool:
    """With one test for each column, no formula is shorter."""
    return _length(expression) == len(features(expression))


def _is_two_level(expression: Expression, outer: type[And] | type[Or]) -> bool:
    groups = operands(expression, outer)
    return all(isinstance(part, Literal) for group in groups for part in operands(group, dual(outer)))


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
