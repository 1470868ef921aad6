"""`solverlearn predict`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.reading import reads_new_data
from solverlearn.cli.terminal import notify, write_data
from solverlearn.data.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.core.decision import Predictions


@reads_new_data
def predict(
    result: flags.ResultFile,
    data: Annotated[str, typer.Argument(metavar="DATA", help="The rows to label; - is standard input.")],
    output: flags.CsvOutput = None,
    score: flags.Score = False,
    reading: ReadOptions = DEFAULTS,
) -> None:
    """Label new rows with a saved result. The CSV has each row's prediction, its rule and its identifier."""
    from solverlearn.cli.testing import checked_confusion
    from solverlearn.core.decision import decisions
    from solverlearn.data.new_rows import read_new_rows
    from solverlearn.engine.predictions import predictions, require_concepts
    from solverlearn.output.accuracy import report_lines
    from solverlearn.output.files import require_writable, write_atomically
    from solverlearn.output.result_reader import load_all
    from solverlearn.output.spreadsheets import predictions_csv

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


def _count_the_doubtful(made: "Predictions") -> None:
    from solverlearn.core.phrases import counted

    if made.decision.positive is None:
        if made.contested:
            notify(f"{counted(made.contested, 'row')} matched several labels, and got the rarest of them")
        if unmatched := int((made.fired == len(made.rules) - 1).sum()):
            notify(f"{counted(unmatched, 'row')} matched no label, and got the commonest, {made.decision.default!r}")
