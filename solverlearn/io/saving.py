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
    """A reader sees the old file or the whole new one, whenever this is stopped."""
    target = Path(path)
    pieces = [content] if isinstance(content, str | bytes) else content
    draft = target if _is_stream(target) else _beside(target)
    try:
        with draft.open("wb") as file:
            file.writelines(piece if isinstance(piece, bytes) else piece.encode(errors="replace") for piece in pieces)
            file.flush()
            if draft != target:
                os.fsync(file.fileno())
        if draft != target:
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(os.path.realpath(target))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft != target and draft.parent.is_dir():
            draft.unlink(missing_ok=True)


def _is_file(source: StrPath, file: os.stat_result) -> bool:
    """Whether the readers would open this file for `source`, be it through a link, "~" or standard input."""
    try:
        return os.path.samestat(file, os.fstat(0) if source == "-" else os.stat(os.path.expanduser(source)))
    except OSError:
        return False


def _is_stream(target: Path) -> bool:
    """A device or a pipe, which must be written to and not replaced."""
    return target.exists() and not target.is_file()


def _beside(target: Path) -> Path:
    return Path(os.path.realpath(target)).with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.tmp")
