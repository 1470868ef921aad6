"""`solverlearn frontier`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

import typer

from solverlearn.classes.base import ConceptClass
from solverlearn.classes.table import class_given
from solverlearn.cli import flags
from solverlearn.cli.flags import Html, ShowRows, reads_data, require_page, require_report
from solverlearn.cli.learn import labelled_notices, read_in_time, split_for_test
from solverlearn.cli.process import Exit, Stop, command_deadline, excuse_closed_output
from solverlearn.cli.showing import show_joint, show_rules, show_tests, show_warnings, with_test
from solverlearn.cli.terminal import live_status, notify, right_of_way, say, say_table
from solverlearn.core.outcome import Found, Frontier, Outcome
from solverlearn.core.phrases import counted
from solverlearn.core.sample import Sample
from solverlearn.data.recipe import DEFAULTS, ReadOptions
from solverlearn.engine import frontiers as engine
from solverlearn.engine.options import RowOptions, labels_of
from solverlearn.output.accuracy import (
    frontier_advice,
    frontier_caption,
    frontier_ending,
    frontier_json,
    frontier_table,
)
from solverlearn.output.files import require_writable
from solverlearn.output.result_writer import json_text, save
from solverlearn.output.shortest import SHOWN, STORED, with_shortest
from solverlearn.output.summary import are_labels, label_caption


@reads_data
@flags.with_options(RowOptions)
def frontier(
    data: flags.Data,
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    max_size: Annotated[
        int | None, typer.Option(metavar="N", help="Go up to this size; by default, while predictions improve.")
    ] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="Folds of cross-validation; 0 for none.")] = 5,
    as_json: flags.AsJson = False,
    output: Annotated[
        str | None,
        typer.Option(
            "-o", "--output", metavar="RESULT.json", help="Save the recommended result.", rich_help_panel=flags.OUTPUT
        ),
    ] = None,
    html: Html = None,
    show_rows: ShowRows = False,
    reading: ReadOptions = DEFAULTS,
    **options: Any,
) -> None:
    """Show the fewest errors at each size, and recommend a size by cross-validation."""

    concept_class = class_given(class_name, k)
    deadline, test = command_deadline(options.pop("time_limit")), options.pop("test")
    inputs = [data] if test is None else [data, test]
    if output is not None:
        require_writable(output, inputs)
    require_page(html, show_rows)
    require_report(html, inputs, [output])
    whole = read_in_time(data, reading, deadline, concept_class)
    samples, test_rows = split_for_test(test, data, whole, options["seed"])
    options |= {"max_size": max_size, "folds": folds, "labels": labels_of(samples, options)}
    with Stop(deadline) as stop:
        frontiers = _sweep_each(samples, concept_class, options, stop)
        frontiers = frontiers or [Frontier((), None, 0, "time ran out", cut_off=True)]
        recommended: Sequence[Outcome] = [each.recommended.outcome for each in frontiers if each.recommended]
        recommended = with_shortest(recommended, deadline, STORED if as_json or output is not None else SHOWN)
        decided = len(recommended) == len(frontiers)
        if test_rows is not None and decided:
            recommended = with_test(recommended, test_rows)
        frontiers = _recommending(frontiers, recommended)
        with right_of_way():
            try:
                if output is not None and decided:
                    save(recommended, output)
                    excuse_closed_output()
                elif output is not None:
                    notify(f"There is no recommended concept to save in {output}.")
                stop.result_is_safe()
                if html is not None:
                    from solverlearn.report.pages import write_frontiers_page

                    write_frontiers_page(html, data, frontiers, samples, show_rows)
            finally:
                show_warnings(recommended, samples, stderr=as_json)
                if as_json:
                    documents = list(map(frontier_json, frontiers))
                    sys.stdout.write(json_text(documents if len(documents) > 1 else documents[0]))
                else:
                    _print(frontiers, samples)
                    if decided:
                        show_joint(recommended, samples)
                    show_tests(recommended)
    raise typer.Exit(Exit.INTERRUPTED if stop.interrupted else Exit.DONE if decided else Exit.UNDECIDED)


def _sweep_each(
    samples: Sequence[Sample], concept_class: ConceptClass, options: dict[str, Any], stop: Stop
) -> list[Frontier]:

    frontiers, tell = [], labelled_notices()
    with live_status() as show:
        for sample, share in stop.shares(samples):
            label = f"{label_caption(sample)}: " if len(samples) > 1 else ""

            def progress(size: int, activity: str, label: str = label) -> None:
                show(stop.elapsed, f"{label}{counted(size, concept_class.form.unit)}, {activity}")

            found = engine.frontier(
                sample, concept_class, time_limit=share, progress=progress, notify=partial(tell, label), **options
            )
            cut_short = stop.interrupted and found.ending == "time ran out"
            frontiers.append(replace(found, ending="interrupted") if cut_short else found)
    return frontiers


def _recommending(frontiers: Sequence[Frontier], outcomes: Sequence[Outcome]) -> list[Frontier]:
    """With these outcomes, in turn, in place of the recommended ones."""

    found = (each for each in outcomes if isinstance(each, Found))
    return [each.recommending(next(found)) if each.recommended else each for each in frontiers]


def _print(frontiers: Sequence[Frontier], samples: Sequence[Sample]) -> None:

    for position, each in enumerate(frontiers):
        if len(samples) > 1:
            say(("\n" * bool(position) + label_caption(samples[position]), "bold underline"))
        say((frontier_caption(each), "bold" if each.points else "bold yellow"))
        if each.points:
            say()
            say_table(frontier_table(each))
            say()
            for line in frontier_ending(each):
                say((line, "dim"))
            say((frontier_advice(each), "bold green" if each.complete else "bold yellow"))
        if each.recommended:
            show_rules(each.recommended.outcome, samples[position], are_labels(samples))
