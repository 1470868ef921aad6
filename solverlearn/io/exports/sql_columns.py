"""Tests on one column in SQL, which mean the same whether it is stored as text, booleans, integers or floats."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from unicodedata import normalize

from solverlearn.core.categories import BIT_WORDS, synonyms
from solverlearn.core.column import Kind
from solverlearn.core.errors import InputError
from solverlearn.core.moments import Date, Duration, Moment
from solverlearn.core.numbers import number_text, parse_decimal
from solverlearn.io.readers.recipe import Recipe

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
