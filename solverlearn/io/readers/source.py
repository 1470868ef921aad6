"""From a path to bytes, and from bytes to text."""

import codecs
import importlib
import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from solverlearn.core import limits
from solverlearn.core.errors import InputError, LimitError
from solverlearn.core.phrases import listed, printable

Source = str | os.PathLike[str]

ZIP = b"PK\x03\x04"

_CHUNK = 1 << 22
_MOST_NOTES = 12
_COMPRESSED = {rb"\x1f\x8b": "gzip", rb"BZh[1-9](1AY&SY|\x17rE8P)": "bz2", rb"\xfd7zXZ\0": "lzma"}
_FOREIGN = {
    b"\xd0\xcf\x11\xe0": "an .xls or password-protected workbook",
    b"PAR1\x15": "a Parquet file",
    b"%PDF-": "a PDF document",
    b"SQLite format 3": "an SQLite database",
}
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "UTF-32",
    codecs.BOM_UTF32_BE: "UTF-32",
    codecs.BOM_UTF16_LE: "UTF-16",
    codecs.BOM_UTF16_BE: "UTF-16",
    codecs.BOM_UTF8: "UTF-8",
}


def source_name(source: Source) -> str:
    return "standard input" if source == "-" else printable(os.fspath(source))


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{source_name(source)}: {error}") from None


def tell(source: Source, notes: Sequence[str], notify: Callable[[str], None]) -> None:
    distinct = list(dict.fromkeys(notes))
    if len(distinct) > _MOST_NOTES + 1:
        distinct[_MOST_NOTES:] = [f"and {len(distinct) - _MOST_NOTES:,} more notices"]
    for note in distinct:
        notify(f"{source_name(source)}: {note}")


def content(source: Source) -> bytes:
    """The bytes of a file, or of standard input for "-", decompressed."""
    try:
        if source == "-":
            data = _all_of(sys.stdin.buffer) if sys.stdin else b""
        else:
            with open(os.path.expanduser(source), "rb") as file:
                limits.require(os.fstat(file.fileno()).st_size, limits.DECOMPRESSED_BYTES, "bytes")
                data = _all_of(file)
    except OSError as error:
        raise InputError((error.strerror or "cannot be read").lower()) from None
    for signature, module in _COMPRESSED.items():
        if re.match(signature, data):
            with unpacking("compressed file"), importlib.import_module(module).open(io.BytesIO(data)) as stream:
                for _ in chunks(stream):  # only to meet the limit before any memory is spent
                    pass
                stream.seek(0)
                return _all_of(stream)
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


def chunks(stream: IO[bytes]) -> Iterator[bytes]:
    size = 0
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        if size > limits.DECOMPRESSED_BYTES:
            raise LimitError(f"the content is past the limit of {limits.DECOMPRESSED_BYTES:,} bytes")
        yield chunk


def decoded(data: bytes, encoding: str | None, notes: list[str]) -> str:
    """The text, with every kind of line end made a line feed. `encoding` is for a file that is not clearly Unicode."""
    for signature, what in _FOREIGN.items():
        if data.startswith(signature):
            raise InputError(f"this is {what}; save the table as CSV or xlsx")
    evident = _evident_encoding(data)
    chosen = evident or encoding or ("UTF-8" if data.isascii() else "Windows-1252")
    try:
        text = data.decode(chosen)
    except UnicodeDecodeError as error:
        _require_text(data[:4096].decode("latin-1") if chosen == "Windows-1252" else "")
        line = data.count(b"\n", 0, error.start) + 1
        cure = "" if evident else "; name the file's encoding with --encoding"
        raise InputError(f"line {line} is not valid {chosen}{cure}") from None
    except (LookupError, ValueError):
        raise InputError(f"{chosen!r} is not a known text encoding") from None
    _require_text(text[:4096])
    if not evident and not encoding and chosen != "UTF-8":
        notes.append(f"not UTF-8, so read as {chosen} (--encoding chooses)")
    text = text.removeprefix("\ufeff").removesuffix("\x1a")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def lines_of(text: str, start: int = 0) -> Iterator[str]:
    """The lines without their ends, split a block at a time."""
    size = 1 << 14
    while start < len(text):
        end = text.find("\n", start + size)
        end = len(text) - text.endswith("\n") if end < 0 else end
        yield from text[start:end].split("\n")
        start, size = end + 1, min(2 * size, _CHUNK)


def _all_of(stream: IO[bytes]) -> bytes:
    return b"".join(chunks(stream))


def _unzipped(data: bytes) -> bytes:
    """The one file in an archive. A workbook is an archive too, and stays as it is."""
    import zipfile

    with unpacking("zip file"), zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        if "xl/workbook.xml" in names:
            return data
        if len(names) != 1:
            held = printable(listed(names, 4)) or "nothing"
            raise InputError(f"a zip file must be an xlsx workbook or hold one table, but this holds {held}")
        limits.require(archive.getinfo(names[0]).file_size, limits.DECOMPRESSED_BYTES, "decompressed bytes")
        with archive.open(names[0]) as stream:
            return _all_of(stream)


def _evident_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS.items():
        if data.startswith(mark):
            return encoding
    even, odd = data[0:512:2], data[1:512:2]
    for zeros, others, encoding in (odd, even, "UTF-16-LE"), (even, odd, "UTF-16-BE"):
        if 2 * zeros.count(0) > len(zeros) and 0 not in others:
            return encoding
    if data.isascii():
        return None
    try:
        data.decode()
    except UnicodeDecodeError:
        return None
    return "UTF-8"


def _require_text(start: str) -> None:
    if len(re.findall("[\x01-\x08\x0e-\x19\x1c-\x1e]|\0\0", start)) > max(2, len(start) // 20):
        raise InputError("this is not text; save the table as CSV or xlsx")
