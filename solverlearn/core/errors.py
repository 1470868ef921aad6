"""The errors that a user can cause, and so can mend."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Bad data or a bad request. The message names the cause and, where there is one, the cure."""


class LimitError(InputError):
    """A request past one of the stated limits."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the '{extra}' extra: run pip install '.[{extra}]' in the solverlearn folder"
        ) from error
