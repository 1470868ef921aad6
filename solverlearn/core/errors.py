"""The errors that a user can cause, and so can mend. Messages name flags, which Python shows as keywords."""

import importlib
import re
import sys
import warnings
from collections.abc import Iterable
from types import ModuleType

_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_WORDS = r"[.,](?= |$)|(?:\d+|auto|csv|direct|dp|errors|factored|lp|python|reduction|sat|simplified|sql)\b"
_FLAG = rf"{_QUOTED}|(?<![^\s(])(?:--|-(?=k\b))(?P<flag>[a-z]+(?:-[a-z]+)*)(?: (?P<value>{_QUOTED}|{_WORDS}))?"
_SWITCHES = {"header": "header=True", "no-header": "header=False", "certify": "certify=True", "class": "the class"}


class InputError(ValueError):
    """Bad data or a bad request. The message names the cause and, where there is one, the cure."""

    @property
    def with_flags(self) -> str:
        """The message for the command line."""
        return super().__str__()

    def __str__(self) -> str:
        return with_keywords(self.with_flags)


class DataWarning(UserWarning):
    """Something about the data was worked out, or looks like a slip, and is worth checking."""


class LimitError(InputError):
    """A request past one of the stated limits."""


def with_keywords(message: str) -> str:
    """`--max-size 3` as `max_size=3`. The user's own text, which is in quotes, stays."""

    def keyword(match: re.Match[str]) -> str:
        flag, value = match["flag"], match["value"] or ""
        if flag is None or flag in _SWITCHES:
            return _SWITCHES.get(flag or "", match[0])
        is_bare = value.isalpha() or value in (".", ",")
        return f"{flag.replace('-', '_')}={repr(value) if is_bare else value}"

    return re.sub(_FLAG, keyword, message)


def warn(notes: Iterable[str]) -> None:
    """Each notice as a `DataWarning`, at the caller's line that entered this package."""
    level = 1
    while sys._getframe(level).f_globals.get("__name__", "").startswith("solverlearn.") and sys._getframe(level).f_back:
        level += 1
    for note in notes:
        warnings.warn(with_keywords(note), DataWarning, stacklevel=level + 1)


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra: run pip install '.[{extra}]' in the solverlearn folder"
        ) from error
