"""Arguments and flags that several commands share."""

import functools
import inspect
import os
from collections.abc import Callable, Collection, Sequence
from typing import Annotated, Any, Literal

import typer

from solverlearn.cli.terminal import notify
from solverlearn.core.errors import InputError, import_extra
from solverlearn.core.sample import Sample
from solverlearn.data.recipe import FILE_OPTIONS, INPUT_FORMATS, ReadOptions
from solverlearn.data.samples import read_samples
from solverlearn.engine.options import Option, Options, declared
from solverlearn.output.files import require_writable

OUTPUT = "Output"

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="Labelled examples; - is standard input.", show_default=False)
]
ResultFile = Annotated[str, typer.Argument(metavar="RESULT.json", help="Saved by `learn -o`.", show_default=False)]
ClassName = Annotated[
    str, typer.Option("--class", metavar="CLASS", help="One of `solverlearn classes`, or your own as FILE.py:NAME.")
]
K = Annotated[int | None, typer.Option("-k", metavar="K", help="The class's bound: terms, width or depth.")]
CsvOutput = Annotated[
    str | None, typer.Option("-o", "--output", metavar="FILE.csv", help="By default, standard output.")
]
Patience = Annotated[float, typer.Option("--time-limit", metavar="SECONDS", help="For all the questions together.")]
Format = Annotated[
    Literal["text", "sympy", "latex", "textbook", "python", "sql", "pla"],
    typer.Option("--format", help="How to print the concept.", rich_help_panel=OUTPUT),
]
FormulaForm = Annotated[
    Literal["simplified", "factored"] | None,
    typer.Option("--form", help="Print an equivalent formula, and not the class's own.", rich_help_panel=OUTPUT),
]
Score = Annotated[
    bool,
    typer.Option(
        "--score", help="Add each row's score: the probability of the positive label.", rich_help_panel=OUTPUT
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.", rich_help_panel=OUTPUT)]
ResultOutput = Annotated[
    str | None,
    typer.Option(
        "-o", "--output", metavar="RESULT.json", help="Save the result, always as JSON.", rich_help_panel=OUTPUT
    ),
]


def with_options(group: type) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Give a command that ends in `**options` a flag for each option of the group."""

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        signature = inspect.signature(command)
        *own, _ = signature.parameters.values()
        added = [
            inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=option.default, annotation=_flag(name, option)
            )
            for name, option in declared(group).items()
            if option.help is not None
        ]
        vars(command)["__signature__"] = signature.replace(parameters=[*own, *added])
        command.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return command

    return decorate


def _flag(name: str, option: Option) -> Any:
    spelling = f"--{name.replace('_', '-')}"
    kind = option.flag_type | None if option.default is None else option.flag_type
    return Annotated[
        kind, typer.Option(spelling, metavar=option.metavar, help=option.help, rich_help_panel=option.heading)
    ]


def flag_of(name: str) -> Any:
    """For a command that takes this one option of `learn`, as in `seed: Annotated[int, flag_of("seed")]`."""
    return _flag(name, declared(Options)[name]).__metadata__[0]


MaxErrors = Annotated[str | None, flag_of("max_errors")]
Jobs = Annotated[int | None, flag_of("jobs")]
Seed = Annotated[int, flag_of("seed")]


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


def read_one_sample(data: str, options: ReadOptions) -> Sample:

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
    parameters = [
        *(each for each in signature.parameters.values() if each.name != "reading"),
        *map(_reading_flag, names),
    ]
    run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _reading_flag(name: str) -> inspect.Parameter:
    kind, metavar, text = _FLAGS[name]
    spelling = "--header/--no-header" if name == "header" else f"--{name.replace('_', '-')}"
    option = typer.Option(spelling, metavar=metavar, help=text, show_default=False, rich_help_panel="Reading the data")
    annotation: Any = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


Html = Annotated[
    str | None,
    typer.Option("--html", metavar="PAGE", help="Write a self-contained report page.", rich_help_panel=OUTPUT),
]
ShowRows = Annotated[
    bool,
    typer.Option("--show-rows", help="On the page, show rows' cells as well as numbers.", rich_help_panel=OUTPUT),
]


def require_page(path: str | None, show_rows: bool) -> None:
    if show_rows and path is None:
        raise InputError("--show-rows is for the page of --html")


def require_report(
    path: str | None, inputs: Sequence[str], outputs: Sequence[str | None], flag: str = "--html"
) -> None:
    """Refuse before the work a page or plot that cannot be made, or that would replace another file of the command."""

    if path is None:
        return
    require_writable(path, inputs)
    require_distinct(path, outputs)
    for module in ("jinja2", "matplotlib"):
        import_extra(module, "report", flag)


def require_distinct(path: str, others: Sequence[str | None]) -> None:
    if any(other is not None and os.path.realpath(other) == os.path.realpath(path) for other in others):
        raise InputError(f"{path} is named for two outputs; give each its own file")
