"""A Python module that reads a cell as `predict` would, and predicts, with nothing beyond the standard library."""

import keyword
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from solverlearn.core.categories import BIT_WORDS, synonyms
from solverlearn.core.column import Kind
from solverlearn.core.decision import Decision, score_text, scores
from solverlearn.core.expression import (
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
    has_sum,
    tested_categories,
)
from solverlearn.core.numbers import DURATION, Moment, number_text, parse_decimal
from solverlearn.data.recipe import Recipe
from solverlearn.data.spellings import MISSING_MARKS, NO_NUMBER, PLAIN_NUMBER, without_zeros
from solverlearn.formulas.rewriting import shallow
from solverlearn.output.code import chained, has_integer_labels, unwrapped, with_sets
from solverlearn.pac.guarantee import NOT_DRAWN

_HEAD = '''\
"""Rules learned by solverlearn. `predict` takes one row, as a mapping from column name to cell."""

import re
{imports}from fractions import Fraction
from unicodedata import normalize

MISSING = {marks}
NO_NUMBER = re.compile({no_number!r}, re.IGNORECASE)


def text(cell):
    """A cell as a category, or None if it is missing."""
    if cell is None or type(cell).__name__ == "NAType" or cell != cell:
        return None
    if not isinstance(cell, str):
        cell = {{"True": "1", "False": "0"}}.get(str(cell), str(cell).removesuffix(".0"))
{cleaning}    return None if cell in MISSING else cell


def amount(cell):
    """The text of a number, a date or a duration, or None if it is missing."""
    value = (text(cell) or "").strip()
    return None if not value or NO_NUMBER.fullmatch(value) else value'''

_CLEANING = """    cell = normalize("NFC", re.sub(r"\\r\\n?", "\\n", cell.strip()))\n"""

_HELPERS = {
    "unless": '''\
def unless(cell, *marks):
    """None for a cell that holds one of its column's own marks of a missing cell."""
    return None if re.sub(r"\\.0+$", "", text(cell) or "") in marks else cell''',
    "code": f'''\
def code(cell):
    """A cell as a number, or else as a word in lower case."""
    value = text(cell) or ""
    return Fraction(value) if re.fullmatch(r"{PLAIN_NUMBER.pattern}", value) else value.casefold()''',
    "bit": f'''\
BITS = {BIT_WORDS}


def bit(cell, split=True):
    """A cell as 0 or 1, if it is a word for one, or a number, which splits at a half."""
    value = (text(cell) or "").strip().casefold()
    if not re.fullmatch(r"{PLAIN_NUMBER.pattern}", value):
        return BITS.get(value)
    return int(Fraction(value) > 0.5) if split else Fraction(value)''',
    "number": r'''def number(cell, mark=".", missing=float("nan")):
    """A cell as an exact number, with this decimal mark. A missing one fails every comparison."""
    if amount(cell) is None:
        return missing
    value, other = re.sub(r"[$€£¥%\s'’]", "", amount(cell).replace("−", "-")), "," if mark == "." else "."
    value = "0" if value in ("-", "\u2013", "—") else re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", value)  # as in a ledger
    if isinstance(cell, str) and re.fullmatch(rf"[-+]?[1-9]\d?\d?([{other}]\d\d\d)+([{mark}]\d*)?", value):
        value = value.replace(other, "")
    return Fraction(value.replace(mark, "."))''',
    "date": '''\
def date(cell, *formats, missing=float("nan")):
    """A date as seconds since 1970 began in UTC. Text is in one of the formats, or in ISO 8601."""
    if amount(cell) is None:
        return missing
    for each in formats:
        try:
            moment = datetime.strptime(amount(cell), each)
            break
        except ValueError:
            pass
    else:
        moment = datetime.fromisoformat(amount(cell))
    since = moment.replace(tzinfo=moment.tzinfo or timezone.utc) - datetime(1970, 1, 1, tzinfo=timezone.utc)
    return Fraction(since // timedelta(microseconds=1), 10**6)''',
    "duration": f'''\
def duration(cell, missing=float("nan")):
    """A duration, or a time of day, as seconds."""
    if amount(cell) is None:
        return missing
    pattern = r"{DURATION}"
    days, sign, hours, minutes, seconds, half = re.fullmatch(pattern, amount(cell)).groups("")
    hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours or 0)
    clock = 3600 * hour + 60 * int(minutes or 0) + Fraction(seconds or 0)
    return 86400 * int(days or 0) + (-clock if sign == "-" else clock)''',
}


def preamble(called: Collection[str], recipe: Recipe, tested: Collection[str]) -> list[str]:
    """A category that the rules test, or that training had, is never a mark of a missing cell."""
    from_file = recipe.width is not None
    given = ["", *(MISSING_MARKS if recipe.missing is None else recipe.missing)]
    known = {*tested, *(category for each in recipe.formats.values() for category in each.categories)}
    spelled = (each for mark in given for each in (mark, without_zeros(mark), *[f"{mark}.0"] * mark[-1:].isdigit()))
    head = _HEAD.format(
        imports="from datetime import datetime, timedelta, timezone\n" * ("date" in called),
        marks=tuple(mark for mark in dict.fromkeys(spelled) if mark not in known),
        no_number=rf"{NO_NUMBER.pattern}|\?|#N/A|<NA>|\\N",
        cleaning=_CLEANING * from_file,
    )
    head = head if from_file else head.replace("from unicodedata import normalize\n", "", 1)
    return [head, *(code for name, code in _HELPERS.items() if name in called)]


_PLAIN_PREDICT = """\
def predict(row):
    words = {words}
    cells = [str(row[name]).strip().casefold() for name in {names!r}]
    bits = [words[cell] if cell in words else round(float(cell)) > 0 for cell in cells]
    return {answer}"""
_USED_IN_PLAIN = {"bool", "sum", "next", *re.findall(r"[a-z]+", _PLAIN_PREDICT)}
_LONGEST_CONDITIONAL = 20


def python_text(columns: Sequence[Decision], score: bool = False) -> str:
    outcomes = [outcome for decision in columns for outcome in decision.outcomes]
    if not score and all(map(_is_function_of_bits, columns)):
        return _plain_text(columns)
    writer = _PythonWriter(outcomes[0].run.columns, Recipe.of(each.run.reading for each in outcomes))
    parts = _functions("predict", "output", writer.function, columns)
    parts += _functions("score", "score", writer.score_function, columns) if score else []
    tested = tested_categories(outcome.concept.expression for outcome in outcomes)
    return "\n\n\n".join([*preamble(writer.helpers, writer.recipe, set().union(*tested.values())), *parts])


def _is_function_of_bits(decision: Decision) -> bool:
    """It came from a formula or a truth table, whose rows hold nothing to clean."""
    found = decision.outcomes[0]
    is_whole = found.run.is_of_a_function or found.guarantee == NOT_DRAWN
    is_of_bits = {*found.run.columns.values()} == {Kind.BOOLEAN}
    return is_whole and is_of_bits and decision.positive is not None and not has_sum(found.concept.expression)


def _plain_text(columns: Sequence[Decision]) -> str:
    """A function of its inputs for each output, and `predict`, which calls them."""
    names = list(columns[0].outcomes[0].run.columns)
    writer = _PlainWriter(dict(zip(names, _identifiers(names, ()), strict=True)), Recipe())
    functions = _identifiers([each.name for each in columns], writer.kinds.values())
    parts, calls = [], []
    for decision, name in zip(columns, functions, strict=True):
        body = writer.test(shallow(decision.outcomes[0].concept.expression))
        parts.append(f"def {name}({', '.join(writer.kinds.values())}):\n    return bool({body})")
        yes, no = (
            f"{text}" if has_integer_labels(decision) else repr(text) for text in (decision.positive, decision.default)
        )
        calls.append(f"{yes} if {name}(*bits) else {no}")
    entries = "".join(f"        {each.name!r}: {call},\n" for each, call in zip(columns, calls, strict=True))
    answer = f"{{\n{entries}    }}" if columns[1:] else calls[0]
    return "\n\n\n".join([*parts, _PLAIN_PREDICT.format(words=BIT_WORDS, names=names, answer=answer)])


def _identifiers(names: Iterable[str], taken: Iterable[str]) -> list[str]:
    used, made = {*taken, *keyword.kwlist, *_USED_IN_PLAIN}, []
    for name in names:
        word = re.sub(r"\W|^(?=\d|__|$)", "_", name, flags=re.ASCII).replace("__", "v_")
        while word in used:
            word += "_"
        used.add(word)
        made.append(word)
    return made


def _functions(name: str, part: str, write: Callable[[str, Decision], str], columns: Sequence[Decision]) -> list[str]:
    """For several outputs, a function each, and one that gathers their answers by name."""
    if len(columns) == 1:
        return [write(name, columns[0])]
    parts = [write(f"{part}_{number}", decision) for number, decision in enumerate(columns, 1)]
    entries = "".join(f"        {each.name!r}: {part}_{number}(row),\n" for number, each in enumerate(columns, 1))
    return [*parts, f"def {name}(row):\n    return {{\n{entries}    }}"]


@dataclass(frozen=True)
class _PythonWriter:
    kinds: Mapping[str, str]
    recipe: Recipe
    helpers: set[str] = field(default_factory=set)
    """Those that have been called so far."""

    def function(self, name: str, decision: Decision) -> str:
        """One `if` for each rule."""

        def label(text: str) -> str:
            return text if has_integer_labels(decision) else repr(text)

        if decision.outcomes[0].run.target.many:
            return self.chain(name, decision, [label(branch.label) for branch in decision.branches])
        lines, default = [f"def {name}(row):"], label(decision.default)
        for outcome in decision.outcomes:
            expression, positive = shallow(outcome.concept.expression), label(outcome.run.target.positive)
            if isinstance(expression, Cases) and len(decision.outcomes) == 1:
                for condition, result in expression.branches:
                    lines += [
                        f"    if {self.test(condition)}:",
                        f"        return {self._choice(result, positive, default)}",
                    ]
                default = self._choice(expression.otherwise, positive, default)
            else:
                for rule in expression.parts if isinstance(expression, Or) else [expression]:
                    lines += [f"    if {self.test(rule)}:", f"        return {positive}"]
        return "\n".join([*lines, f"    return {default}"])

    def score_function(self, name: str, decision: Decision) -> str:
        return self.chain(name, decision, list(map(score_text, scores(decision))))

    def chain(self, name: str, decision: Decision, values: Sequence[str]) -> str:
        """It returns the value of the first branch that reaches the row."""
        lines = [f"def {name}(row):"]
        for branch, value in zip(decision.branches, values, strict=True):
            if branch.reach == TRUE:
                break
            lines += [f"    if {self.test(shallow(branch.reach))}:", f"        return {value}"]
        return "\n".join([*lines, f"    return {value}"])

    def _choice(self, expression: Expression, positive: str, negative: str) -> str:
        test = self._operand(expression)
        return {"True": positive, "False": negative}.get(test, f"{positive} if {test} else {negative}")

    def test(self, expression: Expression) -> str:
        match expression := unwrapped(expression):
            case Literal():
                return self._literal(expression)
            case Not(part):
                return f"not ({self.test(part)})"
            case And(parts):
                return " and ".join(self._operands(parts, Op.NE)) or "True"
            case Or(parts):
                return " or ".join(self._operands(parts, Op.EQ)) or "False"
            case Xor(parts):
                return f"sum([{', '.join(map(self.test, parts))}]) % 2 == 1"
            case Cases(branches, otherwise) if len(branches) <= _LONGEST_CONDITIONAL:
                steps = (f"{self._operand(result)} if {self._operand(test)} else " for test, result in branches)
                return "".join(steps) + self._operand(otherwise)
            case Cases(branches, otherwise):
                pairs = ", ".join(f"({self.test(test)}, {self.test(result)})" for test, result in branches)
                return f"next((result for holds, result in [{pairs}] if holds), {self.test(otherwise)})"
            case Linear(weights, threshold):
                products = [f"{_number(weight)} * {self._coordinate(each)}" for each, weight in weights]
                return f"{chained(products, ' + ') or 0} > {_number(threshold)}"
            case Sphere(centre, radius_squared):
                squares = [f"({self._coordinate(each)} - {_number(at)}) ** 2" for each, at in centre]
                return f"{chained(squares, ' + ') or 0} <= {_number(radius_squared)}"

    def _operand(self, expression: Expression) -> str:
        expression = unwrapped(expression)
        is_compound = isinstance(expression, Cases) or (isinstance(expression, And | Or) and expression.parts)
        return f"({self.test(expression)})" if is_compound else self.test(expression)

    def _operands(self, parts: Sequence[Expression], op: Op) -> list[str]:
        return [
            self._among(*part, op) if isinstance(part, tuple) else self._operand(part) for part in with_sets(parts, op)
        ]

    def _among(self, name: str, categories: Sequence[str], op: Op) -> str:
        texts = self.recipe.format_of(name).written(categories)
        words = dict.fromkeys(word for each in texts for word in synonyms(each))
        loose = [repr(word) if (number := parse_decimal(word)) is None else _number(number) for word in words]
        exact, tests = [repr(str(each)) for each in texts if not synonyms(each)], []
        is_bit = self.kinds.get(name) == Kind.BOOLEAN or self.recipe.format_of(name).is_of_bits
        by_meaning = ("bit", categories) if is_bit else ("code", loose)
        for helper, values in ("text", exact), by_meaning:
            among = (
                f"{'in' if op is Op.EQ else 'not in'} ({', '.join(values)})"
                if values[1:]
                else f"{op} {''.join(values)}"
            )
            tests += [f"{self._call(helper, name)} {among}"] if values else []
        return f"({(' or ' if op is Op.EQ else ' and ').join(tests)})" if tests[1:] else tests[0]

    def _literal(self, literal: Literal) -> str:
        name, op, value = literal.feature, literal.op, literal.value
        if value is None:
            trained = self.recipe.format_of(name)
            cell = self._call("text", name) + f" in (None, {', '.join(map(repr, trained.missing))})"
            return cell if op is Op.MISSING else f"not {cell}"
        if op in (Op.EQ, Op.NE):
            return self._among(name, [value if isinstance(value, str) else str(value)], op)
        assert not isinstance(value, str)
        if isinstance(value, Moment):
            return f"{self._amount(name, value.name)} {op} {value.name}({value.text!r})"
        return f"{self._amount(name)} {op} {_number(value)}"

    def _coordinate(self, coordinate: Coordinate) -> str:
        if isinstance(coordinate, str) and self.kinds.get(coordinate) == Kind.BOOLEAN:
            return f"({self._call('bit', coordinate, 'split=False')} or 0)"
        if isinstance(coordinate, str):
            return self._amount(coordinate, self.recipe.format_of(coordinate).moment, "missing=0")
        return f"({self._literal(coordinate)})"

    def _amount(self, name: str, moment: str = "", *more: str) -> str:
        trained = self.recipe.format_of(name)
        if moment:
            patterns = [each for each in trained.dates if each != "iso"]
            return self._call("date" if moment == "date" else "duration", name, *map(repr, patterns), *more)
        return self._call("number", name, *["','"] * (trained.decimal == ","), *more)

    def _call(self, helper: str, name: str, *arguments: str) -> str:
        self.helpers.add(helper)
        cell = f"row[{name!r}]"
        stated = ("", *(MISSING_MARKS if self.recipe.missing is None else self.recipe.missing))
        if own := [without_zeros(mark) for mark in self.recipe.format_of(name).missing if mark not in stated]:
            self.helpers.add("unless")
            cell = f"unless({cell}, {', '.join(map(repr, own))})"
        return f"{helper}({', '.join([cell, *arguments])})"


class _PlainWriter(_PythonWriter):
    """Its `kinds` are the variables' names in Python."""

    def _literal(self, literal: Literal) -> str:
        return self.kinds[literal.feature] if literal.value else f"not {self.kinds[literal.feature]}"


def _number(number: Decimal | Fraction | int) -> str:
    text = number_text(number)
    return text if text.lstrip("-").isdecimal() else f"Fraction({text!r})"
