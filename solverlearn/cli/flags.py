"""Arguments and flags that several commands share."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from solverlearn.engine.options import Option, Options, declared

OUTPUT = "Output"

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="Labelled examples; - is standard input.", show_default=False)
]
ResultFile = Annotated[str, typer.Argument(metavar="RESULT.json", help="Saved by `learn -o`.", show_default=False)]
ClassName = Annotated[
    str, typer.Option("--class", metavar="CLASS", help="The kind of formula; see `solverlearn classes`.")
]
K = Annotated[int | None, typer.Option("-k", metavar="K", help="The class's bound: terms, width or depth.")]
CsvOutput = Annotated[
    str | None, typer.Option("-o", "--output", metavar="FILE.csv", help="By default, standard output.")
]
Patience = Annotated[float, typer.Option("--time-limit", metavar="SECONDS", help="For all the questions together.")]
Format = Annotated[
    Literal["text", "sympy", "latex", "python", "sql", "pla"],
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
