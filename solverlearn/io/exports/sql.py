"""A query in standard SQL that adds the prediction to a table called `data`.

A test on NULL is unknown, which AND, OR and WHEN treat as false, as a literal treats a missing cell. Only NOT would
tell the two apart, so negations are pushed down to the literals which test for NULL themselves.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction

from solverlearn.core.expression import (
    FALSE,
    TRUE,
    And,
    Cases,
    Coordinate,
    Expression,
    Linear,
    Literal,
    Not,
    Op,
    Or,
    Sphere,
    Xor,
    features,
    negate,
)
from solverlearn.core.outcome import Found
from solverlearn.core.precedence import Decision, decisions
from solverlearn.io.exports.code import chained, has_integer_labels, scored_rules, unwrapped, with_sets
from solverlearn.io.exports.sql_columns import EXACT_INTEGERS, SqlColumns, quoted
from solverlearn.io.readers.recipe import Recipe
from solverlearn.symbolic.reshaping import shallow

_OPPOSITES = {Op.EQ: Op.NE, Op.NE: Op.EQ, Op.MISSING: Op.PRESENT, Op.PRESENT: Op.MISSING}
_FAILED = {Op.LE: Op.GT, Op.GT: Op.LE, Op.GE: Op.LT, Op.LT: Op.GE}
_HEADER = """\
-- Rules learned by solverlearn. Where a column holds text, numbers must be plain (-1234.5), dates in ISO form,
-- durations from 00:00:00 to 99:59:59, and padding only spaces. Another spelling gets NULL or, if the training data
-- did not have it, perhaps a wrong label: convert such a column to its type first.
"""


def sql_text(outcomes: Sequence[Found], score: bool = False) -> str:
    columns, run = decisions(outcomes), outcomes[0].run
    taken = {each.casefold() for each in (*run.columns, columns[0].name)}
    writer = _SqlWriter(SqlColumns(run.columns, Recipe.of(each.run.reading for each in outcomes)))

    def title(name: str, among_several: str, decision: Decision) -> str:
        while name in taken:
            name += "_"
        return name if len(columns) == 1 else quoted(f"{among_several} {decision.name}", '"')

    cases = [f"{writer.case(each)} AS {title('prediction', 'predicted', each)}" for each in columns]
    cases += [f"{writer.score_case(each)} AS {title('score', 'score', each)}" for each in columns if score]
    return _HEADER + "SELECT *,\n" + ",\n".join(cases) + "\nFROM data;"


@dataclass(frozen=True)
class _SqlWriter:
    columns: SqlColumns
    _written: dict[Literal, str] = field(default_factory=dict)
    """A long formula has the same few literals over and over."""

    def case(self, decision: Decision) -> str:
        """One WHEN for each rule."""

        def label(text: str) -> str:
            return text if has_integer_labels(decision) else quoted(text)

        steps: list[tuple[str, str]] = []
        default = label(decision.default)
        for outcome in decision.outcomes:
            expression, positive = shallow(outcome.concept.expression), label(outcome.run.target.positive)
            if isinstance(expression, Cases) and len(decision.outcomes) == 1:
                steps += [(self.test(test), self.choice(then, positive, default)) for test, then in expression.branches]
                default = self.choice(expression.otherwise, positive, default)
            else:
                rules = expression.parts if isinstance(expression, Or) else [expression]
                steps += [(self.test(rule), positive) for rule in rules]
        return self._first_of(steps, default, decision)

    def score_case(self, decision: Decision) -> str:
        rules, default = scored_rules(decision)
        return self._first_of([(self.test(rule), score) for rule, score in rules], default, decision)

    def _first_of(self, steps: Sequence[tuple[str, str]], default: str, decision: Decision) -> str:
        used = dict.fromkeys(name for each in decision.outcomes for name in features(each.concept.expression))
        steps = [*((test, "NULL") for name in used for test in self.columns.unreadable(name)), *steps]
        whens = (f"    WHEN {test} THEN {value}" for test, value in steps)
        return "\n".join(["  CASE", *whens, f"    ELSE {default}", "  END"]) if steps else f"  {default}"

    def choice(self, expression: Expression, yes: str = "1", no: str = "0") -> str:
        if expression in (TRUE, FALSE):
            return yes if expression == TRUE else no
        if isinstance(expression, Cases) and expression.branches:
            steps = (f"WHEN {self.test(test)} THEN {self.choice(then, yes, no)}" for test, then in expression.branches)
            return f"CASE {' '.join(steps)} ELSE {self.choice(expression.otherwise, yes, no)} END"
        return f"CASE WHEN {self.test(expression)} THEN {yes} ELSE {no} END"

    def test(self, expression: Expression) -> str:
        match expression := unwrapped(expression):
            case Literal(name, op, None):
                return self.columns.is_missing(name, op is Op.MISSING)
            case Literal(name, Op.EQ | Op.NE as op, value):
                return self.columns.is_among(name, [value if isinstance(value, str) else str(value)], op is Op.EQ)
            case Literal(name, op, value):
                return self.columns.comparison(name, op, value)
            case Not(Literal(name, op, value) as literal):
                if op in _OPPOSITES:
                    return self.test(replace(literal, op=_OPPOSITES[op]))
                return f"({self.columns.comparison(name, _FAILED[op], value)} OR {self.columns.is_missing(name)})"
            case Not(Not() | And() | Or() as part):
                return self._operand(negate(part))
            case Not(part):
                return f"{self.choice(part)} = 0"
            case And(parts):
                return chained(self._operands(parts, Op.NE), " AND ") or "1 = 1"
            case Or(parts):
                return chained(self._operands(parts, Op.EQ), " OR ") or "1 = 0"
            case Xor(parts):
                return f"({chained(list(map(self.choice, parts)), ' + ') or 0}) % 2 = 1"
            case Cases(branches, otherwise):
                return f"{self.choice(expression)} = 1" if branches else self._operand(otherwise)
            case Linear(weights, threshold):
                return _linear([(self._coordinate(each), weight) for each, weight in weights], threshold)
            case Sphere(centre, radius_squared):
                return _sphere([(self._coordinate(each), at) for each, at in centre], radius_squared)
        raise AssertionError(expression)

    def _operand(self, expression: Expression) -> str:
        expression = unwrapped(expression)
        if isinstance(expression, Literal):
            return self._written.get(expression) or self._written.setdefault(expression, self.test(expression))
        return f"({self.test(expression)})" if isinstance(expression, And | Or) else self.test(expression)

    def _operands(self, parts: Sequence[Expression], op: Op) -> list[str]:
        return [
            self.columns.is_among(*part, op is Op.EQ) if isinstance(part, tuple) else self._operand(part)
            for part in with_sets(parts, op)
        ]

    def _coordinate(self, coordinate: Coordinate) -> str:
        return self.columns.amount(coordinate) if isinstance(coordinate, str) else self.choice(coordinate)


def _linear(weights: Sequence[tuple[str, Fraction]], threshold: Fraction) -> str:
    """In whole numbers where they fit, so that whole cells are added without rounding."""
    numbers = [threshold, *(weight for _, weight in weights)]
    scale, largest = Fraction(math.lcm(*(number.denominator for number in numbers))), max(map(abs, numbers))
    if scale * largest > EXACT_INTEGERS:
        scale = 1 / largest
    products = [f"{_rounded(scale * weight)} * {each}" for each, weight in weights]
    return f"{chained(products, ' + ') or 0} > {_rounded(scale * threshold)}"


def _sphere(centre: Sequence[tuple[str, Fraction]], radius_squared: Fraction) -> str:
    scale = math.lcm(*(at.denominator for _, at in centre))
    scale = scale if scale**2 * (1 + radius_squared) < EXACT_INTEGERS else 1
    factor = "" if scale == 1 else f"{scale} * "
    shifted = [f"({factor}{each} {'+' if at < 0 else '-'} {_rounded(abs(scale * at))})" for each, at in centre]
    return f"{chained([f'{each} * {each}' for each in shifted], ' + ') or 0} <= {_rounded(scale**2 * radius_squared)}"


def _rounded(number: Fraction) -> str:
    """With an exponent, so that a database neither overflows an integer nor rounds to a fixed point."""
    return f"{number}e0" if number.denominator == 1 else f"{Decimal(number.numerator) / number.denominator:.17e}"
