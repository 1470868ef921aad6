"""`solverlearn frontier`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.exits import Exit, command_deadline
from solverlearn.cli.pages import Html, require_report
from solverlearn.cli.reading import reads_data
from solverlearn.cli.signals import Stop
from solverlearn.cli.terminal import live_status, right_of_way, say, say_table
from solverlearn.io.readers.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.classes.base import ConceptClass
    from solverlearn.core.deadline import Deadline
    from solverlearn.core.frontier import Frontier
    from solverlearn.core.sample import Sample
    from solverlearn.engine.frontiers import SweepSettings


@reads_data
def frontier(
    data: flags.Data,
    class_name: flags.ClassName = "dnf",
    k: flags.K = None,
    max_size: Annotated[
        int | None, typer.Option(metavar="N", help="Go up to this size; by default, while predictions improve.")
    ] = None,
    folds: Annotated[int, typer.Option(metavar="N", help="Folds of cross-validation; 0 for none.")] = 5,
    max_cuts: flags.MaxCuts = None,
    time_limit: flags.TimeLimit = 60,
    jobs: flags.Jobs = None,
    seed: flags.Seed = 0,
    as_json: flags.AsJson = False,
    output: Annotated[
        str | None,
        typer.Option(
            "-o", "--output", metavar="RESULT.json", help="Save the recommended result.", rich_help_panel=flags.OUTPUT
        ),
    ] = None,
    html: Html = None,
    options: ReadOptions = DEFAULTS,
) -> None:
    """Show the fewest errors at each size, and recommend a size by cross-validation."""
    from solverlearn.classes.table import class_named
    from solverlearn.cli.terminal import notify
    from solverlearn.cli.timed_reading import read_in_time
    from solverlearn.core.frontier import Frontier
    from solverlearn.engine.frontiers import SweepSettings
    from solverlearn.io.results.frontier import frontier_json
    from solverlearn.io.results.writing import json_text, save
    from solverlearn.io.saving import require_writable

    concept_class = class_named(class_name, k)
    deadline = command_deadline(time_limit)
    if output is not None:
        require_writable(output, [data])
    require_report(html, [data], [output])
    samples = read_in_time(data, options, deadline)
    settings = SweepSettings(max_size, folds, max_cuts, jobs, seed)
    with Stop(deadline) as stop:
        frontiers = _sweep_each(samples, concept_class, settings, stop) or [Frontier((), None, 0, "time ran out")]
        frontiers = _simplified(frontiers, deadline, saved=as_json or output is not None)
        recommended = [each.recommended.outcome for each in frontiers if each.recommended]
        decided = len(recommended) == len(frontiers)
        with right_of_way():
            try:
                if output is not None and decided:
                    save(recommended, output)
                elif output is not None:
                    notify(f"There is no concept to save in {output}.")
                stop.result_is_safe()
                if html is not None:
                    from solverlearn.report.pages import write_frontiers_page

                    write_frontiers_page(html, data, frontiers, samples)
            finally:
                if as_json:
                    documents = list(map(frontier_json, frontiers))
                    sys.stdout.write(json_text(documents if len(documents) > 1 else documents[0]))
                else:
                    _print(frontiers, samples)
    raise typer.Exit(Exit.INTERRUPTED if stop.interrupted else Exit.DONE if decided else Exit.UNDECIDED)


def _sweep_each(
    samples: Sequence["Sample"], concept_class: "ConceptClass", settings: "SweepSettings", stop: Stop
) -> list["Frontier"]:
    from solverlearn.core.phrases import counted
    from solverlearn.engine.frontiers import Sweep
    from solverlearn.io.summary import label_caption

    frontiers = []
    with live_status() as show:
        for sample, share in stop.shares(samples):
            label = f"{label_caption(sample)}: " if len(samples) > 1 else ""

            def progress(size: int, activity: str, label: str = label) -> None:
                show(stop.elapsed, f"{label}{counted(size, concept_class.form.unit)}, {activity}")

            sweep = Sweep(sample, concept_class, settings, share, progress)
            sweep.work()
            found = sweep.frontier()
            cut_short = stop.interrupted and found.ending == "time ran out"
            frontiers.append(replace(found, ending="interrupted") if cut_short else found)
    return frontiers


def _simplified(frontiers: Sequence["Frontier"], deadline: "Deadline", saved: bool) -> list["Frontier"]:
    """With a simplified formula for each recommended concept."""
    from solverlearn.logic.shortest import SHOWN, STORED, with_shortest

    points = [each.recommended for each in frontiers if each.recommended]
    outcomes = with_shortest([point.outcome for point in points], deadline, STORED if saved else SHOWN)
    new = {id(point): replace(point, outcome=outcome) for point, outcome in zip(points, outcomes, strict=True)}
    return [
        replace(each, points=tuple(new.get(id(x), x) for x in each.points), recommended=new.get(id(each.recommended)))
        for each in frontiers
    ]


def _print(frontiers: Sequence["Frontier"], samples: Sequence["Sample"]) -> None:
    from solverlearn.cli.showing import show_rules
    from solverlearn.io.results.frontier import frontier_caption, frontier_notes, frontier_table
    from solverlearn.io.summary import label_caption

    for position, each in enumerate(frontiers):
        if len(samples) > 1:
            say(("\n" * bool(position) + label_caption(samples[position]), "bold underline"))
        say((frontier_caption(each), "bold" if each.points else "bold yellow"))
        if each.recommended:
            ending, advice = frontier_notes(each)
            say()
            say_table(frontier_table(each))
            say()
            say((ending, "dim"))
            say((advice, "bold green"))
            show_rules(each.recommended.outcome, samples[position])
