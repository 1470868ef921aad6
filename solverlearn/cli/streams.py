"""The standard streams, made ready so that a closed or full one costs no result."""

import io
import os
import sys
from typing import Any


class _Lossy(io.FileIO):
    """A notice that cannot be written is not worth a search."""

    def write(self, data: Any, /) -> int:
        try:
            return os.write(self.fileno(), data)
        except OSError:
            return len(data)


class _Closed(io.TextIOBase):
    """Stands for a standard output that was closed. To print there is an error, unless a file has the answer."""

    excused = False

    def write(self, text: str, /) -> int:
        if not self.excused:
            raise OSError("standard output is closed")
        return len(text)


def excuse_closed_output() -> None:
    if isinstance(sys.stdout, _Closed):
        sys.stdout.excused = True


def prepare_streams() -> None:
    # In this order each takes the number that was closed, which a result file would otherwise get.
    if sys.stdin is None:
        sys.stdin = open(os.devnull)  # noqa: SIM115
    if sys.stdout is None:
        os.open(os.devnull, os.O_RDONLY)
        sys.stdout = _Closed()
    if sys.stderr is None:
        sys.stderr = open(os.devnull, "w")  # noqa: SIM115
    if not sys.stderr.isatty():
        lossy = _Lossy(os.dup(sys.stderr.fileno()), "w")
        sys.stderr = io.TextIOWrapper(io.BufferedWriter(lossy), line_buffering=True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 whatever the locale, lest an exported query change its text.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
