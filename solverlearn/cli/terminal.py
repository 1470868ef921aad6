"""Printing: styled on a terminal, plain elsewhere, and never reading a user's text as markup."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

Piece = str | tuple[str, str]
"""Text, or text and a rich style."""

_QUIET_SECONDS = 0.5


@cache
def _console(stderr: bool = False) -> Any:
    from rich.console import Console

    return Console(stderr=stderr, soft_wrap=True, markup=False, highlight=False, emoji=False)


def say(*pieces: Piece, stderr: bool = False) -> None:
    stream = sys.stderr if stderr else sys.stdout
    if stream.isatty():
        from rich.text import Text

        _console(stderr).print(Text.assemble(*pieces))
    else:
        print("".join(piece if isinstance(piece, str) else piece[0] for piece in pieces).rstrip(), file=stream)


def notify(message: str) -> None:
    say((message, "dim"), stderr=True)


def say_table(lines: Sequence[Sequence[str]], left: Sequence[int] = ()) -> None:
    """A header and its lines, in columns that are right-aligned unless listed in `left`."""
    measure: Callable[[str], int] = len
    if not all(cell.isascii() for line in lines for cell in line):
        from rich.cells import cell_len as measure
    widths = [max(map(measure, column)) for column in zip(*lines, strict=True)]
    for number, line in enumerate(lines):
        gaps = [" " * (width - measure(cell)) for cell, width in zip(line, widths, strict=True)]
        cells = (cell + gap if i in left else gap + cell for i, (cell, gap) in enumerate(zip(line, gaps, strict=True)))
        say((("  " + "  ".join(cells)).rstrip(), "" if number else "dim"))


@contextmanager
def live_status() -> Iterator[Callable[[float, str], None]]:
    """A function that shows seconds and a status on one line of a terminal, once the work proves long."""
    shown: list[Any] = []

    def show(seconds: float, status: str) -> None:
        if seconds >= _QUIET_SECONDS and sys.stderr.isatty():
            from rich.text import Text

            if not shown:
                shown.append(_console(True).status(""))
                shown[0].start()
            shown[0].update(Text.assemble((f"{seconds:.1f} s  ", "dim"), status, ("  (Ctrl-C stops)", "dim")))

    try:
        yield show
    finally:
        for status in shown:
            status.stop()
