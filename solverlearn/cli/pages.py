"""The `--html` flag, and the check of every file that a command is to write."""

import os
from collections.abc import Sequence
from typing import Annotated

import typer

from solverlearn.cli import flags
from solverlearn.core.errors import InputError, import_extra

Html = Annotated[
    str | None,
    typer.Option("--html", metavar="PAGE", help="Write a self-contained report page.", rich_help_panel=flags.OUTPUT),
]
ShowRows = Annotated[
    bool,
    typer.Option("--show-rows", help="On the page, show rows' cells as well as numbers.", rich_help_panel=flags.OUTPUT),
]


def require_page(path: str | None, show_rows: bool) -> None:
    if show_rows and path is None:
        raise InputError("--show-rows is for the page of --html")


def require_report(
    path: str | None, inputs: Sequence[str], outputs: Sequence[str | None], flag: str = "--html"
) -> None:
    """Refuse before the work a page or plot that cannot be made, or that would replace another file of the command."""
    from solverlearn.output.files import require_writable

    if path is None:
        return
    require_writable(path, inputs)
    require_distinct(path, outputs)
    for module in ("jinja2", "matplotlib"):
        import_extra(module, "report", flag)


def require_distinct(path: str, others: Sequence[str | None]) -> None:
    if any(other is not None and os.path.realpath(other) == os.path.realpath(path) for other in others):
        raise InputError(f"{path} is named for two outputs; give each its own file")
