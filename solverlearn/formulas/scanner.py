"""The words of a formula: signs, names, numbers and values, and where each stands."""

import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fractions import Fraction

from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.numbers import parse_fraction
from solverlearn.formulas.textbook import VARIABLE, twin

_SPACE = re.compile(r"(?:\s+|#(?:\s[^\n]*|$))*")
_RESERVED = r"(?i:and|or|xor|not|nand|nor|xnor|implies|iff|then|else|is (?:not )?missing|in(?= *\{))(?![\w.-])"
_WORD = r"\w(?:[\w.%?$#@:]|/(?=[^\W\d])|-(?=\w)|['’](?=[st]\b|\w[a-z]{2})|\[[\w.:]*\])*"
_UNIT = r"\([\w %$°/.-]*\)"
_NAME = re.compile(rf"{_WORD}(?: (?!{_RESERVED})(?:{_WORD}|{_UNIT}))*")
_BARE_NAME = re.compile(_WORD)
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_BEFORE_COMPARISON = re.compile(r" *(?:<(?![-=]>)|[>≤≥≠]|[=!]=|is (?:not )?missing|(?:not )?in *\{)")
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?(?:(?![\w.])|(?=[a-zA-Z]\d*\b))")
_SHORT_IN_SUM = re.compile(r"[^\W\d_]\d*(?=[-/](?:\d|[^\W\d_]\d*\b))")
MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?|-?\d+:\d\d(?::\d\d(?:\.\d+)?)?")
_LIKE_A_DATE = re.compile(r"\d+([-/])\d+\1\d+|[12]\d{3}-[01]\d(?![\w.])")
"""It would pass for a difference or a quotient."""
_STRING = re.compile(r""""(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'""")
_ESCAPE = re.compile(r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "b": "\b", "f": "\f"}
_VALUE_STOPS = re.compile(
    r"[][(){},\n∧∨⊕→⇒↔⇔≡&|]|<?[-=]>|\s(?:(?i:and|or|xor|nand|xnor|implies|iff)|then|else|\^|#)(?=\s|$)"
)
_NO_VALUE = re.compile(r"^[~¬]|[=!]=|≠")


class Scanner:
    """`names` are read whole, whatever they hold. With `letters`, any other name is one letter and its number."""

    def __init__(self, text: str, names: Collection[str] = ()) -> None:
        self.text, self.position, self.letters = text, 0, False
        self.names: set[str] = set()
        self.bare_values: set[str] = set()
        self._lengths: list[int] = []
        self.know(names)
        self._skip_to(0)

    def know(self, names: Collection[str]) -> None:
        self.names.update(names)
        self._lengths = sorted(set(map(len, self.names)) - {0}, reverse=True)

    @property
    def ended(self) -> bool:
        return self.position == len(self.text)

    def sees(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, self.position)

    def take(self, pattern: str | re.Pattern[str]) -> str | None:
        if (match := self.sees(pattern)) is None:
            return None
        self._skip_to(match.end())
        return match[0]

    def expect(self, pattern: str, what: str) -> str:
        if (taken := self.take(pattern)) is None:
            raise self.unexpected(what)
        return taken

    def unexpected(self, expected: str) -> InputError:
        if self.ended:
            return InputError(f"the formula ends {self._place(self.position)}; expected {expected}")
        found = self.sees(r"\w{1,20}|\S")
        return InputError(f"the formula has {found and found[0]!r} {self._place(self.position)}; expected {expected}")

    @contextmanager
    def blaming(self, position: int) -> Iterator[None]:
        """Add the position to a complaint about what is written there."""
        try:
            yield
        except InputError as error:
            kind = LimitError if isinstance(error, LimitError) else InputError
            raise kind(f"in the formula {self._place(position)}, {error.with_flags}") from None

    def known_name(self) -> str | None:
        """The longest, unless it is only the start of a longer word."""
        for length in self._lengths:
            end = self.position + length
            if (name := self.text[self.position : end]) in self.names:
                word = self.sees(VARIABLE if self.letters else _BARE_NAME)
                if word is None or word.end() <= end:
                    self._skip_to(self.position + len(name))
                    return name
        return None

    def name(self, is_logic: bool) -> str | None:
        """Several words make one name, as in `petal width (cm)`; but `a b` is two unless it is compared."""
        if self.letters or is_logic:
            return self.take(VARIABLE if self.letters else _IDENTIFIER)
        first, whole = self.sees(_BARE_NAME), self.sees(_NAME)
        if first is None or whole is None or self.sees(r"(?i:and|or|xor)(?![\w.-])"):
            return None
        is_short = VARIABLE.fullmatch(first[0]) and not _BEFORE_COMPARISON.match(self.text, whole.end())
        return self.take(_SHORT_IN_SUM) or self.take(_BARE_NAME if is_short else _NAME)

    def as_known(self, name: str) -> str:
        """`x_2` is the known name `x2`, and the reverse."""
        return twin(name) if name not in self.names and twin(name) in self.names else name

    def number(self) -> Fraction | None:
        position, text = self.position, self.take(_NUMBER)
        if text is None:
            return None
        with self.blaming(position):
            return exact_number(text)

    def moment(self) -> str | None:
        if not self.sees(MOMENT) and self.sees(_LIKE_A_DATE):
            raise self.unexpected("a date written in full, such as 2024-01-31")
        return self.take(MOMENT)

    def string(self) -> str | None:
        """Text in quotes, with the escapes of JSON or Python."""
        text = self.take(_STRING)
        return None if text is None else _ESCAPE.sub(_unescaped, text[1:-1])

    def value(self) -> str:
        """A category: in quotes, or all up to the next operator. Brackets may be part of it, and `&` as in `R&D`."""
        if (text := self.string()) is not None:
            return text
        start, end, opened = self.position, len(self.text), 0
        is_spaced = self.text[start - 1] in " {"
        for stop in _VALUE_STOPS.finditer(self.text, start):
            if stop[0] in "([" or (opened and stop[0] in ")]"):
                opened += 1 if stop[0] in "([" else -1
            elif not (stop[0] in "&|" and is_spaced and self.text[stop.start() - 1].isalnum()):
                end = stop.start()
                break
        if not (text := self.text[start:end].strip()):
            raise self.unexpected("a value")
        if _NO_VALUE.search(text):
            raise self.unexpected("one value, in quotes if it looks like a formula; join tests with & or |")
        self._skip_to(end)
        self.bare_values.add(text)
        return text

    def _skip_to(self, position: int) -> None:
        space = _SPACE.match(self.text, position)
        self.position = position if space is None else space.end()
        self.on_new_line = "\n" in self.text[position : self.position]

    def _place(self, position: int) -> str:
        line, start = self.text.count("\n", 0, position) + 1, self.text.rfind("\n", 0, position)
        return f"at character {position - start}" + (f" of line {line}" if "\n" in self.text.strip() else "")


def exact_number(text: str) -> Fraction:
    if (number := parse_fraction(text)) is None:
        raise InputError(f"{text[:20]!r} is not a number within the limits")
    return number


def _unescaped(escape: re.Match[str]) -> str:
    letter, digits = escape[0][1], escape[0][2:]
    return chr(min(int(digits, 16), sys.maxunicode)) if digits else _CONTROLS.get(letter, letter)
