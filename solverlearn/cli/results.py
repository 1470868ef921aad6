"""The commands that work on a saved result: `export`, `verify` and `predict`."""

import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from solverlearn.classes.table import class_given
from solverlearn.cli import flags
from solverlearn.cli.flags import reads_new_data
from solverlearn.cli.process import Exit
from solverlearn.cli.showing import checked_confusion
from solverlearn.cli.terminal import notify, say, write_data
from solverlearn.core.decision import Predictions, decisions
from solverlearn.core.errors import InputError
from solverlearn.core.outcome import Found, Outcome, Unknown
from solverlearn.core.phrases import counted, phrase, printable
from solverlearn.core.sample import Sample
from solverlearn.data.new_rows import read_again, read_new_rows
from solverlearn.data.recipe import DEFAULTS, ReadOptions
from solverlearn.engine.predictions import predictions, require_concepts
from solverlearn.engine.simplify import functions_again
from solverlearn.engine.verification import about, verify_document
from solverlearn.output import exports
from solverlearn.output.accuracy import report_lines
from solverlearn.output.exports import Language, expression_in, require_printable
from solverlearn.output.files import require_writable, write_atomically
from solverlearn.output.markup import latex_steps, predictions_csv
from solverlearn.output.result_reader import load_all, outcomes_in, read_document
from solverlearn.output.shortest import Form
from solverlearn.output.summary import memorising_warnings
from solverlearn.proofs.verifying import Verdict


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
    outcomes: Sequence[Outcome], language: Language, form: Form | None = None, score: bool = False
) -> None:
    """Where there can be no export, the concepts go to standard error in words, so that no long search is lost."""

    found, text = [outcome for outcome in outcomes if isinstance(outcome, Found)], None
    try:
        if len(found) == len(outcomes):
            text = _exported(found, language, form, score)
            write_data(text + "\n")
    finally:
        for each in found if text is None else ():
            notify(f"Not exported: {_in_words(each)}")


def print_steps(outcomes: Sequence[Outcome], form: Form | None) -> None:
    """As LaTeX, whatever the verdicts."""

    for outcome in outcomes:
        formula = _exported([outcome], "latex", form) if isinstance(outcome, Found) else None
        write_data(latex_steps(outcome, formula, titled=len(outcomes) > 1) + "\n\n")


def _exported(found: Sequence[Found], language: Language, form: Form | None = None, score: bool = False) -> str:

    try:
        text = exports.export(found, language, form, score=score)
    except MemoryError:
        raise InputError(f"out of memory while writing the concept as {language}") from None
    if language == "sql":
        notify("The query reads a table `data`, and gives NULL where a number is not plain, or a date not in ISO form.")
    return text


def _in_words(found: Found, form: Form | None = None) -> str:

    if found.run.target.many:
        return (
            printable(str(found.concept))
            if form is None
            else "\n".join(_in_words(x, form) for x in found.as_formulas())
        )
    formula = found.concept if form is None else phrase(expression_in(form, found))
    return printable(f"{found.run.target.name} is {found.run.target.positive} when {formula}")


_LONG_PROOF_BYTES = 10_000_000


def verify(
    result: flags.ResultFile,
    data: flags.Data,
    class_name: Annotated[
        str | None, typer.Option("--class", metavar="FILE.py:NAME", help="Your own class, if the result is about one.")
    ] = None,
) -> None:
    """Check a saved result against the data, with no solver involved."""

    document = read_document(result)
    outcomes = outcomes_in(document, result)
    if class_name is not None:
        outcomes = tuple(about(class_given(class_name, each.run.k), each) for each in outcomes)
    elif outcomes[0].run.own_class:
        notify("The result is about a class of your own. To check the claims about it, name it with --class.")
    runs = [outcome.run for outcome in outcomes]
    if any(isinstance(each, Unknown) and not (each.run.columns or each.bounds) for each in outcomes):
        raise InputError("this run ended before its data was read, so it claims nothing that could be checked")
    if any(run.is_of_a_function for run in runs):
        samples: Sequence[Sample] = functions_again(data, outcomes, notify)
    else:
        samples = read_again(data, runs, notify)
    styles = {Verdict.CHECKED: "green", Verdict.FALSE: "bold red", Verdict.NOT_CERTIFIED: "yellow"}
    if os.path.isfile(result) and (size := os.path.getsize(result)) > _LONG_PROOF_BYTES:
        notify(f"Checking a result of {size / 1e6:.0f} MB; a proof so long can take a minute.")
    claims = verify_document(document, outcomes, samples)
    for claim in claims:
        say((f"{claim.verdict:<15}", styles[claim.verdict]), printable(claim.statement))
    verdicts = {claim.verdict for claim in claims}
    say()
    if Verdict.FALSE in verdicts:
        say(("The result does not hold for this data.", "bold red"))
        raise typer.Exit(Exit.NONE)
    if Verdict.NOT_CERTIFIED in verdicts:
        say(
            (
                "Nothing claimed is false, but not all is certified; that takes `--certify` and enough time.",
                "bold",
            )
        )
    else:
        say(("Every claim holds.", "bold green"))


@reads_new_data
def predict(
    result: flags.ResultFile,
    data: Annotated[str, typer.Argument(metavar="DATA", help="The rows to label; - is standard input.")],
    output: flags.CsvOutput = None,
    score: flags.Score = False,
    reading: ReadOptions = DEFAULTS,
) -> None:
    """Label new rows with a saved result. The CSV has each row's prediction, its rule and its identifier."""

    if output is not None:
        require_writable(output, [result, data])
    outcomes = require_concepts(load_all(result))
    frame, actual, identifier = read_new_rows(data, outcomes, reading, notify)
    made = [(decision, predictions(decision, frame)) for decision in decisions(outcomes)]
    pieces = predictions_csv({decision.name: each for decision, each in made}, identifier, score)
    if output is None:
        for piece in pieces:
            write_data(piece)
        sys.stdout.flush()
    else:
        write_atomically(output, pieces)
    for decision, each in made:
        _count_the_doubtful(each)
        if decision.name in actual and (confusion := checked_confusion(each, actual[decision.name])):
            for line in report_lines(confusion, "labelled row", alone=len(made) == 1):
                notify(line)


def _count_the_doubtful(made: Predictions) -> None:

    if made.decision.outcomes[1:]:
        if made.contested:
            notify(f"{counted(made.contested, 'row')} matched several labels, and got the rarest of them")
        if unmatched := int((made.fired == len(made.rules) - 1).sum()):
            notify(f"{counted(unmatched, 'row')} matched no label, and got the commonest, {made.decision.default!r}")
