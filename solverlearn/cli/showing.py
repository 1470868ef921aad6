"""The text form of an outcome: the verdict first, then the rules or the witness, then how it does on test rows."""

from collections.abc import Sequence
from dataclasses import replace

from solverlearn.cli.terminal import fills_screen, notify, say, say_table, write_data
from solverlearn.core.column import Column
from solverlearn.core.decision import Predictions
from solverlearn.core.outcome import Confusion, Found, Outcome, Refuted, Step, Unknown, tests_of
from solverlearn.core.phrases import listed, printable, quoted, value_text
from solverlearn.core.sample import Sample
from solverlearn.data.new_rows import NewRows
from solverlearn.data.recipe import Recipe
from solverlearn.engine.predictions import confusion, misclassified_by, predictions, unseen_labels, whole_decisions
from solverlearn.output import summary
from solverlearn.output.accuracy import report_lines
from solverlearn.output.exports import expression_in
from solverlearn.output.shortest import Form
from solverlearn.output.summary import equation_lines, primes_caption, primes_table


def show_report(report: summary.Report, colour: str) -> None:
    for place, part in enumerate(report):
        if isinstance(part, str):
            say(part if place else (part, f"bold {colour}"))
        elif part:
            say_table(part, left=summary.wordy_columns(part))


def show_each(
    outcomes: Sequence[Outcome], samples: Sequence[Sample], verdicts_only: bool, form: Form | None = None
) -> None:
    """Verdicts alone go to standard error, beside an export. There are no samples if time ran out in reading."""
    show_warnings(outcomes, samples, stderr=verdicts_only)
    for position, outcome in enumerate(outcomes):
        if len(samples) > 1:
            gap = "\n" * bool(position and not verdicts_only)
            say((gap + summary.label_caption(samples[position]), "bold underline"), stderr=verdicts_only)
        if verdicts_only:
            show_verdict(outcome, stderr=True)
        else:
            _show(outcome, samples[position] if samples else None, form, summary.are_labels(samples))
    show_joint(outcomes, samples, stderr=verdicts_only)


def show_warnings(outcomes: Sequence[Outcome], samples: Sequence[Sample], stderr: bool) -> None:
    for line in summary.memorising_warnings(outcomes, samples):
        say((line, "bold yellow"), stderr=stderr)


def show_joint(outcomes: Sequence[Outcome], samples: Sequence[Sample], stderr: bool = False) -> None:
    """What the rules of several labels predict together."""
    for decision in whole_decisions(outcomes) if summary.are_labels(samples) else ():
        wrong = misclassified_by(decision, samples)
        first, *rest = summary.joint_verdict(decision, len(wrong))
        say(("\n" * (not stderr) + first, "bold"), stderr=stderr)
        for line in [*rest, *[f"Misclassified: {_rows(wrong)}."] * bool(wrong and not stderr)]:
            say(line, stderr=stderr)


def _show(outcome: Outcome, sample: Sample | None, form: Form | None, among_labels: bool) -> None:
    show_verdict(outcome)
    if outcome.run.is_of_a_function:
        if isinstance(outcome, Found):
            _show_function(outcome, form)
    elif isinstance(outcome, Found) and sample is not None:
        show_rules(outcome, sample, among_labels, form)
        if outcome.obstacle is not None:
            say()
            say(summary.obstacle_caption(outcome))
            say()
            say_table(summary.obstacle_table(outcome, sample))
            say()
            say(outcome.obstacle.certificate.reason)
        if outcome.alternatives is not None:
            _show_alternatives(outcome)
    elif isinstance(outcome, Refuted) and sample is not None:
        say()
        say(summary.witness_caption(outcome))
        say()
        say_table(summary.row_table([sample], outcome.certificate.rows))
        say()
        say((summary.next_step(outcome), "dim"))
    elif isinstance(outcome, Unknown) and sample is not None and outcome.closest is not None:
        say()
        say(summary.closest_caption(outcome))
        _show_rule_table(summary.closest_found(outcome, sample), sample)
    for number, step in enumerate(outcome.run.steps, 1):
        _show_step(number, step)
    if outcome.run.steps:
        say()
        for line in summary.credits(outcome):
            say(line)


def show_verdict(outcome: Outcome, stderr: bool = False) -> None:
    first, *rest = summary.verdict(outcome)
    colour = {Found: "green", Refuted: "red"}.get(type(outcome), "yellow")
    say((first, f"bold {colour}"), stderr=stderr)
    for line in rest:
        say(line, stderr=stderr)


def _show_rule_table(found: Found, sample: Sample) -> list[summary.RuleLine]:
    say()
    say(summary.heading(found))
    if lines := summary.rule_lines(found, sample):
        table = [("", summary.rows_caption(found), (rate := summary.rate_caption(found)) or "wrong", "rule")]
        for number, line in enumerate(lines, 1):
            counts = ("", "") if line.rows is None else (f"{line.rows:,}", line.rate if rate else f"{line.wrong:,}")
            table.append((str(number), *counts, line.text))
        kept = [i for i, wanted in enumerate((len(lines) > 1, True, rate or found.misclassified, True)) if wanted]
        say()
        say_table([[line[i] for i in kept] for line in table], left=[len(kept) - 1])
    return lines


def show_rules(found: Found, sample: Sample, among_labels: bool, form: Form | None = None) -> None:
    """One label's rules among several predict nothing by themselves, so their errors and their bound are left out."""
    lines = _show_rule_table(found, sample)
    for line in () if found.held_out else summary.simplified_lines(found, form):
        say()
        say(line)
    if found.misclassified and found.concept.literals and not (among_labels or found.held_out):
        say()
        say(f"Misclassified{summary.worth_checking(found)}: {_rows(found.misclassified)}.")
    if not among_labels and (promise := summary.promise(found)):
        say()
        say((promise, "dim"))
    if fills_screen([line.text for line in lines]):
        say()
        show_verdict(found)


def _show_function(found: Found, form: Form | None) -> None:
    lines = [
        line for each in found.by_output() for line in equation_lines(each.run.target.name, expression_in(form, each))
    ]
    write_data("".join(f"\n{line}" for line in lines) + "\n")
    if fills_screen(lines):
        say()
        show_verdict(found)
    if found.alternatives is not None:
        _show_alternatives(found)
    if found.primes is not None:
        say()
        say(primes_caption(found))
    if found.primes:
        say()
        say_table(primes_table(found), left=range(3))


def _rows(numbers: tuple[int, ...]) -> str:
    return f"row {numbers[0]}" if len(numbers) == 1 else f"rows {listed(numbers, 30)}"


def _show_alternatives(found: Found) -> None:
    assert found.alternatives is not None
    say()
    say(summary.alternatives_caption(found))
    for concept in found.alternatives.concepts:
        say(f"  {concept}")
    if row := found.alternatives.disagreement:
        say()
        say("Two of them disagree on this possible row, so it is the one to label next:")
        say_table([list(map(printable, row)), [value_text(cell) for cell in row.values()]])


def _show_step(number: int, step: Step) -> None:
    say()
    say((f"Step {number}. ", "bold"), step.text)
    if step.table:
        say_table(step.table, left=summary.wordy_columns(step.table))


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
