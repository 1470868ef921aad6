"""A short formula for a concept's function.

It is the shortest of the concept's own formula, an XOR, a DNF and a CNF, each found by the quickest means that serves:
the essential primes, then sympy, and where sympy would stall the portfolio. Each step is skipped if a bound shows that
it cannot help.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from solverlearn.core import limits
from solverlearn.core.concept import Concept
from solverlearn.core.deadline import Deadline, OutOfTime
from solverlearn.core.errors import InputError
from solverlearn.core.expression import And, Expression, Linear, Literal, Not, Or, Sphere, Xor, features
from solverlearn.core.outcome import Found, Outcome
from solverlearn.core.sample import Frame
from solverlearn.core.values import Domain, frame_for
from solverlearn.logic.equivalence import difference
from solverlearn.logic.minimising import SYMPY_TESTS, by_search, by_sympy
from solverlearn.logic.tabulating import plainly_equal
from solverlearn.logic.truth_table import TruthTable
from solverlearn.solvers.supervise import supervise
from solverlearn.symbolic.conversion import to_sympy
from solverlearn.symbolic.parsing import parse
from solverlearn.symbolic.reshaping import depth
from solverlearn.symbolic.rewriting import conformed, dual, folded, independent_groups, joined, literal_count, operands
from solverlearn.symbolic.saved_text import sympy_text

_AnOutcome = TypeVar("_AnOutcome", bound=Outcome)
SECONDS = 10
"""For a simplified formula that was asked for."""
_LATE_SECONDS = 0.1
_LITERALS_A_SECOND = 20_000
_SYMPY_SECONDS = 1.0
"""Its import cannot be stopped, so it needs this much time to be left."""
_DEEPEST = limits.FORMULA_NESTING // 4
_WORTH_ANOTHER_FORM = 0.75


def simplified_sympy(concept: Concept) -> Any:
    return to_sympy(shortest(concept, Deadline(SECONDS)))


def with_shortest(outcomes: Sequence[_AnOutcome], deadline: Deadline, within: int | None = None) -> list[_AnOutcome]:
    """The outcomes, each concept with its simplified formula. A late run still gets a moment for the small ones."""
    time, results = Deadline(_LATE_SECONDS) if deadline.remaining < _LATE_SECONDS else deadline, list(outcomes)
    for place, outcome in enumerate(outcomes):
        if isinstance(outcome, Found):
            short = shortest(
                outcome.concept, time.within(max(time.remaining / (len(outcomes) - place), _LATE_SECONDS)), within
            )
            results[place] = replace(outcome, concept=replace(outcome.concept, shortest=short))
    return results


def shortest(concept: Concept, deadline: Deadline, within: int | None = None) -> Expression:
    """The best that is found and checked in time; at worst, the concept's own expression.

    With `within`, no work is spent on a formula of more literals than that.
    """
    if concept.shortest is not None:
        return concept.shortest
    checked = [concept.expression]

    def work() -> None:
        frame = frame_for([concept.expression], concept.domain)
        search = deadline.within(0.8 * deadline.remaining)
        short = _Simplifier(frame, search, within).whole(concept.expression)
        text = sympy_text(short)
        if short is not concept.expression and text != sympy_text(concept.expression):
            if difference(concept.expression, short, frame, deadline) is not None:
                raise AssertionError("the simplified formula is another function")
            if is_restated(text, concept.expression, concept.domain):  # Or `verify` could not confirm it.
                checked.append(short)

    if concept.literals <= _LITERALS_A_SECOND * deadline.remaining:
        supervise(work, deadline)
    return checked[-1]


def is_restated(text: str, expression: Expression, domain: Domain | None) -> bool:
    """Whether the text plainly spells the same function."""
    try:
        return is_same(parse(text, features(expression)).expression, expression, domain)
    except InputError:
        return False


def is_same(short: Expression, expression: Expression, domain: Domain | None) -> bool:
    frame = frame_for([expression, short], domain)
    return plainly_equal(conformed(short, frame), expression, frame)


@dataclass(frozen=True)
class _Simplifier:
    frame: Frame
    deadline: Deadline
    within: int | None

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
        # Sympy gives a DNF where most rows are true. The other form must be much shorter to displace a concept's own.
        usual = bool(2 * table.where[True].sum() >= len(table.where[True]))
        forms = [value for value in (True, False) if _is_two_level(own, Or if value else And)]
        for value in (True, False) if forms != [False] else (False, True):
            share = _WORTH_ANOTHER_FORM if forms == [not value] and value != usual else 1
            # Of equally long formulas, a DNF or a CNF is easier to read than a deeper one.
            ties = best is own and not forms and not isinstance(own, Xor | Not)
            most = min(share * (_length(best) + ties) - 1 * (share == 1), self.within or limits.MINTERM_LITERALS)
            with suppress(OutOfTime):
                if (formula := self._normal_form(table, value, int(most))) is not None and _length(formula) <= most:
                    best = formula
        return best

    def _normal_form(self, table: TruthTable, value: bool, most: int) -> Expression | None:
        """A DNF for the value True, or a CNF; None if it must have more than `most` literals."""
        least, cover = table.estimate(value, most + 1, self.deadline)
        if least > most:
            return None
        if cover is None and len(table.tests) <= SYMPY_TESTS and self.deadline.remaining > _SYMPY_SECONDS:
            cover = by_sympy(table, value)
        if cover is None:
            cover = by_search(table, value, most, self.deadline.within(self.deadline.remaining / 2))
        return None if cover is None else table.formula(cover, value)


def _length(expression: Expression) -> float:
    """A sum is no Boolean formula, so any that is counts as shorter."""
    return limits.MINTERM_LITERALS if isinstance(expression, Linear | Sphere) else literal_count(expression)


def _is_read_once(expression: Expression) -> bool:
    """With one test for each column, no formula is shorter."""
    return _length(expression) == len(features(expression))


def _is_two_level(expression: Expression, outer: type[And] | type[Or]) -> bool:
    groups = operands(expression, outer)
    return all(isinstance(part, Literal) for group in groups for part in operands(group, dual(outer)))
