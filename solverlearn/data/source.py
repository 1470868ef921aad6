"""From a path to bytes, and from bytes to text."""

import io
import math
import os
import re
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import IO

from charset_normalizer import from_bytes
from xopen import xopen

from solverlearn.core import limits
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.phrases import listed, printable

Source = str | os.PathLike[str]

ZIP = b"PK\x03\x04"
ENCODINGS = ("utf_8", "utf_32", "utf_16", "cp1252", "utf_16_le", "utf_16_be")

_CHUNK = 1 << 18
_MOST_NOTES = 12
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook",
    b"%PDF-": "a PDF document",
    b"SQLite format 3": "an SQLite database",
}


def source_name(source: Source) -> str:
    return "standard input" if source == "-" else printable(os.fspath(source))


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except InputError as error:
        kind = LimitError if isinstance(error, LimitError) else InputError
        raise kind(f"{source_name(source)}: {error.with_flags}") from None


def notices(source: Source, notes: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(notes))
    if len(distinct) > _MOST_NOTES + 1:
        distinct[_MOST_NOTES:] = [f"and {len(distinct) - _MOST_NOTES:,} more notices"]
    return [f"{source_name(source)}: {note}" for note in distinct]


def content(source: Source) -> bytes:
    """The bytes of a file, or of standard input for "-", decompressed."""
    try:
        stdin = sys.stdin.buffer if sys.stdin else io.BytesIO()
        with nullcontext(stdin) if source == "-" else open(os.path.expanduser(source), "rb") as file:
            size = 0 if source == "-" else os.fstat(file.fileno()).st_size
            limits.require(size, limits.DECOMPRESSED_BYTES, "bytes")
            data = b"".join(chunks(file, size))
    except OSError as error:
        raise InputError((error.strerror or "cannot be read").lower()) from None
    with unpacking("compressed file"):
        size = sum(map(len, chunks(xopen(io.BytesIO(data), "rb", threads=0))))  # meets the limit in little memory
        data = xopen(io.BytesIO(data), "rb", threads=0).read(size)
    return _unzipped(data) if data.startswith(ZIP) else data


@contextmanager
def unpacking(what: str) -> Iterator[None]:
    """Decompressors and their kin report damage through errors of a dozen unrelated types."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"the {what} is damaged or cut short ({printable(str(error))[:120]})") from None


def chunks(stream: IO[bytes], expected: int = 0) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(max(_CHUNK, expected - size)):
        size += len(chunk)
        if size > limits.DECOMPRESSED_BYTES:
            raise LimitError(f"the content is past the limit of {limits.DECOMPRESSED_BYTES:,} bytes")
        yield chunk


def decoded(data: bytes, encodings: Sequence[str] = ENCODINGS) -> tuple[bytes, str]:
    """The text in UTF-8, with every kind of line end made a line feed; and the first of the encodings that fits it."""
    for signature, what in _FOREIGN.items():
        if data.startswith(signature):
            raise InputError(f"this is {what}; save the table as CSV or xlsx")
    # The library's own ranking is for prose, and takes a table full of signs for garbage.
    matches = from_bytes(data, cp_isolation=list(encodings), threshold=math.inf, preemptive_behaviour=False)
    fitting = [name for each in matches for name in each.could_be_from_charset if _is_text(data[:4096], name)]
    if not fitting:
        raise InputError("this is not text in a known encoding: name it with --encoding, or save the table as CSV")
    encoding = min(fitting, key=lambda name: encodings.index(name) if name in encodings else len(encodings))
    text = data if encoding == "utf_8" else data.decode(encoding).encode(errors="replace")
    if b"\r" in text:
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text.removeprefix("\ufeff".encode()).removesuffix(b"\x1a"), encoding


def lines_of(text: bytes) -> Iterator[str]:
    """The lines without their ends."""
    return (line.decode().removesuffix("\n") for line in io.BytesIO(text))


def _is_text(start: bytes, encoding: str) -> bool:
    """Whether it has few control characters, and has not lost its line ends."""
    text = start.decode(encoding, "ignore")
    controls = len(re.findall("[\0-\x08\x0e-\x19\x1c-\x1e]", text.rstrip("\0")))
    return controls <= max(1, len(text) // 20) and any(end in text for end in "\r\n") >= (b"\n" in start)


def _unzipped(data: bytes) -> bytes:
    """The one file in an archive. A workbook is an archive too, and stays as it is."""

    with unpacking("zip file"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        if "xl/workbook.xml" in names:
            return data
        if len(names) != 1:
            held = printable(listed(names, 4)) or "nothing"
            raise InputError(f"a zip file must be an xlsx workbook or hold one table, but this holds {held}")
        limits.require(archive.getinfo(names[0]).file_size, limits.DECOMPRESSED_BYTES, "decompressed bytes")
        with archive.open(names[0]) as stream:
            return b"".join(chunks(stream))
