"""Kernels: loops that numba compiles, each for the one signature that its annotations give.

A kernel works in arrays that its caller owns, and cannot allocate. numba is imported only when one is first needed.
"""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, ParamSpec, TypeVar, cast

from solverlearn.jit.caching import KernelFiles

if TYPE_CHECKING:
    from solverlearn.jit.dispatcher import KernelDispatcher

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Array = TypeVar("_Array")

TwoD = Annotated[_Array, 2]
ThreeD = Annotated[_Array, 3]
"""Without these, an array in a kernel's annotations has one dimension. All are contiguous and writable."""

_CALLABLE: dict[object, Callable[..., Any]] = {}
"""What compiled code may call, each with its Python function."""


class Kernel(Generic[_Parameters, _Result]):
    def __init__(self, function: Callable[_Parameters, _Result], unrolled: bool) -> None:
        self.function = _CALLABLE[self] = function
        self.name = f"{function.__module__}:{function.__name__}"
        self._files = KernelFiles(Path(function.__code__.co_filename), function.__name__)
        self._unrolled, self._loaded = unrolled, False

    def __call__(self, *arguments: _Parameters.args, **keywords: _Parameters.kwargs) -> _Result:
        """If it is not compiled yet, the caller waits for that."""
        return cast(_Result, self.dispatcher(*arguments, **keywords))

    @property
    def saved(self) -> bool:
        return self._files.any_saved() and self.dispatcher.saved

    def load(self, code: bytes | None = None) -> bool:
        """Make it ready without compiling, from the disk or from the code that `compile` gave in another process."""
        if not self._loaded and (code or self._files.any_saved()):
            self._loaded = self.dispatcher.load(code)
        return self._loaded

    def compile(self) -> bytes:
        """Make it ready, and return its code."""
        code, self._loaded = self.dispatcher.build(), True
        return code

    @cached_property
    def dispatcher(self) -> "KernelDispatcher":
        from solverlearn.jit.dispatcher import KernelDispatcher

        return KernelDispatcher(self.function, self._unrolled, self._files, _CALLABLE)


def kernel(function: Callable[_Parameters, _Result]) -> Kernel[_Parameters, _Result]:
    """A function that Python calls. It releases the GIL."""
    return Kernel(function, unrolled=False)


def unrolled_kernel(function: Callable[_Parameters, _Result]) -> Kernel[_Parameters, _Result]:
    """A kernel whose inner loops are long. Unrolled, they run a tenth faster and compile more slowly."""
    return Kernel(function, unrolled=True)


def inlined(function: _Function) -> _Function:
    """A helper that kernels call, with positional arguments. It is compiled as a part of each of them."""
    _CALLABLE[function] = function
    return function
