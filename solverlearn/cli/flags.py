"""Arguments and flags that several commands share."""

from typing import Annotated, Any, Literal

import typer

_SEARCH = "The search"
OUTPUT = "Output"

Data = Annotated[
    str, typer.Argument(metavar="DATA", help="Labelled examples; - is standard input.", show_default=False)
]
ResultFile = Annotated[str, typer.Argument(metavar="RESULT.json", help="Saved by `learn -o`.", show_default=False)]
ClassName = Annotated[
    str, typer.Option("--class", metavar="CLASS", help="The kind of formula; see `solverlearn classes`.")
]
K = Annotated[int | None, typer.Option("-k", metavar="K", help="The class's bound: terms, width or depth.")]
Method = Annotated[
    str | None,
    typer.Option("--method", metavar="METHOD", help="How to learn it; by default the first in `solverlearn classes`."),
]
MaxErrors = Annotated[
    str | None, typer.Option(metavar="E", help="Allow so many errors: a count, or a share such as 5%.")
]
CsvOutput = Annotated[
    str | None, typer.Option("-o", "--output", metavar="FILE.csv", help="By default, standard output.")
]
Test = Annotated[
    str | None,
    typer.Option(metavar="DATA", help="Labelled rows that are not learned from: report the figures on them."),
]
MaxSize = Annotated[int | None, typer.Option(metavar="N", help="Allow at most this size; for a DNF, so many rules.")]
MaxCuts = Annotated[
    int | None,
    typer.Option(metavar="N", help="Thresholds to try on a column: faster, less exact.", rich_help_panel=_SEARCH),
]
TimeLimit = Annotated[
    float,
    typer.Option(metavar="SECONDS", help="Stop then, and give the best answer so far.", rich_help_panel=_SEARCH),
]
Patience = Annotated[float, typer.Option("--time-limit", metavar="SECONDS", help="For all the questions together.")]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Cores to use; by default all.", rich_help_panel=_SEARCH)]
Seed = Annotated[int, typer.Option(metavar="N", help="Seed the random choices.", rich_help_panel=_SEARCH)]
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
StartFrom = Annotated[
    str | None, typer.Option(metavar="SOURCE", help="Begin from a saved result or a formula, checked again.")
]
Solutions = Annotated[int, typer.Option(metavar="N", help="List up to N concepts of the smallest size.")]
Explain = Annotated[bool, typer.Option("--explain", help="Show the steps, as a lecture would.")]
Certify = Annotated[bool, typer.Option("--certify", help="Add the proofs that `verify` checks.")]
ResultOutput = Annotated[
    str | None,
    typer.Option(
        "-o", "--output", metavar="RESULT.json", help="Save the result, always as JSON.", rich_help_panel=OUTPUT
    ),
]


def _for_rules(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False, rich_help_panel="Rules that people can use")


Penalty = Annotated[
    str | None,
    _for_rules("P|auto", "Minimise errors + P for each condition. P is a number, a share such as 0.1%, or auto."),
]
LabelWeights = Annotated[list[str] | None, _for_rules("balanced|LABEL=W", "What an error on that label costs.")]
LongestRule = Annotated[int | None, _for_rules("L", "At most so many conditions in each rule.")]
Support = Annotated[str | None, _for_rules("N", "Each rule holds on at least so many rows, or a share such as 1%.")]
Rising = Annotated[list[str] | None, _for_rules("COLUMNS|all", "Raising these never turns a yes into a no.")]
Falling = Annotated[list[str] | None, _for_rules("COLUMNS|all", "Raising these never turns a no into a yes.")]
RequiredRules = Annotated[list[str] | None, _for_rules("RULE", "The answer has this rule. Repeat for several.")]
