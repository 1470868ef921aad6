"""`solverlearn frontier`."""

import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from solverlearn.cli import flags
from solverlearn.cli.exits import Exit, before_output, command_deadline
from solverlearn.cli.pages import Html, require_report
from solverlearn.cli.reading import reads_data
from solverlearn.cli.terminal import live_status, right_of_way, say, say_table
from solverlearn.io.readers.options import DEFAULTS, ReadOptions

if TYPE_CHECKING:
    from solverlearn.classes.base import ConceptClass
    from solverlearn.core.deadline import Deadline
    from solverlearn.core.frontier import Frontier
    from solverlearn.core.sample import Sample
    from solverlearn.engine.frontiers import Settings
    from solverlearn.report.sections import Section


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
    as_json: flags.Json = False,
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
    from solverlearn.engine.frontiers import Settings
    from solverlearn.io.results.frontier import frontier_json
    from solverlearn.io.results.writing import json_text, save
    from solverlearn.io.saving import require_writable
    from solverlearn.io.summary import label_caption

    concept_class = class_named(class_name, k)
    deadline = command_deadline(time_limit)
    searching = before_output(deadline, draws_page=html is not None)
    if output is not None:
        require_writable(output, [data])
    require_report(html, [data], [output])
    samples = read_in_time(data, options, searching)
    settings = Settings(max_size, folds, max_cuts, jobs, seed)
    frontiers: list[Frontier] = []
    sections: list[Section] = []

    @right_of_way()
    def keep(found: Frontier, sample: "Sample | None") -> None:
        if html is not None:  # Label by label, so that little is left to draw when time is up.
            from solverlearn.report.sections import frontier_section

            title = label_caption(sample) if sample and samples[1:] else ""
            sections.append(frontier_section(title, found, sample, deadline))
        frontiers.append(found)

    interrupted = _sweep_each(samples, concept_class, settings, deadline, searching, keep)
    if not samples:
        keep(Frontier((), None, 0, "time ran out"), None)
    recommended = [each.recommended.outcome for each in frontiers if each.recommended]
    decided = len(recommended) == len(frontiers)

    try:
        if output is not None and decided:
            save(recommended, output)
        elif output is not None:
            notify(f"There is no concept to save in {output}.")
        if html is not None:
            from solverlearn.report.pages import write_data_page

            write_data_page(html, "frontier", data, sections)
    finally:
        if as_json:
            documents = list(map(frontier_json, frontiers))
            sys.stdout.write(json_text(documents if len(documents) > 1 else documents[0]))
        else:
            _print(frontiers, samples)
    raise typer.Exit(Exit.INTERRUPTED if interrupted else Exit.DONE if decided else Exit.UNDECIDED)


def _sweep_each(
    samples: Sequence["Sample"],
    concept_class: "ConceptClass",
    settings: "Settings",
    deadline: "Deadline",
    searching: "Deadline",
    keep: Callable[["Frontier", "Sample"], None],
) -> bool:
    """One frontier a label, each with an even share of what `searching` has left. True if Ctrl-C cut it short."""
    from solverlearn.core.phrases import counted
    from solverlearn.engine.frontiers import Sweep
    from solverlearn.io.summary import label_caption

    interrupted = False
    with live_status() as show:
        for done, sample in enumerate(samples):
            label = f"{label_caption(sample)}: " if len(samples) > 1 else ""

            def progress(size: int, activity: str, label: str = label) -> None:
                show(deadline.elapsed, f"{label}{counted(size, concept_class.form.unit)}, {activity}")

            share = searching.within(searching.remaining / (len(samples) - done))
            sweep = Sweep(sample, concept_class, settings, share, progress)
            try:
                sweep.work()
                keep(sweep.frontier(), sample)
            except KeyboardInterrupt:
                interrupted = True
                deadline.cancel()
                keep(sweep.frontier(), sample)
    return interrupted


@right_of_way()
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
