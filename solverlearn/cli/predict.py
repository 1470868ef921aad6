"""`solverlearn predict`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.reading import reads_new_data
from solverlearn.cli.terminal import notify, write_data
from solverlearn.io.readers.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.core.column import Column
    from solverlearn.core.precedence import Decision, Predictions


@reads_new_data
def predict(
    result: flags.ResultFile,
    data: Annotated[str, typer.Argument(metavar="DATA", help="The rows to label; - is standard input.")],
    output: flags.CsvOutput = None,
    score: flags.Score = False,
    options: ReadOptions = DEFAULTS,
) -> None:
    """Label new rows with a saved result, as CSV: each row's prediction, the rule that gave it, and its identifier."""
    from solverlearn.core.precedence import decisions
    from solverlearn.engine.predicting import predictions, require_concepts
    from solverlearn.io.exports.predictions import predictions_csv
    from solverlearn.io.readers.rereading import read_new_rows
    from solverlearn.io.results.loading import load_all
    from solverlearn.io.saving import require_writable, write_atomically

    if output is not None:
        require_writable(output, [result, data])
    outcomes = require_concepts(load_all(result))
    frame, actual, identifier = read_new_rows(data, outcomes, options, notify)
    made = [(decision, predictions(decision, frame)) for decision in decisions(outcomes)]
    pieces = predictions_csv({decision.name: each for decision, each in made}, identifier, score)
    if output is None:
        for piece in pieces:
            write_data(piece)
        sys.stdout.flush()
    else:
        write_atomically(output, pieces)
    for decision, each in made:
        _report(decision, each, actual.get(decision.name), alone=len(made) == 1)


def _report(decision: "Decision", made: "Predictions", actual: "Column | None", alone: bool) -> None:
    from solverlearn.core.phrases import counted, listed, printable, quoted
    from solverlearn.io.exports.predictions import confusion, confusion_text, error_count, errors_text, unseen_labels
    from solverlearn.io.readers.recipe import Recipe
    from solverlearn.pac.binomial import binomial_interval

    if len(decision.outcomes) > 1:
        if made.contested:
            notify(f"{counted(made.contested, 'row')} matched several labels, and got the rarest of them")
        if unmatched := int((made.fired == len(made.rules) - 1).sum()):
            notify(f"{counted(unmatched, 'row')} matched no label, and got the commonest, {decision.default!r}")
    if actual is not None:
        trained = Recipe.from_json(decision.outcomes[0].run.reading).format_of(decision.name).categories
        if unseen := unseen_labels(decision, actual, trained):
            new, old = (listed(map(quoted, labels), 6) for labels in (unseen, trained or decision.labels))
            notify(f"These labels never occurred in training, which had {old}: {new}")
            if len(unseen) == len(actual.levels):
                return
    if actual is not None and (counts := confusion(decision, made, actual)):
        notify(errors_text(counts) if alone else f"{printable(decision.name)}: {errors_text(counts)}")
        if alone:
            notify(confusion_text(counts, decision.labels))
            rate = binomial_interval(error_count(counts), counts.total())
            notify(f"If these rows are new and i.i.d., the true error is {rate}, with 95% confidence")
