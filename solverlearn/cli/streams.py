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


def prepare_streams() -> None:
    # In this order each takes the number that was closed, which a result file would otherwise get.
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode)  # noqa: SIM115
            setattr(sys, name, stream)
    if not sys.stderr.isatty():
        lossy = _Lossy(os.dup(sys.stderr.fileno()), "w")
        sys.stderr = io.TextIOWrapper(io.BufferedWriter(lossy), line_buffering=True)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe gets UTF-8 whatever the locale, lest an exported query change its text.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
