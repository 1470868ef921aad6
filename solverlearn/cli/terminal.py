"""Printing: styled on a terminal, plain elsewhere, and never reading a user's text as markup."""

import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from itertools import count, zip_longest
from operator import le
from typing import Any, TextIO

from solverlearn.core.deadline import CLOCK

Piece = str | tuple[str, str]
"""Text, or text and a rich style."""

_QUIET_SECONDS = 0.5
_NARROWEST = 16


@cache
def _console(stderr: bool = False) -> Any:
    from rich.console import Console

    return Console(stderr=stderr, soft_wrap=True, markup=False, highlight=False, emoji=False)


def _is_terminal(stream: TextIO) -> bool:
    """While a status shows, rich puts proxies in the streams' place, and those of its older releases say no."""
    return bool(getattr(stream, "rich_proxied_file", stream).isatty())


@contextmanager
def right_of_way() -> Iterator[None]:
    """Writing and drawing often give up the GIL, and wait for it behind work left running. Keep that wait short."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def say(*pieces: Piece, stderr: bool = False) -> None:
    stream = sys.stderr if stderr else sys.stdout
    if _is_terminal(stream):
        from rich.text import Text

        _console(stderr).print(Text.assemble(*pieces), soft_wrap=False, overflow="fold", crop=False)
    else:
        print("".join(piece if isinstance(piece, str) else piece[0] for piece in pieces).rstrip(), file=stream)


def write_data(text: str) -> None:
    """Text for another program, exactly as it is; except that a terminal is shown control characters, not sent them."""
    if _is_terminal(sys.stdout):
        text = re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda control: repr(control[0])[1:-1], text)
    sys.stdout.write(text)


def notify(message: str) -> None:
    say((message, "dim"), stderr=True)


def say_table(lines: Sequence[Sequence[str]], left: Sequence[int] = ()) -> None:
    """A header and its lines, in columns that are right-aligned unless listed in `left`."""
    measure: Callable[[str], int] = len
    if not all("".join(line).isascii() for line in lines):
        from rich.cells import cell_len as measure
    widths = [max(map(measure, column)) for column in zip(*lines, strict=True)]
    if _is_terminal(sys.stdout):
        widths = _narrowed(widths, left, shutil.get_terminal_size().columns)

    def padded(cell: str, width: int, column: int) -> str:
        gap = " " * (width - measure(cell))
        return cell + gap if column in left else gap + cell

    def laid_out(line: Sequence[str]) -> list[str]:
        fits = all(map(le, map(len, line), widths))
        parts = [line] if fits else zip_longest(*map(_wrapped, line, widths), fillvalue="")
        return [("  " + "  ".join(map(padded, part, widths, count()))).rstrip() for part in parts]

    for text in laid_out(lines[0]):
        say((text, "dim"))
    body = "".join(f"{text}\n" for line in lines[1:] for text in laid_out(line))
    write_data(body)  # In one piece: rich takes seconds over thousands of lines.


def fills_screen(texts: Sequence[str]) -> bool:
    """Whether these lines would scroll a few before them off a terminal."""
    columns, rows = shutil.get_terminal_size()
    return _is_terminal(sys.stdout) and sum(1 + len(text) // max(1, columns - 16) for text in texts) > rows - 10


def _narrowed(widths: list[int], texts: Sequence[int], room: int) -> list[int]:
    """The widest columns of text give way until the table fits; if it cannot, they stay as they are."""
    for most in range(min(room, max(widths, default=0)), _NARROWEST - 1, -1):
        narrowed = [min(width, most) if i in texts else width for i, width in enumerate(widths)]
        if sum(narrowed) + 2 * len(widths) <= room:
            return narrowed
    return widths


def _wrapped(cell: str, width: int) -> list[str]:
    if len(cell) <= width:
        return [cell]
    spare = width - max(map(len, cell.split()), default=0)
    indent = " " * min(len(cell) - len(cell.lstrip()) + 2, width // 2, spare)
    return textwrap.wrap(cell, width, subsequent_indent=indent, break_on_hyphens=False)


@contextmanager
def live_status() -> Iterator[Callable[[float, str], None]]:
    """A function that shows seconds and a status on one line of a terminal, once the work proves long."""
    shown: list[Any] = []

    def show(seconds: float, status: str) -> None:
        if (seconds >= _QUIET_SECONDS or CLOCK.is_stopped) and _is_terminal(sys.stderr):
            from rich.text import Text

            if not shown:
                shown.append(_console(True).status(""))
                shown[0].start()
            clock = f"{seconds:.1f} s{', compiling' * CLOCK.is_stopped}  "
            shown[0].update(Text.assemble((clock, "dim"), status, ("  (Ctrl-C stops)", "dim")))

    try:
        yield show
    finally:
        for status in shown:
            status.stop()
