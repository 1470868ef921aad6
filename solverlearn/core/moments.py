"""Dates and durations. Each is a number of seconds, so that learners order it, and knows how it is written."""

import math
import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import ClassVar, Self

import numpy as np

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
