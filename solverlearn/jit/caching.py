"""Compiled kernels on disk. A cache that is full, damaged or stale costs a compilation, and never the result.

numba's own files raise on a full disk or when cut short, and go stale when a helper from another file is edited. So
numba still picks the folder and packs the code, but each file here carries a checksum of that code and of its sources.
"""

import ast
import hashlib
import os
import pickle
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        """RuntimeError if no folder is writable."""
        super().__init__(function)
        sources = _sources(Path(function.__code__.co_filename))
        self._cache_file = _CheckedFiles(Path(self.cache_path), self._impl.filename_base, sources)

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


class _CheckedFiles:
    """One file for each key, which is numba's name for a signature on a processor."""

    def __init__(self, folder: Path, name: str, sources: bytes) -> None:
        self._folder, self._name = folder, name
        self._stamp = hashlib.sha256(numba.__version__.encode() + sources).digest()

    def load(self, key: object) -> Any:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
        return pickle.loads(code) if checksum == self._checksum(code) else None

    def save(self, key: object, data: object) -> None:
        """Two processes may save at once, so each writes beside the file and then takes its place."""
        code, path = dumps(data), self._path(key)
        partial = path.with_suffix(f".{os.urandom(4).hex()}.tmp")
        try:
            partial.write_bytes(self._checksum(code) + code)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)

    def _path(self, key: object) -> Path:
        return self._folder / f"{self._name}.{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"

    def _checksum(self, code: bytes) -> bytes:
        return hashlib.sha256(self._stamp + code).digest()


@cache
def _sources(path: Path) -> bytes:
    """A digest of a file, and of those beside it or in this folder that it imports: it may inline code from any."""
    source, names = path.read_bytes(), set()
    for node in ast.parse(source).body:
        if isinstance(node, ast.ImportFrom):
            names |= {(node.module or "").rpartition(".")[2], *(alias.name for alias in node.names)}
    files = {folder / f"{name}.py" for name in names for folder in (path.parent, Path(__file__).parent)} - {path}
    return hashlib.sha256(source + b"".join(_sources(file) for file in sorted(files) if file.is_file())).digest()
