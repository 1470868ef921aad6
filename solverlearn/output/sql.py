"""A query in standard SQL that adds the prediction to a table called `data`.

A test on NULL is unknown, which AND, OR and WHEN treat as false, as a literal treats a missing cell. Only NOT would
tell the two apart, so negations are pushed down to the literals which test for NULL themselves.

Tests on one column in SQL, which mean the same whether it is stored as text, booleans, integers or floats.
"""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from unicodedata import normalize

from solverlearn.core.categories import BIT_WORDS, synonyms
from solverlearn.core.column import Kind
from solverlearn.core.decision import Decision, decisions
from solverlearn.core.errors import InputError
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
from solverlearn.core.moments import Date, Duration, Moment
from solverlearn.core.numbers import number_text, parse_decimal
from solverlearn.core.outcome import Found
from solverlearn.data.recipe import Recipe
from solverlearn.formulas.rewriting import shallow
from solverlearn.output.code import chained, has_integer_labels, scored_rules, unwrapped, with_sets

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
    columns: "SqlColumns"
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


EXACT_INTEGERS = 2**53
_PAST_TWO_DIGITS = 100 * 3600


@dataclass(frozen=True)
class SqlColumns:
    kinds: Mapping[str, str]
    recipe: Recipe

    def is_missing(self, name: str, wanted: bool = True) -> str:
        return f"{self._present(name)} IS {'NOT ' * (not wanted)}NULL"

    def is_among(self, name: str, categories: Sequence[str], wanted: bool) -> str:
        cell, trained = _cell(name), self.recipe.format_of(name)
        texts = trained.written(categories)
        loose = [spelling for each in texts if synonyms(each) for spelling in _stored(each)]
        loose += [bit for word, bit in (("true", "1"), ("false", "0")) if word in loose]  # SQLite's booleans
        if self.kinds.get(name) == Kind.BOOLEAN:
            loose += [word for word, bit in BIT_WORDS.items() if str(bit) in categories]
        others = {*trained.categories, *(self.recipe.missing or ())}.difference(texts)
        loose = [each for each in loose if each not in others]
        exact = [each for each in texts if not synonyms(each)]
        text = self._text(name, texts)
        if self.recipe.width is not None:  # In a file, an accent may be a character of its own.
            loose, exact = ([*each, *(normalize("NFD", word) for word in each)] for each in (loose, exact))
        tests = [_among(f"LOWER({text})", loose)] if loose else []
        tests += [_among(text, exact)] if exact else []
        tests += [_with_carriage_returns(text, each) for each in exact if "\n" in each]
        test = f"({' OR '.join(tests)})" if tests[1:] else tests[0]
        if wanted:
            return test
        if exact and not tests[1:]:
            return f"({_among(text, exact, wanted=False)} OR {cell} IS NULL)"
        return f"(NOT {test} OR {cell} IS NULL)"

    def comparison(self, name: str, op: str, value: object) -> str:
        assert isinstance(value, Decimal | int)
        if not isinstance(value, Moment):
            kind = "DECIMAL(38, 0)" if EXACT_INTEGERS <= abs(int(value)) < 2**63 else "DOUBLE PRECISION"
            return f"{self._number(name, kind)} {op} {number_text(value)}"
        cell = self._present(name)
        test = f"{cell} {op} {quoted(self._spelled(name, value, in_full=op in ('>', '<=')))}"
        if isinstance(value, Date) or 0 <= value < _PAST_TWO_DIGITS:
            return test
        # Such a duration does not sort as text, but every text that can be read lies on one side of it.
        is_text, passes = _is_stored_as_text(name), (">" in op) == (value < 0)
        return f"({test} OR ({is_text} AND {cell} IS NOT NULL))" if passes else f"({test} AND NOT {is_text})"

    def amount(self, name: str) -> str:
        """The column as a coordinate."""
        if self.recipe.format_of(name).moment:
            raise InputError(f"SQL has no portable sum of dates or durations, such as {name!r}; --format python has")
        if self.kinds.get(name) == Kind.BOOLEAN:
            return f"CASE WHEN {self.is_among(name, ['1'], True)} THEN 1 ELSE 0 END"
        return f"COALESCE({self._number(name, 'DOUBLE PRECISION')}, 0)"

    def unreadable(self, name: str) -> Iterator[str]:
        """Tests for text as the training file had it, where a database would take that for another value."""
        trained, text = self.recipe.format_of(name), _cast(self._present(name))
        for symbol in re.sub("[-.]", "", trained.symbols) if self.kinds.get(name) == Kind.NUMBER else "":
            yield f"REPLACE({text}, {quoted(symbol)}, '') <> {text}"
        if any(each.startswith("%Y-%m-%d") and ":" in each for each in trained.dates):
            yield f"({text} LIKE '____-__-__ _:%' OR LOWER({text}) LIKE '%m')"
        if set(trained.dates) - {"iso"}:
            yield f"{text} NOT LIKE '____-__-__%'"
        elif trained.moment == Duration.name:
            odd = f"{text} NOT LIKE '__:__%' OR SUBSTR({text}, 1, 1) IN ('-', '+') OR LOWER({text}) LIKE '%m'"
            yield f"{_is_stored_as_text(name)} AND ({odd})"
        if trained.moment:
            yield f"TRIM({text}) <> {text}"

    def _number(self, name: str, kind: str) -> str:
        number, text = f"CAST({self._present(name)} AS {kind})", self._text(name)
        if "-" not in self.recipe.format_of(name).symbols:
            return number
        negative = f"-CAST(REPLACE({_cast(self._present(name))}, '-', '') AS {kind})"
        return f"CASE WHEN {text} LIKE '%_-' THEN {negative} ELSE {number} END"

    def _text(self, name: str, categories: Sequence[str] = ()) -> str:
        """The cell as text, without the padding that a file's reader would take off."""
        known = [*categories, *self.recipe.format_of(name).categories]
        text = _cast(_cell(name), 2 * max(map(len, categories), default=0))
        return text if self.recipe.width is None or any(each != each.strip(" ") for each in known) else f"TRIM({text})"

    def _present(self, name: str) -> str:
        """The cell, or NULL where it holds one of the training file's marks. SQLite would take a blank for 0."""
        blanks = ["", *(self.recipe.missing or ())] if self.kinds.get(name) == Kind.NUMBER else []
        marks = [
            each for mark in (*self.recipe.format_of(name).missing, *blanks) for each in _stored(mark, lower=False)
        ]
        cell = _cell(name)
        return f"CASE WHEN {_among(self._text(name), marks, wanted=False)} THEN {cell} END" if marks else cell

    def _spelled(self, name: str, value: Moment, in_full: bool) -> str:
        """As the training file had it, since SQLite compares it as text. A shorter text sorts before an equal one."""
        example = self.recipe.format_of(name).example
        if not isinstance(value, Date):
            return value.text if in_full else value.text.removesuffix(":00")
        zoned = re.search(r":\d\d(?:\.\d+)? ?(?:Z|UTC|(([-+]\d\d):?(\d\d)?))$", example)
        zone = (zoned[1] or "Z") if zoned else ""
        if zoned and zoned[1]:
            value = Date(value + (Duration.parse(f"{zoned[2]}:{zoned[3] or '00'}") or 0))
        text = value.text + " 00:00:00" * bool(" " not in value.text and (zone or (in_full and ":" in example)))
        return (text.replace(" ", "T") if "T" in example[10:11] else text) + zone


def quoted(text: str, quote: str = "'") -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot spell the NUL character in {text!r}")
    return quote + text.replace(quote, 2 * quote) + quote


def _stored(category: str, lower: bool = True) -> list[str]:
    """What it may look like as text, once a database has made a number or a boolean of it."""
    words = [category.lower(), *synonyms(category)] if lower else [category]
    numbers = [number for word in words if (number := parse_decimal(word)) is not None]
    return [*words, *map(number_text, numbers), *(repr(float(n)) for n in numbers if Decimal(repr(float(n))) == n)]


def _among(text: str, values: Sequence[str], wanted: bool = True) -> str:
    first, *others = distinct = list(map(quoted, dict.fromkeys(values)))
    if others:
        return f"{text} {'IN' if wanted else 'NOT IN'} ({', '.join(distinct)})"
    return f"{text} {'=' if wanted else '<>'} {first}"


def _with_carriage_returns(cell: str, category: str) -> str:
    """The category with Windows's line ends. A carriage return has no portable spelling, so the cell lends its own."""
    first, *rest = category.split("\n")
    lent = f"SUBSTR({cell}, {len(first) + 1}, 1)"
    spelled = f" || {lent} || ".join(map(quoted, [first, *("\n" + line for line in rest)]))
    return f"({cell} = {spelled} AND {lent} < ' ')"


def _is_stored_as_text(name: str) -> str:
    """The literals take the column's type, and only as text do they differ."""
    return f"(COALESCE(NULLIF({_cell(name)}, {_cell(name)}), '00:00') <> '00:00:00')"


def _cast(cell: str, longest: int = 0) -> str:
    return f"CAST({cell} AS VARCHAR({max(255, longest)}))"


def _cell(name: str) -> str:
    # Without the table's name, SQLite would take a column that does not exist for a string.
    return "data." + quoted(name, '"')
