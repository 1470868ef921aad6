"""Exact numbers, dates and durations: parsing them, storing many, choosing short ones and writing them."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from solverlearn.core import limits
from solverlearn.core.errors import LimitError

DAY = 86_400

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
DURATION = r"(?i)(?:(-?\d{1,9}) days?,? ?)?(?:([-+]?)(\d{1,9}):([0-5]\d)(?::([0-5]\d(?:\.\d{1,9})?))?(?: ?([ap])m)?)?"


class Moment(Decimal):
    name: ClassVar[str]

    @classmethod
    def parse(cls, text: str) -> Self | None:
        raise NotImplementedError

    @property
    def text(self) -> str:
        raise NotImplementedError

    def _whole_and_fraction(self) -> tuple[int, str]:
        whole = math.floor(self)
        return whole, format((self - whole).normalize(), "f")[1:]


class Date(Moment):
    """Seconds since 1970 began in UTC. A date without a zone is taken to be in UTC."""

    name = "date"

    @classmethod
    def of(cls, moment: datetime) -> Self:
        return cls(Duration.of((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH))

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """From ISO 8601."""
        try:
            date = cls.of(datetime.fromisoformat(text))
        except ValueError:
            return None
        finer = re.search(r"\.\d{6}(\d{1,3})", text)  # than a datetime holds
        return cls(date + Decimal(f"0.000000{finer[1]}")) if finer else date

    @property
    def text(self) -> str:
        whole, fraction = self._whole_and_fraction()
        return (str(np.datetime64(whole, "s")).replace("T", " ") + fraction).removesuffix(" 00:00:00")


class Duration(Moment):
    """A time of day is the duration since midnight."""

    name = "duration"

    @classmethod
    def of(cls, span: timedelta) -> Self:
        microseconds = span.microseconds + Decimal(getattr(span, "nanoseconds", 0)) / 1000
        return cls(span.days * DAY + span.seconds + microseconds / 10**6)

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """From `9:30`, `9:30 pm`, `36:00:15.5` or `1 day, 12:00:00`."""
        if not (parts := text and re.fullmatch(DURATION, text, re.ASCII)):
            return None
        days, sign, hours, minutes, seconds, half = parts.groups("")
        if half and int(hours) > (23 if half in "pP" else 12):
            return None
        hour = int(hours) % 12 + 12 * (half in "pP") if half else int(hours or 0)
        clock = 3600 * hour + 60 * int(minutes or 0) + Decimal(seconds or 0)
        return cls(DAY * int(days or 0) + (-clock if sign == "-" else clock))

    @property
    def text(self) -> str:
        whole, fraction = Duration(abs(self))._whole_and_fraction()
        return f"{'-' * (self < 0)}{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{fraction}"


MOMENTS: dict[str, type[Moment]] = {kind.name: kind for kind in (Date, Duration)}


_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,4})?", re.ASCII)
_RATIO = re.compile(r"[+-]?\d{1,4000}(/0*[1-9]\d{0,4000})?", re.ASCII)
_EXACT = Context(prec=4 * (limits.DECIMAL_EXPONENT + limits.DECIMAL_DIGITS), rounding=ROUND_HALF_EVEN)


def parse_decimal(text: str) -> Decimal | None:
    """The finite number that `text` spells, or None if it spells none within the limits."""
    if len(text) > limits.DECIMAL_EXPONENT + limits.DECIMAL_DIGITS or not _NUMBER.fullmatch(text):
        return None
    number = Decimal(text)
    if not number:
        return Decimal(0)
    return number if abs(number.adjusted()) <= limits.DECIMAL_EXPONENT else None


def parse_fraction(text: str) -> Fraction | None:
    """The number that `text` spells as a decimal or as "7/2"."""
    if _RATIO.fullmatch(text):
        return Fraction(text)
    number = parse_decimal(text)
    return None if number is None else Fraction(number)


class Ratio(Decimal):
    """A number such as 1/3. Its digits only put it in order: as a Fraction and as text, it is exact."""

    exact: Fraction

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.exact.as_integer_ratio()

    def __reduce__(self) -> Any:
        return exact_decimal, (self.exact,)

    def __deepcopy__(self, memo: object) -> Self:
        return self


def exact_decimal(number: Fraction) -> Decimal:
    """A `Ratio` where no decimal is exact."""
    if max(abs(number.numerator), number.denominator) > 10**limits.DECIMAL_DIGITS:
        raise LimitError(f"a fraction is past the limit of {limits.DECIMAL_DIGITS} digits")
    if Fraction(rounded := _EXACT.divide(number.numerator, number.denominator)) == number:
        return rounded
    ratio = Ratio(rounded)
    ratio.exact = number
    return ratio


@dataclass(frozen=True, eq=False)
class Numbers:
    """Distinct exact decimals, ascending, stored as floats wherever that loses nothing.

    Without `decimals`, each float stands for the shortest decimal that rounds to it.
    """

    floats: NDArray[np.float64]
    decimals: Sequence[Decimal] | None = None

    @property
    def moment(self) -> type[Moment] | None:
        """Their type, if they are dates or durations."""
        return type(self.decimals[0]) if self.decimals and isinstance(self.decimals[0], Moment) else None

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, index: int) -> Decimal:
        return Decimal(repr(float(self.floats[index]))) if self.decimals is None else self.decimals[index]

    def count_below(self, value: Decimal | int, *, inclusive: bool) -> int:
        # Rounding keeps order, so only the numbers that round to the same float need an exact look.
        low = int(self.floats.searchsorted(float(value), "left"))
        high = int(self.floats.searchsorted(float(value), "right"))
        return (bisect_right if inclusive else bisect_left)(self, Decimal(value), low, high)


def exact_sum(number: Decimal, step: int) -> Decimal:
    """Plain addition rounds to 28 digits."""
    return _EXACT.add(number, step)


def shortest_between(low: Decimal, high: Decimal) -> Decimal:
    """The decimal with the fewest digits strictly between the two; of those, the nearest to the middle."""
    if low < 0 < high:
        return Decimal(0)
    middle = _EXACT.divide(_EXACT.add(low, high), 2)
    place = _EXACT.subtract(high, low).adjusted() + 1
    while not low < (cut := _EXACT.quantize(middle, Decimal((0, (1,), place)))) < high:
        place -= 1
    return cut


def cut_between(low: Decimal, high: Decimal) -> Decimal:
    """A threshold that `high` exceeds and `low` does not. Between dates or durations, the roundest."""
    if not isinstance(low, Moment):
        return shortest_between(low, high)
    middle = math.floor((low + high) / 2)
    cuts = (middle - middle % unit + step for unit in (DAY, 3600, 60, 1) for step in (0, unit))
    return type(low)(next((cut for cut in cuts if low <= cut < high), low))


def number_text(number: Decimal | Fraction | int) -> str:
    """Exact text: a plain decimal where there is one of a readable length, else a ratio or an exponent."""
    if isinstance(number, Moment):
        return number.text
    if isinstance(number, int | Ratio):
        return str(Fraction(number))
    if isinstance(number, Fraction):
        if 10**18 % number.denominator or abs(number) > 10**limits.DECIMAL_DIGITS:
            return str(number)
        number = _EXACT.divide(number.numerator, number.denominator)
    number = _EXACT.normalize(number) if number else Decimal(0)
    return format(number, "f" if -16 <= number.adjusted() <= 20 else "e")
