"""Writing files so that nothing is lost."""

import os
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from solverlearn.core.errors import InputError

StrPath = str | os.PathLike[str]


def require_writable(path: StrPath, inputs: Iterable[StrPath] = ()) -> None:
    """Refuse now, not after a long search, a file that cannot be written or that is one of the inputs."""
    if path == "-":
        raise InputError("an output needs a file's name: - stands only for standard input")
    target = Path(path)
    try:
        with suppress(FileNotFoundError):
            existing = target.stat()  # Unlike `exists`, this objects to a loop of links.
            if target.is_file() and any(_is_file(source, existing) for source in inputs):
                raise InputError(f"{path} is an input, and would be overwritten; choose another name")
        if target.is_dir():
            raise InputError(f"{path} is a folder; name a file")
        if target.exists() and not os.access(target, os.W_OK):
            raise InputError(f"cannot write {path}: it is read-only")
        if not _is_stream(target):
            trial = _beside(target)
            trial.touch(exist_ok=False)
            trial.unlink()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def write_atomically(path: StrPath, content: str | bytes | Iterable[str]) -> None:
    """A reader sees the old file or the whole new one, whenever this is stopped. A stream is only added to."""
    target = Path(path)
    pieces = [content] if isinstance(content, str | bytes) else content
    encoded = (piece if isinstance(piece, bytes) else piece.encode(errors="replace") for piece in pieces)
    try:
        if not _is_stream(target):
            _replace(target, encoded)
            return
        descriptor = _descriptor_of(target)
        with open(target if descriptor is None else os.dup(descriptor), "wb") as stream:
            stream.writelines(encoded)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


def would_replace(path: StrPath) -> bool:
    """Whether writing there would lose something."""
    target = Path(path)
    return target.exists() and not _is_stream(target) and target.stat().st_size > 0


def _replace(target: Path, pieces: Iterable[bytes]) -> None:
    draft = _beside(target)
    try:
        with draft.open("wb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(os.path.realpath(target))
    finally:
        if draft.parent.is_dir():
            draft.unlink(missing_ok=True)


def _is_file(source: StrPath, file: os.stat_result) -> bool:
    """Whether the readers would open this file for `source`, be it through a link, "~" or standard input."""
    try:
        return os.path.samestat(file, os.fstat(0) if source == "-" else os.stat(os.path.expanduser(source)))
    except OSError:
        return False


def _is_stream(target: Path) -> bool:
    """A device, a pipe or a file that the shell has opened for us. It must be written to, and not replaced."""
    return target.exists() and (not target.is_file() or _descriptor_of(target) is not None)


def _descriptor_of(target: Path) -> int | None:
    """Standard output or error, or the N of /dev/fd/N. Opened again by name, it would lose its place in the file."""
    named = [int(target.name)] if target.parent.name == "fd" and target.name.isdecimal() else []
    for descriptor in (*named, 1, 2):
        with suppress(OSError, OverflowError):
            if os.path.samestat(target.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _beside(target: Path) -> Path:
    return Path(os.path.realpath(target)).with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
