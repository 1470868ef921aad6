"""Compiled kernels on disk. A cache that is full, damaged or stale costs a compilation, and never the result.

numba's own files raise on a full disk or when cut short, go stale when a helper from another file is edited, and are
not read from a folder that cannot be written. So each file here carries a checksum of its code and of its sources.
"""

import ast
import hashlib
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelFiles:
    """One kernel's files. A key names a signature, a processor and the compiler's version."""

    def __init__(self, source: Path, name: str) -> None:
        self._source, self._name = source, f"{source.stem}.{name}"

    def any_saved(self) -> bool:
        """Whether `read` can succeed at all, which is known without the compiler that a key needs."""
        with suppress(OSError):
            return any(any(folder.glob(f"{self._name}.*.nbc")) for folder in self._folders())
        return True

    def read(self, key: str) -> bytes | None:
        for path in self._paths(key):
            with suppress(OSError):
                content = path.read_bytes()
                if content[:_CHECKSUM_BYTES] == self._checksum(content[_CHECKSUM_BYTES:]):
                    return content[_CHECKSUM_BYTES:]
        return None

    def write(self, key: str, code: bytes) -> None:
        """Into the first folder that takes it. Two processes may write at once, so a file is replaced whole."""
        for path in self._paths(key):
            partial = path.with_suffix(f".{os.urandom(4).hex()}.tmp")
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                try:
                    partial.write_bytes(self._checksum(code) + code)
                    partial.replace(path)
                    return
                finally:
                    partial.unlink(missing_ok=True)

    def _folders(self) -> list[Path]:
        """A folder that several installations share has a part for each."""
        part = f"solverlearn-{_digest(str(self._source.parent))}"
        if chosen := os.environ.get("NUMBA_CACHE_DIR"):
            return [Path(chosen, part)]
        users = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
        return [self._source.parent / "__pycache__", Path(users, "numba", part)]

    def _paths(self, key: str) -> list[Path]:
        return [folder / f"{self._name}.{_digest(key)}.nbc" for folder in self._folders()]

    def _checksum(self, code: bytes) -> bytes:
        return hashlib.sha256(_stamp(self._source) + code).digest()


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _stamp(source: Path) -> bytes:
    """A digest of a file and of all that it may take code from, through any number of imports."""
    files = [source]
    for file in files:
        files += [each for each in _read(file)[1] if each not in files]
    return b"".join(_read(file)[0] for file in files)


@cache
def _read(file: Path) -> tuple[bytes, list[Path]]:
    """A file's digest, and the files beside it or in this folder that it imports."""
    text, names = file.read_bytes(), set()
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.ImportFrom):
            names |= {(node.module or "").rpartition(".")[2], *(alias.name for alias in node.names)}
    imported = (folder / f"{name}.py" for folder in (file.parent, Path(__file__).parent) for name in sorted(names))
    return hashlib.sha256(text).digest(), [each for each in imported if each.is_file()]
