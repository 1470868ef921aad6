"""The types that every layer shares."""

from importlib import import_module
from typing import Any


def above(module: str) -> Any:
    """The one way up the layers, for methods that are only a convenience: taking a data frame, or giving sympy."""
    return import_module(f"solverlearn.{module}")
