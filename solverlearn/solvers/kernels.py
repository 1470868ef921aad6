"""Kernels: inner loops that numba compiles when they are first called, and keeps on disk.

A kernel does a bounded amount of work in arrays that its caller owns, and cannot allocate. Its annotations give its
signature. numba is imported only when one is called, and no deadline comes nearer while one is compiled.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from types import FunctionType, ModuleType
from typing import Annotated, Any, Generic, ParamSpec, TypeVar, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from solverlearn.core.bits import Words
from solverlearn.core.deadline import CLOCK, Deadline
from solverlearn.core.version import __version__

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Value = TypeVar("_Value")

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
TwoD = Annotated[_Value, 2]
ThreeD = Annotated[_Value, 3]
"""Without these, an array in a kernel's annotations has one dimension. All are contiguous and writable."""

INTERPRETED = os.environ.get("NUMBA_DISABLE_JIT", "0") not in ("", "0")
_INTERPRETED_SLICE = 20_000
SLICE = _INTERPRETED_SLICE if INTERPRETED else 5_000_000
"""Kernels count their work in steps, and so many make one turn of a search."""
SECONDS_PER_STEP = 0.005 / SLICE

KERNELS: dict[str, "Kernel[..., Any]"] = {}
"""Those of the modules that have been imported."""
_HELPERS: set[Callable[..., Any]] = set()
_OPTIONS = {
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "nsz"},
    "_nrt": False,  # Not to count references to arrays, which would take up to a third of the time.
}
_PREPARING = threading.Lock()


class Kernel(Generic[_Parameters, _Result]):
    """A function that Python calls and that runs compiled, without the GIL."""

    def __init__(self, function: Callable[_Parameters, _Result]) -> None:
        self.function = function
        self.dispatcher: Any = None
        self.was_compiled = self.is_saved = False
        self.interpreted_seconds = 0.0
        KERNELS[f"{function.__module__}:{function.__name__}"] = self

    def __call__(self, *arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        if INTERPRETED:
            with np.errstate(all="ignore"):  # Compiled code wraps round and divides by zero in silence.
                return self.function(*arguments, **keywords)
        if self.dispatcher is None:
            self.prepare()
        return cast(_Result, self.dispatcher(*arguments, **keywords))

    def prepare(self) -> None:
        """Load it from numba's cache, or else compile it with the clock stopped."""
        from numba.core import event

        def stop_clock() -> None:
            self.was_compiled = True
            CLOCK.hold(self, True)

        class Listener(event.Listener):  # type: ignore[misc]
            def on_start(self, _: object) -> None:
                stop_clock()

            def on_end(self, _: object) -> None:
                """The end of a helper is not that of the kernel."""

        with _PREPARING, event.install_listener("numba:compile", Listener()):
            try:
                self.dispatcher = self.dispatcher or self._compiled()
            finally:
                CLOCK.hold(self, False)

    def _compiled(self) -> Any:
        """A cache that is of no use costs a compilation, and never the result."""
        from numba import njit

        _register_intrinsics()
        for helper in _HELPERS.copy():
            _register(helper)
        # numba watches only a kernel's own file, but names its cache after the function.
        signature = _signature(self.function)
        contents = [__version__, [getattr(each, "fields", None) for each in signature], *_all_code(self.function)]
        self.function.__qualname__ = f"{self.function.__name__}_{sha256(repr(contents).encode()).hexdigest()[:12]}"
        dispatcher = njit(nogil=True, **_OPTIONS)(self.function)
        with suppress(RuntimeError, OSError):  # No folder can be written, or the disk is full.
            dispatcher = njit(cache=True, nogil=True, **_OPTIONS)(self.function)
            try:
                dispatcher.compile(signature)
            except Exception:
                if dispatcher.signatures:
                    raise
                dispatcher.recompile()  # This empties the cache, in which a file is damaged.
                dispatcher.compile(signature)
            self.is_saved = True
        if not dispatcher.signatures:
            dispatcher = njit(nogil=True, **_OPTIONS)(self.function)
            dispatcher.compile(signature)
        return dispatcher


def kernel(function: Callable[_Parameters, _Result]) -> Kernel[_Parameters, _Result]:
    return Kernel(function)


def inlined(function: _Function) -> _Function:
    """A helper that kernels call. It is compiled as a part of each of them."""
    _HELPERS.add(function)
    return function


@cache
def _register(helper: Callable[..., Any]) -> None:
    from numba.extending import register_jitable

    register_jitable(forceinline=True, **_OPTIONS)(helper)


@cache
def _register_intrinsics() -> None:
    """Make `popcount` and `first` one instruction each."""
    from llvmlite.ir import IntType
    from numba import int64, uint64
    from numba.extending import intrinsic, overload

    def register(function: Callable[[np.uint64], int], emit: Callable[[Any, Any], Any]) -> None:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(builder, values[0])

        instruction = intrinsic(lambda context, word: (int64(uint64), generate))
        overload(function, jit_options={"forceinline": True, **_OPTIONS})(lambda word: lambda word: instruction(word))

    register(popcount, lambda builder, word: builder.ctpop(word))
    register(first, lambda builder, word: builder.cttz(word, IntType(1)(0)))


def _all_code(function: Callable[..., Any]) -> Iterator[str]:
    """A function's code, and that of the helpers and constants that it names, wherever they are defined."""
    code = function.__code__
    yield repr((code.co_code, code.co_consts, code.co_names, function.__defaults__))
    named = [function.__globals__.get(name) for name in code.co_names]
    named += [vars(module).get(name) for module in named if isinstance(module, ModuleType) for name in code.co_names]
    for value in named:
        if isinstance(value, FunctionType) and value in _HELPERS:
            yield from _all_code(value)
        elif isinstance(value, int | float | tuple | np.generic):
            yield repr(value)


def _signature(function: Any) -> tuple[Any, ...]:
    """numba's types for the parameters of a function, or for the fields of a named tuple."""
    hints = get_type_hints(function, include_extras=True)
    return tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")


def _numba_type(hint: Any, dimensions: int = 1) -> Any:
    from numba import from_dtype, types

    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _numba_type(*arguments)
    if origin is tuple:
        return types.Tuple([_numba_type(each) for each in arguments])
    if origin is not None:
        (scalar,) = get_args(arguments[-1]) or arguments[-1:]  # NDArray is an alias or a type, by numpy's version.
        return types.Array(_numba_type(scalar), dimensions, "C")
    if issubclass(hint, tuple):
        return types.BaseTuple.from_types(_signature(hint), hint)
    return from_dtype(np.dtype(hint))


PAUSED = 0
"""What a kernel for `run_tiered` returns when it has used up its steps. Called again, it goes on."""
INTERPRETED_SECONDS = 0.3
"""About what it takes to import numba and load a kernel."""


def tiered(kernel: Kernel[[_Value, int], int], state: _Value) -> int:
    """One slice of a kernel: at first in the interpreter, so that small work needs no numba."""
    if kernel.interpreted_seconds >= INTERPRETED_SECONDS:
        return kernel(state, 4 * SLICE)
    start = time.monotonic()
    with np.errstate(all="ignore"):
        result = kernel.function(state, _INTERPRETED_SLICE)
    kernel.interpreted_seconds += time.monotonic() - start
    return result


def run_tiered(kernel: Kernel[[_Value, int], int], state: _Value, deadline: Deadline) -> int:
    """Call a kernel until it returns anything but PAUSED."""
    while True:
        deadline.check()
        if (result := tiered(kernel, state)) != PAUSED:
            return result


ONE = np.uint64(1)
NOTHING = np.uint64(0)


def popcount(word: np.uint64) -> int:
    return int(word).bit_count()


def first(word: np.uint64) -> int:
    """The place of the lowest bit that is set."""
    return (int(word) & -int(word)).bit_length() - 1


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
