"""numba's side of a kernel: its signature, and its code on the way to and from a file."""

import pickle
import sys
from collections.abc import Callable
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.core import caching, compiler, registry, serialize, types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys

from solverlearn.jit.caching import KernelFiles
from solverlearn.jit.notice import announce
from solverlearn.jit.pipeline import OPTIONS, KernelCompiler, UnrollingCompiler, register_helper
from solverlearn.jit.structs import struct_of


class KernelDispatcher(registry.CPUDispatcher):  # type: ignore[misc]
    """Arguments of other types than the `declared` ones still work, at the cost of compiling again."""

    def __init__(
        self,
        function: Callable[..., Any],
        unrolled: bool,
        files: KernelFiles,
        helpers: dict[object, Callable[..., Any]],
    ) -> None:
        super().__init__(function, {}, OPTIONS | {"nogil": True}, UnrollingCompiler if unrolled else KernelCompiler)
        self.declared = _signature(function)
        self._cache, self._helpers = _Cache(files), helpers

    @property
    def saved(self) -> bool:
        return self._cache.files.read(_key(self.declared)) is not None

    def load(self, code: bytes | None) -> bool:
        if code:
            self._cache.codes[self.declared] = code
        return self._cache.code(self.declared) is not None and bool(self.build())

    def build(self) -> bytes:
        self.compile(self.declared)
        return self._cache.codes[self.declared]

    def compile(self, signature: tuple[Any, ...]) -> Any:
        with global_compiler_lock:
            if self._cache.code(signature) is None:
                announce()
                for name, function in self._helpers.copy().items():
                    register_helper(name, function)
            return super().compile(signature)


class _Cache(caching.NullCache):  # type: ignore[misc]
    def __init__(self, files: KernelFiles) -> None:
        self.files = files
        self.codes: dict[tuple[Any, ...], bytes] = {}

    def code(self, signature: tuple[Any, ...]) -> bytes | None:
        if signature not in self.codes and (code := self.files.read(_key(signature))):
            self.codes[signature] = code
        return self.codes.get(signature)

    def load_overload(self, signature: tuple[Any, ...], context: Any) -> Any:
        """Unlike numba's own, it does not import all that numba can compile, which takes longer than the rest."""
        if (code := self.code(signature)) is None:
            return None
        rtsys.initialize(context)
        return compiler.CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: tuple[Any, ...], result: Any) -> None:
        self.codes[signature] = serialize.dumps(result._reduce())
        self.files.write(_key(signature), self.codes[signature])


def _key(signature: tuple[Any, ...]) -> str:
    processor = registry.cpu_target.target_context.codegen().magic_tuple()
    return str((*map(str, signature), processor, sys.version_info[:2], numba.__version__, numba.config.BOUNDSCHECK))


def _signature(function: Any) -> tuple[Any, ...]:
    """numba's types for the parameters of a function, or for the fields of a named tuple."""
    hints = get_type_hints(function, include_extras=True)
    return tuple(_numba_type(hint) for name, hint in hints.items() if name != "return")


def _numba_type(hint: Any, dimensions: int = 1) -> Any:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _numba_type(*arguments)
    if origin is tuple:
        return types.Tuple([_numba_type(each) for each in arguments])
    if origin is not None:
        (scalar,) = get_args(arguments[-1]) or arguments[-1:]  # NDArray is an alias or a type, by numpy's version.
        return types.Array(_numba_type(scalar), dimensions, "C")
    if issubclass(hint, tuple):
        return struct_of(hint, _signature(hint))
    return numba.from_dtype(np.dtype(hint))
