"""The flags that say how to read DATA, declared once for every command that takes them."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Annotated, Any

import typer

from solverlearn.cli.terminal import notify
from solverlearn.core.errors import InputError
from solverlearn.data.options import FILE_OPTIONS, INPUT_FORMATS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.core.sample import Sample

Command = Callable[..., Any]

_FLAGS: dict[str, tuple[Any, str | None, str]] = {
    "target": (str, "COLUMN", "The labels: a name or a position from 1, or several outputs. By default the last."),
    "positive": (str, "VALUE", "The label to describe. By default 1, +, yes or true, else the rarer of two."),
    "ignore": (list[str], "COLUMNS", "Columns to leave out, such as name,4-6."),
    "keep": (list[str], "COLUMNS", "Columns to use although they look like identifiers."),
    "categorical": (list[str], "COLUMNS|all", "Columns whose numbers are codes, not amounts."),
    "weight": (str, "COLUMN", "How much each row counts."),
    "header": (bool, None, "Whether the first row names the columns."),
    "missing": (list[str], "[COLUMN=]TEXT", "What marks a missing cell, instead of ?, NA and the like. Repeatable."),
    "skip": (int, "LINES", "Lines above the table."),
    "skip_footer": (int, "LINES", "Lines below the table; 0 keeps every row."),
    "delimiter": (str, "CHARACTER", "What separates cells: one character, tab or space."),
    "decimal": (str, ".|,", "The decimal mark, where 1,234 could be read both ways."),
    "date_format": (str, "FORMAT", "How dates are written, such as %d/%m/%Y, where they could be read two ways."),
    "encoding": (str, "NAME", "The encoding of a file that is not Unicode, such as cp1251."),
    "input_format": (str, "FORMAT", f"One of {', '.join(INPUT_FORMATS)}. By default the content tells."),
    "sheet": (str, "SHEET", "The sheet of a workbook: a name, or a position from 1."),
}


def reads_data(command: Command) -> Command:
    """Replace the command's parameter `reading: ReadOptions` by one flag for each option."""
    return _with_flags(command, _FLAGS)


def reads_new_data(command: Command) -> Command:
    """The same for a command whose result knows the columns, so that only the file's own form is left to say."""
    return _with_flags(command, FILE_OPTIONS)


def reads_function(command: Command) -> Command:
    """The same for a truth table, whose cells are all bits."""
    return _with_flags(command, ("target", "ignore", *(n for n in FILE_OPTIONS if n not in ("decimal", "date_format"))))


def reads_points(command: Command) -> Command:
    """The same for a table without labels."""
    return _with_flags(command, ("ignore", "categorical", *FILE_OPTIONS))


def read_one_sample(data: str, options: ReadOptions) -> "Sample":
    from solverlearn.data.samples import read_samples

    sample, *others = read_samples(data, options, notify)
    if others:
        raise InputError(f"{data} poses {len(others) + 1} problems: choose one with --positive or --target")
    return sample


def _with_flags(command: Command, names: Collection[str]) -> Command:
    @functools.wraps(command)
    def run(*arguments: Any, **keywords: Any) -> Any:
        given = {name: keywords.pop(name, None) for name in names}
        given |= {name: tuple(value) or None for name, value in given.items() if isinstance(value, list)}
        options = ReadOptions(**{name: value for name, value in given.items() if value is not None})
        return command(*arguments, reading=options, **keywords)

    signature = inspect.signature(command, eval_str=True)
    parameters = [*(each for each in signature.parameters.values() if each.name != "reading"), *map(_flag, names)]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _flag(name: str) -> inspect.Parameter:
    kind, metavar, text = _FLAGS[name]
    spelling = "--header/--no-header" if name == "header" else f"--{name.replace('_', '-')}"
    option = typer.Option(spelling, metavar=metavar, help=text, show_default=False, rich_help_panel="Reading the data")
    annotation: Any = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
