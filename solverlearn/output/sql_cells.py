"""The first steps of an exported query: each tested column as `predict` reads it, whatever type it is stored in.

Every cell goes through its text, and only through functions that SQLite, DuckDB and PostgreSQL share. A cell that
cannot be read for certain raises a doubt, and its row gets NULL.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import count
from unicodedata import normalize

from solverlearn.core.categories import BIT_WORDS, marked, plain, respelled, synonyms
from solverlearn.core.column import Kind
from solverlearn.core.errors import InputError
from solverlearn.core.expression import Coordinate, Literal, Op
from solverlearn.core.numbers import Date, Moment, Ratio, number_text, parse_decimal
from solverlearn.data.cells import PADDING
from solverlearn.data.recipe import Recipe
from solverlearn.data.spellings import FLOAT_DIGITS, MISSING_MARKS, without_zeros

EXACT_INTEGERS = 2**53
_DIGITS = "0123456789"
_SPACES = "".join(each for each in PADDING if each >= " ")
_MILLION = 10**6
_ZEROS = ("", ".0", ".00")
_BREAK = "\n        "


class CleanCells:
    """`steps` are the columns that each step adds. In the last, a tested column has its own name again.

    There a number, a bit or a date's microseconds are NULL if they are missing, and a category is empty.
    """

    def __init__(self, uses: Mapping[str, Sequence[Coordinate]], kinds: Mapping[str, str], recipe: Recipe) -> None:
        self.steps: list[list[str]] = []
        self.doubts: list[str] = []
        self._kinds, self._recipe = kinds, recipe
        self._taken, self._numbers = {name.casefold() for name in kinds}, count(1)
        cleaned = []
        for name, atoms in uses.items():
            self._depth, self._trained = 0, recipe.format_of(name)
            tests = [each for each in atoms if isinstance(each, Literal)]
            # Without the table's name, SQLite would take a column that does not exist for a string.
            cell = "data." + quoted(name, '"')
            if self.holds_categories(name):
                value = self._category(cell, tests)
            else:
                value = self._ordered(name, cell, tests, is_summed=name in atoms)
            cleaned.append(f"{value} AS {identifier(name)}")
        self.steps += [cleaned] if cleaned else []

    def holds_categories(self, name: str) -> bool:
        return self._kinds.get(name) == Kind.CATEGORY and not self._recipe.format_of(name).is_of_bits

    def _named(self, noun: str, value: str, first: bool = False) -> str:
        """Adds a column to the next step, or to the first, and gives its name."""
        name = next(each for number in self._numbers if (each := f"{noun}_{number}") not in self._taken)
        self.steps += [[]] if self._depth == len(self.steps) and not first else []
        self.steps[0 if first else self._depth].append(f"{value} AS {name}")
        self._depth += not first
        return name

    def _marks(self) -> list[str]:
        """The texts of a missing cell, with the zeros that a database may add to a number."""
        stated = MISSING_MARKS if self._recipe.missing is None else self._recipe.missing
        marks = ["", *stated, *self._trained.missing]
        wholes = [whole for mark in marks if re.fullmatch(r"-?\d+", whole := without_zeros(mark))]
        return [*marks, *(whole + zeros for whole in wholes for zeros in _ZEROS)]

    def _ordered(self, name: str, cell: str, tests: Sequence[Literal], is_summed: bool) -> str:
        text, marks = self._named("text", f"TRIM(CAST({cell} AS TEXT))"), self._marks()
        if self._trained.moment:
            if is_summed or any(each.startswith("%Y-%d") for each in self._trained.dates):
                raise InputError(f"SQL has no portable way to read or sum the times in {name!r}; --format python has")
            value = self._date(text) if self._trained.moment == Date.name else self._duration(text)
        elif self._kinds.get(name) == Kind.NUMBER:
            value = self._number(name, cell, text, [x.value for x in tests if isinstance(x.value, Decimal)], is_summed)
        else:
            value = self._bit(text)
        self.doubts.append(f"{identifier(name)} IS NULL AND {among(text, marks, False)}")
        readable = [mark for mark in marks if re.search(r"\d", mark) or mark.casefold() in BIT_WORDS]
        return f"CASE WHEN {among(text, readable, False)} THEN {value} END" if readable else value

    def _bit(self, text: str) -> str:
        def spells(bit: str) -> str:
            words = synonyms(bit) if self._trained.is_of_bits else [x for x in BIT_WORDS if BIT_WORDS[x] == int(bit)]
            texts = [each.lower() for each in self._trained.written([bit])]
            return f"WHEN {among(f'LOWER({text})', [*texts, *words])} OR RTRIM({text}, '0') = '{bit}.' THEN {bit}"

        return f"CASE {spells('1')}{_BREAK}{spells('0')} END"

    def _number(self, name: str, cell: str, text: str, thresholds: Sequence[Decimal], is_summed: bool) -> str:
        """Where a float cannot tell a cell from a threshold, only the threshold's own text is taken for it."""
        column, is_plain = identifier(name), _is_number(text)
        if "," in (self._trained.decimal, self._recipe.decimal):
            is_plain += f" AND {text} NOT LIKE '%.___'"
        if marks := [number_text(number) for mark in self._marks() if (number := parse_decimal(mark)) is not None]:
            self.doubts.append(f"{column} IN ({', '.join(dict.fromkeys(marks))})")
        if not is_summed and any(EXACT_INTEGERS <= abs(x) < 2**63 and x == int(x) for x in thresholds):
            is_whole = f"LTRIM(SUBSTR({text}, 2), '{_DIGITS}') = '' AND LENGTH({text}) < 21"
            return f"CASE WHEN {is_plain} AND {is_whole} THEN CAST({text} AS DECIMAL(38, 0)) END"
        is_long = f"LENGTH(RTRIM({text}, '0')) > {FLOAT_DIGITS}"
        if is_summed:
            self.doubts.append(f"{is_long} AND {column} = ROUND({column})")
        if short := [constant(x) for x in thresholds if len(number_text(x)) <= FLOAT_DIGITS and type(x) is not Ratio]:
            self.doubts.append(f"{is_long} AND {column} IN ({', '.join(dict.fromkeys(short))})")
        for each in (x for x in thresholds if constant(x) not in short):
            own = [number_text(each), *[f"{float(each):.15g}"] * (Decimal(repr(float(each))) == each)]
            self.doubts.append(f"{column} = {constant(each)} AND {among(text, own, False)}")
        # SQLite prints too few digits of a float, and the others widen a REAL 0.3 to more than 0.3.
        return (
            f"CASE WHEN {is_plain}{_BREAK}"
            f"THEN CASE WHEN CAST(0.1 AS REAL) = {_float('0.1')} THEN {_float(cell)} ELSE {_float(text)} END END"
        )

    def _category(self, cell: str, tests: Sequence[Literal]) -> str:
        trained, tested = self._trained, [x.value for x in tests if isinstance(x.value, str)]
        known, stored = {*marked(trained.categories), *tested}, f"CAST({cell} AS TEXT)"
        text = self._named("text", f"COALESCE(TRIM({stored}, {quoted(_SPACES)}), '')")
        # To == and !=, a missing cell is like any other category.
        marks = [x for x in self._marks() if x not in known or x in trained.missing]
        marks = marks if any(each.value is None for each in tests) else [""]
        cases = [(among(text, marks), "''")] if marks[1:] else []
        is_odd = " OR ".join(f"SUBSTR({text}, {place}, 1) < ' '" for place in (1, f"LENGTH({text})"))
        is_odd = f"{text} <> '' AND ({is_odd})"
        if self._recipe.width is None:  # Only in a file is padding no part of a cell, or NA a missing one.
            stored = self._named("stored", stored, first=True)
            cases.insert(0, (among(stored, ["", *sorted(known)]), stored))
            is_odd = f"({is_odd} OR {stored} <> {text} OR {among(text, marks)})"
            is_odd += f" AND {among(stored, ['', *sorted(known), *trained.missing], False)}"
        self.doubts.append(is_odd)
        number = ""
        if any(parse_decimal(each) is not None for each in (*tested, *marks)):
            number = self._named("number", f"CASE WHEN {_is_number(text)} THEN {_float(text)} END")
        spellings = [case for each in dict.fromkeys(tested) for case in self._spellings(text, number, each, known)]
        if number or any(map(synonyms, tested)):  # Another spelling of a number, such as 1e0.
            is_unread = f"{number} IS NULL" if number else among(text, _stored_bits("01"), False)
            is_unread += f" AND {among(text, ['', *sorted(known)], False)} AND LTRIM({text}, '+-.eE') <> ''"
            self.doubts.append(f"LTRIM({text}, '+-.eE{_DIGITS}') = '' AND {is_unread}")
        if values := [constant(value) for mark in marks if (value := parse_decimal(mark)) is not None]:
            self.doubts.append(f"{number} IN ({', '.join(dict.fromkeys(values))}) AND {among(text, marks, False)}")
        whens = _BREAK.join(f"WHEN {test} THEN {value}" for test, value in (*cases, *spellings))
        return f"CASE {whens} ELSE {text} END" if whens else text

    def _spellings(self, text: str, number: str, category: str, known: Collection[str]) -> Iterable[tuple[str, str]]:
        """The other texts that mean a category, each as a test and the category."""
        written = self._trained.written([category])
        exact = dict.fromkeys([*written, *(normalize("NFD", each) for each in written)])
        rivals = {*self._marks(), *known, *self._trained.spellings}.difference(exact)
        as_known = next(each for each in known if each == category)  # It may be `Verbatim` there.
        words = [word for word in synonyms(as_known) if respelled([word], known) == [category]]
        alike = sorted(each for each in rivals if plain(each) in (*words, plain(category)))
        is_free = f" AND {among(text, alike, False)}" if alike else ""
        if len(exact) > 1:
            yield among(text, exact), quoted(category)
        loose = [each for word in words if parse_decimal(word) is None for each in (word, _ascii_lower(word))]
        if loose := loose + _stored_bits(word for word in words if word in ("0", "1") and not number):
            yield among(f"LOWER({text})", loose) + is_free, quoted(category)
        for value in dict.fromkeys(x for x in map(parse_decimal, (category, *words)) if x is not None and number):
            is_equal = f"{number} = {constant(value)}{is_free}"
            if number_text(value) in words and len(number_text(value)) <= FLOAT_DIGITS:
                yield is_equal, quoted(category)
                is_equal += f" AND LENGTH({text}) > {FLOAT_DIGITS}"
            self.doubts.append(f"{is_equal} AND {among(text, exact, False)}")
        if "\n" in category:  # A file's reader takes any line end for this one, and SQL cannot spell them all.
            pattern = quoted(re.sub(r"[\n\\]", "%", category))
            self.doubts.append(f"{text} LIKE {pattern} AND {among(text, sorted(known), False)}")

    def _date(self, text: str) -> str:
        """From ISO 8601, with or without a time and its zone."""
        zone = self._named("zone", f"LTRIM(SUBSTR({text}, 12), '{_DIGITS}:.')")
        time = self._clock(f"SUBSTR({text}, 12, LENGTH(SUBSTR({text}, 12)) - LENGTH({zone}))", 2)
        offset = self._clock(f"CASE WHEN {zone} IN ('', 'Z', ' UTC') THEN '' ELSE SUBSTR({zone}, 2) END", 2)
        year, month, day = (f"SUBSTR({text}, {start}, {length})" for start, length in ((1, 4), (6, 2), (9, 2)))
        is_date = (
            f"{text} LIKE '____-__-__%' AND LTRIM({year} || {month} || {day}, '{_DIGITS}') = ''{_BREAK}"
            f"AND {year} <> '0000' AND SUBSTR({text}, 11, 1) IN ('', ' ', 'T'){_BREAK}"
            f"AND (SUBSTR({zone}, 1, 1) IN ('', '+', '-') OR {zone} IN ('Z', ' UTC'))"
        )
        # Counted from a March, so that a leap day ends its year.
        months = self._named("months", f"CASE WHEN {is_date} THEN 12 * {_whole(year)} + {_whole(month)} - 3 END")
        years = self._named("years", _whole(_quotient(months, 12)))
        leap_days = f"{_quotient(years, 4)} - {_quotient(years, 100)} + {_quotient(years, 400)}"
        days = f"365 * {years} + {leap_days} + {_quotient(f'(153 * ({months} % 12) + 2)', 5)} + {_whole(day)} - 719469"
        return (
            f"CASE WHEN {months} IS NOT NULL THEN {_whole(days)} * {86400 * _MILLION}{_BREAK}"
            f"+ {time} + CASE WHEN {zone} LIKE '-%' THEN {offset} ELSE -{offset} END END"
        )

    def _duration(self, text: str) -> str:
        """From `36:00:15.5` or `1 day 12:00:00`."""
        rest = self._named("rest", f"LTRIM(SUBSTR({text}, 2), '{_DIGITS}')")
        has_days, number = f"{rest} LIKE ' day%'", f"SUBSTR({text}, 1, LENGTH({text}) - LENGTH({rest}))"
        signed = self._named("signed", f"CASE WHEN {has_days} THEN LTRIM(SUBSTR({rest}, 5), 's, ') ELSE {text} END")
        time = self._clock(f"LTRIM({signed}, '+-')", 6)
        is_number = f"LTRIM(LTRIM({number}, '-'), '{_DIGITS}') = '' AND {number} <> '-' AND LENGTH({number}) < 6"
        days = f"CASE WHEN {has_days} AND {is_number} THEN {_whole(number)} WHEN {rest} LIKE ':%' THEN 0 END"
        return f"{days} * {86400 * _MILLION}{_BREAK}+ CASE WHEN {signed} LIKE '-%' THEN -{time} ELSE {time} END"

    def _clock(self, text: str, longest_hours: int) -> str:
        """The microseconds of `h:mm:ss.ffffff`, or of any start of that."""
        clock = self._named("clock", text)
        tail = self._named("tail", f"LTRIM({clock}, '{_DIGITS}')")
        full = self._named("filled", f"{tail} || SUBSTR(':00:00.000000', LENGTH({tail}) + 1)")
        hours, minutes = f"LENGTH({clock}) - LENGTH({tail})", f"SUBSTR({full}, 2, 2)"
        rest = f"SUBSTR({full}, 5, 2) || SUBSTR({full}, 8)"
        is_clock = f"{full} LIKE ':__:__.______' AND LTRIM({minutes} || {rest}, '{_DIGITS}') = ''"
        hour = _whole(f"'0' || SUBSTR({clock}, 1, {hours})")
        return self._named(
            "time",
            f"CASE WHEN {is_clock} AND {hours} <= {longest_hours}{_BREAK}"
            f"THEN (60 * {hour} + {_whole(minutes)}) * {60 * _MILLION} + {_whole(rest)} END",
        )


def threshold(op: Op, value: Decimal) -> str:
    """As a cleaned column is compared with it."""
    if isinstance(value, Moment):
        return str((math.floor if op in (Op.GT, Op.LE) else math.ceil)(Fraction(value) * _MILLION))
    return constant(value)


def constant(number: Decimal) -> str:
    return f"{float(number):.17e}" if isinstance(number, Ratio) else number_text(number)


def quoted(text: str, quote: str = "'") -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot spell the NUL character in {text!r}")
    return quote + text.replace(quote, 2 * quote) + quote


def identifier(name: str) -> str:
    return quoted(name, '"')


def among(text: str, values: Iterable[str], wanted: bool = True) -> str:
    first, *others = distinct = list(map(quoted, dict.fromkeys(values)))
    if others:
        return f"{text} {'IN' if wanted else 'NOT IN'} ({', '.join(distinct)})"
    return f"{text} {'=' if wanted else '<>'} {first}"


def _is_number(text: str) -> str:
    """Whether it is a plain one, such as -1234.5 or 1e-05. SQLite would cast any other text to some number."""
    return (
        f"LTRIM(TRIM(LTRIM({text}, '+-'), '{_DIGITS}'), '.{_DIGITS}') IN ('', 'e-', 'e+')"
        f" AND TRIM({text}, '+-.e') <> ''{_BREAK}AND SUBSTR({text}, 2, 1) NOT IN ('+', '-')"
        f" AND {text} NOT LIKE '%.%.%' AND ({text} NOT LIKE '%e%' OR {text} LIKE '%_e___')"
    )


def _stored_bits(bits: Iterable[str]) -> list[str]:
    return [bit + zeros for bit in bits for zeros in _ZEROS]


def _float(value: str) -> str:
    return f"CAST({value} AS DOUBLE PRECISION)"


def _whole(value: str) -> str:
    return f"CAST({value} AS BIGINT)"


def _quotient(value: str, divisor: int) -> str:
    """Exact, since in DuckDB `/` does not round."""
    return f"({value} - {value} % {divisor}) / {divisor}"


def _ascii_lower(word: str) -> str:
    """What SQLite's LOWER makes of the word in capitals."""
    return "".join(letter if letter.isascii() else letter.upper() for letter in word)
