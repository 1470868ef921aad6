"""`solverlearn export`, and the same export at the end of `learn`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.terminal import notify, write_data
from solverlearn.core.errors import InputError

if TYPE_CHECKING:
    from solverlearn.core.outcome import Found, Outcome
    from solverlearn.output.exports import Language
    from solverlearn.output.shortest import Form


def export(
    result: flags.ResultFile,
    form: flags.Format = "text",
    formula_form: flags.FormulaForm = None,
    score: flags.Score = False,
    output: Annotated[
        str | None, typer.Option("-o", "--output", metavar="FILE", help="By default, standard output.")
    ] = None,
) -> None:
    """Write a saved concept in another language, such as SQL. There is no search, so the rules stay the same."""
    from solverlearn.engine.predictions import require_concepts
    from solverlearn.output.exports import require_printable
    from solverlearn.output.files import require_writable, write_atomically
    from solverlearn.output.result_reader import load_all
    from solverlearn.output.summary import memorising_warnings

    require_printable(formula_form, form, score)
    if output is not None:
        require_writable(output, [result])
    found = require_concepts(load_all(result))
    for warning in memorising_warnings(found):
        notify(warning)
    text = (
        "\n".join(_in_words(each, formula_form) for each in found)
        if form == "text"
        else _exported(found, form, formula_form, score)
    )
    if output is None:
        write_data(text + "\n")
    else:
        write_atomically(output, text + "\n")


def print_export(
    outcomes: Sequence["Outcome"], language: "Language", form: "Form | None" = None, score: bool = False
) -> None:
    """Where there can be no export, the concepts go to standard error in words, so that no long search is lost."""
    from solverlearn.core.outcome import Found

    found, text = [outcome for outcome in outcomes if isinstance(outcome, Found)], None
    try:
        if len(found) == len(outcomes):
            text = _exported(found, language, form, score)
            write_data(text + "\n")
    finally:
        for each in found if text is None else ():
            notify(f"Not exported: {_in_words(each)}")


def print_steps(outcomes: Sequence["Outcome"], form: "Form | None") -> None:
    """As LaTeX, whatever the verdicts."""
    from solverlearn.core.outcome import Found
    from solverlearn.output.markup import latex_steps

    for outcome in outcomes:
        formula = _exported([outcome], "latex", form) if isinstance(outcome, Found) else None
        write_data(latex_steps(outcome, formula, titled=len(outcomes) > 1) + "\n\n")


def _exported(found: Sequence["Found"], language: "Language", form: "Form | None" = None, score: bool = False) -> str:
    from solverlearn.output import exports

    try:
        text = exports.export(found, language, form, score=score)
    except MemoryError:
        raise InputError(f"out of memory while writing the concept as {language}") from None
    if language == "sql":
        notify("The query reads a table `data`, and gives NULL where a number is not plain, or a date not in ISO form.")
    return text


def _in_words(found: "Found", form: "Form | None" = None) -> str:
    from solverlearn.core.phrases import phrase, printable
    from solverlearn.output.exports import expression_in

    formula = found.concept if form is None else phrase(expression_in(form, found))
    return printable(f"{found.run.target.name} is {found.run.target.positive} when {formula}")
