"""Measuring a result on a file's labelled rows: for `--test`, and for `predict`."""

from collections.abc import Sequence
from dataclasses import replace

from solverlearn.cli.terminal import notify, say
from solverlearn.core.column import Column
from solverlearn.core.decision import Predictions
from solverlearn.core.outcome import Confusion, Found, Outcome, tests_of
from solverlearn.core.phrases import listed, quoted
from solverlearn.data.new_rows import NewRows
from solverlearn.data.recipe import Recipe
from solverlearn.engine.predictions import confusion, predictions, unseen_labels, whole_decisions
from solverlearn.output.accuracy import report_lines


def checked_confusion(made: Predictions, actual: Column) -> Confusion | None:
    """None if no row has a label that training had. A notice names the others."""
    decision = made.decision
    trained = Recipe.from_json(decision.outcomes[0].run.reading).format_of(decision.name).categories
    if unseen := unseen_labels(decision, actual, trained):
        new, old = (listed(map(quoted, labels), 6) for labels in (unseen, trained or decision.labels))
        notify(f"These labels never occurred in training, which had {old}: {new}")
    return None if len(unseen) == len(actual.levels) else confusion(made, actual)


def with_test(outcomes: Sequence[Outcome], rows: NewRows) -> list[Outcome]:
    """A column is tested only if each of its labels has a concept."""
    tests = {
        each.name: checked_confusion(predictions(each, rows.frame), rows.labels[each.name])
        for each in whole_decisions(outcomes)
    }
    if untested := [name for name in rows.labels if name in tests and tests[name] is None]:
        notify(f"Not tested: no test row has a label that training had in {listed(map(quoted, untested))}")
    if tests.keys() != rows.labels.keys() and any(isinstance(each, Found) for each in outcomes):
        notify("Not tested: each column of which some label has no concept")
    return [replace(x, test=tests.get(x.run.target.name)) if isinstance(x, Found) else x for x in outcomes]


def show_tests(outcomes: Sequence[Outcome], stderr: bool = False) -> None:
    alone = len({each.run.target.name for each in outcomes}) == 1
    for position, test in enumerate(tests_of(outcomes)):
        first, *rest = report_lines(test, "test row", alone)
        say(("\n" * (not position and not stderr) + first, "bold"), stderr=stderr)
        for line in rest:
            say(line, stderr=stderr)
