"""Kernels: functions that numba compiles, each for the one signature that its annotations give."""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin, get_type_hints

import numba
import numpy as np

from solverlearn.jit.caching import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Array = TypeVar("_Array")

TwoD = Annotated[_Array, 2]
ThreeD = Annotated[_Array, 3]
"""Without these, an array in a kernel's annotations has one dimension. All are contiguous and writable."""

_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "no_cfunc_wrapper": True,
}


def kernel(function: _Function) -> _Function:
    compiled = numba.njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError, OSError):  # Without a folder for the cache, it is compiled on each run.
        compiled._cache = KernelCache(function)
    return cast(_Function, compiled)


def inlined(function: _Function) -> _Function:
    """A helper that only kernels call. Without wrappers or reference counts it is far quicker to compile and run."""
    options = {"_nrt": False, "no_cpython_wrapper": True, "forceinline": True}
    return cast(_Function, numba.njit(function, **_OPTIONS, **options))


def signature(function: Any) -> tuple[Any, ...]:
    """numba's types for the parameters of a function, or for the fields of a named tuple."""
    hints = get_type_hints(function, include_extras=True)
    return tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")


def _numba_type(hint: Any, dimensions: int = 1) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _numba_type(*arguments)
    if origin is tuple:
        return numba.types.Tuple([_numba_type(each) for each in arguments])
    if origin is not None:
        (scalar,) = get_args(arguments[-1]) or arguments[-1:]  # NDArray is an alias or a type, by numpy's version.
        return numba.types.Array(_numba_type(scalar), dimensions, "C")
    if issubclass(hint, tuple):
        return numba.types.BaseTuple.from_types(signature(hint), hint)
    return numba.from_dtype(np.dtype(hint))
