"""Bit operations and random numbers for kernels."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from solverlearn.core.bits import Words
from solverlearn.search.kernels.caching import KernelCache

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
_Function = TypeVar("_Function", bound=Callable[..., Any])

SECONDS_PER_STEP = 1e-9
"""Kernels count their work in steps of about this long."""
SLICE = 5_000_000

ONE = np.uint64(1)
NOTHING = np.uint64(0)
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


def _count_ones(context: Any, word: Any) -> Any:
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _count_trailing_zeros(context: Any, word: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, False))

    return numba.int64(numba.uint64), emit


popcount: Callable[[np.uint64], int] = intrinsic(_count_ones)
first: Callable[[np.uint64], int] = intrinsic(_count_trailing_zeros)


@inlined
def bit(index: int) -> np.uint64:
    return ONE << np.uint64(index & 63)


@inlined
def uniform(state: Words) -> float:
    """Xorshift: a number in [0, 1) from a one-word state."""
    word = state[0]
    word ^= word << np.uint64(13)
    word ^= word >> np.uint64(7)
    word ^= word << np.uint64(17)
    state[0] = word
    return float(np.float64(word >> np.uint64(11)) * 2.0**-53)


@inlined
def below(state: Words, count: int) -> int:
    return int(uniform(state) * count)


@inlined
def list_members(words: Words, members: Ints, start: int) -> int:
    """Append a set's members to `members[:start]`, and return the new length."""
    for index in range(len(words)):
        word = words[index]
        while word:
            members[start] = 64 * index + first(word)
            start += 1
            word &= word - ONE
    return start


def random_state(seed: int) -> Words:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64) | ONE
