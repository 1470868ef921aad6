"""Exact symbolic learning: a concept that fits labelled examples, or a checkable reason why none does.

These names, with `solverlearn.estimators`, are the public interface. Each is imported on first use, so that the
command line starts quickly. The import-linter contracts in pyproject.toml say what may be imported where.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from solverlearn.core.version import __version__ as __version__

if TYPE_CHECKING:
    from solverlearn._api import *  # noqa: F403


def __getattr__(name: str) -> Any:
    if name == "__all__" or (not name.startswith("_") and name in __dir__()):
        return getattr(import_module("solverlearn._api"), name)
    raise AttributeError(f"module 'solverlearn' has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(import_module("solverlearn._api").__all__)
